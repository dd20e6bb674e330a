"""A normalized text with the indexes that detectors share, each built when first needed."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import Protocol

from anonymizer.core.spans import Finding
from anonymizer.language import ENGLISH, Language
from anonymizer.language.base import Passage
from anonymizer.language.cues import Cue

LETTERS = re.compile(r"[^\W\d_]+")
WORD = re.compile(r"[^\W_]+")
_DIGIT = re.compile("[0-9]")
# Thai, Japanese, Chinese and Korean set no space between a word and a number or address.
UNSPACED = r"\u0e01-\u0e5b\u3005\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Classes so wide take milliseconds to compile, so they wait until a text needs them.
UNSPACED_LETTER = Cue(f"[{UNSPACED}]")
_TOUCHING = Cue(rf"[{UNSPACED}](?:(?=[A-Za-z0-9+(])|(?<=[A-Za-z0-9].))")

# Either lower-case words, or a pattern to search the lower-cased text for.
Trigger = frozenset[str] | re.Pattern[str]

# Searching the text once for each word is faster than indexing it, up to about this many words.
_FEW_WORDS = 150
_SHORT = 200
# A trigger that opens with a digit is sought only here, so it must match no more than eight other characters in a row.
_AFTER_DIGITS = re.compile(r"[0-9](?:[^0-9]{0,8}+[0-9])*+[^0-9]{0,9}")


def opens_with_digit(trigger: Trigger) -> bool:
    return isinstance(trigger, re.Pattern) and trigger.pattern.startswith(r"\d")


class Text(Passage):
    def __init__(self, text: str, subject: str | None = None, language: Language = ENGLISH) -> None:
        super().__init__(text, language)
        self.subject = subject
        self._hits: dict[Trigger, list[tuple[int, int]]] = {}
        self._searches = 0

    def read_as(self, language: Language) -> "Text":
        return self if language is self.language else Text(self.text, self.subject, language)

    @property
    def set_apart(self) -> "Text":
        """With a bar for each unspaced letter that touches a Latin one or a digit, so that patterns see an edge."""
        return self if self.text.isascii() else self._with_bars or self

    @cached_property
    def _with_bars(self) -> "Text | None":
        barred, count = _TOUCHING.regex.subn("|", self.text)
        return Text(barred, self.subject, self.language) if count else None

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The distinct runs of letters, in lower case."""
        chunks = set(self.lower.split())
        plain = set(filter(str.isalpha, chunks))
        return frozenset(plain.union(LETTERS.findall(" ".join(chunks - plain))))

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for word in LETTERS.finditer(self.lower):
            positions[word[0]].append(word.start())
        return positions

    def occurrences(self, words: Iterable[str]) -> Iterator[tuple[int, int]]:
        """Where these lower-case words stand as whole runs of letters, word by word."""
        lower = self.lower
        for word in words:
            self._searches += 1
            if self._searches > _FEW_WORDS:
                yield from ((start, start + len(word)) for start in self._positions.get(word, ()))
                continue
            start = lower.find(word)
            while start >= 0:
                end = start + len(word)
                if not lower[end : end + 1].isalpha() and not (start and lower[start - 1].isalpha()):
                    yield start, end
                start = lower.find(word, end)

    @cached_property
    def _numeric(self) -> tuple[str, list[int], list[int]]:
        """The stretches with digits, joined, and where each starts there and in the text."""
        stretches = list(_AFTER_DIGITS.finditer(self.lower))
        joined_starts = list(accumulate((len(stretch[0]) + 1 for stretch in stretches), initial=0))
        return "\0".join(stretch[0] for stretch in stretches), joined_starts, [s.start() for s in stretches]

    @property
    def has_digit(self) -> bool:
        return _DIGIT.search(self.text) is not None

    def _numeric_hits(self, trigger: re.Pattern[str]) -> Iterator[tuple[int, int]]:
        joined, joined_starts, starts = self._numeric
        for match in trigger.finditer(joined):
            stretch = bisect_right(joined_starts, match.start()) - 1
            shift = starts[stretch] - joined_starts[stretch]
            yield match.start() + shift, match.end() + shift

    def hits(self, trigger: Trigger) -> list[tuple[int, int]]:
        found = self._hits.get(trigger)
        if found is None:
            if isinstance(trigger, frozenset):
                present = trigger & self.set_apart.vocabulary
                found = sorted(self.set_apart.occurrences(present)) if present else []
            elif len(self.text) > _SHORT and opens_with_digit(trigger):
                found = list(self._numeric_hits(trigger))
            else:
                found = [match.span() for match in trigger.finditer(self.lower)]
            self._hits[trigger] = found
        return found


class Recognizer(Protocol):
    """Anything that proposes findings. They may overlap."""

    def find(self, text: Text) -> Iterable[Finding]: ...
