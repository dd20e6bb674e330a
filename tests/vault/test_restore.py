import contextlib
import json
import re
import signal
import sqlite3
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anonymizer import Anonymizer
from anonymizer.core.keys import Key
from anonymizer.vault.store import Vault

KEY = f"anonymizer-key-v1:{'A' * 43}="
KEYS = ["--key-file", "key", "--vault", "v"]
NOTE = "Eleanor Voss (MRN 4417023) was seen on March 4th, 2019.\r\nMrs. Voss: 937-264-8841. Zoë Marsh came too.\n"
KNOWN = ["Eleanor Voss", "Voss", "Zoë Marsh"]
WRITTEN_BY_FORMAT_1 = Path(__file__).parent / "format-1.vault"


@pytest.fixture
def run(cli, tmp_path):
    (tmp_path / "key").write_text(KEY)
    (tmp_path / "known.txt").write_text("\n".join(KNOWN), "utf-8")
    return lambda *arguments, stdin=NOTE: cli(
        "run", "--model", "none", "--known", "known.txt", *arguments, stdin=stdin
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("keys")
    (path / "key").write_text(KEY)
    return path


@pytest.mark.parametrize("mode", ["tag", "surrogate", "hash", "encrypt"])
def test_round_trip_of_any_text(folder, mode):
    vault = None if mode == "encrypt" else folder / mode
    tool = Anonymizer(mode=mode, models=["none"], known=KNOWN, key_file=folder / "key", vault=vault)
    pieces = (
        st.sampled_from([*KNOWN, " jo@x.org ", " 3/6/2019 ", " aged 93 ", "VOSS", "\r\n", " "]) | st.text()
    )

    @given(st.lists(pieces, max_size=12).map("".join))
    def check(text):
        restored = tool.restore(tool.anonymize(text).text)
        assert restored.text == text or "different originals" in restored.notes[0]

    check()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("mode", ["tag", "surrogate", "redact"])
def test_bytes_come_back(run, cli, encoding, mode):
    output = run("--mode", mode, *KEYS, stdin=NOTE.encode(encoding)).data
    assert "Voss" not in output.decode(encoding)
    restored = cli("restore", *KEYS, stdin=output)
    assert restored.data == NOTE.encode(encoding) and "byte for byte" in restored.stderr


def test_a_text_of_many_blocks_comes_back(run, cli, monkeypatch):
    monkeypatch.setattr("anonymizer.formats.common.text.BLOCK", 3000)
    output = run("--mode", "surrogate", *KEYS, stdin=NOTE * 150).stdout
    assert cli("restore", *KEYS, stdin=output).stdout == NOTE * 150
    assert cli("restore", *KEYS, stdin="x " + output).stdout == "x " + NOTE * 150


def test_tags_mean_one_thing_across_documents(run, cli):
    tags = re.findall(r"\[PERSON_\w+\]", run(*KEYS).stdout)
    assert tags[0] == tags[1] != tags[2]
    assert run(*KEYS, stdin="Zoë Marsh, ELEANOR VOSS").stdout == f"{tags[2]}, {tags[0]}"
    restored = cli("restore", *KEYS, stdin=f"{tags[0]} met {tags[2][1:-1]} and [PERSON_7].")
    assert restored.stdout == "Eleanor Voss met Zoë Marsh and [PERSON_7]."
    assert "does not hold, and left: 1, at line 1:47" in restored.stderr


def test_fakes_are_restored_in_new_text(run, cli):
    first, last, number = re.match(
        r"(\w+) (\w+) \(MRN (\d+)", run("--mode", "surrogate", *KEYS).stdout
    ).groups()
    answer = "{first} ({number}, not 1{fake}) is {last}'s wife. Signed, {first[0]}. {last}; {upper}"
    fakes = {"first": first, "last": last, "number": number, "upper": last.upper()}
    reals = {"first": "Eleanor", "last": "Voss", "number": "4417023", "upper": "VOSS"}
    restored = cli("restore", *KEYS, stdin=answer.format(fake=number, **fakes))
    assert restored.stdout == answer.format(fake=number, **reals)


def test_what_is_ambiguous_is_reported_and_left(run, cli):
    shared = [f"10.0.{n // 200}.{n % 200 + 1}" for n in range(200)]
    fakes = run("--mode", "surrogate", *KEYS, stdin=" ".join([*shared, "in March 2019"])).stdout.split()
    twice = next(fake for fake in fakes if fakes.count(fake) > 1)
    question = f"Who is {twice} on 22 {fakes[-2]} {fakes[-1]}?"
    restored = cli("restore", *KEYS, stdin=question)
    assert restored.stdout == question and re.search(r"ambiguous.*: 2, at line 1:8", restored.stderr)


def test_two_originals_with_one_output_are_not_guessed(run, cli):
    (output,) = {run("--mode", "redact", *KEYS, stdin=f"To {name}.").stdout for name in KNOWN}
    restored = cli("restore", *KEYS, stdin=output)
    assert restored.stdout == output and "different originals" in restored.stderr


@pytest.mark.parametrize("mode", ["tag", "surrogate", "encrypt"])
def test_records_are_restored_with_their_quoting(run, cli, mode):
    record = {"name": 'Eleanor "Nell" Voss', "note": "Mrs. Voss was seen on 3/6/2019"}
    options = ["--format", "jsonl", *(KEYS[:2] if mode == "encrypt" else KEYS)]
    output = run("--mode", mode, *options, stdin=json.dumps(record)).stdout
    assert "Voss" not in output and json.loads(cli("restore", *options, stdin=output).stdout) == record


def test_a_changed_token_or_another_key_is_an_error(run, cli, tmp_path):
    output = run("--mode", "encrypt", "--key-file", "key").stdout
    cli("keygen", "other")
    for key, text in [
        ("other", output),
        ("key", output.replace("[PERSON", "[ID")),
        ("key", output[:20] + output[28:]),
    ]:
        done = cli("restore", "--key-file", key, "-o", "out.txt", stdin=text)
        assert done.status == 2 and "line 1:1: an encrypted value" in done.stderr
        assert not (tmp_path / "out.txt").exists()


def test_the_vault_is_private_and_shows_nothing(run, tmp_path):
    output = run("--mode", "surrogate", *KEYS).stdout
    content = (tmp_path / "v").read_bytes()
    assert stat.S_IMODE((tmp_path / "v").stat().st_mode) == 0o600
    assert not any(word.encode() in content for word in ("Voss", "4417023", "PERSON", output.split()[1]))


def tamper(statement):
    def change(path):
        with contextlib.closing(sqlite3.connect(path)) as database, database:
            database.execute(statement)

    return change


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
        (lambda path: path.write_bytes(b"not a vault" * 99), "not a vault"),
        (lambda path: path.write_bytes(b""), "not a vault"),
        (tamper("UPDATE entries SET sealed = substr(sealed, 2) WHERE kind = 'text'"), "damaged"),
        (tamper("DELETE FROM entries WHERE kind = 'edits'"), "damaged"),
        (tamper("PRAGMA user_version = 2"), "later release"),
        (lambda path: path.with_name("key").write_text(KEY.replace("AAAA", "BBBB")), "does not open"),
    ],
)
def test_damage_or_a_wrong_key_changes_nothing(run, cli, tmp_path, damage, message):
    output = run(*KEYS).stdout
    damage(tmp_path / "v")
    before = (tmp_path / "v").read_bytes()
    done = cli("restore", *KEYS, stdin=output)
    assert (done.status, done.stdout) == (2, "") and message in done.stderr
    if before and message != "damaged":
        assert run(*KEYS, "-o", "out.txt").status == 2 and not (tmp_path / "out.txt").exists()
    assert (tmp_path / "v").read_bytes() == before


