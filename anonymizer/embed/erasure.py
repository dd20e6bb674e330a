"""Least-squares concept erasure (LEACE; Belrose et al. 2023).

It is the affine map that moves vectors least while giving every value of an attribute the same mean. On the
records that it was fitted to, no linear classifier then has a lower convex loss than a constant one.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from anonymizer.core.errors import AnonymizerError
from anonymizer.detect.ner.features import Floats

FORMAT_VERSION = 1
# A direction whose variance is below this share of the largest holds only the rounding of float32.
_NEGLIGIBLE = 1e-12
# The offsets of all values sum to nothing, so one of their directions is rounding too.
_WEAKEST = 1e-7

Doubles = NDArray[np.float64]


@dataclass(frozen=True, repr=False)
class Eraser:
    """Takes `(x - mean) @ read @ write` off a vector x. Shapes: (width,), (width, rank), (rank, width)."""

    mean: Doubles
    read: Doubles
    write: Doubles

    def apply(self, vectors: Floats) -> Floats:
        """Scaling the result to length 1 would bring the attribute back. Rows of zeros stay so."""
        erased = vectors - (vectors - self.mean) @ self.read @ self.write
        return np.where(vectors.any(axis=1, keepdims=True), erased, 0).astype(np.float32)

    def saved(self, fields: Sequence[str], encoder: str) -> bytes:
        """It holds no value of the attribute."""
        about = {"format_version": FORMAT_VERSION, "fields": list(fields), "encoder": encoder}
        return json.dumps(about | {name: array.tolist() for name, array in vars(self).items()}).encode()


def load_eraser(path: Path, encoder: str, width: int) -> tuple[Eraser, list[str]]:
    """The map, and the fields that it erases. `encoder` is the fingerprint of the one in use."""
    try:
        stored = json.loads(path.read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise AnonymizerError("--erasure comes from a newer release; upgrade anonymizer")
        if stored["encoder"] != encoder:
            raise AnonymizerError("--erasure was fitted with another encoder; give the same --encoder")
        mean, read, write = (np.array(stored[name], np.float64) for name in ("mean", "read", "write"))
        eraser = Eraser(mean.reshape(width), read.reshape(width, len(write)), write.reshape(-1, width))
        if not all(np.isfinite(array).all() for array in (mean, read, write)):
            raise ValueError
        return eraser, [field.strip() for field in stored["fields"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise AnonymizerError(
            "--erasure is no map that `embed` saved, or is damaged; copy it again"
        ) from None


class Moments:
    """All that the fit needs of the records, in memory that does not grow with them."""

    def __init__(self, width: int) -> None:
        self.count = 0
        self._sum, self._products = np.zeros(width), np.zeros((width, width))
        self._sums: dict[Hashable, Doubles] = defaultdict(lambda: np.zeros(width))
        self._counts = Counter[Hashable]()

    def add(self, vectors: Floats, values: Iterable[Iterable[Hashable]]) -> None:
        """A record may have several values or none. One without text is left out."""
        exact = vectors.astype(np.float64)
        self._sum += exact.sum(axis=0)
        self._products += exact.T @ exact
        for vector, own in zip(exact, values, strict=True):
            if vector.any():
                self.count += 1
                for value in own:
                    self._sums[value] += vector
                    self._counts[value] += 1
        if len(self._sums) > (most := len(self._sum) // 2):
            raise AnonymizerError(
                f"cannot erase over {most} distinct values, as each takes a dimension; group them first"
            )

    def fit(self) -> Eraser:
        if all(count == self.count for count in self._counts.values()):
            raise AnonymizerError("nothing to erase: all records with text have the same value")
        mean = self._sum / self.count
        covariance = self._products / self.count - np.outer(mean, mean)
        # Encoders have coordinates near 1e-33. Unless each is put on its own scale, the fit's rounding
        # errors dwarf them, and write the erased attribute into them.
        scale = np.sqrt(np.where(covariance.diagonal() > _NEGLIGIBLE * mean**2, covariance.diagonal(), 0))
        shrink = np.divide(1, scale, out=np.zeros_like(scale), where=scale > 0)
        variances, axes = np.linalg.eigh(covariance * np.outer(shrink, shrink))
        real = variances > variances[-1] * _NEGLIGIBLE
        spread, axes = np.sqrt(variances[real]), axes[:, real]
        whiten, unwhiten = shrink[:, None] * axes / spread, (scale[:, None] * axes * spread).T
        # How far each value's records lie from the mean, with the covariance whitened.
        offsets = np.array([self._sums[value] - count * mean for value, count in self._counts.items()])
        _, strengths, directions = np.linalg.svd(offsets @ whiten / self.count, full_matrices=False)
        directions = directions[strengths > _WEAKEST]
        return Eraser(mean, whiten @ directions.T, directions @ unwhiten)
