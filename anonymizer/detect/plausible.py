"""Tells whether what a model found can be what it says. A model reads context well and numbers badly."""

import re
from functools import cache

from anonymizer.detect.ner.lexicon import load_lexicon
from anonymizer.detect.phrases import bundled_list
from anonymizer.detect.rules.context import PUBLIC_CODE, is_quantity_at, is_version_at
from anonymizer.detect.rules.dates import FOREIGN_MONTHS, MONTHS, is_fraction
from anonymizer.detect.rules.names import QUALIFICATIONS, TITLES
from anonymizer.detect.rules.rule import one_of
from anonymizer.detect.rules.secrets import CUES
from anonymizer.detect.text import LETTERS, Text

_AFTER_TITLE = re.compile(rf"\b{one_of(TITLES)}\.?\s$")
_EPONYM_HEAD = re.compile(
    r"(?:'s?)? (?:disease|syndrome|palsy|lymphoma|sarcoma|thyroiditis|catheter|cath|maneuver|manoeuvre|reflex"
    r"|criteria|classification|coma scale|risk score|phenomenon|o?esophagus|stain|fundoplication|forceps"
    r"|retractor|incision|hernia|murmur|ulcer|fracture|cyst|aphasia|encephalopathy)\b"
)
_FILE_NAME = re.compile(
    r"[\w./\\-]+\.(?:py|js|ts|sh|rs|md|rb|go|java|cs|cpp|txt|csv|json|ya?ml|xml|html?|pdf|docx?|xlsx?|log|zip"
    r"|gz|png|jpe?g|exe)"
)
_SPOKEN_NUMBER = re.compile(
    r"\b(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|\w+teen|\w+ty|hundred)\b"
)
_ONLY_YEARS = re.compile(r"(?:(?:1[6-9]|20)\d\ds?\W*(?:and |to )?)+")
_RELATIVE = re.compile(
    r"(?:\b(?:(?:mon|tues?|wed(?:nes)?|thur?s?|fri|sat(?:ur)?|sun)(?:day)?|today|yesterday|tomorrow|last|next|this"
    r"|week|month|year|day|morning|night|ago|[ap]m|\d\d?:\d\d(?::\d\d)?)s?\b\W*)+"
)
_SHORT_DATE = re.compile(r"(\d\d?)[/.-](\d\d?)")
_SECRET_CUES = CUES | {"api", "is"}
_MONTHS = MONTHS | FOREIGN_MONTHS
_TITRE = re.compile(r"1[/:](?!19|20)\d{3,}")
# In running text these are mitral regurgitation, multiple sclerosis and diabetic retinopathy at a sentence's end.
_AFTER_CONDITION = re.compile(r"[a-z]{2} (?:MR|MS|DR)\. $")
_STOCK_PHRASE = re.compile(r"\b(?:d\.o\.b|n/a|(?:dd|mm|yy|yyyy)(?:[/.-](?:dd|mm|yy|yyyy)){1,2})\b")
# Alone in a heading, these look to the model like a name.
_FIELD_ACRONYMS = frozenset({"MRN", "DOB", "SSN", "NPI", "IBAN"})
_AFTER_NAME = re.compile(rf"(?:[A-Z][a-z]+|{one_of(QUALIFICATIONS)}),? $")
_ALL_HOURS = re.compile(
    r"(?:available|open|support|care|service|supervision|monitor\w*|runs?|running|staffed) $"
)
# A Java package is a host's name backwards. What ends as a host could is taken for one.
_PACKAGE = re.compile(
    r"(?:org|com|net|io|java|javax)(?:\.\w+)+"
    r"\.(?!(?:[a-z]{2}|com|org|net|edu|gov|local|internal|intranet|corp|lan|home|private)$)\w+"
)
_OLDEST = 125


def is_eponym(text: Text, start: int, end: int) -> bool:
    return bool(_EPONYM_HEAD.match(text.lower, end)) and not _AFTER_TITLE.search(text.preceding(start, 12))


@cache
def _drugs() -> frozenset[str]:
    """Those that are nobody's name, as Allegra and Yasmin are."""
    return frozenset(drug.lower() for drug in bundled_list("drugs") if not load_lexicon()[drug].lists)


def is_drug(text: Text, start: int, end: int) -> bool:
    return text.lower[start:end] in _drugs() and not _AFTER_TITLE.search(text.preceding(start, 12))


