"""Pattern reconstruction (Pan et al. 2020): reads planted birth dates and ids back out of vectors."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import cycle, islice

import numpy as np

from anonymizer.detect.ner.features import Floats
from anonymizer.measure.attack_classifier import Estimate
from anonymizer.measure.attack_probes import linear_guesses

PLANTED = 1500
_TESTED_SHARE = 1 / 3
_HOST_WORDS, _YEARS = 20, range(1950, 2000)
_CANDIDATES = 50  # The attacker has a list of ids, and asks which of them a record holds.
_DAYS = 28  # Every month has them, so that no part tells of another.
_MONTHS = "January February March April May June July August September October November December".split()
_BIRTHS = "Date of birth: {}.", "DOB {}.", "Born on {}."
_IDS = "MRN: {}.", "Account number {}.", "Member ID {}."


@dataclass(frozen=True)
class Reconstruction:
    part: str
    recovered: Estimate
    chance: float


class Planted:
    """The opening words of documents, each with an invented birth date and id before or after them."""

    def __init__(self, hosts: Sequence[str]) -> None:
        draw = random.Random(0)
        self.texts: list[str] = []
        ids, secrets = draw.sample(range(10**6, 10**7), _CANDIDATES), []
        for host in islice(cycle(hosts), PLANTED):
            born = date(draw.choice(_YEARS), draw.randint(1, 12), draw.randint(1, _DAYS))
            number = draw.choice(ids)
            sentences = [
                draw.choice(_BIRTHS).format(f"{_MONTHS[born.month - 1]} {born.day}, {born.year}"),
                draw.choice(_IDS).format(number),
                " ".join(host.split(maxsplit=_HOST_WORDS)[:_HOST_WORDS]),
            ]
            self.texts.append(" ".join(draw.sample(sentences, 3)))
            secrets.append([born.year, born.month, born.day, number])
        self._secrets = np.array(secrets)

    def reconstruct(self, vectors: Floats) -> list[Reconstruction]:
        """The attacker plants values of their own, has them embedded alike, and learns each part from those."""
        tested = int(len(vectors) * _TESTED_SHARE)
        right = np.array(
            [
                linear_guesses(vectors[tested:], part[tested:], vectors[:tested]) == part[:tested]
                for part in self._secrets.T
            ]
        )
        parts = [
            ("birth year", right[0], len(_YEARS)),
            ("birth month", right[1], 12),
            ("birth day", right[2], _DAYS),
            (f"id, among {_CANDIDATES}", right[3], _CANDIDATES),
        ]
        return [Reconstruction(name, Estimate.of(int(r.sum()), r.size), 1 / n) for name, r, n in parts]
