"""Reads a date so that another can be written in the same spelling."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from anonymizer.replace.spelling import FILLERS, NAMES, READINGS, ordinal_suffix
from anonymizer.replace.words import cased_like, plain

_ZONE = r"(?: ?(?:Z|UTC|GMT|[ECMP][SD]T|CES?T|BST)\b)?(?: ?[+-]\d\d(?::?\d\d)?(?!\d))?"
_TOKEN = re.compile(
    rf"(?P<time>T?\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\b\.?)?{_ZONE}|\d\d? ?[ap]m\b|(?<=\d)Z\Z)"
    r"|(?P<number>\d+)(?P<suffix>st|nd|rd|th|er\b|º)?"
    r"|(?P<word>(?:twenty|thirty)[ -][a-z]+|[^\W\d_]+(?:-feira)?)",
    re.IGNORECASE,
)
_COMPACT = re.compile(
    r"((?:1[89]|20)\d\d)(0[1-9]|1[0-2])(\d\d)(?:T?(?:\d\d){1,3}(?:\.\d{1,6})?(?:Z|[+-]\d\d:?\d\d)?|\.0)?"
)
# In Mar-19, as spreadsheets write it, 19 may be the day or the year. So may either number in 03-06-Mar.
_DAY_OR_YEAR = re.compile(r"[^\W\d]+[/-]?(?:[0-2]\d|3[01])|\d\d?\W\d\d?\W[^\W\d]{3,}")
# In 3.-5.04., the third number is no year.
_DOTTED_RANGE = re.compile(r"\d\d?\. ?[-–/] ?\d\d?\.\d\d?\.")
_LONGEST = 80


@dataclass(frozen=True, slots=True)
class _Part:
    start: int
    end: int
    unit: str  # year, month, day or weekday
    number: int
    names: tuple[str, str] | None = None  # The language and style of a part written as a word.
    suffix: str = ""


@dataclass(frozen=True, repr=False)
class WrittenDate:
    text: str
    parts: tuple[_Part, ...]
    # Set where two bare numbers stand for day and month: the order they were read in, and whether both would do.
    day_first: bool | None = None
    ambiguous: bool = False

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {part.unit: part.number for part in reversed(self.parts)}

    @cached_property
    def _in_order(self) -> list[_Part]:
        return sorted(self.parts, key=lambda part: part.start)

    def get(self, unit: str) -> int | None:
        return self._numbers.get(unit)

    def spell(self, new: date) -> str:
        numbers = {"year": new.year, "month": new.month, "day": new.day, "weekday": new.isoweekday()}
        pieces: list[str] = []
        position = 0
        for part in self._in_order:
            pieces += self.text[position : part.start], self._spelled(part, numbers[part.unit])
            position = part.end
        return "".join(pieces) + self.text[position:]

    def _spelled(self, part: _Part, number: int) -> str:
        old = self.text[part.start : part.end]
        if part.names:
            return cased_like(old, NAMES[part.names][number - 1].capitalize())
        if part.unit == "year":
            return f"{number:04}"[-len(old) :]
        if part.suffix.lower() in ("er", "º"):
            return f"{number}{part.suffix if number == 1 else ''}"
        if part.suffix:
            return f"{number}{cased_like(part.suffix, ordinal_suffix(number))}"
        return f"{number:02}" if self._is_padded else str(number)

    @cached_property
    def _is_padded(self) -> bool:
        numerals = [self.text[p.start : p.end] for p in self.parts if p.unit != "year" and not p.names]
        if any(numeral[0] == "0" for numeral in numerals):
            return True
        in_prose = any(part.names for part in self.parts if part.unit == "month") and " " in self.text[:7]
        return all(len(numeral) == 2 for numeral in numerals) and not in_prose and not self._has_long_month()

    def _has_long_month(self) -> bool:
        return any(part.names and part.names[1] == "month" for part in self.parts)


def _named_part(text: str, token: re.Match[str], language: str) -> _Part | None:
    readings = READINGS.get(plain(token[0]))
    if not readings:
        return None
    # "de" tells Spanish from Italian, and 07MAY1961 tells the short May from the long one.
    preferred = (language, "es", "pt") if " de " in text.lower() else (language, "en")
    neighbours = text[max(0, token.start() - 1) : token.start()] + text[token.end() : token.end() + 1]
    short = bool(neighbours.strip(" ,\r\n\t\xa0"))
    tongue, style, number = min(
        readings, key=lambda r: ((*preferred, r[0]).index(r[0]), r[1].startswith("short") != short)
    )
    return _Part(*token.span(), style.removeprefix("short "), number, (tongue, style))


def _units(text: str, numbers: list[re.Match[str]], named: set[str]) -> list[str] | None:
    """What each number stands for. "?" marks the two that are day and month in some order."""
    years = [
        len(n["number"]) == 4 or int(n["number"]) > 31 or text[: n.start()].endswith(("'", "’"))
        for n in numbers
    ]
    shape = "".join("y" if is_year else "n" for is_year in years)
    if "month" not in named:
        shapes = {"ynn": "year month day", "nny": "? ? year", "nnn": "? ? year", "nn": "? ?"}
        shapes |= {"ny": "month year", "yn": "year month", "y": "year"}
    elif "day" in named:
        shapes = {"": "", "y": "year"}
    else:
        shapes = {"": "", "n": "day", "y": "year", "ny": "day year", "nn": "day year", "yn": "year day"}
    return shapes[shape].split() if shape in shapes else None


def read_date(text: str, language: str, day_first: bool) -> WrittenDate | None:
    """None unless every word and number is understood, since whatever is not would be copied."""
    if len(text) > _LONGEST or _DAY_OR_YEAR.fullmatch(text) or _DOTTED_RANGE.fullmatch(text):
        return None
    text = unicodedata.normalize("NFC", text)
    if compact := _COMPACT.fullmatch(text):
        units = enumerate(("year", "month", "day"), 1)
        return WrittenDate(text, tuple(_Part(*compact.span(n), unit, int(compact[n])) for n, unit in units))
    parts, numbers = [], []
    # Eight digits that do not begin with a year end with one.
    spans = [(0, 2), (2, 4), (4, 8)] if len(text) == 8 and text.isdecimal() else [(0, len(text))]
    for token in (token for span in spans for token in _TOKEN.finditer(text, *span)):
        if token["number"]:
            numbers.append(token)
        elif token["word"] and plain(token[0]) not in FILLERS:
            if (part := _named_part(text, token, language)) is None:
                return None
            parts.append(part)
    named = {part.unit for part in parts}
    roles = _units(text, numbers, named)
    if roles is None or len(named) < len(parts) or not (roles or "month" in named):
        return None
    order, ambiguous = None, False
    if "?" in roles:
        first, second = (int(number["number"]) for number in numbers[:2])
        ambiguous = max(first, second) <= 12
        order = day_first if ambiguous else first > 12
        roles[:2] = ("day", "month") if order else ("month", "day")
    for token, unit in zip(numbers, roles, strict=True):
        if len(token["number"]) not in ((2, 4) if unit == "year" else (1, 2)):
            return None
        parts.append(_Part(*token.span(), unit, int(token["number"]), suffix=token["suffix"] or ""))
    if "weekday" in named and all(part.unit != "day" for part in parts):
        return None
    return WrittenDate(text, tuple(parts), order, ambiguous)
