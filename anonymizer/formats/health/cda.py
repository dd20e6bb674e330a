"""HL7 CDA and C-CDA: a file is one document, and each element's data type says what it holds."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import IO
from urllib.parse import quote, unquote

from anonymizer.core.documents import Document, Handled, Segment
from anonymizer.core.errors import InputError
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.members import Members
from anonymizer.formats.common.questions import BIRTH, is_public_oid, label_of_answer, shows_great_age
from anonymizer.formats.common.runs import Draft, Patch, Run, apply_patches, gap, spread, text_of
from anonymizer.formats.common.zip_container import read_whole
from anonymizer.formats.health import cda_elements, pseudonyms, terms, times
from anonymizer.formats.health.cda_elements import Element
from anonymizer.formats.health.narrative import Narrative, without
from anonymizer.formats.health.whose import in_cda
from anonymizer.formats.markup.links import read_link
from anonymizer.formats.markup.xml_scanner import (
    MAX_MARKUP_BYTES,
    MAX_RECORD_TAGS,
    Attribute,
    Node,
    Xml,
    decode_xml,
    escape_attribute,
)
from anonymizer.formats.records.columns import Column, Columns
from anonymizer.formats.records.readers import Reader, read_amount, read_any, read_code, read_term
from anonymizer.formats.records.typed_values import NewText, read_attachment

# Attributes whose values the schema lists, or that only name a vocabulary.
_STRUCTURAL = re.compile(
    r"\w*(?:Code|Ind)|type|nullFlavor|use|qualifier|unit|currency|operator|inclusive|institutionSpecified|alignment"
    r"|representation|mediaType|language|compression|partType|inverted|displayable|isNotOrdered|nil|lang"
    r"|codeSystem\w*|valueSet\w*|integrityCheckAlgorithm|listType|revised"
    r"|(?:col|row)?span|width|border|v?align|cell(?:spacing|padding)|frame|rules|scope"
)
_ANCHORS = ("ID", "IDREF", "referencedObject", "headers")
_TELLING_ANCHOR = re.compile(r"\d{5}|[0-9a-fA-F]{8}-[0-9a-fA-F]{4}")
_CONTACT = re.compile(r"(?is)(\s*(?:tel|fax|sms|mailto)\s*:\s*)?(.*)")
_OID = re.compile(r"[0-2](?:\.\d+)+")
# A comment often quotes a template and its version, which is a public date.
_TEMPLATE = re.compile(r"""\b2\.16\.840\.1\.113883\.[\d.]+(?:(?::|["']\s+extension=["'])\d{4}-\d\d-\d\d)?""")
# It also explains the document's codes, and names those who keep them.
_ACRONYM = re.compile(r"(?<![\w@./-])[A-Z][A-Z\d]{1,7}(?![\w@/-]|\.\w)")
_BODIES = frozenset("CDA CDC CMS HL7 IETF IHE ISO LOINC NLM NUCC OMB ONC SNOMED UCUM".split())
# What validators go by. The folders above a schema can name a user or a site, and are scanned.
_SCHEMA_NAME = re.compile(
    r"(?<!\S)(?:urn:hl7-org:\w+|https?://(?:[\w-]+\.)*(?:hl7\.org|nist\.gov|ihe\.net)(?::\d+)?/\S*)"
    r"|(?i:(?<![^\s/\\])(?:C32_)?(?:CDA|POCD_\w+?)(?:_SDTC)?\.xsd)"
)
_NUMBERS = ("PQ", "INT", "REAL", "MO")
_NATIONAL_NUMBERS = {"2.16.840.1.113883.4.1": "US_SSN", "2.16.840.1.113883.4.6": "US_NPI"}


def _schema_names(text: str) -> Iterator[tuple[int, int]]:
    return (found.span() for found in _SCHEMA_NAME.finditer(text))


class _Reader:
    def __init__(self, xml: Xml, columns: Columns, members: Members, job: Job) -> None:
        self._xml, self._draft, self._columns, self._members, self._job = (
            xml,
            xml.draft,
            columns,
            members,
            job,
        )
        self.document = Document(xml.draft.segments)
        self._passages: list[tuple[Segment, list[Run]]] = []
        self._rewritten: list[tuple[Element, Attribute | None, NewText]] = []
        self._terms: dict[bool, list[Segment]] = {True: [], False: []}  # By whether their system is public.
        self._narratives: list[Element] = []
        self._comments: list[Run] = []
        self._anchors: list[tuple[Element, Attribute]] = []

    def read(self) -> None:
        root = cda_elements.tree(self._xml)
        self._patient_ids = cda_elements.patient_ids(root)
        self.document.whose = in_cda(root)
        self._job.attach_to(self.document.whose)
        if self._job.for_ids:
            return
        for node in self._xml.tree.children:
            self._read_aside(node)
        self._read_element(root)
        segments = self.document.segments
        terms.distrust_echoes(self._terms[False], segments)
        public = terms.repeatable(self._terms[True], self._terms[False])
        for element in self._narratives:
            self._read_narrative(element, public)
        self._read_anchors()

        def constants(text: str) -> Iterator[tuple[int, int]]:
            codes = (word for word in _ACRONYM.finditer(text) if word[0] in public or word[0] in _BODIES)
            spans = (found.span() for found in (*_TEMPLATE.finditer(text), *codes))
            return iter(sorted([*spans, *terms.public_uris(text)]))

        self._draft.add(without(self._comments, constants), "comment", prose=False)

    def _read_aside(self, node: Node) -> None:
        if node.kind == "comment":
            self._comments += *self._xml.runs(node), gap(node.end, "\n")
        elif node.kind == "doctype" or (
            node.kind == "instruction" and not re.match(r"<\?xml\s", self._source(node))
        ):
            self._draft.add(self._xml.runs(node), node.kind, prose=False)

    def _source(self, node: Node) -> str:
        return self._xml.source[node.start : node.end]

    def _read_element(self, element: Element) -> None:
        if element.parent and self._columns.drops(element.path):
            self._draft.replace(element.node.start, element.node.end)
        for name, attribute in element.attributes.items():
            self._read_attribute(element, name, attribute)
        if element.is_narrative:
            self._narratives.append(element)
            return
        if text_of(runs := self._xml.runs(element.node)).strip():
            self._read_text(element, runs)
        for node in element.node.children:
            self._read_aside(node)
        for child in element.children:
            self._read_element(child)

    def _segment(self, column: Column, text: str, position: int) -> Segment:
        segment = column.segment(text, None, *self._draft.place(position))
        if column.is_subject:
            self.document.subject = self.document.subject or text
        self.document.segments.append(segment)
        return segment

    def _note_term(self, segment: Segment, read: Reader) -> None:
        if read in terms.PUBLIC_READERS + terms.LOCAL_READERS and terms.is_trusted(segment):
            self._terms[read in terms.PUBLIC_READERS].append(segment)

    def _read_text(self, element: Element, runs: list[Run]) -> None:
        if element.value("representation") == "B64":
            self._read_data(element)
            return
        label, read = cda_elements.meaning_of_text(element, text_of(runs).strip())
        # Parts of a name or of an address may stand between two pieces of the text.
        pieces = [piece for run in runs for piece in (run, gap(run.end))] if element.children else runs
        segment = self._segment(
            self._columns.fixed(element.path, None, label, read), text_of(pieces), runs[0].start
        )
        self._passages.append((segment, pieces))
        self._note_term(segment, read)

    def _read_data(self, element: Element) -> None:
        column, node = self._columns.fixed(element.path, None), element.node
        if column.read is None:
            return
        if element.value("compression"):
            self._members.drop("it is compressed")
            self._rewritten.append((element, None, lambda _: None))
            return
        new_data = read_attachment(
            text_of(self._xml.runs(node)),
            element.value("mediaType") or "text/plain",
            lambda text: self._segment(column, text, node.inner_start),
            self._members,
        )
        self._rewritten.append((element, None, new_data))

    def _read_attribute(self, element: Element, name: str, attribute: Attribute) -> None:
        text, field = element.value(name), f"{element.path}.{attribute.local}"
        if not text.strip() or (attribute.name.startswith("xmlns") and terms.is_public_uri(text)):
            return
        if (
            name in _ANCHORS
            or (name in ("value", "href") and text.startswith("#"))
            or self._is_bare_reference(element, text)
        ):
            self._anchors.append((element, attribute))
            return

        if attribute.local.endswith(("schemaLocation", "SchemaLocation")):
            runs = without(self._xml.attribute_runs(attribute), _schema_names)
            self._draft.add(runs, field, prose=False)
            return

        def add(text: str, label: str | None, read: Reader = read_any) -> Segment:
            segment = self._segment(self._columns.fixed(field, None, label, read), text, attribute.start)
            self._note_term(segment, read)
            return segment

        rule = self._columns.rule_for(field)
        if self._columns.drops(field):
            new_text: NewText | None = lambda _: None  # noqa: E731
        elif rule.label or self._columns.fixed(field, None).read is None:
            new_text = _whole(add(text, None))
        else:
            new_text = self._read_typed(element, name, text, add)
        if new_text:
            self._rewritten.append((element, attribute, new_text))
        elif name == "href" or (name == "value" and element.family in ("TEL", "URL")):
            read_link(self._draft, self._xml.attribute_runs(attribute), field, self._job.policy)
        else:
            self._rewritten.append((element, attribute, _whole(add(text, None))))

    def _is_bare_reference(self, element: Element, text: str) -> bool:
        """Some makers leave out the "#"."""
        return element.name == "reference" and text in self._ids

    @cached_property
    def _ids(self) -> set[str]:
        return {found[1] for found in re.finditer(r"""\sID\s*=\s*["']([^"'<]*)""", self._xml.source)}

    def _read_typed(self, element: Element, name: str, text: str, add: "cda_elements.Add") -> NewText | None:
        family = element.family
        if element.name in ("templateId", "typeId") or _STRUCTURAL.fullmatch(name):
            is_version = name == "extension" or name.endswith("Version")
            if is_version and re.fullmatch(r"[\d.-]+", text):
                return lambda _: text
            return _whole(add(text, None, terms.public_reader(text)))
        if name == "integrityCheck":
            # The digest of the original would let anyone confirm a guess at it.
            return lambda _: None
        if name == "root":
            return self._read_root(text, add)
        if name == "extension":
            own = "MEDICAL_RECORD" if text in self._patient_ids else "ID"
            return _whole(add(text, _NATIONAL_NUMBERS.get(element.value("root"), own)))
        if name == "assigningAuthorityName":
            return _whole(
                add(text, None, read_term)
                if is_public_oid(element.value("root"))
                else add(text, "ORGANIZATION")
            )
        if name in ("code", "displayName"):
            return _whole(add(text, *cda_elements.meaning_of_code(element, text)))
        if name != "value":
            return None
        if family == "TS" or (not family and times.COMPACT.fullmatch(text) and len(text) > 7):
            is_birth = element.name == "birthTime" or element.asked == BIRTH
            return times.read_time(text, add, self._job, birth=is_birth)
        if family in ("TEL", "URL"):
            return self._read_contact(element, text, add)
        if family in _NUMBERS or not family:
            return self._read_number(element, text, add)
        return _whole(add(text, None, read_code))

    def _read_root(self, root: str, add: "cda_elements.Add") -> NewText:
        """A root names the site that gave out an id, or is itself the id."""
        if is_public_oid(root):
            return lambda _: root
        segment = add(root.lower() if pseudonyms.UUID.fullmatch(root) else root, "ID")
        segment.link = "oid" if _OID.fullmatch(root) else "uuid"
        segment.scan &= not pseudonyms.is_ours(root)

        def output(handled: Handled) -> str:
            result = handled[segment]
            if not result.edits:
                return root
            return (
                pseudonyms.as_uuid(result.output)
                if result.findings and segment.link == "uuid"
                else result.output
            )

        return output

    def _read_contact(self, element: Element, text: str, add: "cda_elements.Add") -> NewText | None:
        contact = _CONTACT.fullmatch(text)
        assert contact
        scheme, address = contact[1] or "", unquote(contact[2])
        if not scheme and (element.name == "reference" or re.match(r"\s*(?:\w+://|www\.)", text)):
            return None
        segment = add(address, "EMAIL_ADDRESS" if "@" in address else "PHONE_NUMBER")
        if not segment.label and re.search(r"[1-9]", address) and "[" not in address:
            segment.label, segment.scan = "PHONE_NUMBER", True

        def output(handled: Handled) -> str | None:
            new = handled[segment].output
            return text if new == address else scheme + quote(new, safe="@+()*;=, ") if new else None

        return output

    def _read_number(self, element: Element, text: str, add: "cda_elements.Add") -> NewText:
        unit = element.value("unit")
        # Nothing in a record but a life lasts for 90 years.
        if element.asked == "AGE" or unit == "a":
            label: str | None = "AGE" if shows_great_age(text, unit) else "AGE_UNDER_90"
        elif element.asked == BIRTH and times.COMPACT.fullmatch(text):
            return times.read_time(text, add, self._job, birth=True)
        else:
            label = label_of_answer(element.asked, text, unit.strip("1"))
        segment = add(text, label, read_amount)

        def output(handled: Handled) -> str | None:
            new = handled[segment].output
            if new == text or new.isdecimal():
                return new
            self._job.count("values removed, since their type cannot hold the replacement")
            return None

        return output

    def _read_narrative(self, narrative: Element, public: set[str]) -> None:
        column, segments = self._columns.fixed(narrative.path, None), self.document.segments
        markup: list[Node] = []
        if column.read:
            first = len(segments)
            Narrative(self._xml, public, markup.append).read(narrative.node, narrative.path)
            for segment in segments[first:]:
                segment.action = column.action
        for node in markup if column.read else list(narrative.node.walk())[1:]:
            self._read_aside(node)
            if node.kind == "start":
                element = Element(self._xml, node, narrative)
                for name, attribute in element.attributes.items():
                    self._read_attribute(element, name, attribute)

    def _read_anchors(self) -> None:
        """Most are such as "problem3", but some makers build them from a record's number or a name."""
        names = terms.names_in(self.document.segments)
        for element, attribute in self._anchors:
            text = self._xml.source[attribute.start : attribute.end]
            for anchor in re.finditer(r"[^\s#]+", text):
                is_telling = _TELLING_ANCHOR.search(anchor[0]) or terms.mentions(anchor[0], names)
                if is_telling and not pseudonyms.is_ours(anchor[0].removeprefix("ID-")):
                    self._rename(anchor, attribute.start, f"{element.path}.{attribute.local}")

    def _rename(self, anchor: re.Match[str], start: int, field: str) -> None:
        # An anchor and the references to it must change together, whatever the policy says of their fields.
        segment = Segment(anchor[0], field=field, label="ID", prose=False)
        segment.line, segment.column = self._draft.place(start)
        self.document.segments.append(segment)
        new = f"ID-{pseudonyms.new_uuid(anchor[0], self._job)}" if self._members.rewrite else ""
        self._passages.append(
            (
                segment,
                [Run(start + anchor.start(), start + anchor.end(), anchor[0], lambda _: new, whole=True)],
            )
        )

    def output(self, handled: Handled) -> str:
        patches = list(self._draft.settle(handled))
        for segment, runs in self._passages:
            if edits := handled[segment].edits:
                patches += spread(runs, ((edit.start, edit.end, edit.replacement) for edit in edits))
        masked: set[int] = set()
        for element, attribute, new_text in self._rewritten:
            patches += self._patches(element, attribute, new_text(handled), masked)
        return apply_patches(self._xml.source, patches)

    def _patches(
        self, element: Element, attribute: Attribute | None, new: str | None, masked: set[int]
    ) -> Iterator[Patch]:
        node = element.node
        if attribute is None:
            if new != text_of(self._xml.runs(node)):
                texts = (child for child in node.children if child.kind in ("text", "cdata"))
                yield from ((t.start, t.end, "" if n else new or "") for n, t in enumerate(texts))
        elif not new:
            yield attribute.outer_start, attribute.end + 1, ""
        elif new != text_of(self._xml.attribute_runs(attribute)):
            yield attribute.start, attribute.end, escape_attribute(new)
        has_lost_value = not new and (attribute is None or attribute.local in ("value", "extension", "code"))
        if has_lost_value and "nullFlavor" not in element.attributes and node.start not in masked:
            masked.add(node.start)
            after_name = node.start + 1 + len(node.name)
            yield after_name, after_name, ' nullFlavor="MSK"'


def _whole(segment: Segment) -> NewText:
    return lambda handled: handled[segment].output


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    text, encoding = decode_xml(read_whole(source, MAX_MARKUP_BYTES), job.decoding)
    if text.count("<") > MAX_RECORD_TAGS:
        raise InputError(f"is over the limit of {MAX_RECORD_TAGS:,} tags for a clinical document; split it")
    columns = Columns(job, rewriting=sink is not None)
    members = Members(job, "attachment", rewrite=sink is not None)
    reader = _Reader(Xml(Draft(text, lines=True), encoding), columns, members, job)
    reader.read()
    handled = job.handle(reader.document)
    members.finish()
    columns.warn_of_unused_rules()
    if sink:
        sink.write(reader.output(handled).encode(encoding, "xmlcharrefreplace"))
        sink.flush()
