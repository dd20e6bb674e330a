"""What a column holds, going by its name and a sample of its values."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from anonymizer.detect.hints import (
    Meaning,
    meaning_of_field,
    speaks_of_birth,
    speaks_of_position,
    tidy_field_name,
)
from anonymizer.formats.common.questions import is_device_or_study_id
from anonymizer.formats.records import headings, shapes
from anonymizer.formats.records.keys import key_reader, label_of_key
from anonymizer.formats.records.readers import (
    HARMLESS,
    LONGEST_VALUE,
    NAMING,
    READERS,
    Reader,
    age_reader,
    birth_year_reader,
    has_a_digit,
    has_digits,
    has_four_digits,
    read_age,
    read_any,
    read_category,
    read_code,
    reader_for,
)
from anonymizer.language.base import CATEGORY, PROSE, QUANTITY
from anonymizer.policy import Policy
from anonymizer.policy.holds import AMOUNTS, ANSWERS, CATEGORIES, CODES, KEYS, TEXT

BY_NAME, BY_BOTH, BY_VALUES, BY_DEFAULT = (
    "its name",
    "its name and values",
    "its values",
    "nothing else explains it",
)
_MAJORITY, _ENOUGH_NUMBERS = 0.7, 8
_GENERIC_NAME = re.compile(r"(?:(?:col(?:umn)?|field|var|unnamed|[a-z]) ?)?\d*")
_INHERITING_KEYS = frozenset({"value", "number", "text", "line", "full", "home", "work", "primary", "raw"})
_DATE_PART = re.compile(r"month(?: value)?|mon?|mm?|day(?: of (?:month|year))?|dd?")
_YEAR_PART = re.compile(r"year|yr|y+")
_FLAGS = frozenset({"true", "false", "yes", "no"})
_MOMENT_IN_UNITS = re.compile(
    r"\b(?:timestamp|ts|date|at|created|edited|sent) (?:ms|millis|usec|ns|seconds|epoch|unix(?:time)?|utc)\Z"
    r"|\A(?:latest reply|last read)\Z"
)
_PERSONAL_CODE = re.compile(r"[A-Za-z]{1,6}[_-]?\d{3,}|\d{5,}")
_LOGIN = re.compile(r"[a-z][a-z0-9._-]{2,30}")
_FRACTION_OR_DEBT = re.compile(r"-\d{1,8}|-?\d+[.,]\d*[1-9]\d*")
_SUM = re.compile(r"-?\d{1,7}(?:\.\d\d?)?")  # An address held as one number has more digits.
_SALES_REGION = re.compile(
    r"(?i)(?:(?:north|south|east|west|mid|central)(?:ern)?[ -]?){1,2}|EMEA|APAC|LATAM|AMER"
)
_OF_NUMBERS = {QUANTITY: AMOUNTS, CATEGORY: CATEGORIES, PROSE: TEXT}


class Judgement(NamedTuple):
    """`holds` is a label or a word of `policy.holds`. `label` is set where cells are expected to be replaced."""

    holds: str
    read: Reader
    reason: str
    label: str | None = None


def _labelled(label: str, reason: str, read: Reader | None = None) -> Judgement:
    return Judgement(label, read or reader_for(label), reason, label)


def _plain(holds: str, reason: str) -> Judgement:
    return Judgement(holds, READERS[holds], reason)


def _keys(values: Sequence[str], policy: Policy, reason: str) -> Judgement:
    probe = key_reader(values, policy)
    hides = policy.needs_key or any(probe(value) == "ID" for value in values)
    return Judgement(KEYS, key_reader(values, policy), reason, "ID" if hides else None)


def mostly(test: Callable[[str], object], values: Sequence[str], share: float = _MAJORITY) -> bool:
    return bool(values) and sum(bool(test(value)) for value in values) >= share * len(values)


def _cells_in(sample: Iterable[str]) -> list[str]:
    return [value[: LONGEST_VALUE + 1] for text in sample if (value := text.strip())]


def values_in(sample: Iterable[str]) -> list[str]:
    return [cell for cell in _cells_in(sample) if not shapes.PLACEHOLDER.fullmatch(cell)]


def _could_be_names(value: str) -> bool:
    return not has_a_digit(value) and value.count(" ") < 5


def _is_login(value: str) -> bool:
    return bool(_LOGIN.fullmatch(value)) and not shapes.is_category(value)


def _points_to_people(words: str, values: Sequence[str]) -> bool:
    """Small numbers under `doctor` or `spouse` may be answers, but under `created_by` they are keys."""
    if not mostly(shapes.WHOLE_NUMBER.fullmatch, values, 0.9) or set(values) <= {"0", "1"}:
        return False
    return headings.points_to_staff(words) or (
        bool(re.fullmatch(r"patient|customer|client|member|employee|student|user|person", words))
        and (len(set(values)) > 9 or max(map(len, values)) > 2)
    )


def _people(key: str, values: Sequence[str], policy: Policy) -> Judgement | None:
    """Under "name", "patient" or "created_by" stand names, or numbers, or logins, or none of these."""
    tidy = tidy_field_name(key)
    # Synthetic registers number their people, as in Milo271.
    if tidy in ("first", "last", "middle") and mostly(
        lambda value: shapes.could_be_name(value.rstrip("0123456789")), values, 0.5
    ):
        return _labelled("PERSON", BY_BOTH, reader_for("PERSON", lambda value: value[0].isalpha()))
    if mostly(shapes.could_be_name, values, 0.5) and len(values) > 1:
        return _labelled("PERSON", BY_BOTH, reader_for("PERSON", _could_be_names))
    is_code = mostly(_PERSONAL_CODE.fullmatch, values) or mostly(shapes.SHAPES["ID"].fullmatch, values)
    if (is_code and not re.search(r"\b(?:name|from|to)\Z|s\Z", tidy)) or _points_to_people(tidy, values):
        # A hash depends on the label, and must be that of `patient_id`.
        label = (policy.needs_key and label_of_key(tidy)) or "ID"
        return _labelled(label, BY_BOTH, reader_for(label, has_a_digit))
    if re.search(r"\b(?:user|author|owner|assignee|reporter|by)\Z", tidy) and mostly(_is_login, values):
        return _labelled("USERNAME", BY_BOTH, reader_for("USERNAME", _is_login))
    if len(values) < 5 or mostly(shapes.could_be_name, values, 0.2):
        read = reader_for("PERSON", shapes.could_be_name)
        if mostly(shapes.could_be_name, values):
            return _labelled("PERSON", BY_BOTH, read)
        return Judgement(TEXT, read, "it may hold names")
    return None


def _counts_moments(key: str, values: Sequence[str]) -> bool:
    """As timestamp_ms does, whose unit would make it an amount."""
    return bool(_MOMENT_IN_UNITS.search(tidy_field_name(key))) and mostly(shapes.EPOCH.fullmatch, values)


def _moments(key: str, values: Sequence[str], policy: Policy) -> Judgement:
    def is_moment(value: str) -> object:
        return (
            shapes.SHAPES["DATE_TIME"].fullmatch(value)
            or shapes.COMPACT_DATE.fullmatch(value)
            or (not policy.keep_timestamps and shapes.EPOCH.fullmatch(value))
        )

    read = reader_for("DATE_TIME", is_moment)
    return (
        _labelled("DATE_TIME", BY_BOTH, read)
        if any(map(is_moment, values))
        else Judgement(TEXT, read, BY_DEFAULT)
    )


def _by_label(key: str, label: str, values: Sequence[str], policy: Policy, reason: str) -> Judgement:
    """Some labels hold only for some cells, or only under a strict policy."""
    if label == "AGE":
        unit = headings.unit_of_age(key)
        return _labelled(label, reason, age_reader(unit, policy) if unit else read_age)
    if label == "YEAR":
        return _labelled(
            label, reason, lambda value: label if shapes.YEAR.fullmatch(value) else read_any(value)
        )
    if label == "REGION":
        other = read_code if "country" in key.lower() else read_category
        return _labelled(label, reason, lambda value: label if shapes.is_region(value) else other(value))
    if label in ("NRP", "PROFESSION") and policy.action_for(label) == "keep":
        return Judgement(label, read_code, reason)
    if label != "SECRET" and mostly(shapes.SHAPES["DATE_TIME"].fullmatch, values):
        return _labelled("DATE_TIME", reason)
    return _labelled(label, reason)


def _by_heading(key: str, values: Sequence[str], policy: Policy) -> Judgement | None:
    """What only tables say. It yields to a name that is sure to be an identifier's."""
    words, noun = headings.words_of(key), headings.keyed_noun(key)
    if label := headings.label_in(key):
        return _labelled(label, BY_NAME, reader_for(label, has_digits(3)))
    if words.endswith("region") and mostly(shapes.is_region, values, 0.5):
        return _by_label(key, "REGION", values, policy, BY_BOTH)
    if re.search(r"\b(?:region|zone|territory)\b", words) and mostly(_SALES_REGION.fullmatch, values):
        return Judgement(CATEGORIES, _unless(_SALES_REGION.fullmatch, HARMLESS, read_category), BY_BOTH)
    if headings.unit_of_age(key):
        return _by_label(key, "AGE", values, policy, BY_NAME)
    says_date = "date" in words.split() and not words.endswith("to date") and noun is None
    if says_date and mostly(shapes.DAY_COUNT.fullmatch, values):
        return _labelled("DATE_TIME", BY_BOTH)
    if _points_to_people(noun or words, values):
        return _labelled("ID", BY_BOTH, reader_for("ID", has_a_digit))
    kind = headings.kind_in(key)
    if noun and words.endswith(("key", "keys")) and not mostly(has_a_digit, values):
        return None
    if noun is not None and kind != CODES:
        if headings.is_thing(noun):
            return _plain(CODES, "the key of a catalogue")
        label = label_of_key(noun)
        return _labelled(label, BY_NAME) if label and noun else _keys(values, policy, BY_NAME)
    if (
        kind in (None, ANSWERS)
        or _shaped(values)
        or (len(set(values)) > 2 and mostly(shapes.is_full_name, values))
    ):
        return None
    return _plain(str(kind), BY_NAME)


