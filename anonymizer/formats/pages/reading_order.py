"""Puts the words of a page in the order in which a person reads them."""

import itertools
import statistics

import numpy as np

from anonymizer.formats.pages.words import Word, lines

_PROSE_WORDS, _PROSE_LINES = 4, 3  # A form or table has shorter cells, and is read across.


def merge(first: list[Word], second: list[Word]) -> list[Word]:
    """One reading order for words from two sources: those of the shorter list go beside their neighbours."""
    base, extra = sorted([first, second], key=len, reverse=True)
    if not extra:
        return base
    left, top, right, bottom, angle = np.array([word.box for word in base]).T
    places = [float(index) for index in range(len(base))]
    for line in lines(extra):
        place = None
        for word in line:
            box, middle = word.box, (word.box.left + word.box.right) / 2
            level = np.minimum(bottom, box.bottom) - np.maximum(top, box.top) > 0.3 * box.height
            gaps = np.where(
                level & (angle == box.angle), np.maximum(left - box.right, box.left - right), np.inf
            )
            nearest = int(gaps.argmin())
            if gaps[nearest] < 4 * box.height:
                place = nearest + (0.25 if left[nearest] < middle else -0.25)
            elif place is None:
                above = (angle == box.angle) & (top < box.bottom) & (left < box.right)
                distances = np.abs(box.top - top) + np.maximum(0, box.left - right) / 4
                place = (
                    _line_end(base, int(np.where(above, distances, np.inf).argmin())) if above.any() else -1
                )
            places.append(place)
    return [word for _, word in sorted(zip(places, base + extra, strict=True), key=lambda pair: pair[0])]


def _line_end(words: list[Word], index: int) -> float:
    while index + 1 < len(words) and words[index].box.is_beside(words[index + 1].box):
        index += 1
    return index + 0.5


def with_values_after_captions(words: list[Word]) -> list[Word]:
    """Forms are often drawn captions first and values later, and a number means little without its caption."""
    runs = list(lines(words))
    if not any(run[-1].text.endswith(":") for run in runs):
        return words
    left, top, _, bottom, angle = np.array([run[0].box for run in runs]).T
    places = [float(index) for index in range(len(runs))]
    for index, run in enumerate(runs):
        if run[-1].text.endswith(":"):
            box = run[-1].box
            middle = (box.top + box.bottom) / 2
            after = (angle == box.angle) & (top < middle) & (middle < bottom) & (left > box.left)
            gaps = np.where(after, left - box.right, np.inf)
            value = int(gaps.argmin())
            # A full line beside the caption belongs to the next column.
            if gaps[value] < 20 * box.height and len(runs[value]) <= 4 and len(run) <= 4:
                places[value] = places[index] + 0.001
    return [word for index in np.argsort(places, kind="stable") for word in runs[index]]


def in_columns(words: list[Word]) -> list[Word]:
    """OCR may read straight across two columns of prose, which parts the halves of a wrapped name or number."""
    runs = list(lines(words))
    resumed = [
        index
        for index, (before, run) in enumerate(itertools.pairwise(runs), 1)
        if min(len(before), len(run)) >= _PROSE_WORDS and before[-1].box.is_level_with(run[0].box)
    ]
    if len(resumed) < _PROSE_LINES:
        return words
    gutter = statistics.median_low(runs[index][0].box.left for index in resumed)
    gutter -= runs[resumed[0]][0].box.height
    runs = [part for run in runs for part in _parted_at(gutter, run)]
    ordered: list[list[Word]] = []
    for crosses, group in itertools.groupby(runs, lambda run: run[0].box.left < gutter < run[-1].box.right):
        block = list(group)
        right = [run for run in block if run[0].box.left >= gutter]
        is_prose = not crosses and sum(len(run) >= _PROSE_WORDS for run in right) >= max(
            _PROSE_LINES, len(right) / 2
        )
        ordered += sorted(block, key=lambda run: run[0].box.left >= gutter) if is_prose else block
    return [word for run in ordered for word in run]


def _parted_at(gutter: float, run: list[Word]) -> list[list[Word]]:
    """A full line comes near enough to the next column to pass for one line with it."""
    for index, (word, following) in enumerate(itertools.pairwise(run), 1):
        if (
            word.box.right < gutter <= following.box.left
            and following.box.left - word.box.right > word.box.height
        ):
            return [run[:index], run[index:]]
    return [run]
