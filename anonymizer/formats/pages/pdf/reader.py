"""Works out what a page shows, from its text layer where that can be believed and by OCR elsewhere."""

import difflib
import functools
import hashlib
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageChops, ImageDraw

from anonymizer.formats.pages import ocr, unreadable
from anonymizer.formats.pages.intake import require_few_pixels
from anonymizer.formats.pages.pdf.fonts import FontCheck
from anonymizer.formats.pages.pdf.page import Page
from anonymizer.formats.pages.pdf.text_layer import LayerWord, State, read_layer
from anonymizer.formats.pages.reading_order import merge, with_values_after_captions
from anonymizer.formats.pages.scan import read_scan
from anonymizer.formats.pages.words import Box, Reading, Word, lines, text_of

_REMEMBERED_PICTURES = 64
_SMALLEST_LEGIBLE = 16
_LEADER = re.compile(r"[._*·-]{3}|…|^\.+$")


@dataclass(repr=False)
class PageText:
    seen: Reading
    hidden: str
    in_picture: str  # Where `seen` is a searchable scan's text layer: the lines that OCR reads otherwise.
    is_poor_scan: bool
    has_layer: bool  # Whether it shows text of its own, and not only in pictures.


class PageReader:
    def __init__(self) -> None:
        # A letterhead is the same on every page.
        self._readings: dict[bytes, Reading] = {}

    def read(self, page: Page, fonts: FontCheck, *, inspecting: bool) -> PageText:
        hidden, in_picture = page.take_stand_in_text(), ""
        picture = page.picture()
        background = page.background() if page.texts else picture
        ink = ImageChops.difference(picture, background) if background else ImageChops.invert(picture)
        ink = ink.convert("L")
        layer = read_layer(page.handle, page.to_pixels, np.asarray(ink))
        fonts.doubt_false_words(layer, ink)

        rest = _without_trusted_text(picture, background, ink, layer)
        doubtful = any(word.state is State.DOUBTFUL and len(word.text) > 1 for word in layer)
        wary = doubtful or bool(page.images) or page.has_curves()
        scanned = self._scan(rest, wary=wary) if rest else Reading()
        words = merge([word for word in layer if word.state is State.SEEN or word.concealed], scanned.words)
        seen = Reading(
            with_values_after_captions(words), scanned.unread, scanned.has_artwork and bool(page.images)
        )
        differing = _differing_from_layer(scanned.words, layer) if inspecting else None
        is_poor_scan = False
        if differing is None:
            if not ocr.is_legible(seen):
                is_poor_scan = _is_poor_scan(page, picture)
                seen = unreadable.blotted(seen, page.picture_boxes(), LayerWord)
            hidden.append(_hidden_text(layer))
        else:
            # The layer's text is free of OCR's slips, so a manifest finds its replacements again.
            seen.words = [word for word in layer if word.state is not State.DOUBTFUL]
            in_picture = _lines_with(differing, words)
            agreed = [word.box for word in scanned.words if not any(word is other for other in differing)]
            agreed += _dotted_lines(layer)
            seen.unread = [box for box in seen.unread if not _is_mostly_under(box, agreed)]
            seen.unread += [word.box for word in differing if ocr.is_illegible(word)]
        if inspecting and background:
            for whole in _partly_hidden_pictures(page, background):
                reading = self._scan(whole, wary=True)
                seen.unread = seen.unread + reading.unread
                hidden.append(text_of(reading.words)[0])
        has_layer = any(word.state is State.SEEN for word in layer)
        return PageText(seen, "\n".join(filter(None, hidden)), in_picture, is_poor_scan, has_layer)

    def _scan(self, picture: Image.Image, *, wary: bool) -> Reading:
        picture = picture.convert("RGB" if wary else "L")
        inked = ImageChops.invert(picture).getbbox() or (0, 0, 1, 1)
        key = hashlib.sha256(
            picture.crop(inked).tobytes() + repr((picture.size, inked, wary)).encode()
        ).digest()
        if key not in self._readings:
            if len(self._readings) >= _REMEMBERED_PICTURES:
                self._readings.clear()
            self._readings[key] = read_scan(picture, wary=wary)
        return self._readings[key]


def _is_poor_scan(page: Page, picture: Image.Image) -> bool:
    """Without pictures, the doubtful marks are the page's own letters, in outline or in another alphabet."""
    boxes = page.picture_boxes()
    scanned = picture.crop(functools.reduce(Box.union, boxes).bounds()) if boxes else picture
    return not boxes or unreadable.is_poor_scan(scanned)


def text_ink(page: Page, picture: Image.Image, words: list[Word]) -> Image.Image | None:
    """The mask of the letters that were read from the text layer."""
    if not page.texts or not (background := page.background()):
        return None
    read = Image.new("L", picture.size)
    for word in words:
        if isinstance(word, LayerWord) and not word.concealed:
            ImageDraw.Draw(read).polygon(word.box.grown(1).corners(), 255)
    ink = ImageChops.difference(picture, background).convert("L").point(lambda level: 255 * (level > 40))
    return ImageChops.darker(ink, read)


