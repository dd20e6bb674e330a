"""Sentences, and the numbers that describe their words. The recipe in models/disclosure shares them."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from anonymizer.language.cues import bundled_list
from anonymizer.noise.arrays import Floats
from anonymizer.noise.vocabulary import bundled_vocabulary
from anonymizer.noise.words import WORD, normalize

_TAG = r"\[[A-Z][A-Z0-9_]*\]"
_TOKEN = re.compile(f"{_TAG}|{WORD.pattern}")
_ABBREVIATIONS = (
    "[A-Z] Mr Mrs Ms Mx Dr Prof St No no nos vs pp e.g i.e a.m p.m Jan Feb Aug Sep Sept Oct Nov Dec approx"
).split()
_AFTER_NO_ABBREVIATION = "".join(rf"(?<!\b{word.replace('.', '[.]')}\.)" for word in _ABBREVIATIONS)
# A line that goes on in lower case after a long one was only wrapped.
_BREAK = re.compile(rf"[.!?]{_AFTER_NO_ABBREVIATION}[\"”’)]?\s+(?!\d+/)|\n(?![a-z])|\n(?<![^\n]{{60}}\n)")
_LONGEST = 2000
_PERSONAL = frozenset("i i'm im i've my me he his him she her he's she's".split())
_DENIALS = frozenset("no not nor never denies denied without".split())
# Most clinical words have no vector, and borrow that of a word like them.
_CLINICAL = re.compile(r"[a-z]{3,}(?:itis|[oi]sis|omas?|a?emia|pathy|ectomy|os?tomy|plasty|algia|plegia)")
_COMMON = 3000  # Words below this rank in the vocabulary add nothing to rarity.


class Words(NamedTuple):
    spans: list[tuple[int, int]]
    vectors: Floats
    in_context: Floats  # Each word's vector and shape, with those of its neighbours.
    rarity: Floats
    cues: tuple[bool, ...]  # Whether it has a personal pronoun, has a denial, and is a question.


def sentences(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for end in [*(found.end() for found in _BREAK.finditer(text)), len(text)]:
        for first in range(start, end, _LONGEST):
            piece = text[first : min(first + _LONGEST, end)]
            if any(map(str.isalpha, piece)):
                yield first + len(piece) - len(piece.lstrip()), first + len(piece.rstrip())
        start = end


@cache
def _drugs() -> frozenset[str]:
    return frozenset(map(normalize, bundled_list("drugs")))


def _stand_in(word: str) -> str:
    return "antibiotics" if word in _drugs() else "disease" if _CLINICAL.fullmatch(word) else word


def words_of(sentence: str) -> Words:
    vocabulary, tokens = bundled_vocabulary(), list(_TOKEN.finditer(sentence))
    spelt = [token[0] for token in tokens]
    normal = list(map(normalize, spelt))
    rows = vocabulary.look_up(normal)
    is_unknown = rows == vocabulary.unknown
    known = vocabulary.look_up(_stand_in(w) if own else w for w, own in zip(normal, is_unknown, strict=True))
    vectors = vocabulary.vectors[known] * (known != vocabulary.unknown)[:, None] / 2
    shapes = np.array(
        [(w[0] == "[", w[0].isdigit(), w[0].isupper() and n > 0, w.isupper()) for n, w in enumerate(spelt)],
        bool,
    ).reshape(-1, 4)
    # Names, numbers and tags are the detector's business.
    rarity = np.log(np.maximum(rows, _COMMON) / _COMMON) * ~shapes[:, :3].any(axis=1)
    own = np.column_stack([vectors, shapes, is_unknown, rarity]).astype(np.float32)
    padded = np.zeros((len(own) + 4, own.shape[1]), np.float32)
    padded[2:-2] = own
    in_context = np.hstack([own, padded[1:-3] + padded[:-4] / 2, padded[3:-1] + padded[4:] / 2])
    cues = not _PERSONAL.isdisjoint(normal), not _DENIALS.isdisjoint(normal), sentence.endswith("?")
    return Words([token.span() for token in tokens], vectors, in_context, rarity, cues)
