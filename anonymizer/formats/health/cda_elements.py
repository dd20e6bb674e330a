"""What each element of a CDA document is, by the table of its schema."""

from collections.abc import Iterator
from typing import Protocol

from anonymizer.core.documents import Segment
from anonymizer.formats.common.questions import asked_for, label_of_answer
from anonymizer.formats.common.runs import text_of
from anonymizer.formats.health import terms
from anonymizer.formats.health.standards import table
from anonymizer.formats.markup.xml_scanner import Node, Xml
from anonymizer.formats.records.readers import Reader, read_any, read_category, read_code

Meaning = tuple[str | None, Reader]  # A label, or else how to read the value.
_LONGEST_PATH = 300
_ADDRESS_PARTS = {
    **dict.fromkeys(("city", "county", "precinct"), "LOCATION"),
    **dict.fromkeys(("state", "country"), "REGION"),
    "careOf": "PERSON",
}
_MATERIALS = ("MANU", "MMAT", "MAT", "CSM", "SPEC", "SPC", "PRD", "DEV")
_SITES = ("SDLOC", "PLC", "LOC", "DST", "ORG")


class Add(Protocol):
    """Puts an attribute's text, or a part of it, into the document."""

    def __call__(self, text: str, label: str | None, read: Reader = ...) -> Segment: ...


class Element:
    def __init__(self, xml: Xml, node: Node, parent: "Element | None") -> None:
        self._xml, self.node, self.parent, self.name = xml, node, parent, node.local
        self.attributes = {a.name if a.name.startswith("xmlns") else a.local: a for a in xml.attributes(node)}
        if len(self.attributes) < len(everything := list(xml.attributes(node))):
            self.attributes = {attribute.name: attribute for attribute in everything}
        above = parent.path if parent else ""
        self.path: str = f"{above}.{self.name}" if 0 < len(above) < _LONGEST_PATH else above or self.name
        self.children: list[Element] = []
        self.type = self.family = ""  # A data type's family says how its attributes and text are read.
        self.asked: str | None = None  # For a value and all below it, what its observation's code asks for.

    def value(self, name: str) -> str:
        attribute = self.attributes.get(name)
        return text_of(self._xml.attribute_runs(attribute)) if attribute else ""

    @property
    def text(self) -> str:
        return text_of(self._xml.runs(self.node))

    @property
    def is_narrative(self) -> bool:
        return self.type == "StrucDoc.Text"

    def below(self, *names: str) -> Iterator["Element"]:
        for child in self.children:
            if child.name == names[0]:
                yield from child.below(*names[1:]) if names[1:] else (child,)


def _asked(observation: Element) -> str | None:
    codes = [*observation.below("code"), *observation.below("code", "translation")]
    wordings = [text.text.strip() for text in observation.below("code", "originalText")]
    return asked_for((c.value("code") for c in codes), [*(c.value("displayName") for c in codes), *wordings])


def _grow(xml: Xml, element: Element) -> Element:
    types, parent = table("cda"), element.parent
    declared = element.value("type").rpartition(":")[2]
    in_schema = types.get(parent.type, {}).get(element.name) if parent else None
    element.type = declared if declared in types else in_schema or types["*"].get(element.name, "")
    element.family = types.get(element.type, {}).get("", "")
    if parent:
        element.asked = _asked(parent) if element.name == "value" and not parent.family else parent.asked
    for node in () if element.is_narrative else element.node.elements():
        element.children.append(_grow(xml, Element(xml, node, element)))
    return element


def tree(xml: Xml) -> Element:
    return _grow(xml, Element(xml, xml.root, None))


def patient_ids(document: Element) -> list[str]:
    """Whose document it is: each id of the record target, which is its extension or else its root."""
    ids = (
        found
        for found in document.below("recordTarget", "patientRole", "id")
        if not found.value("nullFlavor")
    )
    return [number for found in ids if (number := found.value("extension") or found.value("root"))]


def meaning_of_code(element: Element, text: str) -> Meaning:
    system, name = element.value("codeSystem"), element.value("codeSystemName")
    if terms.codes_places(system):
        return "LOCATION", read_any
    if terms.is_public_system(system) or terms.is_public_system(name) or element.type == "CS":
        return None, terms.public_reader(text)
    return label_of_answer(element.asked, text), read_code if element.value("code") else terms.read_wording


def _meaning_of_name(name: Element) -> Meaning:
    """The schema gives one type to the names of people, of allergens and of sites, which their roles tell apart."""
    entity = name.parent
    if name.family == "ON":
        return "ORGANIZATION", read_any
    if entity and entity.type == "Place":
        return "LOCATION", read_any
    if entity and entity.type in ("Material", "LabeledDrug"):
        return None, read_code
    if not entity or not (entity.type == "PlayingEntity" or name.family == "EN") or name.children:
        return "PERSON", read_any
    role = entity.parent or entity
    kinds = {e.value(key) for e in (entity, role, role.parent or role) for key in ("classCode", "typeCode")}
    if not kinds.isdisjoint(_MATERIALS):
        return None, read_code
    return ("ORGANIZATION", read_any) if not kinds.isdisjoint(_SITES) else (None, terms.read_wording)


def meaning_of_text(element: Element, text: str) -> Meaning:
    family, name = element.family, element.name
    if family in ("PN", "ON", "EN"):
        return _meaning_of_name(element)
    if family == "ENXP":
        return (None, read_category) if name in ("prefix", "suffix", "delimiter") else ("PERSON", read_any)
    if family in ("AD", "ADXP"):
        return _ADDRESS_PARTS.get(name, "ADDRESS"), read_any
    if name == "lotNumberText":
        return "ID", read_any
    if label := label_of_answer(element.asked, text):
        return label, read_any
    above = element.parent.type if element.parent else ""
    if (
        family == "SC"
        or above == "ObservationRange"
        or (element.parent and element.parent.parent and element.parent.parent.type == "ObservationRange")
    ):
        return None, read_code
    return None, terms.read_wording if name == "originalText" or (name, above) == (
        "title",
        "Section",
    ) else read_any
