"""HL7 v2: each message is a document, and a field's position says what it holds."""

import re
from collections.abc import Iterable, Iterator
from typing import IO

from anonymizer.core.documents import Document, Handled, Segment
from anonymizer.core.encoding import TextReader, TextWriter
from anonymizer.core.errors import InputError
from anonymizer.detect.hints import label_for_field, meaning_of_field
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.members import Members
from anonymizer.formats.common.runs import Patch, Run, apply_patches, decoded_runs, spread, text_of
from anonymizer.formats.health.hl7_fields import CODED, COMPONENTS, FIELD_TYPES
from anonymizer.formats.records import shapes
from anonymizer.formats.records.columns import Column, Columns
from anonymizer.formats.records.readers import (
    HARMLESS,
    Reader,
    birth_year_reader,
    read_age,
    read_amount,
    read_any,
    read_category,
)
from anonymizer.formats.records.typed_values import NewText, read_attachment, year_in_place_of

MAX_MESSAGE = 100_000_000
_FRAMING = "\x0b\x1c\x1a\ufeff \t\r\n"  # With the bytes that MLLP puts around a message.
_HEADERS = ("MSH", "FHS", "BHS")
_HEADER = re.compile(r"(?:MSH|FHS|BHS)([^\w\s])([^\w\s]{2,5}?)(?:\1|\Z)")
_NAME = re.compile(r"[A-Z][A-Z0-9]{2}")
_DATE = re.compile(
    r"((?:1[89]|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]))(?:\d\d){0,3}(?:\.\d{1,4})?(?:[+-]\d{4})?"
)
_MONTH = re.compile(r"(\d{6})")
_CODE = re.compile(r"[A-Z]{1,3}|[A-Z]\d\d|HL7\d{4}|ISO|LN|SCT|UCUM")
_ANY_CODE = re.compile(r"[^\s@]{1,24}")


def _as_date(value: str) -> str:
    return "DATE_TIME"


def _read_other(value: str) -> str | None:
    return HARMLESS if _CODE.fullmatch(value) else read_any(value)


def _read_code(value: str) -> str | None:
    return (
        HARMLESS
        if _ANY_CODE.fullmatch(value) and not (value.isalpha() and value.istitle())
        else read_category(value)
    )


