import json
import signal
import subprocess
import time
from pathlib import Path

import pytest

from anonymizer.engine import pool
from anonymizer.subjects.crosswalk import Crosswalk
from anonymizer.subjects.registry import Registry

HIPAA = "--policy", "hipaa", "--crosswalk", "walk.csv"
VISITS = "mrn,encounter_id,ssn\n6104482,550012,219-09-9999\n006104482,550013,219-09-9999\n6104995,550014,\n"


def test_a_safe_harbor_release_joins_by_random_ids(
    files, release, rows, patient, encounter, cli, monkeypatch
):
    files(
        visits_csv=VISITS,
        a_ndjson=[patient("aa-17", "6104482"), encounter("550012", "aa-17")],
        n_txt="MRN 6104482",
    )
    monkeypatch.setattr(pool, "WORK_PER_WORKER", 100)
    assert "derived" not in release(*HIPAA, "--jobs", "2", "--report", "a.json", mode=()).stderr
    first, second, third = rows("out/visits.csv")
    person, visit = map(json.loads, Path("out/a.ndjson").read_text().splitlines())
    study_id = first["mrn"]
    assert study_id == second["mrn"] == person["id"] == person["identifier"][0]["value"] != third["mrn"]
    assert (visit["id"], visit["subject"]["reference"]) == (first["encounter_id"], f"Patient/{study_id}")
    assert Path("out/n.txt").read_text() == f"MRN {study_id}" and first["ssn"].startswith("[")
    assert {row["original"].lstrip("0") for row in rows("walk.csv") if row["study_id"] == study_id} == {
        "6104482",
        "aa-17",
    }
    assert Path("walk.csv").stat().st_mode & 0o777 == 0o600
    gate = cli(
        "check", "out", "--policy", "hipaa", "--model", "none", "--manifest", "a.json", "--key-file", "key"
    )
    assert gate.status == 0, gate.stdout
    release("--policy", "hipaa", "--crosswalk", "other.csv", mode=(), out="other")
    assert rows("other/visits.csv")[0]["mrn"] != study_id


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: text + "key,5500",
        lambda text: text.rstrip(),
        lambda text: "\ufeff" + text.replace(",", ";").replace("\n", "\r\n"),
    ],
)
def test_a_later_run_extends_it_and_knows_people_without_their_ties(files, release, rows, patient, saved):
    files(a_ndjson=[patient("aa-17", "6104482")])
    release(*HIPAA, mode=())
    study_id = json.loads(Path("out/a.ndjson").read_text())["id"]
    Path("walk.csv").write_bytes(saved(Path("walk.csv").read_text()).encode())
    Path("in/a.ndjson").unlink()
    files(b_csv="patient_id\naa-17\n6104482\nzz-99\n")
    release(*HIPAA, mode=(), out="second"), release(*HIPAA, mode=(), out="third")
    ids = [row["patient_id"] for row in rows("second/b.csv")]
    assert ids[:2] == [study_id] * 2 and ids[2] != study_id and rows("second/b.csv") == rows("third/b.csv")


def test_a_crosswalk_of_version_1_opens_and_stays_text(files, release, rows):
    files(a_csv="mrn\n6104482\n=6104995\n")
    Path("walk.csv").write_text("kind,original,study_id,version\nperson,6104482,1234567890,1\n")
    release(*HIPAA, mode=()), release(*HIPAA, mode=(), out="again")
    assert rows("out/a.csv")[0]["mrn"] == "1234567890" and rows("out/a.csv") == rows("again/a.csv")
    assert ",=" not in Path("walk.csv").read_text()


def test_it_is_refused_in_the_output_over_another_file_or_while_in_use(files, release):
    files(visits_csv=VISITS)
    assert "keep it apart" in release("--crosswalk", "out/walk.csv", status=2).stderr
    Path("notes.csv").write_text("a,b\n1,2")
    assert "not a crosswalk" in release("--crosswalk", "notes.csv", status=2).stderr
    assert Path("notes.csv").read_text() == "a,b\n1,2"
    (other := Crosswalk(Path("walk.csv"), Registry())).load()
    assert "in use" in release("--crosswalk", "walk.csv", status=2).stderr
    other.close()


def test_what_a_killed_run_wrote_is_explained(files, release, rows, command):
    files(**{f"t{n:02}_csv": "mrn\n" + "".join(f"61{n:02}{m:03}\n" for m in range(100)) for n in range(20)})
    with subprocess.Popen(
        [*command, "run", "in", "-o", "killed", "--model", "none", "-j", "1", *HIPAA]
    ) as run:
        while not Path("killed/t00.csv").exists() and run.poll() is None:
            time.sleep(0.005)
        run.send_signal(signal.SIGKILL)
    release(*HIPAA, mode=())
    written = list(Path("killed").glob("*.csv"))
    assert written and all(path.read_text() == Path("out", path.name).read_text() for path in written)
    assert len({row["study_id"] for row in rows("walk.csv")}) == len(rows("walk.csv")) == 2000
