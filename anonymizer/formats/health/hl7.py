"""HL7 v2: each message is a document, and a field's data type says what it holds."""

import re
from collections.abc import Iterable, Iterator
from typing import IO

from anonymizer.core.documents import Document, Handled, Segment
from anonymizer.core.encoding import Decoding, TextReader, TextWriter, decode
from anonymizer.core.errors import InputError
from anonymizer.core.streams import peek
from anonymizer.core.whose import PERSON, Whose
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.members import Members
from anonymizer.formats.common.runs import Patch, Run, apply_patches, decoded_runs, gap, spread, text_of
from anonymizer.formats.health import terms
from anonymizer.formats.health.hl7_values import DATES, Question, Value, field_type, split, values
from anonymizer.formats.health.times import read_time
from anonymizer.formats.health.whose import in_hl7
from anonymizer.formats.records.columns import Column, Columns
from anonymizer.formats.records.readers import read_any
from anonymizer.formats.records.typed_values import NewText, read_attachment

MAX_MESSAGE = 100_000_000
MAX_VALUES = 1_500_000  # Of one message. Each takes most of a kilobyte to handle.
_FRAMING = "\x0b\x1c\x1a\ufeff \t\r\n"  # With the bytes that MLLP puts around a message.
_HEADERS = ("MSH", "FHS", "BHS")
_HEADER = re.compile(r"(?:MSH|FHS|BHS)([^\w\s])([^\w\s]{2,5}?)(?:\1|\Z)")
_FARTHEST_LINE = 3  # Empty lines may part two of a note.
_PART_OF_8859 = re.compile(rb"MSH(?:\|[^|\r\n]*){16}\|8859/([1-9]|15)\b")  # The character set in MSH-18.
_NAME = re.compile(r"[A-Z][A-Z0-9]{2}")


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

    def __init__(self, decoding: Decoding, field: str = "|", others: str = "^~\\&") -> None:
        self._decoding, self.field = decoding, field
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
            # The space keeps the bytes from being taken for a byte order mark.
            data = b" " + bytes.fromhex(sequence[2:-1])
            return (data.decode() if data.isascii() else decode(data, self._decoding)[0])[1:]
        return "\n" if sequence[1] == "." else self._letters.get(sequence[1], "")

    def runs(self, source: str, start: int, end: int) -> list[Run]:
        return decoded_runs(source, start, end, self._sequence, self._decoded, self.spell)


