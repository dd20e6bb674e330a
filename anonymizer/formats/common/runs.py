"""Joins pieces of a source text into segments, and spreads each segment's edits back over its pieces."""

import codecs
import io
import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from typing import Any

from anonymizer.core.csv_syntax import MAX_CELL
from anonymizer.core.documents import Handled, HandledSegment, Segment
from anonymizer.core.errors import InputError
from anonymizer.formats.common.patches import Patch as Patch
from anonymizer.formats.common.patches import Patches, disjoint, patched
from anonymizer.formats.common.patches import apply_patches as apply_patches

Escape = Callable[[str], str]
_WORD_OR_GAP = re.compile(r"\s+|\S+")


@dataclass(slots=True, repr=False)
class Run:
    """`source[start:end]` reads as `text`, and `escape` spells new text for that place.

    A run without `escape`, such as a line break made by a tag, is read but never changed.
    """

    start: int
    end: int
    text: str
    escape: Escape | None = str
    whole: bool = False  # True where `escape` must see all of the new text, not only a replacement.
    when_edited: Patch | None = None  # A further change that an edit to this run calls for.


def gap(position: int, text: str = " ") -> Run:
    return Run(position, position, text, None)


def text_of(runs: Iterable[Run]) -> str:
    return "".join(run.text for run in runs)


def decoded_runs(
    source: str, start: int, end: int, pattern: re.Pattern[str], decode: Callable[[str], str], escape: Escape
) -> list[Run]:
    """Each escape sequence is a run of its own, so that those outside an identifier keep their spelling."""
    runs = []
    for match in pattern.finditer(source, start, end):
        if start < match.start():
            runs.append(Run(start, match.start(), source[start : match.start()], escape))
        runs.append(Run(*match.span(), decode(match[0]), escape, whole=True))
        start = match.end()
    if start < end:
        runs.append(Run(start, end, source[start:end], escape))
    return runs


def parted(runs: Iterable[Run]) -> list[Run]:
    """Read a space where markup alone parts two words, as in `<b>Patient</b><i>Jane</i>`."""
    result: list[Run] = []
    for run in runs:
        if not run.text:
            continue
        last = result[-1] if result else None
        if last and last.end < run.start and _starts_word(last.text[-1], run.text):
            result.append(gap(run.start))
        result.append(run)
    return result


def _starts_word(before: str, text: str) -> bool:
    return text[0].isupper() and (before.islower() or (before.isdigit() and text[1:2].islower()))


def spread(runs: Sequence[Run], edits: Iterable[Patch]) -> Iterator[Patch]:
    """Turn edits of the joined text into patches of the source. A replacement goes where its original began."""
    return _spread_all([(runs, edits)])


def _spread_all(passages: Iterable[tuple[Sequence[Run], Iterable[Patch]]]) -> Iterator[Patch]:
    """Passages may share runs, as the text before and after a tracked change does."""
    edited: dict[int, tuple[Run, list[Patch]]] = {}
    for runs, edits in passages:
        starts = [0, *accumulate(len(run.text) for run in runs)]
        for start, end, replacement in edits:
            index = min(bisect_right(starts, start), len(runs)) - 1
            while index < len(runs) and (starts[index] < end or starts[index] == start):
                run, offset = runs[index], starts[index]
                if run.escape:
                    patch = max(start - offset, 0), min(end - offset, len(run.text)), replacement
                    edited.setdefault(id(run), (run, []))[1].append(patch)
                    replacement = ""
                index += 1
    for run, patches in edited.values():
        escape = run.escape or str
        if run.whole or len(run.text) != run.end - run.start:
            yield run.start, run.end, escape(apply_patches(run.text, patches))
        else:
            yield from ((run.start + a, run.start + b, new and escape(new)) for a, b, new in patches)
    yield from {run.when_edited for run, _ in edited.values() if run.when_edited}


