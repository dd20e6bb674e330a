"""Identifiers as OCR leaves them: with letters for digits, or without the spaces around them."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from anonymizer.core.spans import Finding
from anonymizer.detect.ner.lexicon import FIRST_NAME, SURNAME, load_lexicon
from anonymizer.detect.rules import rules_for
from anonymizer.detect.text import Text

_AS_DIGITS = str.maketrans("OlISB", "01158")
_GROUP = r"[\dOlI](?:[\dOlI]|[SB](?=\d)){0,15}+"
_DIGITS_AND_TWINS = re.compile(rf"(?<![^\W_]){_GROUP}(?:[ /.-]{_GROUP}){{0,5}}(?![^\W_])")
_TWIN_BY_DIGIT = re.compile(r"\d(?:[OlI]|(?<=[OlI]\d)|[SB]\d)")
_DIAGNOSIS_CODES = re.compile(r"(?:[OI]\d\d(?:\.\d+)?[ /-]?)+")
_CAPITAL_WITHIN = re.compile(r"[A-Z](?<=[a-z][A-Z])(?=[a-z]{2})")
_PART = re.compile(r"[A-Z]?[a-z]+")
_LETTERS_BEFORE = re.compile(r"[A-Za-z]*\Z")
_RUN = re.compile(r"[A-Za-z]+")
_CONTEXT, _LONGEST_RUN, _COMMON = 48, 60, 13


def find_misread(text: Text) -> Iterator[Finding]:
    if _TWIN_BY_DIGIT.search(text.text):
        yield from _misread_numbers(text)
    end = 0
    for capital in _CAPITAL_WITHIN.finditer(text.text):
        if capital.start() < end:
            continue
        start = capital.start() - len(
            _LETTERS_BEFORE.findall(text.preceding(capital.start(), _LONGEST_RUN))[0]
        )
        end = next(_RUN.finditer(text.text, start)).end()
        if end - start < _LONGEST_RUN:
            yield from _glued(text, list(_PART.finditer(text.text, start, end)))


def _reread(text: Text, start: int, end: int, mended: str) -> Iterable[Finding]:
    """What the rules find at `start:end` once it reads as `mended`, which is as long."""
    low = max(0, start - _CONTEXT)
    near = Text(text.text[low:start] + mended + text.text[end : end + _CONTEXT], language=text.language)
    return (
        Finding(low + found.start, low + found.end, found.label, found.score, f"{found.rule}-misread")
        for rule in rules_for(text.language)
        for found in rule.find(near)
        if low + found.start < end and start < low + found.end
    )


def _misread_numbers(text: Text) -> Iterator[Finding]:
    for number in _DIGITS_AND_TWINS.finditer(text.text):
        value = number[0]
        is_misread = len(value) > 3 and sum(map(str.isdigit, value)) > 1 and _TWIN_BY_DIGIT.search(value)
        if is_misread and not _DIAGNOSIS_CODES.fullmatch(value):
            yield from _reread(text, *number.span(), value.translate(_AS_DIGITS))


def _is_name(word: str, kinds: int) -> bool:
    entry = load_lexicon()[word]
    return len(word) > 2 and entry.is_proper_name and bool(entry.lists & kinds)


def _is_common_words(letters: str, most: int = 3) -> bool:
    return not letters or any(
        0 < load_lexicon()[letters[:cut]].rarity <= _COMMON and _is_common_words(letters[cut:], most - 1)
        for cut in range(2, min(len(letters), 14) + 1)
        if most
    )


def _glued(text: Text, parts: list[re.Match[str]]) -> Iterator[Finding]:
    """Names in camel case are mostly code, so a surname must follow a title or a first name."""
    for before, part in pairwise(parts):
        word, (start, end) = part[0], part.span()
        if word.lower() in text.language.months and before[0] in text.language.common_words:
            # Read with a space for the letter before it.
            yield from (f for f in _reread(text, start - 1, end, f" {word}") if f.start >= start)
        # Longer titles, such as Doctor and Officer, are words of code as well.
        is_titled = len(before[0]) <= 4 and before[0].lower() in text.language.titles
        if is_titled or (before[0].istitle() and _is_name(before[0], FIRST_NAME)):
            cuts = (n for n in range(len(word), 2, -1) if _is_name(word[:n], SURNAME | FIRST_NAME))
            length = next((n for n in cuts if _is_common_words(word[n:])), 0)
            if not length and is_titled and len(word) > 4 and load_lexicon()[word].is_proper_name:
                length = len(word)
            if length:
                yield Finding(
                    start if is_titled else before.start(), start + length, "PERSON", 0.7, "name-glued"
                )
