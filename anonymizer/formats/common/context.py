"""What the name of an element, or a caption in front of it, says about a value."""

import re

from anonymizer.detect.hints import label_for_field, meaning_of_field, tidy_field_name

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
