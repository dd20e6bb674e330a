"""k-anonymity, l-diversity and t-closeness, table by table. What is kept of the cells is kept only in memory."""

import hashlib
import json
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from anonymizer.check.closeness import Closeness
from anonymizer.check.issues import Issue
from anonymizer.core.documents import Document, Handled, Segment
from anonymizer.engine.observers import Observer, Place
from anonymizer.generalize.thresholds import RowReader, Thresholds, person_of, rows_in, tidy

__all__ = ["AnonymityCheck", "Thresholds"]

_MOST_PATHS = 5
_SHEET = re.compile(r"sheet \d+(?=!)")


def _digest(value: object) -> bytes:
    return hashlib.blake2b(json.dumps(value).encode("ascii"), digest_size=12).digest()


@dataclass(slots=True)
class _Group:
    """Rows that agree in every quasi-identifier."""

    line: int
    rows: "array[int]" = field(default_factory=lambda: array("L"))
    values: tuple[bytes, ...] = ()
    people: tuple[bytes, ...] = ()
    strangers: int = 0  # Rows without a subject, each of which counts as a person.


@dataclass(repr=False)
class _GroupedRows:
    path: str
    member: str | None
    sheet: str
    groups: dict[bytes, _Group] = field(default_factory=dict)
    columns: set[str] = field(default_factory=set)
    secrets: Counter[str] = field(default_factory=Counter)
    secrets_by_group: dict[bytes, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    has_tagged_subjects: bool = False


class AnonymityCheck(Observer):
    """Each file, archive member or sheet is a table of its own."""

    def __init__(self, thresholds: Thresholds) -> None:
        self._thresholds = thresholds
        self._quasi, self._given = thresholds.columns, thresholds.given
        self._sensitive, self._reader = tidy(thresholds.sensitive or ""), RowReader(self._given)
        self._found: set[str] = set()
        self._open: list[_GroupedRows] = []
        self._last_row = 0, 0
        self._warnings: list[str] = []
        self._documents: dict[str, None] = {}  # Files whose tables, if they have any, are only layout.

    @property
    def warnings(self) -> list[str]:
        if not (paths := list(self._documents)):
            return self._warnings
        more = f" and {len(paths) - _MOST_PATHS} more" if len(paths) > _MOST_PATHS else ""
        named = ", ".join(paths[:_MOST_PATHS]) + more
        return [*self._warnings, f"{named}: tables inside documents were not measured; save any as CSV"]

    @property
    def unmatched(self) -> list[str]:
        """The columns, as the user wrote them, that no table had."""
        return [given for name, given in self._given.items() if name not in self._found]

    def observe(self, place: Place, handled: Handled) -> None:
        if not place.format.has_fields and not place.format.in_place:
            self._documents[place.shown] = None
        for number, segments in rows_in(handled.document).items() if place.format.has_fields else ():
            # Row numbers start again in each sheet.
            if not self._open or place.member_number != self._last_row[0] or number <= self._last_row[1]:
                sheet = _SHEET.match(segments[0].field or "")
                member = "!".join(place.members) or None
                self._open.append(_GroupedRows(place.shown, member, f" in {sheet[0]}" if sheet else ""))
            self._last_row = place.member_number, number
            self._add_row(self._open[-1], number, segments, handled.document)

    def _add_row(self, table: _GroupedRows, number: int, segments: list[Segment], document: Document) -> None:
        found, limits = self._reader.cells(segments), self._thresholds
        table.columns.update(found)
        cells = {name: [cell.text.strip() for cell in found.get(name, ())] for name in self._given}
        key = _digest([cells[name] for name in self._quasi])
        group = table.groups.get(key) or table.groups.setdefault(key, _Group(segments[0].line))
        group.rows.append(number)
        if (person := person_of(document)) is None:
            group.strangers += 1
            table.has_tagged_subjects |= bool(document.subject)
        elif len(group.people) < (limits.min_k or 0):
            group.people = tuple({*group.people, _digest(person)})
        if secret := "\0".join(cells.get(self._sensitive, ())).casefold():
            if len(group.values) < (limits.min_l or 0):
                group.values = tuple({*group.values, _digest(secret)})
            if limits.max_t is not None:
                table.secrets[secret] += 1
                table.secrets_by_group[key][secret] += 1

    def end_file(self, *, complete: bool) -> Iterator[Issue]:
        """The groups at risk. Those of a file that was read only in part would mean nothing."""
        tables, self._open = self._open, []
        for table in tables:
            if table.columns.isdisjoint(self._quasi):
                place = "!".join(filter(None, [table.path, table.member]))
                self._warnings.append(
                    f"{place}: a table{table.sheet} has none of the --quasi columns, and was not measured"
                )
                continue
            self._found |= table.columns
            if lacking := len(self._given) - len(table.columns):
                self._warnings.append(
                    f"{table.path}: a table lacks {lacking} of the columns, and was measured on the rest"
                )
            if table.has_tagged_subjects:
                self._warnings.append(
                    f"{table.path}: its subjects are tags, so rows were counted, not people"
                )
            if complete:
                yield from self._breaches(table)

    def _breaches(self, table: _GroupedRows) -> Iterator[Issue]:
        min_k, max_t = self._thresholds.min_k or 0, self._thresholds.max_t or 0
        min_l = (self._thresholds.min_l or 0) if self._sensitive in table.columns else 0
        closeness = Closeness(table.secrets)
        for key, group in table.groups.items():
            breaches = []
            if (k := group.strangers + len(group.people)) < min_k:
                unit = ", counting people" if k < len(group.rows) else ""
                breaches.append(("K_ANONYMITY", "min-k", f"k is {k}, below {min_k}{unit}"))
            if len(group.values) < min_l:
                breaches.append(("L_DIVERSITY", "min-l", f"l is {len(group.values)}, below {min_l}"))
            if (own := table.secrets_by_group.get(key)) and round(t := closeness.distance(own), 9) > max_t:
                breaches.append(("T_CLOSENESS", "max-t", f"t is {t:.3f}, above {max_t}"))
            for label, rule, detail in breaches:
                yield Issue(
                    table.path,
                    label,
                    rule,
                    group.line,
                    member=table.member,
                    detail=detail + table.sheet,
                    rows=tuple(group.rows),
                )
