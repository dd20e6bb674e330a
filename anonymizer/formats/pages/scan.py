"""Reads a picture of a page, straightened first: on a skewed one, OCR's boxes take in parts of other lines."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PIL import Image, ImageStat

from anonymizer.formats.pages import ocr
from anonymizer.formats.pages.marks import Marks
from anonymizer.formats.pages.reading_order import in_columns
from anonymizer.formats.pages.words import Box, Point, Reading, turned

_LEAST_SKEW = 2  # Degrees.
_CELL = 3  # Pixels.
_FEWEST_POINTS, _MOST_POINTS = 300, 20_000
_CLEARLY_SHARPER = 2
_MOST_CROOKED_PATCHES = 8


def read_scan(picture: Image.Image, *, wary: bool = True) -> Reading:
    """OCR is slow, so unless `wary` it waits for marks that look like whole words."""
    return _straightened(picture, _skew(picture.convert("L")), lambda page: _read_by_patches(page, wary))


def _straightened(
    picture: Image.Image, skew: int, read: Callable[[Image.Image], Reading], origin: Point = (0, 0)
) -> Reading:
    if not skew:
        return read(picture)
    straight = picture.rotate(skew, Image.Resampling.BICUBIC, expand=True, fillcolor=_paper(picture))
    middle_x, middle_y = turned(origin[0] + picture.width / 2, origin[1] + picture.height / 2, -skew)
    shift = middle_x - straight.width / 2, middle_y - straight.height / 2

    def original(box: Box) -> Box:
        x, y = turned(*shift, -box.angle)
        return Box(box.left + x, box.top + y, box.right + x, box.bottom + y, (box.angle + skew) % 360)

    reading = read(straight)
    words = [replace(word, box=original(word.box)) for word in reading.words]
    return Reading(words, list(map(original, reading.unread)), reading.has_artwork)


def _paper(picture: Image.Image) -> tuple[int, ...]:
    return tuple(ImageStat.Stat(picture).median)


def _read_by_patches(page: Image.Image, wary: bool) -> Reading:
    """A sticker or stamp is often crooked on a straight page. It is read on its own, and the page without it."""
    stuck, rest, tries = Reading(), page, 0
    marks = Marks(page.convert("L"))
    for box, mask in marks.patches():
        if tries == _MOST_CROOKED_PATCHES:
            break
        part = page.crop(box.bounds())
        patch = Image.composite(part, blank := Image.new(part.mode, part.size, _paper(part)), mask)
        if skew := _skew(patch.convert("L")):
            tries += 1
            reading = _straightened(patch, skew, lambda straight: _read_straight(straight, wary), box[:2])
            # A chart's line has a slant too.
            if ocr.is_sure(reading.words) and len(reading.words) > len(reading.unread):
                stuck.words += reading.words
                stuck.unread += reading.unread
                rest = page.copy() if rest is page else rest
                rest.paste(blank, box.bounds(), mask)
    reading = _read_straight(rest, wary, marks if rest is page else None)
    return Reading(reading.words + stuck.words, reading.unread + stuck.unread, reading.has_artwork)


def _read_straight(picture: Image.Image, wary: bool, marks: Marks | None = None) -> Reading:
    grey = picture.convert("L")
    marks = marks or Marks(grey)
    worth_reading = (wary and marks.may_hold_letters()) or marks.writing()
    reading = ocr.read_picture(grey, marks) if worth_reading else Reading()
    reading.words = in_columns(reading.words)
    return ocr.with_pale_print(picture, reading) if wary else reading


def _skew(grey: Image.Image) -> int:
    """Degrees clockwise from the nearest right angle. Seen along its lines, print falls into the sharpest bands."""
    cells = np.asarray(grey.reduce(_CELL), np.int16)
    steps = np.abs(np.diff(cells, axis=0))[:, 1:] + np.abs(np.diff(cells, axis=1))[1:]
    points = np.argwhere(steps > max(8, np.ptp(cells) // 4))
    if len(points) < _FEWEST_POINTS:
        return 0
    # Scattered within their cells, or the grid itself would make bands.
    generator = np.random.default_rng(0)
    points = generator.permutation(points)[:_MOST_POINTS]
    down, across = (points + generator.random(points.shape)).T
    sharpness = []
    for cos, sin in (turned(1, 0, angle) for angle in range(180)):
        heights = down * cos - across * sin
        sharpness.append(
            np.square(np.diff(np.bincount((heights - heights.min()).astype(np.intp) // 2))).sum()
        )
    best = int(np.argmax(sharpness))
    skew = (best + 45) % 90 - 45
    is_clear = sharpness[best] > _CLEARLY_SHARPER * max(sharpness[0], sharpness[90])
    return skew if is_clear and abs(skew) >= _LEAST_SKEW else 0
