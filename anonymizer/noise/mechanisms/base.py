"""The interface that every mechanism implements."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from anonymizer.noise.arrays import Floats, Indices
from anonymizer.noise.vocabulary import Vocabulary
from anonymizer.policy.noise import NoiseSettings

# Bounds the working memory, whatever the length of the text.
_BATCH = 1024


class Mechanism(ABC):
    """A random map from words to output words such that, for all words x, x' and every output y,

        P[x -> y] <= exp(epsilon * distance(x, x') + additive_loss) * P[x' -> y].

    Tables are built on first use, so that a mechanism can be asked for its bound at little cost.
    """

    metric: ClassVar[str]

    def __init__(self, settings: NoiseSettings, vocabulary: Vocabulary) -> None:
        self.settings = settings
        self.epsilon = float(settings.epsilon)
        self.vocabulary = vocabulary

    def draw(self, words: Indices) -> Indices:
        """One independent draw for each word."""
        drawn = np.empty(len(words), dtype=np.intp)
        for start in range(0, len(words), _BATCH):
            drawn[start : start + _BATCH] = self._draw_batch(words[start : start + _BATCH])
        return drawn

    @property
    def additive_loss(self) -> float:
        """Privacy loss that does not shrink with distance."""
        return 0.0

    def parameters(self) -> dict[str, float]:
        """What, besides epsilon, a reader of the report needs in order to reproduce the bound."""
        return {}

    @abstractmethod
    def distance(self, first: Indices, second: Indices) -> Floats:
        """The metric of the bound, pair by pair."""

    @abstractmethod
    def diameter(self) -> float:
        """An upper limit on `distance` over all words."""

    @abstractmethod
    def _draw_batch(self, words: Indices) -> Indices: ...
