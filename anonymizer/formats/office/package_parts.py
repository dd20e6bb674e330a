"""What Word and Excel files hide in the same places: properties, link targets, thumbnail and embedded files."""

import base64
import functools
import posixpath
import re

from anonymizer.core.documents import Segment
from anonymizer.detect.hints import label_for_field
from anonymizer.formats.common.runs import Run, text_of
from anonymizer.formats.markup.links import read_link
from anonymizer.formats.markup.xml_scanner import Node, Xml, escape_text
from anonymizer.formats.office.package import Package

_PROPERTY_LABELS = {
    "creator": "PERSON",
    "lastModifiedBy": "PERSON",
    "Manager": "PERSON",
    "Company": "ORGANIZATION",
}
# Typed values, in which a tag would make the file invalid. All are optional.
_DATES = {"created", "modified", "lastPrinted", "filetime", "date"}
_UNREADABLE = {"blob", "oblob", "stream", "ostream", "storage", "ostorage", "vstream", "cf"}
# Copies of links and headings, which the program makes again when it saves.
_CACHES = {"HLinks", "TitlesOfParts", "HeadingPairs", "DigSig"}
_TECHNICAL = set(
    """Application AppVersion TotalTime Pages Words Characters CharactersWithSpaces Lines Paragraphs DocSecurity
    ScaleCrop LinksUpToDate SharedDoc HyperlinksChanged revision language bool""".split()
)
_NUMBER_TYPE = re.compile(r"u?i[1248]|u?int|r[48]|decimal|cy")
_PROPERTY_KINDS = {
    "core-properties",
    "extended-properties",
    "custom-properties",
    "extendedProperties",
    "customProperties",
}
# The settings that refer to these are removed. A list's file name alone can say what its people have in common.
_MERGE_SOURCES = {"mailMergeSource", "mailMergeHeaderSource"}
_NEUTRAL_NAME = re.compile(
    r"(?:image|media|oleObject|Microsoft_(?:Excel|Word)_(?:Worksheet|Document))\d{0,5}\.\w+"
)
GREY_PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGM4AwAAzgDN1GaQsAAAAABJRU5ErkJggg=="
)


def read_common_parts(package: Package) -> None:
    """Add the segments of the properties and link targets, and remove the thumbnail and printer settings."""
    for link in package.relationships:
        if link.kind in _MERGE_SOURCES and link.target is None:
            link.xml.draft.replace(link.element.start, link.element.end)
            if not package.embedded.rewrite:
                path = link.xml.value(link.element, "Target")
                package.segments.append(Segment(path, field="link", label="URL", prose=False))
        elif link.target is None:
            if target := link.xml.attribute(link.element, "Target"):
                read_link(link.xml.draft, link.xml.attribute_runs(target), "link", package.job.policy)
        elif link.kind in _PROPERTY_KINDS and package.is_unread(link.target):
            _read_properties(package, package.xml(link.target))
        elif link.kind == "thumbnail" and package.is_unread(link.target):
            package.remove(link.target)
            if package.embedded.rewrite:
                package.job.count("thumbnails removed")
            else:
                package.embedded.drop("the thumbnail shows the first page; `anonymizer run` removes it")
        elif link.kind == "printerSettings" and package.is_unread(link.target):
            package.drop(link.target, "printer settings, which can name people and machines")
    for xml in package.opened:
        for node in xml.tree.walk() if "<!--" in xml.source else ():
            if node.kind == "comment":
                xml.draft.add(xml.runs(node), "remark", prose=False)


def _read_properties(package: Package, xml: Xml) -> None:
    unwanted = (
        _UNREADABLE | _CACHES | (set() if package.job.policy.action_for("DATE_TIME") == "keep" else _DATES)
    )
    for element in xml.root.elements():
        kinds = {node.local for node in element.walk()}
        if kinds & unwanted and package.embedded.rewrite:
            xml.draft.replace(element.start, element.end)
            package.job.count("document properties removed")
            continue
        if kinds & _UNREADABLE:
            package.embedded.drop("a document property is binary; `anonymizer run` removes it")
        name = xml.attribute(element, "name")
        if name:
            xml.draft.add(xml.attribute_runs(name), "properties.name", prose=False)
        _read_property(xml, element, xml.value(element, "name") or element.local, custom=name is not None)


def _read_property(xml: Xml, element: Node, name: str, *, custom: bool) -> None:
    label = label_for_field(name) if custom else _PROPERTY_LABELS.get(name)
    field = "properties.custom" if custom else f"properties.{name}"
    for node in element.walk():
        if node.kind != "start" or node.local in _TECHNICAL | _UNREADABLE:
            continue
        runs = xml.runs(node)
        if _NUMBER_TYPE.fullmatch(node.local):
            if not custom:
                continue
            # A number that is replaced becomes text.
            as_text = functools.partial(_element, node.name.removesuffix(node.local) + "lpwstr")
            runs = [Run(node.start, node.end, text_of(runs), as_text, whole=True)]
        whole = "DATE_TIME" if node.local in _DATES else label
        xml.draft.add(runs, field, hint=name if custom else None, label=whole, prose=False)


def _element(name: str, text: str) -> str:
    return f"<{name}>{escape_text(text)}</{name}>"


def scan_embedded(package: Package, name: str) -> bool:
    """Pass a picture or an embedded file through its own format. One that fails is removed, which gives False.

    A picture that fails becomes a grey box, so that what refers to it stays valid.
    """
    base_name, data = posixpath.basename(name), package.read(name)
    scanned = data if data == GREY_PIXEL else package.embedded.handle(base_name, data)
    if scanned is not None:
        package.put(name, scanned)
        if not _NEUTRAL_NAME.fullmatch(base_name):
            package.embedded.check_name(base_name)
            package.rename(name, re.sub(r"[^\w.]", "", posixpath.splitext(base_name)[1][:6]))
    elif package.content_type(name).startswith("image/"):
        package.put(name, GREY_PIXEL)
        package.rename(name, ".png", "image/png")
    else:
        package.remove(name)
    return name not in package.removed
