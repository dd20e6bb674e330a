"""What a column holds, going by its name and a sample of its values."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from anonymizer.detect.hints import (
    Meaning,
    meaning_of_field,
    speaks_of_birth,
    speaks_of_position,
    tidy_field_name,
)
from anonymizer.formats.records import shapes
from anonymizer.formats.records.readers import (
    HARMLESS,
    LONGEST_VALUE,
    NAMING,
    Reader,
    birth_year_reader,
    counter_reader,
    has_a_digit,
    has_digits,
    has_four_digits,
    read_age,
    read_amount,
    read_any,
    read_category,
    reader_for,
)
from anonymizer.language.base import CATEGORY, PROSE, QUANTITY
from anonymizer.policy import Policy

_MAJORITY = 0.7
_GENERIC_NAME = re.compile(r"(?:(?:col(?:umn)?|field|var|unnamed|[a-z]) ?)?\d*")
_INHERITING_KEYS = frozenset({"value", "number", "text", "line", "full", "home", "work", "primary", "raw"})
_DATE_PART = re.compile(r"month(?: value)?|mon?|mm?|day(?: of (?:month|year))?|dd?")
_YEAR_PART = re.compile(r"year|yr|y+")
_FLAGS = frozenset({"true", "false", "yes", "no"})
_COUNTER = re.compile(r"[A-Za-z_-]{0,12}\d{1,3}")
_PERSONAL_CODE = re.compile(r"[A-Za-z]{1,6}[_-]?\d{3,}|\d{5,}")
_LOGIN = re.compile(r"[a-z][a-z0-9._-]{2,30}")


def _mostly(test: Callable[[str], object], values: Sequence[str], share: float = _MAJORITY) -> bool:
    return bool(values) and sum(bool(test(value)) for value in values) >= share * len(values)


def _counts_rows(values: Sequence[str]) -> bool:
    return all(_COUNTER.fullmatch(value) or shapes.TAG.search(value) for value in values) and any(
        map(_COUNTER.fullmatch, values)
    )


def _could_be_names(value: str) -> bool:
    return not has_a_digit(value) and value.count(" ") < 5


def _is_login(value: str) -> bool:
    return bool(_LOGIN.fullmatch(value)) and not shapes.is_category(value)


def _people(key: str, values: Sequence[str]) -> tuple[str | None, Reader] | None:
    """Under "name", "patient" or "created_by" stand names, or numbers, or logins, or none of these."""
    tidy = tidy_field_name(key)
    # Synthetic registers number their people, as in Milo271.
    if tidy in ("first", "last", "middle") and _mostly(
        lambda value: shapes.could_be_name(value.rstrip("0123456789")), values, 0.5
    ):
        return "PERSON", reader_for("PERSON", lambda value: value[0].isalpha())
    if _mostly(shapes.could_be_name, values, 0.5) and len(values) > 1:
        return "PERSON", reader_for("PERSON", _could_be_names)
    if _mostly(_PERSONAL_CODE.fullmatch, values) and not re.search(r"\b(?:name|from|to)\Z|s\Z", tidy):
        return "ID", reader_for("ID", has_a_digit)
    if re.search(r"\b(?:user|author|owner|assignee|reporter|by)\Z", tidy) and _mostly(_is_login, values):
        return "USERNAME", reader_for("USERNAME", _is_login)
    if len(values) < 5 or _mostly(shapes.could_be_name, values, 0.2):
        label = "PERSON" if _mostly(shapes.could_be_name, values) else None
        return label, reader_for("PERSON", shapes.could_be_name)
    return None


def _by_name(
    key: str, meaning: Meaning, values: Sequence[str], policy: Policy
) -> tuple[str | None, Reader] | None:
    """The label of the column, if it has one, and its reader. None where the name settles nothing."""
    kind = meaning.kind
    if meaning.sure:
        return kind, reader_for(kind)
    if kind == "PERSON":
        return _people(key, values)
    if kind == "DATE_TIME":

        def is_moment(value: str) -> object:
            return (
                shapes.SHAPES[kind].fullmatch(value)
                or shapes.COMPACT_DATE.fullmatch(value)
                or (not policy.keep_timestamps and shapes.EPOCH.fullmatch(value))
            )

        return kind if any(map(is_moment, values)) else None, reader_for(kind, is_moment)
    elif kind == "PHONE_NUMBER" and _mostly(has_digits(7), values):
        return kind, reader_for(kind)
    elif kind == "ID":
        read = reader_for(kind, lambda value: has_a_digit(value) or not shapes.is_category(value))
        return (None, counter_reader(read)) if _counts_rows(values) else (kind, read)
    elif kind == "AGE":
        return kind, read_age
    elif kind == "YEAR":
        return kind, lambda value: kind if shapes.YEAR.fullmatch(value) else read_any(value)
    elif kind == "REGION":
        return kind, lambda value: kind if shapes.is_region(value) else read_category(value)
    elif kind in ("NRP", "PROFESSION"):
        return (None, read_category) if policy.action_for(kind) == "keep" else (kind, reader_for(kind))
    elif kind in (QUANTITY, CATEGORY, PROSE) and not _mostly(shapes.COMPACT_DATE.fullmatch, values):
        return None, {QUANTITY: read_amount, CATEGORY: read_category, PROSE: read_any}[kind]
    return None


def _by_sample(values: Sequence[str], unnamed: bool) -> tuple[str | None, Reader]:
    for label, shape in shapes.SHAPES.items():
        if _mostly(shape.fullmatch, values):
            return label, reader_for(label, shape.fullmatch)
    distinct = list(dict.fromkeys(values))
    if len(distinct) >= 3 and not any(map(shapes.TAG.search, distinct)):
        if _mostly(shapes.is_city, distinct, 0.9) and not _mostly(shapes.is_evidently, distinct, 0.9):
            return "LOCATION", reader_for("LOCATION")
        if _mostly(shapes.could_be_name, distinct) and _mostly(shapes.is_evidently, distinct, 0.5):
            return "PERSON", reader_for("PERSON", _could_be_names)
    # With no header to say otherwise, numbers of one length that are not round are codes.
    if unnamed and _mostly(str.isdecimal, values) and not _mostly(lambda value: value.endswith("00"), values):
        length, count = Counter(map(len, values)).most_common(1)[0]
        if length >= 5 and count >= 0.9 * len(values):
            label = "ADDRESS" if length == 5 else "ID"
            return label, reader_for(label, has_four_digits)
    if _mostly(shapes.COMPACT_DATE.fullmatch, values):
        return "DATE_TIME", reader_for("DATE_TIME")
    if len(distinct) * 4 <= len(values) and _mostly(shapes.is_category, distinct):
        return None, read_any if _mostly(shapes.could_be_name, distinct, 0.5) else read_category
    return None, read_any


def _meaning(key: str, parent: str) -> Meaning | None:
    """A key is read with the one above it: "name" means one thing under "patient" and another under "drug"."""
    own = meaning_of_field(key)
    if parent and not (own and own.sure):
        above = meaning_of_field(parent)
        if above and above.sure and tidy_field_name(key).rstrip("s 0123456789") in _INHERITING_KEYS:
            return above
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


def choose(key: str, parent: str, sample: Iterable[str], policy: Policy) -> tuple[str | None, Reader]:
    """The label of a column, if it has one, and its reader."""
    cells = [value[: LONGEST_VALUE + 1] for text in sample if (value := text.strip())]
    values = [cell for cell in cells if not shapes.PLACEHOLDER.fullmatch(cell)]
    meaning = _meaning(key, parent)
    label, read = (meaning and _by_name(key, meaning, values, policy)) or _by_sample(
        values, unnamed=bool(_GENERIC_NAME.fullmatch(tidy_field_name(key)))
    )
    kind, name = label or (meaning and meaning.kind), f"{parent} {key}"
    if kind in NAMING and read not in (read_any, read_category):
        read = _unless(_blanks_among_names(cells, values).__contains__, HARMLESS, read)
    elif kind in ("YEAR", "DATE_TIME") and speaks_of_birth(name):
        read = birth_year_reader(read, policy)
    elif not label and speaks_of_position(name) and (not values or any(map(has_a_digit, values))):
        label = "LOCATION" if _mostly(shapes.COORDINATES.fullmatch, values) else None
        read = _unless(shapes.COORDINATES.fullmatch, "LOCATION", read)
    return label, read
