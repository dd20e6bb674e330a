"""Attacks that train a classifier: on a document's label, and on the presence of a keyword."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anonymizer.core.extras import require
from anonymizer.noise.arrays import Indices
from anonymizer.noise.words import STOP_WORDS

Features = Any
"""A scipy sparse matrix with a row for each document."""

Fold = tuple[Indices, Indices]
"""The documents to train on, and those to test on."""

Representation = Callable[[Features, Features], tuple[Features, Features]]
"""Fits on the training counts, and transforms them and the test counts."""

_Z_95 = 1.959964
_LONG_DOCUMENT_FEATURES = 200  # about 100 words, each with its pair
_STYLE_FEATURES = 300
_INNER_FOLDS = 3
_KEYWORDS = 10
# Fewer documents than this on either side leave nothing to learn from or to measure.
FEWEST_EXAMPLES = 5


@dataclass(frozen=True)
class Estimate:
    """A share, with its 95% Wilson interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, successes: float, trials: float) -> "Estimate":
        share, pull = successes / trials, _Z_95**2 / trials
        centre = (share + pull / 2) / (1 + pull)
        margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
        return cls(share, max(centre - margin, 0.0), min(centre + margin, 1.0))


def count_features(texts: Sequence[str]) -> Features:
    """Words, punctuation marks and their pairs. Hashing learns nothing, so no test text informs training."""
    vectorizer = require("sklearn.feature_extraction.text", "measure").HashingVectorizer(
        token_pattern=r"\w+(?:'\w+)?|[^\w\s]", ngram_range=(1, 2), alternate_sign=False, norm=None
    )
    return vectorizer.transform(texts)


def stratified_folds(labels: NDArray[Any], count: int) -> list[Fold]:
    """Every document is tested once, and each label is spread evenly over the folds."""
    by_label = np.argsort(labels, kind="stable")
    tests = (np.sort(by_label[start::count]) for start in range(count))
    return [(np.setdiff1d(by_label, test), test) for test in tests]


def majority_accuracy(labels: NDArray[Any], folds: Sequence[Fold]) -> Estimate:
    """What always guessing the commonest training label achieves."""
    right = [labels[test] == Counter(labels[train].tolist()).most_common(1)[0][0] for train, test in folds]
    return _share(np.concatenate(right))


def label_accuracy(known: Features, seen: Features, labels: NDArray[Any], folds: Sequence[Fold]) -> Estimate:
    """Trains on the `known` form of the training documents, and tests on the `seen` form of the others."""
    right = []
    for train, test in folds:
        represent = _best_representation(known[train], labels[train])
        right.append(_predict(represent(known[train], seen[test]), labels[train]) == labels[test])
    return _share(np.concatenate(right))


def default_keywords(documents: Sequence[set[str]]) -> list[str]:
    """The content words that are in most documents, short of half of them."""
    counts = Counter(
        word for words in documents for word in words if len(word) > 3 and word not in STOP_WORDS
    )
    usable = (word for word, count in counts.items() if count <= len(documents) / 2)
    return sorted(usable, key=lambda word: (-counts[word], word))[:_KEYWORDS]


def keyword_inference(
    seen: Features, presence: NDArray[np.bool_], sightings: NDArray[np.bool_], fold: Fold
) -> float | None:
    """How well protected text tells whether its original held a keyword: mean area under the ROC curve.

    `presence` and `sightings` have a row for each keyword, saying which originals and which releases hold
    it. 0.5 is guessing. None where no keyword is both present and absent often enough.
    """
    train, test = fold
    training, testing = _weighted(seen[train], seen[test])
    area_under_curve = require("sklearn.metrics", "measure").roc_auc_score
    areas = []
    for has, sighted in zip(presence, sightings, strict=True):
        if min(has[train].sum(), (~has[train]).sum()) < FEWEST_EXAMPLES or len(set(has[test])) < 2:
            continue
        context = _classifier().fit(training, has[train]).decision_function(testing)
        # In a long document the classifier can overlook the keyword itself, so a sighting outranks it.
        areas.append(area_under_curve(has[test], 2 * sighted[test] + np.tanh(context)))
    return float(np.mean(areas)) if areas else None


def _best_representation(training: Features, labels: NDArray[Any]) -> Representation:
    """TF-IDF misses the style of long documents, so for those the training set decides between the two."""
    if training.sum() < _LONG_DOCUMENT_FEATURES * len(labels):
        return _weighted

    def validated(represent: Representation) -> int:
        return sum(
            int((_predict(represent(training[train], training[test]), labels[train]) == labels[test]).sum())
            for train, test in stratified_folds(labels, _INNER_FOLDS)
            if len(set(labels[train])) > 1
        )

    representations: list[Representation] = [_stylometric, _weighted]
    return max(representations, key=validated)


def _predict(matrices: tuple[Features, Features], labels: NDArray[Any]) -> Any:
    training, testing = matrices
    return _classifier().fit(training, labels).predict(testing)


def _stylometric(training: Features, testing: Features) -> tuple[Features, Features]:
    """Standardized rates of the commonest features, after Burrows's Delta."""
    normalize = require("sklearn.preprocessing", "measure").normalize
    columns, column_of_entry = np.unique(training.indices, return_inverse=True)
    commonest = columns[np.argsort(-np.bincount(column_of_entry, training.data))[:_STYLE_FEATURES]]
    known, seen = (np.sqrt(normalize(part, "l1")[:, commonest].toarray()) for part in (training, testing))
    mean, spread = known.mean(axis=0), known.std(axis=0) + 1e-9
    return normalize((known - mean) / spread), normalize((seen - mean) / spread)


def _weighted(training: Features, testing: Features) -> tuple[Features, Features]:
    """TF-IDF over the features that training has."""
    # Column 0 is always there, so that a corpus of empty texts still has a feature.
    columns = np.union1d(training.indices, [0])
    weighting = require("sklearn.feature_extraction.text", "measure").TfidfTransformer(sublinear_tf=True)
    return weighting.fit_transform(training[:, columns]), weighting.transform(testing[:, columns])


def _classifier() -> Any:
    # Balanced, or with few documents of a rare author the attacker never names them and looks harmless.
    return require("sklearn.svm", "measure").LinearSVC(class_weight="balanced", random_state=0, max_iter=5000)


def _share(right: NDArray[np.bool_]) -> Estimate:
    return Estimate.of(int(right.sum()), len(right))