def _messages(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    message: list[str] = []
    first, size = 1, 0
    for number, line in enumerate(lines, 1):
        if message and line.lstrip(_FRAMING).startswith((*_HEADERS, "BTS", "FTS")):
            yield first, message
            message, first, size = [], number, 0
        message.append(line)
        if (size := size + len(line)) > MAX_MESSAGE:
            raise InputError(
                f"line {first}: a message is over the limit of {MAX_MESSAGE:,} characters; split it"
            )
    if message:
        yield first, message


class _Syntax:
    """The separators that a header declares."""

    def __init__(self, field: str = "|", others: str = "^~\\&") -> None:
        self.field = field
        self.component, self.repetition, self.escape, self.subcomponent = list(others.ljust(4, "\0")[:4])
        self._letters = dict(zip("FSRET", field + others, strict=False))
        escape = re.escape(self.escape)
        self._sequence = re.compile(
            rf"{escape}(?:[FSRETHN]|X(?:[0-9A-Fa-f]{{2}})+|\.[a-z]{{2}} ?[-+]?\d*){escape}"
        )
        self._spelling = str.maketrans(
            {chr(code): f"{self.escape}X{code:02X}{self.escape}" for code in range(32) if code != 9}
            | {mark: f"{self.escape}{letter}{self.escape}" for letter, mark in self._letters.items()}
            | {"\r": " ", "\n": " "}
        )

    def spell(self, text: str) -> str:
        return text.translate(self._spelling)

    def _decoded(self, sequence: str) -> str:
        if sequence[1] == "X":
            data = bytes.fromhex(sequence[2:-1])
            text = data.decode("utf-8", "replace")
            return data.decode("latin-1") if "\ufffd" in text else text
        return "\n" if sequence[1] == "." else self._letters.get(sequence[1], "")

    def runs(self, source: str, start: int, end: int) -> list[Run]:
        return decoded_runs(source, start, end, self._sequence, self._decoded, self.spell)


def _split(text: str, start: int, separator: str) -> Iterator[tuple[int, int, str]]:
    """The parts that are not empty, each with its number from 1 and its offset."""
    for number, part in enumerate(text.split(separator), 1):
        if part:
            yield number, start, part
        start += len(part) + 1


class _Message:
    def __init__(
        self, source: str, record: int, syntax: _Syntax, columns: Columns, members: Members, job: Job
    ) -> None:
        self._source, self._record, self._syntax = source, record, syntax
        self._columns, self._members, self._job = columns, members, job
        self.document = Document([], origin=self)
        self._passages: list[tuple[Segment, list[Run]]] = []
        self._rewritten: list[tuple[int, int, NewText]] = []
        self._line = self._line_start = 0

    def read_segment(self, text: str, start: int, line: int) -> None:
        self._line, self._line_start = line, start
        name, syntax = text[:3], self._syntax
        fields = text.split(syntax.field)
        for count, offset, field in _split(text, start, syntax.field):
            # In a header the separator itself is field 1, and field 2 lists the others.
            position = count if name in _HEADERS else count - 1
            if position < (3 if name in _HEADERS else 1):
                continue
            kind, hint, path = FIELD_TYPES.get((name, position), ""), None, f"{name}.{position}"
            if (name, position) == ("OBX", 5):
                kind, hint = fields[2] or "TX", [*fields[3].split(syntax.component), ""][1] or None
            if self._columns.drops(path):
                self._rewritten.append((offset, offset + len(field), _removed))
            for _, begin, repetition in _split(field, offset, syntax.repetition):
                self._read_field(repetition, begin, path, kind, hint)

    def _read_field(self, text: str, start: int, path: str, kind: str, hint: str | None) -> None:
        syntax = self._syntax
        if kind in ("TX", "FT", "ST"):
            # Senders seldom escape the & or ^ in a note, so it is read whole.
            self._add(start, text, self._columns.fixed(path, None, label_for_field(hint or "")), hint)
            return
        parts = text.split(syntax.component)
        for number, offset, component in _split(text, start, syntax.component):
            field = f"{path}.{number}" if len(parts) > 1 or kind in COMPONENTS else path
            if (
                kind == "ED"
                and number == 5
                and self._read_data(offset, parts, self._columns.fixed(field, None))
            ):
                continue
            for sub, begin, value in _split(component, offset, syntax.subcomponent):
                label, read = _meaning(kind, number, sub, value)
                if kind == "NM" and hint and meaning_of_field(hint) == ("AGE", False):
                    read = read_age
                if kind == "BIRTH" and birth_year_reader(lambda _: None, self._job.policy)(value):
                    self._read_date(
                        begin, value, value, self._columns.fixed(field, None, None, _as_date), kind
                    )
                    continue
                date = _DATE.fullmatch(value) or (
                    _MONTH.fullmatch(value) if kind in ("BIRTH", "DT") else None
                )
                if date and not label and read is _read_other:
                    self._read_date(
                        begin, value, date[1], self._columns.fixed(field, None, "DATE_TIME"), kind
                    )
                else:
                    segment = self._add(begin, value, self._columns.fixed(field, None, label, read), hint)
                    if label == "PHONE_NUMBER" and segment.prose is False and value.isdecimal():
                        segment.label, segment.scan = label, True  # An area code or an extension.
                    if field == "PID.3.1" and not self._job.policy.subject_field:
                        self.document.subject = self.document.subject or value

    def _segment(self, start: int, text: str, column: Column) -> Segment:
        segment = column.segment(text, self._record, self._line, start - self._line_start + 1)
        if column.is_subject:
            self.document.subject = self.document.subject or text
        self.document.segments.append(segment)
        return segment

    def _add(self, start: int, spelt: str, column: Column, hint: str | None) -> Segment:
        runs = self._syntax.runs(self._source, start, start + len(spelt))
        segment = self._segment(start, text_of(runs), column)
        segment.hint = hint
        if column.dropped:
            self._rewritten.append((start, start + len(spelt), _removed))
        else:
            self._passages.append((segment, runs))
        return segment

    def _read_date(self, start: int, value: str, day: str, column: Column, kind: str) -> None:
        segment = self._segment(start, day, column)
        segment.hint = "birth date" if kind == "BIRTH" else None

        def output(handled: Handled) -> str | None:
            result = handled[segment]
            if column.dropped:
                return None
            if not result.edits or (len(day) < len(value) and self._job.policy.keep_timestamps):
                return value
            digits = result.output.replace("-", "")
            if digits.isdecimal() and len(digits) == len(day):
                return digits + value[len(day) :]
            return year_in_place_of(result, self._job, birth=kind == "BIRTH")

        self._rewritten.append((start, start + len(value), output))

    def _read_data(self, start: int, parts: list[str], column: Column) -> bool:
        """Encapsulated data, unless it is plain text that is not encoded at all."""
        family, subtype, encoding, data = (part.lower() for part in parts[1:5])
        if column.read is None or encoding == "a":
            return False
        new_data: NewText = _removed
        if encoding != "base64":
            self._members.drop("it is not encoded as Base64")
        elif not column.dropped:
            family = {"im": "image", "ap": "application", "tx": "text", "": "application"}.get(family, family)
            is_text = family == "text" and subtype in ("", "txt", "text")
            media_type = "text/plain" if is_text else f"{family}/{subtype}"
            new_data = read_attachment(
                parts[4], media_type, lambda text: self._segment(start, text, column), self._members
            )
        self._rewritten.append((start, start + len(data), new_data))
        return True

    def share_labels(self) -> None:
        """A site's own Z segments repeat what the standard ones hold."""
        segments = self.document.segments
        labels = {s.text.casefold(): s.label for s in segments if s.label and len(s.text) > 2}
        for segment in segments:
            label = None if segment.label else labels.get(segment.text.casefold())
            # Elsewhere a code or a number may equal an identifier by chance.
            is_suspect = not segment.prose and (label == "PERSON" or (segment.field or "").startswith("Z"))
            if label and (segment.scan or is_suspect):
                segment.label, segment.scan = label, True

    def output(self, handled: Handled) -> str:
        patches: list[Patch] = [(start, end, new(handled) or "") for start, end, new in self._rewritten]
        for segment, runs in self._passages:
            if edits := handled[segment].edits:
                patches += spread(runs, ((edit.start, edit.end, edit.replacement) for edit in edits))
        return apply_patches(self._source, patches)


def _removed(handled: Handled) -> None:
    return None


def _meaning(kind: str, number: int, sub: int, value: str) -> tuple[str | None, Reader]:
    label = COMPONENTS.get(kind, {}).get(number)
    if kind == "NDL" and number == 1:
        label = COMPONENTS["XCN"].get(sub)
    elif label == "ORGANIZATION" and sub > 1:
        label = COMPONENTS["HD"].get(sub)
    elif label == "PHONE_NUMBER" and "@" in value:
        label = "EMAIL_ADDRESS"
    if kind in CODED:
        return None, read_category if number in (2, 5, 9) else _read_code
    if kind in ("NM", "SN"):
        return None, read_amount
    if kind == "BIRTH" and shapes.SHAPES["DATE_TIME"].fullmatch(value):
        label = "DATE_TIME"
    return label, read_any if label else _read_other


def _documents(lines: Iterable[str], columns: Columns, members: Members, job: Job) -> Iterator[Document]:
    syntax, record = _Syntax(), 0
    for first, segments in _messages(lines):
        bodies = [line.strip(_FRAMING) for line in segments]
        record += bodies[0].startswith("MSH")
        if header := _HEADER.match(bodies[0]):
            syntax = _Syntax(header[1], header[2])
        bad = next(
            (
                n
                for n, body in enumerate(bodies)
                if body and not (_NAME.fullmatch(body[:3]) and body[3:4] in ("", syntax.field))
            ),
            None,
        )
        if bad is None and any(bodies) and not header and not bodies[0].startswith(("BTS", "FTS")):
            job.reject_record(f"line {first}: a message must begin with a sound MSH segment; mend it")
        elif bad is not None:
            job.reject_record(
                f"message {max(record, 1)} (line {first + bad}): not an HL7 segment; "
                "look for a line break inside a field, or use --on-error skip"
            )
        else:
            message, offset = _Message("".join(segments), max(record, 1), syntax, columns, members, job), 0
            for number, (line, body) in enumerate(zip(segments, bodies, strict=True), first):
                if body:
                    message.read_segment(body, offset + line.index(body), number)
                offset += len(line)
            message.share_labels()
            yield message.document


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    reader = TextReader(source)
    writer = TextWriter(sink, reader) if sink else None
    columns = Columns(job, rewriting=sink is not None)
    members = Members(job, "attachment", rewrite=sink is not None)
    for handled in job.handle_each(
        _documents(reader.lines(MAX_MESSAGE, any_ending=True), columns, members, job)
    ):
        if writer:
            writer.write(handled.document.origin.output(handled))
    members.finish()
    columns.warn_of_unused_rules()
    if writer:
        writer.flush()
