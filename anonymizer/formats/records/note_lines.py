"""Rows that are the lines of one note, as some systems export them, are read as one text."""

import dataclasses
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from anonymizer.core.documents import Document, Handled, HandledSegment, Segment
from anonymizer.core.spans import Edit

_LONGEST_NOTE, _MOST_ROWS, _NARROWEST_CUT = 1_000_000, 5000, 40
LINE_NAME = re.compile(r"(?:.+ )?(?:line|seq|sequence|chunk|part)(?: (?:number|num|nbr|nr|no|id|index))?")

HandleEach = Callable[[Iterable[Document]], Iterator[Handled]]


@dataclass(frozen=True)
class NoteLines:
    """A row goes on with the note above it where its line number is the next and its `keys` are the same."""

    line: str
    text: str
    keys: tuple[str, ...]
    width: int | None  # Set where lines are cut at one length, even inside a word.

    def _place(self, row: Document) -> tuple[list[str | None], int, Segment] | None:
        cells = {segment.field: segment for segment in row.segments}
        line, text = cells.get(self.line), cells.get(self.text)
        if not line or not text or text.label or not re.fullmatch(r"[0-9]{1,9}", line.text.strip()):
            return None
        return [row.subject, *(cells[key].text for key in self.keys if key in cells)], int(line.text), text

    def _notes(self, rows: Iterable[Document]) -> Iterator[Document]:
        held: list[tuple[Document, Segment | None]] = []
        expected, size = None, 0
        for row in rows:
            place = self._place(row)
            is_next = place[:2] == expected if place else not row.segments
            if held and (not is_next or size > _LONGEST_NOTE or len(held) > _MOST_ROWS):
                yield self._joined(held)
                held, size = [], 0
            held.append((row, place[2] if place else None))
            if place:
                expected, size = (place[0], place[1] + 1), size + len(place[2].text)
            elif row.segments:
                expected = None
        if held:
            yield self._joined(held)

    def _joined(self, held: list[tuple[Document, Segment | None]]) -> Document:
        starts: dict[Segment, int] = {}
        parts, length = [""], 0
        for line in (line for _, line in held if line):
            last = parts[-1]
            runs_on = not last or len(last) == self.width or last[-1] in "-/@" or last[-1].isspace()
            gap = "" if runs_on or not line.text or line.text[0].isspace() else " "
            starts[line] = length + len(gap)
            parts += [gap, line.text] if line.text else []
            length = starts[line] + len(line.text)
        segments = [segment for row, _ in held for segment in row.segments]
        note = None
        if len(starts) > 1 and any(line.scan for line in starts):
            first = next(iter(starts))
            note = dataclasses.replace(first, text="".join(parts), scan=True, prose=True, coded=False)
            segments = [note if s is first else s for s in segments if s is first or s not in starts]
        subject = next((row.subject for row, _ in held if row.subject), None)
        return Document(segments, subject, origin=([row for row, _ in held], note, starts))

    def handle_each(self, rows: Iterable[Document], handle_each: HandleEach) -> Iterator[Handled]:
        for handled in handle_each(self._notes(rows)):
            members, note, starts = handled.document.origin
            results = dict(handled.results)
            if note:
                results |= _split(handled[note].edits, starts)
            for row in members:
                yield Handled(row, {segment: results[segment] for segment in row.segments})


def _split(edits: Sequence[Edit], starts: dict[Segment, int]) -> dict[Segment, HandledSegment]:
    """A replacement goes where its original began, and later lines lose their part of that original."""
    results, n, placed = {}, 0, -1
    for line, start in starts.items():
        own: list[Edit] = []
        end, growth = start + len(line.text), 0
        while n < len(edits) and edits[n].start < end:
            edit = edits[n]
            low, high = max(edit.start, start) - start, min(edit.end, end) - start
            if low < high:
                new, placed = edit.replacement if placed < n else "", n
                own.append(
                    dataclasses.replace(edit, start=low, end=high, replacement=new, output_start=low + growth)
                )
                growth += len(new) - (high - low)
            if edit.end > end:
                break
            n += 1
        results[line] = HandledSegment(line, edits=tuple(own))
    return results


def cut_width(sample: Sequence[str]) -> int | None:
    width, count = max(Counter(map(len, sample)).items(), default=(0, 0))
    return width if width >= _NARROWEST_CUT and count > 1 and count * 4 >= len(sample) else None
