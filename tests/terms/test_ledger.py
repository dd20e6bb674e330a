import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from anonymizer import AnonymizerError
from anonymizer.audit.ledger import Ledger

STORED = Path(__file__).with_name("format-1.ledger")
KILLED_WHILE_WRITING = """
import os, pathlib, sys
from anonymizer.audit.ledger import Ledger
ledger = Ledger(pathlib.Path(sys.argv[1]), None, {"epsilon": 1, "delta": 1e-7})
os.fsync = lambda file: os.kill(os.getpid(), 9)
ledger.charge()
"""


def entry(path, epsilon, budget=None, delta=1e-7):
    return Ledger(path, budget, {"unit": "one person", "epsilon": epsilon, "delta": delta})


def spent(path):
    return [release["epsilon"] for release in json.loads(path.read_text())["releases"]]


@pytest.fixture
def stored(tmp_path):
    return shutil.copy(STORED, tmp_path / "ledger.json")


def test_an_overspend_is_refused_before_anything_is_read(terms, write, crowd, tmp_path):
    assert "20 of 30" in terms(write(crowd), "--ledger", "ledger.json", "--budget", 30).stderr
    result = terms("missing.jsonl", "--ledger", "ledger.json")
    assert (result.status, result.stdout) == (2, "")
    assert "has epsilon 10 left, and this needs 20" in result.stderr
    assert spent(tmp_path / "ledger.json") == [20]


def test_a_run_pays_after_reading_and_before_writing(terms, write, crowd, stored, monkeypatch):
    assert terms("missing.jsonl", "--ledger", stored, epsilon=3).status == 2
    assert terms(write(crowd), "--ledger", stored, "-o", "in.jsonl/out.csv", epsilon=3).status == 2
    assert "keep it apart" in terms("in.jsonl", "--ledger", stored, "-o", stored, "--overwrite").stderr
    assert spent(stored) == [4]
    monkeypatch.setattr("anonymizer.terms.release.atomic_file", None)
    assert terms("in.jsonl", "--ledger", stored, "-o", "out.csv", epsilon=3).status == 2
    assert spent(stored) == [4, 3]


def test_version_1_opens_and_mixed_units_are_pointed_out(stored):
    assert "8 of 8; the sum holds for a person only if" in entry(stored, 4).charge()


def test_decimals_add_up_exactly_and_delta_is_summed_too(tmp_path):
    path = tmp_path / "ledger.json"
    for _ in range(3):
        entry(path, 0.1, budget=0.3).charge()
    with pytest.raises(AnonymizerError, match="epsilon 0 left"):
        entry(path, 1e-9)
    entry(tmp_path / "other.json", 1, budget=9, delta=6e-5).charge()
    with pytest.raises(AnonymizerError, match="delta 4e-05 left"):
        entry(tmp_path / "other.json", 1, delta=6e-5)


def test_no_slip_gives_a_fresh_budget(stored, tmp_path):
    with pytest.raises(AnonymizerError, match="does not exist"):
        entry(tmp_path / "misspelt.json", 1)
    with pytest.raises(AnonymizerError, match="has a budget of 8"):
        entry(stored, 1, budget=80)
    (tmp_path / "link.json").symlink_to(stored)
    entry(tmp_path / "link.json", 1).charge()
    assert spent(stored) == [4, 1]


@pytest.mark.parametrize(
    "old, new, message",
    [
        ('"format_version": 1', '"format_version": 2', "later release"),
        ("4.0", "-4.0", "damaged"),
        ("4.0", "NaN", "damaged"),
        ('"kind"', '"other"', "damaged"),
        (STORED.read_text(), "", "damaged"),
    ],
    ids=range(5),
)
def test_what_is_no_ledger_is_refused_and_kept(stored, old, new, message):
    stored.write_text(text := stored.read_text().replace(old, new))
    with pytest.raises(AnonymizerError, match=message):
        entry(stored, 1, budget=8)
    assert stored.read_text() == text


def test_runs_side_by_side_cannot_overspend(stored):
    entries = [entry(stored, 1) for _ in range(8)]
    with ThreadPoolExecutor(8) as threads:
        charges = [threads.submit(own.charge) for own in entries]
    assert sum(charge.exception() is None for charge in charges) == 4
    assert spent(stored) == [4, 1, 1, 1, 1]


def test_a_killed_run_leaves_the_ledger_whole_and_unlocked(stored):
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, stored]).returncode == -9
    entry(stored, 2).charge()
    assert spent(stored) == [4, 2]
