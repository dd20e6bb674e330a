import csv
import datetime
import json
from pathlib import Path

import pytest

from anonymizer.core.keys import Key


@pytest.fixture
def files(cli):
    """Writes files below in/. A list becomes lines of JSON."""
    Key(bytes(range(32))).write(Path("key"))

    def write(**contents):
        for name, content in contents.items():
            path = Path("in", ".".join(name.replace("__", "/").rsplit("_", 1)))
            path.parent.mkdir(parents=True, exist_ok=True)
            lines = (
                content if isinstance(content, str) else "".join(json.dumps(line) + "\n" for line in content)
            )
            path.write_bytes(lines.encode())

    return write


@pytest.fixture
def release(cli):
    def run(*flags, out="out", status=0, mode=("--mode", "surrogate"), model="none"):
        result = cli("run", "in", "-o", out, "--model", model, "--key-file", "key", *mode, *flags)
        assert result.status == status, result.stderr
        return result

    return run


@pytest.fixture
def rows():
    return lambda path: list(csv.DictReader(Path(path).read_text().splitlines()))


@pytest.fixture
def shifts(rows):
    """How far the dates of 11 March 2024 in a table's column `seen` have moved."""
    day = datetime.date(2024, 3, 11)
    return lambda path: [(datetime.date.fromisoformat(row["seen"]) - day).days for row in rows(path)]


@pytest.fixture
def patient():
    def make(key, number, family="Ostrander"):
        kind = {"coding": [{"system": "http://terminology.hl7.org/CodeSystem/v2-0203", "code": "MR"}]}
        identifier = [{"type": kind, "value": number}]
        return {"resourceType": "Patient", "id": key, "identifier": identifier, "name": [{"family": family}]}

    return make


@pytest.fixture
def encounter():
    def make(key, patient):
        subject = {"reference": f"Patient/{patient}"}
        return {"resourceType": "Encounter", "id": key, "subject": subject, "period": {"start": "2024-03-11"}}

    return make


@pytest.fixture
def message():
    return lambda ids: f"MSH|^~\\&|A|B|C|D|20240311||ADT^A01|1|P|2.5\rPID|1||{ids}||Ostrander^Wilhelmina\r"
