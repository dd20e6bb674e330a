"""Plain text, in blocks."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import IO

from anonymizer.core.documents import Document, Handled, HandledSegment, Segment
from anonymizer.core.encoding import TextReader, TextWriter
from anonymizer.formats.common.job import Job

BLOCK = 500_000
CONTEXT = 4_000
LONGEST_EMBEDDED = 32_000_000
_BASE64 = re.compile(r"[A-Za-z0-9+/]*+(?:\r?\n[A-Za-z0-9+/]{60,76}+)*+(?:\r?\n[A-Za-z0-9+/]*+)?")
_BASE64_END = re.compile(r"[^A-Za-z0-9+/=\r\n]|\n\r?\n")
_KEY_BORDER = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_MOST_KEY_LINES = 200


def _cut(text: str) -> int:
    """The best place to end a block. It depends on the text alone, not on how the text arrived."""
    for separator in ("\n\n", "\r\n\r\n", "\n", ". ", " "):
        if (position := text.rfind(separator, BLOCK // 2, BLOCK)) >= 0:
            return position + len(separator)
    return BLOCK


def _is_in_base64(text: str, position: int) -> bool:
    around = text[max(position - 300, 0) : position + 4]
    return bool(_BASE64.fullmatch(around)) and around.lower() != around != around.upper()


def _filled(text: str, chunks: Iterator[str], length: int) -> tuple[str, bool]:
    """The text with chunks added until it is longer than this, and whether they ran out first."""
    parts, missing = [text], length - len(text)
    while missing >= 0 and (chunk := next(chunks, None)) is not None:
        parts.append(chunk)
        missing -= len(chunk)
    return "".join(parts), missing >= 0


def handle_blocks(
    chunks: Iterable[str], handle: Callable[[Document], Handled], subject: str | None = None
) -> Iterator[HandledSegment]:
    """Handle a text of any length as one document, and yield its blocks."""
    pending, source, ended = "", iter(chunks), False
    block = HandledSegment(Segment(""))
    first = True
    while pending or not ended:
        pending, ended = _filled(pending, source, BLOCK + CONTEXT)
        if not pending:
            return
        cut = _cut(pending) if len(pending) > BLOCK + CONTEXT else len(pending)
        if cut < len(pending) and _is_in_base64(pending, cut):
            # An embedded file must be read whole.
            start = cut
            while not (end := _BASE64_END.search(pending, start, cut + LONGEST_EMBEDDED)):
                if ended or len(pending) > cut + LONGEST_EMBEDDED:
                    break
                start = len(pending) - 2
                pending, ended = _filled(pending, source, 2 * len(pending))
            cut = end.start() + 1 if end else min(len(pending), cut + LONGEST_EMBEDDED)
            pending, ended = _filled(pending, source, cut + CONTEXT)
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
