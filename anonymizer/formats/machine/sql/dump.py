"""A dump is one text, of which each row is a document."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import IO

from anonymizer.core.documents import Document, HandledSegment, Segment
from anonymizer.core.encoding import TextReader
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.text import CONTEXT, following_block
from anonymizer.formats.machine.reading import Reading, write_texts
from anonymizer.formats.machine.sql.cells import Cells
from anonymizer.formats.machine.sql.rows import Dump, Stretch, Table
from anonymizer.formats.machine.sql.schema import Schema
from anonymizer.formats.machine.sql.statements import read_statements
from anonymizer.formats.machine.sql.tokens import Scanner, is_mysql
from anonymizer.formats.records.columns import read_ahead

_TAIL = 4 << 20
_LATE_CONSTRAINT = re.compile(r"^(?:ALTER TABLE|CREATE UNIQUE INDEX) [^;]{1,4000};", re.MULTILINE)
_BROKEN = "some lines are not valid SQL, or are COPY in another layout, so they were scanned as plain text"


def _look_at_the_end(source: IO[bytes], schema: Schema) -> None:
    """pg_dump and phpMyAdmin declare keys after the rows. A pipe cannot be read ahead."""
    if source.seekable():
        start = source.tell()
        source.seek(max(start, source.seek(0, 2) - _TAIL))
        for statement in _LATE_CONSTRAINT.findall(source.read().decode("utf-8", "replace")):
            schema.learn(statement)
        source.seek(start)


def _judged(stretches: Iterator[Stretch], cells: Cells) -> Iterator[Stretch]:
    """A comment between two rows belongs to their table, so that it does not cut the sample short."""
    last: Table | None = None

    def table_of(stretch: Stretch) -> Table | None:
        nonlocal last
        return (last := stretch.table or last)

    for table, group in groupby(stretches, table_of):
        sample, everything = read_ahead(group, lambda row: sum(len(token.text) for token in row.tokens))
        if table:
            cells.begin(table, [row for row in sample if row.table])
        yield from everything


def _outputs(reader: TextReader, schema: Schema, job: Job, rewriting: bool) -> Iterator[str]:
    first, chunks = read_ahead(reader.chunks(), len, 2)
    mysql = is_mysql("".join(first)[: 10 * CONTEXT])
    cells = Cells(job, schema, mysql=mysql, rewriting=rewriting)
    block, follows_statements = HandledSegment(Segment("")), False
    for stretch in _judged(Dump(Scanner(chunks, mysql=mysql), schema).stretches(), cells):
        reading = Reading("".join(token.text for token in stretch.tokens))
        taken, subject = cells.read(reading, stretch) if stretch.table else (set(), None)
        read_statements(reading, stretch.tokens, taken, mysql)
        if any(token.kind == "plain" for token in stretch.tokens):
            job.warn(_BROKEN)
        if reading.text:
            segment, pieces = following_block(block, reading.text), reading.pieces()
            continues = follows_statements and not stretch.table
            document = Document([segment], subject, continues, layer=lambda _, pieces=pieces: pieces)
            block, follows_statements = job.handle(document).only, not stretch.table
            yield block.output
    cells.columns.warn_of_unused_rules()


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    schema = Schema()
    _look_at_the_end(source, schema)
    reader = TextReader(source, job.decoding)
    write_texts(_outputs(reader, schema, job, sink is not None), reader, sink, job)
