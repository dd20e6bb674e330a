"""Readers hold one cell against its column, and say whether it is an identifier, harmless, or to be scanned."""

import re
from collections.abc import Callable
from functools import lru_cache

from anonymizer.core.labels import ID_LABELS
from anonymizer.formats.common.questions import is_device_or_study_id, shows_great_age
from anonymizer.formats.markup.links import is_vocabulary
from anonymizer.formats.records import shapes
from anonymizer.language import ENGLISH
from anonymizer.policy import Policy, holds
from anonymizer.replace.dates import OLDEST_AGE_SHOWN, this_year

# A reader gives a label, None to ask for a scan, or one of these two.
HARMLESS = ""  # Only the user's own values and patterns are looked for.
CODED = "coded"  # Firm evidence counts too, such as an email's form or a checksum.
Reader = Callable[[str], str | None]
LONGEST_VALUE = 200
NAMING = ("PERSON", "USERNAME")
_LONGEST_TERM = 1000
_NO_KEY = frozenset({"0", "0.0", "-1"})
# What may stand under another's name, as an email does under `address`, and must get the fake that it has elsewhere.
_IN_ITS_PLACE = {
    "EMAIL_ADDRESS": shapes.SHAPES["EMAIL_ADDRESS"],
    "ID": shapes.SHAPES["ID"],
    "IP_ADDRESS": re.compile(r"(?:\d{1,3}\.){3}\d{1,3}"),
    "URL": re.compile(r"https?://\S+"),
}
_VAGUE = ("ADDRESS", "LOCATION", "ORGANIZATION", "PERSON", "ID")
_YEAR_ALONE = re.compile(rf"({shapes.YEAR.pattern}|\d\d)(?:\.0)?")
_UNIT = re.compile(r"(?i)[mµμunpfk]?(?:c?g|mol|eq|i?u|l)/(?:[dmµμu]?l|kg|g|min|hr?|day|m2|mm3)")
_RANGE = re.compile(r"(\d{1,5}(?:\.\d+)?) ?[-–] ?(\d{1,5}(?:\.\d+)?)")
_AGE = re.compile(r"(\d{1,3})(?:[.,]\d+)?(?: ?y\w*)?")


def read_any(value: str) -> str | None:
    if shapes.SMALL_NUMBER.fullmatch(value):
        return None if shapes.YEAR.fullmatch(value) else HARMLESS
    if len(value) < 15:
        return HARMLESS if shapes.PLACEHOLDER.fullmatch(value) or _UNIT.fullmatch(value) else None
    return "ID" if len(value) <= LONGEST_VALUE and is_device_or_study_id(value) else None


def read_constant(value: str) -> str | None:
    return CODED if "@" in value else HARMLESS


def read_term(value: str) -> str | None:
    if len(value) < 13 and (value.isdecimal() or value.isalpha()):
        return HARMLESS
    if len(value) > _LONGEST_TERM:
        return None
    if shapes.SHAPES["DATE_TIME"].fullmatch(value):
        return HARMLESS if shapes.NO_DATE.fullmatch(value) else "DATE_TIME"
    return "ID" if is_device_or_study_id(value) else CODED


def read_code(value: str) -> str | None:
    return _read_short_code(value) if len(value) <= LONGEST_VALUE else None


@lru_cache(maxsize=8192)
def _read_short_code(value: str) -> str | None:
    verdict = read_term(value)
    if verdict != CODED or is_vocabulary(value):
        return verdict
    return None if shapes.DATE_OR_LINK.search(value) or shapes.names_someone(value) else CODED


def read_category(value: str) -> str | None:
    return _read_short_category(value) if len(value) <= LONGEST_VALUE else None


@lru_cache(maxsize=8192)
def _read_short_category(value: str) -> str | None:
    if len(value) < 60 and shapes.is_category(value):
        return CODED if " " in value else HARMLESS
    if (verdict := read_any(value)) is not None:
        return verdict
    return None if shapes.could_identify(value) else read_code(value)


def _is_range(value: str) -> bool:
    """From a smaller number to a larger. A local phone number has that form too, but is seldom round."""
    if not (ends := _RANGE.fullmatch(value)) or float(ends[1]) >= float(ends[2]):
        return False
    return not re.fullmatch(r"\d{3}-\d{4}", value) or ends[1][-1] == ends[2][-1] == "0"


