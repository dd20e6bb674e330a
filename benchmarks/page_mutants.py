"""Small PDFs and pictures with something in each hiding place, and mutants of them that still open.

Their pages hold nothing for OCR, which would take most of the time and is not our code.
"""

import contextlib
import io
import random
import warnings
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name
from PIL import ExifTags, Image, PngImagePlugin

_TEXT = "Mail odile.marchetti@example.org"
_XMP = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/" xmlns:dc="http://purl.org/dc/elements/1.1/">'
    b"<dc:creator>Odile Marchetti</dc:creator></x:xmpmeta>"
)
_PNG_START = b"\x89PNG\r\n\x1a\n"

Mutate = Callable[[bytes, random.Random], bytes]


def _saved(pdf: pikepdf.Pdf) -> bytes:
    with warnings.catch_warnings(action="ignore"):
        pdf.save(data := io.BytesIO(), deterministic_id=True, fix_metadata_version=False)
    return data.getvalue()


def _pdf() -> bytes:
    with pikepdf.new() as pdf:
        page = pdf.add_blank_page(page_size=(300, 100))
        font = pdf.make_indirect(Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica))
        grey = {"Width": 20, "Height": 20, "ColorSpace": Name.DeviceGray, "BitsPerComponent": 8}
        picture = pdf.make_stream(b"\xff" * 400, Subtype=Name.Image, **grey)
        page.Resources = Dictionary(Font=Dictionary(F=font), XObject=Dictionary(P=picture))
        page.Rotate, page.CropBox, page.UserUnit = 0, [0, 0, 300, 100], 1
        shown = f"BT /F 12 Tf 1 0 0 1 20 60 Tm ({_TEXT}) Tj ET"
        marked = f"/Span <</ActualText ({_TEXT})>> BDC {shown} EMC q 20 0 0 20 5 5 cm /P Do Q"
        page.Contents = pdf.make_stream(marked.encode())
        page.PieceInfo = Dictionary(Editor=Dictionary(Private=pdf.make_stream(_XMP)))
        look = pdf.make_stream(shown.encode(), BBox=[0, 0, 300, 100], Resources=page.Resources)
        corners = [250, 30, 290, 30, 250, 10, 290, 10]
        annotations: list[dict[str, Any]] = [
            {"Subtype": Name.Stamp, "T": "Odile", "Contents": _TEXT, "AP": Dictionary(N=look)},
            {"Subtype": Name.Redact, "QuadPoints": corners, "RC": _XMP},
            {"Subtype": Name.Widget, "FT": Name.Btn, "T": "by", "V": Name.Odile, "Opt": [["a", _TEXT]]},
            {"Subtype": Name.Link, "A": Dictionary(URI="mailto:odile@example.org", JS=pdf.make_stream(b"1"))},
        ]
        page.Annots = [pdf.make_indirect(Dictionary(Rect=[250, 10, 290, 30], **a)) for a in annotations]
        pdf.Root.Metadata = pdf.make_stream(_XMP, Type=Name.Metadata)
        pdf.Root.AcroForm = Dictionary(Fields=[page.Annots[2]], XFA=["form", pdf.make_stream(_XMP)])
        pdf.Root.Spare = pdf.make_indirect(Dictionary(Type=Name.Page, MediaBox=[0, 0, 50, 50]))
        pdf.docinfo.Author = "Odile Marchetti"
        pdf.attachments["note.txt"] = pikepdf.AttachedFileSpec(pdf, _TEXT.encode())
        return _saved(pdf)


def _picture(kind: str) -> bytes:
    exif = Image.Exif()
    exif.update({ExifTags.Base.Artist: "Odile Marchetti", ExifTags.Base.Orientation: 6})
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.UserComment: b"ASCII\0\0\0" + _TEXT.encode()}
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (48.0, 51.0, 30.0)}
    texts = PngImagePlugin.PngInfo()
    texts.add_text("Comment", _TEXT, zip=True)
    texts.add_itxt("XML:com.adobe.xmp", _XMP)
    blank = Image.new("RGBA" if kind == "PNG" else "L", (24, 16), "white")
    options: dict[str, dict[str, Any]] = {
        "PNG": {"pnginfo": texts},
        "JPEG": {"comment": _TEXT, "xmp": _XMP},
        "TIFF": {"save_all": True, "append_images": [blank.copy()]},
    }
    blank.save(data := io.BytesIO(), kind, exif=exif.tobytes(), dpi=(200, 100), **options[kind])
    return data.getvalue()


def page_seeds() -> Iterator[tuple[str, bytes]]:
    yield "hiding.pdf", _pdf()
    for name, kind in ("hiding.png", "PNG"), ("hiding.jpg", "JPEG"), ("hiding.tif", "TIFF"):
        yield name, _picture(kind)


def _places(pdf: pikepdf.Pdf) -> Iterator[tuple[Any, Any]]:
    pending = list(pdf.objects)
    while pending:
        parent = pending.pop()
        if isinstance(parent, Array | Dictionary | pikepdf.Stream):
            keys = range(len(parent)) if isinstance(parent, Array) else sorted(parent.keys() - {"/Length"})
            for key in keys:
                yield parent, key
                if isinstance(child := parent[key], pikepdf.Object) and not child.is_indirect:
                    pending.append(child)


def _mutated_pdf(data: bytes, generator: random.Random, mutate: Mutate) -> bytes:
    """One stream is changed, or one value is of the wrong kind."""
    with pikepdf.open(io.BytesIO(data)) as pdf:
        if generator.random() < 0.25:
            stream = generator.choice([item for item in pdf.objects if isinstance(item, pikepdf.Stream)])
            stream.write(mutate(stream.read_bytes(), generator))
        else:
            parent, key = generator.choice(list(_places(pdf)))
            other = generator.choice(list(pdf.objects))
            text = pikepdf.String(mutate(_TEXT.encode(), generator))
            name = pikepdf.Object.parse(b"/Caf#E9")
            wrong = [0, -1, 0.001, 10**9, True, [], [0] * 4, [parent[key]], Dictionary(), name, text, other]
            parent[key] = generator.choice(wrong)
        return _saved(pdf)


def _with_png_checksums(data: bytes) -> bytes:
    result, start = bytearray(data), len(_PNG_START)
    while (end := start + 8 + int.from_bytes(data[start : start + 4])) + 4 <= len(data):
        result[end : end + 4] = zlib.crc32(data[start + 4 : end]).to_bytes(4)
        start = end + 4
    return bytes(result)


def mutated_page(data: bytes, generator: random.Random, mutate: Mutate) -> bytes:
    """`mutate` changes bytes blindly. That mostly breaks offsets and checksums, so it has the smaller share."""
    if generator.random() < 0.15:
        return mutate(data, generator)
    if data.startswith(b"%PDF"):
        with contextlib.suppress(pikepdf.PdfError, RuntimeError, ValueError, TypeError):
            return _mutated_pdf(data, generator, mutate)
        return mutate(data, generator)
    changed = bytearray(data)
    for _ in range(generator.choice([1, 1, 2, 4])):
        values = [0, 1, 2, 5, 7, 12, 128, 255, generator.randrange(256)]
        changed[generator.randrange(8, min(len(data), 1000))] = generator.choice(values)
    return _with_png_checksums(bytes(changed)) if data.startswith(_PNG_START) else bytes(changed)
