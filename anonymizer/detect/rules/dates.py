"""Calendar dates more exact than a year, and ages."""

import re

from anonymizer.detect.rules.context import has_unit, is_quantity, is_version
from anonymizer.detect.rules.rule import NUMBER_END, NUMBER_START, Rule, one_of, words
from anonymizer.detect.text import Text
from anonymizer.language.calendars import CALENDARS

MONTHS = words(
    """january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec"""
)
FOREIGN_MONTHS = words(" ".join(months.lower() for months, _, _ in CALENDARS.values())) - MONTHS
_MONTH = rf"(?<![a-z]){one_of(MONTHS)}(?![a-z])"
_ORDINAL_WORDS = (
    r"(?:(?:twenty|thirty)[ -])?(?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth)"
    r"|tenth|eleventh|twelfth|(?:thir|four|fif|six|seven|eigh|nine)teenth|twentieth|thirtieth"
)
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_ORDINAL = rf"{_DAY}(?:st|nd|rd|th)?"
_NUMERIC_MONTH = r"(?:1[0-2]|0?[1-9])"
_YEAR = r"(?:1[89]|20)\d\d"
_ANY_YEAR = rf"(?:{_YEAR}|'\d\d)(?![^\W_]|:\d)"
_SPACE = r"(?:[ \t]{1,3}|[ \t]?\r?\n)"
_NUMERIC = re.compile(r"\d[/.-]\d\d?[/.-]\d")
_SLASHED = re.compile(r"\d/\d")
_AGE_WORDS = words("year years yr yrs y yo yom yof age aged turned turns turning birthday")
_SPELLED_OLD = (
    r"(?:ninety(?:[ -](?:one|two|three|four|five|six|seven|eight|nine))?"
    r"|(?:one|a)[ -]hundred(?:[ -](?:and[ -])?(?:one|two|three|four|five|six|seven|eight|nine|ten))?)"
)
_OLD = rf"(?:9\d|1[01]\d|{_SPELLED_OLD})"
YEARS_OLD = r"[ -]?(?:(?:years?|yrs?|y)\.?[ -]?(?:old|of age)|y/?o[mf]?\b|y\.o\b)"
AGED = r"\b(?:aged?|age of|age is|turned|turns|turning)[ :=\"]{1,4}"
_DATE_CUE = re.compile(
    r"\b(?:on|since|until|till|dated?|dob|dos|doa|doi|due|admit(?:ted)?|discharged?|born|died|seen|appt"
    r"|expires?|exp)[ :.]{1,3}$"
)
_MEASURED = re.compile(
    r" ?(?:of|tabs?|tablets?|cups?|inch|scale|strength|pain|murmur|power|ns|dose|weeks|wks)\b"
)
_SCORED = re.compile(
    r"\b(?:apgars?|grade|score[ds]?|strength|pain|power|attempt|retry|step|page|cycle)[ :(]{1,3}$"
)


def is_fraction(text: Text, start: int, end: int) -> bool:
    """Whether the words around a pair such as 3/5 show that it is a score or a share."""
    return bool(_MEASURED.match(text.lower, end) or _SCORED.search(text.preceding(start, 12)))


def _is_written_date(text: Text, match: re.Match[str]) -> bool:
    """Some months are also words, as in "2 may help", "march 5 miles" and "dec 10 mg"."""
    if re.search(r"\d{4}|\d(?:st|nd|rd|th)", match[0]):
        return True
    if re.search(r"\b(?:may|march|mar|dec|DEC|MAY|MAR)\b", match[0]):
        return bool(_DATE_CUE.search(text.preceding(match.start())))
    return not has_unit(text, match.end())


def _is_numeric_date(text: Text, match: re.Match[str]) -> bool:
    first, second, year = re.split(r"[/.-]", match[0])
    if min(int(first), int(second)) > 12 or is_version(text, match):
        return False
    if len(year) == 4:
        return True
    # With a short year, 1.2.10 is more often a version and 5/10/20 mg a row of doses.
    return not has_unit(text, match.end()) and ("." not in match[0] or len(first) == len(second) == 2)


def _is_cued_short_date(text: Text, match: re.Match[str]) -> bool:
    first, second = map(int, match[0].split("/"))
    if min(first, second) > 12 or (first <= second <= 5 and match[0][0] != "0"):
        return False
    return bool(_DATE_CUE.search(text.preceding(match.start()))) and not is_fraction(text, *match.span())


def _is_persons_age(text: Text, match: re.Match[str]) -> bool:
    thing = r"[ -]?(?:days?|weeks?|months?|degrees|°|%|building|house|tree|company|firm|law|tradition|church|bridge)"
    return not re.match(rf"(?:{YEARS_OLD})?{thing}", text.following(match.end("value")))


