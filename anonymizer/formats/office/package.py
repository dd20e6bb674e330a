"""The container that Word and Excel files share: parts, their types and the relationships between them.

    with open_package(source, job, rewrite=sink is not None) as package:
        read_common_parts(package)            # see package_parts.py
        xml = package.xml("word/document.xml")  # add its runs to xml.draft
        package.finish(job.handle(Document(package.segments)), sink)

A part is written only if it was opened with `xml` or given to `put`. Any other is removed and reported.
"""

import contextlib
import itertools
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO
from urllib.parse import unquote

from anonymizer.core.documents import Handled, HandledSegment, Segment
from anonymizer.core.errors import InputError
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.members import Members
from anonymizer.formats.common.runs import Draft
from anonymizer.formats.common.zip_container import Archive, ArchiveWriter, open_archive
from anonymizer.formats.markup.xml_scanner import Node, Xml, decode_xml, escape_attribute

CONTENT_TYPES = "[Content_Types].xml"
MAX_XML_BYTES = 128 << 20  # Of all parts together, unpacked.


@dataclass(repr=False)
class Relationship:
    owner: str  # The part that it leads from, or "" for the package.
    id: str
    kind: str  # The last word of its type, such as "hyperlink" or "image".
    target: str | None  # The part that it leads to, or None where it leads out of the package.
    xml: Xml
    element: Node


def relationships_part(owner: str) -> str:
    folder, name = posixpath.split(owner)
    return posixpath.join(folder, "_rels", f"{name}.rels")


