"""What a record's identifier fields hold, found again in its free text.

The memory of names is wary of "June" and "Park", since it learns from guesses. A field is no guess, so here
a capital letter is enough, and the field's label overrules a detector's, which keeps surrogates matching.
"""

from collections.abc import Iterable, Iterator

from anonymizer.core.spans import Finding
from anonymizer.detect.filters import is_eponym
from anonymizer.detect.memory import MAX_REMEMBERED, is_also_a_word, name_parts
from anonymizer.detect.ner.lexicon import fold
from anonymizer.detect.resolve import coverage
from anonymizer.detect.rules.context import is_quantity_at
from anonymizer.detect.text import WORD, Text

_LONGEST, _MOST_PER_WORD = 200, 16
_UNSHARED = frozenset({"AGE", "AGE_UNDER_90", "YEAR", "REGION", "NRP", "PROFESSION"})


class RecordValues:
    def __init__(self) -> None:
        self._parts: set[str] = set()
        self._values: dict[str, dict[str, str]] = {}  # Value and label, under the value's first word.

    def learn(self, text: Text, findings: Iterable[Finding]) -> None:
        for finding in findings:
            # pandas writes 4417023 as 4417023.0 where its column has a gap.
            value = text.lower[finding.start : finding.end].removesuffix(".0")
            if len(value) > _LONGEST or len(self._parts) + len(self._values) > MAX_REMEMBERED:
                continue
            if finding.label == "PERSON":
                self._parts.update(name_parts(value, text.language))
            elif finding.label not in _UNSHARED and len(value) > 2 + value.isdecimal():
                first = WORD.match(value)
                if first and len(values := self._values.setdefault(first[0], {})) < _MOST_PER_WORD:
                    values.setdefault(value, finding.label)

    def added_to(self, text: Text, findings: list[Finding]) -> list[Finding]:
        """The findings and the record's values. A finding that says no more than those gives way to them."""
        mentions = list(self._mentions(text)) if self._parts or self._values else []
        if not mentions:
            return findings
        known = coverage(len(text.text), ((m.start, m.end) for m in mentions))
        kept = [
            f
            for f in findings
            if f.label == "PERSON"
            or not all(known[w.start()] for w in WORD.finditer(text.text, f.start, f.end))
        ]
        # Within a longer finding, such as "June 3" or an address, a value is already taken care of.
        taken = coverage(len(text.text), ((f.start, f.end) for f in kept))
        return kept + [m for m in mentions if taken.find(0, m.start, m.end) >= 0]

    def _mentions(self, text: Text) -> Iterator[Finding]:
        words = list(WORD.finditer(text.lower))
        named = [fold(word[0]) in self._parts for word in words] + [False]
        for n, word in enumerate(words):
            start, end = word.span()
            if named[n] and not is_eponym(text, start, end):
                in_full_name = named[n - 1] or named[n + 1]
                if in_full_name or not text.text[start].islower() or not is_also_a_word(word[0]):
                    yield Finding(start, end, "PERSON", 1.0, "record")
            for value, label in self._values.get(word[0], {}).items():
                end = start + len(value)
                if text.lower.startswith(value, start) and not text.following(end, 1).isalnum():
                    is_word = value.isalpha() and text.text[start].islower() and is_also_a_word(value)
                    if not is_word and not (value.isdecimal() and is_quantity_at(text, start, end)):
                        yield Finding(start, end, label, 1.0, "record")
