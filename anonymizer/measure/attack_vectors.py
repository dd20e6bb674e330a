"""Measures what the vectors of a labelled corpus give away, and what protecting them costs a task."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.extras import require
from anonymizer.detect.ner.features import Floats
from anonymizer.embed.encoder import Encoder
from anonymizer.embed.erasure import Moments
from anonymizer.engine.pipeline import Pipeline
from anonymizer.engine.texts import handle_text
from anonymizer.measure import attack_probes as probes
from anonymizer.measure.attack import keyword_presence
from anonymizer.measure.attack_classifier import FEWEST_EXAMPLES, Estimate, majority_accuracy
from anonymizer.measure.attack_corpus import Example, make_folds
from anonymizer.measure.attack_patterns import Planted, Reconstruction
from anonymizer.noise.arrays import Indices
from anonymizer.policy import load_policy


@dataclass(frozen=True)
class VectorResult:
    protection: str
    linear: Estimate
    reversed: Estimate
    nonlinear: Estimate
    keyword_auc: float | None
    task: Estimate | None
    neighbours: float | None
    """The share of the original vectors' nearest neighbours that still are."""


@dataclass(frozen=True)
class VectorReport:
    documents: int
    tested: int
    labels: int
    majority: Estimate
    results: list[VectorResult]
    patterns: dict[str, list[Reconstruction]]


def load_vectors(path: Path, rows: int) -> Floats:
    try:
        vectors: Floats = np.load(path, mmap_mode="r", allow_pickle=False).astype(
            np.float32, casting="same_kind"
        )
    except (OSError, ValueError, EOFError, TypeError, AttributeError):
        raise AnonymizerError("--embeddings: cannot read it as a .npy array of numbers") from None
    if vectors.ndim != 2 or len(vectors) != rows or not vectors.size or not np.isfinite(vectors).all():
        raise AnonymizerError(f"--embeddings needs a row of finite numbers for each of {rows:,} documents")
    return vectors


class VectorAttacker:
    """Without `test`, a fifth of the documents is tested."""

    def __init__(
        self, train: Sequence[Example], test: Sequence[Example] = (), keywords: Sequence[str] = ()
    ) -> None:
        require("sklearn", "measure")
        examples = [*train, *test]
        self._texts = [example.text for example in examples]
        self._labels = np.array([example.label for example in examples])
        self._tasks = np.array([example.task for example in examples if example.task is not None])
        self._train, self._test = make_folds(examples, len(test))[0]
        self._presence = keyword_presence(keywords, self._texts)[1]
        self._nearest: list[set[int]] = []

    def run_on(self, vectors: Floats) -> VectorReport:
        """Attacks vectors that were made elsewhere, a row for each document."""
        return self._report([self.attack(vectors, "given")], {})

    def run(self, encoder: Encoder) -> VectorReport:
        """Attacks the vectors of the original, of the de-identified text, and of that with the label erased."""
        tagger, planted, count = Pipeline(load_policy()), Planted(self._texts), len(self._texts)
        texts = self._texts + planted.texts
        tagged = [handle_text(tagger.rewrite, text).only.output for text in texts]
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts + tagged))}
        vectors = encoder.encode(list(rows))
        raw, ours = (vectors[[rows[text] for text in version]] for version in (texts, tagged))
        patterns = {
            "original": planted.reconstruct(raw[count:]),
            "de-identified": planted.reconstruct(ours[count:]),
        }
        raw, ours, self._nearest = raw[:count], ours[:count], probes.nearest(raw[:count])

        def erased(fitted: Indices) -> Floats:
            moments = Moments(encoder.width)
            moments.add(ours[fitted], ([label] for label in self._labels[fitted]))
            return moments.fit().apply(ours)

        by_label = self._train[np.argsort(self._labels[self._train], kind="stable")]
        results = [
            self.attack(raw, "original"),
            self.attack(ours, "de-identified"),
            self.attack(erased(self._train), "erased"),
            self.attack(erased(np.arange(count)), "erased, one batch"),
            self.attack(erased(by_label[::2]), "erased, later batch", by_label[1::2]),
        ]
        return self._report(results, patterns)

    def attack(self, vectors: Floats, protection: str, known: Indices | None = None) -> VectorResult:
        """`known` are the documents whose labels the attacker has."""
        known = self._train if known is None else known

        def accuracy(guess: Callable[[Floats, Any, Floats], Any], labels: Any, rows: Indices) -> Estimate:
            right = guess(vectors[rows], labels[rows], vectors[self._test]) == labels[self._test]
            return Estimate.of(int(right.sum()), len(right))

        pairs = zip(self._nearest, probes.nearest(vectors), strict=True) if self._nearest else ()
        kept = [len(before & after) / len(before) for before, after in pairs]
        return VectorResult(
            protection,
            linear=accuracy(probes.linear_guesses, self._labels, known),
            reversed=accuracy(probes.reversed_guesses, self._labels, known),
            nonlinear=accuracy(probes.nonlinear_guesses, self._labels, known),
            keyword_auc=self._keyword_area(vectors),
            task=accuracy(probes.linear_guesses, self._tasks, self._train) if len(self._tasks) else None,
            neighbours=float(np.mean(kept)) if kept else None,
        )

    def _keyword_area(self, vectors: Floats) -> float | None:
        if not len(self._presence):
            return None
        area_under_curve = require("sklearn.metrics", "measure").roc_auc_score
        known, tested = self._presence[:, self._train], self._presence[:, self._test]
        scores = probes.linear_scores(vectors[self._train], known, vectors[self._test])
        areas = [
            area_under_curve(truth, score)
            for has, truth, score in zip(known, tested, scores, strict=True)
            if min(has.sum(), (~has).sum()) >= FEWEST_EXAMPLES and len(set(truth)) == 2
        ]
        return float(np.mean(areas)) if areas else None

    def _report(self, results: list[VectorResult], patterns: dict[str, list[Reconstruction]]) -> VectorReport:
        majority = majority_accuracy(self._labels, [(self._train, self._test)])
        labels = len(set(self._labels))
        return VectorReport(len(self._texts), len(self._test), labels, majority, results, patterns)
