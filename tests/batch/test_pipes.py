import io
import sys
from pathlib import Path
from unittest import mock

import pytest

from anonymizer.cli.app import invoke
from anonymizer.formats.common import text

RUN = ["run", "--model", "none"]


class Trickle(io.RawIOBase):
    """A pipe that delivers these pieces, and notes what had been written out before each."""

    def __init__(self, pieces, written):
        self.pieces, self.written, self.seen = iter(pieces), written, []

    def readable(self):
        return True

    def readinto(self, buffer):
        self.seen.append(self.written.getvalue())
        piece = next(self.pieces, b"")
        buffer[: len(piece)] = piece
        return len(piece)


def piped(pieces, *flags):
    written = io.BytesIO()
    pipe, out = Trickle(pieces, written), io.TextIOWrapper(io.BufferedWriter(written))
    with mock.patch.multiple(sys, stdin=io.TextIOWrapper(io.BufferedReader(pipe)), stdout=out):
        return invoke([*RUN, *flags]), written.getvalue(), pipe.seen


@pytest.mark.parametrize("flags", [(), ("--line-buffered",)])
@pytest.mark.parametrize(
    "content",
    [
        ("Café, jo@example.org\r\n" * 300).encode(),
        ("Café, jo@example.org\n" * 150).encode("utf-16"),
        ("plain jo@example.org\n" * 300 + "Café\n").encode("cp1252"),
        b'{"a": "jo@example.org"}\n' * 300,
        b"plain jo@example.org\n" * 300 + b"\x02" * 6 + b" and a long line" * 40 + b"\n",
    ],
    ids=["utf-8", "utf-16", "late accent", "jsonl", "control characters"],
)
def test_output_does_not_depend_on_how_bytes_arrive(content, flags):
    results = {
        piped([content[n : n + size] for n in range(0, len(content), size)], *flags)[:2]
        for size in (1, 7, 4000)
    }
    [(status, output)] = results
    assert status == 0 and b"EMAIL_ADDRESS" in output.replace(b"\0", b"")


def test_an_identifier_across_a_block_border_is_found(cli, monkeypatch):
    monkeypatch.setattr(text, "BLOCK", 40)
    monkeypatch.setattr(text, "CONTEXT", 30)
    for padding in range(20, 41):
        before, after = "." * padding, " and so on" * 9
        result = cli(*RUN, stdin=f"{before} 4111 1111 1111 1111{after}")
        assert result.stdout == f"{before} [CREDIT_CARD_1]{after}"


@pytest.mark.parametrize("shape", ["from %s\n", '{"message": "from %s"}\n'])
@pytest.mark.parametrize("vault", [False, True])
def test_each_line_is_out_before_the_next_is_read(cli, shape, vault):
    cli("keygen", "key")
    flags = ("--vault", "vault", "--key-file", "key") if vault else ()
    lines = [(shape % f"u{n}@example.org").encode() for n in range(4)]
    status, output, seen = piped(lines, "--line-buffered", *flags)
    assert status == 0 and output.count(b"[EMAIL_ADDRESS_") == 4
    assert [written.count(b"\n") for written in seen[:5]] == [0, 1, 2, 3, 4]


def test_lines_share_names_and_numbers_and_the_inside_of_a_private_key(cli):
    key = ["-----BEGIN PRIVATE KEY-----", *["abcdefgh" * 8] * 3, "-----END PRIVATE KEY-----"]
    lines = [
        "Dr. Quillfeather wrote to a@example.org",
        "b@example.org",
        "then Quillfeather left",
        *key,
        "all done",
    ]
    output = cli(*RUN, "--line-buffered", stdin="\n".join(lines)).stdout.splitlines()
    assert output[1:3] == ["[EMAIL_ADDRESS_2]", "then [PERSON_1] left"]
    assert "abcdefgh" not in "".join(output) and output[-1] == "all done"


def test_line_buffering_is_refused_where_it_cannot_work(cli):
    assert "text and jsonl" in cli(*RUN, "--line-buffered", "--format", "csv", stdin="a,b\n").stderr
    assert "drop -o" in cli(*RUN, "--line-buffered", "-o", "a.txt", stdin="a\n").stderr
    assert not Path("a.txt").exists()


def test_blank_lines_do_not_settle_the_format(cli):
    result = cli("run", "--line-buffered", "--model", "none", stdin='\n\n{"surname":"Lee"}\n')
    assert result.stdout == '\n\n{"surname":"[PERSON_1]"}\n'


@pytest.mark.parametrize("flags", [(), ("--line-buffered",)])
@pytest.mark.parametrize("last", ["QmFzZQ==", "QmFz" * 16])
def test_a_private_key_is_hidden_behind_the_prefixes_of_a_log(cli, flags, last):
    lines = (
        "-----BEGIN PRIVATE KEY-----",
        "TUlJ" * 16,
        "RXZR" * 16,
        last,
        "-----END PRIVATE KEY-----",
        "ready",
    )
    output = cli(
        "run", "--model", "none", *flags, stdin="".join(f"web-1  | {line}\n" for line in lines)
    ).stdout
    assert not [part for part in ("TUlJ", "RXZR", "QmFz") if part in output]
    assert output.endswith("-----END PRIVATE KEY-----\nweb-1  | ready\n")
