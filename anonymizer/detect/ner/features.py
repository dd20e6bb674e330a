"""Turns text into the rows of numbers that the model reads. Training and detection share it."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer
from tokenizers.models import WordPiece

from anonymizer.detect.ner.lexicon import (
    ABBREVIATION,
    CASINGS,
    CLUSTERS,
    CONDITION,
    DRUG,
    ORGANISM,
    PROPER_CASING,
    Entry,
    load_lexicon,
)

Ints = NDArray[np.int32]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]

# A word with the white space before it. A run of one punctuation mark is one word.
_SPACED_WORD = re.compile(r"\s*+(?:[^\W_]++|_++|-++|\.++|=++|\*++|\S)")

# The base model is uncased and drops white space, so case and layout come back in as features.
PIECE, SHAPE, GAP, CLUSTER, RESIDUAL, USAGE, TERMS = range(7)
COLUMNS = 7
INSIDE_WORD, JOINED, SPACE, WIDE_SPACE, NEW_LINE, BLANK_LINE = range(6)
_CASES, _LENGTHS = 8, 12
_LOWER_CASE, _TITLE_CASE, _DIGITS = 0, 1, 4
FEATURE_SIZES = {
    SHAPE: _CASES * _LENGTHS,
    GAP: 6,
    CLUSTER: CLUSTERS + 1,
    RESIDUAL: CLUSTERS + 1,
    USAGE: CASINGS * 8,
    TERMS: 2 * ABBREVIATION,
}

WINDOW = 94
_OVERLAP = 8
_MAX_PIECES = 4
_CACHED_WORDS = 100_000
_LONGEST_WORD = 40
_ROW = struct.Struct(f"={COLUMNS}i")


@dataclass(frozen=True)
class Encoded:
    """`rows` is (pieces, COLUMNS). The other arrays have an item for each word."""

    rows: Ints
    first_piece: NDArray[np.intp]
    ends: NDArray[np.intp]
    spaced_words: list[str]

    def start(self, word: int) -> int:
        return int(self.ends[word]) - len(self.spaced_words[word].lstrip())

    @cached_property
    def _traits(self) -> tuple[Ints, Ints, Ints, Ints, Ints]:
        """Each word's case and length here, and its casing, name lists and clinical lists in the lexicon."""
        words = self.rows[self.first_piece]
        return *np.divmod(words[:, SHAPE], _LENGTHS), *np.divmod(words[:, USAGE], 8), words[:, TERMS]

    def capitalized(self) -> Mask:
        return (self._traits[0] > _LOWER_CASE) & (self._traits[0] < _DIGITS)

    def known_names(self) -> Mask:
        """Words of three letters or more that web text has, and seldom writes without a capital."""
        _, length, casing, _, _ = self._traits
        found: Mask = (length > 2) & (casing >= PROPER_CASING)
        return found

    def proper_names(self) -> Mask:
        """Words that have a capital here, and that web text seldom or never writes without one. No clinical terms."""
        case, length, casing, _, terms = self._traits
        is_proper = (casing >= PROPER_CASING) | (casing == 0)
        found: Mask = (
            (case == _TITLE_CASE) & (length > 2) & is_proper & (terms & (DRUG | ORGANISM | CONDITION) == 0)
        )
        return found

    def plain_words(self) -> Mask:
        """Those in lower case, here and mostly on the web, that are on no list of names."""
        case, _, casing, lists, _ = self._traits
        found: Mask = (case == _LOWER_CASE) & (casing > 0) & (casing < PROPER_CASING - 1) & (lists == 0)
        return found

    def possible_names(self) -> Mask:
        """Words that web text capitalizes as often as not, or lacks. Where no word has a capital, all of them."""
        case, _, casing, _, _ = self._traits
        is_namelike = (case < _DIGITS) & ((casing >= PROPER_CASING - 1) | (casing == 0))
        found: Mask = is_namelike | (_TITLE_CASE not in case)
        return found


@dataclass(frozen=True)
class Window:
    """The model reads pieces `start:end` and decides on `keep_start:keep_end`."""

    start: int
    end: int
    keep_start: int
    keep_end: int


