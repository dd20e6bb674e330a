import itertools
from pathlib import Path
from types import SimpleNamespace

import pytest
from presidio_analyzer import Pattern, PatternRecognizer

from anonymizer import Anonymizer, AnonymizerError
from anonymizer.detect.custom import CustomRecognizer
from anonymizer.detect.text import Text
from anonymizer.policy import CustomPattern

NOTE = "A 45-year-old Kenyan plumber from Texas, diabetic since 2009, seen 2021-03-04."
RECOGNIZERS = """
recognizers:
  - name: Lockers
    supported_language: en
    supported_entity: LOCKER
    context: [locker]
    patterns: [{name: four, regex: 'L\\d{2}', score: 0.1}]
"""


def run(cli, policy, text, *flags):
    Path("policy.toml").write_text(policy)
    return cli("run", "--model", "none", "--policy", "policy.toml", *flags, stdin=text)


@pytest.mark.parametrize(
    ("preset", "text", "expected"),
    [
        ("default", NOTE, NOTE.replace("2021-03-04", "[DATE_TIME_1]")),
        ("hipaa", NOTE, NOTE.replace("2021-03-04", "2021")),
        (
            "strict",
            NOTE,
            "A [AGE_UNDER_90_1]-year-old [NRP_1] [PROFESSION_1] from [REGION_1], diabetic since [YEAR_1], "
            "seen [DATE_TIME_1].",
        ),
        ("logs", "2021-03-04 10:00:01 dob=1961-02-07", "2021-03-04 10:00:01 dob=[DATE_TIME_1]"),
    ],
)
def test_presets(preset, text, expected):
    assert Anonymizer(preset, models=["none"]).anonymize(text).text == expected


def test_hipaa_refuses_surrogates():
    with pytest.raises(AnonymizerError, match="forbids"):
        Anonymizer("hipaa", mode="surrogate")


def test_a_file_sets_actions_thresholds_and_patterns_and_flags_override_it(cli):
    policy = """
        mode = "redact"
        [labels]
        URL = { action = "keep" }
        US_SSN = { threshold = 0.99 }
        PHONE_NUMBER = { action = "mask" }
        [[patterns]]
        name = "bed"
        label = "BED"
        regex = 'bed (?P<value>\\d+)'
    """
    text = "www.example.org 123-45-6789 415-555-0132 bed 12"
    assert run(cli, policy, text).stdout == "www.example.org 123-45-6789 ************ bed "
    assert run(cli, policy, text, "--mode", "tag").stdout.endswith("bed [BED_1]")


def test_the_threshold_trades_recall_for_precision():
    text = "jo@example.org at rosas-bakery.com"
    assert [len(Anonymizer(models=["none"], threshold=t).detect(text)) for t in (0.5, 0.95, 1)] == [2, 1, 0]


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("treshold = 0.1", "did you mean threshold?"),
        ("[labels]\nPERSN = { action = 'keep' }", "did you mean PERSON?"),
        ("[labels]\nPERSON = { acton = 'keep' }", "did you mean action?"),
        ("[labels]\nPERSON = { action = 'mask_' }", "did you mean mask?"),
        ("extends = 'hippa'", "did you mean hipaa?"),
        ("threshold = 'low'", "must be a number"),
        ("threshold = 2", "at most 1"),
        ("version = 99", "upgrade"),
        ("known_values = [Zofia]", "line 1"),
        ("[[patterns]]\nname = 'x'\nlabel = 'X'", "regex is missing"),
        ("[[patterns]]\nname = 'x'\nlabel = 'X'\nregex = '(Zofia'", "not a valid regular expression"),
    ],
)
def test_a_faulty_policy_gets_one_line_with_a_remedy(cli, policy, message):
    result = run(cli, policy, "text")
    assert (result.status, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
    assert "Zofia" not in result.stderr


def test_presidio_yaml_loads_and_its_context_counts(cli):
    Path("own.yaml").write_text(RECOGNIZERS)
    assert (
        run(cli, "recognizers = ['own.yaml']", "L12 is a bus; locker L34").stdout
        == "L12 is a bus; locker [LOCKER_1]"
    )


def test_a_pattern_that_times_out_fails_the_document(cli, monkeypatch):
    monkeypatch.setattr("anonymizer.detect.custom.time_limit", lambda text: 0.05)
    result = run(cli, "[[patterns]]\nname = 'slow'\nlabel = 'X'\nregex = '(a|aa)+$'", "a" * 80 + "!")
    assert (result.status, result.stdout) == (2, "")
    assert "timed out" in result.stderr


def test_a_presidio_recognizer_that_times_out_fails_the_document(monkeypatch):
    monkeypatch.setattr("anonymizer.detect.presidio.time_limit", lambda text: 0.05)
    slow = PatternRecognizer("X", patterns=[Pattern("slow", "(a|aa)+$", 0.9)])
    with pytest.raises(AnonymizerError, match="timed out"):
        Anonymizer(models=["none"], recognizers=[slow]).detect("a" * 80 + "!")


def test_a_pattern_that_is_slow_on_many_short_values_runs_out_of_time(monkeypatch):
    clock = itertools.count(step=0.5)
    monkeypatch.setattr("anonymizer.detect.custom.time", SimpleNamespace(thread_time=lambda: next(clock)))
    recognizer = CustomRecognizer(CustomPattern(name="slow", label="X", regex="a"))
    assert len(list(recognizer.find(Text("a")))) == 1
    with pytest.raises(AnonymizerError, match="timed out"):
        [recognizer.find(Text("a")) for _ in range(10)]


def test_flags_that_exclude_each_other_make_a_pattern_invalid(cli):
    assert "not a valid" in run(cli, "[[patterns]]\nname = 'p'\nlabel = 'X'\nregex = '(?a)(?u)a'", "a").stderr


@pytest.mark.parametrize("command", ["run", "detect", "check"])
def test_the_threshold_flag_overrides_the_policy(cli, command):
    Path("p.toml").write_text(
        "threshold = 0.9\n[[patterns]]\nname = 'bed'\nlabel = 'BED'\nregex = 'K4'\nscore = 0.5"
    )

    def at(*flags):
        return cli(command, "-", "--model", "none", "--policy", "p.toml", *flags, stdin="Asleep in K4.")

    assert "BED" in at("--threshold", 0.4).stdout
    assert [(r.status, "BED" in r.stdout) for r in (at(), at("--threshold", 0.6))] == [(0, False)] * 2
    refused = at("--threshold", 1.5)
    assert refused.status == 2 and "threshold must be above 0 and at most 1" in refused.stderr
