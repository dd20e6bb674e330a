import json
import subprocess
from pathlib import Path

import pytest

from anonymizer.engine import pool as workers


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("ANONYMIZER_STATE", str(tmp_path / "state" / "anonymizer"))
    monkeypatch.delenv("ANONYMIZER_KEY", raising=False)
    return tmp_path / "state" / "anonymizer"


@pytest.fixture
def started(monkeypatch):
    """The worker processes that runs in this process start. Even a small job gets them."""
    processes, popen = [], subprocess.Popen

    def record(*arguments, **options):
        processes.append(popen(*arguments, **options))
        return processes[-1]

    monkeypatch.setattr(workers.subprocess, "Popen", record)
    monkeypatch.setattr(workers, "WORK_PER_WORKER", 100)
    for module in ("batch.dispatch", "batch.scan", "engine.shared_records"):
        monkeypatch.setattr(f"anonymizer.{module}._BATCH", 2000)
    return processes


@pytest.fixture
def notes(tmp_path):
    """Makes the folder `in`, whose file names need numbering."""

    def make(count=12):
        for n in range(count):
            path = tmp_path / "in" / f"ward{n % 3}" / f"note_{5520900 + n}.txt"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"Write to user{n}@example.org by 2021-03-04 about MRN {5520900 + n}.\n")
        return sorted((tmp_path / "in").rglob("*.txt"))

    return make


@pytest.fixture(scope="session")
def tree():
    def read(folder):
        return {
            p.relative_to(folder).as_posix(): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()
        }

    return read


@pytest.fixture(scope="session")
def report():
    return lambda path: json.loads(Path(path).read_text()) | {"created": None}
