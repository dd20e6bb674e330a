"""What the elements of a FHIR resource hold, going by their names in the data types of STU3, R4 and R5."""

import re
from collections.abc import Iterable
from itertools import islice

from anonymizer.detect.hints import label_for_field, meaning_of_field
from anonymizer.formats.records import shapes
from anonymizer.formats.records.json_syntax import Node
from anonymizer.formats.records.readers import (
    HARMLESS,
    Reader,
    read_age,
    read_amount,
    read_any,
    read_category,
)

# Code systems and profiles that the whole world shares. Any other URI can name the site that wrote it.
STANDARD_URI = re.compile(
    r"(?:https?://(?:[\w-]+\.)*(?:hl7\.org|fhir\.org|loinc\.org|snomed\.info|unitsofmeasure\.org|nlm\.nih\.gov"
    r"|ama-assn\.org|who\.int|whocc\.no|cms\.gov|cdc\.gov|nucc\.org|nema\.org|ihe\.net|w3\.org|x12\.org"
    r"|fhir\.nhs\.uk|example\.(?:org|com|net))(?:/[\w./|#-]*)?|urn:(?:oid:[\d.]+|(?:ietf|iso|ihe|dicom):[\w:.-]+))"
)
# Families of resources go by how their names begin.
RESOURCE_TYPE = re.compile(
    r"(?:Adverse|Allergy|Appointment|Audit|Biologically|Body|Capability|Care|Charge|Claim|Clinical|CodeSystem"
    r"|Communication|Composition|Concept|Condition|Consent|Contract|Coverage|Detected|Device|Diagnostic"
    r"|Document[MR]|Eligibility|Encounter|Enrollment|Episode|Explanation|FamilyMember|Genomic|Guidance|Healthcare"
    r"|Imaging|Immunization|Insurance|Invoice|Linkage|Measure|Medication|Medicinal|MessageHeader|Molecular"
    r"|Nutrition|Observation|OperationOutcome|Organization|Patient|Payment|Plan|Practitioner|Procedure"
    r"|Provenance|Questionnaire|Referral|RelatedPerson|Request[GO]|Research|RiskAssessment|ServiceRequest"
    r"|Specimen|Structure|Substance|Supply|ValueSet|Verification|Vision)[A-Za-z]*"
    r"|Account|Basic|Binary|Bundle|Endpoint|Flag|Goal|Group|Library|List|Location|Media|Parameters|Person"
    r"|Schedule|Slot|Subscription|Task"
)
URI_KEYS = frozenset(
    "system url profile source implicitRules instantiatesUri instantiatesCanonical questionnaire definition "
    "valueUri valueUrl valueCanonical valueUuid endpoint policy issuer".split()
)
INSTANT_KEYS = frozenset(
    "issued lastUpdated timestamp recorded valueInstant effectiveInstant lastModified when".split()
)
_ID_KEYS = frozenset(
    "subscriberId dependent serialNumber lotNumber distinctIdentifier deviceIdentifier carrierHRF preAuthRef "
    "uid ifNoneExist".split()
)
_CODE_KEYS = frozenset(
    "status use gender type intent priority system contentType language mode method relation comparator "
    "category criticality severity currency valueCode code unit versionId version linkId etag".split()
)
_ADDRESS_PARTS = {
    **dict.fromkeys(("line", "postalCode", "text"), "ADDRESS"),
    **dict.fromkeys(("city", "district"), "LOCATION"),
    **dict.fromkeys(("state", "country"), "REGION"),
}
CONTACT_SYSTEMS = {
    **dict.fromkeys(("phone", "fax", "pager", "sms"), "PHONE_NUMBER"),
    "email": "EMAIL_ADDRESS",
    "url": "URL",
    "other": "USERNAME",
}
_NAMED_RESOURCES = {
    **dict.fromkeys(("Patient", "Practitioner", "PractitionerRole", "RelatedPerson", "Person"), "PERSON"),
    "Organization": "ORGANIZATION",
    "Location": "LOCATION",
}
_REFERRING_KEYS = {
    **dict.fromkeys(
        "subject patient individual requester recorder asserter author authenticator practitioner beneficiary "
        "subscriber generalPractitioner informant".split(),
        "PERSON",
    ),
    **dict.fromkeys(
        "serviceProvider managingOrganization organization custodian assigner insurer payor facility".split(),
        "ORGANIZATION",
    ),
    "location": "LOCATION",
}
_TOKEN = re.compile(
    r"[a-z][a-z+/-]{0,40}|[a-z]{2}-[A-Z]{2}|[A-Z]{1,8}|[<>]=?|[a-z]+/[\w.+-]+(?:; ?charset=[\w-]+)?"
)
# Age, reported age, calculated age and age at diagnosis in LOINC; age, current age and age at onset in SNOMED CT.
_AGE_CODES = frozenset("30525-0 21612-7 29553-5 63932-8 397669002 424144002 445518008".split())
_YEARS = frozenset("a y yr yrs year years".split())
_STANDARD_CODE = re.compile(r"[^\s@]{1,40}")


