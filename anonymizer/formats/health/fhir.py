"""A FHIR resource or bundle in JSON. It stays valid, and its references still resolve."""

import json
import re
from collections.abc import Mapping, Sequence

from anonymizer.core.documents import Document, Handled, HandledSegment, Segment
from anonymizer.core.errors import InputError
from anonymizer.core.whose import Whose
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.members import Members
from anonymizer.formats.common.questions import BIRTH
from anonymizer.formats.common.runs import Draft, Patch, Run
from anonymizer.formats.health import terms, times
from anonymizer.formats.health.fhir_elements import Element, elements_of
from anonymizer.formats.health.fhir_links import Links
from anonymizer.formats.health.fhir_values import meaning_of
from anonymizer.formats.health.narrative import Narrative, unexplained
from anonymizer.formats.health.whose import in_fhir
from anonymizer.formats.markup import xml_scanner
from anonymizer.formats.markup.links import read_link
from anonymizer.formats.records import shapes
from anonymizer.formats.records.columns import Columns
from anonymizer.formats.records.json_record import JsonRecord, Place
from anonymizer.formats.records.json_syntax import NUMBER, Node, Piece
from anonymizer.formats.records.readers import read_any, read_term
from anonymizer.formats.records.typed_values import NewText, read_attachment

_DATE = re.compile(r"\d{4}-[01]\d(?:-[0-3]\d(?P<clock>T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?)?")
_NEW_YEAR = "-01-01T00:00:00Z"  # An instant cannot stop at the year.
_MASKED = {
    "extension": [
        {"url": "http://hl7.org/fhir/StructureDefinition/data-absent-reason", "valueCode": "masked"}
    ]
}
_URIS = ("uri", "url", "canonical", "oid", "uuid")
_ID = re.compile(r"[A-Za-z0-9.-]{1,64}")
_LARGEST_INTEGER = 2**31 - 1
_PATIENT = re.compile(r'"(?:subject|patient|beneficiary)"\s*:\s*\{[^{}]*?"reference"\s*:\s*"[^"]*?([^"/:]+)"')


def patient_ids(elements: Mapping[Node, Element], source: str) -> list[str]:
    """Whose record it is: each Patient's id and identifiers, in source order, and then the subject referred to."""
    ids: list[str] = []
    for patient in sorted((e.node for e in elements.values() if e.is_a("Patient")), key=lambda n: n.start):
        identifiers = found.children if (found := patient.member("identifier")) else ()
        if own := patient.string("id"):
            ids += own, *(identifier.string("value") for identifier in identifiers)
    return [*filter(None, ids), *_PATIENT.findall(source)]


