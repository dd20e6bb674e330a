"""What a program printed: text with a terminal's colours, and tables whose columns end under their names."""

import re
from collections.abc import Iterator

from anonymizer.formats.common.context import label_for
from anonymizer.formats.common.runs import Run
from anonymizer.formats.layers.pieces import STAND_IN, Passage, Piece
from anonymizer.formats.records.readers import reader_for

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_HEADER = re.compile(r"^ {2,}\S++(?: ++\S++)*+ *+$", re.MULTILINE)
_LAST_CELL = re.compile(r"\S++(?: \S++)*+\Z")
_WIDEST = 1000


def _cells(text: str) -> Iterator[tuple[int, int, str]]:
    """The cells under names that give a label, in a table as pandas and R print it."""
    position = 0
    while header := _HEADER.search(text, position):
        position = header.end()
        names = [(name.end(), name[0]) for name in re.finditer(r"\S+", header[0][:_WIDEST])]
        starts = [0, *(end for end, _ in names)]
        told = [
            (start, end, name)
            for start, (end, name) in zip(starts, names, strict=False)
            if label_for(name, "x")
        ]
        while told and (row := text[position + 1 : position + _WIDEST].partition("\n")[0]).strip():
            for start, end, name in told:
                start = start or len(row) - len(row.lstrip().partition(" ")[2])
                cell = _LAST_CELL.search(row, start, end) if not row[end : end + 1].strip() else None
                label = label_for(name, cell[0]) if cell and cell.end() == end else None
                if cell and label and (label := reader_for(label)(cell[0])):
                    yield position + 1 + cell.start(), position + 1 + end, label
            position += 1 + len(row)


def printed(text: str) -> list[Piece]:
    colours = [(*colour.span(), "") for colour in _COLOUR.finditer(text)]
    cells: list[Piece] = []
    runs: list[Run] = []
    position = 0
    for start, end, label in colours or _cells(text):
        runs += Run(position, start, text[position:start]), Run(start, end, STAND_IN if label else "", None)
        if label:
            cells.append(Passage([Run(start, end, text[start:end])], {"label": label, "prose": False}))
        position = end
    runs.append(Run(position, len(text), text[position:]))
    return [*cells, Passage([run for run in runs if run.text], main=True)] if position else []
