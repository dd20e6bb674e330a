"""Picks what a model still gets wrong. Reading a window costs a tenth of learning from it."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from anonymizer.detect.ner.features import BLANK_LINE, GAP, WINDOW
from anonymizer.detect.ner.first_reader import widened
from anonymizer.detect.ner.model import NerModel
from anonymizer.train.examples import Example

# A word is always kept where this much of its chance lies on tags that it may not take.
_HARD = 0.1
# Like the first reader, abridging also stops at some words that are found rightly, and at some long, rare ones.
_FOUND_SHARE, _RARE_SHARE = 0.12, 0.06


class Miner:
    def __init__(self, folder: Path, generator: random.Random, abridged_share: float = 0) -> None:
        self._model, self._random, self._abridged_share = NerModel(folder), generator, abridged_share
        self._stretches: list[Example] = []

    def hardest(self, examples: Iterable[Example], easy_share: float) -> Iterator[Example]:
        """Some easy windows stay, or the model would forget how seldom a plain word is a name."""
        for example in examples:
            if self._abridged_share and self._random.random() < self._abridged_share:
                yield from self._packed(self._abridged(example, easy_share), example)
            elif (roll := self._random.random()) < easy_share or roll < self._read(example)[0].max() / _HARD:
                yield example

    def _read(self, example: Example) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
        """For each piece, its chance of a wrong tag, and of lying in an identifier."""
        probabilities = self._model.read(example.rows[1:-1])
        allowed = example.allowed[1:-1]
        right = (allowed[:, None] >> np.arange(probabilities.shape[1])) & 1
        return (1 - (probabilities * right).sum(axis=1)) * (allowed > 0), 1 - probabilities[:, 0]

    def _abridged(self, example: Example, easy_share: float) -> Example:
        """The stretches around doubtful words, without a frame, as the transformer gets them in detection."""
        rows, allowed = example.rows[1:-1], example.allowed[1:-1]
        opens = rows[:, GAP] > 0
        opens[0] = True
        errors, found = (values[opens] for values in self._read(example))
        word = opens.cumsum() - 1
        by_chance = _FOUND_SHARE * (found > 0.02) + _RARE_SHARE * (np.bincount(word) > 2)
        rolls = np.array([self._random.random() for _ in errors])
        doubtful = rolls < np.maximum(errors / _HARD * (1 - easy_share), by_chance * (0.5 + 2 * easy_share))
        context = self._random.randint(4, 6)
        kept = widened(doubtful, context)[word]
        rows = rows[kept]
        rows[np.diff(kept.nonzero()[0], prepend=-2) > 1, GAP] = BLANK_LINE
        # A word at the edge has lost its context, and detection does not ask about it.
        return Example(rows, (allowed * widened(doubtful, context - 2)[word])[kept])

    def _packed(self, stretch: Example, framed: Example) -> Iterator[Example]:
        if sum(len(part.rows) for part in (*self._stretches, stretch)) > WINDOW:
            rows, allowed = (np.concatenate(parts) for parts in zip(*self._stretches, strict=True))
            yield Example(np.concatenate((framed.rows[:1], rows, framed.rows[-1:])), np.pad(allowed, 1))
            self._stretches = []
        self._stretches.append(stretch)
