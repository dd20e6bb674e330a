"""What a cell looks like, judged without the detectors, so cheaply that every cell can be asked."""

import re
from functools import cache, lru_cache
from itertools import pairwise

from anonymizer.core.checksums import is_snomed_code, passes_luhn
from anonymizer.detect.ner.lexicon import CITY, FIRST_NAME, SURNAME, load_lexicon
from anonymizer.detect.phrases import phrase_key, region_keys
from anonymizer.detect.text import LETTERS
from anonymizer.language import ENGLISH

TAG = re.compile(r"\[[A-Z][A-Z0-9_]*_[0-9a-z]{1,16}\]")
PLACEHOLDER = re.compile(
    r"[\W_]*|null|(?-i:NA|na)|n\.a\.|#?n/a|(?-i:nan|NaN|NaT)|none|unknown|not (?:known|given|available|provided)"
    r"|not (?:applicable|indicated|recorded|specified|stated)|(?-i:UNK)"
    r"|missing|true|false|yes|(?:sub|grand )?totals?:?|\\N",
    re.IGNORECASE,
)
# Placeholders that are also surnames. In capitals they are names only where the other names are in capitals.
ALSO_A_NAME = frozenset("Null True Yes NULL TRUE YES NA".split())
# A password can be any word or row of signs, so little else than a mask stands for none.
NO_SECRET = re.compile(r"([\W_])\1*|null|NULL|None|NaN|nan|NA|(?i:n/a)|\\N")
YEAR = re.compile(r"(?:1[89]|20)\d\d")
SMALL_NUMBER = re.compile(r"[-+]?(?:\d{1,4}|\d{1,4}[.,]\d+|\d{5,7}[.,](?!0\Z)\d+)(?:[eE][-+]?\d+)? ?%?")
AMOUNT = re.compile(
    r"[-+(]?[$€£¥]? ?-?(?:\d{1,12}|\d{1,3}(?:[,.' \xa0]\d{3}){1,4})(?:[.,]\d+)?(?:[eE][-+]?\d+)? ?[%$€£)]?"
)
COMPACT_DATE = re.compile(
    rf"{YEAR.pattern}(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:T?[0-2]\d(?:[0-5]\d){{1,2}})?(?:\.0)?"
)
_DEGREES = r"[-+]?(?:1[0-7]\d|\d\d?)[.,]\d{2,}"
COORDINATES = re.compile(rf"(?:POINT ?)?[(\[]?{_DEGREES}(?:[,; ] ?{_DEGREES})?[)\]]?")
_CARD = re.compile(r"(?:[3-6]\d|2[2-7])\d\d(?:[ -]?\d){9,15}")
EPOCH = re.compile(r"1\d{9}(?:\d{3}){0,3}(?:\.\d+)?")
_MONTH = rf"(?:{'|'.join(ENGLISH.months)})\.?"
_CLOCK = r"(?:[T ,]{1,2}\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)?)?"
SHAPES = {
    # Exports that were shifted once already, as for research, have years past 2100.
    "DATE_TIME": re.compile(
        rf"(?:(?:1[89]|2[0-2])\d\d([-/.])[01]?\d\1[0-3]?\d|[0-3]?\d([-/.])[0-3]?\d\2{YEAR.pattern}|[0-3]?\d/[0-3]?\d/\d\d"
        rf"|\d\d?[-. ]{{0,2}}{_MONTH}[- ]?\d\d(?:\d\d)?|{_MONTH} \d\d?,? \d{{4}}){_CLOCK}",
        re.IGNORECASE,
    ),
    "EMAIL_ADDRESS": re.compile(r"[\w.+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}"),
    "US_SSN": re.compile(r"\d{3}-\d\d-\d{4}"),
    "PHONE_NUMBER": re.compile(r"(?:\+?1[ .-])?(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}|\+\d[\d ()-]{8,18}"),
    "ID": re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE),
}
WHOLE_NUMBER = re.compile(r"[0-9]{1,18}(?:\.0)?")
# Days since 1840, 1900, 1960 or 1970, as MUMPS, spreadsheets, SAS and R count them.
DAY_COUNT = re.compile(r"[1-9][0-9]{4}(?:\.[0-9]+)?")
# A time of day, or a date that stands for "never". Shifted, the latter would give the shift away.
NO_DATE = re.compile(
    r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?"
    r"|(?:9999-?\d\d-?\d\d|(?:2099|2999|4712)-?12-?31|000[01]-0[01]-0[01]|(?:12/31|31/12)/(?:9999|2099))(?:[T ].*)?"
)
# A date, a link or an address of a computer, somewhere in the value.
DATE_OR_LINK = re.compile(
    rf"(?<![\w./-])(?:{YEAR.pattern}-\d\d-\d\d|[0-3]?\d/[0-3]?\d/\d\d|[0-3]?\d([.-])[0-3]?\d\1{YEAR.pattern}"
    rf"|{_MONTH} \d|\d\d?(?:st|nd|rd|th)?[ -]{_MONTH}(?![a-z])|www\.|https?://|(?:\d{{1,3}}\.){{3}}\d{{1,3}}(?![.\w]))",
    re.IGNORECASE,
)
_TELLING_NUMBER = re.compile(
    r"\d{5}|\d{3}[ .-]\d{4}|\b\d+ [A-Z][a-z]+ [A-Z]|\b(?:9\d|1[01]\d)[ -]?(?:y|Y)|[Aa]ged? (?:9|1[01])\d|@"
    r"|[a-z]\.[a-z]{2,4}(?:/|\Z)|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z][A-Z\d]\b"
)
_LOINC = re.compile(r"[1-9][0-9]{2,5}-[0-9]")
_ICD = re.compile(r"[A-Z]\d\d\.\w{1,4}")
_TITLED = re.compile(r"\b(?:Dr|Mr|Mrs|Ms|Miss|Prof)\b\.? ?[A-Z]")
_BEFORE_NAME = frozenset("by per from with for to in at ask call".split())
_PLACE_ENDINGS = ENGLISH.institutions | ENGLISH.legal_forms | ENGLISH.roads | ENGLISH.districts
_MOST_WORDS_OF_A_TERM = 12
_NAME = re.compile(r"[^\W\d_]+(?:[ ,.'’-]{1,2}[^\W\d_]+){0,5}\.?")
_WORDS = re.compile(r"[^\W\d_]+(?:[ _/&-]{1,3}[^\W\d_]+){0,3}")
_CODE = re.compile(r"[A-Z]{1,2}[+-]?|[A-Z]\d\d(?:\.\w{1,4})?|\d{1,5}(?:-\d)?|\d\d?(?:st|nd|rd|th)")
CALENDAR = ENGLISH.months | set("monday tuesday wednesday thursday friday saturday sunday".split())


