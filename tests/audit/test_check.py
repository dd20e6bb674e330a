import json
import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from anonymizer.check.gate import Gate
from anonymizer.detect.detector import Detector
from anonymizer.engine.sources import Globs, find_sources

SSN = "219-09-9999"
NOTE = f"Seen today.\nHer SSN is {SSN}.\n"
BINARY = b"\0\1\2\3\xff\xfe\0\5" * 40
FORMATS = "text", "json", "sarif", "junit", "github"


def test_a_pass_says_what_it_means(check, write):
    write("data/a.txt", "Nothing to see.\n")
    result = check("data")
    assert (result.status, result.stdout) == (0, "")
    assert "found nothing more" in result.stderr and "canary" in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_finding_has_its_place(check, write, encoding):
    write("a.txt", NOTE.replace("\n", "\r\n").encode(encoding))
    result = check("a.txt")
    assert result.status == 1
    assert result.stdout.startswith("a.txt:2:12: US_SSN ")


def test_an_escaped_line_break_does_not_move_a_records_line(check, write):
    write("a.jsonl", '{"body": "fine"}\n' + json.dumps({"body": NOTE}) + "\n")
    line = check("a.jsonl").stdout
    assert line.startswith("a.jsonl:2:10: US_SSN ") and "(record 2, field body)" in line


@pytest.mark.parametrize("output_format", FORMATS)
def test_values_appear_only_on_request(check, write, output_format):
    write(f"data/{SSN}/a.jsonl", json.dumps({"kim@acme.org": NOTE}))
    write(f"data/{SSN}/{SSN}.bin", BINARY)
    hidden = check("data", "--output-format", output_format)
    assert hidden.status == 2 and "US_SSN" in hidden.stdout
    assert not any(value in hidden.stdout + hidden.stderr for value in (SSN, "kim@"))
    assert SSN in check("data", "--output-format", output_format, "--show-values").stdout


def test_unscanned_wins_until_it_is_excluded(check, write):
    write("data/a.txt", NOTE)
    write("data/deep/b.BIN", BINARY)
    assert check("data").status == 2
    assert check("data", "--exclude", "*.bin").status == 1
    assert check("data", "--include", "*.txt").status == 1
    assert check("data", "--exclude", "*").status == 2


def test_nothing_to_scan_is_no_pass(check, write, tmp_path):
    write("fine.txt", "Nothing to see.")
    (tmp_path / "empty").mkdir()
    for arguments in (["empty"], ["fine.txt", "empty"], ["fine.txt", "absent"], ["-"], []):
        assert check(*arguments).status == 2
    assert check("fine.txt", "--exclude", "*.txt").status == 2


def test_dot_folders_are_scanned_and_history_is_refused(check, write):
    write("data/.cache/a.txt", NOTE)
    assert check("data").status == 1
    write("data/.git/HEAD", "ref")
    assert "--exclude .git" in check("data").stderr
    assert check("data", "--exclude", ".git").status == 1


def test_names_are_scanned(check, write, tmp_path):
    write(f"data/{SSN}/a.txt", "fine")
    write(f"data/{SSN}/b.txt", "fine")
    write("data/kim@acme.org.txt", "fine")
    (tmp_path / "data" / "ssn 078-05-1120").mkdir()
    lines = check("data").stdout
    assert (lines.count("folder's name"), lines.count("file's name")) == (2, 1)
    assert check(f"data/{SSN}/a.txt").status == 1


def test_the_policy_sets_labels_and_thresholds(check, write):
    write("a.txt", "badge QX-12")
    pattern = 'version = 1\n[[patterns]]\nname = "b"\nlabel = "BADGE"\nregex = "QX-\\\\d+"\nscore = 0.5\n'
    write("low.toml", pattern)
    write("high.toml", pattern + "[labels]\nBADGE = { threshold = 0.9 }\n")
    assert "BADGE" in check("a.txt", "--policy", "low.toml").stdout
    assert "BADGE" not in check("a.txt", "--policy", "high.toml").stdout


