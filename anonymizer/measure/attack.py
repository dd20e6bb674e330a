"""Measures what protection costs an attacker, or a legitimate user, of a labelled corpus.

With an author or a private attribute as the label, accuracy is a leak; with a task's label, it is utility.
A stronger attacker may do better, so a low figure proves nothing and a high one proves a leak.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from anonymizer.core.errors import AnonymizerError
from anonymizer.engine.pipeline import Pipeline
from anonymizer.engine.texts import handle_text
from anonymizer.measure.attack_classifier import (
    Estimate,
    count_features,
    default_keywords,
    keyword_inference,
    label_accuracy,
    majority_accuracy,
)
from anonymizer.measure.attack_corpus import Example, make_folds
from anonymizer.measure.attack_recovery import WordRecovery, link_documents, recover_words
from anonymizer.noise.stage import Noise
from anonymizer.noise.tagged import rewrite_tagged
from anonymizer.noise.vector_files import vocabulary_for
from anonymizer.noise.vocabulary import bundled_vocabulary
from anonymizer.noise.words import normalized_words
from anonymizer.policy import load_policy
from anonymizer.policy.noise import NoiseSettings


@dataclass(frozen=True)
class AttackResult:
    """Every attack on one version of the corpus."""

    protection: str
    epsilon: float | None
    static: Estimate
    """Accuracy on the label of a classifier trained on original text."""
    adaptive: Estimate
    """The same, trained on text that was protected in the same way."""
    keyword_auc: float | None
    word_recovery: WordRecovery
    linkage: Estimate


@dataclass(frozen=True)
class AttackReport:
    documents: int
    tested: int
    labels: int
    majority: Estimate
    results: list[AttackResult]


class Attacker:
    """Holds the original corpus, and attacks versions of it: one text for each of `texts`, in that order."""

    def __init__(
        self, train: Sequence[Example], test: Sequence[Example] = (), keywords: Sequence[str] = ()
    ) -> None:
        examples = [*train, *test]
        self.texts = [example.text for example in examples]
        self._labels = np.array([example.label for example in examples])
        self._folds = make_folds(examples, len(test))
        self._tested = np.sort(np.concatenate([tested for _, tested in self._folds]))
        self._original = count_features(self.texts)
        self._keywords, self._keyword_presence = keyword_presence(keywords, self.texts)

    def majority(self) -> Estimate:
        return majority_accuracy(self._labels, self._folds)

    def classify(self, released: Sequence[str]) -> tuple[Estimate, Estimate]:
        """The static and the adaptive attacker's accuracy on the label."""
        seen = count_features(released)
        static, adaptive = (
            label_accuracy(known, seen, self._labels, self._folds) for known in (self._original, seen)
        )
        return static, adaptive

    def attack(
        self, released: Sequence[str], protection: str, noise: NoiseSettings | None = None
    ) -> AttackResult:
        seen = count_features(released)
        static, adaptive = self.classify(released)
        vocabulary = vocabulary_for(noise) if noise else bundled_vocabulary()
        return AttackResult(
            protection=protection,
            epsilon=noise.epsilon if noise else None,
            static=static,
            adaptive=adaptive,
            keyword_auc=keyword_inference(
                seen, self._keyword_presence, _holding(self._keywords, released), self._folds[0]
            ),
            word_recovery=recover_words(
                [self.texts[at] for at in self._tested], [released[at] for at in self._tested], vocabulary
            ),
            linkage=link_documents(self._original, seen, self._tested),
        )

    def run(self, noises: Sequence[NoiseSettings] = (), *, deidentify: bool = True) -> AttackReport:
        """Attacks the original, the de-identified text, and that text under each noise in turn."""
        stages = [Noise(settings) for settings in noises]
        texts = self.texts
        results = [self.attack(texts, "original")]
        if deidentify:
            tagger = Pipeline(load_policy())
            texts = [handle_text(tagger.rewrite, text).only.output for text in texts]
            results.append(self.attack(texts, "de-identified"))
        for stage in stages:
            results.append(
                self.attack(rewrite_tagged(stage, texts), stage.settings.mechanism, stage.settings)
            )
        return AttackReport(len(texts), len(self._tested), len(set(self._labels)), self.majority(), results)


def keyword_presence(given: Sequence[str], texts: Sequence[str]) -> tuple[Sequence[str], NDArray[np.bool_]]:
    """The keywords, by default frequent ones, and which texts hold each."""
    keywords = given or default_keywords([set(normalized_words(text)) for text in texts])
    presence = _holding(keywords, texts)
    for number, holders in enumerate(presence, 1):
        if not holders.any():
            raise AnonymizerError(f"--keyword number {number}: no document holds it; check its spelling")
    return keywords, presence


def _holding(keywords: Sequence[str], texts: Sequence[str]) -> NDArray[np.bool_]:
    """For each keyword or phrase, which texts hold it. Shape (keywords, texts)."""
    phrases, documents = (
        [f" {' '.join(normalized_words(text))} " for text in each] for each in (keywords, texts)
    )
    return np.array([[phrase in document for document in documents] for phrase in phrases], dtype=bool)
