"""Turns the edits of a page's text into boxes and labels."""

from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image, ImageDraw

from anonymizer.core.errors import InputError
from anonymizer.core.spans import Edit
from anonymizer.formats.pages.ocr import UNSURE
from anonymizer.formats.pages.words import Box, Reading, Word, text_of

_LABEL_GROUND = "#e4e4e4"
_UNDRAWABLE = "a replacement has letters that cannot be drawn on a page; use --mode tag, or another locale"


@dataclass(slots=True, repr=False)
class Piece:
    """A word of the output. Where `covers` is set, its box is painted over and the text is a label."""

    text: str
    box: Box
    covers: bool = False
    glued: bool = False
    runs_on: bool = False  # It carries on an identifier from the word before.


def lay_out(reading: Reading, edits: Sequence[Edit]) -> list[Piece]:
    """The page after the edits, in reading order."""
    pieces: list[Piece] = []
    position = 0
    for word, start in zip(reading.words, text_of(reading.words)[1], strict=True):
        while position < len(edits) and edits[position].end <= start:
            position += 1
        stop = position
        while stop < len(edits) and edits[stop].start < start + len(word.text):
            stop += 1
        for piece in () if word.concealed else _pieces(word, start, edits[position:stop]):
            if piece.runs_on and pieces and pieces[-1].covers and pieces[-1].box.is_beside(piece.box):
                pieces[-1].text += piece.text
                pieces[-1].box = pieces[-1].box.union(piece.box)
            else:
                pieces.append(piece)
    return [Piece("", box, covers=True) for box in reading.unread] + pieces


def _pieces(word: Word, start: int, edits: Sequence[Edit]) -> list[Piece]:
    unsure = word.confidence < UNSURE
    if not edits:
        return [Piece("" if unsure else word.text, word.box, unsure, word.glued)]
    parts: list[tuple[int, int, str | None]] = []
    position = 0
    for edit in edits:
        first, last = max(0, edit.start - start), min(len(word.text), edit.end - start)
        label = " ".join(edit.replacement.split()) if edit.start >= start else ""
        parts += (position, first, None), (first, last, label)
        position = last
    parts = [part for part in [*parts, (position, len(word.text), None)] if part[0] < part[1]]
    runs_on = edits[0].start < start
    if not word.cuts:
        # Where the letters lie is unknown, so the whole word goes and the label repeats the rest.
        text = "".join(("" if unsure else word.text[a:b]) if new is None else new for a, b, new in parts)
        return [Piece(text, word.box, True, word.glued, runs_on)]
    pieces = []
    for first, last, new in parts:
        cuts = word.cuts[2 * first : 2 * last]
        box = word.box._replace(left=min(cuts), right=max(cuts))
        text = word.text[first:last] if new is None else new
        pieces.append(Piece(text, box, new is not None, word.glued or first > 0, runs_on and first == 0))
    return pieces


def paint(picture: Image.Image, pieces: Sequence[Piece]) -> None:
    """Overwrite the pixels: grey where a label will stand, black elsewhere."""
    draw, labelled = ImageDraw.Draw(picture), False
    ground = "white" if picture.mode == "1" else _LABEL_GROUND
    for piece in pieces:
        if piece.covers:
            # The margin takes in the soft edges of the letters.
            box = piece.box.grown(min(4, 1 + piece.box.height / 16))
            labelled = bool(piece.text) or (labelled and piece.runs_on)
            draw.polygon(box.corners(), ground if labelled else "black")


def require_drawable(edits: Sequence[Edit], encoding: str) -> None:
    try:
        "".join(edit.replacement for edit in edits).encode(encoding)
    except UnicodeEncodeError:
        raise InputError(_UNDRAWABLE) from None
