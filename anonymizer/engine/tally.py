"""For each column of each table: how it was judged, why, and how many of its cells really changed."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from anonymizer.core.documents import Handled
from anonymizer.policy.actions import GENERALIZE
from anonymizer.policy.holds import AMOUNTS, CATEGORIES, CODES, CONSTANTS, TERMS

MOST_COLUMNS, _MOST_TABLES = 1000, 500
_KEPT = (CODES, TERMS, CONSTANTS, AMOUNTS, CATEGORIES)


@dataclass
class ColumnSummary:
    """`exceptions` are those of the `changed` cells that lay in a column which is otherwise kept."""

    name: str
    treatment: str
    holds: str = ""  # As a policy's `[fields]` would say it. Empty where a standard judges value by value.
    reason: str = ""
    scanned: bool = True
    member: str | None = None
    is_concealed: bool = False  # Whether the name held an identifier, and so is not the true one.
    cells: int = 0  # Those that are not empty.
    changed: int = 0
    exceptions: int = 0
    actions: dict[str, int] = field(default_factory=dict)  # Replacements, by the action that was taken.


class Tally:
    """Counts for one file. It holds the true names, and `shown` gives the result."""

    def __init__(self) -> None:
        self._tables: dict[str | None, dict[str | None, ColumnSummary]] = {}
        self._size = 0

    def __bool__(self) -> bool:
        return bool(self._size)

    def describe(self, column: ColumnSummary) -> None:
        if self._size < MOST_COLUMNS and column.name not in self._tables.get(column.member, ()):
            self._tables.setdefault(column.member, {})[column.name] = column
            self._size += 1

    def count(self, member: str | None, handled: Handled) -> None:
        columns = self._tables.get(member, {})
        for result in handled if columns else ():
            segment = result.segment
            column = columns.get(segment.field) if segment.text else None
            is_key = column and not (segment.prose or segment.hint) and column.name.endswith(segment.text)
            if column and not is_key:
                column.cells += 1
                if result.edits and result.output != segment.text:
                    column.changed += 1
                    for action in (segment.action_taken(edit.action) for edit in result.edits):
                        column.actions[action] = column.actions.get(action, 0) + 1
                    is_kept = (segment.coded or column.holds in _KEPT) and result.edits[
                        0
                    ].action != GENERALIZE.name
                    column.exceptions += is_kept and not segment.action and not segment.stands_for

    def shown(self, show: Callable[[str], str | None]) -> Iterator[ColumnSummary]:
        for columns in self._tables.values():
            for column in columns.values():
                name = str(show(column.name))
                yield replace(column, name=name, is_concealed=name != column.name)


@dataclass
class TableSummary:
    """Files whose columns were all judged alike count as one table, under the name of the first."""

    source: str
    columns: list[ColumnSummary]
    files: int = 1
    others: list[str] = field(default_factory=list)  # The names of some of the rest.

    @property
    def title(self) -> str:
        return self.source + f" and {self.files - 1:,} more file{'s' * (self.files > 2)}" * (self.files > 1)


def add_tables(
    tables: dict[object, TableSummary], source: str, kind: str, columns: Sequence[ColumnSummary]
) -> None:
    """Past a limit, further tables are added up by their format, so that memory stays flat."""
    members: dict[str | None, list[ColumnSummary]] = {}
    for column in columns:
        members.setdefault(column.member, []).append(column)
    for member, own in members.items():
        name = f"{source}!{member}" if member else source
        key: object = tuple((column.name, column.treatment) for column in own)
        # The messages of a standard differ in which fields they fill, not in how those are read.
        if not all(column.holds for column in own) or (key not in tables and len(tables) >= _MOST_TABLES):
            key = kind
        if key not in tables:
            tables[key] = TableSummary(name, [replace(column) for column in own])
            continue
        table = tables[key]
        table.files += 1
        table.others += [name] * (len(table.others) < _MOST_TABLES)
        known = {(column.name, column.treatment): column for column in table.columns}
        for column in own:
            if total := known.get((column.name, column.treatment)):
                total.cells += column.cells
                total.changed += column.changed
                total.exceptions += column.exceptions
                total.actions = dict(Counter(total.actions) + Counter(column.actions))
            elif len(table.columns) < MOST_COLUMNS:
                table.columns.append(replace(column))
