"""Works out whose a record is from the names of its fields, where no standard says."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from anonymizer.core.documents import Document, Segment
from anonymizer.core.whose import PERSON, PersonId, Whose
from anonymizer.detect.hints import label_for_field, speaks_of_birth, spelled_out, tidy_field_name
from anonymizer.detect.rules import rules_for
from anonymizer.detect.rules.rule import Rule
from anonymizer.detect.text import Text
from anonymizer.formats.common.fields import field_matches
from anonymizer.language import LANGUAGES
from anonymizer.subjects.ids import normal

_ID = r"(?: ?(?:id|ids|no|nr|num|number|key|uuid|ref|identifier))"
_NUMBER = re.compile(rf"(?:.* )?(?:mrn|med(?:ical)? ?rec(?:ord)?|chart|person source value){_ID}*")
_PATIENT = re.compile(rf"(?:.* )?(?:patient|pat|pt|person|subject|subj|usubj|participant|bene){_ID}|patient")
# These count only where a table has no patients, and only the first that it has.
_OTHER_PEOPLE = [
    re.compile(noun + _ID) for noun in ("member", "client", "customer", "student", "employee", "user")
]
_SOMEBODY_ELSE = re.compile(
    r"\b(?:mother|mom|father|parent|guardian|guarantor|spouse|partner|kin|contact|donor|baby|child|related|provider)s?\b"
)
_EPISODES = {
    "visit": r"visit(?: occurrence)?|(?:pat )?enc(?:ounter)?(?: csn)?|csn|appointment",
    "admission": "admission|hadm",
    **{noun: noun for noun in "claim stay episode order specimen accession note case invoice ticket".split()},
}
_EPISODE = re.compile(
    f"(?:{'|'.join(f'(?P<{noun}>{names})' for noun, names in _EPISODES.items())})s?(?P<id>{_ID})?"
)
_BARE_KEYS = ("visit", "encounter", "claim", "csn")
_STEPS = re.compile(r"(?:\[\d*\]|[.!/@])+")
_DIGIT = re.compile(r"\d")
_LONGEST_ID = 100
# A note states its record number near the start, or on every page.
_STATED_WITHIN = 20_000


@lru_cache(maxsize=4096)
def _role(field: str) -> str | None:
    """ "number", "key", "id", "birth", a kind of person with its order, or "key of" a kind of record."""
    steps = [spelled_out(tidy_field_name(step)) for step in _STEPS.split(field) if step]
    if not steps or _SOMEBODY_ELSE.search(" ".join(steps)):
        return None
    name = " ".join(steps[-2:]) if steps[-1] == "id" and not field.startswith("sheet ") else steps[-1]
    if _NUMBER.fullmatch(name):
        return "number"
    if _PATIENT.fullmatch(name) or label_for_field(name) == "MEDICAL_RECORD":
        return "key"
    if (episode := _EPISODE.fullmatch(name)) and (episode["id"] or name in _BARE_KEYS):
        return f"key of {_kind_of(name)}"
    order = next((n for n, pattern in enumerate(_OTHER_PEOPLE) if pattern.fullmatch(name)), None)
    if order is not None:
        return f"person {order}"
    return "id" if name == "id" else "birth" if speaks_of_birth(name) and "place" not in name else None


@lru_cache(maxsize=256)
def _kind_of(table: str) -> str:
    """One word for what several systems call by several."""
    episode = _EPISODE.fullmatch(name := tidy_field_name(table))
    return next(noun for noun in _EPISODES if episode[noun]) if episode else name


def _is_value(segment: Segment) -> bool:
    """A key of JSON is a segment too, whose text ends its own field."""
    return 0 < len(segment.text) < _LONGEST_ID and not (segment.field or segment.text).endswith(segment.text)


def could_tie(document: Document) -> bool:
    """Whether a row with these fields could say that two ids belong together."""
    return (
        sum(bool(s.key_of or (s.field and _role(s.field) not in (None, "birth"))) for s in document.segments)
        > 1
    )


def read_fields(document: Document, table: str) -> Whose:
    """Fills in what no standard has. `table` is the file's name, which says what a column `id` is the key of."""
    whose = document.whose = document.whose or Whose(by_fields=True)
    if whose.by_fields:
        shares: dict[Whose, list[Segment]] = defaultdict(list)
        for segment in document.segments:
            shares[segment.whose or whose].append(segment)
        for part, segments in shares.items():
            _fill_in(part, segments, table)
        whose.by_fields = False
    return whose


