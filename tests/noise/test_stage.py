"""What reaches the output of the noise stage, and what does not."""

import gzip
import json
import pickle
import subprocess
import sys

import pytest
from hypothesis import given, settings, strategies

from anonymizer.core.errors import AnonymizerError
from anonymizer.noise.guarantee import describe
from anonymizer.noise.stage import Noise
from anonymizer.noise.tagged import rewrite_tagged
from anonymizer.noise.vocabulary import ASSETS, bundled_vocabulary
from anonymizer.noise.words import PLAIN_WORD, STOP_WORDS
from anonymizer.policy.noise import HIGHEST_EPSILON, LOWEST_EPSILON, MECHANISMS, NoiseSettings


def faint(**options):
    """Noise so weak that every known word comes back, which leaves the layout to look at."""
    return Noise(NoiseSettings(options.pop("mechanism", "exponential"), 1e6, **options))


def outputs():
    vocabulary = bundled_vocabulary()
    return set(vocabulary.words[: vocabulary.output_count])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("epsilon", [LOWEST_EPSILON, HIGHEST_EPSILON])
@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_unknown_words_names_and_numbers_never_pass_through(mechanism, epsilon):
    noise = Noise(NoiseSettings(mechanism, epsilon))
    (text,), spent = noise.rewrite(["Zqxvik met Jennifer 4417023 1,250.75 ½ Иван 田中 x9f3 🙂"])
    assert len(text.split()) == spent > 0
    assert set(text.split()) <= outputs()


def test_by_default_only_words_and_line_ends_remain():
    stretches = ["The DOCTOR, however --  (he\u2019s kind) ", ", left!\r\n\tGood\u00adbye, café.\n"]
    assert faint().rewrite(stretches) == (["the doctor however he's kind ", " left\r\ngoodbye cafe\n"], 8)


def test_replacements_stay_apart_from_words_and_from_each_other():
    assert faint().rewrite(["", "/", "(home)", "."])[0] == ["", " ", " home ", ""]


def test_case_and_punctuation_can_be_kept_but_not_pictographs():
    noise = faint(keep_case=True, keep_punctuation=True)
    assert noise.rewrite(["The DOCTOR  (kind) left 🙂!"])[0] == ["The DOCTOR  (kind) left !"]


def test_kept_stop_words_stay_and_cost_nothing():
    noise = Noise(NoiseSettings("tem", 0.01, keep_stop_words=True))
    (text,), spent = noise.rewrite(["The surgeon is in 12 theatres"])
    assert [text.split()[at] for at in (0, 2, 3)] == ["the", "is", "in"]
    assert spent == 3


def test_each_token_and_each_stage_draws_afresh():
    first, second = (Noise(NoiseSettings("tem", 1)).rewrite(["the " * 200])[0][0] for _ in range(2))
    assert len(set(first.split())) > 150
    assert first != second


@pytest.mark.parametrize("keep_punctuation", [False, True])
def test_dropout_leaves_no_gap_and_does_not_show_in_the_count(keep_punctuation):
    (text,), spent = faint(dropout=0.25, keep_punctuation=keep_punctuation).rewrite(["word " * 4000])
    assert spent == 4000
    assert 2800 < len(text.split()) < 3200
    assert "  " not in text
    assert not text.startswith(" ")


def test_bag_is_sorted_and_forgets_the_layout():
    stretches = ["zebra,\nmonkey ", " banana\n", " lamp.\r\n"]
    assert faint(mechanism="bag").rewrite(stretches) == (["", " ", " banana lamp monkey zebra\r\n"], 4)


@pytest.mark.parametrize("mechanism", ["bag", "syntf"])
@pytest.mark.parametrize("length", [1, 40])
def test_a_fixed_bag_hides_the_length(mechanism, length):
    (text,), spent = faint(mechanism=mechanism, bag_size=7).rewrite(["lamp " * length])
    assert len(text.split()) == spent == 7


@pytest.mark.parametrize("mechanism", ["tem", "laplace", "bag", "syntf"])
def test_empty_text_stays_empty(mechanism):
    noise = Noise(NoiseSettings(mechanism, 3))
    assert noise.rewrite([""]) == ([""], 0)
    assert noise.rewrite([]) == ([], 0)


