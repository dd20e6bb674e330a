"""Streets, postcodes, phones and dates in the forms that a language has and English lacks."""

import re

from anonymizer.detect.ner.lexicon import CITY, load_lexicon
from anonymizer.detect.rules.context import has_unit, is_quantity, is_version
from anonymizer.detect.rules.dates import is_fraction
from anonymizer.detect.rules.rule import CAPITALIZED, NUMBER_END, NUMBER_START, Rule
from anonymizer.detect.text import Text
from anonymizer.language import Language
from anonymizer.language.cues import one_of

_DIGITS = re.compile(r"\d[\d ()./-]{5,}")
_FOUR_DIGITS = re.compile(r"\d\d ?\d\d")
_SLASHED = re.compile(r"\d/\d")
_DOTTED = re.compile(r"\d\.\d\d?\.")
_AFTER_HOUSE_NUMBER = re.compile(r"[^\W\d]\.?,? \d{1,4} ?[a-z]?(?:,| -|,?\s*\n) ?\Z")
_AMOUNT = re.compile(r"\d{1,3}(?: \d{3})* 000")


def _is_before_town(text: Text, match: re.Match[str]) -> bool:
    if is_quantity(text, match):
        return False
    return bool(
        "-" in match["value"]
        or load_lexicon()[match["town"]].lists & CITY
        or (len(match["value"]) == 5 and _AFTER_HOUSE_NUMBER.search(text.preceding(match.start())))
    )


def _is_phone(text: Text, match: re.Match[str]) -> bool:
    is_date = re.match(r"\d\d ?[/-] ?(?:\d\d[/-]|(?:19|20)\d\d\b)", match[0])
    return 9 <= sum(map(str.isdigit, match[0])) <= 13 and not (
        is_date or _AMOUNT.fullmatch(match[0]) or is_quantity(text, match)
    )


def _is_day_and_month(text: Text, match: re.Match[str]) -> bool:
    """3.5. could number a section, unless a word such as "am" leads up to it."""
    is_padded = len(match[0]) >= 6
    is_cued = text.language.before_date.ends(text.preceding(match.start()))
    return (is_padded or is_cued) and not is_version(text, match) and not has_unit(text, match.end())


def _is_month_and_year(text: Text, match: re.Match[str]) -> bool:
    is_law = text.language.before_law.ends(text.preceding(match.start()))
    return not (is_law or is_fraction(text, *match.span()) or has_unit(text, match.end()))


def rules(language: Language) -> list[Rule]:
    month, day = rf"{one_of(language.months)}\b", r"(?:3[01]|[12]\d|0?[1-9])"
    written_day = (
        rf"(?:{day}(?:\.|{language.ordinal_ending})?|{language.spelled_days}) {language.before_month}?"
    )
    wanted = [
        (
            language.street,
            Rule(
                "street-local",
                "ADDRESS",
                rf"(?<![\w-]){language.street}",
                language.street.search or language.street.trigger,
                (60, 80),
                0.8,
                lambda text, match: not has_unit(text, match.end()),
            ),
        ),
        (
            language.postcode_before_town,
            Rule(
                "postcode-before-town",
                "ADDRESS",
                rf"{NUMBER_START}(?P<value>{language.postcode_before_town})(?= (?P<town>{CAPITALIZED}))",
                _FOUR_DIGITS,
                (4, 40),
                0.8,
                _is_before_town,
            ),
        ),
        (
            language.postcode_alone,
            Rule(
                "postcode-local",
                "ADDRESS",
                rf"{NUMBER_START}{language.postcode_alone}{NUMBER_END}",
                re.compile(r"\d{3}"),
                (4, 10),
                0.8,
                lambda text, match: (
                    not re.match(r"(?:19|20)\d\d ", match[0]) and not is_quantity(text, match)
                ),
            ),
        ),
        (
            language.local_phone,
            Rule(
                "phone-local",
                "PHONE_NUMBER",
                rf"{NUMBER_START}(?<!\d )(?<!\d:){language.local_phone}{NUMBER_END}(?! \d\d)",
                _DIGITS,
                (2, 8),
                0.69,  # A cue for another kind of number outweighs the shape.
                _is_phone,
            ),
        ),
        (
            language.spelled_years,
            Rule(
                "date-local",
                "DATE_TIME",
                rf"(?i){NUMBER_START}(?:{written_day})?{month}\.?,? {language.before_year}?"
                rf"(?:{language.spelled_years}|(?:19|20)\d\d)\b",
                language.months,
                (32, 64),
                0.9,
            ),
        ),
        (
            language.weekdays,
            # A weekday that stayed beside a shifted date would give away part of the shift.
            Rule(
                "date-with-weekday",
                "DATE_TIME",
                rf"(?i)\b{language.weekdays},? {language.before_day}?(?:{written_day}{month}"
                rf"(?:,? {language.before_year}?(?:19|20)\d\d\b)?|(?:3[01]|[12]\d)(?=[,.)]\s| (?:à|a las|alle) ))",
                language.weekdays.trigger,
                (0, 56),
                0.9,
            ),
        ),
        (
            language.dotted_dates,
            Rule(
                "date-short-year",
                "DATE_TIME",
                rf"{NUMBER_START}(?:0[1-9]/\d\d|(?:1[0-2]|[1-9])/(?:(?:19|20)\d\d|1[3-9]|2\d)){NUMBER_END}",
                _SLASHED,
                (2, 6),
                0.6,
                _is_month_and_year,
            ),
        ),
        (
            language.counting and language.locale,
            Rule(
                "number-digit-by-digit",
                "ID",
                rf"{NUMBER_START}\d(?: \d){{6,30}}+{NUMBER_END}",
                _DIGITS,
                (0, 4),
                0.6,
                lambda text, match: match[0] not in "0 1 2 3 4 5 6 7 8 9" and len(set(match[0])) > 3,
            ),
        ),
        (
            language.dotted_dates,
            Rule(
                "date-dotted",
                "DATE_TIME",
                rf"{NUMBER_START}(?:{day}\. ?[-/] ?)?{day}\.(?:1[0-2]|0?[1-9])\.(?: (?:19|20)\d\d\b|\d\d\b"
                r"|(?!\w))(?!\.\d)",
                _DOTTED,
                (8, 10),
                0.7,
                _is_day_and_month,
            ),
        ),
    ]
    return [rule for wording, rule in wanted if wording]
