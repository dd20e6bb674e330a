"""The cells of a dump's rows. Their columns are judged as those of a CSV file are."""

import dataclasses
import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from anonymizer.core.documents import Segment
from anonymizer.detect.hints import label_for_field
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.runs import Run, text_of
from anonymizer.formats.layers.pieces import Packed, Sealed
from anonymizer.formats.machine.reading import Reading
from anonymizer.formats.machine.sql.fitting import fitted
from anonymizer.formats.machine.sql.literals import content_runs, escape_for
from anonymizer.formats.machine.sql.rows import Stretch, Table
from anonymizer.formats.machine.sql.schema import Declared, Schema
from anonymizer.formats.machine.sql.tokens import Token
from anonymizer.formats.records import shapes
from anonymizer.formats.records.columns import Column, Columns
from anonymizer.formats.records.keys import label_of_key
from anonymizer.formats.records.readers import HARMLESS, Reader, read_category, read_term, reader_for
from anonymizer.formats.records.survey import Head
from anonymizer.policy.holds import KEYS

_HEX = re.compile(r"(?:[Xx]'|0x|E?'\\{1,2}x|\\\\x)(?P<digits>(?:[\da-fA-F]{2})++)'?")
_LONGEST_DIGEST = 64
_KEY_LABELS = frozenset({"ID", "MEDICAL_RECORD", "EMAIL_ADDRESS", "USERNAME", "US_SSN"})
_DETAILS = "record field hint label action scan prose coded stands_for language key_of link".split()
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_TYPED = {"date": re.compile(r"\d{4}-\d\d-\d\d(?:[ T][\d:.+Z-]+)?"), "uuid": shapes.SHAPES["ID"]}
_DECLARED = "it is a declared key"
_SLACK = 200  # More than the tags of a text can add to its length, as a rule.
_UNFIT = (
    "where a replacement did not fit its column's type or length, it was cut, or became NULL, 0, *** or 1970-01-02; "
    "--mode surrogate keeps dates and numbers"
)


class _Cell(NamedTuple):
    place: int
    token_index: int
    start: int
    token: Token
    runs: list[Run]
    text: str
    stands_alone: bool


def _key_reader(key_of: tuple[str, str], joins: bool) -> Reader:
    """Both ends of a foreign key must share one fate, which can therefore rest on the value alone."""
    table, name = key_of
    if label_for_field(name) or label_of_key(table.removesuffix("s")):
        return reader_for("ID")
    return lambda value: HARMLESS if len(value) <= (3 if joins else 6) else "ID"


def _guessed(cell: _Cell, declared: Declared) -> Declared:
    """A dump of data alone declares nothing. What loads into the strictest type that the value fits loads into any."""
    is_bare = cell.token.kind in ("number", "copied")
    if is_bare and _NUMBER.fullmatch(cell.text) and not cell.text.startswith("0"):
        kind = "integer" if cell.text.isdecimal() else "number"
    else:
        kind = next((kind for kind, form in _TYPED.items() if form.fullmatch(cell.text)), "text")
    return dataclasses.replace(declared, kind=kind, bits=31, is_required=True)


