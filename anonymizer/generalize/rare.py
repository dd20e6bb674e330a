"""Counts how many subjects use each word, and gives the rare ones a broader term or a tag."""

import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from anonymizer.core.documents import Handled, HandledSegment, Notice
from anonymizer.core.encoding import read_settings_file
from anonymizer.core.errors import AnonymizerError
from anonymizer.generalize.edits import Span, between, edit, is_prose, with_edits
from anonymizer.noise.vocabulary import bundled_vocabulary
from anonymizer.noise.words import STOP_WORDS, WORD, normalize
from anonymizer.replace.words import cased_like

# A rare compound can be made of common words, as "twenty-seven" is.
_COMPOUND = re.compile(f"{WORD.pattern}(?:[-\u2010\u2011]{WORD.pattern})*")
_VERSION = 1
_HEAD = re.compile(r"# anonymizer word list, version (\d+), k = (\d+)")
_MOST_HELD = 500_000
# High in WordNet a mother is an "object", and by a wrong sense a heart is a "suspicion". A tag misleads less.
_LEAST_LIKENESS = 0.55
_BROADER = Notice("rare words that gave way to a broader term", counted=True)
_TAGGED = Notice("rare words that gave way to a tag", counted=True)


def _words(text: str, taken: Iterable[Span]) -> Iterator[tuple[re.Match[str], str]]:
    """Stop words always stay, since a sentence that loses its "not" says the opposite."""
    for start, end in between(text, taken):
        for match in _COMPOUND.finditer(text, start, end):
            if (word := normalize(match[0])) not in STOP_WORDS:
                yield match, word.removesuffix("'s")


@dataclass(frozen=True, repr=False)
class CommonWords:
    words: frozenset[str]
    k: int

    @classmethod
    def read(cls, path: Path, k: int) -> "CommonWords":
        head, *words = read_settings_file(path, "--word-list").splitlines() or [""]
        if not (found := _HEAD.fullmatch(head.strip())):
            raise AnonymizerError("--word-list exists, and is no list that --rare saved; choose another path")
        if int(found[1]) != _VERSION:
            raise AnonymizerError("--word-list was saved by a later release; upgrade anonymizer")
        if int(found[2]) != k:
            raise AnonymizerError(f"--word-list was saved with --rare {found[2]}; give that, or another path")
        return cls(frozenset(normalize(word.strip()) for word in words), k)

    def saved(self) -> bytes:
        lines = [f"# anonymizer word list, version {_VERSION}, k = {self.k}", *sorted(self.words), ""]
        return "\n".join(lines).encode()

    def rewrite(self, handled: Handled) -> Handled:
        notices = list(handled.notices)
        results = {
            s: self._edited(own, notices) if is_prose(s) else own for s, own in handled.results.items()
        }
        return replace(handled, results=results, notices=tuple(notices))

    def _edited(self, result: HandledSegment, notices: list[Notice]) -> HandledSegment:
        added = []
        for match, word in _words(result.text, result.edits):
            if word in self.words:
                continue
            terms = _broader_terms(word) if result.language_at(match.start()) == "en" else ()
            broader = next((term for term in terms if term in self.words), None)
            notices.append(_BROADER if broader else _TAGGED)
            tag = "[NUMBER]" if word[:1].isdigit() else "[WORD]"
            new = cased_like(match[0], broader.capitalize()) if broader else tag
            added.append(edit(*match.span(), new, "RARE_WORD"))
        return with_edits(result, added)


@lru_cache(50_000)
def _broader_terms(word: str) -> tuple[str, ...]:
    """The terms above a word, nearest first, whose vectors are still like its own."""
    vocabulary = bundled_vocabulary()
    assert vocabulary.broader is not None
    rows = vocabulary.look_up([word]).tolist()
    while (above := int(vocabulary.broader[rows[-1]])) not in (*rows, vocabulary.unknown):
        rows.append(above)
    vectors = vocabulary.vectors[rows]
    lengths = np.linalg.norm(vectors, axis=1)
    is_like = vectors @ vectors[0] >= _LEAST_LIKENESS * lengths * lengths[0]
    return tuple(vocabulary.words[row] for row, like in zip(rows[1:], is_like[1:], strict=True) if like)


class WordCounter:
    """When it is full it forgets the words with the fewest users, so a count is never too high."""

    def __init__(self, k: int, most_held: int = _MOST_HELD) -> None:
        self._k, self._most_held, self._held = k, most_held, 0
        self._common: set[str] = set()
        self._users: dict[str, set[Hashable]] = {}
        self._subjects: set[Hashable] = set()
        self.has_forgotten = False

    def add(self, handled: Handled, subject: Hashable) -> None:
        texts = (result for result in handled if is_prose(result.segment))
        words = {word for result in texts for _, word in _words(result.text, result.findings)}
        if words and len(self._subjects) < self._k:
            self._subjects.add(subject)
        for word in words - self._common:
            users = self._users.setdefault(word, set())
            self._held += subject not in users
            users.add(subject)
            if len(users) >= self._k:
                self._held -= len(self._users.pop(word))
                if len(self._common) < self._most_held:
                    self._common.add(word)
        fewest = 1
        while self._held > (self._most_held if fewest == 1 else self._most_held // 2):
            self._users = {word: users for word, users in self._users.items() if len(users) > fewest}
            self._held, self.has_forgotten = sum(map(len, self._users.values())), True
            fewest *= 2

    def common_words(self) -> CommonWords:
        if len(self._subjects) < self._k:
            raise AnonymizerError(
                "fewer subjects or documents than --rare hold any text, so every word would go; "
                "lower it, or give a --word-list from a larger run"
            )
        return CommonWords(frozenset(self._common), self._k)
