"""The main job: pipes, files and folders."""

import json
import os
import subprocess
from pathlib import Path

import pytest

NOTE = "Mrs. Zofia Kowalczyk, café, 415-555-0132\r\nok\n"
TAGGED = "Mrs. [PERSON_1], café, [PHONE_NUMBER_1]\r\nok\n"


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


def write(name, content=NOTE):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_text_comes_back_in_its_encoding_with_its_line_ends(cli, encoding):
    result = cli("run", stdin=NOTE.encode(encoding))
    assert (result.status, result.data) == (0, TAGGED.encode(encoding))
    assert ("inferred" in result.stderr) == (encoding in ("utf-16-le", "utf-16-be", "cp1252"))


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("mask", "Call ************."), ("redact", "Call ."), ("tag", "Call [PHONE_NUMBER_1].")],
)
def test_modes(cli, mode, expected):
    assert cli("run", "--mode", mode, stdin="Call 415-555-0132.").stdout == expected


def test_empty_input_gives_empty_output(cli):
    write("empty.txt", "")
    assert (cli("run").status, cli("run").data) == (0, b"")
    assert cli("run", "empty.txt", "-o", "out.txt").status == 0
    assert Path("out.txt").read_bytes() == b""


def test_detect_gives_positions_and_values_only_on_request(cli):
    write("a.jsonl", '{"text": "none"}\n\n{"text": "\\u00e9 jo@example.org", "other": "al@example.org"}\n')
    (finding,) = map(json.loads, cli("detect", "a.jsonl", "--field", "text").stdout.splitlines())
    assert finding == {
        "source": "a.jsonl",
        "record": 3,
        "field": "text",
        "start": 2,
        "end": 16,
        "label": "EMAIL_ADDRESS",
        "score": 0.99,
        "rule": "email",
    }
    assert (
        json.loads(cli("detect", "a.jsonl", "--field", "text", "--show-values").stdout)["text"]
        == "jo@example.org"
    )


def test_a_folder_is_mirrored_with_new_names_and_without_what_failed(cli):
    for name in (
        "Zofia_Kowalczyk/letter.txt",
        "ZofiaKowalczyk.txt",
        "zofia-kowalczyk.txt",
        "notes/2021-03-04.md",
    ):
        write(f"in/{name}")
    write("in/.git/config")
    write("in/notes/data.bin", b"\0\1\2\3")
    result = cli("run", "in", "-o", "out")
    assert result.status == 2
    assert files("out") == ["PERSON_1.txt", "PERSON_1/letter.txt", "PERSON_1~2.txt", "notes/DATE_TIME_1.md"]
    assert Path("out/PERSON_1/letter.txt").read_bytes() == TAGGED.encode()
    assert "skipped: in/.git" in result.stderr
    assert "error: in/notes/data.bin: holds binary data" in result.stderr


@pytest.mark.parametrize(
    ("name", "renamed"),
    [
        ("Park/4417.txt", "PERSON_1/MEDICAL_RECORD_1.txt"),
        ("Brown/5528.txt", "Brown/5528.txt"),
        ("visit_2019_03_04.txt", "visit_DATE_TIME_1.txt"),
        ("notes.ruiz", "notes.PERSON_1"),
    ],
)
def test_a_name_loses_what_it_or_its_file_shows_to_be_an_identifier(cli, name, renamed):
    write(f"in/{name}", "Mrs. Park, MRN: 4417, has brown eyes.")
    assert cli("run", "in", "-o", "out", "--model", "none", "--report", "audit.json").status == 0
    assert files("out") == [renamed]
    assert name == renamed or name not in Path("audit.json").read_text()


@pytest.mark.parametrize(
    ("name", "content", "flags", "message"),
    [
        ("a.txt", None, (), "No such file"),
        ("a.txt", b"Kowalczyk\0\0\1", (), "binary"),
        ("a.txt", "é Kowalczyk\n".encode() + b"\xff\n", (), "line 2"),
        ("a.txt", "Kowalczyk", ("--encoding", "base64"), "unknown --encoding"),
        ("a.txt", "Kowalczyk", ("--field", "text"), "--field does not apply"),
        ("a.txt", "Kowalczyk", ("--mode", "tags"), "did you mean tag?"),
        ("a.txt", "Kowalczyk", ("--nonsense",), "--help"),
        ("a.txt", "Kowalczyk", ("--key-file", "a.txt"), "keygen"),
        ("a.jsonl", '{"mrn": "Kowalczyk"}\n', ("--subject-field", "mrnn"), "--subject-field"),
        ("a.jsonl", '{"text": "ok"}\n{"text": Kowalczyk}\n', (), "line 2"),
        ("a.jsonl", '{"text": "Kowalczyk"}\n', ("--field", "body"), "no record has the field body"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_file(cli, name, content, flags, message):
    if content is not None:
        write(name, content)
    result = cli("run", name, "-o", "out.txt", *flags)
    assert (result.status, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr
    assert "Kowalczyk" not in result.stderr
    assert files(".") == ([] if content is None else [name])


@pytest.mark.parametrize(
    "arguments",
    [
        "in/a.txt -o in/a.txt --overwrite",
        "in/a.txt -o link.txt --overwrite",
        "in/a.txt -o in --overwrite",
        "in -o in/out",
        "in -o . --overwrite",
        "in/a.txt -o old/a.txt",
        "in -o old",
        "in",
        "in -o new --report new/audit.json",
        "in -o new --report in/audit.json",
        "in -o new --report old/audit.json",
    ],
)
def test_nothing_is_overwritten_and_no_report_lands_in_the_output(cli, arguments):
    for name in ("in/a.txt", "old/a.txt", "old/audit.json"):
        write(name)
    os.link("in/a.txt", "link.txt")
    assert cli("run", *arguments.split()).status == 2
    assert files(".") == ["in/a.txt", "link.txt", "old/a.txt", "old/audit.json"]
    assert {Path(name).read_bytes() for name in files(".")} == {NOTE.encode()}


def test_overwrite_replaces_an_earlier_output(cli):
    write("a.txt")
    write("out.txt", "old")
    assert cli("run", "a.txt", "-o", "out.txt", "--overwrite").status == 0
    assert Path("out.txt").read_bytes() == TAGGED.encode()


def test_a_closed_pipe_ends_quietly(command, tmp_path):
    (tmp_path / "long.txt").write_text("a line of plain words\n" * 30_000)
    arguments = [*command, "run", "--model", "none", tmp_path / "long.txt"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"a line of plain words\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_key_is_private_never_overwritten_and_repeats_its_surrogates(cli):
    assert [cli("keygen", name).status for name in ("a.key", "a.key", "b.key")] == [0, 2, 0]
    assert Path("a.key").stat().st_mode & 0o077 == 0
    first, again, other = (
        cli("run", "--mode", "surrogate", "--key-file", key, stdin=NOTE).stdout
        for key in ("a.key", "a.key", "b.key")
    )
    assert first == again != other


def test_version_help_and_completion(cli, command):
    assert cli("--version").stdout.startswith("anonymizer 0.")
    assert "cat note.txt | anonymizer run" in cli("run", "--help").stdout
    request = {
        "_ANONYMIZER_COMPLETE": "complete_bash",
        "COMP_WORDS": "anonymizer run --mode su",
        "COMP_CWORD": "3",
    }
    assert subprocess.run(command, env=os.environ | request, capture_output=True).stdout.split() == [
        b"surrogate"
    ]