class Cells:
    def __init__(self, job: Job, schema: Schema, *, mysql: bool, rewriting: bool) -> None:
        self._job, self._schema, self._mysql = job, schema, mysql
        self.columns = Columns(job, rewriting=rewriting)
        self._by_place: list[tuple[Column, Declared]] = []
        self._table = Table("", ())
        self._record = 0

    def _of(self, row: Stretch, text: str) -> list[_Cell]:
        """A cell's value is its first literal. Others, as in `to_date('…', 'YYYY')`, are read as any string is."""
        tokens, cells = row.tokens, []
        starts = [0, *accumulate(len(token.text) for token in tokens)]
        for place, indexes in enumerate(row.cells):
            for index in indexes:
                token = tokens[index]
                is_string = token.kind in ("string", "body") or (
                    token.kind == "quoted" and token.text[0] == '"'
                )
                if is_string or (token.kind in ("number", "copied") and token.text not in ("\\N", "")):
                    alone = len(indexes) == 1 or tokens[indexes[1]].text == ":"
                    runs = content_runs(text, starts[index], token, self._mysql, in_call=len(indexes) > 2)
                    cells.append(_Cell(place, index, starts[index], token, runs, text_of(runs), alone))
                    break
        return cells

    def begin(self, table: Table, sample: Sequence[Stretch]) -> None:
        """Judge the columns of the rows that follow."""
        values: list[list[str]] = [[] for _ in table.columns]
        for number, row in enumerate(sample):
            values += ([""] * number for _ in row.cells[len(values) :])
            found = {cell.place: cell.text for cell in self._of(row, "".join(t.text for t in row.tokens))}
            for place, column in enumerate(values):
                column.append(found.get(place, ""))
        prefix = f"{table.name}."
        if self.columns.needs_survey(prefix):
            heads = [
                Head(prefix + name, name, cells) for name, cells in zip(table.columns, values, strict=False)
            ]
            self.columns.survey(heads, prefix, table.name)
        self._record = self._record if table.name == self._table.name else 0
        self._table, self._by_place = table, []
        for cells in values:
            self._widen(cells)

    def _widen(self, sample: Sequence[str]) -> None:
        table, place = self._table, len(self._by_place)
        name = table.columns[place] if place < len(table.columns) else ""
        field, declared = (
            f"{table.name}.{name or f'column {place + 1}'}",
            self._schema.column(table.name, name),
        )
        is_known = self.columns.match_at(f"{table.name}.")
        if declared.key_of and declared.kind == "integer" and not is_known:
            read = _key_reader(declared.key_of, self._job.policy.needs_key)
            column = self.columns.fixed(field, name, read=read, reason=_DECLARED)
            if column.read is read:
                self._job.describe_field(field, "read as keys", holds=KEYS, reason=_DECLARED)
        elif declared.kind == "choice":
            column = self.columns.fixed(field, name, read=read_term, reason="its type lists its values")
        else:
            column = self.columns.get(field, name, sample, table.name)
        self._by_place.append((column, declared))

    def read(self, reading: Reading, row: Stretch) -> tuple[set[int], str | None]:
        """Gives the indexes of the tokens that were read, and whose row it is."""
        self._record += 1
        while len(self._by_place) < len(row.cells):
            self._widen(())
        cells, subject = self._of(row, reading.text), None
        segments = [self._segment(cell) for cell in cells]
        self.columns.relate(segments)
        for cell, segment in zip(cells, segments, strict=True):
            column, declared = self._by_place[cell.place]
            subject = cell.text.strip() if column.is_subject else subject
            if column.read and (digits := _HEX.fullmatch(cell.token.text)):
                self._bytes(reading, cell, digits, segment)
            else:
                self._value(reading, cell, segment, column, declared)
        return {cell.token_index for cell in cells}, subject

    def _segment(self, cell: _Cell) -> Segment:
        column, declared = self._by_place[cell.place]
        segment = column.segment(cell.text, self._record)
        if not column.read:
            return segment
        is_list = cell.text[:1] in "{[" and not shapes.TAG.match(cell.text)
        if column.dropped or (declared.kind == "date" and shapes.SHAPES["DATE_TIME"].fullmatch(cell.text)):
            if column.dropped or not shapes.NO_DATE.fullmatch(cell.text):
                segment.label, segment.scan, segment.coded = (
                    "ID" if column.dropped else "DATE_TIME",
                    True,
                    False,
                )
        elif declared.kind == "other" and is_list:
            segment.label, segment.scan, segment.coded = None, True, False
        elif declared.kind == "unknown" and not segment.label and read_category(cell.text) is not None:
            segment.coded = True
        is_uuid = declared.kind == "uuid" or (len(cell.text) == 36 and _TYPED["uuid"].fullmatch(cell.text))
        segment.link = "uuid" if is_uuid and not column.dropped else None
        segment.prose &= declared.kind == "text" and cell.token.kind != "number"
        return segment

    def _value(
        self, reading: Reading, cell: _Cell, segment: Segment, column: Column, declared: Declared
    ) -> None:
        token, end = cell.token, cell.start + len(cell.token.text)
        if not segment.scan:
            return reading.skip(cell.start, end)
        details: dict[str, Any] = {name: getattr(segment, name) for name in _DETAILS}
        may_overflow = 0 < declared.length < len(cell.text) + _SLACK
        is_free = declared.kind in ("text", "other", "bytes") and not (may_overflow or declared.is_unique)
        if is_free and not segment.label and token.kind != "number":
            return reading.add(cell.runs, details)
        if not self._schema.names(self._table.name):
            declared = _guessed(cell, declared)
        is_key = column.holds == KEYS or segment.label in _KEY_LABELS
        if not cell.stands_alone:
            declared = dataclasses.replace(declared, is_required=True)
        opening, closing = cell.runs[0].start - cell.start, cell.runs[-1].end - cell.start

        def encode(new: str) -> str:
            is_dropped = column.dropped and not declared.is_required
            value = None if is_dropped else fitted(new, cell.text, declared, is_key, self._job.pseudonym)
            if value != new and not is_key:
                self._job.count("values changed to fit their column")
                self._job.warn(_UNFIT)
            if value is None:
                return "\\N" if token.kind == "copied" else "NULL"
            spelt = escape_for(token, self._mysql)(value)
            if token.kind == "number":
                return spelt if _NUMBER.fullmatch(value) else f"'{spelt}'"
            return token.text[:opening] + spelt + token.text[closing:]

        reading.seal(Sealed(cell.start, end, cell.text, encode, details))

    def _bytes(self, reading: Reading, cell: _Cell, digits: re.Match[str], segment: Segment) -> None:
        """Text is scanned, a digest or key is replaced where its column says so, and anything longer is a file."""
        data = bytes.fromhex(digits["digits"])
        start, end = (cell.start + edge for edge in digits.span("digits"))
        text = data.decode("utf-8", "replace")
        details = {name: getattr(segment, name) for name in ("record", "field", "hint", "label", "action")}
        if "\ufffd" not in text and "".join(text.split()).isprintable():
            reading.seal(Sealed(start, end, text, lambda new: new.encode().hex(), details))
        elif len(data) > _LONGEST_DIGEST:
            reading.pack(Packed(start, end, "binary value", data, lambda new: new.hex() or "00"))
        else:
            code = (2 * self._job.pseudonym(data.hex()))[: end - start]
            details |= {"coded": not segment.label, "prose": False}
            reading.seal(Sealed(start, end, data.hex(), lambda _: code, details))
