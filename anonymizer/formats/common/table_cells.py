"""Follows a table cell by cell, to name each cell by the one to its left or by its column's heading."""

import re

from anonymizer.formats.common.context import LONGEST_NAME, is_telling, label_for, names_a_field, names_an_age

_WIDEST_CELL, _MOST_ROWS_OF_HEADINGS = 64, 4
_VALUE = re.compile(r"\d\d|[@\[*]|[A-Z]\w*,? [A-Z]")
_NUMBER = re.compile(r"[A-Za-z]{0,3}\W?\d\d[\w ./-]*")


def count_in(attribute: str, default: int = 1) -> int:
    return int(attribute[:4]) if attribute[:4].isdecimal() else default


class Grid:
    def __init__(self) -> None:
        self._headings: list[str] | None = None
        self._row: list[str] = []
        self._rows = self._column = 0
        self._last_rows: dict[int, int] = {}  # For a column, the row that a cell above reaches down to.
        # In the first row a neighbour may be another heading, so it is a hint and no more.
        self._gives_labels = self._may_be_form = False

    def start_row(self) -> None:
        # A row of one cell is a title.
        if (self._headings is None or self._rows <= _MOST_ROWS_OF_HEADINGS) and sum(map(bool, self._row)) > 1:
            self._take_headings(self._row)
        self._row = []
        self._rows += 1

    def _take_headings(self, row: list[str]) -> None:
        if self._headings is None:
            # In "Name | Jane Doe" the first cell names its neighbour, not its column.
            is_form = any(map(_is_value, row[1::2])) and is_telling(row[0]) and len(row) in (2, 4)
            self._may_be_form = is_form or row[0].endswith(":")
            self._headings, self._gives_labels = row, True
        elif not (self._may_be_form or any(map(_is_value, row)) or any(map(_is_sure, self._headings))):
            # Under a title or headings of groups come the true ones. One name alone might be a value.
            names = sum(map(is_telling, row))
            if names > sum(map(is_telling, self._headings)) and any(map(is_telling, row[1::2])):
                self._headings, self._gives_labels = row, names > 1

    def start_cell(self, columns: int = 1, rows: int = 1, at: int = 0) -> None:
        """`at` is its column, from 1, where the file gives one."""
        self._row += [""] * min(at - 1 - len(self._row), _WIDEST_CELL)
        while self._last_rows.get(len(self._row), -1) >= self._rows:
            self._row.append("")
        self._column = len(self._row)
        self._row += [""] * max(1, min(columns, _WIDEST_CELL))
        if rows > 1 and self._column < _WIDEST_CELL:
            self._last_rows |= dict.fromkeys(range(self._column, len(self._row)), self._rows + rows - 1)

    def hint_and_label(self, text: str) -> tuple[str | None, str | None]:
        """Note the text of the current cell, and give what its neighbours say of it."""
        hint = self._hint(text) if self._row else None
        return hint, label_for(hint, text) if self._gives_labels else None

    def _hint(self, text: str) -> str | None:
        column = self._column
        self._row[column] = self._row[column] or text.strip()[: LONGEST_NAME + 1]
        if is_telling(text.strip()) or text.rstrip().endswith(":"):
            return None
        above = self._headings[column] if self._headings and column < len(self._headings) else ""
        # "MRN | Visit Reason" looks like the first row of a form, but a form has no bare number for a caption.
        if is_telling(above) and (not self._may_be_form or _NUMBER.fullmatch(self._row[column])):
            return above
        left = self._row[column - 1] if column else ""
        if len(left) <= LONGEST_NAME and (left.endswith(":") or (column % 2 and is_telling(left))):
            return left
        return None


def _is_sure(heading: str) -> bool:
    return bool(label_for(heading, heading)) or names_an_age(heading)


def _is_value(cell: str) -> bool:
    return bool(_VALUE.search(cell)) and not names_a_field(cell)
