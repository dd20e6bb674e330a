"""Finds a column that only spells a quasi-identifier in another way, as a code does beside its name."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from anonymizer.core.documents import Segment
from anonymizer.generalize.thresholds import is_key

_MOST_COLUMNS, _MOST_VALUES = 500, 200
_ROWS_A_VALUE = 5  # With fewer, two columns can agree by chance.


@dataclass(repr=False)
class _Column:
    sample: Segment
    follows: set[int]  # The quasi-identifiers that its values have always foretold.
    keys: dict[str, tuple[str, ...]] = field(default_factory=dict)
    rows: int = 0


class Twins:
    def __init__(self) -> None:
        self._columns: dict[str | None, _Column] = {}

    def add(self, row: Iterable[Segment], key: tuple[str, ...]) -> None:
        """`key` holds the row's quasi-identifiers."""
        for cell in row:
            if (column := self._columns.get(cell.field)) is None:
                if not cell.text or is_key(cell) or len(self._columns) >= _MOST_COLUMNS:
                    continue
                column = self._columns[cell.field] = _Column(cell, set(range(len(key))))
            if column.follows and cell.text and not is_key(cell):
                column.rows += 1
                first = column.keys.setdefault(cell.text.casefold(), key)
                is_small = len(column.keys) <= _MOST_VALUES
                column.follows = {n for n in column.follows if first[n] == key[n] and is_small}

    def found(self) -> Iterator[tuple[Segment, int]]:
        """A cell of each such column, and the number of its quasi-identifier. That one is its own twin."""
        for column in self._columns.values():
            for n in sorted(column.follows):
                values = {key[n] for key in column.keys.values()}
                if 1 < len(values) == len(column.keys) <= column.rows / _ROWS_A_VALUE:
                    yield column.sample, n
