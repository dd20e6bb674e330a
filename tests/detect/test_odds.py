"""How a model's chances are corrected. Tags are outside, a person's first word, and an email's."""

import numpy as np
import pytest

from anonymizer.detect.ner import odds
from anonymizer.detect.ner.features import Featurizer
from anonymizer.detect.ner.lexicon import BUNDLED_MODEL

FEATURIZER = Featurizer(BUNDLED_MODEL)


def chances(*inside):
    return np.array([[1 - chance, chance, 0, 0, 0] for chance in inside], np.float32)


def test_a_blend_lies_between_its_parts_and_leaves_a_sure_finding():
    blend = odds.blended(chances(0.8, 0.2, 0.5, 0), chances(0.2, 0.8, 1 / 17, 0), 0.25)
    np.testing.assert_allclose(blend, chances(0.8, 1 / 3, 1 / 3, 0), atol=1e-3)


@pytest.mark.parametrize(("word", "pooled"), [("Kowalski", 0.3), ("Will", 0.1), ("Qarvix", 0.1)])
def test_mentions_of_a_name_share_their_chances_if_it_is_known_as_a_name(word, pooled):
    probabilities = chances(0.5, 0, 0.1)
    odds.pool_mentions(FEATURIZER.encode(f"{word} or {word.lower()}"), probabilities, 0.04)
    np.testing.assert_allclose(probabilities, chances(0.5, 0, pooled), atol=1e-6)


def test_a_found_mention_keeps_its_label_beside_a_surer_one():
    probabilities = np.array([[0.1, 0.9, 0, 0, 0], [0, 0, 0, 1, 0], [0, 0, 0, 1, 0]], np.float32)
    odds.pool_mentions(FEATURIZER.encode("Kowalski kowalski kowalski"), probabilities, 0.04)
    assert probabilities.argmax(axis=1).tolist() == [1, 3, 3]


def test_a_plain_word_is_doubted_at_the_edge_of_a_name_and_not_within():
    probabilities = chances(0.5, 0.9, 0.5, 0.9, 0, 0.5)
    odds.check_run_ons(FEATURIZER.encode("respected Friends of Orlane were respected"), probabilities)
    np.testing.assert_allclose(probabilities, chances(0.2, 0.9, 0.5, 0.9, 0, 0.5), atol=1e-6)