class Package:
    def __init__(self, archive: Archive, job: Job, *, rewrite: bool) -> None:
        self._archive, self.job = archive, job
        self.segments: list[Segment] = []  # Of every part that `xml` has opened.
        self.handled_earlier: dict[Segment, HandledSegment] = {}  # Those that went with another document.
        self.embedded = Members(job, "embedded file", rewrite=rewrite)
        self._members = {member.filename: member for member in archive.members}
        self._spellings = {unquote(name).lower(): name for name in self._members}
        if len(self._spellings) < len(archive.members) or CONTENT_TYPES not in self._members:
            raise InputError("is not a sound Office file; open it and save it again")
        self._xml: dict[str, Xml] = {}
        self._xml_bytes = 0
        self._data: dict[str, bytes] = {}
        self._new_names: dict[str, str] = {}
        self._numbers = itertools.count(1)
        self.removed: set[str] = set()
        self.limit_xml(MAX_XML_BYTES)
        self._types = types = self.xml(CONTENT_TYPES)
        self._defaults = {
            types.value(e, "Extension").lower(): types.value(e, "ContentType")
            for e in types.root.elements("Default")
        }
        self._overrides = {self._find(types.value(e, "PartName")): e for e in types.root.elements("Override")}
        self.relationships = [link for owner in ["", *self._members] for link in self._read_links(owner)]

    def limit_xml(self, limit: int) -> None:
        """Refuse at once what the parts' names and sizes show to be too much. The rest is counted as it is opened."""
        self._most_xml = limit
        self._require_within_limit(
            sum(m.file_size for name, m in self._members.items() if name.endswith(".xml"))
        )

    def _require_within_limit(self, size: int) -> None:
        if size > self._most_xml:
            raise InputError(
                f"unpacks to more XML than the limit of {self._most_xml >> 20} MB; split it, or save its tables as CSV"
            )

    @property
    def names(self) -> list[str]:
        """The parts that have not been removed, in the archive's order."""
        return [name for name in self._members if name not in self.removed]

    @property
    def unread(self) -> list[str]:
        return [name for name in self._members if self.is_unread(name)]

    @property
    def opened(self) -> list[Xml]:
        return list(self._xml.values())

    def is_unread(self, name: str) -> bool:
        return name in self._members and not (name in self._xml or name in self._data or name in self.removed)

    def _find(self, path: str) -> str:
        name = posixpath.normpath(path).lstrip("/")
        return self._spellings.get(unquote(name).lower(), name)

    def _read_links(self, owner: str) -> Iterator[Relationship]:
        if (name := self._find(relationships_part(owner))) not in self._members:
            return
        xml = self.xml(name)
        for element in xml.root.elements():
            path = xml.value(element, "Target")
            kind = xml.value(element, "Type").rpartition("/")[2]
            outside = xml.value(element, "TargetMode") == "External" or kind == "hyperlink"
            target = None if outside else self._find(posixpath.join("/", posixpath.dirname(owner), path))
            yield Relationship(owner, xml.value(element, "Id"), kind, target, xml, element)

    def content_type(self, name: str) -> str:
        if name in self._overrides:
            return self._types.value(self._overrides[name], "ContentType")
        return self._defaults.get(name.rpartition(".")[2].lower(), "")

    def read(self, name: str) -> bytes:
        if name not in self._members:
            raise InputError("lacks a part that it refers to; open it and save it again")
        return self._archive.read(self._members[name])

    def xml(self, name: str) -> Xml:
        """Open a part, once. Its draft's edits are written by `finish`."""
        if name not in self._xml:
            data = self.read(name)
            self._xml_bytes += len(data)
            self._require_within_limit(self._xml_bytes)
            try:
                text, encoding = decode_xml(data)
                self._xml[name] = Xml(Draft(text, self.segments), encoding)
            except InputError as error:
                raise InputError(f"{self.job.shown_field(name)}: {error}") from None
            if "<!DOCTYPE" in text and any(node.kind == "doctype" for node in self._xml[name].tree.children):
                raise InputError("has a part with a DTD, which Office files never do; save it again")
        return self._xml[name]

    def put(self, name: str, data: bytes) -> None:
        """Give a part's new content."""
        self._data[name] = data

    def rename(self, name: str, extension: str, content_type: str | None = None) -> None:
        """Give a part that has no relationships of its own a neutral name in its folder."""
        stem = posixpath.join(posixpath.dirname(name), "media")
        paths = (f"{stem}{number}{extension}" for number in self._numbers)
        self._new_names[name] = path = next(p for p in paths if p.lower() not in self._spellings)
        types, content_type = self._types, content_type or self.content_type(name)
        if old := self._overrides.pop(name, None):
            types.draft.replace(old.start, old.end)
        tag = types.root.name.replace("Types", "Override")
        entry = (
            f'<{tag} PartName="/{escape_attribute(path)}" ContentType="{escape_attribute(content_type)}"/>'
        )
        types.draft.replace(types.root.inner_end, types.root.inner_end, entry)

    def remove(self, name: str) -> None:
        """Leave out a part, with its type and the relationships from and to it."""
        self.removed |= {name, self._find(relationships_part(name))}

    def drop(self, name: str, why: str = "a part that cannot be scanned; save the file without it") -> None:
        """Remove a part and report it. Where nothing is rewritten, the file fails."""
        self.remove(name)
        self.embedded.drop(f"{self.job.shown_field(name)}: {why}")

    def finish(self, handled: Handled, sink: IO[bytes] | None) -> None:
        for name in self.unread:
            self.drop(name)
        self.embedded.check_container(self._archive)
        self.embedded.finish()
        if sink is None:
            return
        for link in self.relationships:
            self._follow(link.xml, link.element, "Target", link.target)
        for name, element in self._overrides.items():
            self._follow(self._types, element, "PartName", name)
        writer, handled = (
            ArchiveWriter(sink),
            Handled(handled.document, {**self.handled_earlier, **handled.results}),
        )
        for name in self.names:
            data = self._data[name] if name in self._data else self._xml[name].output(handled)
            writer.add(self._new_names.get(name, name), data)
        writer.finish()

    def _follow(self, xml: Xml, element: Node, local: str, name: str | None) -> None:
        """Bring a reference to a part in line with what became of the part."""
        if name is not None and (name in self.removed or name not in self._members):
            xml.draft.replace(element.start, element.end)
        elif name in self._new_names and (path := xml.attribute(element, local)):
            start = max(path.start, xml.source.rfind("/", path.start, path.end) + 1)
            xml.draft.replace(start, path.end, posixpath.basename(self._new_names[name]))


@contextlib.contextmanager
def open_package(source: IO[bytes], job: Job, *, rewrite: bool) -> Iterator[Package]:
    with open_archive(source) as archive:
        yield Package(archive, job, rewrite=rewrite)


def office_kind(archive: Archive) -> str | None:
    """ "docx" or "xlsx" for such a package, "other" for any other office document, and None for a plain archive."""
    members = {member.filename: member for member in archive.members}
    if CONTENT_TYPES in members:
        types = archive.read(members[CONTENT_TYPES]).replace(b"\0", b"")
        for kind, marks in _MAIN_TYPES.items():
            if any(mark in types for mark in marks):
                return kind
        return "other"
    is_apple = any(name.endswith(".iwa") for name in members)
    return "other" if is_apple or "mimetype" in members or "META-INF/manifest.xml" in members else None


_MAIN_TYPES = {
    "docx": [
        b"wordprocessingml.document.main+xml",
        b"wordprocessingml.template.main+xml",
        b"ms-word.document.macroEnabled.main+xml",
        b"ms-word.template.macroEnabledTemplate.main+xml",
    ],
    "xlsx": [
        b"spreadsheetml.sheet.main+xml",
        b"spreadsheetml.template.main+xml",
        b"ms-excel.sheet.macroEnabled.main+xml",
        b"ms-excel.template.macroEnabled.main+xml",
    ],
}
