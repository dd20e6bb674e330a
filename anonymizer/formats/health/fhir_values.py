"""What a primitive element of FHIR holds, where it is neither a link, a date nor a document."""

import re
from collections.abc import Mapping

from anonymizer.detect.ner.lexicon import FIRST_NAME
from anonymizer.formats.common.questions import label_of_answer, shows_great_age
from anonymizer.formats.health import terms
from anonymizer.formats.health.fhir_elements import Element
from anonymizer.formats.records import shapes
from anonymizer.formats.records.json_syntax import Node
from anonymizer.formats.records.readers import (
    Reader,
    read_amount,
    read_any,
    read_category,
    read_code,
    read_constant,
    read_term,
)

Meaning = tuple[str | None, Reader]  # A label, or else how to read the value.
_CONTACTS = {"email": "EMAIL_ADDRESS", "url": "URL", "other": "USERNAME"}
_NAMED = {
    **dict.fromkeys(("Patient", "Practitioner", "PractitionerRole", "RelatedPerson", "Person"), "PERSON"),
    "Organization": "ORGANIZATION",
    "Location": "LOCATION",
}
_READERS: dict[str | None, Reader] = {"MEASURE": read_code, "TERM": read_code, "TITLE": read_category}
_QUANTITIES = ("Quantity", "Age", "Duration", "Count", "Distance")
_YEARS = ("a", "y", "yr", "yrs", "year", "years")
_TARGET = re.compile(r"([A-Z]\w+)[/?]")


def _read_display(value: str) -> str | None:
    """The display of a reference that does not say what it leads to."""
    return "PERSON" if " " in value and shapes.is_evidently(value) else None


def _display(element: Element, resources: Mapping[str, str]) -> Meaning:
    reference = element.owner
    link = reference.node.string("reference")
    named = _TARGET.search(link)
    if target := resources.get(link) or (named and named[1]) or reference.node.string("type"):
        return _NAMED.get(target), _read_display if target in ("Group", "CareTeam") else terms.read_wording
    role = reference.definition.role or (reference.owner.definition.role if reference.parent else None)
    if role == "PARTY":
        words = element.node.text.split()
        is_person = any(terms.could_be_a_name(word.strip(".,"), FIRST_NAME) for word in words)
        return "PERSON" if is_person or shapes.could_be_name(element.node.text) else "ORGANIZATION", read_any
    return role, _read_display


def _codings(concept: Node) -> list[Node]:
    return list(codings.children) if (codings := concept.member("coding")) else []


def _coding(element: Element) -> Meaning:
    """A part of a Coding, or the text of a CodeableConcept."""
    text, owner = element.node.text, element.owner
    codings = _codings(owner.node) if element.name == "text" else [owner.node]
    systems = [coding.string("system") for coding in codings]
    is_public = any(map(terms.is_public_system, systems))
    if element.name == "version":
        return None, read_constant
    if any(map(terms.codes_places, systems)):
        return "LOCATION", read_any
    if element.asked and not is_public and (label := label_of_answer(element.asked, text)):
        return label, read_any
    if element.name != "text":
        return None, terms.public_reader(text) if is_public else read_code if owner.node.member(
            "code"
        ) else terms.read_wording
    if any(coding.string("display").casefold() == text.casefold() for coding in codings):
        return None, read_term if is_public else read_code
    return None, read_code if owner.name == "language" else terms.read_wording


def _amount(element: Element) -> Meaning:
    text, owner = element.node.text, element.owner
    if not owner.is_a(*_QUANTITIES):
        return label_of_answer(element.asked, text), read_amount
    unit = owner.node.string("code") or owner.node.string("unit")
    # Nothing in a record but a life lasts for 90 years.
    is_age = element.asked == "AGE" or owner.is_a("Age") or unit.lower() in _YEARS
    if is_age or (owner.parent and owner.owner.name in ("ageRange", "onsetRange", "deceasedRange")):
        return "AGE" if shows_great_age(text, unit) else "AGE_UNDER_90", read_amount
    return label_of_answer(element.asked, text, unit), read_amount


def meaning_of(element: Element, resources: Mapping[str, str]) -> Meaning | None:
    """`resources` gives the type behind each link inside the record. None where the standard says nothing."""
    text, role = element.node.text, element.definition.role
    if role == "DISPLAY":
        return _display(element, resources)
    if role == "CODING":
        return _coding(element)
    if role == "CONTACT":
        system = element.owner.node.string("system")
        return "EMAIL_ADDRESS" if "@" in text and system != "url" else _CONTACTS.get(
            system, "PHONE_NUMBER"
        ), read_any
    if role in ("AGE", "BIRTH"):
        return label_of_answer(role, text), read_any
    if role == "MEASURE" and element.name in ("linkId", "version"):
        return None, read_constant
    if role in _READERS:
        return None, _READERS[role]
    if role:
        return role, read_any
    if element.node.kind != "string" or element.is_a("decimal", "integer64"):
        return _amount(element)
    if (element.name.startswith("value") or element.name == "text") and not element.is_a("code"):
        if label := label_of_answer(element.asked, text):
            return label, read_any
    elif element.name == "valueCode" and element.asked in ("LOCATION", "ADDRESS"):
        return label_of_answer(element.asked, text), read_code
    if element.is_a("code", "time", "id") or element.name in ("id", "resourceType"):
        return None, read_code
    return (None, read_any) if element.definition.types else None
