"""JSON Lines: each line is a document."""

import re
from typing import IO

from anonymizer.core.encoding import TextReader, TextWriter
from anonymizer.formats.common.job import Job
from anonymizer.formats.json.json_stream import handle_pieces
from anonymizer.formats.records.columns import SAMPLE_ROWS, read_ahead
from anonymizer.formats.records.json_syntax import MAX_RECORD, Piece, Splitter

# The first line of ordinary JSON that was saved under this format's name.
_OPENS_JSON = re.compile(r"[\[{]|\[\s*\{|\[\{.*\},")


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    reader = TextReader(source, job.decoding)
    writer = TextWriter(sink, reader) if sink else None
    first, lines = read_ahead(reader.lines(MAX_RECORD, any_ending=True), len, 1)
    if first and _OPENS_JSON.fullmatch(first[0].strip()):
        handle_pieces(Splitter(lines).pieces(), writer, job, by_line=False)
        return
    pieces = (
        Piece("record" if line.strip() else "between", line, number) for number, line in enumerate(lines, 1)
    )
    handle_pieces(pieces, writer, job, by_line=True, ahead=0 if job.policy.line_buffered else SAMPLE_ROWS)
