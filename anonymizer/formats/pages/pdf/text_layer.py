"""Reads the text layer of a page, and asks of each character whether it can be seen."""

import ctypes
import enum
import functools
import itertools
import math
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from anonymizer.core.errors import InputError
from anonymizer.formats.pages.words import Box, Word, join_spaced_letters, lines, turned

MAX_PAGE_CHARACTERS = 200_000
_LINE_END_HYPHEN = 2
_TOUCHING, _NO_ROOM = 6, 0.4  # In pixels, and in points.
_UNPAINTED = pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.FPDF_TEXTRENDERMODE_CLIP

Spans = NDArray[np.float64]  # A row of (from, to) for each character.


class State(enum.Enum):
    SEEN = enum.auto()
    COVERED = enum.auto()  # Under a box, in the colour of its ground, or off the page.
    UNPAINTED = enum.auto()  # Marked as invisible, like the text that a scanner lays over its picture.
    DOUBTFUL = enum.auto()  # Visible, but the layer may not say what the glyphs show.


@dataclass(slots=True, repr=False)
class LayerWord(Word):
    state: State = State.SEEN
    font: str = ""


@dataclass(frozen=True, slots=True)
class _Style:
    font: str
    angle: int
    painted: bool


# Plain tuples, because one is made for every letter of a file.
_Sides = tuple[float, float, float, float]  # As in a `Box`.
_Character = tuple[str, _Sides, State, _Style, bool]  # The last tells whether a space comes before it.


