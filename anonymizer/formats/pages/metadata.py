"""Turns the properties of a file into segments."""

import contextlib
import re
from collections.abc import Iterator
from xml.etree import ElementTree

from anonymizer.core.documents import Segment
from anonymizer.core.encoding import decode
from anonymizer.core.errors import InputError

_PEOPLE = frozenset({"author", "artist", "xpauthor", "cameraownername", "dc:creator"})
_STAMP = re.compile(r"D:\d{8}|\d{4}([:-])\d\d\1\d\d[ T]\d\d:")
_PRINTABLE = re.compile(rb"[\x20-\x7e]{8,}")
_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"


def property_segment(key: str, text: str, field: str = "metadata", page: int | None = None) -> Segment:
    label = "PERSON" if key.lower() in _PEOPLE else "DATE_TIME" if _STAMP.match(text) else None
    return Segment(text, page, field, hint=key, label=label, prose=False)


def readable(data: bytes) -> str:
    """The text in a value of unknown encoding; of binary data, the stretches that can be printed."""
    with contextlib.suppress(InputError):
        text = decode(data)[0].strip("\ufeff\0")
        if "".join(text.split()).isprintable():
            return text
    return b"\n".join(_PRINTABLE.findall(data)).decode()


def xml_segments(data: bytes, field: str = "metadata") -> Iterator[Segment]:
    """The values of an XMP packet or an XFA form, without the namespaces, which would count as links."""
    text = readable(data)
    try:
        root = None if "<!DOCTYPE" in text else ElementTree.fromstring(text)
    except (ElementTree.ParseError, ValueError):
        root = None
    if root is None:
        yield property_segment("", text, field)
        return
    pending = [(root, "")]
    while pending:
        element, key = pending.pop()
        # The items of a list take their meaning from the property around them.
        if "rdf-syntax" not in element.tag:
            key = element.tag.replace(_DUBLIN_CORE, "dc:").rpartition("}")[2]
        values = [(name.rpartition("}")[2], value) for name, value in element.attrib.items()]
        for name, value in [(key, element.text), ("", element.tail), *values]:
            if value and value.strip() and name not in ("lang", "xmptk", "parseType"):
                yield property_segment(name, value, field)
        pending += ((child, key) for child in reversed(element))
