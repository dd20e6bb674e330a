"""Settles overlaps. Every character of every finding stays hidden."""

from collections.abc import Iterable, Iterator

from anonymizer.core.spans import Finding


def uncovered(covered: bytearray, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The stretches of `start:end` in which `covered` is zero."""
    while (start := covered.find(0, start, end)) >= 0:
        stop = covered.find(1, start, end)
        yield start, end if stop < 0 else stop
        if stop < 0:
            return
        start = stop


def coverage(length: int, spans: Iterable[tuple[int, int]]) -> bytearray:
    covered = bytearray(length)
    for start, end in spans:
        covered[start:end] = b"\1" * (end - start)
    return covered


def resolve(text: str, findings: list[Finding]) -> list[Finding]:
    """Give findings in order and apart. The longer one wins, then the surer; a loser keeps what is left of it."""
    if len(findings) < 2:
        return findings
    covered = bytearray(len(text))
    pieces = []
    for finding in sorted(findings, key=lambda f: (f.start - f.end, -f.score, f.start, f.label, f.rule)):
        for start, end in list(uncovered(covered, finding.start, finding.end)):
            whole = end - start == finding.end - finding.start
            pieces.append((finding if whole else finding.at(start, end), whole))
            covered[start:end] = b"\1" * (end - start)
    resolved: list[Finding] = []
    previous_whole = True
    for piece, whole in sorted(pieces, key=lambda item: item[0].start):
        last = resolved[-1] if resolved else None
        # A remainder joins its neighbour where it is the same kind of thing, or only punctuation.
        if last and last.end == piece.start and not (whole and previous_whole):
            keeper, rest = (piece, last) if whole else (last, piece)
            if last.label == piece.label or not any(map(str.isalnum, text[rest.start : rest.end])):
                resolved[-1], previous_whole = keeper.at(last.start, piece.end), whole or previous_whole
                continue
        resolved.append(piece)
        previous_whole = whole
    return resolved