@pytest.mark.parametrize("options", [[], ["--mode", "mask"], ["--mode", "redact"], ["--policy", "hipaa"]])
def test_our_own_output_passes(cli, check, write, options):
    write(f"in/{SSN}.txt", NOTE + "DOB: 02/11/1958\nMail kim@acme.org\n")
    write("in/a.jsonl", json.dumps({"dob": "1958-02-11", "email": "kim@acme.org", "last_name": "Voss"}))
    assert cli("run", "in", "-o", "out", "--model", "none", *options).status == 0
    result = check("out")
    assert (result.status, result.stdout) == (0, "")


@pytest.mark.parametrize("target", [(Detector, "scan"), (Gate, "report"), (Gate, "check")])
@pytest.mark.parametrize(
    "error", [RuntimeError(SSN), MemoryError(), SystemExit(0), SystemExit(1), KeyboardInterrupt()]
)
def test_a_crash_exits_2(check, write, monkeypatch, target, error):
    def crash(*_):
        raise error

    write("a.txt", NOTE)
    monkeypatch.setattr(*target, crash)
    result = check("a.txt")
    assert result.status == 2 and SSN not in result.stderr


def test_a_closed_pipe_exits_2(command, write):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [*command, "check", write("a.txt", NOTE), "--model", "none"]
    assert subprocess.run(arguments, stdout=writer, stderr=subprocess.DEVNULL).returncode == 2
    os.close(writer)


@pytest.fixture
def awkward(check, write):
    write("data/a, <b> & 100%\n::c.txt", NOTE)
    write("data/fine.txt", "fine")
    write("data/x.bin", BINARY)
    return lambda output_format: check("data", "--output-format", output_format).stdout


def test_json_output(awkward):
    output = json.loads(awkward("json"))
    (finding,) = output["findings"]
    assert NOTE[finding["start"] : finding["end"]] == SSN and "text" not in finding
    assert [error["path"] for error in output["errors"]] == ["data/x.bin"]
    assert output["summary"]["exit_status"] == 2


def test_sarif_output(awkward):
    (run,) = json.loads(awkward("sarif"))["runs"]
    (result,) = run["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "data/a%2C%20%3Cb%3E%20%26%20100%25%5Cn%3A%3Ac.txt"},
        "region": {"startLine": 2, "startColumn": 12},
    }
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [result["ruleId"]]
    assert run["invocations"][0]["executionSuccessful"] is False


def test_junit_output(awkward):
    suite = ElementTree.fromstring(awkward("junit"))[0]
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [[child.tag for child in case] for case in suite.iter("testcase")] == [["failure"], [], ["error"]]


def test_github_output(awkward):
    finding, error = awkward("github").splitlines()
    assert finding.startswith(
        "::error file=data/a%2C <b> & 100%25\\n%3A%3Ac.txt,line=2,col=12,title=US_SSN::"
    )
    assert error.startswith("::error file=data/x.bin,")


@pytest.mark.parametrize(
    ("glob", "left"),
    [
        ("*.png", ["a.txt", "old/b.txt"]),
        ("**/*.png", ["a.txt", "old/b.txt"]),
        ("old/", ["a.txt"]),
        ("old/*.txt", ["a.txt", "old/c.PNG"]),
        ("./data/old", ["a.txt"]),
        ("data/**/*.txt", ["old/c.PNG"]),
        ("data", ["a.txt", "old/b.txt", "old/c.PNG"]),
    ],
)
def test_globs(cli, write, glob, left):
    for name in ("a.txt", "old/b.txt", "old/c.PNG"):
        write(f"data/{name}", "")
    assert ["/".join(s.parts) for s in find_sources([Path("data")], Globs(exclude=[glob]))] == left


def test_the_hook_runs_the_gate(cli, write):
    hook, _ = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    write("a.txt", NOTE)
    assert cli(*hook["entry"].split()[1:], "a.txt").status == 1
