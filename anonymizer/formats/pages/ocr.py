"""Reads a picture whichever way up it lies, and accounts for the ink that OCR leaves out."""

import unicodedata
from dataclasses import replace

from PIL import Image, ImageChops

from anonymizer.formats.pages import tesseract
from anonymizer.formats.pages.marks import Marks
from anonymizer.formats.pages.ocr_pass import read_once, sheet_of
from anonymizer.formats.pages.reading_order import merge
from anonymizer.formats.pages.words import Box, Reading, Word, lines

# Tesseract's confidence, from 0 to 100. Words below UNSURE are painted over. Only those below ILLEGIBLE
# fail a check, so that a word near the line does not pass `run` and then fail `check`.
SURE, UNSURE, ILLEGIBLE = 70, 55, 45
MAX_UNSURE_SHARE = 0.3
_ANGLES = 0, 90, 270, 180
_MANY_WORDS = 100
_MOST_SLANTS, _SAME_SLANT = 4, 6  # Directions that are tried, and the degrees that each takes in.
_HALO = 4  # Pixels around a letter, in which blur and compression leave pale edges.
_COLOURED = 24  # Grey levels between a colour's plane and its brightness.
_LOOK_ALIKES = str.maketrans("1i|0", "lllo")


def read_picture(picture: Image.Image, marks: Marks) -> Reading:
    """`picture` is grey, and `marks` are its own."""
    writing = marks.writing()
    words = [word for word in _read_best_way_up(picture, writing) if marks.are_within(word.box)]
    slanted = _unexplained([box for box in writing if box.angle], words, marks)
    words = [word for word in words if not any(box.holds(word.box.middle()) for box in slanted)]
    for box in slanted:
        marks.dismiss(box)
    along_slants, slanted = _read_slanted(picture, slanted)
    sure = [word for word in words if word.confidence >= UNSURE]
    for word in sure:
        marks.dismiss(word.box)
    # Layout analysis passes over stamps, table cells, light-on-dark bands and notes up the margin.
    for found in _read_overlooked(picture, marks.writing()):
        found = [word for word in found if marks.are_within(word.box)]
        # An unsure word gives way to a better reading of the same ink.
        rivals = [word for word in words if word.confidence < UNSURE and _overlaps(word, found)]
        words = merge([word for word in words if not any(word is rival for rival in rivals)], found)
        for word in found:
            marks.dismiss(word.box)
    for word in words:
        if not is_illegible(word):
            marks.dismiss(word.box)
    return Reading(words + along_slants, slanted + marks.writing(), marks.remain())


def _unexplained(slanted: list[Box], words: list[Word], marks: Marks) -> list[Box]:
    """Short words on neighbouring lines can happen to stand on a slant. Those OCR has read, and is sure of."""
    if not slanted:
        return []
    amounts = list(map(marks.amount_in, slanted))
    for word in words:
        if is_sure([word]):
            marks.dismiss(word.box)
    return [box for box, amount in zip(slanted, amounts, strict=True) if marks.amount_in(box) > 0.4 * amount]


def _read_slanted(picture: Image.Image, boxes: list[Box]) -> tuple[list[Word], list[Box]]:
    """The words of the lines that can be read, such as a chart's labels, and the other lines."""
    words: list[Word] = []
    unread: list[Box] = []
    for _ in range(_MOST_SLANTS):
        if not boxes:
            break
        angle = max(boxes, key=lambda box: box.width).angle
        alike = [box for box in boxes if abs(box.angle - angle) <= _SAME_SLANT]
        boxes = [box for box in boxes if box not in alike]
        sheet, origin = sheet_of(picture, alike)
        # Few write upside down.
        found = read_once(sheet, angle + 180 * (angle > 90), tesseract.ONE_BLOCK, origin)
        for box in alike:
            if _is_read_well(box, found):
                words += [word for word in found if box.holds(word.box.middle())]
            else:
                unread.append(box)
    return words, unread + boxes


def is_sure(words: list[Word]) -> bool:
    return _confidence(words) >= SURE + 10


