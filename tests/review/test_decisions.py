"""`run --decisions`, on files made as the page makes them."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import pytest


@pytest.fixture
def decide(cli):
    """Reviews `in`: rejects every finding, and marks "zorblat"."""
    Path("in").mkdir()

    def review():
        assert cli("detect", "in", "--model", "none", "--review", "r.html").status == 0
        page = Path("r.html").read_text(encoding="utf-8")
        texts = {
            text["id"]: {
                "keep": [finding[:2] for finding in text["findings"]],
                "hide": [[*mark.span(), "USERNAME", -1] for mark in re.finditer("zorblat", text["text"])],
            }
            for text in json.loads(re.search('application/json">(.*)</script>', page)[1])["texts"]
        }
        saved = {"anonymizer_decisions": 1, "marked": [["zorblat", "USERNAME"]], "texts": texts}
        Path("d.json").write_text(json.dumps(saved))
        return "run", "in", "-o", "out", "--model", "none", "--decisions", "d.json"

    return review


def test_decisions_reach_escaped_text_and_members(cli, decide):
    Path("in/a.jsonl").write_text(json.dumps({"body": "<p>Caf&eacute;: zorblat, ada@example.org</p>"}) + "\n")
    Path("in/b.eml").write_text("Subject: hello\n\nAsk zorblat at ada@example.org\n")
    with zipfile.ZipFile("in/c.zip", "w") as archive:
        archive.writestr("note.txt", "zorblat, ada@example.org")
    result = cli(*decide())
    assert result.status == 0 and "did not show" not in result.stderr
    assert "Caf&eacute;: [USERNAME_1], ada@example.org" in Path("out/a.jsonl").read_text()
    assert "Ask [USERNAME_1] at ada@example.org" in Path("out/b.eml").read_text()
    assert zipfile.Path("out/c.zip", "note.txt").read_text() == "[USERNAME_1], ada@example.org"


@pytest.mark.parametrize("name", ["documents/letter.docx", "documents/refill.eml", "records/visits.xlsx"])
def test_the_page_holds_all_that_run_reads_where_run_removes_parts_unread(cli, decide, name):
    shutil.copy(Path(__file__).parents[2] / "sample_data" / name, "in")
    result = cli(*decide())
    assert "did not show" not in result.stderr and " 0 identifiers replaced" in result.stderr


def test_a_changed_or_new_text_keeps_the_marks_and_loses_the_rejections(cli, decide):
    Path("in/a.txt").write_text("zorblat, ada@example.org")
    run = decide()
    Path("in/a.txt").write_text("So: zorblat, ada@example.org")
    Path("in/zorblat.txt").write_text("Zorblat")
    assert "were not on the review page" in cli(*run).stderr
    assert {path.name: path.read_text() for path in Path("out").iterdir()} == {
        "a.txt": "So: [USERNAME_1], [EMAIL_ADDRESS_1]",
        "USERNAME_1.txt": "[USERNAME_1]",
    }


def test_equal_cells_under_other_headings_are_reviewed_apart_and_the_audit_counts_rejections(cli, decide):
    Path("in/a.csv").write_text("remark\nada@example.org\n")
    run = decide()
    Path("in/b.csv").write_text("email\nada@example.org\n")
    cli(*run, "--report", "audit.html")
    assert "ada@" in Path("out/a.csv").read_text() and "ada@" not in Path("out/b.csv").read_text()
    assert "left 1 finding in; the review did not cover" in Path("audit.html").read_text()


def test_what_a_stricter_policy_finds_is_hidden_too(cli, decide):
    Path("in/a.txt").write_text("It was in 1998, ada@example.org.")
    assert "its policy or model differed: 1" in cli(*decide(), "--policy", "strict").stderr
    assert Path("out/a.txt").read_text() == "It was in [YEAR_1], ada@example.org."


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("zorblat", "damaged"),
        ('{"anonymizer_decisions": 2}', "later release"),
        ('{"anonymizer_decisions": 1, "marked": [["zorblat", "zorblat"]], "texts": {}}', "damaged"),
        ('{"anonymizer_decisions": 1, "marked": [], "texts": {"a": {"keep": [[4, 2]]}}}', "damaged"),
    ],
)
def test_a_bad_file_is_refused_before_any_output(cli, content, message):
    Path("d.json").write_text(content)
    result = cli("run", "--model", "none", "--decisions", "d.json", stdin="text")
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr and "zorblat" not in result.stderr
