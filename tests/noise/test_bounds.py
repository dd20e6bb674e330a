"""Every production sampler against its stated bound, and the same test against broken samplers.

Each output probability gets a Clopper-Pearson interval, and a bound is broken only if no values inside the
intervals satisfy it. So a correct sampler, on the operating system's randomness, fails with probability at
most ALPHA.
"""

import math
from collections import Counter
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from anonymizer.noise import randomness
from anonymizer.noise.mechanisms import build_mechanism
from anonymizer.noise.mechanisms.additive import Laplace, Mahalanobis, Vickrey
from anonymizer.noise.mechanisms.binary import BinaryCodes
from anonymizer.noise.mechanisms.exponential import Exponential, SanTextPlus, TruncatedExponential
from anonymizer.noise.mechanisms.hyperbolic import Hyperbolic
from anonymizer.noise.mechanisms.syntf import SynTF
from anonymizer.noise.stage import Noise
from anonymizer.noise.vocabulary import Vocabulary, bundled_vocabulary
from anonymizer.policy.noise import MECHANISMS, NoiseSettings

ALPHA = 1e-6


def excess_loss(counts, allowed):
    """The most by which a log-ratio certainly exceeds `allowed[x, x']`. `counts` is inputs by outputs."""
    draws, tail = counts.sum(axis=1, keepdims=True), ALPHA / (2 * counts.size)
    low = np.where(counts > 0, stats.beta.ppf(tail, np.maximum(counts, 1), draws - counts + 1), 1e-300)
    high = np.where(counts < draws, stats.beta.isf(tail, counts + 1, np.maximum(draws - counts, 1)), 1)
    return np.log(low[:, None, :]) - np.log(high[None, :, :]) - allowed[:, :, None]


def breaks_bound(mechanism, draws):
    """Tries every word as input, the unknown word too."""
    words, outputs = np.arange(len(mechanism.vocabulary.vectors)), mechanism.vocabulary.output_count
    counts = np.array(
        [np.bincount(mechanism.draw(np.full(draws, word)), minlength=outputs) for word in words]
    )
    distances = np.array([mechanism.distance(np.full(len(words), word), words) for word in words])
    assert distances.max() <= mechanism.diameter() + 1e-6
    excess = excess_loss(counts, mechanism.epsilon * distances + mechanism.additive_loss)
    covered = mechanism.outputs.start if isinstance(mechanism, SanTextPlus) else 0
    return bool((excess[:, :, covered:] > 0).any())


def at(points, words=None):
    words = words or [f"w{row}" for row in range(len(points))]
    return Vocabulary.from_vectors("test", words, np.array(points, dtype=np.float32), len(points))


DIAGONAL = at([[step / math.sqrt(2)] * 2 for step in range(4)])
# Symmetric layouts hide a missing half: the normalizers must differ.
LONER_AND_CLUSTER = at([[0, 0]] + [[1, 0.01 * member] for member in range(5)])
COMMON_THEN_RARE = at([[0, 0.01], [0, 0]] + [[1, 0.01 * member] for member in range(5)])
ELONGATED = at([[-3, 0], [3, 0], [0, 0], [0, 0.4], [0, 0.8]])
FAN = at(
    [[math.cos(angle), math.sin(angle)] for angle in (0, 0.1, 0.2, math.pi, math.pi + 0.1, math.pi + 0.2)]
)
OPPOSITES = at([[1, 0]] + [[-1, 0.01 * member] for member in range(5)], list("abcdef"))
# Word 0 stands alone under the root, 7. Word 1 has five narrower terms.
TREE = replace(at([[0]] * 7), broader=np.array([7, 7, 1, 1, 1, 1, 1, 7]))

FIXTURES = {
    "laplace": (NoiseSettings("laplace", 2), DIAGONAL, 100_000),
    "mahalanobis": (NoiseSettings("mahalanobis", 1, covariance_weight=0.9), ELONGATED, 30_000),
    "vickrey": (NoiseSettings("vickrey", 2), DIAGONAL, 30_000),
    "exponential": (NoiseSettings("exponential", 2), LONER_AND_CLUSTER, 10_000),
    "tem": (NoiseSettings("tem", 2), LONER_AND_CLUSTER, 10_000),
    "santext-plus": (NoiseSettings("santext-plus", 2, sensitive_share=6 / 7), COMMON_THEN_RARE, 10_000),
    "binary": (NoiseSettings("binary", 0.01), FAN, 3_000),
    "hyperbolic": (NoiseSettings("hyperbolic", 0.5), TREE, 20_000),
    "syntf": (NoiseSettings("syntf", 2), OPPOSITES, 10_000),
}


class PerCoordinateNoise(Laplace):
    def noise(self, count):
        return np.random.default_rng().laplace(scale=1 / self.epsilon, size=(count, 2))


class WrongGammaShape(Laplace):
    def noise(self, count):
        return randomness.directions(count, 2) * randomness.gamma(count, 1)[:, None] / self.epsilon


class TooLittleNoise(Laplace):
    def noise(self, count):
        return 0.8 * super().noise(count)


class ClaimsEuclideanDistance(Mahalanobis):
    distance, diameter = Laplace.distance, Laplace.diameter


class StretchesTwice(Mahalanobis):
    def noise(self, count):
        return super().noise(count) @ self._stretch


