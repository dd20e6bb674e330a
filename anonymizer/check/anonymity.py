"""k-anonymity and l-diversity, table by table. Cell values are kept only as digests, and only in memory."""

import hashlib
import json
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from anonymizer.check.issues import Issue
from anonymizer.core.documents import Handled, Segment
from anonymizer.core.errors import AnonymizerError
from anonymizer.engine.observers import Observer, Place

_MOST_PATHS = 5
_SHEET = re.compile(r"sheet \d+(?=!)")


@dataclass(frozen=True, repr=False)
class Thresholds:
    quasi: tuple[str, ...]
    min_k: int | None = None
    sensitive: str | None = None
    min_l: int | None = None

    def __post_init__(self) -> None:
        if not self.quasi:
            raise AnonymizerError(
                "--min-k and --min-l need the columns that an outsider could know; add --quasi"
            )
        if (self.sensitive is None) != (self.min_l is None):
            raise AnonymizerError("--sensitive and --min-l go together; give both, or neither")
        if self.min_k is None and self.min_l is None:
            raise AnonymizerError("--quasi needs a threshold; add --min-k, such as --min-k 5")
        if any(limit is not None and limit < 2 for limit in (self.min_k, self.min_l)):
            raise AnonymizerError("every table meets a --min-k or --min-l below 2; give 2 or more")
        if self.sensitive is not None and _tidy(self.sensitive) in map(_tidy, self.quasi):
            raise AnonymizerError("the --sensitive column is also in --quasi; take it out there")


def _tidy(name: str) -> str:
    return name.strip().casefold().removeprefix("[].")


def _is_key(segment: Segment) -> bool:
    """A JSON key is a segment too, with the same path as its value."""
    return segment.hint is None and not segment.prose and f".{segment.field}".endswith(f".{segment.text}")


def _digest(value: object) -> bytes:
    return hashlib.blake2b(json.dumps(value).encode("ascii"), digest_size=12).digest()


@dataclass(slots=True)
class _Group:
    """Rows that agree in every quasi-identifier."""

    line: int
    rows: "array[int]" = field(default_factory=lambda: array("L"))
    values: tuple[bytes, ...] = ()


@dataclass
class _GroupedRows:
    path: str
    member: str | None
    sheet: str
    groups: dict[bytes, _Group] = field(default_factory=dict)
    columns: set[str] = field(default_factory=set)


class AnonymityCheck(Observer):
    """Each file, archive member or sheet is a table of its own."""

    def __init__(self, thresholds: Thresholds) -> None:
        self._thresholds = thresholds
        self._quasi = list(dict.fromkeys(map(_tidy, thresholds.quasi)))
        self._sensitive = _tidy(thresholds.sensitive or "")
        self._given = {
            _tidy(name): name.strip() for name in (*thresholds.quasi, thresholds.sensitive) if name
        }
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
        rows: dict[int, list[Segment]] = defaultdict(list)
        for segment in handled.document.segments if place.format.has_fields else ():
            if segment.record and segment.field is not None:
                rows[segment.record].append(segment)
        for number, segments in rows.items():
            # Row numbers start again in each sheet.
            if not self._open or place.member_number != self._last_row[0] or number <= self._last_row[1]:
                sheet = _SHEET.match(segments[0].field or "")
                member = "!".join(place.members) or None
                self._open.append(_GroupedRows(place.shown, member, f" in {sheet[0]}" if sheet else ""))
            self._last_row = place.member_number, number
            self._add_row(self._open[-1], number, segments)

    def _add_row(self, table: _GroupedRows, number: int, segments: list[Segment]) -> None:
        if not any(segment.text.strip() for segment in segments):
            return
        cells: dict[str, list[str]] = defaultdict(list)
        for segment in segments:
            names = {_tidy(segment.field or ""), _tidy(segment.hint or "")} & self._given.keys()
            table.columns |= names
            for name in names if segment.text.strip() and not _is_key(segment) else ():
                cells[name].append(segment.text.strip())
        key = _digest([cells[name] for name in self._quasi])
        group = table.groups.get(key) or table.groups.setdefault(key, _Group(segments[0].line))
        group.rows.append(number)
        if cells[self._sensitive] and len(group.values) < (self._thresholds.min_l or 0):
            value = _digest([cell.casefold() for cell in cells[self._sensitive]])
            group.values += () if value in group.values else (value,)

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
            for group in table.groups.values() if complete else ():
                yield from self._breaches(table, group)

    def _breaches(self, table: _GroupedRows, group: _Group) -> Iterator[Issue]:
        min_l = self._thresholds.min_l if self._sensitive in table.columns else None
        for label, letter, reached, least in (
            ("K_ANONYMITY", "k", len(group.rows), self._thresholds.min_k),
            ("L_DIVERSITY", "l", len(group.values), min_l),
        ):
            if least and reached < least:
                yield Issue(
                    table.path,
                    label,
                    f"min-{letter}",
                    group.line,
                    member=table.member,
                    detail=f"{letter} is {reached}, below {least}{table.sheet}",
                    rows=tuple(group.rows),
                )
