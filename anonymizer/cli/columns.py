"""Shows how each column was judged. Names from files are plain text, never markup."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from anonymizer.cli.messages import plural, say

if TYPE_CHECKING:
    from anonymizer.engine.tally import ColumnSummary, TableSummary

_MOST_NAMES, _MOST_TABLES = 30, 10


def _listed(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + more


def show_lines(tables: "Sequence[TableSummary]", *, rewritten: bool) -> None:
    """A line for each treatment, however many tables there are."""
    groups: dict[str, list[ColumnSummary]] = defaultdict(list)
    for table in tables:
        for column in table.columns:
            groups[column.treatment].append(column)
    for treatment, columns in groups.items():
        changed = sum(column.changed for column in columns)
        counted = f" ({plural(changed, 'cell')} changed)" if rewritten and changed else ""
        say(f"fields, {treatment}: {_listed([column.name for column in columns])}{counted}")


def show_exceptions(tables: "Sequence[TableSummary]") -> None:
    found = [
        f"{column.name} of {table.source} ({column.exceptions:,})"
        for table in tables
        for column in table.columns
        if column.exceptions
    ]
    if found:
        say(f"exceptions, changed in columns that are otherwise kept: {_listed(found)}")


def show_tables(tables: "Sequence[TableSummary]", *, every: bool) -> None:
    """Unless `every`, many tables get the lines of a pipe, and columns that stayed alike share a row."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    filled = [table for table in tables if any(column.cells for column in table.columns)]
    if len(filled) > _MOST_TABLES and not every:
        show_lines(tables, rewritten=True)
        say(f"{plural(len(tables), 'table')}; --dry-run or --report gives each column of each")
        return
    console = Console(stderr=True)
    if not console.is_terminal:
        console.width = 200
    for table in tables if every else filled:
        more = f" and {plural(table.files - 1, 'more file')}" if table.files > 1 else ""
        drawn = Table(title=Text(table.source + more), title_justify="left", box=box.SIMPLE_HEAD)
        for heading in ("Column", "Treatment", "Why"):
            drawn.add_column(heading, overflow="fold")
        for heading in ("Cells", "Changed", "Exceptions"):
            drawn.add_column(heading, justify="right")
        rows: dict[object, list[ColumnSummary]] = defaultdict(list)
        for n, column in enumerate(table.columns):
            rows[n if every or column.changed else (column.treatment, column.reason)].append(column)
        for columns in rows.values():
            first, cells = columns[0], sum(column.cells for column in columns)
            texts = _listed([column.name for column in columns]), first.treatment, first.reason
            counts = f"{cells:,}", f"{first.changed:,}", f"{first.exceptions:,}" if first.exceptions else ""
            drawn.add_row(*map(Text, (*texts, *counts)), style="yellow" if first.exceptions else None)
        console.print(drawn)
