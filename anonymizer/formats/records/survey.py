"""What the columns of a table say about one another: a known schema, what the table lists, and ties within a row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from anonymizer.detect.hints import label_for_field, meaning_of_field, speaks_of_birth
from anonymizer.formats.records import headings, shapes
from anonymizer.formats.records.column_kinds import BY_NAME, Judgement, judge, judged_as, mostly, values_in
from anonymizer.formats.records.keys import label_of_key
from anonymizer.formats.records.note_lines import LINE_NAME, NoteLines, cut_width
from anonymizer.formats.records.readers import has_digits, reader_for
from anonymizer.formats.records.schemas import Match, recognize, schemas_of
from anonymizer.formats.records.ties import Answers, Tie, date_parts
from anonymizer.language.base import PROSE
from anonymizer.policy import Policy
from anonymizer.policy.holds import AMOUNTS, ANSWERS, CATEGORIES, CODES, KEYS, TERMS, TEXT

A_DATE_PART = "the columns beside it"
_ENOUGH_NAMES = 20
_DESCRIPTION = re.compile(r"(?:(.+) )?(?:description|desc|descr|display|label|term|title|name)(?: \d)?")
_QUESTION = re.compile(
    r"(?:.+ )?(?:question|code|cd|loinc|test|component|measure|attribute|variable|field|item|property|parameter"
    r"|concept|observation)(?: (?:name|text|label|title|id|source value))?|description|display|label|name|key|type"
)
_UNIT = re.compile(r"(?:.+ )?(?:units?|uom)(?: source value| name)?")
_OF_PEOPLE = ("EMAIL_ADDRESS", "PHONE_NUMBER", "US_SSN", "MEDICAL_RECORD", "USERNAME", "ADDRESS", "AGE")


class Head(NamedTuple):
    """A column, or one key of the objects at a path."""

    field: str
    name: str
    sample: Sequence[str]


@dataclass(repr=False)
class Survey:
    judgements: dict[str, Judgement]
    match: Match | None
    ties: list[Tie] = field(default_factory=list)
    note_lines: NoteLines | None = None


def survey(heads: Sequence[Head], title: str, parent: str, policy: Policy) -> Survey:
    """`title` is the table's name, and `parent` the key above nested records."""
    heads = [
        head._replace(sample=[value for cell in head.sample if (value := cell.strip())]) for head in heads
    ]
    match = recognize([head.name for head in heads], schemas_of(policy))
    known = {h.field: _by_schema(h, match, policy) for h in heads if match and h.name in match.holds}
    judgements = {h.field: known.get(h.field) or judge(h.name, parent, h.sample, policy) for h in heads}
    others = [head for head in heads if head.field not in known]
    _read_with_noun(others, _noun(heads, parent or title, judgements), judgements, policy)
    _read_descriptions(others, heads, judgements, policy)
    dates = list(date_parts(heads, parent))
    for part in (name for date in dates for unit, name in date.fields.items() if unit != "date"):
        judgements[part] = judgements[part]._replace(reason=A_DATE_PART)
    result = Survey(judgements, match, [*dates], _note_lines(heads, judgements))
    if answers := _answers(heads, match, judgements, policy):
        result.ties.append(answers)
    return result


def _by_schema(head: Head, match: Match, policy: Policy) -> Judgement:
    holds = match.holds[head.name]
    if holds == KEYS and policy.needs_key:
        # Every key of a schema gets a fake, since some columns hold the keys of several tables.
        return Judgement(KEYS, reader_for("ID"), match.title, "ID")
    values = values_in(head.sample)
    if holds == CATEGORIES and len(set(values)) > len(values) / 2 and mostly(has_digits(5), values):
        return judged_as("ID", head.name, head.sample, policy, "its values are a site's own numbers")
    return judged_as(holds, head.name, head.sample, policy, match.title)


def _noun(heads: Sequence[Head], title: str, judgements: dict[str, Judgement]) -> str:
    """What the table lists, going by its own key, its name or its columns."""
    nouns = [headings.keyed_noun(head.name) for head in heads]
    if nouns and nouns[0] and "" not in nouns and len(set(heads[0].sample)) == len(heads[0].sample):
        return nouns[0]
    named = re.sub(
        r"\A(?:tbl|dim|dbo|public) | (?:export|data|table|list)\Z",
        "",
        re.sub(r" \d+", "", headings.words_of(title)),
    )
    named = headings.singular(named).replace("people", "person")
    if (headings.is_thing(named) and named != "item") or label_of_key(named):
        return named
    owners = any(noun and label_of_key(noun) for noun in nouns)
    if not owners and any(_describes_a_person(head.name) for head in heads):
        return "person"
    things = (
        headings.words_of(head.name).rpartition(" ")[0]
        for head in heads
        if judgements[head.field].holds == TERMS
    )
    return "" if any(nouns) else next(things, "")


def _describes_a_person(name: str) -> bool:
    label = label_for_field(name)
    is_own_name = re.match(r"(?:first|last|given|family|full|sur|user) ?name", headings.words_of(name))
    return bool(is_own_name) or label == "US_SSN" or (label == "DATE_TIME" and speaks_of_birth(name))


