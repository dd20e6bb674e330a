"""Rows of text as documents: finds the header among titles, and gives each column its treatment."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from anonymizer.core.documents import Document, Handled, Segment
from anonymizer.detect.hints import label_for_field, meaning_of_field
from anonymizer.formats.common.fields import field_matches
from anonymizer.formats.common.job import Job
from anonymizer.formats.records import shapes
from anonymizer.formats.records.chat import is_conversation
from anonymizer.formats.records.columns import Column, Columns, LeaveOut
from anonymizer.formats.records.field_names import header_segments, name_segment
from anonymizer.formats.records.readers import reader_for
from anonymizer.formats.records.survey import Head
from anonymizer.policy import Policy

_MOST_TITLE_ROWS = 30
Row = Sequence[str]


def _filled(row: Row) -> list[str]:
    return [value for cell in row if (value := cell.strip())]


def _is_value(cell: str) -> bool:
    return bool(
        len(cell) > 200
        or shapes.AMOUNT.fullmatch(cell)
        or shapes.shape_of(cell)
        or shapes.TAG.search(cell)
        or sum(map(str.isdigit, cell)) > 4
    )


def count_field_names(row: Row, named: Sequence[str] = ()) -> int:
    return sum(
        any(field_matches(name, cell) for name in named)
        or (
            len(cell) < 50
            and cell.count(" ") < 5
            and meaning_of_field(cell) is not None
            and not _is_value(cell)
        )
        for cell in _filled(row)
    )


def _is_header(row: Row, names: int) -> bool:
    cells = _filled(row)
    values = sum(_is_value(cell) and not shapes.YEAR.fullmatch(cell) for cell in cells)
    if names:
        return names > values or (names > 1 and names * 2 > values)
    return not any(_is_value(cell) or shapes.is_evidently(cell) or cell.count(" ") > 7 for cell in cells)


def find_header(rows: Sequence[Row], policy: Policy) -> tuple[int, bool]:
    """The index of the table's first row, and whether that row is a header. Rows above it are titles."""
    named = [*policy.only_fields, *policy.fields, *policy.subject_fields]
    sizes = [len(_filled(row)) for row in rows]
    common = Counter(size for size in sizes if size > 1) or Counter([1])
    usual = max(common, key=lambda size: (common[size], size))
    top = [n for n, size in enumerate(sizes) if size][:_MOST_TITLE_ROWS]
    names = {n: count_field_names(rows[n], named) for n in top}
    # One column, whose values hold the delimiter here and there.
    is_narrow = sum(len(rows[n]) == 1 for n in top) > len(top) / 2 + 1
    if is_narrow and len(rows[top[0]]) == 1 and names[top[0]] == max(names.values()) == 1:
        return top[0], True
    wide = [n for n in top if sizes[n] >= min(usual, max(2, usual * 0.6)) or names[n] > 1]
    if not wide:
        return 0, False
    first = wide[0]
    # A block such as "Exported by, Jo" or a band of group titles can be as wide as the table.
    for n in wide[1:6]:
        if (
            names[n] > max(names[first], 1)
            and sizes[n] >= sizes[first]
            and not any(map(_is_value, _filled(rows[n])))
        ):
            first = n
    return first, _is_header(rows[first], names[first])


def _is_form(rows: Sequence[Row]) -> bool:
    """Two columns, with the names of the fields down the first."""
    pairs = [cells for row in rows if len(cells := _filled(row)) > 1]
    if not pairs or (label_for_field(pairs[0][1]) and not _is_value(pairs[0][1])):
        return False
    names = (cells[0] for cells in pairs if len(cells[0]) < 50 and not shapes.TAG.search(cells[0]))
    labels = set(filter(label_for_field, names))
    return all(len(cells) == 2 for cells in pairs) and len(labels) > 1 and len(labels) * 3 >= len(pairs)


