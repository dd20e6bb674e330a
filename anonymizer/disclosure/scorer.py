"""Two small networks score each word, and a logistic model joins them with rarity. See models/disclosure."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from anonymizer.disclosure.features import Words, sentences, words_of
from anonymizer.noise.arrays import Floats

WEIGHTS = Path(__file__).parents[1] / "data" / "disclosure" / "weights.npz"
CATEGORIES = ("health", "job", "family", "money", "crime", "belief", "sexuality", "origin", "rare event")
THRESHOLD = 0.5
_SURE_OF_A_CATEGORY = 0.5


class Disclosure(NamedTuple):
    start: int
    end: int
    score: float
    categories: tuple[str, ...]  # "other" where the sentence is telling, but none of them fits.


def _network(weights: Mapping[str, Floats], name: str, inputs: Floats) -> Floats:
    hidden = np.maximum(inputs @ weights[f"{name}_w0"] + weights[f"{name}_b0"], 0)
    outputs: Floats = hidden @ weights[f"{name}_w1"] + weights[f"{name}_b1"]
    return outputs


def _sigmoid(logits: Floats) -> Floats:
    shares: Floats = (1 + np.tanh(logits / 2)) / 2
    return shares


def category_shares(weights: Mapping[str, Floats], words: Words) -> Floats:
    """For each word, its share in each category. The rest belongs to none."""
    logits = _network(weights, "category", words.vectors)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares: Floats = (odds / odds.sum(axis=1, keepdims=True))[:, : len(CATEGORIES)]
    return shares


def evidence(weights: Mapping[str, Floats], words: Words) -> tuple[Floats, Floats]:
    """What the last model reads, and the likeliest word's share for each category."""
    telling = _sigmoid(_network(weights, "telling", words.in_context))[:, 0]
    shares = category_shares(weights, words)
    best = shares.max(axis=0)
    sums = telling.sum(), shares.sum(), words.rarity.sum(), len(telling)
    row = [np.log(telling.max() + 0.01), best.max(), *words.cues, *np.log1p(sums)]
    return np.array(row, np.float32), best


@cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS) as archive:
        return {name: archive[name].astype(np.float32) for name in archive.files}


def scored(text: str) -> Iterator[Disclosure]:
    """Every sentence of an English text, in order."""
    weights = _weights()
    for start, end in sentences(text):
        if (words := words_of(text[start:end])).spans:
            row, best = evidence(weights, words)
            score = float(_sigmoid(row @ weights["sentence_w"] + weights["sentence_b"])[0])
            named = [CATEGORIES[n] for n in np.argsort(-best) if best[n] >= _SURE_OF_A_CATEGORY]
            yield Disclosure(start, end, score, tuple(named) or ("other",))


def flagged(text: str) -> list[Disclosure]:
    return [sentence for sentence in scored(text) if sentence.score >= THRESHOLD]
