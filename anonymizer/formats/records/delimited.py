"""CSV and TSV: each row is a document."""

from collections.abc import Iterator
from typing import IO

from anonymizer.core.csv_syntax import (
    MAX_ROW,
    SEPARATOR_LINE,
    Dialect,
    Row,
    becomes_formula,
    sniff,
)
from anonymizer.core.documents import Document, Handled
from anonymizer.core.encoding import TextReader, TextWriter
from anonymizer.formats.common.job import Job
from anonymizer.formats.records.columns import Columns, read_ahead
from anonymizer.formats.records.table import Table, count_field_names, handle_rows

_SNIFFED_LINES = 500


def is_table(start: str) -> bool:
    """For a pipe: a header that names fields, above rows of the same width."""
    lines = start.splitlines(keepends=True)[:20]
    if len(lines) < 2 or len(lines[0]) > 2000 or ", " in lines[0] or ": " in lines[0]:
        return False
    rows = [row.cells for row in sniff(lines, None, ",", count_field_names).rows(lines) if row.cells != [""]]
    # The last row may have been cut short.
    whole = rows[: max(2, len(rows) - 1)]
    return len(rows) > 1 and count_field_names(rows[0]) > 1 and len(set(map(len, whole))) == 1


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    reader = TextReader(source, job.decoding)
    writer = TextWriter(sink, reader) if sink else None
    first_lines, lines = read_ahead(reader.lines(MAX_ROW, any_ending=True), len, _SNIFFED_LINES)
    declared = SEPARATOR_LINE.fullmatch(first_lines[0]) if first_lines else None
    preamble = next(lines) if declared else ""
    preferred = "\t" if job.name.lower().endswith((".tsv", ".tab")) or job.policy.format == "tsv" else ","
    dialect = sniff(
        first_lines[bool(declared) :], declared[1] if declared else None, preferred, count_field_names
    )
    sample, rows = read_ahead(dialect.rows(lines, 1 + bool(declared)), lambda row: sum(map(len, row.cells)))
    columns = Columns(job, rewriting=sink is not None)
    table = Table([row.cells for row in sample if not row.problem], columns, job)
    documents = _documents(rows, table, job)
    if writer and preamble:
        writer.write(preamble)
    for handled in handle_rows(documents, table, job, leave_out=lambda row: None):
        if writer:
            writer.write(_written(handled, dialect, job))
    columns.warn_of_unused_rules()
    if writer:
        writer.flush()


def _documents(rows: Iterator[Row], table: Table, job: Job) -> Iterator[Document]:
    for row in rows:
        overflows = not row.problem and table.overflows(row.cells)
        if overflows and table.dropped:
            row.problem = f"expected {table.width} columns and found {len(row.cells)}, so none can be dropped"
        if row.problem:
            table.record += 1
            job.reject_record(
                f"row {table.record} (line {row.line}): {row.problem}; mend its quotes, or use --on-error skip"
            )
            continue
        if overflows:
            job.count("rows longer than the header, scanned whole")
        document = table.document(row.cells, row.line, misaligned=overflows)
        document.origin = row, () if table.in_titles else table.dropped
        yield document


def _written(handled: Handled, dialect: Dialect, job: Job) -> str:
    row, dropped = handled.document.origin
    cells = []
    for n, (segment, spelt) in enumerate(zip(handled, row.spelt, strict=True)):
        if n in dropped:
            continue
        if segment.edits:
            text = segment.output
            if becomes_formula(text, segment.text):
                text = "'" + text
                job.count("cells given a leading apostrophe, so as not to become formulas")
            spelt = dialect.spell(text, segment.text, spelt)
        cells.append(spelt)
    # A row of one empty cell would read as no row at all.
    line = dialect.delimiter.join(cells) or (dialect.quote * 2 if row.spelt != [""] else "")
    return f"{line}{row.ending}"
