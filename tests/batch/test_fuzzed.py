"""What benchmarks/fuzz.py found, cut down to the cause."""

import random
import signal
import zipfile
from pathlib import Path

import pytest

from anonymizer.engine.names import NameScanner
from anonymizer.engine.pipeline import Pipeline
from anonymizer.formats.common import text
from anonymizer.policy import Policy

SAMPLES = Path(__file__).parents[2] / "sample_data"
RULES = ("--model", "none")


def test_an_escaped_control_character_in_hl7_stays_escaped_in_a_fake(cli):
    message = "MSH|^~\\&|LAB|LAKEVIEW\\X00\\|||ORU^R01|1|P|2.5.1\rPID|1||0048213\r"
    result = cli("run", "--mode", "surrogate", *RULES, stdin=message)
    assert result.status == 0 and "LAKEVIEW" not in result.stdout and "\0" not in result.stdout


@pytest.mark.parametrize(
    ("sample", "old", "new"),
    [
        ("documents/letter.docx", b'PartName="/word/document.xml"', b'PartName="/x"'),
        ("documents/letter.docx", b'Target="word/document.xml"', b'Target="x"'),
        ("records/visits.xlsx", b'<row r="4"', b'<row r="x"'),
        ("records/visits.xlsx", b'numFmtId="164"', b'numFmtId="x"'),
    ],
)
def test_a_damaged_office_file_is_refused_with_a_remedy(cli, sample, old, new):
    name = Path(sample).name
    with zipfile.ZipFile(SAMPLES / sample) as sound, zipfile.ZipFile(name, "w") as damaged:
        for member in sound.namelist():
            damaged.writestr(member, sound.read(member).replace(old, new))
    result = cli("run", name, "-o", "out", *RULES)
    assert result.status == 2 and "save it again" in result.stderr and not Path("out").exists()


@pytest.mark.parametrize("unit", ["9", "@"])
def test_a_very_long_column_name_is_scanned_in_linear_time(unit):
    """In quadratic time this would take many minutes."""
    names = NameScanner(Pipeline(Policy(models=("none",))))
    assert "example" not in names.shown_field(unit * 300_000 + " jo@example.org")


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="the fuzzer needs a timer")
def test_the_fuzzer_repeats_itself_and_tells_a_fault_from_a_refusal(monkeypatch):
    from benchmarks import fuzz

    for _, data in fuzz.seeds():
        assert fuzz.mutated(data, random.Random(1)) == fuzz.mutated(data, random.Random(1))
    names = NameScanner(Pipeline(Policy(models=("none",))))
    assert [fuzz.verdict(names, "a.txt", data) for data in (b"hello", b"\0\1\2")] == ["written", "refused"]
    monkeypatch.setattr(text, "process", lambda *_: [][0])
    assert fuzz.verdict(names, "a.txt", b"hello").startswith("IndexError")