def _by_meaning(key: str, meaning: Meaning, values: Sequence[str], policy: Policy) -> Judgement | None:
    """None where the name settles nothing."""
    kind = meaning.kind
    if kind == "IP_ADDRESS" and mostly(_SUM.fullmatch, values, 1):
        return _plain(AMOUNTS, BY_BOTH)  # In claims, "IP" is inpatient.
    if meaning.sure:
        is_small = kind == "ID" and mostly(re.compile(r"\d\d?").fullmatch, values, 1)
        if is_small and re.search(r"\b(?:visit|encounter) (?:number|num|nbr|no)\Z", headings.words_of(key)):
            return _keys(values, policy, "it counts visits")
        return _by_label(key, kind, values, policy, BY_NAME)
    if kind == "PERSON":
        return _people(key, values, policy)
    if kind == "DATE_TIME":
        return _moments(key, values, policy)
    if kind == "PHONE_NUMBER":
        return _labelled(kind, BY_BOTH) if mostly(has_digits(7), values) else None
    if kind == "ID":
        return _keys(values, policy, BY_NAME)
    if kind in _OF_NUMBERS:
        return None if kind != PROSE and _shaped(values) else _plain(_OF_NUMBERS[kind], BY_NAME)
    return _by_label(key, kind, values, policy, BY_NAME)