def is_stock_phrase(text: Text, start: int, end: int) -> bool:
    """Or part of one, or letters after a name. Two such letters could be initials."""
    if text.text[start:end] in _FIELD_ACRONYMS:
        return True
    if end - start > 2 and text.text[start:end] in QUALIFICATIONS:
        return bool(_AFTER_NAME.search(text.text, max(0, start - 24), start))
    phrases = _STOCK_PHRASE.finditer(text.lower, max(0, start - 10), start + 12)
    return any(phrase.start() <= start and end <= phrase.end() for phrase in phrases)


def _follows_false_title(text: Text, start: int, end: int) -> bool:
    """The model is uncased, so it reads "mild MR. New AF" as a man's name."""
    if not _AFTER_CONDITION.search(text.text, max(0, start - 8), start):
        return False
    first, *rest = LETTERS.findall(text.text, start, end) or [""]
    entry = load_lexicon()[first]
    if not rest:
        return entry.is_ordinary_word and (entry.casing <= 2 or not entry.lists)
    return entry.is_ordinary_word and all(
        word.islower() or (word.isupper() and len(word) <= 4) for word in rest
    )


def plausible_label(text: Text, start: int, end: int, label: str) -> str | None:
    """The label that the span deserves, or None if it identifies nobody."""
    value = text.lower[start:end]
    if label in ("ID", "PHONE_NUMBER", "DATE_TIME") and PUBLIC_CODE.match(value):
        return None
    if label == "PERSON":
        if _follows_false_title(text, start, end):
            return None
        # After a title, Judge and Sergeant are surnames.
        is_surname = len(value) > 4 and _AFTER_TITLE.search(text.preceding(start, 12))
        is_abbreviated = text.following(end, 1) == "." or (len(value) > 2 and not re.search("[aeiou]", value))
        is_title = value in TITLES and is_abbreviated and not is_surname
        is_possessive = value == "s" and text.preceding(start, 1) == "'"
        return (
            None if is_title or is_possessive or (" " not in value and is_eponym(text, start, end)) else label
        )
    if label == "DATE_TIME":
        return _date_label(text, start, end)
    if label == "AGE":
        if number := re.match(r"\d{1,4}", value):
            return label if 89 < int(number[0]) <= _OLDEST and text.following(end, 1) != "+" else None
        return label if re.search("ninet[yi]|hundred", value) else None
    if label == "IP_ADDRESS":
        # The rules find every well-formed address, which leaves those that are spoken or defanged.
        return label if re.search(r"dot|\[", value) else None
    if label in ("URL", "EMAIL_ADDRESS"):
        if _FILE_NAME.fullmatch(value) or _PACKAGE.fullmatch(value):
            return None
        if re.search(r"\w\.\w|@|\bdot\W+\w", value):
            return label
        return None if all(load_lexicon()[word].casing for word in re.findall(r"\w+", value)) else "USERNAME"
    if label == "SECRET" and value.strip("_") in _SECRET_CUES:
        return None
    if label in ("ID", "PHONE_NUMBER") or (label in ("USERNAME", "ADDRESS", "SECRET") and value.isdigit()):
        is_number = (
            re.search(r"\d", value) or _SPOKEN_NUMBER.search(value) or (label == "ID" and len(value) > 4)
        )
        if not is_number or is_quantity_at(text, start, end) or is_version_at(text, start):
            return None
        return "ID" if label == "USERNAME" else label
    return label


def _date_label(text: Text, start: int, end: int) -> str | None:
    value = text.lower[start:end]
    if value == "24/7" and _ALL_HOURS.search(text.preceding(start, 14)):
        return None
    if value == "may":
        return None if re.match(r" (?:i|we|you|be|have|not)\b", text.following(end)) else "DATE_TIME"
    if not _MONTHS.isdisjoint(LETTERS.findall(value)):
        return "DATE_TIME"
    if _ONLY_YEARS.fullmatch(value) or _RELATIVE.fullmatch(value) or _TITRE.fullmatch(value):
        return None
    if is_quantity_at(text, start, end) or is_version_at(text, start):
        return None
    if value.isalpha() and len(value) <= 3:
        return None
    if value.isdigit():
        # A lone number is a date only as a day beside another date, or written without separators.
        near_month = not _MONTHS.isdisjoint(
            LETTERS.findall(text.preceding(start, 20) + text.following(end, 20))
        )
        return "DATE_TIME" if len(value) >= 4 or near_month else None
    if short := _SHORT_DATE.fullmatch(value):
        low, high = sorted(map(int, short.groups()))
        is_card_expiry = len(short[1]) == 2 and 0 < int(short[1]) <= 12
        if low == 0 or low > 12 or (high > 31 and not is_card_expiry) or is_fraction(text, start, end):
            return None
    return "DATE_TIME"
