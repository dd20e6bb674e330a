"""What a cell looks like, judged without the detectors, so cheaply that every cell can be asked."""

import re
from functools import lru_cache

from anonymizer.core.checksums import passes_luhn
from anonymizer.detect.ner.lexicon import CITY, FIRST_NAME, SURNAME, load_lexicon
from anonymizer.detect.phrases import phrase_key, region_keys
from anonymizer.detect.text import LETTERS
from anonymizer.language import ENGLISH

TAG = re.compile(r"\[[A-Z][A-Z0-9_]*_[0-9a-z]{1,16}\]")
PLACEHOLDER = re.compile(
    r"[\W_]*|null|(?-i:NA|na)|n\.a\.|#?n/a|(?-i:nan|NaN|NaT)|none|unknown|not (?:known|given|available|provided)"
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
    "DATE_TIME": re.compile(
        rf"(?:{YEAR.pattern}([-/.])[01]?\d\1[0-3]?\d|[0-3]?\d([-/.])[0-3]?\d\2{YEAR.pattern}|[0-3]?\d/[0-3]?\d/\d\d"
        rf"|\d\d?[-. ]{{0,2}}{_MONTH}[- ]?\d\d(?:\d\d)?|{_MONTH} \d\d?,? \d{{4}}){_CLOCK}",
        re.IGNORECASE,
    ),
    "EMAIL_ADDRESS": re.compile(r"[\w.+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}"),
    "US_SSN": re.compile(r"\d{3}-\d\d-\d{4}"),
    "PHONE_NUMBER": re.compile(r"(?:\+?1[ .-])?(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}|\+\d[\d ()-]{8,18}"),
    "ID": re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE),
}
_NAME = re.compile(r"[^\W\d_]+(?:[ ,.'’-]{1,2}[^\W\d_]+){0,5}\.?")
_WORDS = re.compile(r"[^\W\d_]+(?:[ _/&-]{1,3}[^\W\d_]+){0,3}")
_CODE = re.compile(r"[A-Z]{1,2}[+-]?|[A-Z]\d\d(?:\.\w{1,4})?|\d{1,5}(?:-\d)?")
_CALENDAR = ENGLISH.months | set("monday tuesday wednesday thursday friday saturday sunday".split())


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
    words = [] if is_region(value) or value.lower() in _CALENDAR else _name_words(value)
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
