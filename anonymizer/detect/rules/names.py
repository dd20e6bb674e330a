"""Names that a title, a field or a suffix gives away. Any other name needs a model."""

import re

from anonymizer.detect.ner.lexicon import CITY, FIRST_NAME, SURNAME, load_lexicon
from anonymizer.detect.rules.rule import CAPITAL, CAPITALIZED, Rule
from anonymizer.detect.text import LETTERS, Text
from anonymizer.language import Language
from anonymizer.language.cues import one_of

_PART = rf"(?:[{CAPITAL}]')?{CAPITALIZED}(?:-{CAPITALIZED})?"
_PHRASE = (
    rf"(?<![\w'&-])(?!The |At |In |From |To )(?:(?:St\. )?{CAPITALIZED}(?:'s|-{CAPITALIZED})? (?:& )?){{1,4}}"
)


def _is_namelike(word: str) -> bool:
    entry = load_lexicon()[word]
    return (
        len(word) == 1
        or entry.is_proper_name
        or (entry.casing >= 3 and bool(entry.lists & (FIRST_NAME | SURNAME)))
    )


def _follows_title(text: Text, match: re.Match[str]) -> bool:
    """In capitals, MR and MS are also diseases, and nothing marks where a name ends."""
    parts = LETTERS.findall(match["value"])
    if match["title"].isupper():
        return match["title"] not in ("MR", "MS") and all(
            load_lexicon()[part].is_proper_name for part in parts
        )
    return all(map(_is_namelike, parts))


def _has_namelike_parts(text: Text, match: re.Match[str]) -> bool:
    parts = LETTERS.findall(match["value"])
    return all(map(_is_namelike, parts)) and not all(
        load_lexicon()[part].casing in (1, 2, 3) for part in parts
    )


def _has_proper_name(text: Text, match: re.Match[str]) -> bool:
    return any(load_lexicon()[part].is_proper_name for part in LETTERS.findall(match[0]))


def _is_city(text: Text, match: re.Match[str]) -> bool:
    is_degree = match["state"] in ("MD", "PA", "MA", "MS") and not re.match(
        r" \d{5}", text.following(match.end())
    )
    return not is_degree and bool(load_lexicon()[match["value"].split()[-1]].lists & CITY)


def rules(language: Language) -> list[Rule]:
    name = rf"(?:[{CAPITAL}]\. ?){{0,3}}(?:{one_of(language.particles)}[ -]){{0,2}}{_PART}"
    return [
        Rule(
            "name-titled",
            "PERSON",
            rf"\b(?=[A-Z])(?P<title>(?i:{one_of(language.titles)}))\.?(?: |(?<=\.)\r?\n)"
            rf"(?P<value>{name}(?: (?![A-Z]{{2}}){name})?)",
            language.titles,
            (0, 70),
            0.7,
            _follows_title,
        ),
        Rule(
            "name-field",
            "PERSON",
            rf"{language.before_name}"
            rf"(?!(?i:{one_of(language.titles)})\b)(?P<value>{name}(?:,? {name}(?! ?:)){{0,2}})",
            language.before_name.trigger,
            (0, 24),
            0.6,
            _has_namelike_parts,
        ),
        Rule(
            "organization-institution",
            "ORGANIZATION",
            rf"{_PHRASE}(?=[A-Z])(?i:{one_of(language.institutions)})\b",
            language.institutions,
            (70, 2),
            0.6,
            _has_proper_name,
        ),
        Rule(
            "organization-company",
            "ORGANIZATION",
            rf"{_PHRASE}(?:{CAPITALIZED}, )?(?=[A-Z])(?i:{one_of(language.legal_forms)})\b"
            rf"|\b{CAPITALIZED}, (?:Inc|LLC)\b",
            language.legal_forms,
            (70, 2),
            0.7,
        ),
        Rule(
            "city-before-state",
            "LOCATION",
            rf"\b(?P<value>(?:(?:New|San|Santa|Los|Las|Fort|Saint|St\.|North|South|East|West) )?{CAPITALIZED}), "
            rf"(?P<state>{one_of(language.state_codes)})\b",
            re.compile(r", [a-z]{2}\b"),
            (36, 2),
            0.6,
            _is_city,
        ),
        Rule(
            "county",
            "LOCATION",
            rf"\b(?!The ){CAPITALIZED} {one_of(language.districts)}\b",
            frozenset(map(str.lower, language.districts)),
            (32, 2),
            0.6,
        ),
    ]
