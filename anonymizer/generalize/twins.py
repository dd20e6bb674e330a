"""Finds a column whose values foretell those of a quasi-identifier, as a code does beside its name."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from anonymizer.core.documents import Segment
from anonymizer.generalize.thresholds import is_key

_MOST_COLUMNS, _MOST_VALUES = 500, 2000
# With less evidence, two columns can agree by chance. A match of one to one needs only the first.
_LEAST_REPEATS, _ROWS_A_VALUE = 10, 5


@dataclass(repr=False)
class _Column:
    sample: Segment
    follows: set[int]  # The quasi-identifiers that its values have always foretold.
    keys: dict[str, tuple[str, ...]] = field(default_factory=dict)
    rows: int = 0


class Twins:
    def __init__(self, is_exempt: Callable[[Segment], object]) -> None:
        self._is_exempt = is_exempt
        self._columns: dict[str | None, _Column] = {}

    def add(self, row: Iterable[Segment], key: tuple[str, ...]) -> None:
        """`key` holds the row's quasi-identifiers."""
        for cell in row:
            if (column := self._columns.get(cell.field)) is None:
                if not cell.text or is_key(cell) or len(self._columns) >= _MOST_COLUMNS:
                    continue
                follows = () if self._is_exempt(cell) else range(len(key))
                column = self._columns[cell.field] = _Column(cell, set(follows))
            if column.follows and cell.text and not is_key(cell):
                column.rows += 1
                first = column.keys.setdefault(cell.text.casefold(), key)
                is_small = len(column.keys) <= _MOST_VALUES
                column.follows = {n for n in column.follows if first[n] == key[n] and is_small}

    def found(self) -> Iterator[tuple[Segment, int]]:
        """A cell of each such column, and the number of its quasi-identifier."""
        for column in self._columns.values():
            for n in sorted(column.follows):
                values = {key[n] for key in column.keys.values()}
                own = len(column.keys)
                is_firm = len(values) == own or column.rows >= _ROWS_A_VALUE * own
                if len(values) > 1 and column.rows - own >= _LEAST_REPEATS and is_firm:
                    yield column.sample, n
