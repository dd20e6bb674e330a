"""What the readers of this package share. A reader is a layer: a function from a text to its pieces.

The file stays one text to all that watch a run, so reports and vaults give the same positions as for plain text.
"""

import dataclasses
import io
import re
from collections.abc import Callable, Iterable
from itertools import chain
from typing import IO, Any

from anonymizer.core.documents import Document, Handled, Segment
from anonymizer.core.encoding import TextReader, TextWriter
from anonymizer.formats.common import text as plain_text
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.runs import Escape, Run
from anonymizer.formats.layers.pieces import STAND_IN, Layer, Packed, Passage, Piece, Sealed

MAX_WHOLE = 32_000_000
Warn = Callable[[str], None]


class Broken(Exception):
    """The text is not in its format's syntax."""


def as_name(text: str) -> str:
    """A replacement where only a name can stand. `restore` knows a tag without its brackets."""
    name = re.sub(r"\W+", "_", text).strip("_") or "_"
    return f"_{name}" if name[0].isdigit() else name


def on_one_line(text: str) -> str:
    return re.sub(r"\r\n?|\n", " ", text)


class Reading:
    """Collects the pieces of a text. All that they leave is its syntax, which firm rules read, so none goes unread."""

    def __init__(self, text: str, escape: Escape = as_name) -> None:
        self.text, self._escape = text, escape
        self._pieces: list[Piece] = []
        self._taken: list[Run] = []

    def add(self, runs: list[Run], details: dict[str, Any] | None = None, **options: Any) -> None:
        """`options` are fields of `Passage`."""
        if runs:
            self._pieces.append(Passage(runs, details or {}, **options))
            self._taken += (Run(run.start, run.end, STAND_IN, None) for run in runs if run.start < run.end)

    def seal(self, piece: Sealed) -> None:
        self._pieces.append(piece)
        self.skip(piece.start, piece.end, STAND_IN)

    def pack(self, piece: Packed) -> None:
        self._pieces.append(piece)
        self.skip(piece.start, piece.end)

    def skip(self, start: int, end: int, reads_as: str = " ") -> None:
        """For syntax that can hold nothing else, such as a keyword or a cue's timing."""
        self._taken.append(Run(start, end, reads_as, None))

    def spell(self, start: int, end: int, escape: Escape) -> None:
        """For a token of the syntax that is replaced whole, in a spelling of its own."""
        self._taken.append(Run(start, end, self.text[start:end], escape, whole=True))

    def pieces(self, **details: Any) -> list[Piece]:
        """`details` are those of the syntax, where firm rules are too few for it."""
        runs: list[Run] = []
        position, size = 0, len(self.text)
        for run in [*sorted(self._taken, key=lambda run: run.start), Run(size, size, "", None)]:
            if position < run.start:
                runs.append(Run(position, run.start, self.text[position : run.start], self._escape))
            if run.escape or not runs or runs[-1].escape:
                runs.append(run)
            position = max(position, run.end)
        syntax = {"hint": None, "prose": False} | (details or {"coded": True})
        # In the order of the text, so that tags are numbered as they come.
        self._pieces.sort(
            key=lambda piece: piece.runs[0].start if isinstance(piece, Passage) else piece.start
        )
        return [*self._pieces, Passage([run for run in runs if run.text], syntax, bare=True)]


def lenient(read: Layer, kind: str, warn: Warn) -> Layer:
    def layer(text: str) -> list[Piece]:
        try:
            return read(text)
        except Broken:
            warn(f"not valid {kind}, so it was scanned as plain text; a replacement may break its syntax")
            return []

    return layer


def needs_no_lexer(sink: IO[bytes] | None, job: Job) -> bool:
    """A search for a few labels by rules alone breaks no syntax, and a lexer would take ten times as long."""
    return sink is None and bool(job.policy.only_labels) and job.policy.models == ("none",)


def process_whole(source: IO[bytes], sink: IO[bytes] | None, job: Job, layer: Layer) -> None:
    """For a syntax that cannot be taken up in the middle."""
    reader = TextReader(source, job.decoding)
    chunks, held = reader.chunks(), io.StringIO(newline="")
    for chunk in chunks:
        if held.write(chunk) and held.tell() > MAX_WHOLE:
            job.warn(
                f"over the limit of {MAX_WHOLE:,} characters for its format, so it was scanned as plain text"
            )
            blocks = plain_text.handle_blocks(chain([held.getvalue()], chunks), job.handle)
            return write_texts((block.output for block in blocks), reader, sink, job)
    handled = job.handle(Document([Segment(held.getvalue())], layer=layer))
    write_texts([handled.only.output], reader, sink, job)


def process_blocks(source: IO[bytes], sink: IO[bytes] | None, job: Job, layer: Layer) -> None:
    """For a text of any length, whose lines say what they are."""

    def handle(document: Document) -> Handled:
        return job.handle(dataclasses.replace(document, layer=layer))

    reader = TextReader(source, job.decoding)
    blocks = (
        plain_text.handle_lines(reader.lines(plain_text.BLOCK), handle)
        if job.policy.line_buffered
        else plain_text.handle_blocks(reader.chunks(), handle)
    )
    write_texts((block.output for block in blocks), reader, sink, job)


def write_texts(texts: Iterable[str], reader: TextReader, sink: IO[bytes] | None, job: Job) -> None:
    writer = TextWriter(sink, reader) if sink else None
    for text in texts:
        if writer:
            writer.write(text)
    job.note_encoding(reader.encoding or "utf-8", has_mark=bool(reader.mark))
    if writer:
        writer.flush()
