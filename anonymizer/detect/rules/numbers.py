"""Record, account, card, vehicle, device and case numbers."""

import re

from anonymizer.core.checksums import passes_luhn
from anonymizer.detect.rules.context import is_quantity
from anonymizer.detect.rules.rule import NUMBER_END, NUMBER_START, Rule
from anonymizer.detect.text import LETTERS, Text
from anonymizer.language import LANGUAGES, Language
from anonymizer.language.cues import one_of, words

_CODE = (
    r"(?P<value>(?:(?-i:[A-Z]{1,4}) (?=\d{4}))?(?=[a-z/.-]{0,16}\d)[a-z\d]{1,32}+"
    r"(?:[/-][a-z\d]{1,32}+|[. ]\d{2,8}+(?![.:/-]?\w)|[. ]\d{2,4}+(?=[. ]\d\d)){0,7})(?![^\W_])"
)
_STANDARDS = words(
    "cve cwe iso iec rfc icd cpt ndc nct kb ora err error sha rs nm np ms utc gmt usd eur gbp ieee en bs fy"
)
_SOME_DIGITS = re.compile(r"\d\d\d|\d[a-z]{1,4}\d|\d\d[ /-]\d\d[ /-]\d")
_LONG_NUMBER = re.compile(r"\d[\d ().-]{5,}")
_PARCEL = r"[a-z]{0,3}\d{1,9}+(?:[/.-]\d{1,6}+){0,5}+[a-z]?\b"
# Seven such words in a row are a number in any text, however short, so the language need not be known.
_COUNTING = words(" ".join(language.counting for language in LANGUAGES.values()))


def _is_not_counting(text: Text, match: re.Match[str]) -> bool:
    said = " ".join(LETTERS.findall(match[0].lower()))
    return not any(said in " ".join(each.counting.split()) for each in LANGUAGES.values())


def _is_code(value: str, least_digits: int) -> bool:
    is_date = re.fullmatch(
        r"\d{4}-\d\d-\d\d.*|\d\d?[/.-]\d\d?[/.-](?:19|20)\d\d|(?:19|20)\d\d(?:-(?:19|20)?\d\d)?", value
    )
    is_measure = re.fullmatch(r"(?i)\d+(?:\.\d\d|st|nd|rd|th|mg|ml|am|pm|k|-[a-z-]+)", value)
    return sum(map(str.isdigit, value)) >= least_digits and not is_date and not is_measure


def _is_cued_number(text: Text, match: re.Match[str]) -> bool:
    # EIN and VIN are cues, while "ein" and "vin" are words of other languages.
    cue = match[0].partition(" ")[0]
    if not cue.isupper() and cue.lower() in text.language.common_words:
        return False
    return _is_code(match["value"], 3) and not is_quantity(text, match)


def _is_weakly_cued(text: Text, match: re.Match[str]) -> bool:
    marked = re.search(
        rf"#|\b{text.language.number_words}\b", text.lower[match.start() : match.start("value")]
    )
    return _is_code(match["value"], 3 if marked else 5) and not is_quantity(text, match)


def _is_unmarked_card(text: Text, match: re.Match[str]) -> bool:
    return passes_luhn(re.sub(r"\D", "", match[0])) and not is_quantity(text, match)


def _is_grouped_card(text: Text, match: re.Match[str]) -> bool:
    groups = re.findall(r"\d+", match[0])
    return not all(group.endswith("0") or group[:2] in ("19", "20") for group in groups)


def _is_prefixed_code(text: Text, match: re.Match[str]) -> bool:
    return match["prefix"].lower() not in _STANDARDS and not is_quantity(text, match)


