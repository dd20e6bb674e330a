"""A normalized text with the indexes that detectors share, each built when first needed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Protocol

from anonymizer.core.spans import Finding

LETTERS = re.compile(r"[^\W\d_]+")
WORD = re.compile(r"[^\W_]+")

# Either lower-case words, or a pattern to search the lower-cased text for.
Trigger = frozenset[str] | re.Pattern[str]

# Searching the text once for each word is faster than indexing it, up to about this many words.
_FEW_WORDS = 150


class Text:
    def __init__(self, text: str, subject: str | None = None) -> None:
        self.text = text
        self.subject = subject
        # The dotted capital I is the one letter that grows in lower case, which would shift every offset.
        self.lower = text.replace("İ", "i").lower()
        self._hits: dict[Trigger, list[tuple[int, int]]] = {}
        self._searches = 0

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

    def hits(self, trigger: Trigger) -> list[tuple[int, int]]:
        found = self._hits.get(trigger)
        if found is None:
            if isinstance(trigger, frozenset):
                present = trigger & self.vocabulary
                found = sorted(self.occurrences(present)) if present else []
            else:
                found = [match.span() for match in trigger.finditer(self.lower)]
            self._hits[trigger] = found
        return found

    def preceding(self, position: int, length: int = 40) -> str:
        """The lower-cased text just before a position."""
        return self.lower[max(0, position - length) : position]

    def following(self, position: int, length: int = 40) -> str:
        return self.lower[position : position + length]


class Recognizer(Protocol):
    """Anything that proposes findings. They may overlap."""

    def find(self, text: Text) -> Iterable[Finding]: ...
