"""What a PDF holds beside its pages. `run` leaves all of it behind; `detect` and `check` must read it."""

import io
import re
from collections.abc import Iterator

import pikepdf

from anonymizer.core.documents import Segment
from anonymizer.core.errors import InputError
from anonymizer.formats.common.context import is_telling
from anonymizer.formats.pages.metadata import property_segment, readable, xml_segments

# Strings that steer drawing, and mean nothing to a reader.
_TECHNICAL = frozenset(
    "/DA /DS /Registry /Ordering /Lang /CharSet /FontFamily /Panose /CheckSum /ID /NM /CA /ColorSpace".split()
)
_STOCK_STATES = "Off", "On", "Yes", "No"
_DRAWINGS = "/Font", "/FontDescriptor", "/OutputIntent"


def _dictionaries(structure: pikepdf.Pdf) -> Iterator[pikepdf.Object]:
    """Every dictionary in the file, also those that nothing refers to any more."""
    pending = [structure.trailer, *structure.objects]
    while pending:
        item = pending.pop()
        if isinstance(item, pikepdf.Dictionary | pikepdf.Stream):
            yield item
            children = [value for _, value in item.items()]
        else:
            children = list(item) if isinstance(item, pikepdf.Array) else []
        pending += (
            child for child in children if isinstance(child, pikepdf.Object) and not child.is_indirect
        )


def _field(item: pikepdf.Object) -> str:
    if "/FT" in item or item.get("/Subtype") == "/Widget" or "/V" in item:
        return "form value"
    if "/Rect" in item or "/URI" in item:
        return "annotation"
    if "/Title" in item and "/Parent" in item:
        return "bookmark"
    return "attachment name" if "/EF" in item else "metadata"


def _text(value: pikepdf.Object) -> str:
    if isinstance(value, pikepdf.Stream):
        return readable(value.read_bytes())
    text = str(value)
    return text if "".join(text.split()).isprintable() else readable(bytes(value))


def properties(structure: pikepdf.Pdf) -> Iterator[Segment]:
    """Metadata, annotations, form values, bookmarks, alternative texts, scripts and any other string."""
    for item in _dictionaries(structure):
        if item.get("/Type") in _DRAWINGS:
            continue
        if isinstance(item, pikepdf.Stream) and item.get("/Type") == "/Metadata":
            yield from xml_segments(item.read_bytes())
        field = _field(item)
        for key, entry in item.items():
            hint = key[1:]
            if key == "/T" and field == "annotation":
                hint = "author"
            elif key in ("/V", "/DV"):
                # A field called "Text2" may say what it holds in its tooltip.
                names = [str(n) for n in (item.get("/T"), item.get("/TU")) if isinstance(n, pikepdf.String)]
                hint = next(filter(is_telling, names), names[0] if names else hint)
            for value in _flattened(entry):
                is_stream = isinstance(value, pikepdf.Stream)
                if key in ("/XFA", "/RC", "/RV") and (is_stream or isinstance(value, pikepdf.String)):
                    yield from xml_segments(_text(value).encode(), field)
                elif (is_stream and key in ("/JS", "/V")) or (
                    isinstance(value, pikepdf.String) and key not in _TECHNICAL
                ):
                    yield property_segment(hint, _text(value), field)
                elif isinstance(value, pikepdf.Name) and key in ("/V", "/DV", "/AS", "/Opt", "/Private"):
                    yield from _state(hint, value.unparse(), field)
        # A button names each of its choices, also those that are not chosen.
        if isinstance(looks := item.get("/AP"), pikepdf.Dictionary):
            for _, states in looks.items():
                for state in (
                    re.findall(rb"/[^\s/<>]+", states.unparse(True))
                    if isinstance(states, pikepdf.Dictionary)
                    else ()
                ):
                    yield from _state("", state, field)


def _state(hint: str, name: bytes, field: str) -> Iterator[Segment]:
    text = readable(re.sub(rb"#([\dA-Fa-f]{2})", lambda code: bytes([int(code[1], 16)]), name[1:]))
    if text not in _STOCK_STATES:
        yield property_segment(hint, text, field)