def rules(language: Language) -> list[Rule]:
    spoken = rf"{one_of(_COUNTING)}\b"
    joiner = rf"""(?:{language.number_words}|code|{language.linking_verbs})\b|[:#=.("'_-]"""
    joiners = rf"(?: ?(?:{joiner})){{0,5}} {{0,12}}"
    return [
        Rule(
            "ssn",
            "US_SSN",
            rf"{NUMBER_START}\d{{3}}([- .])\d\d\1\d{{4}}{NUMBER_END}",
            _LONG_NUMBER,
            (0, 3),
            0.9,
        ),
        Rule(
            "ssn-cued",
            "US_SSN",
            rf"(?i)(?<![a-z])(?:ssn|ss#|social security){joiners}"
            rf"(?P<value>[\dx*]{{3}}[- ]?[\dx*]{{2}}[- ]?\d{{4}}|\d{{4}}){NUMBER_END}",
            words("ssn ss social"),
            (0, 56),
            0.95,
        ),
        Rule(
            "card-grouped",
            "CREDIT_CARD",
            rf"{NUMBER_START}(?:\d{{4}}(?:(?: ?[.-] ?| {{1,3}})\d{{4}}){{3}}|3\d{{3}}[ -]\d{{6}}[ -]\d{{4,5}})"
            + NUMBER_END,
            _LONG_NUMBER,
            (0, 3),
            0.9,
            _is_grouped_card,
        ),
        Rule(
            "card-luhn",
            "CREDIT_CARD",
            rf"{NUMBER_START}[2-6](?:[ -]?\d){{13,18}}{NUMBER_END}",
            _LONG_NUMBER,
            (0, 3),
            0.95,
            _is_unmarked_card,
        ),
        Rule(
            "last-digits",
            "ID",
            rf"""(?i)(?:\b{language.last_digits}[ :="']{{1,4}}|[x*•]{{4}}[ -]?)(?P<value>\d{{4}}){NUMBER_END}""",
            re.compile(r"\d{4}\b"),
            (48, 3),
            0.75,
        ),
        Rule(
            "iban",
            "IBAN_CODE",
            r"(?<![^\W_])[A-Z]{2}\d\d(?: ?[A-Z\d]{4})(?: ?(?=[A-Z]{0,3}\d)[A-Z\d]{4}){2,6}"
            r"(?: ?\d[A-Z\d]{0,2})?(?![^\W_])",
            _SOME_DIGITS,
            (12, 40),
            0.88,
        ),
        Rule(
            "record-number",
            "MEDICAL_RECORD",
            rf"(?i)(?<![a-z]){language.record_number}{joiners}{_CODE}",
            _SOME_DIGITS,
            (44, 30),
            0.93,
            _is_cued_number,
        ),
        Rule(
            "id-cued",
            "ID",
            rf"(?i)(?<![a-z]){one_of(language.strong_id_cues)}(?![a-z]){joiners}{_CODE}",
            _SOME_DIGITS,
            (40, 30),
            0.8,
            _is_cued_number,
        ),
        Rule(
            "id-named",
            "ID",
            rf"(?i)(?<![a-z]){one_of(language.weak_id_cues)}(?![a-z]){joiners}{_CODE}",
            _SOME_DIGITS,
            (44, 30),
            0.7,
            _is_weakly_cued,
        ),
        Rule(
            "id-prefixed",
            "ID",
            r"(?<![\w-])(?P<prefix>[A-Z]{1,6})(?:-[A-Z\d]{1,6}){0,2}?-?\d{6,}+[A-Z]{0,2}"
            r"(?:-[A-Z\d]{1,6}){0,3}(?![^\W_])",
            re.compile(r"\d{6}"),
            (22, 30),
            0.6,
            _is_prefixed_code,
        ),
        Rule(
            "land-parcel",
            "ID",
            rf"(?i)\b{language.land_parcel}[ :#]{{1,3}}"
            rf"(?P<value>{_PARCEL}(?:(?:, |,? {language.ranges} ){_PARCEL}"
            rf"(?=[.,;)]|$| (?:{language.ranges}|in|of|at)\b)){{0,12}})",
            language.land_parcel.trigger,
            (0, 40),
            0.7,
        ),
        Rule(
            "number-spoken",
            "ID",
            rf"(?i)\b{spoken}(?:(?:[ -]|, ){spoken}){{6,40}}+",
            _COUNTING,
            (0, 90),
            0.6,
            _is_not_counting,
        ),
        Rule(
            "uuid",
            "ID",
            r"(?i)(?<![^\W_])[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?![^\W_])",
            re.compile(r"-[\da-f]{4}-[\da-f]{4}-"),
            (8, 20),
            0.8,
        ),
        Rule(
            "vin",
            "ID",
            r"(?<![^\W_])(?=\d{0,10}[A-Z])[A-HJ-NPR-Z\d]{12}\d{5}(?![^\W_])",
            re.compile(r"\d{5}"),
            (12, 16),
            0.7,
        ),
        # ICAO 9303: the lines at the foot of a passport or identity card have 30, 36 or 44 characters.
        Rule(
            "machine-readable-zone",
            "ID",
            r"(?<![^\s\"'])(?=[A-Z\d<]{28,46}+(?![^\s\"']))(?P<value>[A-Z\d]++(?:<++[A-Z\d]++)++)<*+",
            re.compile("<<"),
            (44, 44),
            0.95,
        ),
    ]
