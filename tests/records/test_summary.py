"""What a run says of each column, and the policy that it writes."""

import io
import json
import tomllib
from pathlib import Path

import pytest

from anonymizer import Anonymizer
from anonymizer.cli.app import invoke

VISITS = "last_name,status,dx_code,note\nOkafor,open,E11.9,fine\nN/A,jo@example.org,I10,call 312-555-0142\n"
NONE = "--model", "none"


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "visits.csv").write_text(VISITS)
    (folder / "products.csv").write_text("id,name\n70001,Jack Plane\n70002,Saw\n70003,Awl\n70004,Rasp\n")
    (folder / "members.csv").write_text("id,name\n70001,Tomas Okafor\n70002,Maria Nguyen\n")
    return folder


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_report_counts_the_cells_that_changed(cli, folder):
    result = cli("run", "in/visits.csv", "-o", "out.csv", "--report", "r.json", *NONE)
    columns = json.loads(Path("r.json").read_text())["files"][0]["columns"]
    assert [
        [c[k] for k in ("name", "holds", "reason", "cells", "changed", "exceptions")] for c in columns
    ] == [
        ["last_name", "PERSON", "its name", 2, 1, 0],
        ["status", "categories", "its name", 2, 1, 1],
        ["dx_code", "codes", "its name", 2, 0, 0],
        ["note", "text", "its name", 2, 1, 0],
    ]
    assert "hidden as PERSON: last_name (1 cell changed)" in result.stderr
    assert "otherwise kept: status of in/visits.csv (1)" in result.stderr


def test_a_terminal_gets_a_table_in_which_names_stay_text(cli, tmp_path, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    (tmp_path / "t.csv").write_text("last_name,total [/bold]\nOkafor,1\n")
    monkeypatch.setattr("sys.stderr", errors := Terminal())
    monkeypatch.setenv("COLUMNS", "120")
    assert invoke(["run", "t.csv", "-o", "out.csv", *NONE]) == 0
    assert "Changed" in errors.getvalue() and "total [/bold]" in errors.getvalue()


def test_quiet_leaves_only_errors(cli, folder):
    assert cli("run", "in", "-o", "out", "--quiet", "--mode", "surrogate", *NONE).stderr == ""
    (folder / "bad.csv").write_text('a,b\n"1,2\n')
    assert [line[:6] for line in cli("run", "in", "-o", "again", "-q", *NONE).stderr.splitlines()] == [
        "error:"
    ]


def test_a_dry_run_shows_every_column_and_writes_nothing(cli, folder, tmp_path):
    cli("keygen", "key")
    before = files(tmp_path)
    result = cli("run", "in", "-o", "out", "--dry-run", "--vault", "v.db", "--key-file", "key", *NONE)
    assert (result.status, result.stdout, files(tmp_path)) == (0, "", before)
    assert ["dx_code", "codes", "kept", "its", "name", "2", "0"] in map(str.split, result.stderr.splitlines())
    assert cli("run", "in", "--dry-run", "--report", "r.json").status == 2


def test_the_library_gives_the_same(folder):
    summary = Anonymizer(models=["none"]).run(folder / "visits.csv", dry_run=True)
    assert [column.changed for column in summary.tables[0].columns] == [1, 1, 0, 1]


def test_a_written_policy_gives_the_same_output_and_can_be_edited(cli, folder, tmp_path):
    cli("run", "in", "-o", "first", "--policy", "hipaa", "--write-policy", "p.toml", *NONE)
    text = Path("p.toml").read_text()
    rules = tomllib.loads(text)["fields"]
    assert rules["members.csv!name"] == {"holds": "PERSON"} and rules["dx_code"] == {"holds": "codes"}
    again = cli("run", "in", "-o", "second", "--policy", "p.toml")
    assert files(tmp_path / "first") == files(tmp_path / "second") and "warning" not in again.stderr
    Path("p.toml").write_text(text.replace('dx_code = { holds = "codes"', 'dx_code = { holds = "ID"'))
    assert "I10" not in cli("run", "in/visits.csv", "--policy", "p.toml").stdout


def test_a_written_policy_holds_no_identifier_and_overwrites_nothing(cli, tmp_path):
    (tmp_path / "t.csv").write_text("date,total,jo@example.org\n,1,2\n")
    options = "run", "t.csv", "--dry-run", *NONE, "--write-policy"
    assert cli(*options, "p.toml").status == 0 and "example" not in Path("p.toml").read_text()
    assert cli(*options, "p.toml").status == cli(*options, "t.csv", "--overwrite").status == 2


def test_a_rule_is_unused_only_if_no_file_uses_it(cli, folder):
    (folder / "a.txt").write_text("hello")
    Path("p.toml").write_text('[fields]\n"*_code" = { action = "keep" }\nbadge = { action = "drop" }')
    for command in (["run", "-o", "out"], ["check"]):
        warnings = [
            line
            for line in cli(*command, "in", "--policy", "p.toml", *NONE).stderr.splitlines()
            if "rule" in line
        ]
        assert len(warnings) == 1 and "field badge, which matched nothing" in warnings[0]
    assert "matched nothing" in cli("run", "in/a.txt", "--policy", "p.toml", *NONE).stderr


def test_rules_reach_xml(rewrite):
    text = (
        '<r><p badge="77"><a_concept_id>312-555-0142</a_concept_id><ssn>x1</ssn><n>jo@example.org</n></p></r>'
    )
    policy = '[fields]\n"*_concept_id" = { action = "keep" }\nssn = { action = "drop" }\n"p.badge" = { label = "ID" }'
    result = rewrite("t.xml", text, policy=policy + '\nlost = { action = "keep" }')
    assert result.stdout == text.replace("77", "[ID_1]").replace("x1", "").replace(
        "jo@example.org", "[EMAIL_ADDRESS_1]"
    )
    assert result.stderr.count("matched nothing") == 1
