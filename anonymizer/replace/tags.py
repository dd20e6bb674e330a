"""Tags: numbered within a document, or keyed so that they mean one thing everywhere."""

import re
import unicodedata
from collections import Counter

from anonymizer.core.labels import ID_LABELS
from anonymizer.core.spans import Finding
from anonymizer.replace.keyed import Keyed
from anonymizer.replace.people import name_words
from anonymizer.replace.words import plain, whole_number

TAG_LENGTH, HASH_LENGTH = 10, 16
_MAX_NUMBERED = 200_000


def canonical(label: str, value: str) -> str:
    """One spelling for the ways to write a value."""
    if label in ("SECRET", "URL", "CRYPTO"):
        return value
    value = whole_number(value)
    if label == "PERSON":
        return " ".join(sorted(name_words(value)))
    if label == "PHONE_NUMBER":
        return re.sub(r"\A1(?=\d{10}\Z)", "", plain(value))
    if label in ID_LABELS:
        return plain(value)
    return " ".join(unicodedata.normalize("NFKC", value).casefold().split())


def keyed_hash(keyed: Keyed, label: str, value: str) -> str:
    # One table's "id" is another's "mrn", and the two must still join.
    shown = "ID" if label in ID_LABELS else label
    return f"[{shown}_{keyed.code(HASH_LENGTH, 'hash', canonical(label, value))}]"


class CountedTags:
    """Each label counts from 1, in order of first mention."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, int], int] = {}
        self._counts: Counter[str] = Counter()

    def tag(self, finding: Finding) -> str:
        key = finding.label, finding.entity
        if key not in self._numbers:
            if len(self._numbers) >= _MAX_NUMBERED:
                self._numbers.clear()
            self._counts[finding.label] += 1
            self._numbers[key] = self._counts[finding.label]
        return f"[{finding.label}_{self._numbers[key]}]"


class KeyedTags:
    """A person's suffix comes from the fullest name that the document gives, so "Mrs. Voss" shares it."""

    def __init__(self, keyed: Keyed) -> None:
        self._keyed = keyed
        self._names: dict[int, str] = {}
        self._taken: set[str] = set()

    def study(self, people: list[tuple[int, str]]) -> None:
        if len(self._names) > _MAX_NUMBERED:
            self._names.clear()
            self._taken.clear()
        mentions = [(entity, sorted(name_words(value))) for entity, value in dict.fromkeys(people)]
        for entity, words in sorted(mentions, key=lambda mention: -len("".join(mention[1]))):
            if entity not in self._names:
                # A middle initial comes and goes, so it counts only where it tells two people apart.
                name = " ".join(word for word in words if len(word) > 1)
                self._names[entity] = name if " " in name and name not in self._taken else " ".join(words)
                self._taken.add(self._names[entity])

    def tag(self, finding: Finding, value: str) -> str:
        label = finding.label
        name = self._names[finding.entity] if label == "PERSON" else canonical(label, value)
        return f"[{label}_{self._keyed.code(TAG_LENGTH, f'tag {label}', name)}]"