def _flattened(entry: pikepdf.Object, *, dictionaries: bool = False) -> Iterator[pikepdf.Object]:
    """What nested arrays hold, and on request nested dictionaries that are no part of the document proper."""
    pending, seen = [entry], set()
    while pending:
        item = pending.pop()
        if isinstance(item, pikepdf.Object) and item.is_indirect:
            if item.objgen in seen:
                continue
            seen.add(item.objgen)
        if isinstance(item, pikepdf.Array):
            pending += reversed(list(item))
        elif dictionaries and isinstance(item, pikepdf.Dictionary):
            if item.get("/Type") not in ("/Catalog", "/Pages", "/Page", *_DRAWINGS):
                pending += (value for _, value in item.items())
        else:
            yield item


def private_data(structure: pikepdf.Pdf) -> Iterator[Segment]:
    """The streams in which a program keeps its own copy of the work."""
    for item in _dictionaries(structure):
        for value in _flattened(item.PieceInfo, dictionaries=True) if "/PieceInfo" in item else ():
            if isinstance(value, pikepdf.Stream):
                yield from xml_segments(value.read_bytes())


def attachments(structure: pikepdf.Pdf) -> Iterator[tuple[str, pikepdf.Object]]:
    named = {}
    for item in _dictionaries(structure):
        if isinstance(files := item.get("/EF"), pikepdf.Dictionary):
            for _, stream in files.items():
                if isinstance(stream, pikepdf.Stream):
                    named[stream.objgen] = str(item.get("/UF") or item.get("/F") or "attachment"), stream
        elif isinstance(item, pikepdf.Stream) and item.get("/Type") == "/EmbeddedFile":
            named.setdefault(item.objgen, ("attachment", item))
    yield from named.values()


def _rectangle(sides: pikepdf.Object) -> pikepdf.Rectangle:
    try:
        return pikepdf.Rectangle(*map(float, sides.as_list()))
    except (AttributeError, TypeError, ValueError):
        raise InputError("a damaged annotation was not scanned; `run` drops it") from None


def appearances(structure: pikepdf.Pdf) -> bytes | None:
    """A PDF with a page for each annotation that draws text or a picture, as a stamp or a signature does."""
    with pikepdf.new() as sheets:
        for item in _dictionaries(structure):
            appearance = item.get("/AP")
            form = appearance.get("/N") if isinstance(appearance, pikepdf.Dictionary) else None
            if not isinstance(form, pikepdf.Stream) or "/BBox" not in form:
                continue
            # These draw no more than their value or their colour.
            if (item.get("/FT") in ("/Tx", "/Ch") and "/V" in item) or "/QuadPoints" in item:
                continue
            box = _rectangle(form.BBox)
            if min(box.width, box.height) >= 3 and max(box.width, box.height) <= 14_400:
                sheet = sheets.add_blank_page(page_size=(box.width, box.height))
                drawn = sheets.copy_foreign(form)
                drawn.Subtype, drawn.Matrix = pikepdf.Name.Form, [1, 0, 0, 1, -box.llx, -box.lly]
                sheet.Resources = pikepdf.Dictionary(XObject=pikepdf.Dictionary(Drawn=drawn))
                sheet.Contents = sheets.make_stream(b"/Drawn Do")
        return _saved(sheets)


def stray_pages(structure: pikepdf.Pdf) -> bytes | None:
    """A PDF of the pages that were deleted from the list of pages, but not from the file."""
    listed = {page.obj.objgen for page in structure.pages}
    with pikepdf.new() as sheets:
        for item in _dictionaries(structure):
            if item.get("/Type") == "/Page" and item.is_indirect and item.objgen not in listed:
                sheets.pages.append(pikepdf.Page(item))
        return _saved(sheets)


def _saved(sheets: pikepdf.Pdf) -> bytes | None:
    if not sheets.pages:
        return None
    sheets.save(data := io.BytesIO())
    return data.getvalue()


def extras(structure: pikepdf.Pdf) -> list[str]:
    """The kinds of content that a reader may miss in the output."""
    fields = {segment.field for segment in properties(structure)}
    kinds = {"annotation": "annotations", "form value": "form values", "bookmark": "bookmarks"}
    return [plural for field, plural in kinds.items() if field in fields]
