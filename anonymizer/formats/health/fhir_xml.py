"""FHIR in XML. Its elements are given the shape that they have in JSON, so that one reader serves both."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import IO, Any

from anonymizer.core.documents import Document, Handled
from anonymizer.core.errors import InputError
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.members import Members
from anonymizer.formats.common.runs import Draft, Patch, text_of
from anonymizer.formats.common.zip_container import read_whole
from anonymizer.formats.health import terms
from anonymizer.formats.health.fhir import FhirRecord
from anonymizer.formats.health.narrative import without
from anonymizer.formats.markup import xml_scanner
from anonymizer.formats.markup.xml_scanner import MAX_MARKUP_BYTES, MAX_RECORD_TAGS, Attribute, Xml
from anonymizer.formats.records.columns import Column, Columns
from anonymizer.formats.records.json_syntax import NUMBER, Node, Piece

# Lists in JSON even where there is one of them, and read as lists.
_LISTS = ("coding", "identifier", "entry")
_NUMBERS = ("decimal", "integer", "positiveInt", "unsignedInt")


@dataclass(slots=True, repr=False, eq=False)
class _Node(Node):
    """`start:end` is what goes if the node is removed. Elements that repeat are children under one name."""

    attribute: Attribute | None = None

    def member(self, name: str) -> Node | None:
        if self._members is None:
            named: dict[str, list[Node]] = {}
            for child in self.children:
                named.setdefault(child.name, []).append(child)
            self._members = {
                key: Node("array", self.start, self.end, children=nodes)
                if len(nodes) > 1 or key in _LISTS
                else nodes[0]
                for key, nodes in named.items()
            }
        return self._members.get(name)


def _named(name: str, node: _Node) -> _Node:
    node.key = Node("string", node.start, node.start, name)
    return node


class _Tree:
    def __init__(self, xml: Xml) -> None:
        self._xml = xml

    def _value(self, attribute: Attribute, start: int, end: int) -> _Node:
        return _Node("string", start, end, text_of(self._xml.attribute_runs(attribute)), attribute=attribute)

    def resource(self, element: xml_scanner.Node) -> list[Node]:
        type_ = _Node("string", element.start, element.start, element.local)
        return [_named("resourceType", type_), *self._members(element)]

    def _members(self, element: xml_scanner.Node, value: Attribute | None = None) -> list[Node]:
        members: list[Node] = []
        for attribute in self._xml.attributes(element):
            if attribute != value and not _is_declaration(attribute):
                own = self._value(attribute, attribute.outer_start, attribute.end + 1)
                members.append(_named(attribute.local, own))
        for child in element.elements():
            is_resource = child.local[:1].isupper()
            members += self.resource(child) if is_resource else self._nodes(child, element.local)
        return members

    def _nodes(self, element: xml_scanner.Node, owner: str) -> Iterator[Node]:
        """A primitive's id and extensions stand beside it, under its name with an underscore."""
        name, span = element.local, (element.start, element.end)
        if _is_narrative(element, owner):
            yield _named(name, _Node("string", *span, self._xml.source[slice(*span)]))
        elif not (value := self._xml.attribute(element, "value")):
            yield _named(name, _Node("object", *span, children=self._members(element)))
        elif members := self._members(element, value):
            yield _named(name, self._value(value, value.outer_start, value.end + 1))
            yield _named(
                f"_{name}", _Node("object", element.inner_start, element.inner_end, children=members)
            )
        else:
            yield _named(name, self._value(value, *span))


def _is_declaration(attribute: Attribute) -> bool:
    return attribute.name.partition(":")[0] == "xmlns" or attribute.local == "schemaLocation"


def _is_narrative(element: xml_scanner.Node, owner: str) -> bool:
    return (owner, element.local) == ("text", "div")


