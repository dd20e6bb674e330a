"""The noise options, `calibrate` and `attack`, through the command line."""

import json
import sys

import pytest

from anonymizer.cli.app import invoke
from anonymizer.cli.noise_options import noise_settings
from anonymizer.core.errors import AnonymizerError
from anonymizer.policy.noise import NoiseSettings

QUICK = ["--words", "5", "--draws", "5"]


@pytest.fixture
def command(capsys):
    def run(*arguments):
        status = invoke(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return run


def test_run_keeps_tags_and_reports_the_same_whatever_was_drawn(command, tmp_path):
    (tmp_path / "note.txt").write_text("Please write to jo@example.org about parcel zqxvik.\n" * 3)
    reports, outputs = [], []
    for name in ("first.json", "second.json"):
        flags = ["--noise", "tem", "--epsilon", 1, "--model", "none", "--report", tmp_path / name]
        status, output, _ = command("run", tmp_path / "note.txt", *flags)
        assert status == 0
        outputs.append(output)
        reports.append(json.loads((tmp_path / name).read_text())["noise"])
    assert [line.split()[3] for line in outputs[0].splitlines()] == ["[EMAIL_ADDRESS_1]"] * 3
    assert "zqxvik" not in outputs[0]
    assert outputs[0] != outputs[1]
    assert reports[0] == reports[1]
    assert reports[0]["composed_bound"]["longest_document_words"] == 18


def test_flags_are_laid_over_a_policy_but_its_epsilon_stays_with_its_mechanism():
    policy = NoiseSettings("vickrey", 12, keep_case=True)
    assert noise_settings(None, None, base=policy) is policy
    tuned = noise_settings(None, 9, tuning=["runner-up-weight=0.25"], base=policy)
    assert tuned == NoiseSettings("vickrey", 9, keep_case=True, runner_up_weight=0.25)
    with pytest.raises(AnonymizerError, match="calibrate"):
        noise_settings("tem", None, base=policy)


def test_calibrate_finds_a_range_and_prints_a_table(command):
    status, output, errors = command("calibrate", *QUICK)
    rows = [line.split() for line in output.split("\n\n")[0].splitlines()[1:]]
    unchanged = [int(row[1].removesuffix("%")) for row in rows]
    assert (status, errors) == (0, "")
    assert len(rows) >= 5
    assert unchanged[0] < 30 < 80 < unchanged[-1]


def test_calibrate_on_private_text_warns_and_shows_none_of_it(command, tmp_path):
    record = {"body": "the violin is on the tractor, so write to jo@example.org", "code": "4417023 zqxvik"}
    (tmp_path / "tickets.jsonl").write_text(json.dumps(record) + "\n")
    arguments = [tmp_path / "tickets.jsonl", "--field", "body", "--keep", 0.7, "--json", *QUICK]
    status, output, errors = command("calibrate", *arguments)
    result = json.loads(output)
    assert status == 0
    assert result["rows"][0]["epsilon"] == result["epsilon"]
    assert result["rows"][0]["unchanged"] == pytest.approx(0.7, abs=0.08)
    assert "depends on INPUT" in errors
    assert "example.org" not in output + errors


def test_calibrate_draws_a_plot_and_does_not_replace_one(command, tmp_path):
    arguments = ["calibrate", "--epsilon", 3, "--epsilon", 4, "--plot", tmp_path / "plot.png", *QUICK]
    assert command(*arguments)[0] == 0
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert "--overwrite" in command(*arguments)[2]


def test_a_missing_extra_is_named(command, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert 'pip install ".[measure]"' in command("calibrate", "--plot", tmp_path / "plot.png")[2]


def test_attack_shows_what_plain_deidentification_removes(command, tmp_path):
    records = [{"text": f"write to {name}@example.org", "label": name} for name in ["zorb", "quux"] * 10]
    (tmp_path / "mail.jsonl").write_text("\n".join(map(json.dumps, records)))
    status, output, _ = command("attack", tmp_path / "mail.jsonl", "--json")
    original, deidentified = json.loads(output)["results"]
    assert status == 0
    assert (original["adaptive"]["value"], deidentified["adaptive"]["value"]) == (1, 0.5)
    table = command("attack", tmp_path / "mail.jsonl", "--no-deidentify", "--noise", "tem", "--epsilon", 3)[1]
    assert "\ntem 3 " in table
    assert "zorb" not in output + table


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("run --noise tem", "anonymizer calibrate"),
        ("run --noise tem --epsilon inf", "anonymizer calibrate"),
        ("run --epsilon 3", "add `--noise tem`"),
        ("run --noise bag --epsilon 3 --noise-option size=3", "NAME=NUMBER"),
        ("run --noise bag --epsilon 3 --noise-option bag_size=many", "a whole number"),
        ("calibrate --keep 70", "between 0 and 1"),
        ("calibrate --keep 0.7 --epsilon 3", "one of the two"),
        ("calibrate --epsilon 3 --epsilon 0", "positive"),
        ("calibrate --plot plot.gif", ".png"),
        ("calibrate no-such-file.txt", "check the path"),
        ("attack no-such-file.jsonl", "check the path"),
        ("attack corpus.jsonl --no-deidentify", "add --noise"),
    ],
)
def test_a_bad_command_gives_one_line_with_a_remedy(command, arguments, remedy):
    status, output, errors = command(*arguments.split())
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert remedy in errors