def _shaped(values: Sequence[str]) -> Judgement | None:
    for label, shape in shapes.SHAPES.items():
        if mostly(shape.fullmatch, values):
            return _labelled(label, BY_VALUES, reader_for(label, shape.fullmatch))
    if mostly(is_device_or_study_id, values):
        return _labelled("ID", BY_VALUES, reader_for("ID", is_device_or_study_id))
    return _labelled("DATE_TIME", BY_VALUES) if mostly(shapes.COMPACT_DATE.fullmatch, values) else None


def _by_numbers(key: str, values: Sequence[str], policy: Policy) -> Judgement | None:
    words, distinct = headings.words_of(key), list(set(values))
    if len(distinct) > 2 and mostly(shapes.is_checked_code, distinct, 0.9):
        return _plain(CODES, "its check digits")
    if not mostly(shapes.AMOUNT.fullmatch, values, 0.9):
        return None
    if re.fullmatch(r"order|invoice|encounter|claim|ticket|payment|transaction", words) and mostly(
        str.isdecimal, values
    ):
        return _keys(values, policy, BY_BOTH)
    length, count = Counter(map(len, values)).most_common(1)[0]
    # With no header to say otherwise, numbers of one length that are not round are codes.
    if (
        _GENERIC_NAME.fullmatch(tidy_field_name(key))
        and mostly(str.isdecimal, values)
        and not mostly(lambda value: value.endswith("00"), values)
        and length >= 5
        and count >= 0.9 * len(values)
    ):
        label = "ADDRESS" if length == 5 else "ID"
        return _labelled(label, BY_VALUES, reader_for(label, has_four_digits))
    varies = (
        len(values) >= _ENOUGH_NUMBERS and len(set(map(len, values))) > 2 and count < _MAJORITY * len(values)
    )
    # No two people share an id, so a column that is mostly zero counts something.
    varies |= len(values) >= _ENOUGH_NUMBERS and mostly(lambda value: value == "0", values)
    if (varies or mostly(_FRACTION_OR_DEBT.fullmatch, values, 0.3)) and not mostly(
        has_digits(9), values, 0.3
    ):
        return Judgement(AMOUNTS, READERS[ANSWERS], BY_VALUES)
    return None


def _among(seen: frozenset[str]) -> Reader:
    """No name vouches for this column, so a value unlike those of its sample is scanned."""
    return lambda value: (
        read_category(value) if value in seen or shapes.is_category(value) else read_any(value)
    )