RULES = [
    Rule(
        "date-day-month",
        "DATE_TIME",
        rf"(?i){NUMBER_START}(?<!:)(?:{_ORDINAL}(?: ?(?:-|and|to|&) ?{_ORDINAL}(?= ))?\.?{_SPACE}?"
        rf"(?:(?:day )?of )?|(?:{_ORDINAL_WORDS}) (?:day )?of )"
        rf"{_MONTH}(?:\.?,?{_SPACE}?{_ANY_YEAR}|\d\d\b)?",
        MONTHS,
        (28, 12),
        0.9,
        _is_written_date,
    ),
    Rule(
        "date-month-day",
        "DATE_TIME",
        rf"(?i){_MONTH}\.?{_SPACE}?(?:the )?(?:{_ORDINAL}(?:-{_ORDINAL})?|(?:{_ORDINAL_WORDS}))(?![^\W_]|[.:/]\d)"
        rf"(?:(?:,{_SPACE}?|{_SPACE}){_ANY_YEAR})?",
        MONTHS,
        (0, 36),
        0.9,
        _is_written_date,
    ),
    Rule(
        "date-month-year",
        "DATE_TIME",
        rf"(?i){_MONTH}\.?(?:,? (?:of )?|[/-])?{_ANY_YEAR}",
        MONTHS,
        (0, 14),
        0.9,
    ),
    Rule(
        "date-foreign",
        "DATE_TIME",
        rf"(?i){NUMBER_START}(?:{_DAY}(?:\.|º|er)? (?:de )?)?{one_of(FOREIGN_MONTHS)},? (?:del? (?:año )?)?{_YEAR}\b"
        rf"|{NUMBER_START}{_DAY} de {one_of(FOREIGN_MONTHS)}\b",
        FOREIGN_MONTHS,
        (9, 16),
        0.9,
    ),
    Rule(
        "date-joined",
        "DATE_TIME",
        rf"(?i){NUMBER_START}(?:{_DAY}([/.-]){_MONTH}(?:\1(?:{_YEAR}|\d\d))?|{_MONTH}([/-]){_DAY}\2(?:{_YEAR}|\d\d)"
        rf"|{_YEAR}([ /-]?){_MONTH}\3{_DAY})(?![^\W_])",
        MONTHS,
        (6, 12),
        0.9,
    ),
    Rule(
        "date-iso",
        "DATE_TIME",
        rf"(?<![\d.])(?<!\d[/-]){_YEAR}([/.-]){_NUMERIC_MONTH}\1{_DAY}"
        rf"(?:T\d\d:\d\d(?::\d\d(?:\.\d{{1,9}})?)?(?:Z|[+-]\d\d:?\d\d)?)?(?!\d)",
        _NUMERIC,
        (4, 36),
        0.95,
        lambda text, match: "." not in match[0][:5] or not is_version(text, match),
    ),
    Rule(
        "date-numeric",
        "DATE_TIME",
        rf"(?<!\d)(?<!\d[./]){_DAY}([/.-]){_DAY}\1(?:{_YEAR}|\d\d)(?!\d|\1\d)",
        _NUMERIC,
        (2, 8),
        0.9,
        _is_numeric_date,
    ),
    Rule(
        "date-compact",
        "DATE_TIME",
        r"(?<![^\W_])(?<!\d[.-])(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
        r"(?:T?(?:[01]\d|2[0-3])[0-5]\d(?:[0-5]\d)?Z?)?(?![^\W_])",
        re.compile(r"\d{8}"),
        (0, 10),
        0.6,
        lambda text, match: not is_quantity(text, match),
    ),
    Rule(
        "date-month-number",
        "DATE_TIME",
        rf"{NUMBER_START}(?:0[1-9]|1[0-2])/{_YEAR}{NUMBER_END}",
        _SLASHED,
        (2, 6),
        0.6,
        lambda text, match: (
            not re.search(
                r"(?:no\.?|law|act|decree|regulation|directive|\)) $", text.preceding(match.start())
            )
        ),
    ),
    Rule(
        "date-short",
        "DATE_TIME",
        rf"{NUMBER_START}{_DAY}/{_DAY}{NUMBER_END}",
        _SLASHED,
        (2, 4),
        0.6,
        _is_cued_short_date,
    ),
    Rule(
        "age-years-old",
        "AGE",
        rf"(?i){NUMBER_START}(?P<value>{_OLD})(?:{YEARS_OLD}|(?:th|st|nd|rd) birthday)",
        _AGE_WORDS,
        (28, 12),
        0.9,
        _is_persons_age,
    ),
    Rule(
        "age-cued",
        "AGE",
        rf"(?i){AGED}(?P<value>{_OLD})(?!\+){NUMBER_END}",
        _AGE_WORDS,
        (0, 36),
        0.9,
        _is_persons_age,
    ),
    Rule(
        "age-decade",
        "AGE",
        r"(?i)\b(?:his|her|my|their|your) (?:(?:early|mid|late)[ -])?(?P<value>90'?s|nineties)\b",
        re.compile("90'?s|nineties"),
        (14, 1),
    ),
]
