"""Calendar dates more exact than a year, and ages."""

import re

from anonymizer.detect.rules.context import has_unit, is_quantity, is_version
from anonymizer.detect.rules.rule import NUMBER_END, NUMBER_START, Rule
from anonymizer.detect.text import Text
from anonymizer.language import ENGLISH, Language
from anonymizer.language.base import Passage
from anonymizer.language.calendars import CALENDARS
from anonymizer.language.cues import one_of, words

FOREIGN_MONTHS = words(" ".join(months.lower() for months, _, _ in CALENDARS.values())) - ENGLISH.months
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_NUMERIC_MONTH = r"(?:1[0-2]|0?[1-9])"
_YEAR = r"(?:1[89]|20)\d\d"
_ANY_YEAR = rf"(?:{_YEAR}|'\d\d)(?![^\W_]|:\d)"
_SPACE = r"(?:[ \t]{1,3}|[ \t]?\r?\n)"
_NUMERIC = re.compile(r"\d[/.-]\d\d?[/.-]\d")
_SLASHED = re.compile(r"\d/\d")


def is_fraction(text: Passage, start: int, end: int) -> bool:
    """Whether the words around a pair such as 3/5 show that it is a score or a share."""
    before, after = text.language.before_fraction, text.language.after_fraction
    return after.begins(text.lower, end) or before.ends(text.preceding(start, 12))


def _is_cued(text: Text, match: re.Match[str]) -> bool:
    return text.language.before_date.ends(text.preceding(match.start()))


def _is_written_date(text: Text, match: re.Match[str]) -> bool:
    if re.search(rf"\d{{4}}|\d{text.language.ordinal_ending}", match[0]):
        return True
    if text.language.wordlike_months.regex.search(match[0]):
        return _is_cued(text, match)
    return not has_unit(text, match.end())


def _is_numeric_date(text: Text, match: re.Match[str]) -> bool:
    first, second, year = re.split(r"[/.-]", match[0])
    if min(int(first), int(second)) > 12 or (is_version(text, match) and not re.search(r"/\d{4}", match[0])):
        return False
    if len(year) == 4:
        return True
    # With a short year, 1.2.10 is more often a version and 5/10/20 mg a row of doses.
    return not has_unit(text, match.end()) and ("." not in match[0] or len(first) == len(second) == 2)


def _is_cued_short_date(text: Text, match: re.Match[str]) -> bool:
    first, second = map(int, match[0].split("/"))
    if min(first, second) > 12 or (first <= second <= 5 and match[0][0] != "0"):
        return False
    return _is_cued(text, match) and not is_fraction(text, *match.span())


def _is_persons_age(text: Text, match: re.Match[str]) -> bool:
    thing = rf"{text.language.after_age}?[ -]?(?:°|%|{text.language.aged_things})"
    return not re.match(thing, text.following(match.end("value")))


def rules(language: Language) -> list[Rule]:
    month = rf"(?<![a-z]){one_of(language.months)}(?![a-z])"
    day, old = rf"{_DAY}{language.ordinal_ending}?", rf"9\d|1[01]\d|{language.old_ages}"
    return [
        Rule(
            "date-day-month",
            "DATE_TIME",
            rf"(?i){NUMBER_START}(?<!:)(?:{day}(?: ?(?:-|{language.ranges}|&) ?{day}(?= ))?\.?{_SPACE}?"
            rf"{language.before_month}?|{language.spelled_days} {language.before_month})"
            rf"{month}(?:\.?,?{_SPACE}?{_ANY_YEAR}|\d\d\b)?",
            language.months,
            (28, 12),
            0.9,
            _is_written_date,
        ),
        Rule(
            "date-month-day",
            "DATE_TIME",
            rf"(?i){month}\.?{_SPACE}?{language.before_day}?(?:{day}(?:-{day})?|{language.spelled_days})(?![^\W_]|[.:/]\d)"
            rf"(?:(?:,{_SPACE}?|{_SPACE}){_ANY_YEAR})?",
            language.months,
            (0, 36),
            0.9,
            _is_written_date,
        ),
        Rule(
            "date-month-year",
            "DATE_TIME",
            rf"(?i){month}\.?(?:,? {language.before_year}?|[/-])?{_ANY_YEAR}",
            language.months,
            (0, 14),
            0.9,
        ),
        Rule(
            "date-foreign",
            "DATE_TIME",
            rf"(?i){NUMBER_START}(?:{_DAY}(?:\.|º|er)? (?:de )?)?{one_of(FOREIGN_MONTHS)},? "
            rf"(?:del? (?:año )?)?{_YEAR}\b|{NUMBER_START}{_DAY} de {one_of(FOREIGN_MONTHS)}\b",
            FOREIGN_MONTHS,
            (9, 16),
            0.9,
        ),
        Rule(
            "date-joined",
            "DATE_TIME",
            rf"(?i){NUMBER_START}(?:{_DAY}([/.-]){month}(?:\1(?:{_YEAR}|\d\d))?|{month}([/-]){_DAY}\2(?:{_YEAR}|\d\d)"
            rf"|{_YEAR}([ /-]?){month}\3{_DAY})(?![^\W_])",
            language.months,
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
            lambda text, match: not text.language.before_law.ends(text.preceding(match.start())),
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
            "date-lone-day", "DATE_TIME", f"(?i){language.lone_day}", language.lone_day.trigger, (16, 16), 0.6
        ),
        Rule(
            "age-years-old",
            "AGE",
            rf"(?i){NUMBER_START}(?P<value>{old})(?:{language.after_age}|{language.birthday})",
            language.after_age.trigger,
            (28, 12),
            0.9,
            _is_persons_age,
        ),
        Rule(
            "age-cued",
            "AGE",
            rf"(?i){language.before_age}(?P<value>{old})(?!\+){NUMBER_END}",
            language.before_age.trigger,
            (0, 36),
            0.9,
            _is_persons_age,
        ),
        Rule("age-decade", "AGE", f"(?i){language.old_decade}", language.old_decade.trigger, (18, 1)),
    ]