def _by_sample(key: str, values: Sequence[str], policy: Policy) -> Judgement:
    if found := _shaped(values) or _by_numbers(key, values, policy):
        return found
    distinct = list(dict.fromkeys(values))
    if len(distinct) >= 3 and not any(map(shapes.TAG.search, distinct)):
        if mostly(shapes.is_city, distinct, 0.9) and not mostly(shapes.is_evidently, distinct, 0.9):
            return _labelled("LOCATION", BY_VALUES)
        if mostly(shapes.could_be_name, distinct) and mostly(shapes.is_evidently, distinct, 0.5):
            return _labelled("PERSON", BY_VALUES, reader_for("PERSON", _could_be_names))
    if (
        len(distinct) * 4 <= len(values)
        and mostly(lambda value: read_category(value) is not None and not value.isdecimal(), distinct)
        and not mostly(shapes.could_be_name, distinct, 0.5)
    ):
        return Judgement(CATEGORIES, _among(frozenset(distinct)), "its values repeat")
    if mostly(shapes.SMALL_NUMBER.fullmatch, values, 1):
        return Judgement(AMOUNTS, read_any, BY_VALUES)
    return _plain(TEXT, BY_DEFAULT)


def _meaning(key: str, parent: str) -> Meaning | None:
    """A key is read with the one above it: "name" means one thing under "patient" and another under "drug"."""
    own = meaning_of_field(key) or meaning_of_field(headings.words_of(key))
    if parent and not (own and own.sure):
        above = meaning_of_field(parent)
        if above and above.sure and tidy_field_name(key).rstrip("s 0123456789") in _INHERITING_KEYS:
            return above
        if tidy_field_name(parent) in ("identifier", "identifiers") and key.lower() == "value":
            return Meaning("ID", True)
        if above and above.kind == "DATE_TIME" and _DATE_PART.fullmatch(tidy_field_name(key)):
            return Meaning("DATE_TIME", True)
        if above and above.kind == "DATE_TIME" and _YEAR_PART.fullmatch(tidy_field_name(key)):
            return Meaning("YEAR", False)
        joint = meaning_of_field(f"{parent} {key}")
        if joint and (joint.sure or joint.kind == CATEGORY):
            return joint
    return own


def _blanks_among_names(cells: Sequence[str], values: Sequence[str]) -> set[str]:
    """Those of `ALSO_A_NAME` that the sample shows to be no names."""
    spellings = {cell.lower() for cell in cells} - {"null"}
    if spellings <= _FLAGS and not spellings.isdisjoint(("false", "no")):
        return set(shapes.ALSO_A_NAME)
    in_capitals = all(value.isupper() and not shapes.TAG.search(value) for value in values)
    return {
        word
        for word in shapes.ALSO_A_NAME
        if word.isupper() and (not in_capitals or cells.count(word) > max(2, len(cells) / 20))
    }


def _unless(test: Callable[[str], object], verdict: str, otherwise: Reader) -> Reader:
    return lambda value: verdict if test(value) else otherwise(value)


def _refined(
    found: Judgement, kind: str | None, name: str, cells: Sequence[str], policy: Policy
) -> Judgement:
    values = values_in(cells)
    if kind in NAMING and found.read not in READERS.values():
        return found._replace(
            read=_unless(_blanks_among_names(cells, values).__contains__, HARMLESS, found.read)
        )
    if kind in ("YEAR", "DATE_TIME") and speaks_of_birth(name):
        return found._replace(read=birth_year_reader(found.read, policy))
    if not found.label and speaks_of_position(name) and (not values or any(map(has_a_digit, values))):
        read = _unless(shapes.COORDINATES.fullmatch, "LOCATION", found.read)
        is_position = mostly(shapes.COORDINATES.fullmatch, values)
        return _labelled("LOCATION", BY_BOTH, read) if is_position else found._replace(read=read)
    return found


def judge(key: str, parent: str, sample: Iterable[str], policy: Policy) -> Judgement:
    cells = _cells_in(sample)
    values, meaning = values_in(cells), _meaning(key, parent)
    if _counts_moments(key, values):
        return _moments(key, values, policy)
    found = None if meaning and meaning.sure else _by_heading(key, values, policy)
    found = (
        found or (meaning and _by_meaning(key, meaning, values, policy)) or _by_sample(key, values, policy)
    )
    return _refined(found, found.label or (meaning and meaning.kind), f"{parent} {key}", cells, policy)


def judged_as(holds: str, key: str, sample: Iterable[str], policy: Policy, reason: str) -> Judgement:
    """For a column of which a schema, the policy or its neighbours say what it holds."""
    cells = _cells_in(sample)
    if holds == KEYS:
        return _keys(values_in(cells), policy, reason)
    if holds in READERS:
        return _plain(holds, reason)
    return _refined(_by_label(key, holds, [], policy, reason), holds, key, cells, policy)
