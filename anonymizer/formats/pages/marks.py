"""Finds ink that looks like writing, without reading it. OCR is silent about what it overlooks."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from anonymizer.formats.pages.words import Box, turned

# Sizes are in cells of two pixels, for a picture of 200 to 300 dots an inch.
_CELL = 2
_RULE_LENGTH = 41
_LETTER_GAP, _PATCH_GAP, _SLANTED_GAPS = 5, 17, (25, 11, 5)
_SMALLEST_LETTER, _SHORTEST_WORD = 5, 14
_LEAST_STROKES = 6
_ONE_SPECK, _ONE_LETTER, _SPECKS = 16, 40, 150
_SOFT_EDGE = 5
_LEAST_SLANT = 8  # Degrees.
# Steps in grey levels. The median step is that of the paper's grain, since most of a page is paper.
_PALE_STEP, _TIMES_GRAIN = 10, 7

Mask = NDArray[np.bool_]


def _runs(mask: Mask, length: int, axis: int) -> Mask:
    cores = ndimage.minimum_filter1d(mask, length, axis, mode="constant")
    return np.asarray(ndimage.maximum_filter1d(cores, length + 2, axis))


class Marks:
    """The edges in a grey picture, less those of ruled lines and boxes. Light on dark counts as dark on light."""

    def __init__(self, picture: Image.Image, *, pale: bool = False) -> None:
        """With `pale`, any edge counts that stands out from the paper, however dark the other ink is."""
        cells = np.asarray(picture.reduce(_CELL), np.int16)
        step = int(np.clip(np.ptp(cells) // 4, 6, 36))
        padded = np.pad(cells, 1, "edge")
        sideways, downwards = padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1]
        if pale:
            step = min(step, max(_PALE_STEP, _TIMES_GRAIN * int(np.median(np.abs(sideways[::4, ::4])))))
        self._levels = cells
        upright, flat = np.abs(sideways) > step, np.abs(downwards) > step
        rules, smears = np.zeros_like(flat), np.zeros_like(flat)
        for change, axis in (sideways, 0), (downwards, 1):
            for slope in change > step // 2, change < -step // 2:
                rules |= _runs(slope, _RULE_LENGTH, axis)
                # A blurred line of text is as long as a rule, but its edge is wide.
                smears |= _runs(slope, _SOFT_EDGE, 1 - axis)
        self._edges: Mask = (upright | flat) & ~rules | smears
        self._rising: list[Mask] = [downwards > step // 2, sideways > step // 2]

    def _cells(self, box: Box) -> tuple[slice, slice]:
        left, top, right, bottom = box.bounds()
        return slice(top // _CELL, bottom // _CELL + 1), slice(left // _CELL, right // _CELL + 1)

    def are_within(self, box: Box) -> bool:
        """False for a solid bar or an empty frame, in which OCR likes to see letters."""
        return bool(self._edges[self._cells(box.grown(-min(box.height, box.width) / 4))].any())

    def _within(self, box: Box) -> tuple[Mask, Mask]:
        """The edges in the upright rectangle around a box, and which of its cells the box holds."""
        rows, columns = self._cells(box)
        edges = self._edges[rows, columns]
        if not (box.angle % 90 and edges.size):
            return edges, np.ones_like(edges)
        inside = Image.new("1", edges.shape[::-1])
        corners = [(x / _CELL - columns.start, y / _CELL - rows.start) for x, y in box.corners()]
        ImageDraw.Draw(inside).polygon(corners, 1)
        return edges, np.asarray(inside)

    def amount_in(self, box: Box) -> int:
        edges, inside = self._within(box)
        return int(np.count_nonzero(edges[inside]))

    def dismiss(self, box: Box) -> None:
        edges, inside = self._within(box.grown(2 * _CELL))
        edges[inside] = False

    def may_hold_letters(self) -> bool:
        return self._more_than_dust() > _ONE_LETTER

    def remain(self) -> bool:
        """Whether there is more than dust."""
        return self._more_than_dust() > max(_SPECKS, self._edges.size // 1000)

    def _more_than_dust(self) -> int:
        """The count of edges, less those of specks that stand alone and are smaller than any letter."""
        if not self._edges.any():
            return 0
        sizes = np.bincount(ndimage.label(self._edges, np.ones((3, 3)))[0][self._edges])
        return int(sizes[sizes > _ONE_SPECK].sum())

    def patches(self) -> Iterator[tuple[Box, Image.Image]]:
        """Groups of marks that stand apart from the rest, each with a mask of its own part of the box."""
        for rows, columns, edges in _clusters(self._edges, _PATCH_GAP):
            area = ndimage.binary_fill_holes(ndimage.maximum_filter(edges, _PATCH_GAP))
            box = Box(*(_CELL * n for n in (columns.start, rows.start, columns.stop, rows.stop)))
            yield box, Image.fromarray(area).resize((int(box.width), int(box.height)))

    def writing(self) -> list[Box]:
        """Clusters with as many strokes as a short word has, in any direction."""
        rest, boxes = self._edges.copy(), []
        for rows, columns, edges in _clusters(self._edges, _LETTER_GAP):
            if any(
                _crosses_strokes(edges & rising[rows, columns], axis)
                for axis, rising in enumerate(self._rising)
            ):
                boxes.append(Box(*(_CELL * n for n in (columns.start, rows.start, columns.stop, rows.stop))))
                rest[rows, columns] &= ~edges
        # Stamps and watermarks are often large. A wide gap goes first, so that a line is taken whole.
        for gap in _SLANTED_GAPS:
            for rows, columns, edges in _clusters(rest, gap):
                if box := self._slanted_line(edges, rows, columns):
                    boxes.append(box)
                    rest[rows, columns] &= ~edges
        return boxes

    def _slanted_line(self, edges: Mask, rows: slice, columns: slice) -> Box | None:
        """Counts strokes along the cluster's long axis."""
        down, across = np.nonzero(edges)
        (wide, shared), (_, tall) = np.cov(across, down)
        angle = round(math.degrees(math.atan2(2 * shared, wide - tall)) / 2) % 180
        cos, sin = turned(1, 0, angle)
        along, below = across * cos + down * sin, down * cos - across * sin
        height = np.ptp(below)
        if (
            min(angle % 90, -angle % 90) < _LEAST_SLANT
            or not _SMALLEST_LETTER + 2 < height < np.ptp(along) / 2
        ):
            return None
        xs, ys = np.meshgrid(np.arange(along.min() - 1, along.max() + 2), np.arange(below.min(), below.max()))
        places = np.array([xs * sin + ys * cos, xs * cos - ys * sin])
        levels = ndimage.map_coordinates(self._levels[rows, columns], places, order=1, mode="nearest")
        is_edge = ndimage.map_coordinates(edges.view(np.uint8), places, order=0)[:, 1:-1] > 0
        # The steps along a slanted bar's edge are lower than a stroke, and fill fewer rows than letters do.
        rising = is_edge & (levels[:, 2:] - levels[:, :-2] > np.ptp(levels) // 4)
        if not _crosses_strokes(rising, 1, least_share=1 / 4) or _is_plotted_line(levels):
            return None
        x, y = turned(columns.start, rows.start, -angle)
        sides = x + along.min(), y + below.min(), x + along.max(), y + below.max()
        left, top, right, bottom = (_CELL * float(side) for side in sides)
        return Box(left, top, right, bottom, angle).grown(2 * _CELL)


def _clusters(edges: Mask, gap: int) -> Iterator[tuple[slice, slice, Mask]]:
    """Those that are large enough for a word, each with its own edges."""
    if not edges.any():
        return
    clusters, _ = ndimage.label(ndimage.maximum_filter(edges, gap))
    for number, (rows, columns) in enumerate(ndimage.find_objects(clusters), 1):
        short, long = sorted(side.stop - side.start - gap + 1 for side in (rows, columns))
        if short >= _SMALLEST_LETTER and long >= _SHORTEST_WORD:
            yield rows, columns, edges[rows, columns] & (clusters[rows, columns] == number)


def _strokes(rising: Mask, axis: int) -> NDArray[np.intp]:
    return np.asarray((np.diff(rising.astype(np.int8), axis=axis) == 1).sum(axis))


def _crosses_strokes(rising: Mask, axis: int, least_share: float = 1 / 8) -> bool:
    """A line through a word meets stroke after stroke; one through a curve, a tick or a frame meets few."""
    strokes = _strokes(rising, axis)
    return int((strokes >= _LEAST_STROKES).sum()) >= max(3, int(len(strokes) * least_share))


def _is_plotted_line(levels: NDArray[np.int16]) -> bool:
    """A chart's line zigzags as writing does. But it seldom passes over itself, or is all of one piece."""
    ink = np.abs(levels - np.median(levels)) > np.ptp(levels) / 2
    if not ink.any() or (_strokes(np.pad(ink, 1), 0) > 1).mean() <= 0.1:
        return True
    pieces, _ = ndimage.label(ink, np.ones((3, 3)))
    is_long = levels.shape[1] > 4 * levels.shape[0]
    return is_long and bool(np.bincount(pieces[ink]).max() > 0.7 * ink.sum())
