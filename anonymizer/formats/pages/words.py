"""Words with their place on a page, and the text that they make."""

import itertools
import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

Point = tuple[float, float]
Bounds = tuple[int, int, int, int]
_LEAST_SPACED_LETTERS = 5


def turned(x: float, y: float, angle: int) -> Point:
    if not angle:
        return x, y
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos - y * sin, x * sin + y * cos


class Box(NamedTuple):
    """A rectangle in pixels, measured on axes that are turned clockwise by `angle` to follow the writing."""

    left: float
    top: float
    right: float
    bottom: float
    angle: int = 0

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def corners(self) -> list[Point]:
        left, top, right, bottom, angle = self
        return [turned(x, y, angle) for x, y in ((left, top), (right, top), (right, bottom), (left, bottom))]

    def bounds(self) -> Bounds:
        """The upright rectangle around it, cut off at the top and left of the page."""
        xs, ys = zip(*self.corners(), strict=True)
        return (
            max(0, int(min(xs))),
            max(0, int(min(ys))),
            max(0, math.ceil(max(xs))),
            max(0, math.ceil(max(ys))),
        )

    def middle(self) -> Point:
        return turned((self.left + self.right) / 2, (self.top + self.bottom) / 2, self.angle)

    def holds(self, point: Point) -> bool:
        x, y = turned(*point, -self.angle)
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def grown(self, margin: float) -> "Box":
        return Box(
            self.left - margin, self.top - margin, self.right + margin, self.bottom + margin, self.angle
        )

    def union(self, other: "Box") -> "Box":
        left, top = min(self.left, other.left), min(self.top, other.top)
        return Box(left, top, max(self.right, other.right), max(self.bottom, other.bottom), self.angle)

    def is_level_with(self, other: "Box") -> bool:
        _, top, _, bottom, angle = self
        _, other_top, _, other_bottom, other_angle = other
        shared = min(bottom, other_bottom) - max(top, other_top)
        return angle == other_angle and shared > 0.4 * min(bottom - top, other_bottom - other_top)

    def is_beside(self, other: "Box") -> bool:
        left, top, right, bottom, _ = self
        other_left, other_top, other_right, other_bottom, _ = other
        reach = 2.5 * max(bottom - top, other_bottom - other_top)
        return other_left - right < reach and left - other_right < reach and self.is_level_with(other)


@dataclass(slots=True, repr=False)
class Word:
    text: str
    box: Box
    cuts: Sequence[float] = ()  # Where each character starts and ends, in pairs. OCR does not tell.
    confidence: float = 100
    concealed: bool = False  # The unseen rest of a word that is cut off. It is scanned, and never written.
    glued: bool = False  # No space parts it from the word before.


@dataclass(slots=True, repr=False)
class Reading:
    """What can be seen on a page."""

    words: list[Word] = field(default_factory=list)
    unread: list[Box] = field(default_factory=list)  # Marks that look like writing, but gave no word.
    has_artwork: bool = False
    blots: list[Box] = field(default_factory=list)  # Pictures that could not be read, and go whole.


def lines(words: Sequence[Word]) -> Iterator[list[Word]]:
    """Runs of words that stand side by side. A wide gap, as between columns, ends a run."""
    start = 0
    for end in range(1, len(words) + 1):
        if end == len(words) or not words[end - 1].box.is_beside(words[end].box):
            yield list(words[start:end])
            start = end


def join_spaced_letters(words: Sequence[Word]) -> None:
    """Read "5 5 5 - 0 1 6 6" as one word, where letters are spaced out or stand in the boxes of a form."""
    for is_letter, group in itertools.groupby(words, lambda word: len(word.text) == 1):
        for run in lines(list(group)) if is_letter else ():
            if len(run) >= _LEAST_SPACED_LETTERS:
                gaps = [after.box.left - word.box.right for word, after in itertools.pairwise(run)]
                height = max(word.box.height for word in run)
                widest = min(1.6 * statistics.median(gaps), 1.5 * height)
                for word, gap in zip(run[1:], gaps, strict=True):
                    word.glued |= gap <= widest


def _wrapped(words: Sequence[Word]) -> set[int]:
    """The words after which a line ends only for want of room. Detectors take a line end as a boundary."""
    runs, wrapped, end = list(lines(words)), set(), -1
    for index, (run, following) in enumerate(itertools.pairwise(runs)):
        end += len(run)
        last, first = run[-1].box, following[0].box
        height = max(word.box.height for word in run)
        margin = max(
            near[-1].box.right
            for near in runs[max(0, index - 3) : index + 4]
            if abs(near[0].box.left - run[0].box.left) < 4 * height
        )
        full = last.right + first.width + height > margin and len(run) >= 3
        below = first.angle == last.angle and 0 < first.bottom - last.bottom < 3 * height
        if full and below and not any(word.text.endswith(":") for word in following[:2]):
            wrapped.add(end)
    return wrapped


def text_of(words: Sequence[Word]) -> tuple[str, list[int]]:
    """The text, and the offset of each word in it."""
    parts, starts, length = [], [], 0
    wrapped = _wrapped(words)
    for index, (word, following) in enumerate(itertools.zip_longest(words, words[1:])):
        text = word.text
        if following is None:
            gap = ""
        elif word.box.is_beside(following.box):
            gap = "" if following.glued else " "
        elif word.box.is_level_with(following.box):
            gap = " " if text.endswith(":") else "\t"
        elif text.endswith("-") and text[-2:-1].isalnum():
            gap = ""
            if text[-2].isalpha() and following.text[0].islower():
                # Detectors read through a soft hyphen, so a name broken at the line's end is whole.
                text = text[:-1] + "\N{SOFT HYPHEN}"
        else:
            gap = " " if index in wrapped else "\n"
        starts.append(length)
        parts.append(text + gap)
        length += len(parts[-1])
    return "".join(parts), starts
