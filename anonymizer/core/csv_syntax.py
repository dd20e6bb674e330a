"""Splits delimited text into cells and keeps the spelling of each, which the csv module cannot."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from anonymizer.core.errors import InputError

MAX_CELL = 10_000_000
MAX_ROW = 2 * MAX_CELL
_DELIMITERS = ",;\t|"
_FORMULA_STARTS = ("=", "+", "-", "@")
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;]*\r?\n?')

# How many cells of a row read as the names of columns.
NameCount = Callable[[list[str]], int]


@dataclass(slots=True, repr=False)
class Row:
    spelt: list[str]
    cells: list[str]
    ending: str
    line: int
    problem: str | None = None


@dataclass(frozen=True)
class Dialect:
    delimiter: str = ","
    quote: str = '"'  # Empty where quotes are ordinary characters.
    backslash: bool = False  # Whether a quote in a cell is written \" and not "".
    width: int = 0  # The usual number of cells in a row.

    @cached_property
    def _inside(self) -> re.Pattern[str]:
        q = self.quote
        return re.compile(
            rf"(?:[^{q}\\]++|\\[\s\S]?|{q}{q})*+" if self.backslash else rf"(?:[^{q}]++|{q}{q})*+"
        )

    @cached_property
    def _opening(self) -> re.Pattern[str]:
        return re.compile(rf" *{self.quote}")

    @cached_property
    def _rest(self) -> re.Pattern[str]:
        return re.compile(rf"[^{re.escape(self.delimiter)}\r\n]*")

    def _unquoted(self, spelt: str) -> str:
        q, inner = self.quote, spelt.strip(" ")[1:-1]
        if self.backslash:
            return re.sub(rf"\\([\\{q}])|{q}({q})", r"\1\2", inner)
        return inner.replace(q + q, q)

    def rows(self, lines: Iterable[str], first_line: int = 1) -> Iterator[Row]:
        numbered = enumerate(lines, first_line)
        for number, line in numbered:
            if not self.quote or self.quote not in line:
                body = line.rstrip("\r\n")
                cells = body.split(self.delimiter)
                yield Row(cells, cells, line[len(body) :], number)
                continue
            taken: list[str] = []
            row = self._quoted_row(line, number, numbered, taken)
            yield row
            # A stray quote swallows the lines after it. Those that are whole rows by themselves are saved.
            for offset, later in enumerate(taken if row.problem else (), 1):
                alone = self._quoted_row(later, number + offset, iter(()), [])
                if alone.problem or len(alone.cells) == self.width > 1:
                    yield alone

    def _quoted_row(self, line: str, number: int, more: Iterator[tuple[int, str]], taken: list[str]) -> Row:
        row, position, size = Row([], [], "", number), 0, len(line)
        while True:
            opening = self._opening.match(line, position)
            parts, start = [], position
            if opening:
                position = _end(self._inside, line, opening.end())
                padded = opening.end() - start > 1
                if padded and (
                    position == len(line) or line[position + 1 : _end(self._rest, line, position + 1)].strip()
                ):
                    opening, position = None, start
            if opening:
                while position == len(line):
                    parts.append(line[start:])
                    line, start = next(more, (0, ""))[1], 0
                    if not line:
                        return replace(row, problem="a quote is never closed")
                    if (size := size + len(line)) > MAX_ROW:
                        raise InputError(
                            f"line {number}: a row is over the limit of {MAX_ROW:,} characters; look for an open quote"
                        )
                    taken.append(line)
                    position = _end(self._inside, line, 0)
                position += 1
            end = _end(self._rest, line, position)
            if opening and line[position:end].strip(" "):
                return replace(row, problem="text follows a closing quote")
            spelt = "".join(parts) + line[start:end]
            row.spelt.append(spelt)
            row.cells.append(self._unquoted(spelt) if opening else spelt)
            if not line.startswith(self.delimiter, end):
                row.ending = line[end:]
                return row
            position = end + 1

    def spell(self, text: str, original: str, spelt: str) -> str:
        """Write a changed cell as its original was written, with quotes where it now needs them."""
        q = self.quote
        if not q:
            return re.sub(rf"[{re.escape(self.delimiter)}\r\n]", " ", text)
        needs_quotes = text.lstrip(" ").startswith(q) or any(
            mark in text for mark in (self.delimiter, "\r", "\n")
        )
        if spelt == original and not needs_quotes:
            return text
        text = text.replace("\\", "\\\\").replace(q, "\\" + q) if self.backslash else text.replace(q, q + q)
        if spelt == original:
            return q + text + q
        return spelt[: spelt.index(q) + 1] + text + spelt[spelt.rindex(q) :]


def _end(pattern: re.Pattern[str], line: str, position: int) -> int:
    match = pattern.match(line, position)
    return match.end() if match else position


def becomes_formula(text: str, original: str) -> bool:
    """Whether a change leaves a cell beginning in a way that makes a spreadsheet calculate it."""
    first = text.lstrip()[:1]
    return first in _FORMULA_STARTS and first != original.lstrip()[:1]


def _fitness(dialect: Dialect, lines: Sequence[str], count_field_names: NameCount) -> tuple[float, Dialect]:
    rows = [row for row in dialect.rows(lines) if row.problem or row.cells != [""]]
    widths = Counter(len(row.cells) for row in rows if not row.problem and len(row.cells) > 1)
    if not widths:
        return -sum(bool(row.problem) for row in rows) / (len(rows) or 1), dialect
    width, count = max(widths.items(), key=lambda item: item[::-1])
    names = max(count_field_names(row.cells) for row in rows[:10])
    # Quotes left inside cells show that the split fell in the wrong places.
    stray = sum(any(cell[:1] in "\"'" and cell[-1:] == cell[:1] != "" for cell in row.cells) for row in rows)
    score = (
        (count + widths.total() - stray / 2) / len(rows)
        + min(names - 1, 2) * (names > 1)
        + min(width, 50) / 500
    )
    return score, replace(dialect, width=width)


def sniff(
    lines: Sequence[str], delimiter: str | None, preferred: str, count_field_names: NameCount
) -> Dialect:
    """The dialect under which the first lines make the most regular table."""
    text = "".join(lines)
    candidates = []
    for mark in delimiter or [preferred, *(d for d in _DELIMITERS if d != preferred and d in text)]:
        candidates.append(Dialect(mark))
        if '\\"' in text:
            candidates.append(Dialect(mark, backslash=True))
        if f"'{mark}" in text and f"{mark}'" in text:
            candidates.append(Dialect(mark, "'"))
        if mark == "\t" and '"' in text:
            candidates.append(Dialect(mark, ""))
    scored = [_fitness(candidate, lines, count_field_names) for candidate in candidates]
    # A rarer dialect must be clearly better, not just spared the row that the sample cut short.
    return max(scored, key=lambda pair: pair[0] - 0.001 * (pair[1].quote != '"' or pair[1].backslash))[1]
