"""Looks for a long list of phrases in a text, whatever their case, accents and separators."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache

from anonymizer.detect.ner.lexicon import fold
from anonymizer.detect.text import Text
from anonymizer.language import ENGLISH, Language
from anonymizer.language.cues import bundled_list as bundled_list

_TOKEN = re.compile(r"[^\W\d_]+|\d+")
# Next to a digit, separators do not count: 555-0100 is 5550100. Between letters they do: "is on" is not "Ison".
_IGNORED_GAP = re.compile(r"'|(?<=\d)[\W_]+|(?<![\W_])[\W_]+(?=\d)")
_GAP = re.compile(r"[\W_]+")
_LONGEST_GAP = 4
_END = "\0"


def phrase_key(phrase: str) -> str:
    folded = fold(phrase)
    return folded if folded.isalnum() else _GAP.sub(" ", _IGNORED_GAP.sub("", folded)).strip()


@cache
def region_keys(language: Language = ENGLISH) -> frozenset[str]:
    """The `phrase_key` of every country and state."""
    return frozenset(map(phrase_key, ENGLISH.listed("REGION") + language.listed("REGION")))


class Phrases:
    """One sorted list of strings serves as a trie, at a fraction of a trie's memory."""

    def __init__(self, entries: Iterable[tuple[str, str, str]]) -> None:
        """Each entry is a scope ("" for everywhere), a phrase, and a note to give back with each match."""
        self._entries = sorted(
            f"{scope}\1{key}{_END}{note}" for scope, phrase, note in entries if (key := phrase_key(phrase))
        )

    def __len__(self) -> int:
        return len(self._entries)

    def _first_from(self, prefix: str) -> str:
        index = bisect_left(self._entries, prefix)
        return self._entries[index] if index < len(self._entries) else ""

    def find(self, text: Text, scope: str = "") -> Iterator[tuple[int, int, str]]:
        """Yield the longest phrase at each word."""
        if not self._first_from(f"{scope}\1").startswith(f"{scope}\1"):
            return
        tokens = list(_TOKEN.finditer(text.text))
        for first, token in enumerate(tokens):
            key, best = f"{scope}\1", None
            for index in range(first, len(tokens)):
                current = tokens[index]
                if index > first:
                    previous = tokens[index - 1]
                    gap = text.text[previous.end() : current.start()]
                    if len(gap.strip()) > _LONGEST_GAP:
                        break
                    key += "" if gap == "'" or current[0].isdigit() or previous[0].isdigit() else " "
                key += fold(current[0])
                entry = self._first_from(key)
                if not entry.startswith(key):
                    break
                if entry[len(key)] == _END:
                    best = token.start(), current.end(), entry[len(key) + 1 :]
            if best:
                yield best