def test_the_vault_stays_out_of_the_release_and_is_never_overwritten(run, cli, tmp_path):
    (tmp_path / "in").mkdir()
    assert "keep it apart" in run("in", "-o", "out", "--key-file", "key", "--vault", "out/v").stderr
    run(*KEYS)
    assert cli("restore", *KEYS, "-o", "v", "--overwrite", stdin="x").status == 2


def test_noise_is_not_reversed_and_restore_says_so(run, cli):
    output = run(*KEYS, "--noise", "tem", "--epsilon", "0.5").stdout
    restored = cli("restore", *KEYS, stdin=output)
    assert "Eleanor Voss" in restored.stdout and restored.stdout != NOTE
    assert "noise is not reversible" in restored.stderr and "byte for byte" not in restored.stderr


WRITER = """
import itertools, pathlib, sys
from anonymizer.core.keys import Key
from anonymizer.vault.store import Vault
with Vault(pathlib.Path(sys.argv[1]), Key(bytes(32)), create=True) as vault:
    for n in itertools.count():
        for part in range(50):
            vault.add("test", "", [sys.argv[2], n, part])
        vault.commit()
        print(n, flush=True)
        if n < 5:
            sys.stdin.readline()
"""


def test_concurrent_writers_survive_kill(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with contextlib.ExitStack() as stack:
        writers = [
            stack.enter_context(
                subprocess.Popen([sys.executable, "-c", WRITER, tmp_path / "v", name], **pipes)
            )
            for name in "ab"
        ]
        for writer in writers:
            stack.callback(writer.kill)
        for _ in range(4):
            for writer in writers:
                assert writer.stdout.readline()
                writer.stdin.write(b"\n")
        for writer in writers:
            writer.stdin.write(b"\n")
            assert writer.stdout.readline() and writer.stdout.readline()
            writer.send_signal(signal.SIGKILL)
    with Vault(tmp_path / "v", Key(bytes(32))) as vault:
        vault.check_structure()
        entries = {tuple(entry) for entry in vault.every("test")}
    assert len(entries) % 50 == 0
    assert entries >= {(name, n, part) for name in "ab" for n in range(6) for part in range(50)}


def test_a_vault_of_format_1_still_opens(folder):
    tool = Anonymizer(models=["none"], key_file=folder / "key", vault=WRITTEN_BY_FORMAT_1)
    assert tool.restore("Tena Defreitas was seen.").exact
    assert tool.restore("Ask Mrs. Defreitas.").text == "Ask Mrs. Voss."
