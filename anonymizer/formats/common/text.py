"""Plain text, in blocks."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import IO

from anonymizer.core.documents import Document, Handled, HandledSegment, Segment
from anonymizer.core.encoding import TextReader, TextWriter
from anonymizer.formats.common.job import Job

BLOCK = 500_000
CONTEXT = 4_000
_KEY_BORDER = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_MOST_KEY_LINES = 200


def _cut(text: str) -> int:
    """The best place to end a block. It depends on the text alone, not on how the text arrived."""
    for separator in ("\n\n", "\r\n\r\n", "\n", ". ", " "):
        if (position := text.rfind(separator, BLOCK // 2, BLOCK)) >= 0:
            return position + len(separator)
    return BLOCK


def handle_blocks(
    chunks: Iterable[str], handle: Callable[[Document], Handled], subject: str | None = None
) -> Iterator[HandledSegment]:
    """Handle a text of any length as one document, and yield its blocks."""
    pending, source, ended = "", iter(chunks), False
    block = HandledSegment(Segment(""))
    first = True
    while pending or not ended:
        parts, length = [pending], len(pending)
        while not ended and length <= BLOCK + CONTEXT:
            chunk = next(source, None)
            ended = chunk is None
            parts.append(chunk or "")
            length += len(parts[-1])
        if not (pending := "".join(parts)):
            return
        cut = _cut(pending) if len(pending) > BLOCK + CONTEXT else len(pending)
        segment = following_block(block, pending[:cut], pending[cut : cut + CONTEXT])
        block = handle(Document([segment], subject, continues=not first)).only
        yield block
        pending, first = pending[len(block.text) :], False


def following_block(block: HandledSegment, text: str, after: str = "") -> Segment:
    previous = block.segment
    last_line = previous.text.rpartition("\n")
    return Segment(
        text,
        line=previous.line + previous.text.count("\n"),
        column=len(last_line[2]) + (1 if last_line[1] else previous.column),
        offset=previous.offset + len(previous.text),
        output_offset=previous.output_offset + len(block.output),
        before=previous.text[-200:],
        after=after,
    )


def handle_lines(lines: Iterable[str], handle: Callable[[Document], Handled]) -> Iterator[HandledSegment]:
    """Handle each line as a block of one document, without waiting for the next."""
    block, key_opening, key_lines = HandledSegment(Segment("")), "", 0
    for line in lines:
        segment = following_block(block, line)
        if key_lines:
            # Nothing in a line from the middle of a private key says what it is.
            segment.before, key_lines = key_opening, key_lines - 1
        for border in _KEY_BORDER.finditer(line):
            key_opening, key_lines = f"{border[0]}\n", _MOST_KEY_LINES if border[1] == "BEGIN" else 0
        block = handle(Document([segment], continues=segment.offset > 0)).only
        yield block


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    reader = TextReader(source, job.decoding)
    writer = TextWriter(sink, reader) if sink else None
    by_line = job.policy.line_buffered
    for block in (
        handle_lines(reader.lines(BLOCK), job.handle)
        if by_line
        else handle_blocks(reader.chunks(), job.handle)
    ):
        if writer:
            writer.write(block.output)
    job.note_encoding(reader.encoding or "utf-8", has_mark=bool(reader.mark))
    if writer:
        writer.flush()
