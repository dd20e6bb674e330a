"""What each value of an HL7 v2 field holds, going by the field's data type."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from anonymizer.detect.ner.lexicon import FIRST_NAME
from anonymizer.formats.common.questions import BIRTH, asked_for, is_public_oid, label_of_answer
from anonymizer.formats.health import terms, times
from anonymizer.formats.health.standards import table
from anonymizer.formats.records import shapes
from anonymizer.formats.records.readers import (
    HARMLESS,
    Reader,
    has_a_digit,
    read_amount,
    read_any,
    read_category,
    read_code,
    read_constant,
)

DATES = ("date", "birth")
_CODED = ("CE", "CWE", "CNE", "CF")
_ANSWER_TYPES = {
    **dict.fromkeys(("DT", "DTM", "TS"), "date"),
    **dict.fromkeys(("ID", "IS", "TM"), "code"),
    **dict.fromkeys(("ST", "TX", "FT", ""), "prose"),
    **dict.fromkeys(("NM", "NA", "MA"), "number"),
    **dict.fromkeys(("CE", "CNE"), "CWE"),
    "TN": "PHONE_NUMBER",
}
_SHORT_CODE = re.compile(r"[A-Z]{1,3}|[A-Z]\d\d|HL7\d{4}|UCUM")
# Those who give out numbers to a whole country, and so say nothing of the site.
# Senders also put the kind of number there.
_NATIONAL_AUTHORITY = re.compile(
    r"NPI|NPPES|(?:US)?SSA|SSN?|CMS|CLIA|DEA|UPIN|NHS|FDA|CDC|ISO|HL7|NAIC|USA?|MRN?|E?MPI|FIN|CSN|PI|AN|VN|DL"
)


def _read_other(value: str) -> str | None:
    return HARMLESS if _SHORT_CODE.fullmatch(value) or is_public_oid(value) else read_any(value)


def _read_bare_code(value: str) -> str | None:
    """Nothing beside it shows that it is a code, and many such fields were free text in earlier versions."""
    return terms.read_wording(value) if " " in value or value.isalpha() else read_code(value)


_READERS: dict[str, Reader] = {
    "code": read_code,
    "bare code": _read_bare_code,
    "term": read_code,
    "wording": terms.read_wording,
    "version": read_constant,
    "measure": read_code,
    "number": read_amount,
    "title": read_category,
    "prose": read_any,
    "other": _read_other,
}


class Value(NamedTuple):
    """`role` is a label, one of `DATES`, or the name of a reader. `component` is 0 for a field read whole."""

    offset: int
    text: str
    component: int
    role: str

    @property
    def label(self) -> str | None:
        return self.role if self.role.isupper() else None

    @property
    def read(self) -> Reader:
        return terms.public_reader(self.text) if self.role == "public" else _READERS.get(self.role, read_any)


@cache
def _parts(type_: str) -> Sequence[str]:
    # The label ID is no segment or composite type, so that the names cannot clash.
    return tuple(table("hl7").get(type_, "").split())


def _part(type_: str, number: int) -> str:
    parts = _parts(type_)
    return parts[number - 1] if number <= len(parts) else "other"


def field_type(segment: str, position: int, fields: Sequence[str], component: str) -> str:
    if (segment, position) == ("OBX", 5):
        declared = fields[2].partition(component)[0].strip().upper()
        return _ANSWER_TYPES.get(declared) or (declared if _parts(declared) else "prose")
    return _part(segment, position)


def split(text: str, start: int, separator: str) -> Iterator[tuple[int, int, str]]:
    """The parts that are not empty, each with its number from 1 and its offset."""
    for number, part in enumerate(text.split(separator), 1):
        if part:
            yield number, start, part
        start += len(part) + 1


def _in_a_code(role: str, number: int, parts: Sequence[str]) -> str:
    """A coded value has up to three triples of a code, its text and its system, and then the text as typed."""
    first = number - (number - 1) % 3 if number < 7 else 10 if 10 <= number <= 12 else 0
    if number == 9:
        return "term" if parts[8] in parts[:8] else "wording"
    if not first or number == first + 2:
        return role
    code, text, system = [*parts[first - 1 : first + 2], "", ""][:3]
    if terms.codes_places(system):
        return "LOCATION"
    if code and terms.is_public_system(system):
        return "public"
    return role if code and (text or system) else "bare code" if number == first else "wording"


def _leaves(text: str, start: int, type_: str, separators: str) -> Iterator[Value]:
    roles, parts = _parts(type_), text.split(separators[0]) if separators else [text]
    if not roles and (not separators or type_ in ("prose", "term", "measure")):
        # Senders seldom escape the & or ^ in a note, so it is read whole.
        yield Value(start, text, 0, type_)
        return
    if not separators:
        yield from _leaves(text, start, roles[0], "")
        return
    if (
        type_ in (*_CODED, "code")
        and len(parts) > 2
        and terms.could_be_a_name(parts[2].partition(" ")[0], FIRST_NAME)
    ):
        type_, roles = (
            "XCN",
            _parts("XCN"),
        )  # A given name in place of the code system: the sender has put a person here.
    for number, offset, part in split(text, start, separators[0]):
        role = _part(type_, number) if roles else "other" if type_ in DATES and number > 1 else type_
        if type_ in _CODED:
            leaves: Iterator[Value] = iter([Value(offset, part, 0, _in_a_code(role, number, parts))])
        else:
            leaves = _leaves(part, offset, role, separators[1:])
        for leaf in leaves:
            yield leaf._replace(component=number if roles or len(parts) > 1 else 0)


def _borne_out(value: Value) -> str:
    """The role, where the value is what its position promises."""
    text, role = value.text, value.role
    if role in DATES:
        return role if has_a_digit(text) else "other"
    if role in ("other", "bare code", "title") and (time := times.COMPACT.fullmatch(text)) and time["day"]:
        return "date"
    if role == "serial":
        return "number" if shapes.SMALL_NUMBER.fullmatch(text) else "ID"
    if role in ("PHONE_NUMBER", "EMAIL_ADDRESS"):
        # Before version 2.3 a number stood where the email now does.
        return "EMAIL_ADDRESS" if "@" in text else "PHONE_NUMBER" if has_a_digit(text) else "other"
    if role in ("ORGANIZATION", "ID") and is_public_oid(text):
        return "public"
    if role == "ORGANIZATION" and _NATIONAL_AUTHORITY.fullmatch(text):
        return "public"
    return (label_of_answer(None, text) or role) if role == "other" else role


def values(text: str, start: int, type_: str, separators: str) -> Iterator[Value]:
    """The values in one repetition of a field. `separators` are those of components and subcomponents."""
    for value in _leaves(text, start, type_, separators):
        if value.text != '""':  # The standard's way to say that a value is to be deleted.
            yield value._replace(role=_borne_out(value))


class Question:
    """What OBX-3 and OBX-6 say of the answer in OBX-5."""

    def __init__(self, fields: Sequence[str], component: str) -> None:
        name = [*fields[3].split(component), *[""] * 9]
        self.name, self.wording = fields[3], name[1] or None
        self._asked = asked_for((name[0], name[3]), (name[1], name[4], name[8], name[0]))
        self._unit = fields[6].partition(component)[0] if len(fields) > 6 else ""

    def answered(self, value: Value) -> Value:
        if value.role in DATES:
            return value._replace(role="birth") if self._asked == BIRTH else value
        if value.label or value.role == "public" or (value.role == "code" and value.component in (3, 6)):
            return value
        if self._asked == BIRTH and times.COMPACT.fullmatch(value.text):
            return value._replace(role="birth")
        label = label_of_answer(self._asked, value.text, self._unit)
        if label == "DATE_TIME" and times.COMPACT.fullmatch(value.text):
            label = "date"
        if not label and value.role == "prose" and self._unit:
            # Text with a unit is a measurement, such as "<0.5" or "1:160".
            return value._replace(role="wording" if " " in value.text.strip("<>= ") else "measure")
        return value._replace(role=label) if label else value