class Table:
    """Give it every row in order, beginning with the sample. A document has a segment for each cell."""

    def __init__(self, sample: Sequence[Row], columns: Columns, job: Job, prefix: str = "") -> None:
        self._columns, self._prefix = columns, prefix
        self._index, self.record = -1, 0
        self._form = _is_form(sample)
        self._start, has_header = (0, False) if self._form else find_header(sample, job.policy)
        self._header = list(sample[self._start]) if has_header else None
        self.is_chat = is_conversation([self._header or ()], job.policy) and not job.policy.quasi
        body = sample[self._start + has_header :]
        self.width = len(self._header) if self._header else max(map(len, body), default=0)
        self._body = [row for row in body if list(row) != self._header]
        self._by_field: dict[str, Column] = {}
        self.columns: list[Column] = []
        if not self._form:
            if self._header:
                names = [name.strip() for name in self._header]
                once = sorted({name: n for n, name in reversed([*enumerate(names)]) if name}.values())
                columns.survey([Head(prefix + names[n], names[n], self._values(n)) for n in once], prefix)
            self._widen(self.width)
        self.dropped = frozenset(n for n, column in enumerate(self.columns) if column.dropped)

    def _values(self, n: int) -> list[str]:
        return [row[n] for row in self._body if n < len(row)]

    def _widen(self, width: int) -> None:
        for n in range(len(self.columns), width):
            name = self._header[n].strip() if self._header and n < len(self._header) else ""
            field = self._prefix + (name or f"column {n + 1}")
            if field in self._by_field:
                # Still below the shared name, so that --field and the policy reach both.
                field = f"{field}[{n + 1}]"
            values = self._values(n)
            if name or any(values) or self._index >= 0:
                self.columns.append(self._columns.get(field, name, values))
            else:
                self.columns.append(self._columns.fixed(field, None, reason="it is empty"))
            self._by_field[field] = self.columns[-1]

    def column_of(self, segment: Segment) -> Column | None:
        """None for a title or a header."""
        return self._by_field.get(segment.field or "")

    @property
    def in_titles(self) -> bool:
        """Whether the row last given lies above the table."""
        return self._index < self._start

    def overflows(self, row: Row) -> bool:
        return self._header is not None and len(row) > self.width and bool(_filled(row[self.width :]))

    def document(self, row: Row, line: int, *, misaligned: bool = False) -> Document:
        """In a `misaligned` row any cell may belong to another column, so none is copied unscanned."""
        self._index += 1
        if self.in_titles:
            return Document([_title(row, n, line) for n in range(len(row))])
        if row == self._header:
            return Document(header_segments(row, line, is_known=bool(self._columns.match_at(self._prefix))))
        if len(row) < 2 and not _filled(row):
            return Document([Segment(cell, scan=False) for cell in row])
        self.record += 1
        if self._form:
            return self._form_row(row, line)
        if len(row) > len(self.columns):
            self._widen(len(row))
        document = Document([])
        realigned = self._realigned(row) if misaligned else None
        for n, (cell, column) in enumerate(zip(row, realigned or self.columns, strict=False), 1):
            segment = column.segment(cell, self.record, line, n)
            if misaligned and not (column.read and (realigned or n == 1)):
                segment.scan, segment.coded = True, False
            document.segments.append(segment)
            if column.is_subject and not (realigned and n > 1 and realigned[n - 2] is column):
                document.subject = cell.strip() or None
        self._columns.relate(document.segments)
        return document

    def _realigned(self, row: Row) -> list[Column] | None:
        """Each cell's column, where the cells too many are just those that begin with a space, as after a comma."""
        places = list(accumulate((not cell.startswith(" ") for cell in row[1:]), initial=0))
        return [self.columns[n] for n in places] if places[-1] == self.width - 1 else None

    def _form_row(self, row: Row, line: int) -> Document:
        """A form is one document, since its rows speak of one person."""
        document, key = Document([], continues=self.record > 1), ""
        for n, cell in enumerate(row, 1):
            if key and cell.strip():
                column = self._by_field[self._prefix + key] = self._columns.get(
                    self._prefix + key, key, [cell]
                )
                segment = column.segment(cell, self.record, line, n)
                if column.dropped:
                    segment.label, segment.scan = segment.label or "ID", True
            else:
                segment = name_segment(cell, None, self.record, line, n)
                key = key or cell.strip(" :")
            document.segments.append(segment)
        return document

    @property
    def is_form(self) -> bool:
        return self._form

    def handle_each(self, rows: Iterable[Document], leave_out: LeaveOut) -> Iterator[Handled]:
        return self._columns.handle_each(rows, self._prefix, leave_out)


def handle_rows(
    documents: Iterable[Document], table: Table, job: Job, leave_out: LeaveOut
) -> Iterator[Handled]:
    """The rows of a form or a chat depend on one another, so they cannot be shared among workers."""
    if table.is_chat:
        return (job.handle(dataclasses.replace(row, continues=n > 0)) for n, row in enumerate(documents))
    return map(job.handle, documents) if table.is_form else table.handle_each(documents, leave_out)


def _title(row: Row, n: int, line: int) -> Segment:
    """In "Patient:, June Park", one cell says what the next is."""
    segment = name_segment(row[n], None, None, line, n + 1)
    before = row[n - 1].strip() if n else ""
    if before and row[n].strip() and len(before) < 50:
        segment.hint = before
        if (label := label_for_field(before)) and not meaning_of_field(row[n]):
            segment.label, segment.scan = reader_for(label)(row[n].strip()) or None, True
    return segment
