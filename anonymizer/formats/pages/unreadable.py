"""What becomes of a picture of which OCR reads too little: it is painted over whole, or its file is refused."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from anonymizer.formats.pages import ocr
from anonymizer.formats.pages.words import Box, Reading, Word

TOO_UNSURE = (
    "OCR is too unsure of the text, or found none in the picture; "
    "scan it again, straight and at 300 dpi, or review it by hand"
)
_BLANK = 0.99
_GREY = "#cccccc"
_PAPER_LEVELS = 24  # Grey levels around the median that count as the paper's own.


def _paper_share(picture: Image.Image) -> float:
    """The margins are left out, since a scanner darkens them."""
    levels = np.asarray(ImageOps.crop(picture.convert("L"), min(picture.size) // 20), np.int16)[::2, ::2]
    paper = np.median(levels)
    return float((np.abs(levels - paper) < _PAPER_LEVELS).mean()) if paper > 170 else 0


def is_poor_scan(picture: Image.Image) -> bool:
    """Ink on paper, which a better scan would save. A photograph has no paper, and dust is too little ink."""
    return 0.6 < _paper_share(picture) <= _BLANK


def is_blank(picture: Image.Image) -> bool:
    return _paper_share(picture) > _BLANK


def blotted(reading: Reading, pictures: Sequence[Box], trusted: type[Word] | tuple[()] = ()) -> Reading:
    """Give up the pictures that hold doubtful marks, or all if none does. Words of a `trusted` kind stay."""
    doubts = reading.unread + [word.box for word in reading.words if word.confidence < ocr.UNSURE]
    blots = [box for box in pictures if not doubts or any(box.holds(doubt.middle()) for doubt in doubts)]

    def is_under(box: Box) -> bool:
        return any(all(map(blot.grown(8).holds, box.corners())) for blot in blots)

    words = [
        replace(word, concealed=True) if not isinstance(word, trusted) and is_under(word.box) else word
        for word in reading.words
    ]
    return Reading(words, [box for box in reading.unread if not is_under(box)], reading.has_artwork, blots)


def paint_blots(picture: Image.Image, reading: Reading, ink: Image.Image | None = None) -> None:
    """`ink` is the mask of text that is printed over the pictures, and stays."""
    for blot in reading.blots:
        ImageDraw.Draw(picture).rectangle(blot.bounds(), "white" if picture.mode == "1" else _GREY)
        if ink:
            picture.paste("black", blot.bounds(), ink.crop(blot.bounds()))