class FhirRecord(JsonRecord):
    def __init__(
        self, piece: Piece, root: Node, number: int, columns: Columns, job: Job, members: Members
    ) -> None:
        super().__init__(piece, root, number, columns, job)
        self._members, self._elements = members, elements_of(root)
        self._resources = self._types_behind_links()
        self._terms: dict[bool, list[Segment]] = {True: [], False: []}  # By whether their system is public.
        self._narratives: list[tuple[Node, Node, str, tuple[int, int]]] = []
        self._masked: dict[Node, Patch] = {}

    def _types_behind_links(self) -> dict[str, str]:
        resources = [
            e for e in self._elements.values() if e.parent and e.is_a("Resource") and e.node.kind == "object"
        ]
        return {
            e.owner.node.string("fullUrl") or f"#{e.node.string('id')}": e.node.string("resourceType")
            for e in resources
        }

    def read(self, samples: Mapping[str, Sequence[str]], header: Sequence[str] = ()) -> Document:
        if self.job.for_ids:
            return Document([Segment("", self.number)], origin=self, whose=self.read_whose())
        document = super().read(samples, header)
        terms.distrust_echoes(self._terms[False], document.segments)
        public = terms.repeatable(self._terms[True], self._terms[False])
        for narrative in self._narratives:
            self._read_narrative(*narrative, public)
        document.subject = document.subject or next(iter(patient_ids(self._elements, self.piece.text)), None)
        return document

    def read_whose(self) -> Whose:
        pending = [self.root]
        while pending:
            entries = pending.pop().member("entry")
            for entry in entries.children if entries else ():
                if entries and (resource := entry.member("resource")):
                    self.parts[in_fhir(resource, entry.string("fullUrl"), self._resources)] = entry, entries
                    pending.append(resource)
        for whose, place in sorted(self.parts.items(), key=lambda part: part[1][0].start):
            self.add_part(*place, whose)
        own = in_fhir(self.root, "", self._resources)
        own.parts = sorted(self.parts, key=lambda whose: self.parts[whose][0].start)
        return own

    def read_value(self, place: Place, samples: Mapping[str, Sequence[str]]) -> None:
        node, parent, path, key, above = place
        assert parent
        element, rule = self._elements[node], self.columns.rule_for(path)
        is_free = rule.action or self.job.fields.selects(path)
        if rule.label or rule.action in ("keep", "drop") or not is_free or node.kind == "literal":
            self.edit(node, self.columns.fixed(path, key))
        elif element.is_a("xhtml") and node.kind == "string":
            self._narratives.append((node, parent, path, self.place(node)))
        elif node.kind == "string" and node.text and (new_text := self._read_special(element, path)):
            self.rewrite(node, parent, new_text)
        else:
            if meaning := meaning_of(element, self._resources):
                column = self.columns.fixed(path, key if meaning[1] is read_any else None, *meaning)
            else:
                column = self.columns.get(path, key, [node.text], above)
            segment = self.segment(node, column)
            if (
                meaning
                and meaning[1] in terms.PUBLIC_READERS + terms.LOCAL_READERS
                and terms.is_trusted(segment)
            ):
                self._terms[meaning[1] in terms.PUBLIC_READERS].append(segment)
            self.rewrite(node, parent, lambda handled: self._primitive(element, handled[segment]))

    def _primitive(self, element: Element, segment: HandledSegment) -> str | None:
        text = segment.output
        if not segment.edits:
            return text
        if element.node.kind == "number":
            fits = bool(NUMBER.fullmatch(text)) and (
                element.is_a("decimal") or float(text) <= _LARGEST_INTEGER
            )
        elif element.is_a("id"):
            fits = bool(_ID.fullmatch(text))
        else:
            fits = bool(text.strip()) and not element.is_a("base64Binary", "integer64", "time")
        if not fits:
            self.job.count("values removed, since their type cannot hold the replacement")
        return (" ".join(text.split()) if element.is_a("code") else text) if fits else None

    def _read_special(self, element: Element, path: str) -> NewText | None:
        node, owner, role, text = element.node, element.owner, element.definition.role, element.node.text

        def add(text: str, label: str) -> Segment:
            return self.segment(node, self.columns.fixed(path, None, label), text)

        links = Links(add, self.job)
        if role == "KEY" or (element.name == "id" and owner.is_a("Resource")):
            return links.key(text, is_persons=owner.node.string("resourceType") == "Patient")
        if role == "IDENTIFIER":
            value = links.identifier(text, owner.node.string("system"))
            return lambda handled: value(handled).strip() or None
        if role in ("LINK", "SEARCH", "UID"):
            return {"LINK": links.reference, "SEARCH": links.search, "UID": links.uid}[role](text)
        if element.is_a(*_URIS) or (
            not element.definition.types and re.match(r"https?://\S+\Z|urn:\S+\Z", text)
        ):
            if re.fullmatch(r"[A-Za-z][\w.-]*", text) and element.name in ("url", "type"):
                segment = self.segment(node, self.columns.fixed(path, None, read=read_term))
                return lambda handled: re.sub(r"[^\w.-]", "", handled[segment].output) or "masked"
            if owner.is_a("Extension") and element.name == "url":
                return links.extension(text)
            return links.system(text) if element.name == "system" else links.uri(text)
        if element.is_a("base64Binary") and not role:
            return self._attachment(node, owner.node, path)
        is_birth = role == BIRTH or element.asked == BIRTH
        is_date = element.is_a("date", "dateTime", "instant")
        if shapes.YEAR.fullmatch(text) and (is_date or is_birth):
            return times.read_year(text, add, self.job, birth=is_birth)
        if is_date or (not element.definition.types and _DATE.fullmatch(text)):
            return self._date(element, path, is_birth)
        return None

    def _date(self, element: Element, path: str, is_birth: bool) -> NewText:
        text = element.node.text
        if times.means_never(text) or (
            text[4:] == _NEW_YEAR and self.job.policy.action_for("YEAR") == "keep"
        ):
            return lambda _: text
        segment = self.segment(element.node, self.columns.fixed(path, element.name, "DATE_TIME"))
        times.settle_year(segment, self.job)
        segment.hint = "birth date" if is_birth else element.name
        is_instant = "T" in text and element.is_a("instant")

        def output(handled: Handled) -> str | None:
            result = handled[segment]
            if not result.edits or (
                (new := _DATE.fullmatch(result.output)) and (new["clock"] or not is_instant)
            ):
                return result.output
            year = times.year_left(result, self.job)
            return year and year + (_NEW_YEAR if is_instant else "")

        return output

    def _attachment(self, node: Node, parent: Node, path: str) -> NewText:
        column = self.columns.fixed(path, None)
        self.job.attach_to(self.whose_at(node) or self.document.whose)
        data = read_attachment(
            node.text,
            parent.string("contentType"),
            lambda text: self.segment(node, column, text),
            self._members,
        )

        def output(handled: Handled) -> str | None:
            if (new := data(handled)) != node.text and (size := parent.member("size")):
                self.remove(size, parent)
            return new or None

        return output

    def _read_narrative(
        self, node: Node, parent: Node, path: str, at: tuple[int, int], public: set[str]
    ) -> None:
        column, segments = self.columns.fixed(path, None), self.document.segments
        first, draft = len(segments), Draft(node.text, segments)

        def read_markup(markup: xml_scanner.Node) -> None:
            if markup.kind != "start":
                draft.add(xml.runs(markup), path)
            for attribute in xml.attributes(markup) if markup.kind == "start" else ():
                runs = xml.attribute_runs(attribute)
                if xml.source.startswith("data:", attribute.start):
                    draft.replace(attribute.start, attribute.end)
                    self._members.drop("a picture in a narrative")
                elif attribute.local in ("href", "src"):
                    read_link(draft, runs, path)
                elif not (
                    attribute.name.startswith("xmlns")
                    and terms.is_public_uri(xml.value(markup, attribute.local))
                ):
                    is_layout = attribute.local in ("class", "style", "lang", "colspan", "rowspan", "border")
                    draft.add(unexplained(runs, public), path, prose=False, coded=is_layout)

        try:
            xml = xml_scanner.Xml(draft)
            tree = xml.tree
        except InputError:
            # Not XHTML, as it should be. As plain text it is still scanned whole.
            draft.add([Run(0, len(node.text), node.text)], path)
        else:
            Narrative(xml, public, read_markup).read(tree, path)
        for added in segments[first:]:
            added.record, added.action, (added.line, added.column) = self.number, column.action, at
            added.whose = self.whose_at(node)
        self.rewrite(node, parent, draft.output)

    def remove(self, node: Node, parent: Node) -> None:
        """FHIR has no empty objects or arrays. What it requires is marked as masked instead."""
        element = self._elements[node]
        is_required = element.definition.required or (
            element.name.startswith("value") and element.owner.is_a("Extension")
        )
        if node.key and is_required and not parent.member(f"_{node.name}"):
            self._masked[node] = node.key.start, node.end, _masked(element)
            self.rewrite(node, parent, lambda _: f"not {node.text}")  # Any other text makes `_patch` run.
            return
        super().remove(node, parent)
        if len(self._removed[parent]) == len(parent.children) and (above := self._elements[parent].parent):
            self.remove(parent, above.node)

    def _patch(self, node: Node, text: str) -> Patch:
        return self._masked.get(node) or super()._patch(node, text)


def _masked(element: Element) -> str:
    """A member of an object, which says that the element's value is withheld."""
    node, stand_in = element.node, element.definition.stand_in
    member: Mapping[str, object]
    if element.owner.is_a("Extension"):
        member = _MASKED
    elif node.kind == "string" and node.name.endswith("String"):
        member = {node.name: "masked"}
    elif stand_in:
        member = {stand_in: "masked" if stand_in.endswith("String") else _MASKED}
    else:
        first = node.children[0] if node.kind == "array" else node
        member = {"_" * (first.kind != "object") + node.name: [_MASKED] if node.kind == "array" else _MASKED}
    return json.dumps(member)[1:-1]