def _upright_text_page(page: pypdfium2.PdfPage) -> pypdfium2.PdfTextPage:
    """PDFium shuffles lines that run up or down the page as displayed, so it gets the page turned to suit."""
    text_page, rotation = page.get_textpage(), page.get_rotation()
    matrix, turns = pdfium.FS_MATRIX(), Counter[int]()
    count = text_page.count_chars()
    for index in range(0, count, count // 100 + 1):
        if not pdfium.FPDFText_IsGenerated(text_page, index) and pdfium.FPDFText_GetMatrix(
            text_page, index, matrix
        ):
            turns[round(math.degrees(math.atan2(matrix.b, matrix.a)) / 90) % 4 * 90] += 1
    upright = max(turns, key=turns.__getitem__, default=rotation)
    if upright != rotation:
        text_page.close()
        page.set_rotation(upright)
        text_page = page.get_textpage()
        page.set_rotation(rotation)
    return text_page


class _Layer:
    def __init__(
        self, page: pypdfium2.PdfPage, to_pixels: pypdfium2.PdfMatrix, ink: NDArray[np.uint8]
    ) -> None:
        self._text_page = _upright_text_page(page)
        self._handle, self._to_pixels, self._ink = self._text_page.raw, to_pixels, ink
        self._styles: dict[int, _Style] = {}

    def _style(self, index: int, item: Any) -> _Style:
        address = ctypes.addressof(item.contents)
        if address not in self._styles:
            name, matrix = ctypes.create_string_buffer(256), pdfium.FS_MATRIX()
            pdfium.FPDFFont_GetBaseFontName(pdfium.FPDFTextObj_GetFont(item), name, len(name))
            pdfium.FPDFText_GetMatrix(self._handle, index, matrix)
            direction = pypdfium2.PdfMatrix.from_raw(matrix).multiply(self._to_pixels)
            self._styles[address] = _Style(
                name.value.decode("latin-1"),
                round(math.degrees(math.atan2(direction.b, direction.a))) % 360,
                pdfium.FPDFTextObj_GetTextRenderMode(item) not in _UNPAINTED,
            )
        return self._styles[address]

    def _glyphs(self) -> tuple[list[int], list[_Style], Spans, Spans]:
        """The index and style of each character that the page draws, and where it lies across and down."""
        handle = self._handle
        if (count := pdfium.FPDFText_CountChars(handle)) > MAX_PAGE_CHARACTERS:
            raise InputError(f"it is over the limit of {MAX_PAGE_CHARACTERS:,} characters a page")
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        pointers = [ctypes.byref(side) for side in (left, right, bottom, top)]
        indexes, styles, sides = [], [], array("d")
        for index in range(count):
            item = pdfium.FPDFText_GetTextObject(handle, index)
            if item and not pdfium.FPDFText_IsGenerated(handle, index):
                pdfium.FPDFText_GetCharBox(handle, index, *pointers)
                indexes.append(index)
                styles.append(self._style(index, item))
                sides.extend((left.value, right.value, bottom.value, top.value))
        a, b, c, d, e, f = self._to_pixels.get()
        xs, ys = np.hsplit(np.array(sides).reshape(-1, 4), 2)
        return indexes, styles, np.sort(a * xs + c * ys + e), np.sort(b * xs + d * ys + f)

    def characters(self) -> Iterator[_Character]:
        indexes, styles, across, down = self._glyphs()
        if not indexes:
            return
        handle, previous, previous_right = self._handle, -1, -math.inf
        places = across.tolist(), down.tolist(), _are_seen(self._ink, across, down)
        for index, style, (left, right), (top, bottom), seen in zip(indexes, styles, *places, strict=True):
            letter, blank, meaningless = _letter(pdfium.FPDFText_GetUnicode(handle, index))
            if blank and (right - left < 2 or bottom - top < 2):
                continue
            if not style.painted:
                state = State.UNPAINTED
            elif not seen:
                state = State.COVERED
            elif meaningless or pdfium.FPDFText_HasUnicodeMapError(handle, index):
                state = State.DOUBTFUL
            else:
                state = State.SEEN
            if blank and state is not State.DOUBTFUL:
                continue
            sides = left, top, right, bottom
            if style.angle:
                along, below = zip(
                    *(turned(x, y, -style.angle) for x, y in Box(*sides).corners()), strict=True
                )
                sides = min(along), min(below), max(along), max(below)
            spaced = index != previous + 1
            if index == previous + 2 and abs(sides[0] - previous_right) < _TOUCHING:
                spaced = not self._takes_no_room(previous + 1)
            yield letter, sides, state, style, spaced
            previous, previous_right = index, sides[2]

    def _takes_no_room(self, index: int) -> bool:
        """Browsers draw an unused soft hyphen as a space that the next letter is printed over."""
        origins = []
        for character in index, index + 1:
            x, y = ctypes.c_double(), ctypes.c_double()
            pdfium.FPDFText_GetCharOrigin(self._handle, character, x, y)
            origins.append((x.value, y.value))
        return not pdfium.FPDFText_IsGenerated(self._handle, index) and math.dist(*origins) < _NO_ROOM


def _are_seen(ink: NDArray[np.uint8], across: Spans, down: Spans) -> list[bool]:
    """Half of a character must show: the tail of a letter may reach out from under a box."""
    height, width = ink.shape
    left, right = np.clip(np.floor(np.nan_to_num(across)) + np.array([0, 1]), 0, width).astype(np.intp).T
    top, bottom = np.clip(np.floor(np.nan_to_num(down)) + np.array([0, 1]), 0, height).astype(np.intp).T
    inked = np.append(np.flatnonzero(ink > 0), ink.size)
    rows_with_ink = np.zeros(len(top))
    tall_enough = np.arange(len(top))
    # The same row of every character at once: is the first inked pixel from its left edge still within it?
    for row in range((bottom - top).max()):
        tall_enough = tall_enough[(top[tall_enough] + row) < bottom[tall_enough]]
        start = (top[tall_enough] + row) * width
        rows_with_ink[tall_enough] += (
            inked[inked.searchsorted(start + left[tall_enough])] < start + right[tall_enough]
        )
    seen: list[bool] = (rows_with_ink > 0.45 * (down[:, 1] - down[:, 0])).tolist()
    return seen


@functools.lru_cache(maxsize=1024)
def _letter(code: int) -> tuple[str, bool, bool]:
    """What to call a character, whether it is white space, and whether it says nothing about its glyph."""
    character = "-" if code == _LINE_END_HYPHEN else chr(code) if code < 0x110000 else "\ufffd"
    meaningless = character in " \ufffd" or unicodedata.category(character) in ("Cc", "Co", "Cn", "Cs")
    return "\ufffd" if meaningless else character, character.isspace(), meaningless


def _adjoins(word: _Sides, character: _Sides) -> bool:
    (word_left, word_top, word_right, word_bottom), (left, top, right, bottom) = word, character
    reach = 1.5 * max(word_bottom - word_top, bottom - top, right - left, 8)
    return (
        left - word_right < reach
        and word_left - right < reach
        and top - word_bottom < reach / 2
        and word_top - bottom < reach / 2
    )


def _around(word: _Sides, character: _Sides) -> _Sides:
    """Without `min` and `max`, which are slow to call."""
    (word_left, word_top, word_right, word_bottom), (left, top, right, bottom) = word, character
    return (
        left if left < word_left else word_left,
        top if top < word_top else word_top,
        right if right > word_right else word_right,
        bottom if bottom > word_bottom else word_bottom,
    )


def _words(characters: Iterable[_Character]) -> list[LayerWord]:
    words: list[LayerWord] = []
    extents: list[_Sides] = []
    cuts, angle = array("f"), 0
    for letter, sides, state, style, spaced in characters:
        glued = bool(words) and not spaced and angle == style.angle and _adjoins(extents[-1], sides)
        if glued and words[-1].state is state and words[-1].font == style.font:
            words[-1].text += letter
            extents[-1] = _around(extents[-1], sides)
        else:
            cuts, angle = array("f"), style.angle
            words.append(
                LayerWord(letter, Box(*sides, angle), cuts, glued=glued, state=state, font=style.font)
            )
            extents.append(sides)
        cuts.extend(sides[::2])
    for word, extent in zip(words, extents, strict=True):
        word.box = Box(*extent, word.box.angle)
    return words


def read_layer(
    page: pypdfium2.PdfPage, to_pixels: pypdfium2.PdfMatrix, ink: NDArray[np.uint8]
) -> list[LayerWord]:
    """`ink` is above zero where text changes the rendered page."""
    words = _words(_Layer(page, to_pixels, ink).characters())
    _level(words)
    _doubt_overprinted(words)
    for word, following in itertools.pairwise(words):
        if following.glued and {word.state, following.state} == {State.SEEN, State.COVERED}:
            (word if word.state is State.COVERED else following).concealed = True
    join_spaced_letters(words)
    return words


def _level(words: list[LayerWord]) -> None:
    """Give the words of a line one height, so that a box does not betray the shape of the letters below."""
    for line in lines(words):
        top, bottom = min(word.box.top for word in line), max(word.box.bottom for word in line)
        if bottom - top < 1.7 * sorted(word.box.height for word in line)[len(line) * 2 // 3]:
            for word in line:
                word.box = Box(word.box.left, top, word.box.right, bottom, word.box.angle)


def _doubt_overprinted(words: list[LayerWord]) -> None:
    """Where new text was typed over a blanked-out word, only the picture tells which of the two shows."""
    seen = sorted((w for w in words if w.state is State.SEEN and len(w.text) > 1), key=lambda w: w.box.top)
    if not seen:
        return
    left, top, right, bottom, angle = np.array([word.box for word in seen]).T
    height = bottom - top
    # Each word meets those that start less than half its height below it, the next one first.
    stops, first = np.searchsorted(top, top + height / 2), np.arange(len(seen))
    for step in itertools.count(1):
        if not len(first := first[first + step < stops[first]]):
            return
        second, half = first + step, height[first] / 2
        shared = np.minimum(right[first], right[second]) - np.maximum(left[first], left[second])
        alike = (angle[first] == angle[second]) & (np.abs(bottom[first] - bottom[second]) < half)
        for index in first[alike & (shared > half)]:
            seen[index].state = seen[index + step].state = State.DOUBTFUL
