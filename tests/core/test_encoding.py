import io
import os
from pathlib import Path

import pytest

from anonymizer.core.encoding import Decoding, TextReader, TextWriter
from anonymizer.formats.common import text

NAMES = {
    "cp1252": "Héloïse Ferrière",
    "cp1250": "Błażej Świątkowski",
    "iso8859-2": "Błażej Świątkowski",
    "cp1251": "Глафира Подъяпольская",
}
FILES = {
    "a.txt": "The form was signed by {} on arrival.\n",
    "a.csv": "n,remark\n1,The form was signed by {} on arrival.\n",
    "a.jsonl": '{{"remark": "The form was signed by {} on arrival."}}\n',
    "a.html": "<p>The form was signed by {} on arrival.</p>",
    "a.xml": "<r><p>The form was signed by {} on arrival.</p></r>",
    "a.eml": "MIME-Version: 1.0\n\nThe form was signed by {} on arrival.\n",
}


@pytest.fixture
def run(cli):
    Path("known.txt").write_text("\n".join([*NAMES.values(), "Ζωή Καραγιάννη"]), "utf-8")

    def call(name, data, *flags, command="run"):
        Path(name).write_bytes(data)
        return cli(command, name, "--model", "none", "--known", "known.txt", *flags)

    return call


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("encoding", NAMES)
def test_every_format_infers_a_code_page_and_says_so(run, name, encoding):
    result = run(name, FILES[name].format(NAMES[encoding]).encode(encoding))
    assert result.stdout == FILES[name].format("[PERSON_1]")
    assert "inferred" in result.stderr


@pytest.mark.parametrize("name", FILES)
def test_the_flag_names_what_cannot_be_inferred(run, name):
    data = FILES[name].format("Ζωή Καραγιάννη ώρα").encode("cp1253")
    result = run(name, data, "--encoding", "windows-1253")
    assert b"[PERSON_1]" in result.data and "inferred" not in result.stderr
    assert name == "a.eml" or "ώρα".encode("cp1253") in result.data
    assert run(name, data, "--encoding", "windows-1253", command="check").status == 1


def test_the_policy_key_overrules_a_wrong_declaration(run):
    Path("p.toml").write_text('encoding = "cp1253"')
    page = '<meta charset="utf-8"><p>Ζωή Καραγιάννη</p>'.encode("cp1253")
    assert "--encoding" in run("a.html", page).stderr
    assert b"<p>[PERSON_1]</p>" in run("a.html", page, "--policy", "p.toml").data


@pytest.mark.parametrize(
    ("data", "flags", "message"),
    [
        (b"one\ntwo\nHerv\xe9 left\n", ("--encoding", "utf-8"), "line 3"),
        ("Héloïse Ferrière\n".encode() + b"caf\xe9 noir\n", (), "line 2"),
        (b"caf\xe9 noir\n" + "Héloïse Ferrière\n".encode(), (), "line 1"),
        ("Héloïse".encode("utf-8-sig"), ("--encoding", "cp1250"), "byte order mark"),
        (b"A short record" + bytes(66), (), "NUL"),
        (b"line\n" * 20_000 + bytes(66), (), "line 20001"),
    ],
    ids=range(6),
)
def test_bytes_that_do_not_fit_are_an_error(run, data, flags, message):
    result = run("a.txt", data, *flags)
    assert result.status == 2 and message in result.stderr and "--encoding" in result.stderr


def test_a_replacement_with_an_accent_may_come_before_the_first_accent():
    original = "plain\n" * 30_000 + "Le café était fermé.\n"
    reader, sink = TextReader(io.BytesIO(original.encode("cp1252"))), io.BytesIO()
    writer = TextWriter(sink, reader)
    for number, chunk in enumerate(reader.chunks()):
        writer.write(chunk if number else f"Zoë{chunk}")
    assert sink.getvalue() == f"Zoë{original}".encode("cp1252")


def test_evidence_is_taken_from_far_apart():
    data = ("5 °C\n" + "plain words\n" * 9_000 + "Błażej Świątkowski z Łodzi\n").encode("cp1250")
    assert "".join(TextReader(io.BytesIO(data)).chunks()) == data.decode("cp1250")


def test_a_line_is_not_held_back_for_evidence():
    lines = ["Le café était fermé.\n".encode("cp1252")]
    pipe = type("Pipe", (), {"read": lambda self, size: lines.pop()})()
    assert next(TextReader(pipe, Decoding(by_line=True)).lines(text.BLOCK)) == "Le café était fermé.\n"


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_a_code_page_is_restored(cli, run, name):
    cli("keygen", "k")
    data = FILES[name].format("Błażej Świątkowski at 5 °C").encode("cp1250")
    run(name, data, "--key-file", "k", "--vault", "v", "-o", f"out-{name}")
    assert cli("restore", f"out-{name}", "--key-file", "k", "--vault", "v").data == data


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="other systems refuse such names")
def test_undecodable_names_do_not_leak(cli):
    Path("in").mkdir()
    Path("in", os.fsdecode("Héloïse_Ferrière_scan.txt".encode("cp1252"))).write_text("Nothing.")
    assert cli("check", "in", "--model", "none").status == 1
    assert cli("run", "in", "-o", "out", "--model", "none").status == 0
    assert os.listdir("out") == ["PERSON_1_PERSON_2_scan.txt"]


@pytest.mark.parametrize("name", [b"H\xe9lo\xc3\xafse Ferri\xc3\xa8re", b"H\xc3\xa9loise Fer\x9driere"])
@pytest.mark.parametrize("charset", [b"utf-8", b"us-ascii"])
def test_a_stray_byte_in_mail_splits_no_name(run, name, charset):
    head = b"MIME-Version: 1.0\nContent-Type: text/plain; charset=%s\n\n" % charset
    result = run("a.eml", head + b"Ask " + name + b" today.\n")
    assert result.data == head + b"Ask [PERSON_1] today.\n" and "do not fit" in result.stderr


def test_a_wrong_character_set_in_mail_is_more_than_a_stray_byte(run):
    head = b"MIME-Version: 1.0\nContent-Type: text/plain; charset=utf-8\n\n"
    assert run("a.eml", head + NAMES["cp1251"].encode("cp1251")).status == 2


def test_labelled_documents_take_the_flag_too(cli, run):
    gold = '{"text": "Ask Ζωή Καραγιάννη.", "spans": [{"start": 4, "end": 18, "label": "PERSON"}]}'.encode(
        "cp1253"
    )
    flags = "--min-recall", "1"
    assert run("g.jsonl", gold, *flags, command="evaluate").status != 0
    assert run("g.jsonl", gold, *flags, "--encoding", "cp1253", command="evaluate").status == 0
