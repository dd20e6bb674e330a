"""Street addresses, postcodes and coordinates."""

import re

from anonymizer.detect.ner.lexicon import load_lexicon
from anonymizer.detect.rules.context import has_unit
from anonymizer.detect.rules.rule import CAPITAL, NUMBER_END, NUMBER_START, Rule
from anonymizer.detect.text import LETTERS, Text
from anonymizer.language import Language
from anonymizer.language.cues import one_of, words

_DEGREES = (
    r"""\d{1,3}(?:\.\d{1,8})?[°º] ?(?:\d\d?(?:\.\d{1,6})?['′] ?(?:\d\d?(?:\.\d{1,6})?["″'′]{1,2} ?)?)?"""
)
_FIVE_DIGITS = re.compile(r"\d{5}")


def _is_street(text: Text, match: re.Match[str]) -> bool:
    name = LETTERS.findall(match["name"].lower())
    return text.language.not_in_road_names.isdisjoint(name) and (
        match["road"] != "ST" or any(len(word) > 3 for word in name)
    )


def _is_zip_after_state(text: Text, match: re.Match[str]) -> bool:
    town = LETTERS.findall(text.text[max(0, match.start() - 30) : match.start()])
    return match[0].startswith(",") or bool(town and load_lexicon()[town[-1]].is_proper_name)


def rules(language: Language) -> list[Rule]:
    return [
        Rule(
            "street",
            "ADDRESS",
            rf"{NUMBER_START}(?<!:)\d{{1,6}}[A-Za-z]?,? "
            rf"(?P<name>(?:(?:[{CAPITAL}][\w'-]{{0,24}}+|[NSEW]\.|\d{{1,3}}(?:st|nd|rd|th)) ){{1,4}})"
            rf"(?=[A-Z])(?P<road>(?i:{one_of(language.roads)}))\b(?: [NS][EW]\b)?(?:\.(?=,? (?:Apt|Unit|Suite|#)))?"
            rf"(?:,? (?:(?i:{one_of(language.flats)})\.? #?|#)(?:\d{{1,5}}[A-Za-z]?|[A-Z]\d{{0,4}})\b)?",
            language.roads,
            (70, 24),
            0.8,
            _is_street,
        ),
        Rule(
            "po-box",
            "ADDRESS",
            rf"(?i)\b{language.post_box} [#x]?\d{{1,6}}\b",
            language.post_box.trigger,
            (18, 10),
            0.9,
        ),
        Rule(
            "military-address",
            "ADDRESS",
            r"(?i)\b(?:(?:(?:psc|cmr|unit) \d{1,5},? box \d{1,5}"
            r"|(?:uss|usns|usnv|uscgc)(?: [\w.'-]{1,20}){1,3}?),?\s{1,3})?"
            r"[adf]po,? a[aep],? \d{5}(?:-\d{4})?\b",
            words("apo fpo dpo"),
            (60, 20),
            0.9,
        ),
        Rule(
            "zip-after-state",
            "ADDRESS",
            rf",? {one_of(language.state_codes)},? {{1,2}}(?P<value>\d{{5}}(?:-\d{{4}})?){NUMBER_END}",
            _FIVE_DIGITS,
            (8, 8),
            0.85,
            _is_zip_after_state,
        ),
        Rule(
            "postcode-cued",
            "ADDRESS",
            rf"""(?i)(?<![a-z]){language.postcode}[ :=#"']{{1,4}}"""
            rf"""(?P<value>\d{{4,6}}(?:-\d{{3,4}})?){NUMBER_END}""",
            language.postcode.trigger,
            (0, 30),
            0.9,
        ),
        Rule(
            "postcode-uk-canada",
            "ADDRESS",
            r"(?<![\w-])(?:[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]? \d(?!ST|ND|RD|TH|HR|GB|TB)[ABD-HJLNP-UW-Z]{2}"
            r"|[A-CEGHJ-NPR-TVXY]\d[A-Z] \d[A-Z]\d)(?![\w-])",
            re.compile(r" \d[a-z][a-z\d]\b"),
            (5, 2),
            0.75,
        ),
        Rule(
            "coordinates",
            "ADDRESS",
            r"(?<![\w.])-?\d{1,2}\.\d{4,12}°? ?[NS]?, ?-?\d{1,3}\.\d{4,12}(?:°? ?[EW]\b)?",
            re.compile(r"\.\d{4}"),
            (4, 36),
            0.6,
            lambda text, match: not match[0].lstrip("-").startswith("0."),
        ),
        Rule(
            "coordinates-degrees",
            "ADDRESS",
            rf"{NUMBER_START}{_DEGREES}[NS],? {{0,2}}{_DEGREES}[EW]\b",
            re.compile("[°º]"),
            (12, 48),
            0.9,
        ),
        Rule(
            "coordinate-cued",
            "ADDRESS",
            r"""(?i)(?<![a-z])(?:lat|latitude|lon|lng|long|longitude)["']?[ :=]{1,3}["']?"""
            rf"(?P<value>-?\d{{1,3}}\.\d{{3,15}}){NUMBER_END}",
            words("lat latitude lon lng long longitude"),
            (0, 28),
            0.8,
            lambda text, match: not has_unit(text, match.end()),
        ),
    ]
