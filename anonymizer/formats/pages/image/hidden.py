"""What a picture file holds beside its pixels."""

import re
import zlib
from collections.abc import Iterator

from PIL import ExifTags, Image

from anonymizer.core.documents import Segment
from anonymizer.core.errors import InputError
from anonymizer.formats.pages.metadata import property_segment, readable, xml_segments

_TECHNICAL = frozenset(
    "icc_profile InterColorProfile exif JPEGTables transparency compression ExifVersion FlashPixVersion".split()
)
_XMP = "xmp", "XML:com.adobe.xmp", "XMLPacket"
_SERIAL_NUMBERS = "BodySerialNumber", "LensSerialNumber", "ImageUniqueID"
_JPEG_SEGMENT = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.DOTALL)
_JPEG_XMP = b"http://ns.adobe.com/xap/1.0/\0"
# Pillow reads these, or they hold no text.
_JPEG_KNOWN = b"JFIF", b"JFXX", b"Exif", b"ICC_PROFILE", b"MPF", b"Adobe", b"Photoshop"
_LONGEST_TEXT = 1 << 20
_PNG_END = b"IEND\xaeB`\x82"


def properties(image: Image.Image, page: int) -> Iterator[Segment]:
    """EXIF, XMP, IPTC, comments and text chunks of the frame that is loaded."""
    exif = image.getexif()
    tags = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
    entries = {str(key): value for key, value in image.info.items()}
    entries |= {ExifTags.TAGS.get(tag, "tag" + str(tag)): value for tag, value in tags.items()}
    position = exif.get_ifd(ExifTags.IFD.GPSInfo)
    if ExifTags.GPS.GPSLatitude in position:
        text = f"{position[ExifTags.GPS.GPSLatitude]} {position.get(ExifTags.GPS.GPSLongitude)}"
        yield Segment(text, page, "metadata", label="LOCATION")
    for key, entry in entries.items():
        for value in entry.values() if isinstance(entry, dict) else [entry]:
            if key in _TECHNICAL or not isinstance(value, str | bytes):
                continue
            if key in _XMP:
                yield from xml_segments(value.encode() if isinstance(value, str) else value)
                continue
            if isinstance(value, bytes):
                # A user comment starts with eight bytes that name its encoding.
                value = readable(value[8:].replace(b"\0", b"") if key == "UserComment" else value)
            segment = property_segment(key, value.strip("\0"), page=page)
            segment.label = "ID" if key in _SERIAL_NUMBERS else segment.label
            yield segment


def overlooked(kind: str, data: bytes, read: set[str]) -> Iterator[Segment]:
    """Pillow keeps only the last comment or text of a name. This gives those that are not yet `read`."""
    for key, value in (
        _jpeg_texts(data) if kind in ("JPEG", "MPO") else _png_texts(data) if kind == "PNG" else ()
    ):
        found = xml_segments(value) if key in _XMP else [property_segment(key, readable(value), page=1)]
        yield from (segment for segment in found if segment.text not in read)


def _jpeg_texts(data: bytes) -> Iterator[tuple[str, bytes]]:
    position = 0
    while segment := _JPEG_SEGMENT.search(data, position):
        position = segment.start(2) + max(int.from_bytes(segment[2]), 2)
        marker, content = segment[1][0], data[segment.end() : position]
        if content.startswith(_JPEG_XMP):
            yield "xmp", content.removeprefix(_JPEG_XMP)
        elif marker == 0xFE or (0xE0 <= marker <= 0xEF and not content.startswith(_JPEG_KNOWN)):
            yield "comment", content


def _png_texts(data: bytes) -> Iterator[tuple[str, bytes]]:
    end = 8
    while (kind := data[end + 4 : end + 8]) not in (b"", b"IEND"):
        start, end = end + 8, end + 12 + int.from_bytes(data[end : end + 4])
        if kind not in (b"tEXt", b"zTXt", b"iTXt"):
            continue
        key, _, text = data[start : end - 4].partition(b"\0")
        packed = kind == b"zTXt" or (kind == b"iTXt" and text.startswith(b"\1"))
        text = text[2:].split(b"\0", 2)[-1] if kind == b"iTXt" else text[packed:]
        try:
            yield (
                key.decode("latin-1"),
                zlib.decompressobj().decompress(text, _LONGEST_TEXT) if packed else text,
            )
        except zlib.error:
            raise InputError("a damaged text in the picture was not scanned; `run` drops it") from None


def thumbnail(image: Image.Image) -> bytes | None:
    """Editors often leave the EXIF preview as it was before the edit."""
    preview = image.getexif().get_ifd(ExifTags.IFD.IFD1)
    start, length = preview.get(ExifTags.Base.JpegIFOffset), preview.get(ExifTags.Base.JpegIFByteCount)
    exif: bytes = image.info.get("exif", b"").removeprefix(b"Exif\0\0")
    return exif[start : start + length] if start and length else None


def has_trailing_data(kind: str, data: bytes) -> bool:
    """Some editors write a cropped picture over the old file, and leave the rest of that behind it."""
    if kind == "PNG":
        return bool(data.partition(_PNG_END)[2].strip(b"\0\r\n"))
    return kind == "JPEG" and not data.rstrip(b"\0\r\n").endswith(b"\xff\xd9")
