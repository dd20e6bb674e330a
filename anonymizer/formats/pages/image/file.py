"""Decodes and encodes pictures."""

import contextlib
import io
import math
import struct
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from PIL import ExifTags, Image, ImageOps, TiffImagePlugin

from anonymizer.core.errors import InputError
from anonymizer.formats.pages.intake import require_few_pages, require_few_pixels

_DAMAGED = "the picture is damaged, cut short or of a rare kind; get a whole copy, or save it again as PNG"


@dataclass(repr=False)
class Frame:
    picture: Image.Image  # Upright and opaque, in the mode 1, L or RGB, without metadata.
    dpi: tuple[float, float] | None
    under_transparency: Image.Image | None


@contextlib.contextmanager
def decoding() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # Pillow only warns where the list of a TIFF's pages is cut short.
            warnings.filterwarnings("error", "Corrupt EXIF|Truncated File|Possibly corrupt")
            yield
    except Image.DecompressionBombError:
        require_few_pixels(math.inf, 1)
    except (OSError, SyntaxError, ValueError, TypeError, EOFError, LookupError, struct.error, UserWarning):
        raise InputError(_DAMAGED) from None


def open_image(data: bytes) -> tuple[Image.Image, int]:
    """The file, and the number of its pages."""
    with decoding():
        # Loading a PNG stops at its last pixel, and checks no checksum.
        Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "TIFF"]).verify()
        image = Image.open(io.BytesIO(data))
        count = getattr(image, "n_frames", 1)
    require_few_pages(count)
    return image, count


def load_frame(image: Image.Image, index: int) -> Frame:
    with decoding():
        image.seek(index)
        require_few_pixels(*image.size)
        dpi = tuple(map(float, image.info.get("dpi", ())))
        if image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8):
            dpi = dpi[::-1]
        picture, under = ImageOps.exif_transpose(image), None
        if picture.mode.startswith(("I", "F")):
            levels = np.asarray(picture, np.float32)
            picture = Image.fromarray((levels * (255 / (levels.max() or 1))).clip(0).astype(np.uint8))
        elif picture.has_transparency_data:
            picture, under = _flattened(picture.convert("RGBA"))
        picture = picture.convert(picture.mode if picture.mode in ("1", "L") else "RGB")
    picture.info = {}
    return Frame(picture, (dpi[0], dpi[1]) if dpi and all(20 < d < 10_000 for d in dpi) else None, under)


def _flattened(picture: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    """What a viewer shows, and the pixels that transparency hides."""
    alpha, grey = picture.getchannel("A"), picture.convert("L")
    clear = np.asarray(alpha) < 128
    shown = np.asarray(grey)[~clear]
    flat = Image.new(
        "RGB", picture.size, "black" if clear.any() and shown.size and shown.min() > 200 else "white"
    )
    flat.paste(picture, mask=alpha)
    return flat, grey if clear.any() and np.ptp(np.asarray(grey)[clear]) > 32 else None


def encode(kind: str, frames: Iterable[Frame]) -> bytes:
    data = io.BytesIO()
    if kind == "TIFF":
        with TiffImagePlugin.AppendingTiffWriter(data) as pages:
            for frame in frames:
                compression = "group4" if frame.picture.mode == "1" else "tiff_lzw"
                frame.picture.save(pages, kind, compression=compression, **_resolution(frame))
                pages.newFrame()
    else:
        (frame,) = frames
        frame.picture.save(data, "PNG" if kind == "PNG" else "JPEG", quality=92, **_resolution(frame))
    return data.getvalue()


def _resolution(frame: Frame) -> dict[str, tuple[float, float]]:
    return {"dpi": frame.dpi} if frame.dpi else {}
