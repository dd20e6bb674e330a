"""The samplers draw from the distributions that their proofs are about."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from anonymizer.noise.mechanisms import build_mechanism
from anonymizer.noise.mechanisms.search import NearestSearch
from anonymizer.noise.vocabulary import bundled_vocabulary
from anonymizer.policy.noise import MECHANISMS, NoiseSettings

ALPHA = 1e-6


def assert_follows(drawn, probabilities):
    """Chi-squared, with the outputs pooled by likelihood into cells of at least 1% each."""
    order = np.argsort(probabilities)
    cell_of = np.empty(len(order), dtype=int)
    cell_of[order] = np.unique((np.cumsum(probabilities[order]) * 99.999).astype(int), return_inverse=True)[1]
    expected = np.bincount(cell_of, probabilities) * len(drawn)
    observed = np.bincount(cell_of[drawn], minlength=len(expected))
    assert stats.chisquare(observed, expected * observed.sum() / expected.sum()).pvalue > ALPHA


def test_exponential_mechanism_matches_a_hand_computed_example(vocabulary_at):
    # Distances 0, 1 and 3 at epsilon 2 ln 2 give weights 1, 1/2 and 1/8, which sum to 13/8.
    line = vocabulary_at([[0], [1], [3]])
    mechanism = build_mechanism(NoiseSettings("exponential", 2 * math.log(2)), line)
    assert np.exp(mechanism.log_weight(np.zeros(3, dtype=int), np.arange(3))) == pytest.approx(
        [1, 1 / 2, 1 / 8]
    )
    assert_follows(mechanism.draw(np.zeros(50_000, dtype=int)), np.array([8, 4, 1]) / 13)


def test_tem_gives_every_far_word_the_same_floor(vocabulary_at):
    # gamma = (2 / epsilon) ln(999 * 3), so a word beyond it weighs 1 / 2997.
    mechanism = build_mechanism(NoiseSettings("tem", 2), vocabulary_at([[0], [50], [5000]]))
    counts = np.bincount(mechanism.draw(np.zeros(300_000, dtype=int)), minlength=3)
    assert stats.chisquare(counts, 300_000 * np.array([2997, 1, 1]) / 2999).pvalue > ALPHA


@pytest.mark.parametrize("word", ["the", "surgeon", "notaword"])
@pytest.mark.parametrize(("name", "epsilon"), [("tem", 3.4), ("exponential", 2), ("santext-plus", 3.4)])
def test_shortcut_sampler_is_exact_over_the_whole_vocabulary(name, epsilon, word):
    options = {"redraw_probability": 1} if name == "santext-plus" else {}
    mechanism = build_mechanism(NoiseSettings(name, epsilon, **options))
    vocabulary = mechanism.vocabulary
    (row,) = vocabulary.look_up([word])
    distances = np.linalg.norm(vocabulary.output_vectors.astype(float) - vocabulary.vectors[row], axis=1)
    weights = np.exp(-epsilon / 2 * np.minimum(distances, getattr(mechanism, "gamma", np.inf)))
    weights[: mechanism.outputs.start] = 0
    assert_follows(mechanism.draw(np.full(8_000, row)), weights / weights.sum())


@pytest.mark.parametrize("word", ["the", "surgeon", "notaword"])
@pytest.mark.parametrize(("name", "epsilon"), [("hyperbolic", 4), ("syntf", 25)])
def test_shortlists_of_other_metrics_agree_with_their_weights(name, epsilon, word):
    mechanism = build_mechanism(NoiseSettings(name, epsilon))
    count, (row,) = mechanism.vocabulary.output_count, mechanism.vocabulary.look_up([word])
    weights = np.exp(mechanism.log_weight(np.full(count, row), np.arange(count)))
    assert_follows(mechanism.draw(np.full(8_000, row)), weights / weights.sum())


def test_shipped_neighbour_table_omits_no_nearer_word():
    shipped = build_mechanism(NoiseSettings("exponential", 1))
    searching = build_mechanism(shipped.settings, replace(shipped.vocabulary, neighbours=None))
    words = np.linspace(0, shipped.vocabulary.unknown, 200).astype(int)

    def distances(mechanism):
        nearest = mechanism.heaviest(words)
        found = mechanism.distance(np.repeat(words, nearest.shape[1]), nearest.ravel())
        return np.sort(found.reshape(nearest.shape))

    assert np.array_equal(distances(shipped), distances(searching))


@pytest.mark.parametrize("name", MECHANISMS)
def test_distance_is_a_metric_within_its_stated_diameter(name):
    mechanism = build_mechanism(NoiseSettings(name, 5))
    x, y, z = np.random.default_rng(0).integers(len(mechanism.vocabulary.vectors), size=(3, 5_000))
    assert not mechanism.distance(x, x).any()
    assert mechanism.distance(x, y) == pytest.approx(mechanism.distance(y, x))
    assert (mechanism.distance(x, z) <= mechanism.distance(x, y) + mechanism.distance(y, z) + 1e-6).all()
    assert mechanism.distance(x, y).max() <= mechanism.diameter()


def test_clustered_search_nearly_always_finds_the_nearest_word():
    candidates = bundled_vocabulary().output_vectors
    random = np.random.default_rng(0)
    queries = (candidates[::80] + random.normal(scale=0.9, size=candidates[::80].shape)).astype(np.float32)
    nearest = (queries @ candidates.T - 0.5 * (candidates**2).sum(axis=1)).argmax(axis=1)
    assert (NearestSearch(candidates).nearest(queries)[:, 0] == nearest).mean() > 0.96


def test_vickrey_weighs_the_two_nearest_words_by_their_distances(vocabulary_at):
    # The unknown word sits at the centroid, 1, and at this epsilon stays there: a = 1, b = 2.
    mechanism = build_mechanism(NoiseSettings("vickrey", 1e9), vocabulary_at([[0], [-1], [4]]))
    assert_follows(mechanism.draw(np.full(20_000, 3)), np.array([2 / 3, 1 / 3]))


def test_hyperbolic_tends_toward_broader_terms():
    mechanism = build_mechanism(NoiseSettings("hyperbolic", 4))
    vocabulary = mechanism.vocabulary
    drawn = [vocabulary.words[row] for row in mechanism.draw(vocabulary.look_up(["surgeon"] * 2_000))]
    assert drawn.count("doctor") > 3 * drawn.count("neurosurgeon")
    assert drawn.count("doctor") > drawn.count("surgeon")