class Featurizer(dict[str, bytes]):
    """Encodes text. As a dictionary, it caches the packed rows of each spaced word."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._is_word_piece = isinstance(self._tokenizer.model, WordPiece)
        normalizer = self._tokenizer.normalizer
        self._is_uncased = normalizer is not None and normalizer.normalize_str("A") == "a"
        self._lexicon = load_lexicon(folder)
        special = ("[UNK]", "[CLS]", "[SEP]", ".", "?", "!")
        self._unknown, opening, closing, *stops = (
            self._tokenizer.token_to_id(piece) or 0 for piece in special
        )
        self._opening = np.array([[opening] + [0] * (COLUMNS - 1)], np.int32)
        self._closing = np.array([[closing] + [0] * (COLUMNS - 1)], np.int32)
        self._sentence_ends = np.zeros(self._tokenizer.get_vocab_size(), bool)
        self._sentence_ends[stops] = True

    def __repr__(self) -> str:
        return "Featurizer()"

    def __missing__(self, spaced_word: str) -> bytes:
        word = spaced_word.lstrip()
        gap = _gap(spaced_word[: len(spaced_word) - len(word)])
        word = word[:_LONGEST_WORD]
        entry = self._lexicon[word] if word.isalpha() else Entry()
        features = (entry.cluster, entry.residual, entry.casing * 8 + entry.lists, entry.terms)
        shape = _case(word) * _LENGTHS + min(len(word), _LENGTHS - 1)
        packed = b"".join(
            _ROW.pack(piece, shape, INSIDE_WORD if position else gap, *features)
            for position, piece in enumerate(self._pieces(word))
        )
        if len(self) >= _CACHED_WORDS:
            self.clear()
        if len(spaced_word) <= _LONGEST_WORD:
            self[spaced_word] = packed
        return packed

    def _pieces(self, word: str) -> list[int]:
        # Most words are one piece, and looking that up is ten times as fast as encoding it.
        if self._is_word_piece and word.isascii() and (word.isalnum() or len(word) == 1):
            piece = self._tokenizer.token_to_id(word.lower() if self._is_uncased else word)
            if piece is not None:
                return [piece]
        spelling = word if word[0].isalnum() else word[0].encode("utf-8", "replace").decode()
        pieces: list[int] = self._tokenizer.encode(spelling, add_special_tokens=False).ids or [self._unknown]
        if word.isdigit():
            return pieces[:1]
        return pieces if len(pieces) <= _MAX_PIECES else [*pieces[: _MAX_PIECES - 1], pieces[-1]]

    def encode(self, text: str) -> Encoded:
        words = _SPACED_WORD.findall(text.rstrip())
        rows = np.frombuffer(b"".join(map(self.__getitem__, words)), np.int32).reshape(-1, COLUMNS)
        ends = np.fromiter(map(len, words), np.intp, len(words)).cumsum()
        return Encoded(rows, rows[:, GAP].nonzero()[0], ends, words)

    def framed(self, rows: Ints) -> Ints:
        """Add the opening and closing rows that the base model expects."""
        return np.concatenate((self._opening, rows, self._closing))

    def windows(self, rows: Ints, first_size: int = WINDOW) -> Iterator[Window]:
        """Cut between sentences where possible. Only a cut elsewhere pays for overlap."""
        total = len(rows)
        if total <= first_size:
            yield Window(0, total, 0, total)
            return
        gap, shape = rows[:, GAP], rows[:, SHAPE]
        quality = np.minimum(gap, NEW_LINE)
        # A full stop after a short or capitalized word may end an initial or a title, as in "Dr. Voss".
        long_lower_word = (shape[:-2] > 3) & (shape[:-2] < _LENGTHS)
        stop = self._sentence_ends[rows[1:-1, PIECE]] & (gap[2:] >= SPACE)
        quality[2:][stop & (long_lower_word | (gap[2:] == BLANK_LINE))] = BLANK_LINE
        start = keep_start = 0
        size = first_size
        while total - start > size:
            last = start + size - _OVERLAP
            cut = last - int(quality[last : start + size // 2 : -1].argmax())
            overlap = 0 if quality[cut] == BLANK_LINE else _OVERLAP
            yield Window(start, cut + overlap, keep_start, cut)
            start, keep_start, size = cut - overlap, cut, WINDOW
        yield Window(start, total, keep_start, total)


def _gap(space: str) -> int:
    if "\n" in space or "\r" in space:
        return BLANK_LINE if max(space.count("\n"), space.count("\r")) > 1 else NEW_LINE
    return JOINED if not space else SPACE if space == " " else WIDE_SPACE


def _case(word: str) -> int:
    if word.isalpha():
        return (
            _LOWER_CASE if word.islower() else 2 if word.isupper() else _TITLE_CASE if word.istitle() else 3
        )
    if word.isdigit():
        return _DIGITS
    if word.isalnum():
        return 5 if word.isupper() else 6
    return 7
