"""JSON: each element of a top-level array is a document, and so is any other top-level value that is not large."""

from typing import IO

from anonymizer.core.encoding import TextReader, TextWriter
from anonymizer.formats.common.job import Job
from anonymizer.formats.json.json_stream import handle_pieces
from anonymizer.formats.json.splitter import Splitter


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    reader = TextReader(source, job.decoding)
    handle_pieces(
        Splitter(reader.chunks()).pieces(), TextWriter(sink, reader) if sink else None, job, by_line=False
    )