def is_region(value: str) -> bool:
    return phrase_key(value) in region_keys() or (len(value) == 2 and value.isalpha() and value.isupper())


def _name_words(value: str) -> list[str]:
    words = LETTERS.findall(value) if len(value) < 80 and _NAME.fullmatch(value) else []
    return [
        word for word in words if len(word) > 1 and word.lower() not in ENGLISH.titles | ENGLISH.particles
    ]


def could_be_name(value: str) -> bool:
    """Enough under a header that suggests a name: "June" and "Park" pass, "Aspirin" and "get_user" do not."""
    entries = [load_lexicon()[word] for word in _name_words(value)]
    listed = [bool(entry.lists & (FIRST_NAME | SURNAME)) for entry in entries]
    if value.islower() and all(entry.is_ordinary_word for entry in entries):
        return False
    return (
        (any(listed) or len(entries) > 1)
        and all(known or entry.is_proper_name for known, entry in zip(listed, entries, strict=True))
        and (any(listed) or not any(entry.casing for entry in entries))
    )


def is_evidently(value: str, lists: int = FIRST_NAME | SURNAME) -> bool:
    """Enough with no header to go by: every word is on the lists, and one is known chiefly as a name."""
    words = [] if is_region(value) or value.lower() in CALENDAR else _name_words(value)
    entries = [load_lexicon()[word] for word in words]
    return all(entry.lists & lists for entry in entries) and any(entry.is_proper_name for entry in entries)