def read_amount(value: str) -> str | None:
    # The detectors would take the column's name as proof of an amount, so what cannot be one is labelled here.
    if len(value) > 9 and value[0] != "+":
        if shapes.is_card(value):
            return "CREDIT_CARD"
        if label := shapes.shape_of(value):
            return label
    return HARMLESS if shapes.AMOUNT.fullmatch(value) or _is_range(value) else read_category(value)


def read_answer(value: str) -> str | None:
    """As an amount, but a number as long as a phone's is not taken on trust."""
    if len(value) > 7 and value.isdecimal() and not shapes.is_checked_code(value):
        if shapes.COMPACT_DATE.fullmatch(value):
            return "DATE_TIME"
        if len(value) > 8 and not value.endswith("000"):
            return None
    return HARMLESS if shapes.is_checked_code(value) else read_amount(value)


READERS: dict[str, Reader] = {
    holds.CODES: read_code,
    holds.TERMS: read_term,
    holds.CONSTANTS: read_constant,
    holds.AMOUNTS: read_amount,
    holds.CATEGORIES: read_category,
    holds.ANSWERS: read_answer,
    holds.TEXT: read_any,
}


def age_reader(unit: str, policy: Policy) -> Reader:
    """For ages in days, weeks or months. A band of ten years means nothing for them."""
    young = HARMLESS if policy.action_for("AGE_UNDER_90") == "age_band" else "AGE_UNDER_90"

    def read(value: str) -> str | None:
        if not shapes.AMOUNT.fullmatch(value):
            return read_any(value)
        return "AGE" if shows_great_age(value.lstrip("-"), unit) else young

    return read


def read_age(value: str) -> str | None:
    if not (age := _AGE.fullmatch(value)):
        return read_any(value)
    return "AGE" if int(age[1]) > 89 else "AGE_UNDER_90"


def has_digits(least: int) -> Callable[[str], object]:
    return re.compile(rf"(?:\D*+\d){{{least}}}").match


def _is_date(value: str) -> bool:
    return bool(has_a_digit(value) and not shapes.YEAR.fullmatch(value) and value.count(" ") < 5)


has_a_digit, has_four_digits = has_digits(1), has_digits(4)
_FITS: dict[str, Callable[[str], object]] = {
    "DATE_TIME": lambda value: _is_date(value) or value.lower() in ENGLISH.months,
    "EMAIL_ADDRESS": lambda value: "@" in value,
    "PHONE_NUMBER": has_four_digits,
    "IP_ADDRESS": has_four_digits,
    "CREDIT_CARD": has_four_digits,
    "US_SSN": has_a_digit,
}


def _is_placeholder(label: str, value: str) -> bool:
    if label == "SECRET":
        return bool(shapes.NO_SECRET.fullmatch(value))
    if (label in ID_LABELS and value in _NO_KEY) or (
        label == "DATE_TIME" and shapes.NO_DATE.fullmatch(value)
    ):
        return True
    return bool(shapes.PLACEHOLDER.fullmatch(value)) and not (label in NAMING and value in shapes.ALSO_A_NAME)


def reader_for(label: str, fits: Callable[[str], object] | None = None) -> Reader:
    """Gives the label to each cell that could be one."""
    test = fits or _FITS.get(label)

    def read(value: str) -> str | None:
        if _is_placeholder(label, value):
            return HARMLESS
        if label in _VAGUE and 6 < len(value) <= LONGEST_VALUE and " " not in value:
            for other, shape in _IN_ITS_PLACE.items():
                if shape.fullmatch(value):
                    return other
        if test is None:
            # Around a tag of ours stands what an earlier run let be.
            return None if "[" in value and shapes.TAG.search(value) else label
        if len(value) <= LONGEST_VALUE and test(value) and not ("[" in value and shapes.TAG.search(value)):
            return label
        return "YEAR" if label == "DATE_TIME" and shapes.YEAR.fullmatch(value) else read_any(value)

    return read


def birth_year_reader(otherwise: Reader, policy: Policy) -> Reader:
    """Years stay, but for a year of birth that shows an age over 89."""
    now = this_year(policy)

    def read(value: str) -> str | None:
        if year := _YEAR_ALONE.fullmatch(value):
            age = now - int(year[1])
            if (age % 100 if len(year[1]) == 2 else age) > OLDEST_AGE_SHOWN:
                return "DATE_TIME"
        return otherwise(value)

    return otherwise if policy.action_for("AGE") == "keep" else read
