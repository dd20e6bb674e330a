import json
import os
from pathlib import Path

import pytest

from anonymizer.review import page as review


@pytest.fixture
def detect(cli):
    Path("in").mkdir()
    Path("in/note.txt").write_text("Write to ada@example.org today.")
    return lambda *options: cli("detect", "in", "--model", "none", *options)


def test_the_page_is_private_and_findings_are_printed_as_ever(detect):
    result = detect("--review", "out/review.html")
    assert (result.status, result.stdout) == (0, detect().stdout)
    assert json.loads(result.stdout)["label"] == "EMAIL_ADDRESS"
    assert "ada@" not in result.stdout + result.stderr
    assert "<title>SENSITIVE" in Path("out/review.html").read_text(encoding="utf-8")
    assert os.listdir("out") == ["review.html"]
    assert os.name != "posix" or os.stat("out/review.html").st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("path", "message"),
    [("in/r.html", "lies in the input"), ("r.txt", "must end in"), ("old.html", "exists")],
)
def test_a_bad_destination_is_refused_before_scanning(detect, path, message):
    Path("old.html").write_text("old")
    result = detect("--review", path)
    assert (result.status, result.stdout, message in result.stderr) == (2, "", True)
    assert Path("old.html").read_text() == "old"


def test_overwrite_replaces_a_page_unless_nothing_could_be_read(detect, cli):
    Path("old.html").write_text("old")
    assert cli("detect", "absent.txt", "--model", "none", "--review", "old.html", "--overwrite").status == 2
    assert Path("old.html").read_text() == "old"
    assert detect("--review", "old.html", "--overwrite").status == 0
    assert "ada@example.org" in Path("old.html").read_text(encoding="utf-8")


def test_the_page_names_the_files_that_failed(detect):
    for number in range(10, 22):
        Path(f"in/blob{number}.txt").write_bytes(b"\0\1\2\0" * 50)
    assert detect("--review", "r.html").status == 2
    page = Path("r.html").read_text(encoding="utf-8")
    assert page.count("Not fully scanned") == 1 and "blob19.txt and 2 more: " in page


def test_a_page_past_its_limit_says_so(detect, monkeypatch):
    monkeypatch.setattr(review, "MAX_CHARACTERS", 10)
    result = detect("--review", "r.html")
    assert (result.status, "stops at its limit" in result.stderr) == (2, True)
    assert "This page is incomplete" in Path("r.html").read_text(encoding="utf-8")


def test_the_page_names_the_fields_that_it_leaves_out(cli):
    Path("a.jsonl").write_text('{"body": "plain words", "remark": "left aside"}\n')
    assert cli("detect", "a.jsonl", "--model", "none", "--field", "body", "--review", "r.html").status == 0
    page = Path("r.html").read_text(encoding="utf-8")
    assert "not shown here: remark" in page
    assert "left aside" not in page
