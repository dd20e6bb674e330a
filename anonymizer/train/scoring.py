"""Scores a model folder on the held-out documents, through the whole detector, and picks its threshold."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from anonymizer.detect.ner.features import Floats, Ints, Mask
from anonymizer.detect.ner.model import NerModel
from anonymizer.engine.pipeline import Pipeline
from anonymizer.measure.evaluate import Evaluation, evaluate
from anonymizer.measure.gold import GoldDocument
from anonymizer.policy import Policy
from anonymizer.train.corpus import as_scored

FIXED_THRESHOLD = 0.25
# In order of preference, where they score alike.
_THRESHOLDS = (FIXED_THRESHOLD, 0.15, 0.4, 0.08, 0.6)
# In the F-score, a leak weighs this many times as much as a word hidden in excess.
_BETA_SQUARED = 4


class TrainedModel(NerModel):
    """The exported files, which are what users run. Each window is read once, however many thresholds are tried."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.folder = folder
        self._windows: dict[bytes, Floats] = {}

    def read(self, rows: Ints, asked: Mask | None = None) -> Floats:
        """A trained folder has no first reader, so every word is asked about."""
        if (key := rows.tobytes()) not in self._windows:
            self._windows[key] = super().read(rows)
        return self._windows[key]

    def tag_chances(self, framed: Ints) -> Floats:
        """For a training window, with a row for each of its pieces."""
        return np.pad(self.read(framed[1:-1]), ((1, 1), (0, 0)))


def score(pipeline: Pipeline, documents: Sequence[GoldDocument]) -> Evaluation:
    return evaluate(pipeline, [as_scored(document) for document in documents])


def _f_score(result: Evaluation) -> float:
    recall, precision = result.overall.recall.estimate(), result.overall.precision.estimate()
    if recall is None or precision is None or not recall.value:
        return 0.0
    weighted = _BETA_SQUARED * precision.value + recall.value
    return (1 + _BETA_SQUARED) * precision.value * recall.value / weighted


def best_threshold(
    model: TrainedModel, documents: Sequence[GoldDocument], *, fixed: bool
) -> tuple[float, Evaluation]:
    results = {}
    for threshold in (FIXED_THRESHOLD,) if fixed else _THRESHOLDS:
        pipeline = Pipeline(Policy(models=(str(model.folder),)))
        model.threshold = threshold
        pipeline.detector.models = [model]
        results[threshold] = score(pipeline, documents)
    return max(results.items(), key=lambda entry: _f_score(entry[1]))
