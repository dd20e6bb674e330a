"""Readers hold one cell against its column, and say whether it is an identifier, harmless, or to be scanned."""

import re
from collections.abc import Callable

from anonymizer.formats.records import shapes
from anonymizer.language import ENGLISH
from anonymizer.policy import Policy
from anonymizer.replace.dates import OLDEST_AGE_SHOWN, this_year

# What a reader returns for a cell that needs no scan. None asks for a scan, and anything else is a label.
HARMLESS = ""
Reader = Callable[[str], str | None]
LONGEST_VALUE = 200
NAMING = ("PERSON", "USERNAME")
_LONGEST_STEP = 1000
_COUNT = re.compile(r"([A-Za-z_-]{0,12})(\d{1,9})")
_YEAR_ALONE = re.compile(rf"({shapes.YEAR.pattern}|\d\d)(?:\.0)?")
_AGE = re.compile(r"(\d{1,3})(?:[.,]\d+)?(?: ?y\w*)?")


def read_any(value: str) -> str | None:
    if shapes.SMALL_NUMBER.fullmatch(value):
        return None if shapes.YEAR.fullmatch(value) else HARMLESS
    return HARMLESS if len(value) < 15 and shapes.PLACEHOLDER.fullmatch(value) else None


def read_amount(value: str) -> str | None:
    # The detectors would take the column's name as proof of an amount, so what cannot be one is labelled here.
    if len(value) > 9 and value[0] != "+":
        if shapes.is_card(value):
            return "CREDIT_CARD"
        if label := shapes.shape_of(value):
            return label
    return HARMLESS if shapes.AMOUNT.fullmatch(value) else read_category(value)


def read_category(value: str) -> str | None:
    return HARMLESS if len(value) < 60 and shapes.is_category(value) else read_any(value)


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
    return bool(shapes.PLACEHOLDER.fullmatch(value)) and not (label in NAMING and value in shapes.ALSO_A_NAME)


def reader_for(label: str, fits: Callable[[str], object] | None = None) -> Reader:
    """Gives the label to each cell that could be one."""
    test = fits or _FITS.get(label)

    def read(value: str) -> str | None:
        if _is_placeholder(label, value):
            return HARMLESS
        if test is None:
            # Around a tag of ours stands what an earlier run let be.
            return None if "[" in value and shapes.TAG.search(value) else label
        if len(value) <= LONGEST_VALUE and test(value) and not ("[" in value and shapes.TAG.search(value)):
            return label
        return "YEAR" if label == "DATE_TIME" and shapes.YEAR.fullmatch(value) else read_any(value)

    return read


def counter_reader(otherwise: Reader) -> Reader:
    """Keeps numbers for as long as they count up. Cells must come in their order."""
    highest = 0

    def read(value: str) -> str | None:
        nonlocal highest
        count = _COUNT.fullmatch(value)
        if not count or int(count[2]) > highest + _LONGEST_STEP:
            return otherwise(value)
        highest = max(highest, int(count[2]))
        return None if count[1] else HARMLESS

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
