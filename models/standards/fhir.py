"""FHIR STU3, R4 and R5 as one table: for each type, resource and backbone element, what its elements hold.

An entry lists the element's types in all releases. A word in capitals is its role, "!" marks it as required,
and ">name" gives another member of its choice that can say that the value is masked.
"""

import json
import re
import tarfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

_PEOPLE = {"Patient", "Practitioner", "PractitionerRole", "RelatedPerson", "Person"}
# Where the type says too little: a pattern for the path, and the role. The first match counts.
_BY_PATH = [
    (r"HumanName\.(family|given|text)|Annotation\.authorString|(ContactDetail|Contributor)\.name", "PERSON"),
    (r"FamilyMemberHistory\.name|AuditEvent\.agent\.name", "PERSON"),
    (r"HumanName\.(prefix|suffix)", "TITLE"),
    (r"Address\.(line|postalCode|text)", "ADDRESS"),
    (r"Address\.(city|district)|Location\.(name|alias|position\.(latitude|longitude))", "LOCATION"),
    (r"Address\.(state|country)", "REGION"),
    (r"Organization\.(name|alias)|AuditEvent\.source\.site", "ORGANIZATION"),
    (r"ContactPoint\.value", "CONTACT"),
    (r"Identifier\.value", "IDENTIFIER"),
    (r"Imaging\w+\.(.*\.)?(uid|\w+Uid)", "UID"),
    (r"MessageHeader\.response\.identifier|GuidanceResponse\.requestId", "KEY"),
    (r"Reference\.reference|Bundle\.(entry\.)?(fullUrl|link\.url|request\.url|response\.location)", "LINK"),
    (r"Attachment\.url", "LINK"),
    (r"Bundle\.entry\.request\.ifNoneExist", "SEARCH"),
    (r"Reference\.display", "DISPLAY"),
    (r".*\.(subscriberId|dependent|serialNumber|lotNumber|distinctIdentifier|deviceIdentifier)", "ID"),
    (r".*\.(carrierHRF|carrierAIDC|preAuthRef|altId|accountNumber|referenceNumber)", "ID"),
    (r"Coverage\.(class\.value|grouping\.(sub)?[gG]roup)|MolecularSequence\.repository\.\w+Id", "ID"),
    (r"Signature\.(data|blob)|Attachment\.hash|PaymentReconciliation\.authorization", "ID"),
    (r"(Subscription\.channel|Endpoint)\.header|VirtualServiceDetail\.sessionKey", "SECRET"),
    (r".*\.(birthDate|bornDate|bornString)", "BIRTH"),
    (r".*\.(age|onset|deceased|abatement)String", "AGE"),
    (r"Coding\.(code|display|version)|CodeableConcept\.text", "CODING"),
    (r".*\.(unit|linkId|versionId|version|etag|ifMatch|relation|status|referenceRange\.text)", "MEASURE"),
    (
        r"SampledData\.(data|offsets)|\w*Sequence\..*(Seq|Allele|Sequence|SeqString|literal|cigar|Build)",
        "MEASURE",
    ),
    (
        r".*\.(doseNumber|seriesDoses)(String)?|Device\.(model|modelNumber|partNumber|(deviceName|udi)\.name)",
        "TERM",
    ),
]


def _definitions(package: Path) -> Iterator[dict[str, Any]]:
    with tarfile.open(package, "r|gz") as archive:
        for member in archive:
            if member.name.startswith("package/StructureDefinition-") and (
                file := archive.extractfile(member)
            ):
                found = json.load(file)
                if found["kind"] in ("resource", "complex-type") and found.get("derivation") != "constraint":
                    yield found


def _party(types: Sequence[dict[str, Any]]) -> str | None:
    """Whose name the display of a reference is, going by what it may lead to."""
    profiles = [t.get("targetProfile", []) for t in types if t.get("code") == "Reference"]
    targets = {url.rpartition("/")[2] for p in profiles for url in ([p] if isinstance(p, str) else p)}
    if targets & _PEOPLE and not targets & {"Observation", "Condition", "Medication", "Substance"}:
        return "PARTY" if "Organization" in targets else "PERSON"
    return targets.pop().upper() if targets in ({"Organization"}, {"Location"}) else None


def _members(element: dict[str, Any]) -> dict[str, str]:
    """The names that an element goes by in JSON, each with its type."""
    path, name = element["path"], element["path"].rpartition(".")[2]
    if same_as := element.get("contentReference"):
        return {name: same_as.partition("#")[2]}
    codes = [t["code"].rpartition("System.")[2] for t in element.get("type", []) if "code" in t]
    if name.endswith("[x]"):
        return {name[:-3] + code[0].upper() + code[1:]: code for code in codes}
    renamed = {"BackboneElement": path, "Element": path, "String": "string"}
    return {name: renamed.get(codes[0], codes[0])} if codes else {}


def table(packages: Sequence[Path]) -> dict[str, dict[str, str]]:
    words: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    stand_ins: dict[tuple[str, str], set[str]] = {}
    resources: set[str] = set()
    for definition in (found for package in packages for found in _definitions(package)):
        if definition["kind"] == "resource" and not definition["abstract"]:
            resources.add(definition["type"])
        for element in definition["snapshot"]["element"][1:]:
            owner, members = element["path"].rpartition(".")[0], _members(element)
            inherited = element.get("base", element)["path"].partition(".")[0]
            if inherited in ("Element", "BackboneElement", "BackboneType", "Resource", "DomainResource"):
                owner = "Resource" if "Resource" in inherited else "Element"
            for name, type_ in members.items():
                role = next((r for p, r in _BY_PATH if re.fullmatch(p, f"{owner}.{name}")), None)
                if type_[0].isupper():
                    role = _party(element.get("type", [])) if type_ == "Reference" else None
                words[owner, name] |= {type_, *filter(None, (role, "!" * bool(element["min"])))}
                if element["min"] and len(members) > 1:
                    others = {n for n, t in members.items() if t in ("string", "Period", "CodeableConcept")}
                    stand_ins[owner, name] = stand_ins.get((owner, name), others) & others - {name}
    result: defaultdict[str, dict[str, str]] = defaultdict(dict)
    usual: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (owner, name), found in words.items():
        usual[name].update(word for word in found if not word.isupper() and word != "!" and "." not in word)
        found |= {f">{other}" for other in sorted(stand_ins.get((owner, name), ()))[-1:]}
        result[owner][name] = " ".join(sorted(found - ({"PERSON"} if "PARTY" in found else set())))
    # For an element in a place where no release has it: the complex type or the date that its name mostly has.
    common = {name: types.most_common(1)[0][0] for name, types in usual.items() if types}
    result["*"] = {
        name: t for name, t in common.items() if t[0].isupper() or t.startswith(("date", "instant"))
    }
    result["resources"] = dict.fromkeys(sorted(resources), "")
    return result
