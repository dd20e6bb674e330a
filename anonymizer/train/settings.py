"""What a user can choose about a training run. Needs no torch, so bad settings fail at once."""

import re
from dataclasses import dataclass

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.labels import HIDDEN_BY_DEFAULT

EVERY_LABEL = "ALL"
CANARY_LABEL = "PERSON"
# Below this the noise leaves nothing to learn, and above it the guarantee says nothing.
EPSILON_RANGE = (0.5, 100)
DEFAULT_DELTA = 1e-5
MOST_EPOCHS = 100


@dataclass(frozen=True, repr=False)
class Settings:
    base: str = "default"
    name: str | None = None
    locale: str = "en_US"
    holdout: float = 0.1
    epochs: int | None = None
    learning_rate: float | None = None
    labels: tuple[str, ...] = ()  # New labels, declared ahead of the data.
    optional: tuple[str, ...] = ()
    real: tuple[str, ...] = ()  # Labels whose values are not swapped.
    judge: str | None = None
    epsilon: float | None = None
    delta: float | None = None
    canaries: bool = False

    def __post_init__(self) -> None:
        if not 0 < self.holdout <= 0.5:
            raise AnonymizerError("--holdout is a share above 0 and at most 0.5, such as 0.1")
        if self.epochs is not None and not 1 <= self.epochs <= MOST_EPOCHS:
            raise AnonymizerError(f"--epochs must lie between 1 and {MOST_EPOCHS}")
        if self.learning_rate is not None and not 0 < self.learning_rate <= 0.01:
            raise AnonymizerError("--learning-rate must be above 0 and at most 0.01")
        if self.name is not None and not re.fullmatch(r"\w[\w.-]{0,59}", self.name):
            raise AnonymizerError("--name takes up to 60 letters, digits, dots and dashes")
        low, high = EPSILON_RANGE
        if self.epsilon is not None and not low <= self.epsilon <= high:
            raise AnonymizerError(f"--epsilon must lie between {low} and {high}")
        if self.delta is not None:
            if self.epsilon is None:
                raise AnonymizerError("--delta belongs to private training; add --epsilon")
            if not 1e-9 <= self.delta <= 1e-3:
                raise AnonymizerError("--delta must lie between 1e-9 and 1e-3")

    @property
    def private(self) -> bool:
        return self.epsilon is not None

    @property
    def unswapped(self) -> list[str]:
        """Labels whose real values are read. One that may stay in the output, and is none of ours, is among them."""
        if EVERY_LABEL in self.real:
            return [EVERY_LABEL]
        return sorted({*self.real, *set(self.optional) - HIDDEN_BY_DEFAULT})

    def swaps(self, label: str) -> bool:
        return {EVERY_LABEL, label}.isdisjoint(self.unswapped)
