"""Nearest-neighbour attacks, which need no training: on the words of a document, and on its identity."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from anonymizer.core.extras import require
from anonymizer.measure.attack_classifier import Estimate, Features
from anonymizer.noise.arrays import Indices
from anonymizer.noise.mechanisms.search import NearestSearch
from anonymizer.noise.tagged import without_tags
from anonymizer.noise.vocabulary import Vocabulary
from anonymizer.noise.words import STOP_WORDS, normalized_words

GUESSES = 5

_BATCH = 512
_WORD_BUDGET = 10_000
_LINKED_DOCUMENTS = 2_000


@dataclass(frozen=True)
class WordRecovery:
    """Shares of an original's distinct content words. No alignment is needed, so bags are measured alike."""

    verbatim: float
    among_nearest: float
    """Found among the five nearest neighbours of the released words, each word being its own nearest."""
    by_chance: float
    """The same, with the release of another document."""


def recover_words(originals: Sequence[str], released: Sequence[str], vocabulary: Vocabulary) -> WordRecovery:
    """Measured on as many of the documents as hold about 10,000 words, and on two at least."""
    secrets: list[set[str]] = []
    shown: list[set[str]] = []
    budget = _WORD_BUDGET
    for original, text in zip(originals, released, strict=True):
        secrets.append(set(normalized_words(original)) - STOP_WORDS)
        shown.append(set(normalized_words(without_tags(text))))
        budget -= len(shown[-1])
        if budget < 0 and len(shown) > 1:
            break
    nearest = _nearest_words(sorted(set().union(*shown)), vocabulary)
    guesses = [words.union(*(nearest.get(word, ()) for word in words)) for words in shown]

    def share(candidates: list[set[str]]) -> float:
        found = sum(len(secret & guessed) for secret, guessed in zip(secrets, candidates, strict=True))
        return found / max(sum(map(len, secrets)), 1)

    return WordRecovery(share(shown), share(guesses), share(guesses[1:] + guesses[:1]))


def link_documents(original: Features, released: Features, tested: Indices) -> Estimate:
    """How often the original most like a released text, among all in the corpus, is its own."""
    weighting = require("sklearn.feature_extraction.text", "measure").TfidfTransformer(sublinear_tf=True)
    candidates = weighting.fit_transform(original).T.tocsr()
    tested = tested[:_LINKED_DOCUMENTS]
    right = 0.0
    for batch in np.array_split(tested, len(tested) // 64 + 1):
        similarity = (weighting.transform(released[batch]) @ candidates).toarray()
        best = similarity >= similarity.max(axis=1, keepdims=True) - 1e-9
        # Among equally good candidates the attacker can only guess.
        right += float((best[np.arange(len(batch)), batch] / best.sum(axis=1)).sum())
    return Estimate.of(right, len(tested))


def _nearest_words(words: list[str], vocabulary: Vocabulary) -> dict[str, list[str]]:
    search = NearestSearch(vocabulary.vectors[: vocabulary.unknown])
    known = [
        (word, row)
        for word, row in zip(words, vocabulary.look_up(words), strict=True)
        if row != vocabulary.unknown
    ]
    nearest = {}
    for start in range(0, len(known), _BATCH):
        spellings, rows = zip(*known[start : start + _BATCH], strict=True)
        for word, neighbours in zip(
            spellings, search.nearest(vocabulary.vectors[list(rows)], GUESSES), strict=True
        ):
            nearest[word] = [vocabulary.words[row] for row in neighbours]
    return nearest
