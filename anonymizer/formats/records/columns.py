"""Decides how each column or key is treated: by the policy, a known schema, its name, and a sample of its values.

The decision is made once for a column, and each cell is then held against it. A cell that does not look as
its column should, such as a remark among amounts, goes to the detectors like any other text.
"""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import TypeVar

from anonymizer.core.csv_syntax import MAX_CELL
from anonymizer.core.documents import Document, Handled, Segment
from anonymizer.core.errors import InputError
from anonymizer.core.whose import PERSON
from anonymizer.detect.hints import speaks_of_birth
from anonymizer.detect.language import column_language
from anonymizer.formats.common.fields import NO_RULE, UNUSED_RULE, FieldRules, field_matches
from anonymizer.formats.common.job import Job
from anonymizer.formats.records import shapes
from anonymizer.formats.records.column_kinds import Judgement, judge, judged_as
from anonymizer.formats.records.readers import CODED, HARMLESS, READERS, Reader, read_any, reader_for
from anonymizer.formats.records.schemas import Match
from anonymizer.formats.records.survey import A_DATE_PART, Head, Survey, survey
from anonymizer.policy.holds import AMOUNTS, ANSWERS, CATEGORIES, CODES, CONSTANTS, KEYS, TERMS, TEXT
from anonymizer.policy.settings import FieldRule
from anonymizer.replace.dates import with_date_order

SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 2_000_000
_MAX_COLUMNS_HELD, _MAX_SURVEYS = 10_000, 200
_SHORT = 30
_BY_POLICY = "the policy"
_TREATMENTS = {
    CODES: "codes kept",
    TERMS: "terms kept",
    CONSTANTS: "constants kept",
    AMOUNTS: "numbers kept",
    CATEGORIES: "categories kept",
    ANSWERS: "answers kept",
    KEYS: "read as keys",
    TEXT: "scanned",
    "AGE": "read as ages",
}

Item = TypeVar("Item")
LeaveOut = Callable[[Document], object]


def read_ahead(
    items: Iterable[Item], size: Callable[[Item], int], count: int = SAMPLE_ROWS
) -> tuple[list[Item], Iterator[Item]]:
    """The first items as a sample, and all the items."""
    rest, total = iter(items), 0
    sample: list[Item] = []
    for item in rest if count else ():
        sample.append(item)
        total += size(item)
        if len(sample) >= count or total > _SAMPLE_CHARACTERS:
            break
    return sample, chain(sample, rest)


@lru_cache(maxsize=8192)
def _read_short(read: Reader, value: str) -> str | None:
    """Most columns repeat a few values."""
    return read(value)


@dataclass(slots=True, repr=False)
class Column:
    """Without a reader, the column is copied unscanned."""

    field: str
    hint: str | None = None
    read: Reader | None = None
    label: str | None = None
    action: str | None = None
    dropped: bool = False
    is_subject: bool = False
    scan_harmless: bool = False
    language: str | None = None
    holds: str = TEXT

    def segment(self, text: str, record: int | None, line: int = 1, column: int = 1) -> Segment:
        segment = Segment(text, record, self.field, self.hint, action=self.action, line=line, column=column)
        segment.language, value = self.language, text.strip()
        if self.read is None or not value:
            segment.scan = False
            return segment
        if len(text) > MAX_CELL:
            raise InputError(
                f"record {record}: a value is over the limit of {MAX_CELL:,} characters; split it"
            )
        # A reader of keys remembers how far they have counted.
        is_cached = len(value) <= _SHORT and self.holds != KEYS
        label = _read_short(self.read, value) if is_cached else self.read(value)
        if label and label != CODED:
            segment.label = label
            is_count = label == "DATE_TIME" and shapes.DAY_COUNT.fullmatch(value)
            # Without the day that it counts from, nothing says whether a birth shows an age over 89.
            if is_count and not speaks_of_birth(self.field):
                segment.stands_for = "days", value
        elif self.dropped:
            # A dropped identifier is still read, so that the rest of its row gives it up too.
            segment.scan = False
        elif label is not None:
            segment.scan, segment.coded, segment.prose = label == CODED or self.scan_harmless, True, False
        return segment