def _fill_in(whose: Whose, segments: list[Segment], table: str) -> None:
    by_role: dict[str, list[Segment]] = defaultdict(list)
    for segment in segments:
        if segment.key_of:
            by_role["key" if segment.key_of == PERSON else f"key of {_kind_of(segment.key_of)}"].append(
                segment
            )
        # A column `patient` may hold names, and namesakes are not one person.
        elif (
            (role := _role(segment.field or ""))
            and _is_value(segment)
            and (role == "birth" or _DIGIT.search(segment.text))
        ):
            by_role[role].append(segment)
    if own_ids := by_role.pop("id", []):
        kind = _kind_of(table)
        is_person = "birth" in by_role or _PATIENT.fullmatch(f"{kind.removesuffix('s')} id")
        if kind in _EPISODES:
            by_role[f"key of {kind}"] += own_ids
        elif is_person and not by_role.get("key"):
            by_role["key"] = own_ids
    if not by_role.get("key") and not by_role.get("number"):
        by_role["key"] = by_role[min((role for role in by_role if role.startswith("person ")), default="key")]
    whose.ids = list(_people(by_role))
    whose.keys = whose.refers = [
        (role.removeprefix("key of "), segment.text)
        for role, own in by_role.items()
        if role.startswith("key of ")
        for segment in own
    ]


def _people(by_role: dict[str, list[Segment]]) -> Iterator[PersonId]:
    """A field with two values speaks of two people, and then the record is neither's. Marks people's ids as such."""
    values: dict[tuple[str, str], set[str]] = defaultdict(set)
    found = [
        (role, segment)
        for role in ("key", "number")
        for segment in by_role.get(role, ())
        if normal(segment.text)
    ]
    for role, segment in found:
        segment.key_of = PERSON
        values[role, str(segment.field)].add(str(normal(segment.text)))
    if all(len(own) == 1 for own in values.values()):
        for role, segment in found:
            yield PersonId(segment.text, "number" if role == "number" else "key")


def named_subject(document: Document, names: Sequence[str]) -> str | None:
    """The value of the first of the user's fields that the document has one value for."""
    segments = [
        (str(segment.field), segment.text.strip()) for segment in document.segments if _is_value(segment)
    ]
    for name in names:
        last = name.strip().casefold()
        values = {
            text
            for field, text in segments
            if field_matches(name, field) or _STEPS.split(field)[-1].casefold() == last
        } - {""}
        if len(values) == 1:
            return values.pop()
    return None


def stated_number(document: Document) -> str | None:
    """The record number of a note or letter, if it states exactly one."""
    rules = _record_number_rules()
    numbers: dict[str | None, str] = {}
    for segment in document.segments:
        if segment.label == "MEDICAL_RECORD":
            numbers[normal(segment.text)] = segment.text
        elif segment.scan and not segment.label and len(segment.text) > 8:
            text = Text(segment.text[:_STATED_WITHIN])
            values = (text.text[found.start : found.end] for rule in rules for found in rule.find(text))
            numbers |= {normal(value): value for value in values}
    numbers.pop(None, None)
    return next(iter(numbers.values())) if len(numbers) == 1 else None


@lru_cache(maxsize=1)
def _record_number_rules() -> list[Rule]:
    rules = (rule for language in LANGUAGES.values() for rule in rules_for(language))
    return list({rule.pattern: rule for rule in rules if rule.label == "MEDICAL_RECORD"}.values())
