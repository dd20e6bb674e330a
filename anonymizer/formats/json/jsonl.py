"""JSON Lines: each line is a document."""

import re
from collections.abc import Iterable
from typing import IO

from anonymizer.core.encoding import TextReader, TextWriter
from anonymizer.core.streams import peek
from anonymizer.formats.common.job import Job
from anonymizer.formats.json import json_file
from anonymizer.formats.json.json_stream import handle_pieces
from anonymizer.formats.json.splitter import LARGE, MAX_RECORD, Splitter
from anonymizer.formats.records.columns import SAMPLE_ROWS, read_ahead
from anonymizer.formats.records.json_syntax import Piece

# The first line of ordinary JSON that was saved under this format's name.
_OPENS_JSON = re.compile(r"[\[{]|\[\s*\{|\[\{.*\},")


def _pieces(line: str, number: int) -> Iterable[Piece]:
    if len(line) > LARGE:
        return Splitter([line], number).pieces()
    return [Piece("record" if line.strip() else "between", line, number)]


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    # JSON without line breaks looks like one endless line.
    for size in () if job.policy.line_buffered else (4096, LARGE):
        head, source = peek(source, size)
        if len(head) < size or b"\n" in head or b"\r" in head:
            break
        if size == LARGE:
            json_file.process(source, sink, job)
            return
    reader = TextReader(source, job.decoding)
    writer = TextWriter(sink, reader) if sink else None
    first, lines = read_ahead(reader.lines(MAX_RECORD, any_ending=True), len, 1)
    if first and _OPENS_JSON.fullmatch(first[0].strip()):
        handle_pieces(Splitter(lines).pieces(), writer, job, by_line=False)
        return
    pieces = (piece for number, line in enumerate(lines, 1) for piece in _pieces(line, number))
    handle_pieces(pieces, writer, job, by_line=True, ahead=0 if job.policy.line_buffered else SAMPLE_ROWS)
