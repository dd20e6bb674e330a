"""Varies the ordinary words of a template.

A template is read many times, and its identifiers are the only words that change. Left at that, the model
learns that whatever it has not seen before is an identifier.
"""

import random
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from pathlib import Path

from anonymizer.detect.ner.lexicon import Entry, load_lexicon
from anonymizer.detect.resolve import coverage
from anonymizer.train.examples import LabelledText

_WORD_OR_NUMBER = re.compile(r"\b(?:[^\W\d_]{4,}|\d{2,})\b")
_TYPO_SHARE, _DIGIT_SHARE = 0.015, 0.3

Change = tuple[int, int, LabelledText]


def _is_plain(entry: Entry) -> bool:
    return 0 < entry.casing <= 3 or (entry.casing in (4, 5) and not entry.lists)


class Variation(ABC):
    swap_share = 0.1

    def __init__(self, generator: random.Random) -> None:
        self._random = generator

    def changes(self, document: LabelledText) -> list[Change]:
        spans = [span[:2] for span in document.spans + document.open_spans]
        labelled = coverage(len(document.text), spans)
        return [
            (*match.span(), LabelledText(new, []))
            for match in _WORD_OR_NUMBER.finditer(document.text)
            if labelled.find(1, *match.span()) < 0 and (new := self._varied(match[0]))
        ]

    def _varied(self, word: str) -> str | None:
        roll = self._random.random()
        if word.isdigit():
            kept = 2 if len(word) == 4 else 1
            return (
                word[:kept] + "".join(self._random.choices("0123456789", k=len(word) - kept))
                if roll < _DIGIT_SHARE
                else None
            )
        if roll > self.swap_share + _TYPO_SHARE or not self._is_ordinary(word):
            return None
        if roll < _TYPO_SHARE:
            n = self._random.randrange(1, len(word) - 1)
            return word[:n] + self._random.choice(["", word[n] * 2, word[n + 1] + word[n]]) + word[n + 1 :]
        if not (alike := self._alike(word)):
            return None
        new = alike[int(len(alike) * self._random.random() ** 2)]
        return new.upper() if word.isupper() else new.title() if word[0].isupper() else new

    @abstractmethod
    def _is_ordinary(self, word: str) -> bool: ...

    @abstractmethod
    def _alike(self, word: str) -> list[str]:
        """What may stand in its place, in lower case, the most frequent first."""


class EnglishVariation(Variation):
    def __init__(self, words_file: Path, generator: random.Random) -> None:
        super().__init__(generator)
        self._lexicon = load_lexicon()
        self._plain: dict[int, list[str]] = defaultdict(list)
        self.unlisted: dict[int, list[str]] = defaultdict(list)
        for word in words_file.read_text(encoding="utf-8").split():
            entry = self._lexicon[word]
            if len(word) > 3 and not entry.lists:
                self.unlisted[entry.cluster].append(word)
                if _is_plain(entry):
                    self._plain[entry.cluster].append(word)

    def _is_ordinary(self, word: str) -> bool:
        return _is_plain(self._lexicon[word])

    def _alike(self, word: str) -> list[str]:
        entry = self._lexicon[word]
        # Words such as "with" and "from" are the cues that the model must keep.
        return self._plain[entry.cluster] if entry.rarity >= 9 else []
