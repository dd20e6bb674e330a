"""What the name of an element, or a caption in front of it, says about a value."""

import re
from functools import lru_cache

from anonymizer.detect.hints import label_for_field, meaning_of_field, spelled_out, tidy_field_name
from anonymizer.detect.ner.lexicon import FIRST_NAME, SURNAME, load_lexicon
from anonymizer.language.english.fields import FIELD_WORDS

LONGEST_NAME, _LONGEST_VALUE = 40, 80
# These name drugs, parts and layout as often as people, so alone they are a hint and no more.
_AMBIGUOUS = {"name", "names", "id", "first", "last", "handle", "alias", "cell", "mobile", "patient"}
_MARKUP_NAMES = {
    "PERSON": "given|family|author|last author|creator|initial creator",
    "DATE_TIME": "birth time|effective time|datetime",
    "ADDRESS": "street address line",
}
_LABELS = {name: label for label, names in _MARKUP_NAMES.items() for name in names.split("|")}
_THING = re.compile(
    r"(?:drug|medication|material|product|item|test|condition|field|column|property|type)s?\Z"
)
_SECONDS_SINCE_1970 = re.compile(r"1\d{9}(?:\d{3}|\.\d+)?")
_NO_VALUE = re.compile(r"\W*(?:true|false|null|none|yes|no|n/?a|unknown)?\W*", re.IGNORECASE)
_HEADER_WORDS = frozenset(
    "id dob dod mrn ssn npi nhs zip iban url ip uuid addr tel fname lname qty amt num dt pt icd cpt bmi sku".split()
)


@lru_cache(maxsize=4096)
def is_plain_name(name: str) -> bool:
    """A header or key made of ordinary words, which the model, out of context, might take for a name."""
    words = tidy_field_name(name).split()
    if len(name) > 60 or re.search(r"[@:\d]{3}|@|\w\.\w{2,3}\b|\d\D\d", name):
        return False
    meaning = meaning_of_field(name)
    if len(words) == 1 and (meaning or 0 < load_lexicon()[name].casing <= 5):
        return True
    if meaning:
        words = [word for word in spelled_out(" ".join(words)).split() if word not in FIELD_WORDS]
    entries = [(word, load_lexicon()[word]) for word in words if word.isalpha() and word not in _HEADER_WORDS]
    if (
        not meaning
        and len(entries) > 1
        and entries[0][1].lists & FIRST_NAME
        and entries[-1][1].lists & SURNAME
    ):
        return False
    # A short word that is on no list of names is an abbreviation.
    return all(
        e.is_ordinary_word or (len(word) < 5 and word.isascii() and not e.lists) for word, e in entries
    )


def names_a_field(name: str) -> bool:
    if len(name) > LONGEST_NAME or name.startswith("["):  # A tag such as [PHONE_NUMBER_1] is a value.
        return False
    return tidy_field_name(name) in _LABELS or bool(label_for_field(name))


def names_an_age(name: str) -> bool:
    """Such a name gives no label, since the value decides: only ages over 89 are identifiers."""
    meaning = meaning_of_field(name) if len(name) <= LONGEST_NAME else None
    return meaning is not None and meaning.kind == "AGE"


def is_telling(name: str) -> bool:
    return names_a_field(name) or names_an_age(name)


def caption_for(before: str, value: str) -> str | None:
    """The paragraph before a value, where it is no more than the value's name. A menu is a list of such names."""
    before = before.strip()
    is_caption = before.endswith(":") or any(map(str.isdigit, value[:_LONGEST_VALUE]))
    is_value = len(value) <= _LONGEST_VALUE and not value.rstrip().endswith(":")
    return before if is_caption and is_value and is_telling(before) else None


def label_for(name: str | None, value: str) -> str | None:
    """The label of the whole value, where its name leaves no doubt."""
    if not name or len(value := value.strip()) > _LONGEST_VALUE or _NO_VALUE.fullmatch(value):
        return None
    if (
        _SECONDS_SINCE_1970.fullmatch(value)
        and (meaning := meaning_of_field(name))
        and meaning.kind == "DATE_TIME"
    ):
        return meaning.kind
    tidy = tidy_field_name(name)
    return None if tidy in _AMBIGUOUS else _LABELS.get(tidy) or label_for_field(name)


def hint_within(parent: str | None, name: str) -> str:
    """`name` inside `patient` is a patient's name, inside `hospital` a hospital, and inside `drug` a drug."""
    if parent and names_a_field(both := f"{parent} {name}"):
        return both
    if parent and name == "name" and (label_for(parent, name) or _THING.search(tidy_field_name(parent))):
        return parent
    return name