def _edits(segment: HandledSegment) -> Iterator[Patch]:
    for edit in segment.edits:
        if edit.finding is None:
            # Noise rewrites a long stretch at once. Word by word, each word stays in its own run.
            old = list(_WORD_OR_GAP.finditer(segment.text, edit.start, edit.end))
            new = _WORD_OR_GAP.findall(edit.replacement)
            if len(old) == len(new):
                yield from ((*was.span(), now) for was, now in zip(old, new, strict=True) if was[0] != now)
                continue
        yield edit.start, edit.end, edit.replacement


class Draft:
    """A source text with the segments read from it. Once they are handled, `output` is the new text.

    Drafts that make up one document share one list of `segments`. Without `lines`, as in a part of a Word
    file, segments get no line or column.
    """

    def __init__(self, source: str, segments: list[Segment] | None = None, *, lines: bool = False) -> None:
        self.source = source
        self.segments = [] if segments is None else segments
        self._lines = lines
        self._outer: tuple[Draft, Sequence[Run]] | None = None
        self._passages: list[tuple[Segment, Sequence[Run]]] = []
        self._inner: list[tuple[Draft, Sequence[Run]]] = []
        self._patches = Patches()

    def add(self, runs: Sequence[Run], field: str, **details: Any) -> None:
        """Read the runs as one segment, unless they are blank. `details` are fields of `Segment`."""
        text = text_of(runs)
        if len(text) > MAX_CELL:
            raise InputError(f"one passage is over the limit of {MAX_CELL:,} characters; split it")
        if text.strip():
            segment = Segment(text, field=field, **details)
            segment.line, segment.column = self.place(runs[0].start)
            self.segments.append(segment)
            self._passages.append((segment, runs))

    def inner(self, runs: Sequence[Run]) -> "Draft":
        """A draft of what the runs say, for one syntax inside another, such as JSON in an attribute."""
        draft = Draft(text_of(runs), self.segments)
        if runs:
            draft._outer = self, runs
            self._inner.append((draft, runs))
        return draft

    def replace(self, start: int, end: int, replacement: str = "") -> None:
        """Change the source whatever is found. The replacement is not escaped."""
        self._patches.add([(start, end, replacement)])

    def place(self, position: int) -> tuple[int, int]:
        """The line and column of a position, from 1."""
        if self._outer:
            outer, runs = self._outer
            index = min(bisect_right(self._run_starts, position), len(runs)) - 1
            return outer.place(min(runs[index].end, runs[index].start + position - self._run_starts[index]))
        if not self._lines:
            return 1, 1
        line = bisect_right(self._line_starts, position)
        return line, position - self._line_starts[line - 1] + 1

    @cached_property
    def _run_starts(self) -> list[int]:
        return [0, *accumulate(len(run.text) for run in (self._outer[1] if self._outer else ()))]

    @cached_property
    def _line_starts(self) -> Sequence[int]:
        return array("I", chain([0], (end.end() for end in re.finditer(r"\r\n?|\n", self.source))))

    def settle(self, handled: Handled) -> Patches:
        """Turn the edits of the handled segments into patches, and let go of the segments."""
        results = ((runs, handled[segment]) for segment, runs in self._passages)
        self._patches.add(_spread_all((runs, _edits(result)) for runs, result in results if result.edits))
        self._patches.add(_spread_all((runs, disjoint(draft.settle(handled))) for draft, runs in self._inner))
        self._passages, self._inner = [], []
        return self._patches

    def output(self, handled: Handled) -> str:
        return apply_patches(self.source, self.settle(handled))

    def encoded(self, handled: Handled, encoding: str) -> bytes:
        """As `output`, for markup. One emoji makes a text four bytes a letter, so no second copy of it is made."""
        output, encoder = io.BytesIO(), codecs.getincrementalencoder(encoding)("xmlcharrefreplace")
        output.writelines(map(encoder.encode, patched(self.source, self.settle(handled))))
        output.write(encoder.encode("", True))
        return output.getvalue()