def test_tags_survive_when_measuring():
    assert rewrite_tagged(faint(), ["[PERSON_1] rang [US_SSN_2].", "No tag"]) == [
        "[PERSON_1] rang [US_SSN_2]",
        "no tag",
    ]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(strategies.lists(strategies.text(), min_size=1, max_size=4))
def test_any_text_becomes_vocabulary_words_on_the_same_lines(stretches):
    rewritten, spent = Noise(NoiseSettings("tem", 3)).rewrite(stretches)
    words = " ".join(rewritten).split()
    vocabulary = bundled_vocabulary()
    assert len(words) == spent
    assert (vocabulary.look_up(words) < vocabulary.output_count).all()
    assert [text.count("\n") for text in rewritten] == [text.count("\n") for text in stretches]


def test_output_vocabulary_is_plain_and_holds_no_names_or_slurs():
    written = outputs()
    never_written = set(gzip.decompress((ASSETS / "never_written.txt.gz").read_bytes()).decode().split())
    examples = {"john", "mary", "smith", "garcia", "mark", "grace", "obama", "bitch", "fucking", "retards"}
    assert all(map(PLAIN_WORD.fullmatch, written))
    assert written >= STOP_WORDS | {"dyspnea", "invoice"}
    assert examples <= never_written
    assert not written & never_written


@pytest.mark.parametrize("epsilon", [0, -1, float("nan"), float("inf"), None, "3", True])
def test_a_bad_epsilon_points_to_calibrate(epsilon):
    with pytest.raises(AnonymizerError, match="anonymizer calibrate --noise laplace"):
        NoiseSettings("laplace", epsilon)


@pytest.mark.parametrize(
    ("mechanism", "options", "complaint"),
    [
        ("gumbel", {}, "choose one of tem"),
        ("tem", {"dropout": 1}, "dropout"),
        ("tem", {"keep_case": "yes"}, "true or false"),
        ("tem", {"bag_size": 5}, "no effect on tem"),
        ("tem", {"vocabulary_size": 10}, "limits --vectors"),
        ("bag", {"keep_stop_words": True}, "no effect on bag"),
        ("bag", {"bag_size": 0}, "whole number"),
        ("hyperbolic", {"vectors": "glove.txt"}, "no effect on hyperbolic"),
        ("santext-plus", {"redraw_probability": 0}, "above 0"),
    ],
)
def test_bad_options_are_refused(mechanism, options, complaint):
    with pytest.raises(AnonymizerError, match=complaint):
        NoiseSettings(mechanism, 3, **options)


def test_settings_travel_to_workers_and_hide_their_path():
    original = NoiseSettings("tem", 3, vectors="/home/jennifer/glove.txt")
    assert pickle.loads(pickle.dumps(original)) == original
    assert "jennifer" not in repr(original)


def test_settings_load_without_numpy():
    code = "import sys, anonymizer.cli.noise_options; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_report_states_the_guarantee(mechanism):
    report = json.loads(json.dumps(describe(NoiseSettings(mechanism, 3), 100), allow_nan=False))
    bound = report["composed_bound"]
    assert (report["mechanism"], report["epsilon"]) == (mechanism, 3)
    assert all(report[key] for key in ("metric", "unit", "exposed", "plain_words"))
    assert bound["epsilon_per_document_at_most"] == pytest.approx(
        100 * bound["epsilon_per_word_at_most"], abs=1
    )
    assert 0 < bound["epsilon_per_typical_word"] <= bound["epsilon_per_word_at_most"]
    assert bool(report["disclosed"]) == (mechanism == "santext-plus")


def test_report_gives_known_bounds_rounded_up():
    def bound(mechanism):
        return describe(NoiseSettings(mechanism, 3), 50)["composed_bound"]["epsilon_per_document_at_most"]

    assert bound("syntf") == 150
    assert bound("tem") == 1750.34  # 50 * 2 * ln(999 * 40000) = 1750.3389


def test_report_lists_what_was_bought_with_privacy():
    chosen = NoiseSettings("tem", 3, keep_stop_words=True, keep_case=True, keep_punctuation=True)
    assert [entry.split()[0] for entry in describe(chosen, 1)["disclosed"]] == [
        "stop",
        "case:",
        "punctuation",
    ]
