import json
import shutil
from pathlib import Path

import pytest

from anonymizer import Anonymizer
from anonymizer.engine import pool as workers

RULES = ("--model", "none")
KEYED = (*RULES, "--mode", "surrogate", "--key-file", "key")
SAMPLES = Path(__file__).parents[2] / "sample_data"


def records(count):
    return [
        json.dumps({"who": f"p{n % 7}", "body": f"Mail u{n}@example.org on 2021-03-04"}) for n in range(count)
    ]


def test_a_folder_gives_the_same_files_and_report_and_can_be_restored(cli, notes, started, tree, report):
    first = notes()[0]
    shutil.copytree(SAMPLES / "records", "in/records")
    shutil.copy(SAMPLES / "documents" / "refill.eml", "in")
    Path("in/bad.bin").write_bytes(b"\0\1\2" * 9)
    cli("keygen", "key")
    one = cli("run", "in", "-o", "one", "--report", "one.json", "--vault", "v1", "--jobs", 1, *KEYED)
    assert not started
    two = cli("run", "in", "-o", "two", "--report", "two.json", "--vault", "v2", "--jobs", 2, *KEYED)
    assert len(started) == 2 and all(process.poll() is not None for process in started)
    assert (one.status, one.stderr) == (two.status, two.stderr) and "1 failed" in two.stderr
    assert tree("one") == tree("two") and report("one.json") == report("two.json")
    written = next(file["output"] for file in report("two.json")["files"] if "ward0" in file["source"])
    assert cli("restore", f"two/{written}", "--vault", "v2", "--key-file", "key").stdout == first.read_text()


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
def test_one_file_of_records_gives_the_same_bytes(cli, started, report, name):
    rows = ["email,comment", *(f"u{n}@example.org,Seen on 2021-03-04" for n in range(200))]
    Path(name).write_text("\n".join(records(200) if name == "a.jsonl" else rows) + "\n")
    cli("keygen", "key")
    one, two = (cli("run", name, "--jobs", n, "--report", f"{n}.json", *KEYED) for n in (1, 2))
    assert started and one == two and two.status == 0 and "u7@" not in two.stdout
    assert report("1.json") == report("2.json")


def test_a_bad_record_ends_the_output_at_the_same_place(cli, started):
    text = "\n".join([*records(1500), "{broken", *records(50)])
    one, two = (cli("run", "--jobs", n, *RULES, stdin=text) for n in (1, 2))
    assert started and one == two and "line 1501" in two.stderr and two.stdout.count("\n") == 1500


def test_workers_share_a_throwaway_key(cli, notes, started, tree):
    for path in notes():
        path.write_text("Write to jo@example.org")
    assert cli("run", "in", "-o", "out", "--mode", "hash", "--jobs", 2, *RULES).status == 0
    assert len(started) == 2 and len(set(tree("out").values())) == 1


@pytest.mark.parametrize("command", ["detect", "check"])
def test_detect_and_check_say_the_same(cli, notes, started, command):
    notes(30)
    Path("in/zz.jsonl").write_text("\n".join(records(50)))
    one, two = (cli(command, "in", "--jobs", n, "--show-values", *RULES) for n in (1, 2))
    assert started and one == two and "user29@example.org" in two.stdout


def test_a_small_job_starts_no_worker(cli, notes, monkeypatch):
    notes()
    monkeypatch.setattr(workers, "_Process", None)
    assert cli("run", "in", "-o", "out", "--jobs", 8, *RULES).status == 0


def test_a_callers_own_operator_keeps_the_work_in_its_process(tmp_path, notes, started, tree):
    notes()
    tool = Anonymizer(models=["none"], operators={"own": lambda _: "OWN"}, actions={"EMAIL_ADDRESS": "own"})
    assert tool.run(tmp_path / "in", tmp_path / "out", jobs=2).ok
    assert not started and all(b"OWN" in text for text in tree(tmp_path / "out").values())


def test_globs_from_flags_and_from_a_policy_agree(cli, notes, tree):
    notes()
    Path("in/ward0/photo.bin").write_bytes(b"\0\1")
    Path("p.toml").write_text('include = "*.txt"\nexclude = ["ward1"]\njobs = 1\n')
    assert cli("run", "in", "-o", "a", "--include", "*.txt", "--exclude", "ward1", *RULES).status == 0
    assert cli("run", "in", "-o", "b", "--policy", "p.toml", *RULES).status == 0
    assert tree("a") == tree("b") and len(tree("a")) == 8
    assert "no file matches" in cli("run", "in", "-o", "c", "--include", "*.pdf", *RULES).stderr
    assert "--jobs must" in cli("run", "in", "-o", "c", "--jobs", 0).stderr


def test_a_date_in_a_name_moves_with_its_subject(cli, tree):
    for subject in ("s1", "s2", "s3"):
        Path("in", subject).mkdir(parents=True)
        Path("in", subject, "2021-03-04.txt").write_text("Seen on 2021-03-04")
    Path("p.toml").write_text("subject_pattern = 'in/(s\\d)'")
    cli("keygen", "key")
    assert cli("run", "in", "-o", "out", "--policy", "p.toml", *KEYED).status == 0
    assert [Path(name).stem for name in tree("out")] == [text[-10:].decode() for text in tree("out").values()]


@pytest.mark.parametrize(("policy", "alike"), [("default", True), ("hipaa", False)])
def test_links_are_not_derived_from_a_lasting_key_where_that_is_forbidden(cli, policy, alike):
    Path("a.eml").write_text("Message-ID: <17@example.org>\nSubject: hello\n\nhello\n")
    cli("keygen", "key")
    first, second = (cli("run", "a.eml", "--policy", policy, "--key-file", "key", *RULES) for _ in "12")
    assert first.status == 0 and (first.data == second.data) == alike
