"""Decides how each column or key is treated: by the policy, then its name, then a sample of its values.

The decision is made once for a column, and each cell is then held against it. A cell that does not look as
its column should, such as a remark among amounts, goes to the detectors like any other text.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

from anonymizer.core.csv_syntax import MAX_CELL
from anonymizer.core.documents import Segment
from anonymizer.core.errors import InputError
from anonymizer.formats.common.fields import field_matches
from anonymizer.formats.common.job import Job
from anonymizer.formats.records.column_kinds import choose
from anonymizer.formats.records.readers import (
    HARMLESS,
    Reader,
    read_amount,
    read_any,
    read_category,
    reader_for,
)
from anonymizer.policy.settings import FieldRule
from anonymizer.replace.dates import with_date_order

SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 2_000_000
_MAX_COLUMNS_HELD = 10_000

Item = TypeVar("Item")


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

    def segment(self, text: str, record: int | None, line: int = 1, column: int = 1) -> Segment:
        segment = Segment(text, record, self.field, self.hint, action=self.action, line=line, column=column)
        value = text.strip()
        if self.read is None or not value:
            segment.scan = False
            return segment
        if len(text) > MAX_CELL:
            raise InputError(
                f"record {record}: a value is over the limit of {MAX_CELL:,} characters; split it"
            )
        label = self.read(value)
        if label:
            segment.label = label
        elif self.dropped:
            # A dropped identifier is still read, so that the rest of its row gives it up too.
            segment.scan = False
        elif label == HARMLESS:
            segment.scan, segment.prose = self.scan_harmless, False
        return segment


class Columns:
    """The columns of one table. Only a run that is `rewriting` drops any: `check` must see what is there."""

    def __init__(self, job: Job, *, rewriting: bool) -> None:
        self._job, self._rewriting = job, rewriting
        self._decided: dict[str, Column] = {}
        policy = job.policy
        self._rules = sorted(policy.fields.items(), key=lambda item: -len(item[0]))
        self._unused = set(policy.fields)
        # The user's own values and patterns may lie in any cell.
        self._scan_harmless = bool(
            policy.known or policy.known_values or policy.patterns or policy.recognizers
        )

    def rule_for(self, field: str) -> FieldRule:
        matching = [(name, rule) for name, rule in self._rules if field_matches(name, field)]
        self._unused.difference_update(name for name, _ in matching)
        return matching[0][1] if matching else FieldRule()

    def drops(self, field: str) -> bool:
        return bool(self._rules) and self._rewriting and self.rule_for(field).action == "drop"

    def get(self, field: str, key: str, sample: Iterable[str] = (), parent: str = "") -> Column:
        """Decide from the key, the key above it and the sample, unless this field has been seen before."""
        if field not in self._decided:
            cells = list(sample)
            label, read = choose(key, parent, cells, self._job.policy)
            self._decide(field, with_date_order(key, cells) if label == "DATE_TIME" else key, label, read)
        return self._decided[field]

    def fixed(
        self, field: str, hint: str | None, label: str | None = None, read: Reader = read_any
    ) -> Column:
        """A field whose meaning its standard lays down. A label brings its own reader."""
        name = f"{field}\0{label}\0{read.__name__}"
        if name not in self._decided:
            self._decide(field, hint, label, reader_for(label) if label else read, name)
        return self._decided[name]

    def _decide(self, field: str, hint: str | None, label: str | None, read: Reader, name: str = "") -> None:
        policy, rule = self._job.policy, self.rule_for(field)
        selected = self._job.fields.selects(field)
        column = Column(field, hint or None, read, label, scan_harmless=self._scan_harmless)
        column.is_subject = bool(policy.subject_field and field_matches(policy.subject_field, field))
        if forced := rule.label:
            column.label, column.read = forced, lambda value: forced
        scanned = True
        if self.drops(field):
            column.dropped, column.action, treatment = True, "redact", "dropped"
        elif rule.action == "keep":
            column.read, column.label, scanned, treatment = None, None, False, "kept by the policy, unscanned"
        elif not selected and rule == FieldRule():
            column.read, column.label, scanned, treatment = None, None, False, "unscanned"
        else:
            if rule.action and rule.action != "drop":
                column.action = rule.action
                if not forced and read is not read_any:
                    # An action on amounts or categories can only mean the whole cell.
                    column.read = lambda value: (
                        "ID" if (got := read(value)) == HARMLESS and not label else got
                    )
            treatment = self._treatment(column, read)
        self._job.describe_field(field, treatment, scanned=scanned)
        if len(self._decided) >= _MAX_COLUMNS_HELD:
            # Keys that are data, such as one for each customer, would fill memory. The first columns stay.
            self._decided.popitem()
        self._decided[name or field] = column

    def _treatment(self, column: Column, read: Reader) -> str:
        if column.action:
            return f"action {column.action}"
        if column.label == "AGE":
            return "read as ages"
        if column.label:
            return f"{'kept' if self._job.policy.action_for(column.label) == 'keep' else 'hidden'} as {column.label}"
        return (
            "numbers kept"
            if read is read_amount
            else "categories kept"
            if read is read_category
            else "scanned"
        )

    def warn_of_unused_rules(self) -> None:
        """A misspelt name in the policy would leave its field in."""
        for name in sorted(self._unused) if self._decided else ():
            self._job.warn(
                f"the policy has a rule for the field {self._job.shown_field(name)}, which a file lacks"
            )
