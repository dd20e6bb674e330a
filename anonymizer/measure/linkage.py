"""Attackers that match each released document with the most similar background text, by TF-IDF and cosine."""

import random
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from anonymizer.measure.shares import Estimate
from anonymizer.noise.arrays import Floats, Indices
from anonymizer.noise.words import normalized_words

# Each document is compared with every candidate, so a sample of this size keeps the time linear.
MOST_TRIED = 1000
_BUCKETS = 1 << 22
_GRAM = 5

Features = Callable[[list[str]], Indices]
Bag = tuple[Indices, Floats]  # The distinct features of a text, and the weight of each.


@dataclass(frozen=True)
class Linkage:
    by_attacker: dict[str, Estimate]
    tried: int
    paired: int  # The released documents whose subject the background has.
    candidates: int
    knowing_the_release: Estimate  # By words again, whose rarity is now judged from the release too.

    @property
    def attacker(self) -> str:
        return max(self.by_attacker, key=lambda name: self.by_attacker[name].value)

    @property
    def linked(self) -> Estimate:
        return self.by_attacker[self.attacker]


def _words(words: list[str]) -> Indices:
    return np.array([zlib.crc32(word.encode(errors="replace")) % _BUCKETS for word in words], np.intp)


def _character_grams(words: list[str]) -> Indices:
    points = np.frombuffer(f" {' '.join(words)} ".encode("utf-32-le", "replace"), np.uint32)
    hashes = np.zeros(max(len(points) - _GRAM + 1, 0), np.uint64)
    for n in range(_GRAM):
        hashes = (hashes + points[n : n + len(hashes)]) * np.uint64(0x9E3779B97F4A7C15)
    return ((hashes >> np.uint64(40)) % np.uint64(_BUCKETS)).astype(np.intp)


ATTACKERS: dict[str, Features] = {"words": _words, "character n-grams": _character_grams}


def _bag(text: str, features: Features) -> Bag:
    found, counts = np.unique(features(normalized_words(text)), return_counts=True)
    return found, np.sqrt(counts)


class _Index:
    """For each feature, the candidates that have it and its weight in each. `others` only make features less rare."""

    def __init__(self, candidates: Sequence[Bag], others: Sequence[Bag] = ()) -> None:
        self._count, self._texts = len(candidates), len(candidates) + len(others)
        held = np.concatenate([found for found, _ in candidates])
        holders = np.repeat(np.arange(self._count), [len(found) for found, _ in candidates])
        self._frequency = np.bincount(held, minlength=_BUCKETS)
        self._starts = np.concatenate([[0], self._frequency.cumsum()])
        for found, _ in others:
            self._frequency[found] += 1
        weights = np.concatenate([counts for _, counts in candidates]) * self._rarity(held)
        weights /= np.sqrt(np.bincount(holders, weights**2))[holders]
        order = np.argsort(held)
        self._holders, self._weights = holders[order], weights[order]

    def _rarity(self, features: Indices) -> Floats:
        rarity: Floats = np.log((self._texts + 1) / (self._frequency[features] + 0.5))
        return rarity

    def credit(self, bag: Bag, right: int) -> float:
        """The chance that the best match is the right one: a tie is settled by lot."""
        features, counts = bag
        starts = self._starts[features]
        lengths = self._starts[features + 1] - starts
        places = np.arange(lengths.sum()) + np.repeat(starts - lengths.cumsum() + lengths, lengths)
        products = self._weights[places] * np.repeat(counts * self._rarity(features), lengths)
        scores = np.bincount(self._holders[places], products, self._count)
        best = np.isclose(scores, scores.max())
        return float(best[right] / best.sum())


def link(release: Sequence[tuple[str, str]], background: Mapping[str, str]) -> Linkage:
    """`release` holds a subject and a text for each document. Every subject must be one of the background."""
    numbers = {subject: n for n, subject in enumerate(background)}
    tried = random.Random(0).sample(release, min(len(release), MOST_TRIED))
    right = [numbers[subject] for subject, _ in tried]
    # One person's documents are not independent evidence, so the interval rests on the number of people.
    people = len(set(right))

    def share(index: _Index, bags: list[Bag]) -> Estimate:
        return Estimate.of(sum(map(index.credit, bags, right)) / len(tried) * people, people)

    shares = {}
    for name, features in ATTACKERS.items():
        ours = [_bag(text, features) for _, text in tried]
        theirs = [_bag(text, features) for text in background.values()]
        shares[name] = share(_Index(theirs), ours)
        if features is _words:
            knowing_the_release = share(_Index(theirs, ours), ours)
    return Linkage(shares, len(tried), len(release), len(background), knowing_the_release)
