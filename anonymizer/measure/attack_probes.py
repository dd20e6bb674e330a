"""Classifiers that read a label out of vectors, and what is left of a search."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anonymizer.core.extras import require
from anonymizer.detect.ner.features import Floats
from anonymizer.embed.encoder import unit_length

NEIGHBOURS = 10
_QUERIES = 500
_PENALTIES = np.logspace(-1, 6, 8)
_BATCH, _LEAST_STEPS, _LEAST_EPOCHS = 200, 200, 10

Labels = NDArray[Any]


def _standardized(known: Floats, seen: Floats) -> tuple[Any, Any]:
    scaler = require("sklearn.preprocessing", "measure").StandardScaler().fit(known.astype(np.float64))
    return scaler.transform(known.astype(np.float64)), scaler.transform(seen.astype(np.float64))


def linear_guesses(known: Floats, labels: Labels, seen: Floats) -> Any:
    """By a ridge classifier, whose penalty is chosen by leaving one out."""
    training, testing = _standardized(known, seen)
    ridge = require("sklearn.linear_model", "measure").RidgeClassifierCV(alphas=_PENALTIES)
    return ridge.fit(training, labels).predict(testing)


def linear_scores(known: Floats, targets: NDArray[np.bool_], seen: Floats) -> Any:
    """`targets` and the result have a row for each question, and a column for each vector."""
    training, testing = _standardized(known, seen)
    ridge = require("sklearn.linear_model", "measure").RidgeCV(alphas=_PENALTIES)
    return ridge.fit(training, targets.T.astype(float)).predict(testing).reshape(len(seen), -1).T


def reversed_guesses(known: Floats, labels: Labels, seen: Floats) -> Any:
    """Erasure gives all labels one mean, so where the known rows of a label lean one way, its others lean back."""
    training, testing = _standardized(known, seen)
    names, numbers = np.unique(labels, return_inverse=True)
    members = np.eye(len(names))[numbers]
    lean = testing @ require("sklearn.linear_model", "measure").Ridge().fit(training, members).coef_.T
    # The slope of a row's true label on its lean, were the vectors Gaussian.
    slope = len(known) / (len(seen) + known.shape[1])
    return names[(members.mean(axis=0) - slope * lean).argmax(axis=1)]


def nonlinear_guesses(known: Floats, labels: Labels, seen: Floats) -> Any:
    training, testing = _standardized(known, seen)
    epochs = max(_LEAST_EPOCHS, _LEAST_STEPS * _BATCH // max(len(known), _BATCH))
    network = require("sklearn.neural_network", "measure").MLPClassifier(
        (256,), alpha=0.1, max_iter=epochs, random_state=0
    )
    with warnings.catch_warnings(action="ignore"):  # It is stopped before it converges, on purpose.
        return network.fit(training.astype(np.float32), labels).predict(testing.astype(np.float32))


def nearest(vectors: Floats) -> list[set[int]]:
    """The nearest rows to each of the last rows, by cosine."""
    unit, count = unit_length(vectors), min(NEIGHBOURS, len(vectors) - 1)
    found = []
    for row in range(len(unit))[-_QUERIES:]:
        distances = -(unit @ unit[row])
        distances[row] = np.inf
        found.append(set(np.argpartition(distances, count - 1)[:count].tolist()))
    return found