def _read_asides(xml: Xml, element: xml_scanner.Node) -> None:
    """Whatever JSON has no place for: comments, declarations, and text between elements."""
    for attribute in filter(_is_declaration, xml.attributes(element)) if element.name else ():
        runs = without(xml.attribute_runs(attribute), terms.public_uris)
        if any(map(str.isalnum, text_of(runs))):
            xml.draft.add(runs, attribute.local, prose=False)
    if text_of(runs := xml.runs(element)).strip("\ufeff \t\r\n"):
        xml.draft.add(runs, "text")
    for node in element.children:
        if node.kind == "start" and not _is_narrative(node, element.local):
            _read_asides(xml, node)
        elif node.kind in ("comment", "instruction", "doctype") and not xml.source.startswith(
            "<?xml ", node.start
        ):
            xml.draft.add(without(xml.runs(node), terms.public_uris), node.kind, prose=False)


def _spelt(name: str, value: Any) -> str:
    """A member of JSON that holds only our own words, as XML."""
    if isinstance(value, list):
        return "".join(_spelt(name, item) for item in value)
    if isinstance(value, str):
        return f'<{name} value="{value}"/>'
    url = f' url="{value["url"]}"' if "url" in value else ""
    inner = "".join(_spelt(*member) for member in value.items() if member[0] != "url")
    return f"<{name}{url}>{inner}</{name}>"


class _Record(FhirRecord):
    def __init__(self, text: str, columns: Columns, job: Job, members: Members) -> None:
        self._xml = xml = Xml(Draft(text, lines=True))
        root = _Node("object", xml.root.start, xml.root.end, children=_Tree(xml).resource(xml.root))
        super().__init__(Piece("record", text, 1), root, 1, columns, job, members)
        self.document.segments = xml.draft.segments
        for node, element in self._elements.items():
            if node.kind == "string" and node.text in ("true", "false") and element.is_a("boolean"):
                node.kind = "literal"
            elif node.kind == "string" and element.is_a(*_NUMBERS) and NUMBER.fullmatch(node.text):
                node.kind = "number"

    def read_all(self) -> Document:
        if not self.job.for_ids:
            _read_asides(self._xml, self._xml.tree)
        return self.read({})

    def place(self, node: Node) -> tuple[int, int]:
        return self._xml.draft.place(node.start)

    def _read_key(self, key: Node, parent: Node, path: str, above: str) -> None:
        """The names of elements are syntax."""

    def edit(self, node: Node, column: Column) -> None:
        segment = self.segment(node, column)
        self.rewrite(node, self.root, lambda handled: handled[segment].output)

    def removals(self, parent: Node, removed: Collection[Node]) -> Iterator[Patch]:
        return ((node.start, node.end, "") for node in removed)

    def patches(self, handled: Handled) -> list[Patch]:
        return [*super().patches(handled), *self._xml.draft.settle(handled)]

    def _patch(self, node: Node, text: str) -> Patch:
        assert isinstance(node, _Node)
        if masked := self._masked.get(node):
            ((name, value),) = json.loads(f"{{{masked[2]}}}").items()
            is_element = self.piece.text[node.start] == "<"
            return node.start, node.end, _spelt(name.lstrip("_"), value) if is_element else ""
        if node.attribute:
            return node.attribute.start, node.attribute.end, xml_scanner.escape_attribute(text)
        # A narrative, or else the type of a resource, which has no text of its own.
        return node.start, node.end, text if node.start < node.end else ""


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    text, encoding = xml_scanner.decode_xml(read_whole(source, MAX_MARKUP_BYTES), job.decoding)
    if text.count("<") > MAX_RECORD_TAGS:
        raise InputError(f"is over the limit of {MAX_RECORD_TAGS:,} tags for a resource; split it")
    columns = Columns(job, rewriting=sink is not None)
    members = Members(job, "attachment", rewrite=sink is not None)
    record = _Record(text, columns, job, members)
    document = record.read_all()
    may_stay = job.policy.drop_subjects and not job.withdrew(document, count=False)
    if may_stay and (rest := record.without_withdrawn()):
        record = _Record(rest, columns, job, members)
        document = record.read_all()
    handled = job.handle(document)
    members.finish()
    columns.warn_of_unused_rules()
    if sink:
        sink.write(record.output(handled).encode(encoding, "xmlcharrefreplace"))
        sink.flush()
