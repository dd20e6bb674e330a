"""Moves findings and edits from an inner text to the text around it. A finding travels as an edit that is not made."""

import dataclasses
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from anonymizer.core.documents import HandledSegment
from anonymizer.core.spans import Edit, Finding, apply_edits
from anonymizer.formats.common.runs import Run, text_of
from anonymizer.formats.layers.pieces import Passage, Sealed

KINDS = ("findings", "near_misses", "edits")
_WORD_OR_GAP = re.compile(r"\s+|\S+")
RESTORED_AS_SPELT = "restore as spelt"  # The action for an original that no layer may escape again.


def changes_of(result: HandledSegment | None, kind: str) -> list[Edit]:
    if result is None:
        return []
    if kind == "edits":
        return list(result.edits)
    return [Edit(found.start, found.end, "", 0, found, kind) for found in getattr(result, kind)]


def findings_of(changes: Sequence[Edit]) -> tuple[Finding, ...]:
    return tuple(change.finding.at(change.start, change.end) for change in changes if change.finding)


def numbered(changes: Sequence[Edit]) -> tuple[Edit, ...]:
    edits, growth = [], 0
    for change in changes:
        start, end = change.start, change.end
        finding = change.finding and change.finding.at(start, end)
        edits.append(Edit(start, end, change.replacement, start + growth, finding, change.action))
        growth += len(change.replacement) - (end - start)
    return tuple(edits)


def span_in(run: Run, start: int, end: int) -> tuple[int, int]:
    """Where a part of a run's text is spelt. Unless the run is whole, its characters are all spelt equally long."""
    if run.whole:
        return run.start, run.end
    width = (run.end - run.start) // max(len(run.text), 1)
    return run.start + width * max(start, 0), min(run.start + width * end, run.end)


def in_passage(piece: Passage, changes: Sequence[Edit], source: str, *, spell: bool) -> list[Edit]:
    """The first and the last edit take in the quotes that a bare value has come to need."""
    # What is put back into bare syntax stood there as it is.
    is_original = piece.bare and all(change.action == "restore" for change in changes)
    edits = list(in_runs(piece.runs, changes, spell=spell and not is_original))
    if not (edits and spell and piece.quotes):
        return edits
    start, end = piece.runs[0].start, piece.runs[-1].end
    within = [Edit(edit.start - start, edit.end - start, edit.replacement, 0) for edit in edits]
    if mark := piece.quotes(apply_edits(source[start:end], within)):
        first = edits[0]
        opened = mark + source[start : first.start] + first.replacement
        edits[0] = dataclasses.replace(first, start=start, replacement=opened)
        last = edits[-1]
        closed = last.replacement + source[last.end : end] + mark
        edits[-1] = dataclasses.replace(last, end=end, replacement=closed)
    return edits


def in_runs(runs: Sequence[Run], changes: Sequence[Edit], *, spell: bool) -> Iterator[Edit]:
    """One edit for each run that a change touches. The first takes the replacement, and markup stays."""
    if not changes:
        return
    starts = [0, *accumulate(len(run.text) for run in runs)]
    for change in _word_by_word(text_of(runs), changes):
        new = change.replacement
        index = min(bisect_right(starts, change.start), len(runs)) - 1
        while index < len(runs) and starts[index] < change.end:
            run, offset = runs[index], starts[index]
            if run.escape:
                start, end = span_in(run, change.start - offset, change.end - offset)
                spelt = run.escape(new) if spell and change.action != RESTORED_AS_SPELT else new
                yield Edit(start, end, spelt, 0, change.finding, change.action)
                new = ""
            index += 1


def _word_by_word(text: str, changes: Sequence[Edit]) -> Iterator[Edit]:
    """Noise rewrites a long stretch at once. Word by word, each word stays between its own tags."""
    for change in changes:
        old = list(_WORD_OR_GAP.finditer(text, change.start, change.end)) if change.action == "noise" else []
        if old and len(old) == len(new := _WORD_OR_GAP.findall(change.replacement)):
            yield from (Edit(*was.span(), now, 0) for was, now in zip(old, new, strict=True))
        else:
            yield change


def in_sealed(piece: Sealed, changes: Sequence[Edit], *, spell: bool) -> Iterator[Edit]:
    """The changes share out the old and the new spelling, each from about where it lies in the text."""
    if not changes:
        return
    new = piece.encode(apply_edits(piece.text, changes)) if spell else ""
    if unfound := next((change for change in changes if change.finding is None), None):
        # A vault must not learn what noise replaced.
        yield Edit(piece.start, piece.end, new, 0, None, unfound.action)
        return
    shares = [0, *(change.start for change in changes[1:]), len(piece.text)]
    length = piece.end - piece.start
    for change, first, last in zip(changes, shares, shares[1:], strict=False):
        start, end = (piece.start + share * length // shares[-1] for share in (first, last))
        part = new[first * len(new) // shares[-1] : last * len(new) // shares[-1]]
        if start < end:
            yield Edit(start, end, part, 0, change.finding, change.action)


def joined(changes: list[Edit], source: str) -> list[Edit]:
    """In order, with the parts of one change made one, together with the markup between them."""
    groups: list[list[Edit]] = []
    for change in sorted(changes, key=lambda change: change.start):
        last = groups[-1][-1] if groups else None
        is_same = last and last.finding is change.finding and last.action == change.action
        if is_same and (change.finding or change.action == "noise"):
            groups[-1].append(change)
        else:
            groups.append([change])
    return [_as_one(group, source) for group in groups]


def _as_one(parts: list[Edit], source: str) -> Edit:
    if len(parts) == 1:
        return parts[0]
    between = ["", *(source[a.end : b.start] for a, b in pairwise(parts))]
    new = "".join(kept + part.replacement for kept, part in zip(between, parts, strict=True))
    return dataclasses.replace(parts[0], end=parts[-1].end, replacement=new)
