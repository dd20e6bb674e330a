"""`calibrate` and `attack` as library calls, on cases whose answers are known."""

import json
import random

import pytest

from anonymizer.core.errors import AnonymizerError
from anonymizer.measure.attack import Attacker
from anonymizer.measure.attack_classifier import Estimate
from anonymizer.measure.attack_corpus import Example, read_examples
from anonymizer.measure.calibrate import Calibrator
from anonymizer.noise.stage import Noise
from anonymizer.policy.noise import NoiseSettings

TEXT = "the nurse changed the dressing and the wound looked clean so we sent him home with tablets "
FILLER = TEXT.split()


def corpus(count=120):
    """The label is given away by one word, among filler that says nothing."""
    chance = random.Random(0)
    topics = [("violin", "music"), ("tractor", "farm")] * (count // 2)
    return [Example(" ".join([*chance.choices(FILLER, k=8), word]), label) for word, label in topics]


def test_keep_finds_an_epsilon_that_the_stage_confirms():
    epsilon = Calibrator(NoiseSettings("tem", 1), TEXT).epsilon_for(0.7)
    (rewritten,), spent = Noise(NoiseSettings("tem", epsilon)).rewrite([TEXT * 300])
    unchanged = sum(map(str.__eq__, rewritten.split(), FILLER * 300))
    assert unchanged / spent == pytest.approx(0.7, abs=0.06)


def test_a_share_out_of_reach_is_refused_with_the_range():
    calibrator = Calibrator(NoiseSettings("tem", 1), "lamp 4417023 [PERSON_1]")
    with pytest.raises(AnonymizerError, match=r"between 0\.00 and 0\.50"):
        calibrator.epsilon_for(0.7)


def test_deniability_statistics_at_both_extremes_and_between():
    calibrator = Calibrator(NoiseSettings("exponential", 1))
    loud, middle, faint = (calibrator.row(epsilon, words=30, draws=50) for epsilon in (0.01, 3.4, 1e4))
    assert loud.n_w_worst < 0.1
    assert loud.s_w_worst > 45
    assert (faint.n_w_average, faint.s_w_average) == (1, 1)
    assert middle.n_w_average < middle.n_w_worst
    assert middle.s_w_average > middle.s_w_worst


def test_wilson_interval_matches_a_worked_example():
    estimate = Estimate.of(8, 10)
    assert (estimate.low, estimate.high) == pytest.approx((0.4902, 0.9433), abs=1e-4)


def test_attacks_succeed_on_faint_noise_and_fail_on_loud_noise():
    noises = [NoiseSettings("exponential", 100), NoiseSettings("tem", 0.01)]
    report = Attacker(corpus(), keywords=["Violin"]).run(noises, deidentify=False)
    original, faint, loud = report.results
    assert (report.majority.value, report.tested) == (0.5, 120)
    assert min(original.static.value, faint.adaptive.value, faint.keyword_auc) > 0.95
    assert faint.word_recovery.verbatim > 0.97
    assert faint.linkage.value > 0.9
    assert max(loud.static.value, loud.adaptive.value) < 0.75
    assert loud.word_recovery.among_nearest < 0.05
    assert loud.linkage.value < 0.1


def test_only_the_adaptive_attacker_sees_through_a_fixed_substitution():
    attacker = Attacker(corpus())
    swap = {"violin": "tractor", "tractor": "violin"}
    released = [" ".join(swap.get(word, word) for word in text.split()) for text in attacker.texts]
    static, adaptive = attacker.classify(released)
    assert static.value < 0.05 < 0.95 < adaptive.value


def test_nearest_neighbours_recover_a_word_that_was_not_released():
    attacker = Attacker([Example(*pair) for pair in [("violin", "music"), ("tractor", "farm")] * 10])
    released = [{"violin": "cello", "tractor": "tractors"}[text] for text in attacker.texts]
    recovery = attacker.attack(released, "synonyms").word_recovery
    assert (recovery.verbatim, recovery.among_nearest, recovery.by_chance) == (0, 1, 0)


def test_a_keyword_in_plain_sight_is_found_in_long_documents():
    chance = random.Random(0)
    texts = [" ".join(f"word{chance.randrange(300)}" for _ in range(400)) for _ in range(40)]
    marked = [f"{text} violin" if number % 3 else text for number, text in enumerate(texts)]
    attacker = Attacker([Example(text, str(at % 2)) for at, text in enumerate(marked)], keywords=["violin"])
    assert attacker.attack(marked, "original").keyword_auc == 1


def test_style_of_long_documents_is_found_in_the_rates_of_common_words():
    chance = random.Random(0)

    def essay(favourite):
        topic = [f"topic{chance.randrange(10**6)}" for _ in range(200)]
        return " ".join(
            chance.choices([*topic, *FILLER * 10, *[favourite] * 40, "upon", "whilst"] * 2, k=900)
        )

    attacker = Attacker([Example(essay(word), word) for word in ["upon"] * 24 + ["whilst"] * 6])
    assert attacker.classify(attacker.texts)[0].value > attacker.majority().value + 0.1


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('{"text": "Jennifer', "line 2: not valid JSON"),
        ('["Jennifer"]', "line 2: no text"),
        ('{"text": "Jennifer"}', "line 2: no label"),
    ],
)
def test_a_bad_record_is_located_and_not_quoted(tmp_path, line, complaint):
    path = tmp_path / "Jennifer.jsonl"
    path.write_text(json.dumps({"text": "fine", "label": 1}) + "\n" + line, encoding="utf-16")
    with pytest.raises(AnonymizerError, match=complaint) as error:
        read_examples(path)
    assert "Jennifer" not in str(error.value)


@pytest.mark.parametrize(
    ("examples", "keywords", "complaint"),
    [
        (corpus(4), [], "too small"),
        ([Example("lamp", "one")] * 20, [], "two or more labels"),
        ([Example("lamp", str(number)) for number in range(20)], [], "several documents each"),
        (corpus(), ["violin", "harp"], "--keyword number 2"),
    ],
)
def test_a_corpus_that_cannot_be_measured_is_refused(examples, keywords, complaint):
    with pytest.raises(AnonymizerError, match=complaint):
        Attacker(examples, keywords=keywords)
