"""Whose a message, a resource or a clinical document is, by what its standard says."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from urllib.parse import unquote

from anonymizer.core.whose import PersonId, Whose
from anonymizer.formats.health import cda_elements
from anonymizer.formats.health.pseudonyms import UUID
from anonymizer.formats.records.json_syntax import Node

# From HL7's table 0203, which FHIR uses too. A family or a visit shares these, so they tie nobody.
_SHARED = frozenset("AN AND ANC ANT BA FI GI HC MB SN VN".split())
_RECORD_NUMBERS = ("MR", "MRN", "MRT")
_NATIONAL = re.compile(r"us-ssn\Z|\A(?:urn:oid:)?2\.16\.840\.1\.113883\.4\.")
_EPISODES = {"Encounter": "visit", "EpisodeOfCare": "episode", "Claim": "claim", "ServiceRequest": "order"}
_REFERENCE = re.compile(
    r"(?:.*/)?(?P<type>[A-Z][A-Za-z]+)(?:/(?P<id>[^/?]+)(?:/_history/.*)?|\?identifier=(?:.*\|)?(?P<value>[^|&]+))"
)


def _typed(ids: Sequence[tuple[str, str, str]]) -> Iterator[PersonId]:
    """From each id's value, type and issuer. One without a type is a record number unless another says it is."""
    has_number = any(type_ in _RECORD_NUMBERS for _, type_, _ in ids)
    for value, type_, issuer in ids:
        if value and type_ not in _SHARED:
            is_number = type_ in _RECORD_NUMBERS or not (type_ or has_number or _NATIONAL.search(issuer))
            yield PersonId(value, "number" if is_number else "other", issuer)


def in_hl7(fields: Iterable[str], repetition: str, component: str) -> list[PersonId]:
    """From fields of the type CX."""
    ids = [[*one.split(component), "", "", "", ""] for field in fields for one in field.split(repetition)]
    return list(_typed([(parts[0].strip('" '), parts[4].strip().upper(), parts[3]) for parts in ids]))


def in_cda(document: cda_elements.Element) -> Whose:
    """A root alone names who gave out the id, unless it is a UUID."""
    roles = list(document.below("recordTarget", "patientRole"))
    ids = [
        (found.value("extension") or (root if UUID.fullmatch(root) else ""), "", root)
        for role in roles
        for found in role.below("id")
        if len(roles) == 1 and not found.value("nullFlavor") and (root := found.value("root")) is not None
    ]
    return Whose(list(_typed(ids)))


def _list(node: Node | None) -> Sequence[Node]:
    return () if node is None else node.children if node.kind == "array" else [node]


def _references(node: Node) -> Iterator[str]:
    pending = [node]
    while pending:
        if (node := pending.pop()).kind == "object" and (reference := node.string("reference")):
            yield reference
        pending += (child for child in reversed(node.children) if child.children)


def _target(reference: str, types: Mapping[str, str]) -> tuple[str, str]:
    """The type and id that a reference leads to. The type of a UUID is known only inside its bundle."""
    if match := _REFERENCE.fullmatch(unquote(reference[:2000])):
        return match["type"], match["id"] or match["value"]
    return types.get(reference, ""), reference.removeprefix("urn:uuid:")


def _of_patient(patient: Node, names: Iterable[str]) -> list[PersonId]:
    identifiers = []
    for identifier in _list(patient.member("identifier")):
        codings = _list((identifier.member("type") or identifier).member("coding"))
        type_ = next((coding.string("code") for coding in codings), "").upper()
        identifiers.append((identifier.string("value"), type_, identifier.string("system")))
    return [*(PersonId(name, "key") for name in names if name), *_typed(identifiers)]


def in_fhir(resource: Node, full_url: str, types: Mapping[str, str]) -> Whose:
    type_, names = resource.string("resourceType"), [resource.string("id"), _target(full_url, types)[1]]
    if type_ == "Patient":
        return Whose(_of_patient(resource, names))
    whose = Whose(keys=[(_EPISODES[type_], name) for name in names if name and type_ in _EPISODES])
    about = [
        one for name in ("subject", "patient", "beneficiary", "for") for one in _list(resource.member(name))
    ]
    if len(about) == 1:
        kind, name = _target(reference := about[0].string("reference"), types)
        if reference.startswith("#"):
            inside = [one for one in _list(resource.member("contained")) if one.string("id") == name[1:]]
            whose.ids = _of_patient(inside[0], ()) if inside and kind == "Patient" else []
        elif kind == "Patient" or (not kind and reference.startswith("urn:uuid:")):
            whose.ids = [PersonId(name, "key")]
        elif not reference and about[0].string("type") in ("", "Patient"):
            whose.ids = _of_patient(about[0], ())
    if not whose.ids and type_ != "Bundle":
        targets = list(dict.fromkeys(_target(reference, types) for reference in _references(resource)))
        patients = [name for kind, name in targets if kind == "Patient" and not name.startswith("#")]
        whose.ids = [PersonId(name, "key") for name in patients if len(patients) == 1]
        whose.refers = [(_EPISODES[kind], name) for kind, name in targets if kind in _EPISODES]
    return whose
