"""Takes a picture file through OCR, detection and painting."""

import math
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

from PIL import Image, ImageDraw, ImageFont, ImageOps, ImageStat

from anonymizer.core.documents import Document, HandledSegment, Segment
from anonymizer.core.errors import InputError
from anonymizer.formats.common.job import Job
from anonymizer.formats.pages import intake, ocr, redaction, unreadable
from anonymizer.formats.pages.image import hidden
from anonymizer.formats.pages.image.file import Frame, decoding, encode, load_frame, open_image
from anonymizer.formats.pages.reading_order import with_values_after_captions
from anonymizer.formats.pages.scan import read_scan
from anonymizer.formats.pages.words import Box, Reading, text_of

_OCR_DPI = 200
_MOST_OCR_PIXELS = 20_000_000
_LABEL_SIZE = 48
# A label that is squeezed further cannot be read, by people or by a later check.
_NARROWEST_LABEL, _SMALLEST_LABEL = 0.8, 9


def process_image(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    intake.refuse_options(job, rewriting=sink is not None)
    data = intake.read_whole(source)
    image, count = open_image(data)
    kind = str(image.format)
    if sink and count > 1 and kind != "TIFF":
        job.warn("only the first frame of an animated or multi-picture file was kept")
        count = 1
    doubts = intake.Doubts(job, rewriting=sink is not None)
    readings: list[Reading] = []
    seen: list[Segment] = []
    unseen: list[Segment] = []
    for page in range(1, count + 1):
        with intake.located(f"page {page}"):
            frame = load_frame(image, page - 1)
            readings.append(reading := _legible_part(frame, is_alone=count == 1))
            doubts.note(reading, f"page {page}")
            seen.append(Segment(text_of(reading.words)[0], page))
            with decoding():
                unseen += hidden.properties(image, page)
            for picture in _hidden_pictures(image, frame) if sink is None else ():
                unseen.append(Segment(text_of(_read(picture, None).words)[0], page, intake.HIDDEN_TEXT))
    if sink is None:
        unseen += hidden.overlooked(kind, data, {segment.text for segment in unseen})
    handled = job.handle(Document(seen + unseen))
    if sink is not None:
        frames = (_painted(load_frame(image, i), readings[i], handled[seen[i]]) for i in range(count))
        sink.write(encode(kind, frames))
    elif hidden.has_trailing_data(kind, data):
        raise InputError("data after the end of the picture was not scanned; `run` drops it")
    doubts.settle()


def _legible_part(frame: Frame, *, is_alone: bool) -> Reading:
    """A file that is one photograph is refused, since nothing of it would be left."""
    picture = frame.picture
    if ocr.is_legible(reading := _read(picture, frame.dpi)):
        return reading
    if unreadable.is_poor_scan(picture) or (is_alone and not unreadable.is_blank(picture)):
        raise InputError(unreadable.TOO_UNSURE)
    return unreadable.blotted(reading, [Box(0, 0, *picture.size)])


def _hidden_pictures(image: Image.Image, frame: Frame) -> Iterator[Image.Image]:
    if frame.under_transparency:
        yield frame.under_transparency
    with decoding():
        preview = hidden.thumbnail(image)
    if preview:
        yield load_frame(open_image(preview)[0], 0).picture


def _read(picture: Image.Image, dpi: tuple[float, float] | None) -> Reading:
    """Tesseract wants letters of some 20 pixels, and square pixels, which a fax does not have."""
    across, down = dpi or (96, 96)
    zoom = 2 if across < _OCR_DPI - 10 and max(picture.size) < 2000 else 1
    zoom_x, zoom_y = zoom * max(1, down / across), zoom * max(1, across / down)
    shrink = min(1, math.sqrt(_MOST_OCR_PIXELS / (picture.width * zoom_x * picture.height * zoom_y)))
    size = math.ceil(picture.width * zoom_x * shrink), math.ceil(picture.height * zoom_y * shrink)
    enlarged = picture.convert("RGB" if picture.mode == "RGB" else "L").resize(size, Image.Resampling.BICUBIC)
    reading = read_scan(enlarged)

    def original(box: Box) -> Box:
        x, y = picture.width / enlarged.width, picture.height / enlarged.height
        if box.angle % 90 and not math.isclose(x, y, rel_tol=0.01):
            box = Box(*box.bounds())  # Stretched, it would be no rectangle.
        x, y = (y, x) if box.angle % 180 else (x, y)
        return Box(box.left * x, box.top * y, box.right * x, box.bottom * y, box.angle)

    words = [replace(word, box=original(word.box)) for word in with_values_after_captions(reading.words)]
    return Reading(words, list(map(original, reading.unread)), reading.has_artwork)


def _painted(frame: Frame, reading: Reading, segment: HandledSegment) -> Frame:
    redaction.require_drawable(segment.edits, "latin-1")
    unreadable.paint_blots(frame.picture, reading)
    covers = [piece for piece in redaction.lay_out(reading, segment.edits) if piece.covers]
    labels = [_label(piece) for piece in covers]
    # OCR cannot read a dark label on a page whose other text is light.
    dark = ImageStat.Stat(frame.picture.convert("L")).median[0] < 100
    picture = ImageOps.invert(frame.picture) if dark else frame.picture
    redaction.paint(
        picture, [p if label else replace(p, text="") for p, label in zip(covers, labels, strict=True)]
    )
    for piece, label in zip(covers, labels, strict=True):
        if label:
            box = piece.box
            x, y = box.middle()
            mask = label.rotate(-box.angle, Image.Resampling.BICUBIC, expand=True)
            if picture.mode == "1":
                mask = mask.point(lambda level: 255 * (level > 100))
            picture.paste("black", (round(x - mask.width / 2), round(y - mask.height / 2)), mask)
    return replace(frame, picture=ImageOps.invert(picture) if dark else picture)


def _label(piece: redaction.Piece) -> Image.Image | None:
    """The label as a mask that fits its box, or None where a black bar must do."""
    # Pillow's own font has no accents.
    text = unicodedata.normalize("NFKD", piece.text).encode("ascii", "ignore").decode()
    if not any(map(str.isalnum, text)):
        return None
    font = ImageFont.load_default(_LABEL_SIZE)
    left, top, right, bottom = font.getbbox(text)
    mask = Image.new("L", (int(right - left), int(bottom - top)))
    ImageDraw.Draw(mask).text((-left, -top), text, 255, font)
    across = min(piece.box.width / mask.width, piece.box.height / mask.height)
    height = min(piece.box.height, mask.height * across / _NARROWEST_LABEL)
    if height < max(_SMALLEST_LABEL, piece.box.height * 0.7):
        return None
    return mask.resize((max(1, int(mask.width * across)), int(height)), Image.Resampling.LANCZOS)
