"""Sentences, and the numbers that describe their words. The recipe in models/disclosure shares them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from anonymizer.noise.arrays import Floats
from anonymizer.noise.vocabulary import bundled_vocabulary
from anonymizer.noise.words import WORD, normalize

_TAG = r"\[[A-Z][A-Z0-9_]*\]"
_TOKEN = re.compile(f"{_TAG}|{WORD.pattern}")
# A line that goes on in lower case after a long one was only wrapped.
_BREAK = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Mx|Dr|St|[Nn]o|vs)\.)(?<!\b(?:Mrs|nos|e\.g|i\.e)\.)[\"”’)]?\s+(?!\d+/)"
    r"|\n(?![a-z])|(?<![^\n]{60})\n"
)
_LONGEST = 2000
_PERSONAL = frozenset("i i'm im i've my me he his him she her he's she's".split())
_COMMON = 3000  # Words below this rank in the vocabulary add nothing to rarity.


class Words(NamedTuple):
    spans: list[tuple[int, int]]
    vectors: Floats
    in_context: Floats  # Each word's vector and shape, with those of its neighbours.
    rarity: Floats
    is_personal: bool


def sentences(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for end, following in [*(found.span() for found in _BREAK.finditer(text)), (len(text), 0)]:
        for first in range(start, end, _LONGEST):
            piece = text[first : min(first + _LONGEST, end)]
            if any(map(str.isalpha, piece)):
                yield first + len(piece) - len(piece.lstrip()), first + len(piece.rstrip())
        start = following


def words_of(sentence: str) -> Words:
    vocabulary, tokens = bundled_vocabulary(), list(_TOKEN.finditer(sentence))
    spelt = [token[0] for token in tokens]
    normal = list(map(normalize, spelt))
    rows = vocabulary.look_up(normal)
    is_unknown = rows == vocabulary.unknown
    vectors = vocabulary.vectors[rows] * ~is_unknown[:, None] / 2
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
    return Words([t.span() for t in tokens], vectors, in_context, rarity, not _PERSONAL.isdisjoint(normal))