class ExcludesTheInput(Vickrey):
    def _draw_batch(self, words):
        first, second = self._search.nearest(self._noisy_vectors(words), 2).T
        return np.where(first == words, second, first)


class FlipsTooRarely(BinaryCodes):
    def flip_probability(self):
        return 0.4


class NeverRedrawsCommonWords(SanTextPlus):
    def _draw_batch(self, words):
        return np.where(words < self.outputs.start, words, super()._draw_batch(words))


class RedrawsUntilChanged(TruncatedExponential):
    def _draw_batch(self, words):
        drawn = super()._draw_batch(words)
        while (same := drawn == words).any():
            drawn[same] = super()._draw_batch(words[same])
        return drawn


def sharpened(mechanism, factor):
    """With a factor of 2, the exponential mechanism without its half."""

    class Sharpened(mechanism):
        def log_weight(self, words, outputs):
            return factor * super().log_weight(words, outputs)

    return Sharpened


BROKEN = [
    ("laplace", PerCoordinateNoise),
    ("laplace", WrongGammaShape),
    ("laplace", TooLittleNoise),
    ("mahalanobis", ClaimsEuclideanDistance),
    ("mahalanobis", StretchesTwice),
    ("vickrey", ExcludesTheInput),
    ("exponential", sharpened(Exponential, 2)),
    ("tem", sharpened(TruncatedExponential, 2)),
    ("tem", RedrawsUntilChanged),
    ("santext-plus", NeverRedrawsCommonWords),
    ("binary", FlipsTooRarely),
    ("hyperbolic", sharpened(Hyperbolic, 3)),
    ("syntf", sharpened(SynTF, 3)),
]


def test_no_mechanism_is_left_untested():
    assert set(FIXTURES) == {name for name, _ in BROKEN} == set(MECHANISMS) - {"bag"}


@pytest.mark.parametrize("name", FIXTURES)
def test_production_sampler_keeps_its_bound(name):
    settings, vocabulary, draws = FIXTURES[name]
    assert not breaks_bound(build_mechanism(settings, vocabulary), draws)


@pytest.mark.parametrize(("name", "sampler"), BROKEN)
def test_broken_sampler_is_rejected(name, sampler):
    settings, vocabulary, draws = FIXTURES[name]
    assert breaks_bound(sampler(settings, vocabulary), draws)


LINE = at([[0], [1], [2]], ["low", "mid", "high"])


def documents_break_bound(noise, documents, allowed, draws=2_500):
    """Whole outputs of the stage are the events here, so its sampling and sorting are tested too."""
    outputs = [Counter(out[0] for out, _ in noise.rewrite_many([[text]] * draws)) for text in documents]
    events = sorted(set().union(*outputs))
    counts = np.array([[seen[event] for event in events] for seen in outputs])
    limits = np.array([[allowed(first, second) for second in documents] for first in documents])
    return bool((excess_loss(counts, limits) > 0).any())


def total_earth_moved(first, second):
    """N times the Earth Mover's distance, on LINE."""
    ours, theirs = (LINE.look_up(text.split()) for text in (first, second))
    return min(np.abs(ours - np.array(order)).sum() for order in permutations(theirs))


class KeepsWordOrder(Noise):
    def _assemble_bag(self, stretches, drawn):
        return [" ".join(drawn)]


class BagAsLongAsTheText(Noise):
    def _select_bag(self, stretches):
        return self._select_running_words(stretches)


@pytest.mark.parametrize(("stage", "broken"), [(Noise, False), (KeepsWordOrder, True)])
def test_bag_against_the_earth_movers_bound(stage, broken):
    documents = ["low high", "high low", "mid high", "low low"]
    noise = stage(NoiseSettings("bag", 1), LINE)
    assert documents_break_bound(noise, documents, total_earth_moved) == broken


@pytest.mark.parametrize(("stage", "broken"), [(Noise, False), (BagAsLongAsTheText, True)])
def test_syntf_between_any_two_documents(stage, broken):
    documents = ["low", "high high high", "low high"]
    noise = stage(NoiseSettings("syntf", 1, bag_size=2), LINE)
    assert documents_break_bound(noise, documents, lambda first, second: 2.0) == broken


class OneDrawForEachWordType(Noise):
    def _assemble_running_text(self, stretches, drawn):
        remembered = {}
        return [" ".join(map(remembered.setdefault, stretches[0].split(), drawn))]


@pytest.mark.parametrize(("stage", "broken"), [(Noise, False), (OneDrawForEachWordType, True)])
def test_bounds_of_words_add_up_over_a_text(stage, broken):
    noise = stage(NoiseSettings("tem", 1, dropout=0 if broken else 0.3), LINE)
    assert documents_break_bound(noise, ["low low", "low mid"], lambda first, second: 1.0) == broken


def test_laplace_noise_has_gamma_radii_and_even_directions_at_full_dimension():
    vocabulary = bundled_vocabulary()
    noise = Laplace(NoiseSettings("laplace", 7), vocabulary).noise(20_000)
    radii, half = np.linalg.norm(noise, axis=1), (vocabulary.dimensions - 1) / 2
    assert stats.kstest(radii, stats.gamma(vocabulary.dimensions, scale=1 / 7).cdf).pvalue > ALPHA
    along_diagonal = noise.sum(axis=1) / radii / math.sqrt(vocabulary.dimensions)
    assert stats.kstest((along_diagonal + 1) / 2, stats.beta(half, half).cdf).pvalue > ALPHA
