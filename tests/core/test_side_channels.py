"""What messages, file names and the exit status give away or get wrong."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from anonymizer.detect.detector import Detector
from anonymizer.engine.output import sole_writer

RULES = "--model", "none"


def test_a_hidden_key_is_in_no_message_or_report(cli):
    keys = "https://chat.example.org/u/tbrack7", "tbrack.example.net", "10.4.7.19/24"
    record = {key: {"contact": {"info": "Call 415-555-0132"}} for key in keys} | {
        "by_mrn": {"A77120": {"n": 1}}
    }
    Path("a.json").write_text(json.dumps(record))
    run = cli("run", "a.json", *RULES, "--report", "r.json", "--report", "r.html")
    others = [cli(command, "a.json", *RULES) for command in ("check", "detect")]
    said = "".join(r.stdout + r.stderr for r in (run, *others))
    said += Path("r.json").read_text() + Path("r.html").read_text()
    assert [part for part in ("tbrack", "10.4.7", "77120") if part in said] == []
    assert "URL.contact.info" in run.stderr


def test_names_keep_their_extensions_and_harmless_words(cli):
    harmless = ["g.ipynb", "SIU_12.hl7", "ADT_A01.hl7", "CDM_SOURCE.csv", "LABEVENTS.csv", "card.tex.gz"]
    harmless += ["cp1250.txt", "latin2.txt", "uscore.json", "PAT_ENC_HSP.tsv", "redcap", "labs_to_loinc.csv"]
    Path("in").mkdir()
    for name in [*harmless, "Okonkwo.ipynb", "NGUYEN_12.hl7", "mary.mason", "WU_LI.txt"]:
        Path("in", name).touch()
    assert cli("run", "in", "-o", "out", "--format", "text", "--jobs", 1).status == 0
    renamed = {path.name for path in Path("out").iterdir()}.symmetric_difference(harmless)
    assert renamed == {"PERSON_1_12.hl7", "PERSON_2.ipynb", "PERSON_3.txt", "PERSON_4"}


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("run in -o out 2>&{gone}", 2, ""),
        ("detect in >&{gone}", 2, "a.json"),
        ("run in/b.txt -o out >&- 2>&- <&-", 0, ""),
        ("run in/b.txt >&-", 2, "standard output is closed"),
        ("run in/a.json 2>&-", 2, ""),
    ],
)
def test_the_status_survives_closed_streams(command, tmp_path, line, status, message):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.json").write_text('{"a": ')
    (tmp_path / "in" / "b.txt").write_text("Call 415-555-0132.\n" * 200)
    reader, gone = os.pipe()
    os.close(reader)
    script = f'"$@" {line.format(gone=gone)} --model none --jobs 1'
    result = subprocess.run(
        ["bash", "-c", script, "bash", *command],
        cwd=tmp_path,
        pass_fds=[gone],
        capture_output=True,
        text=True,
    )
    os.close(gone)
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr and "internal" not in result.stderr


def test_a_second_run_leaves_the_first_ones_file_alone(cli):
    with sole_writer(Path("out.txt"), "-o"):
        before = set(Path().iterdir())
        second = cli("run", "-o", "out.txt", *RULES, stdin="text")
        assert second.status == 2 and "another run is writing to -o" in second.stderr
        assert set(Path().iterdir()) == before
    assert cli("run", "-o", "out.txt", *RULES, stdin="text").status == 0
    assert [path.name for path in Path().iterdir()] == ["out.txt"]


@pytest.mark.parametrize(("mode", "status"), [("w", 2), ("a", 0)])
def test_an_input_may_grow_but_not_shrink(cli, monkeypatch, mode, status):
    Path("a.txt").write_text("plain words\n" * 9)
    scan = Detector.scan

    def scan_and_write(self, document, memory):
        if document.segments[0].text.startswith("plain words"):
            with open("a.txt", mode) as file:
                file.write("more\n")
        return scan(self, document, memory)

    monkeypatch.setattr(Detector, "scan", scan_and_write)
    result = cli("run", "a.txt", "-o", "out.txt", *RULES)
    assert (result.status, Path("out.txt").exists()) == (status, not status)
    assert ("while it was read" in result.stderr) == bool(status)


def test_sarif_is_capped_and_says_so(cli, monkeypatch):
    monkeypatch.setattr("anonymizer.check.output_formats._MOST_SARIF_RESULTS", 2)
    result = cli("check", "-", *RULES, "--output-format", "sarif", stdin="a@example.org\n" * 3)
    (run,) = json.loads(result.stdout)["runs"]
    assert (result.status, len(run["results"])) == (1, 2)
    assert "first 2 of 3" in result.stderr and "first 2 of 3" in json.dumps(run["invocations"])


def test_running_out_of_memory_has_its_own_message(cli, monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr("anonymizer.formats.common.text.handle_blocks", exhausted)
    result = cli("run", *RULES, stdin="text")
    assert result.status == 2 and "ran out of memory" in result.stderr