def _is_read_well(line: Box, words: list[Word]) -> bool:
    """Of steeply slanted print OCR makes scraps, and is sure of some."""
    within = [word for word in words if line.holds(word.box.middle())]
    return is_sure(within) and sum(word.box.width for word in within) > 0.7 * line.width


def with_pale_print(picture: Image.Image, reading: Reading) -> Reading:
    """Add print that is pale beside the other ink, or differs from its ground in colour alone.

    Level marks that give no sure word are let be: most are creases, or the other side showing through.
    """
    words, unread = reading.words, reading.unread
    for plane in _colour_planes(picture):
        marks = Marks(plane, pale=True)
        for box in [word.box for word in words] + unread:
            marks.dismiss(box.grown(_HALO))
        boxes = marks.writing()
        unread = unread + [box for box in boxes if box.angle]
        for found in _read_overlooked(plane, [box for box in boxes if not box.angle]):
            found = [word for word in found if marks.are_within(word.box)]
            words = merge(words, found)
            for word in found:
                marks.dismiss(word.box)
    return replace(reading, words=words, unread=unread)


def _colour_planes(picture: Image.Image) -> list[Image.Image]:
    grey = picture.convert("L")
    planes = picture.convert("RGB").split() if len(picture.getbands()) > 2 else ()
    return [grey, *(p for p in planes if any(ImageChops.difference(p, grey).histogram()[_COLOURED:]))]


def doubtful_area(reading: Reading) -> float:
    unsure = sum(_area(word.box) for word in reading.words if word.confidence < UNSURE)
    # The two overlap, since the marks of an illegible word count as unread.
    return max(unsure, sum(map(_area, reading.unread)))


def is_legible(reading: Reading) -> bool:
    sure = sum(_area(word.box) for word in reading.words if word.confidence >= UNSURE)
    doubtful = doubtful_area(reading)
    has_text = any(sum(map(str.isalnum, word.text)) > 1 for word in reading.words)
    return doubtful <= MAX_UNSURE_SHARE * (sure + doubtful) and (has_text or not reading.has_artwork)


def is_illegible(word: Word) -> bool:
    return word.confidence < ILLEGIBLE and sum(map(str.isalnum, word.text)) >= 3


def folded(text: str) -> str:
    """Without the differences that OCR cannot be trusted to see: case, accents and look-alike letters."""
    return (
        unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower().translate(_LOOK_ALIKES)
    )


def _area(box: Box) -> float:
    return box.width * box.height


def _confidence(words: list[Word]) -> float:
    return sum(len(w.text) * w.confidence for w in words) / max(1, sum(len(w.text) for w in words))


def _read_best_way_up(picture: Image.Image, writing: list[Box]) -> list[Word]:
    attempts, written = [], sum(map(_area, writing))
    for angle in _ANGLES:
        attempts.append(words := read_once(picture, angle, tesseract.PAGE_LAYOUT))
        enough = len(words) > _MANY_WORDS or sum(_area(word.box) for word in words) > written / 3
        if (enough and is_sure(words)) or not (words or written):
            break
    return max(attempts, key=_sure_letters)


def _read_overlooked(picture: Image.Image, boxes: list[Box]) -> list[list[Word]]:
    """The sure words in each direction. The best comes first: read the wrong way up, print gives sure nonsense."""
    if not boxes:
        return []
    sheet, origin = sheet_of(picture, boxes)
    attempts = []
    for angle in _ANGLES:
        words = read_once(sheet, angle, tesseract.ONE_BLOCK, origin)
        sure = [
            line for line in lines(words) if _confidence(line) >= SURE and any(len(w.text) > 2 for w in line)
        ]
        attempts.append([word for line in sure for word in line])
        if _confidence(words) >= SURE + 20 and len(attempts[-1]) == len(words):
            break
    return sorted(attempts, key=_sure_letters, reverse=True)


def _sure_letters(words: list[Word]) -> float:
    return sum(len(word.text) * (word.confidence - SURE) for word in words if word.confidence >= SURE)


def _overlaps(word: Word, others: list[Word]) -> bool:
    left, top, right, bottom = word.box.bounds()
    middles = (other.box.middle() for other in others)
    return any(left < x < right and top < y < bottom for x, y in middles)
