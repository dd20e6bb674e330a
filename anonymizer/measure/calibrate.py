"""Helps to choose epsilon, by showing what each value does to words. Diagnostics, not guarantees."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from anonymizer.core.errors import AnonymizerError
from anonymizer.noise.arrays import Indices
from anonymizer.noise.mechanisms import Mechanism, build_mechanism
from anonymizer.noise.mechanisms.exponential import Exponential, SanTextPlus
from anonymizer.noise.stage import Noise
from anonymizer.noise.tagged import without_tags
from anonymizer.noise.vector_files import vocabulary_for
from anonymizer.noise.vocabulary import ASSETS
from anonymizer.noise.words import STOP_WORDS, normalized_words
from anonymizer.policy.noise import NoiseSettings

SAMPLE_SENTENCE = "The patient said that her knee still hurts, so the doctor ordered another scan."

_SEARCH_RANGE = (1e-3, 1e4)
_STEPS_IN_RANGE = 7
_DRAWS_PER_ESTIMATE = 4_000


@dataclass(frozen=True)
class CalibrationRow:
    """N_w is the chance that word w survives; S_w is the number of distinct outputs among its draws."""

    epsilon: float
    unchanged: float
    n_w_average: float
    n_w_worst: float
    s_w_average: float
    s_w_worst: int
    sample: str


class Calibrator:
    """Measures one mechanism at any epsilon; the epsilon in `settings` is ignored.

    `text` is de-identified text of the kind to be protected. Without it, a public sample stands in.
    """

    def __init__(self, settings: NoiseSettings, text: str | None = None) -> None:
        self._settings = settings
        self._vocabulary = vocabulary_for(settings)
        self._uses_own_text = text is not None
        if text is None:
            text = (ASSETS / "sample.txt").read_text(encoding="ascii")
        words = normalized_words(without_tags(text))
        if not words:
            raise AnonymizerError("INPUT: no words to calibrate on; give some text, or leave INPUT out")
        self._running = self._vocabulary.look_up(words)
        self._spellings = np.array(words, dtype=object)
        self._exempt = np.array([settings.keep_stop_words and word in STOP_WORDS for word in words])

    def row(
        self, epsilon: float, *, words: int = 100, draws: int = 100, sentence: str = SAMPLE_SENTENCE
    ) -> CalibrationRow:
        """The statistics at one epsilon, over `words` words with `draws` draws each."""
        noise = Noise(replace(self._settings, epsilon=epsilon))
        probes = self._probe_words(words)
        outputs = noise.mechanism.draw(np.repeat(probes, draws)).reshape(len(probes), draws)
        survival = (outputs == probes[:, None]).mean(axis=1)
        variety = np.array([len(np.unique(drawn)) for drawn in outputs])
        return CalibrationRow(
            epsilon=epsilon,
            unchanged=self._unchanged(noise.mechanism, _DRAWS_PER_ESTIMATE),
            n_w_average=float(survival.mean()),
            n_w_worst=float(survival.max()),
            s_w_average=float(variety.mean()),
            s_w_worst=int(variety.min()),
            sample=noise.rewrite([sentence])[0][0],
        )

    def epsilon_for(self, keep: float) -> float:
        """The epsilon at which about this share of running words comes out unchanged."""
        if not 0 < keep < 1:
            raise AnonymizerError("--keep: give a share between 0 and 1, such as 0.7")
        if self._settings.mechanism == "syntf":
            raise AnonymizerError("--keep: syntf avoids a word's own spelling; choose from the table instead")
        least, most = (self._unchanged(self._at(end), _DRAWS_PER_ESTIMATE) for end in _SEARCH_RANGE)
        if not least < keep < most:
            raise AnonymizerError(
                f"--keep: with this text and these options, {self._settings.mechanism} keeps between "
                f"{least:.2f} and {most:.2f} of the words; ask for a share in that range"
            )
        coarse = self._bisect(lambda mechanism: self._unchanged(mechanism, 500), keep, _SEARCH_RANGE, steps=6)
        # The bracket is widened, since a rough estimate near the target may have turned the wrong way.
        bracket = (coarse / 2, coarse * 2)
        fine = self._bisect(
            lambda mechanism: self._unchanged(mechanism, _DRAWS_PER_ESTIMATE), keep, bracket, 8
        )
        return float(f"{fine:.3g}")

    def useful_range(self) -> list[float]:
        """Epsilons from where the output is nearly all chance to where it is nearly fixed."""
        least, most = (self._agreement(self._at(end)) for end in _SEARCH_RANGE)
        low, high = (
            self._bisect(self._agreement, least + share * (most - least), _SEARCH_RANGE, steps=9)
            for share in (0.03, 0.9)
        )
        return sorted({float(f"{value:.2g}") for value in np.geomspace(low, high, _STEPS_IN_RANGE)})

    def _at(self, epsilon: float) -> Mechanism:
        return build_mechanism(replace(self._settings, epsilon=epsilon))

    def _bisect(
        self, measure: Callable[[Mechanism], float], target: float, bracket: tuple[float, float], steps: int
    ) -> float:
        low, high = bracket
        for _ in range(steps):
            middle = math.sqrt(low * high)
            low, high = (middle, high) if measure(self._at(middle)) < target else (low, middle)
        return math.sqrt(low * high)

    def _positions(self, count: int) -> Indices:
        """Spread evenly over the text, repeating where the text is shorter."""
        return np.arange(count) * len(self._running) // count

    def _unchanged(self, mechanism: Mechanism, draws: int) -> float:
        positions = self._positions(draws)
        drawn = [self._vocabulary.words[row] for row in mechanism.draw(self._running[positions])]
        same = self._exempt[positions] | (self._spellings[positions] == np.array(drawn, dtype=object))
        return float(same.mean()) * (1 - self._settings.dropout)

    def _agreement(self, mechanism: Mechanism) -> float:
        """How often two draws for one word agree. Unlike survival, this rises with epsilon for SynTF too."""
        words = self._running[self._positions(400)]
        if isinstance(mechanism, SanTextPlus):
            # Its kept words agree at every epsilon, which would drown the change that is looked for.
            mechanism = Exponential(mechanism.settings, self._vocabulary)
        return float((mechanism.draw(words) == mechanism.draw(words)).mean())

    def _probe_words(self, count: int) -> Indices:
        """Distinct writable words from commonest to rarest, since the rare ones are the worst case."""
        pool = np.arange(self._vocabulary.output_count)
        if self._uses_own_text:
            pool = np.intersect1d(pool, self._running)
        if not len(pool):
            raise AnonymizerError(
                "INPUT: none of its words is in the vocabulary; give --vectors that suit it"
            )
        return pool[np.linspace(0, len(pool) - 1, min(count, len(pool))).astype(np.intp)]
