"""Word files: decides what becomes of each part. All the parts together are one document."""

import re
from typing import IO

from anonymizer.core.errors import InputError
from anonymizer.formats.common.blocks import Blocks
from anonymizer.formats.common.text import BLOCK
from anonymizer.formats.markup.values import Values
from anonymizer.formats.markup.xml_file import read_xml
from anonymizer.formats.markup.xml_scanner import MAX_MARKUP_BYTES
from anonymizer.formats.office.package import Package
from anonymizer.formats.office.package_parts import read_common_parts, scan_embedded
from anonymizer.formats.office.word_part import WordPart

_EMBEDDED = {"image", "package", "oleObject", "aFChunk", "hdphoto", "audio", "video", "media"}
_UNREADABLE = re.compile(r"digital-signature|inkml|activeX|vba|recipientData|mailMerge|keyMap|Toolbars", re.I)
_OFFICE_MARKUP = re.compile(
    r"wordprocessingml|drawingml|ms-word|ms-office|officedocument\.(?:theme|customXmlP)"
)


def process_package(package: Package, sink: IO[bytes] | None) -> None:
    package.limit_xml(MAX_MARKUP_BYTES)
    values = Values(package.job, package.embedded, package.segments)
    read_common_parts(package)
    kinds = {link.target: link.kind for link in package.relationships}
    markup = []
    for name in package.unread:
        content_type = package.content_type(name)
        if kinds.get(name) in _EMBEDDED or content_type.startswith("image/"):
            scan_embedded(package, name)
        elif name in kinds and content_type.endswith("xml") and not _UNREADABLE.search(content_type):
            markup.append(name)
        elif not name.endswith(".rels"):
            package.drop(name)
    gone: dict[str, set[str]] = {}
    present = {None, *package.names}
    for link in package.relationships:
        if link.target not in present:
            gone.setdefault(link.owner, set()).add(link.id)
    # The body comes first, so that its people get the first numbers.
    markup.sort(key=lambda name: kinds[name] != "officeDocument")
    if not any(
        kinds[n] == "officeDocument" and _OFFICE_MARKUP.search(package.content_type(n)) for n in markup
    ):
        raise InputError("is not a sound Word file; open it and save it again")
    properties = package.segments.copy()
    package.segments.clear()
    blocks = Blocks(package.job, package.segments, lambda: [xml.draft for xml in package.opened], properties)
    if len(package.xml(markup[0]).source) > BLOCK:
        # A long body may take several blocks, all of which should know a name from the page header.
        markup.sort(key=lambda name: kinds[name] not in ("header", "footer"))
    for name in markup:
        xml, field = package.xml(name), "body" if kinds[name] == "officeDocument" else kinds[name]
        if _OFFICE_MARKUP.search(package.content_type(name)):
            WordPart(values, xml, field, gone.get(name, set()), blocks.may_end).read()
        else:
            read_xml(values, xml, field, blocks.may_end)
    package.finish(blocks.end(), sink)