def _without_trusted_text(
    picture: Image.Image, background: Image.Image | None, ink: Image.Image, layer: list[LayerWord]
) -> Image.Image | None:
    """What is left for OCR, if anything. That includes glyphs of which the layer says nothing at all."""
    unexplained = ink.copy()
    draw = ImageDraw.Draw(unexplained)
    for word in layer:
        if word.state is State.SEEN:
            draw.polygon(word.box.grown(3).corners(), 0)
    doubtful = [word for word in layer if word.state is State.DOUBTFUL]
    if not doubtful and not unexplained.getbbox():
        return background
    mask = unexplained.point(lambda level: 255 * (level > 0))
    for word in doubtful:
        ImageDraw.Draw(mask).polygon(word.box.grown(2).corners(), 255)
    ground = background or Image.new(picture.mode, picture.size, "white")
    return Image.composite(picture, ground, mask)


def _differing_from_layer(read: list[Word], layer: list[LayerWord]) -> list[Word] | None:
    """The words that a searchable scan's invisible text lacks, or None if that text is not the picture's."""
    unpainted = [word for word in layer if word.state is State.UNPAINTED]
    if not unpainted:
        return None
    left, top, right, bottom = np.array([word.box.bounds() for word in unpainted]).T
    differing = []
    for word in read:
        x0, y0, x1, y1 = word.box.bounds()
        near = np.flatnonzero((left < x1) & (x0 < right) & (top < y1) & (y0 < bottom))
        if not _agrees(word, "".join(unpainted[index].text for index in near)):
            differing.append(word)
    return differing if len(differing) <= ocr.MAX_UNSURE_SHARE * len(read) else None


def _dotted_lines(layer: list[LayerWord]) -> Iterator[Box]:
    for line in lines(layer):
        for dotted, run in itertools.groupby(line, lambda word: bool(_LEADER.search(word.text))):
            if dotted:
                yield functools.reduce(Box.union, (word.box for word in run)).grown(8)


def _is_mostly_under(box: Box, others: list[Box]) -> bool:
    covered = 0.0
    upright = Box(*box.bounds())
    for left, top, right, bottom in (other.bounds() for other in others):
        width, height = (
            min(right, upright.right) - max(left, upright.left),
            min(bottom, upright.bottom) - max(top, upright.top),
        )
        covered += max(0, width) * max(0, height)
    return covered > 0.4 * upright.width * upright.height


def _agrees(read: Word, claimed: str) -> bool:
    letters, claimed_letters = _letters(read.text), _letters(claimed)
    if letters in claimed_letters:
        return True
    # OCR makes letters of a dotted line.
    alike = _LEADER.search(claimed) or difflib.SequenceMatcher(None, letters, claimed_letters).ratio() >= 0.6
    return read.confidence < ocr.SURE and (bool(alike) or len(letters) == 1)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, ocr.folded(text)))


def _lines_with(wanted: list[Word], words: list[Word]) -> str:
    marked = set(map(id, wanted))
    kept = [word for line in lines(words) if not marked.isdisjoint(map(id, line)) for word in line]
    return text_of([replace(word, text="…") if isinstance(word, LayerWord) else word for word in kept])[0]


def _hidden_text(layer: list[LayerWord]) -> str:
    """The words that cannot be seen. A covered one keeps its line, since a caption tells what a number is."""
    if all(word.state is State.SEEN or word.concealed for word in layer):
        return ""
    words: list[Word] = []
    for line in lines(with_values_after_captions(list(layer))):
        states = [word.state for word in line if isinstance(word, LayerWord)]
        for word, state in zip(line, states, strict=True):
            if state is not State.SEEN or State.COVERED in states or word.text.endswith(("]", ":")):
                words.append(word)
            elif State.UNPAINTED in states and (not words or words[-1].text != "…"):
                words.append(replace(word, text="…"))
    return text_of(words)[0].replace("\ufffd", "")


def _partly_hidden_pictures(page: Page, background: Image.Image) -> Iterator[Image.Image]:
    """The stored pictures that the page does not show in full, because they are cropped or lie under a box."""
    for image in page.images:
        width, height = image.get_px_size()
        if min(width, height) < _SMALLEST_LEGIBLE:
            continue
        require_few_pixels(width, height)
        stored = image.get_bitmap().to_pil().convert("L")
        left, top, right, bottom = page.bounds(*image.get_bounds())
        right, bottom = min(right, background.width), min(bottom, background.height)
        if left >= right or top >= bottom or not _shows(background.crop((left, top, right, bottom)), stored):
            yield stored


def _shows(shown: Image.Image, stored: Image.Image) -> bool:
    size = max(1, shown.width // 16), max(1, shown.height // 16)
    small = shown.convert("L").resize(size, Image.Resampling.BILINEAR)
    for angle in 0, 90, 180, 270:
        other = stored.rotate(angle, expand=True).resize(size, Image.Resampling.BILINEAR)
        if np.asarray(ImageChops.difference(small, other)).max() < 24:
            return True
    return False
