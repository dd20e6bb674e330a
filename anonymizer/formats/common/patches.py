"""Changes to a source text, and how they are applied."""

import heapq
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain

Patch = tuple[int, int, str]  # Start, end and replacement.
_PIECE = 1 << 20
_MOST_LOOSE = 10_000


def _order(patch: Patch) -> tuple[int, bool, int, bool]:
    start, end, replacement = patch
    return start, start < end, -end, not replacement


class Patches:
    """Gives its patches in order. Many are kept packed, which takes a tenth of the memory."""

    def __init__(self) -> None:
        self._loose: list[Patch] = []
        self._packs: list[tuple[array[int], str]] = []

    def add(self, patches: Iterable[Patch]) -> None:
        self._loose += patches
        if len(self._loose) > _MOST_LOOSE:
            loose, self._loose = sorted(self._loose, key=_order), []
            numbers = array("I", (n for start, end, text in loose for n in (start, end, len(text))))
            self._packs.append((numbers, "".join(text for _, _, text in loose)))

    def __iter__(self) -> Iterator[Patch]:
        loose = sorted(self._loose, key=_order)
        return heapq.merge(*(_unpacked(*pack) for pack in self._packs), loose, key=_order)


def _unpacked(numbers: "array[int]", texts: str) -> Iterator[Patch]:
    position, each = 0, iter(numbers)
    for start, end, length in zip(each, each, each, strict=True):
        yield start, end, texts[position : (position := position + length)]


def disjoint(patches: Iterable[Patch]) -> Iterator[Patch]:
    """A patch inside another, as in an element that is removed, falls away. One that overlaps keeps its rest."""
    position = 0
    for start, end, replacement in patches if isinstance(patches, Patches) else sorted(patches, key=_order):
        if start >= position or end > position:
            yield max(start, position), end, replacement
            position = end


def patched(source: str, patches: Iterable[Patch]) -> Iterator[str]:
    """The new text in short pieces."""
    position = 0
    for start, end, replacement in chain(disjoint(patches), [(len(source), len(source), "")]):
        for cut in range(position, start, _PIECE):
            yield source[cut : min(cut + _PIECE, start)]
        yield replacement
        position = end


def apply_patches(source: str, patches: Iterable[Patch]) -> str:
    return "".join(patched(source, patches))