def _are_people(values: Sequence[str]) -> bool:
    return mostly(shapes.is_full_name, values, 0.3) or mostly(shapes.is_evidently, values, 0.5)


def _read_with_noun(
    heads: Sequence[Head], noun: str, judgements: dict[str, Judgement], policy: Policy
) -> None:
    """A bare `id` or `name` is that of whatever the table lists."""
    has_people = any(j.label in _OF_PEOPLE and j.reason == BY_NAME for j in judgements.values())
    is_catalogue = headings.is_thing(noun) and not has_people
    has_own_id = any(headings.keyed_noun(head.name) == "" for head in heads)
    for head in heads:
        words, values = headings.words_of(head.name), values_in(head.sample)
        is_own = headings.keyed_noun(head.name) == "" or (has_own_id and words == "parent id")
        if is_own and is_catalogue:
            judgements[head.field] = judge(f"{noun} id", "", head.sample, policy)
        elif is_own and policy.needs_key and (label := label_of_key(noun)):
            judgements[head.field] = Judgement(
                KEYS, reader_for(label), f"the key of each {noun.split()[-1]}", label
            )
        elif is_own and words == "parent id" and not any(_describes_a_person(h.name) for h in heads):
            judgements[head.field] = judged_as(
                KEYS, head.name, head.sample, policy, "it points to a row of this table"
            )
        elif is_catalogue and words in ("name", "title", "label") and not _are_people(values):
            holds = TERMS if len(values) >= _ENOUGH_NAMES else CODES
            judgements[head.field] = judged_as(
                holds, head.name, head.sample, policy, "the table is a catalogue"
            )


def _read_descriptions(
    others: Sequence[Head], heads: Sequence[Head], judgements: dict[str, Judgement], policy: Policy
) -> None:
    """Beside a code, a description is that code's term if the code is a clinical one, or if the two go together."""
    codes = [
        values_in(head.sample) for head in heads if judgements[head.field].holds == CODES and head.sample
    ]
    is_clinical = any(mostly(shapes.is_clinical_code, values, 0.5) for values in codes) or any(
        re.match(r"(?:.+ )?(?:icd|cpt|drg|ndc|loinc|snomed)\b", headings.words_of(head.name))
        for head in heads
    )
    most_codes = max((len(set(values)) for values in codes), default=0)
    is_dictionary = any(len(set(values)) == len(values) >= _ENOUGH_NAMES for values in codes) and not any(
        j.label and j.holds not in (KEYS, "DATE_TIME") for j in judgements.values()
    )
    stems = {
        headings.words_of(head.name).partition(" ")[0]
        for head in heads
        if judgements[head.field].holds == CODES
    }
    for head in others if codes else ():
        words, distinct = headings.words_of(head.name), len(set(head.sample))
        described = _DESCRIPTION.fullmatch(words)
        if not described or judgements[head.field].holds not in (TEXT, CATEGORIES):
            continue
        repeats = distinct <= min(most_codes, 0.8 * len(head.sample))
        if is_dictionary or (described[1] in stems and repeats):
            holds = CODES
        elif (is_clinical or repeats) and not words.endswith("name"):
            holds = CATEGORIES
        else:
            continue
        judgements[head.field] = judged_as(holds, head.name, head.sample, policy, "it describes a code")


def _answers(
    heads: Sequence[Head], match: Match | None, judgements: dict[str, Judgement], policy: Policy
) -> Answers | None:
    words = {head.field: headings.words_of(head.name) for head in heads}
    answers = [
        head
        for head in heads
        if judgements[head.field].holds == ANSWERS or headings.kind_in(head.name) == ANSWERS
    ]
    if match and match.questions:
        questions = tuple(head.field for head in heads if head.name in match.questions)
    else:
        questions = tuple(field for field, name in words.items() if _QUESTION.fullmatch(name))
    if not answers or not questions:
        return None
    unit = next((field for field, name in words.items() if _UNIT.fullmatch(name)), None)
    is_coded = unit or any(judgements[field].holds in (CODES, TERMS) for field in questions)
    for head in answers:
        if is_coded and judgements[head.field].holds in (TEXT, CATEGORIES, AMOUNTS):
            judgements[head.field] = judged_as(
                ANSWERS, head.name, head.sample, policy, "a code says what each is"
            )
    return Answers(tuple(head.field for head in answers), questions, unit)


def _note_lines(heads: Sequence[Head], judgements: dict[str, Judgement]) -> NoteLines | None:
    lines = [
        head
        for head in heads
        if LINE_NAME.fullmatch(headings.words_of(head.name)) and mostly(str.isdecimal, head.sample, 0.9)
    ]
    texts = [
        head
        for head in heads
        if judgements[head.field].holds == TEXT
        and (meaning := meaning_of_field(head.name))
        and meaning.kind == PROSE
        and not re.search("description|reason|subject", head.name.lower())
    ]
    if not lines or not texts:
        return None
    keys = tuple(
        head.field
        for head in heads
        if head not in lines
        and (judgements[head.field].holds in (KEYS, "ID", "MEDICAL_RECORD"))
        and (len(head.sample) < 2 or len(set(head.sample)) < len(head.sample))
    )
    text = max(texts, key=lambda head: sum(map(len, head.sample)))
    return NoteLines(lines[0].field, text.field, keys, cut_width(text.sample))