def is_city(value: str) -> bool:
    return is_evidently(value, CITY)


@lru_cache(maxsize=4096)
def is_category(value: str) -> bool:
    """A short code, or a few ordinary words that do not read as a full name."""
    if _CODE.fullmatch(value):
        return True
    if not _WORDS.fullmatch(value):
        return False
    entries = [load_lexicon()[word] for word in LETTERS.findall(value)]
    return all(entry.is_ordinary_word for entry in entries) and not (
        len(entries) > 1 and entries[0].lists & FIRST_NAME and entries[-1].lists & SURNAME and value.istitle()
    )


def is_card(value: str) -> bool:
    return bool(_CARD.fullmatch(value)) and passes_luhn(re.sub("[ -]", "", value))


def shape_of(value: str) -> str | None:
    return next((label for label, shape in SHAPES.items() if shape.fullmatch(value)), None)


def is_checked_code(value: str) -> bool:
    """A code of SNOMED CT or LOINC, by its check digit."""
    return is_snomed_code(value) or (bool(_LOINC.fullmatch(value)) and passes_luhn(value.replace("-", "")))


def is_clinical_code(value: str) -> bool:
    return is_checked_code(value) or bool(_ICD.fullmatch(value))


@cache
def _groups_and_regions() -> frozenset[str]:
    return region_keys() | frozenset(map(phrase_key, ENGLISH.listed("NRP")))


def is_name_word(word: str) -> bool:
    """A word known chiefly as the name of a person or a town."""
    entry = load_lexicon()[word]
    return (
        len(word) > 2
        and bool(entry.lists)
        and entry.is_proper_name
        and phrase_key(word) not in _groups_and_regions()
    )


def _reads_as_full_name(first: str, last: str, *, alone: bool) -> bool:
    given, family = load_lexicon()[first], load_lexicon()[last]
    if not given.lists & FIRST_NAME or min(len(first), len(last)) < 3:
        return False
    if first.istitle() and last.istitle() and (alone or is_name_word(first)):
        return bool(family.lists & SURNAME) or (is_name_word(first) and not family.casing)
    return is_name_word(first) and is_name_word(last)


def is_full_name(value: str) -> bool:
    words = _name_words(value)
    return len(words) > 1 and could_be_name(value) and names_someone(value)


def names_someone(value: str) -> bool:
    """Whether a full name stands in it, or a name after a title or a word such as "by"."""
    if _TITLED.search(value):
        return True
    words = [word for word in LETTERS.findall(value) if len(word) > 1]
    alone = len(words) == 2
    return any(
        _reads_as_full_name(first, last, alone=alone)
        or (f"{first}, " in value and _reads_as_full_name(last, first, alone=alone))
        or (first.lower() in _BEFORE_NAME and is_name_word(last))
        or (first in _BEFORE_NAME and last.istitle() and bool(load_lexicon()[last].lists & FIRST_NAME))
        for first, last in pairwise(words)
    )


def could_identify(value: str) -> bool:
    """Whether it holds a proper name, a street or a long number, or is a sentence."""
    words = LETTERS.findall(value)
    return (
        len(words) > _MOST_WORDS_OF_A_TERM
        or bool(_TELLING_NUMBER.search(value))
        or any(map(is_name_word, words))
        or (len(words) > 1 and could_be_name(value) and phrase_key(value) not in _groups_and_regions())
        or (len(words) > 1 and value.istitle() and words[-1].lower() in _PLACE_ENDINGS)
    )
