"""What web text says about a word: how it is capitalized, what it resembles, and which lists hold it."""

import unicodedata
import zlib
from bisect import bisect_left
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from anonymizer.language.evidence import BUNDLED

BUNDLED_MODEL = Path(__file__).parents[2] / "data" / "model"
MULTILINGUAL_MODEL = BUNDLED_MODEL.with_name("multilingual")
CLUSTERS = 1024
CASINGS = 10
PROPER_CASING = 6
FIRST_NAME, SURNAME, CITY = 1, 2, 4
DRUG, ORGANISM, CONDITION, EPONYM, ABBREVIATION = 1, 2, 4, 8, 16


class Entry(NamedTuple):
    """Every field is 0 for an unknown word."""

    cluster: int = 0  # Of the word's vector.
    residual: int = 0  # The cluster of what remains of the vector after its first cluster's centre.
    casing: int = (
        0  # From 1, seen only in lower case, through 5, seen alike in both, to 9, only with a capital.
    )
    lists: int = 0
    rarity: int = 0  # log2 of the frequency rank of the lower-case form; 0 where that form was not seen.
    terms: int = 0  # The clinical lists that hold it. The lexicon of a format 1 folder has none.

    @property
    def is_ordinary_word(self) -> bool:
        return 0 < self.casing <= 4

    @property
    def is_proper_name(self) -> bool:
        return self.casing >= PROPER_CASING or self.casing == 0


def fold(word: str) -> str:
    """Drop case and accents."""
    if word.isascii():
        return word.lower()
    decomposed = unicodedata.normalize("NFKD", word.casefold())
    return "".join(c for c in decomposed if not unicodedata.combining(c)).translate(_UNACCENTED)


# Letters that Unicode does not decompose, though people type them without their stroke.
_UNACCENTED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "ð": "d", "æ": "ae", "œ": "oe"})


def word_hash(word: str) -> int:
    return zlib.crc32(fold(word).encode("utf-8", "replace"))


class Lexicon:
    def __init__(self, path: Path) -> None:
        with np.load(path) as arrays:
            self._hashes = np.cumsum(arrays["hash_steps"], dtype=np.uint32).data
            self._columns = [arrays[name].data for name in Entry._fields if name in arrays]

    def __getitem__(self, word: str) -> Entry:
        key = word_hash(word)
        row = bisect_left(self._hashes, key)
        if row == len(self._hashes) or self._hashes[row] != key:
            return Entry()
        return Entry(*[column[row] for column in self._columns])


@cache
def load_lexicon(folder: Path | None = None) -> Lexicon:
    return Lexicon(folder / "lexicon.npz") if folder else load_lexicon(BUNDLED_MODEL)


def lexicon_for(language: str) -> Lexicon:
    """To the English lexicon, another language's ordinary words look like names."""
    return load_lexicon(MULTILINGUAL_MODEL) if language in BUNDLED[1:] else load_lexicon()