class Columns:
    """The columns of one table. Only a run that is `rewriting` drops any: `check` must see what is there."""

    def __init__(self, job: Job, *, rewriting: bool) -> None:
        self._job, self._rewriting = job, rewriting
        self._decided: dict[str, Column] = {}
        self._surveys: dict[str, Survey] = {}
        self._surveyed: dict[str | None, Survey] = {}  # By field.
        self._has_ties = False
        policy = job.policy
        self._rules = FieldRules(policy.fields)
        # The user's own values and patterns may lie in any cell. Without a sample, so may words.
        self._scan_harmless = not policy.sample_columns or bool(
            policy.known or policy.known_values or policy.patterns or policy.recognizers
        )

    def rule_for(self, field: str) -> FieldRule:
        return self._rules.rule_for(field, self._job.name) if self._rules else NO_RULE

    def drops(self, field: str) -> bool:
        return bool(self._rules) and self._rewriting and self.rule_for(field).action == "drop"

    def needs_survey(self, prefix: str) -> bool:
        return prefix not in self._surveys and len(self._surveys) < _MAX_SURVEYS

    def survey(self, heads: Sequence[Head], prefix: str = "", parent: str = "") -> None:
        """Show it the columns that stand side by side, before any is asked for. `prefix` begins their fields."""
        heads = heads if self._job.policy.sample_columns else ()
        title = "" if prefix else re.split(r"[/\\]", self._job.name)[-1].partition(".")[0]
        self._surveys[prefix] = found = survey(heads, title, parent, self._job.policy)
        self._surveyed |= dict.fromkeys(found.judgements, found)
        self._has_ties |= bool(found.ties)

    def match_at(self, prefix: str = "") -> Match | None:
        """The known table that these columns make up, which names their patient and their links."""
        return self._surveys[prefix].match if prefix in self._surveys else None

    def get(self, field: str, key: str, sample: Iterable[str] = (), parent: str = "") -> Column:
        """Decide from the key, the key above it and the sample, unless this field has been seen before."""
        if field not in self._decided:
            policy, holds = self._job.policy, self.rule_for(field).holds
            cells = list(sample) if policy.sample_columns else []
            surveyed = self._surveyed.get(field)
            found = surveyed.judgements[field] if surveyed else judge(key, parent, cells, policy)
            if holds:
                found = found if holds == found.holds else judged_as(holds, key, cells, policy, _BY_POLICY)
                found = found._replace(reason=_BY_POLICY)
            self._decide(field, with_date_order(key, cells) if found.label == "DATE_TIME" else key, found)
            if len(cells) > 1 and (column := self._decided[field]).read and not column.label:
                column.language = column_language(cells)
        return self._decided[field]

    def fixed(
        self,
        field: str,
        hint: str | None,
        label: str | None = None,
        read: Reader = read_any,
        reason: str = "its standard",
    ) -> Column:
        """A field whose meaning its standard lays down. A label brings its own reader."""
        name = f"{field}\0{label}\0{read.__name__}"
        if name not in self._decided:
            holds = label or next((holds for holds, reader in READERS.items() if reader is read), TEXT)
            found = Judgement(holds, reader_for(label) if label else read, reason, label)
            if (asked := self.rule_for(field).holds) and asked != holds:
                found = judged_as(asked, hint or "", (), self._job.policy, _BY_POLICY)
            self._decide(field, hint, found, name)
        return self._decided[name]

    def _decide(self, field: str, hint: str | None, found: Judgement, name: str = "") -> None:
        policy, rule, read = self._job.policy, self.rule_for(field), found.read
        selected = self._job.fields.selects(field)
        column = Column(
            field, hint or None, read, found.label, scan_harmless=self._scan_harmless, holds=found.holds
        )
        column.is_subject = any(field_matches(name, field) for name in policy.subject_fields)
        if forced := rule.label:
            column.label, column.holds, column.read = forced, forced, lambda value: forced
        scanned = True
        if self.drops(field):
            column.dropped, column.action, treatment = True, "redact", "dropped"
        elif rule.action == "keep":
            column.read, column.label, scanned, treatment = None, None, False, "kept by the policy, unscanned"
        elif not selected and not (rule.action or rule.label):
            column.read, column.label, scanned, treatment = None, None, False, "unscanned"
        else:
            if rule.action and rule.action != "drop":
                column.action = rule.action
                if not forced and found.holds != TEXT and (not found.label or found.holds == KEYS):
                    # An action on amounts or categories can only mean the whole cell.
                    column.read = lambda value: "ID" if (got := read(value)) in (HARMLESS, CODED) else got
            treatment = "read as parts of a date" if found.reason == A_DATE_PART else self._treatment(column)
        reason = (
            _BY_POLICY if rule.action or rule.label else found.reason if selected else "--field leaves it out"
        )
        # A standard's field may hold one thing here and another there.
        self._job.describe_field(
            field, treatment, scanned=scanned, holds="" if name else column.holds, reason=reason
        )
        if len(self._decided) >= _MAX_COLUMNS_HELD:
            # Keys that are data, such as one for each customer, would fill memory. The first columns stay.
            self._decided.popitem()
        self._decided[name or field] = column

    def _treatment(self, column: Column) -> str:
        if column.action:
            return f"action {column.action}"
        if column.holds in _TREATMENTS:
            return _TREATMENTS[column.holds]
        return (
            f"{'kept' if self._job.policy.action_for(column.holds) == 'keep' else 'hidden'} as {column.holds}"
        )

    def relate(self, segments: Iterable[Segment]) -> None:
        """Let the cells of a row explain one another. A field that repeats is paired with its siblings in order."""
        if not self._has_ties:
            return
        groups: dict[int, tuple[Survey, dict[str | None, list[Segment]]]] = {}
        for segment in segments:
            if (found := self._surveyed.get(segment.field)) and found.ties:
                cells = groups.setdefault(id(found), (found, defaultdict(list)))[1]
                column = self._decided.get(segment.field or "")
                # What the user has settled can still explain its neighbours, but is not changed.
                is_open = column and column.read and not column.action
                cells[segment.field].append(segment if is_open else dataclasses.replace(segment))
        for found, cells in groups.values():
            if len(set(map(len, cells.values()))) == 1:
                for row in zip(*cells.values(), strict=True):
                    for tie in found.ties:
                        tie.apply(dict(zip(cells, row, strict=True)), self._job.policy)

    def handle_each(
        self, rows: Iterable[Document], prefix: str = "", leave_out: LeaveOut | None = None
    ) -> Iterator[Handled]:
        """As the job does, but the lines of one note are read together."""
        if self._job.policy.works_by_subject or self._job.policy.one_level:
            rows = self._owned(rows, prefix, leave_out)
        return self._handle_notes(rows, prefix)

    def handle_records(self, records: Iterable[Document]) -> Iterator[Handled]:
        """For JSON, whose keys are surveyed only as its first record is read."""
        rest = iter(records)
        for first in rest:
            if first.segments:
                yield from self._handle_notes(chain([first], rest), "")
            else:
                yield self._job.handle(first)

    def _handle_notes(self, rows: Iterable[Document], prefix: str) -> Iterator[Handled]:
        lines = self._surveys[prefix].note_lines if prefix in self._surveys else None
        column = self._decided.get(lines.text) if lines else None
        if not lines or self._job.policy.line_buffered or (column and (not column.read or column.dropped)):
            return self._job.handle_each(rows)
        return lines.handle_each(rows, self._job.handle_each)

    def _owned(self, rows: Iterable[Document], prefix: str, leave_out: LeaveOut | None) -> Iterator[Document]:
        """Marks the column that a schema names as the patient's. `leave_out` takes the rows of those who withdrew."""
        match = self.match_at(prefix)
        patient = match and match.patient and prefix + match.patient
        for row in rows:
            for segment in row.segments if patient else ():
                if segment.field == patient:
                    segment.key_of = PERSON
            if leave_out and self._job.withdrew(row):
                leave_out(row)
            else:
                yield row

    def warn_of_unused_rules(self) -> None:
        """A misspelt name in the policy would leave its field in."""
        for name in sorted(self._rules.unused) if self._decided else ():
            self._job.warn(UNUSED_RULE.format(self._job.shown_field(name)))
