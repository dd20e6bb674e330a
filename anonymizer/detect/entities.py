"""Decides which findings of a document are mentions of the same thing."""

from collections import defaultdict

from anonymizer.core.labels import HIDDEN_BY_DEFAULT, ID_LABELS
from anonymizer.core.spans import Finding
from anonymizer.detect.memory import MAX_REMEMBERED, name_parts
from anonymizer.detect.ner.lexicon import fold
from anonymizer.detect.text import WORD

# More namesakes than this make a bare surname ambiguous anyway.
_MAX_NAMESAKES = 32
# May is rightly both a name and a date, and 93 an age and a house number.
_INTERCHANGEABLE = HIDDEN_BY_DEFAULT - {"DATE_TIME", "AGE"}
# A model guesses, a memory repeats its guess, and a field knows. Rules lie between.
_WEIGHTS = {"model": 1.0, "memory": 0.1, "field": 1e6, "known": 1e6, "record": 1e6}


def _identity(label: str, value: str) -> str:
    if label == "SECRET":
        return value
    # 555-0132 is 5550132, but 1/12/2020 is not 11/2/2020.
    joiner = "" if label in ID_LABELS or label == "PHONE_NUMBER" else " "
    return joiner.join(WORD.findall(fold(value)))


class Entities:
    """Numbers entities from 1. "Voss" and "E. Voss" join "Eleanor Voss" unless another Voss fits as well."""

    def __init__(self) -> None:
        self._count = 0
        self._labels: dict[str, str] = {}
        self._by_value: dict[tuple[str, str], int] = {}
        self._people_by_part: dict[str, list[tuple[frozenset[str], frozenset[str], int]]] = {}

    def assign(self, mentions: list[tuple[str, str]]) -> list[int]:
        """Give an entity to each (label, value). Fuller names go first, so that shorter ones can join them."""
        if len(self._by_value) > MAX_REMEMBERED:
            self._by_value.clear()
            self._people_by_part.clear()
        entities = {}
        for label, value in sorted(dict.fromkeys(mentions), key=lambda mention: -len(mention[1])):
            key = label, _identity(label, value)
            if key not in self._by_value:
                self._by_value[key] = self._person(value) if label == "PERSON" else self._new()
            entities[label, value] = self._by_value[key]
        return [entities[mention] for mention in mentions]

    def labelled_alike(self, mentions: list[tuple[Finding, str]]) -> list[str]:
        """A label for each finding and its value. One value has one label, or it would get two fakes."""
        if len(self._labels) > MAX_REMEMBERED:
            self._labels.clear()
        votes: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
        for finding, value in mentions:
            if finding.label in _INTERCHANGEABLE:
                votes[value.lower()][finding.label] += finding.score * _WEIGHTS.get(finding.rule, 10)
        for value, tally in votes.items():
            # ID says only that nothing more exact is known.
            self._labels.setdefault(
                value, max(tally, key=lambda label: tally[label] / (10 if label == "ID" else 1))
            )
        return [
            self._labels[value.lower()] if f.label in _INTERCHANGEABLE and f.rule != "field" else f.label
            for f, value in mentions
        ]

    def _new(self) -> int:
        self._count += 1
        return self._count

    def _person(self, value: str) -> int:
        parts = frozenset(name_parts(value)[:8])
        initials = frozenset(word for word in WORD.findall(fold(value)) if len(word) == 1)
        candidates = min((self._people_by_part.get(part, []) for part in sorted(parts)), key=len, default=[])
        fitting = {
            entity
            for known, letters, entity in candidates
            if parts <= known and (initials <= letters or (len(parts) > 1 and len(letters) <= len(known)))
        }
        if len(fitting) == 1:
            return fitting.pop()
        entity = self._new()
        if not fitting:
            for part in parts:
                if len(namesakes := self._people_by_part.setdefault(part, [])) < _MAX_NAMESAKES:
                    namesakes.append((parts, initials | {word[0] for word in parts}, entity))
        return entity
