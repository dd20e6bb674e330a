"""Picks the windows that a model still gets wrong. Reading one costs a twentieth of learning from it."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from anonymizer.detect.ner.model import NerModel
from anonymizer.train.examples import Example

# A window is always kept where this much of some word's chance lies on tags that it may not take.
_HARD = 0.1


class Miner:
    def __init__(self, folder: Path, generator: random.Random) -> None:
        self._model, self._random = NerModel(folder), generator

    def error(self, example: Example) -> float:
        probabilities = self._model.read(example.rows[1:-1])
        allowed = example.allowed[1:-1]
        right = (allowed[:, None] >> np.arange(probabilities.shape[1])) & 1
        return float(((1 - (probabilities * right).sum(axis=1)) * (allowed > 0)).max())

    def hardest(self, examples: Iterable[Example], easy_share: float) -> Iterator[Example]:
        """Some easy windows stay, or the model would forget how seldom a plain word is a name."""
        for example in examples:
            roll = self._random.random()
            if roll < easy_share or roll < self.error(example) / _HARD:
                yield example