class _Message:
    def __init__(
        self, source: str, record: int, syntax: _Syntax, columns: Columns, members: Members, job: Job
    ) -> None:
        self._source, self._record, self._syntax = source, record, syntax
        self._columns, self._members, self._job = columns, members, job
        self.document = Document([], origin=self)
        self.patient_ids: list[str] = []  # Every number in PID-3, in the sender's order.
        self._passages: list[tuple[Segment, list[Run]]] = []
        self._rewritten: list[tuple[int, int, NewText]] = []
        self._local_terms: list[Segment] = []
        self._unexplained: list[Segment] = []
        self._line = self._line_start = 0
        self._last_note: tuple[tuple[str, object], int, list[Run]] | None = None  # Its topic, line and text.

    def read_segment(self, text: str, start: int, line: int) -> None:
        self._line, self._line_start = line, start
        name, syntax = text[:3], self._syntax
        fields = text.split(syntax.field)
        self._read_whose(name, fields)
        if self._job.for_ids:
            return
        for count, offset, field in split(text, start, syntax.field):
            # In a header the separator itself is field 1, and field 2 lists the others.
            position = count if name in _HEADERS else count - 1
            if position < (3 if name in _HEADERS else 1):
                continue
            path, type_ = f"{name}.{position}", field_type(name, position, fields, syntax.component)
            question = Question(fields, syntax.component) if path == "OBX.5" else None
            if self._columns.drops(path):
                self._rewritten.append((offset, offset + len(field), _removed))
            for _, begin, repetition in split(field, offset, syntax.repetition):
                for value in values(repetition, begin, type_, syntax.component + syntax.subcomponent):
                    where = f"{path}.{value.component}" if value.component else path
                    if (type_, value.component) == ("ED", 5) and self._read_data(value, repetition, where):
                        continue
                    self._read_value(question.answered(value) if question else value, where, question)

    def _read_whose(self, name: str, fields: list[str]) -> None:
        """A message can be of several patients, and each PID begins another's segments."""
        if not self._job.policy.works_by_subject:
            return
        if self.document.whose is None:
            self.document.whose = Whose()
        parts, marks = self.document.whose.parts, (self._syntax.repetition, self._syntax.component)
        if name == "PID":
            parts.append(Whose(in_hl7(fields[2:5], *marks)))
            self._job.attach_to(parts[-1])
        elif name == "MRG" and parts:
            parts[-1].ids += (old._replace(kind="other") for old in in_hl7(fields[1:2], *marks))
        elif name == "PV1" and parts:
            parts[-1].keys = parts[-1].refers = [
                ("visit", field.split(marks[1])[0]) for field in fields[19:20]
            ]

    def _read_value(self, value: Value, field: str, question: Question | None) -> None:
        if field == "PID.3.1":
            self.patient_ids.append(value.text)
        column = self._columns.fixed(
            field, None, "DATE_TIME" if value.role in DATES else value.label, value.read
        )
        end = value.offset + len(value.text)
        if column.dropped:
            self._rewritten.append((value.offset, end, _removed))
        elif value.role in DATES and column.label == "DATE_TIME":

            def add(text: str, label: str) -> Segment:
                return self._segment(value.offset, text, self._columns.fixed(field, None, label))

            new_time = read_time(value.text, add, self._job, birth=value.role == "birth")
            self._rewritten.append((value.offset, end, new_time))
            return
        runs = self._syntax.runs(self._source, value.offset, end)
        is_note = field in ("OBX.5", "NTE.3") and value.role == "prose" and column.read is read_any
        if is_note and not column.dropped and self._continues_note((field, question and question.name), runs):
            return
        segment = self._segment(value.offset, text_of(runs), column)
        if question and value.role in ("prose", "wording"):
            segment.hint = question.wording
        if not column.dropped:
            self._passages.append((segment, runs))
        if column.read is None:
            return
        if value.label in ("PHONE_NUMBER", "US_SSN") and not segment.label and value.text.isdecimal():
            # An area code, an extension or the last digits.
            segment.label, segment.scan, segment.coded = value.label, True, False
        if value.role in ("term", "wording", "bare code"):
            self._local_terms.append(segment)
        elif value.role == "other":
            self._unexplained.append(segment)

    def _continues_note(self, topic: tuple[str, object], runs: list[Run]) -> bool:
        """A report comes as one line to a segment, and a name or an address can run on from one to the next."""
        last = self._last_note
        if last and last[0] == topic and self._line - last[1] <= _FARTHEST_LINE:
            last[2].extend((gap(runs[0].start, "\n"), *runs))
            self._last_note = topic, self._line, last[2]
            return True
        self._last_note = topic, self._line, runs
        return False

    def _segment(self, start: int, text: str, column: Column) -> Segment:
        segment = column.segment(text, self._record, self._line, start - self._line_start + 1)
        segment.whose = next(reversed(self.document.whose.parts), None) if self.document.whose else None
        if (
            segment.field == "PID.3.1"
            and segment.whose
            and any(text == own.value for own in segment.whose.ids)
        ):
            segment.key_of = PERSON
        if column.is_subject:
            self.document.subject = self.document.subject or text
        self.document.segments.append(segment)
        return segment

    def _read_data(self, data: Value, repetition: str, field: str) -> bool:
        """Encapsulated data, unless it is plain text that is not encoded at all."""
        family, subtype, encoding = (part.lower() for part in repetition.split(self._syntax.component)[1:4])
        column = self._columns.fixed(field, None)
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
                data.text, media_type, lambda text: self._segment(data.offset, text, column), self._members
            )
        self._rewritten.append((data.offset, data.offset + len(data.text), new_data))
        return True

    def finish(self) -> Document:
        segments = self.document.segments
        for segment, runs in self._passages:
            if len(text := text_of(runs)) > len(segment.text):
                segment.text, segment.scan, segment.prose, segment.coded = text, True, True, False
        self.document.subject = self.document.subject or next(iter(self.patient_ids), None)
        if self._job.for_ids:
            segments.append(Segment("", self._record))
        terms.distrust_echoes(self._local_terms, segments)
        # A site's own Z segments repeat what the standard ones hold.
        labels = {s.text.casefold(): s.label for s in segments if s.label and len(s.text) > 2}
        for segment in self._unexplained:
            label = None if segment.label else labels.get(segment.text.casefold())
            # Elsewhere a code or a number may equal an identifier by chance.
            if label and (segment.scan or label == "PERSON" or (segment.field or "").startswith("Z")):
                segment.label, segment.scan = label, True
        return self.document

    def output(self, handled: Handled) -> str:
        patches: list[Patch] = [(start, end, new(handled) or "") for start, end, new in self._rewritten]
        for segment, runs in self._passages:
            if edits := handled[segment].edits:
                patches += spread(runs, ((edit.start, edit.end, edit.replacement) for edit in edits))
        return apply_patches(self._source, patches)


def _removed(handled: Handled) -> None:
    return None


def _documents(lines: Iterable[str], columns: Columns, members: Members, job: Job) -> Iterator[Document]:
    syntax, record = _Syntax(job.decoding), 0
    for first, segments in _messages(lines):
        bodies = [line.strip(_FRAMING) for line in segments]
        record += bodies[0].startswith("MSH")
        if header := _HEADER.match(bodies[0]):
            syntax = _Syntax(job.decoding, header[1], header[2])
        marks = syntax.field, syntax.component, syntax.repetition, syntax.subcomponent
        if sum(body.count(mark) for body in bodies for mark in marks if mark) > MAX_VALUES:
            raise InputError(f"line {first}: a message is over the limit of {MAX_VALUES:,} values; split it")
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
            if not job.withdrew(document := message.finish()):
                yield document


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    head, source = peek(source)
    declared = _PART_OF_8859.search(head)
    reader = TextReader(source, job.decoding, f"iso8859-{declared[1].decode()}" if declared else None)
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
