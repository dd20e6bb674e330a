"""One pass of OCR in one direction: what it is shown, and the slips of its that can be mended."""

import difflib
import functools
import itertools
import re
import statistics
from dataclasses import replace

from PIL import Image, ImageDraw, ImageOps, ImageStat

from anonymizer.core.labels import ALL_LABELS
from anonymizer.formats.pages import tesseract
from anonymizer.formats.pages.words import Box, Point, Word, lines, turned

_MISREAD_TAG = re.compile(r"[\[({|]([A-Z][A-Z_]{1,24}?)[_.-]*([0-9Il]{0,4}?)[\])}|J]+([.,;:]?)")


def read_once(picture: Image.Image, angle: int, layout: str, origin: Point = (0, 0)) -> list[Word]:
    """The words that run in the direction `angle`."""
    xs, ys = zip(*(turned(x, y, -angle) for x, y in Box(0, 0, *picture.size).corners()), strict=True)
    x, y = turned(*origin, -angle)
    x, y = x + min(xs), y + min(ys)
    words = []
    upright = picture.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    for line in lines(tesseract.recognize(upright, layout)):
        # Tesseract reads some upright lines unasked, and does not say which way they run.
        tall = [word for word in line if len(word.text) > 1 and word.box.height > 1.2 * word.box.width]
        if len(tall) == len(line) or any(
            len(word.text) > 3 and word.box.height > 2 * word.box.width for word in tall
        ):
            continue
        for word in _with_numbers_joined(line):
            box = word.box
            words.append(
                replace(word, box=Box(box.left + x, box.top + y, box.right + x, box.bottom + y, angle))
            )
    return _with_tags_mended(words)


def _with_numbers_joined(line: list[Word]) -> list[Word]:
    """OCR takes the room beside a narrow digit for a space. A true space is as wide as the line's others."""
    pairs = list(itertools.pairwise(line))
    gaps = [following.box.left - word.box.right for word, following in pairs]
    for (word, following), gap in zip(pairs, gaps, strict=True):
        following.glued = (word.text[-1] + following.text[0]).isdigit() and gap <= 0.8 * statistics.median(
            gaps
        )
    return line


def _with_tags_mended(words: list[Word]) -> list[Word]:
    """OCR drops the underscore of a tag or bends its brackets, and a broken tag would pass for a name."""
    mended, index = [], 0
    while index < len(words):
        word, count = words[index], 1
        for size in 1, 2, 3:
            group = words[index : index + size]
            match = _MISREAD_TAG.fullmatch("".join(part.text for part in group))
            if match and (labels := difflib.get_close_matches(match[1], ALL_LABELS, 1, 0.85)):
                number = re.sub("[Il]", "1", match[2]) and "_" + re.sub("[Il]", "1", match[2])
                word, count = Word(f"[{labels[0]}{number}]{match[3]}", word.box.union(group[-1].box)), size
                break
        mended.append(word)
        index += count
    return mended


def sheet_of(picture: Image.Image, boxes: list[Box]) -> tuple[Image.Image, Point]:
    """These parts of the picture on white, each made dark on light, and where the sheet starts."""
    page = Image.new("L", picture.size, 255)
    for box in boxes:
        left, top, _, _ = bounds = box.bounds()
        part, shape = picture.crop(bounds), None
        if box.angle % 90:
            shape = Image.new("1", part.size)
            ImageDraw.Draw(shape).polygon([(x - left, y - top) for x, y in box.corners()], 1)
        part = ImageOps.autocontrast(part, mask=shape)
        page.paste(
            ImageOps.invert(part) if ImageStat.Stat(part, shape).median[0] < 128 else part, bounds, shape
        )
    left, top, right, bottom = (
        functools.reduce(Box.union, (Box(*box.bounds()) for box in boxes)).grown(20).bounds()
    )
    return page.crop((left, top, min(right, picture.width), min(bottom, picture.height))), (left, top)