def _read_code(value: str) -> str | None:
    return HARMLESS if _TOKEN.fullmatch(value) else read_category(value)


def _read_standard_code(value: str) -> str | None:
    return HARMLESS if _STANDARD_CODE.fullmatch(value) else None


def _read_display(value: str) -> str | None:
    """The display of a reference that does not say what it leads to."""
    return "PERSON" if " " in value and shapes.is_evidently(value) else None


def identifier_label(system: str) -> str:
    return "US_SSN" if system.endswith(("us-ssn", "2.16.840.1.113883.4.1")) else "ID"


def _speaks_of_age(element: Node) -> bool:
    """Whether an observation, a component, a question or an extension is about an age."""
    concept = element.member("code") or element
    codings = coding.children if (coding := concept.member("coding")) else []
    names = [concept.string("text"), element.string("url").rpartition("/")[2]]
    names += (coding.string("display") for coding in codings)
    return any(coding.string("code") in _AGE_CODES for coding in codings) or any(
        meaning_of_field(name) == ("AGE", False) for name in names
    )


def is_age(key: str, above: str, enclosing: Iterable[Node]) -> bool:
    """`enclosing` are the objects around a primitive, nearest first."""
    if key not in ("value", "valueInteger", "valueDecimal", "valueString"):
        return False
    if key == "value" and not above.endswith(("Age", "Quantity", "low", "high")):
        return False
    nearest = list(islice(enclosing, 3))
    if key == "value" and (unit := nearest[0].string("code") or nearest[0].string("unit")):
        if unit.lower() not in _YEARS:
            return False
        # Nothing in a record but a life lasts for 90 years.
        if (amount := nearest[0].member("value")) and read_age(amount.text) == "AGE":
            return True
    return above.endswith("Age") or any(map(_speaks_of_age, nearest))


def element_meaning(node: Node, parent: Node, key: str, above: str) -> tuple[str | None, Reader]:
    """The label of a primitive element, or else how to read it."""
    if key.startswith("value") and (label := label_for_field(parent.string("url").rpartition("/")[2])):
        return label, read_any
    if node.kind != "string":
        if key in ("latitude", "longitude"):
            return "LOCATION", read_any
        return None, read_amount
    if key in ("family", "given") or (key == "text" and above in ("name", "valueHumanName")):
        return "PERSON", read_any
    if above.lower().endswith("address") and key in _ADDRESS_PARTS:
        return _ADDRESS_PARTS[key], read_any
    if key == "value":
        return CONTACT_SYSTEMS.get(
            parent.string("system"), "PHONE_NUMBER" if above == "telecom" else "ID"
        ), read_any
    if key in _ID_KEYS:
        return "ID", read_any
    if key == "authorString" or (key == "name" and above in ("contact", "author")):
        return "PERSON", read_any
    if key in ("name", "alias"):
        return _NAMED_RESOURCES.get(parent.string("resourceType")), read_any
    if key == "display" and not parent.member("code"):
        target = re.search(r"([A-Z]\w+)[/?]", parent.string("reference"))
        label = _NAMED_RESOURCES.get(target[1]) if target else _REFERRING_KEYS.get(above)
        return label, _read_display
    if key == "code" and STANDARD_URI.fullmatch(parent.string("system")):
        return None, _read_standard_code
    if key in _CODE_KEYS:
        return None, _read_code
    return None, read_category if key in ("display", "prefix", "suffix") else read_any
