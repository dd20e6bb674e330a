"""Finds a vault's tags and fakes inside new text."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from anonymizer.policy.actions import action_named
from anonymizer.replace.people import name_tokens, name_words
from anonymizer.replace.tags import canonical
from anonymizer.replace.words import cased_like, plain

_TOKEN = re.compile(r"[^\W_]+")
_DATE_GOES_ON = re.compile(r"[/.-]\d\d?(?:\d\d)?(?![\d/.-]\d)|(?:,| de)? (?:19|20)\d\d(?![\d/-])")
_DATE_MAY_GO_ON, _AFTER_DATE = re.compile(r"[/.-][\d/.-]*|(?:,| de?)?(?: \d*)?"), 9
_DAY_BEFORE = re.compile(r"(?<![\d/:-])\d\d?(?:st|nd|rd|th|\.)?(?: of| de)?[ /-]\Z")
_NUMBER_BEFORE = re.compile(r"\d[/.]\Z")
# New text is full of short numbers that stand for themselves, such as 12 or 3/6.
_LEAST_CHARACTERS = 4


class _Original(NamedTuple):
    text: str
    label: str
    written: str  # The replacement, in the case that the output had.
    is_tag: bool


def _is_fake_date(original: _Original) -> bool:
    return original.label == "DATE_TIME" and not original.is_tag


def _lower(text: str) -> str:
    """One character for one, so that positions hold."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def _name_forms(fake: str, real: str) -> Iterator[tuple[str, str]]:
    """What else a writer may call Tina Roe: Tina, Roe, T. Roe, and Tina R."""
    fakes, reals = ([token[0] for token in name_tokens(name)] for name in (fake, real))
    pairs = list(zip(fakes, reals, strict=True)) if len(fakes) == len(reals) <= 6 else []
    for part, real_part in (pair for pair in pairs if len(pair[0]) > 1):
        yield part, real_part
        for other, real_other in (pair for pair in pairs if pair[0] != part):
            # Without its full stop, A or I is more likely a word.
            for gap in (". ",) if other[0] in "AaIi" else (". ", " "):
                yield f"{other[0]}{gap}{part}", f"{real_other[0]}{gap}{real_part}"
            yield f"{part} {other[0]}.", f"{real_part} {real_other[0]}."


def _fullest(originals: Iterable[_Original]) -> _Original:
    def merit(original: _Original) -> tuple[int, bool, bool, str]:
        text = original.text
        words = sum(len(word) > 1 for word in name_words(text)) if original.label == "PERSON" else 0
        return words, not text.isupper() and not text.islower(), "," not in text, text

    return max(originals, key=merit)


def _is_one_thing(originals: Sequence[_Original]) -> bool:
    if not all(original.is_tag for original in originals):
        return len({plain(original.text) for original in originals}) == 1
    if originals[0].label != "PERSON":
        return len({canonical(original.label, original.text) for original in originals}) == 1
    # John A. Smith and John B. Smith, met in two documents, share a tag.
    names = [name_words(original.text) for original in originals]
    full = [words for words in names if sum(len(word) > 1 for word in words) > 1]
    return len({frozenset(word for word in words if len(word) == 1) for words in full} - {frozenset()}) <= 1


class Forms:
    def __init__(self, entries: Iterable[Sequence[str]]) -> None:
        self._originals: dict[str, set[_Original]] = defaultdict(set)
        # Under a form's first token: how far before that token it starts, and its length.
        self._shapes: dict[str, set[tuple[int, int]]] = defaultdict(set)
        self._chosen: dict[str, str | None] = {}
        for action, label, replacement, original in entries:
            is_tag = action_named(action).looks == "tag"
            forms = [(replacement, original)]
            if is_tag:
                # File names drop the brackets, and so do models, whose Markdown may escape the underscores.
                bare = replacement[1:-1]
                forms += [(bare, original), (bare.replace("_", "\\_"), original)]
            elif label == "PERSON":
                forms += _name_forms(replacement, original)
            for written, text in forms:
                if first := _TOKEN.search(form := _lower(written)):
                    self._originals[form].add(_Original(text, label, written, is_tag))
                    self._shapes[first[0]].add((first.start(), len(form)))

    def find(self, text: str) -> Iterator[tuple[int, int, str | None]]:
        """The longest form at each place, with its original, or None if it is ambiguous."""
        lower, position = _lower(text), 0
        for token in _TOKEN.finditer(lower):
            for lead, length in sorted(self._shapes.get(token[0], ()), key=lambda shape: -shape[1]):
                start = token.start() - lead
                end = start + length
                is_whole = end <= len(text) and not (
                    lower[end - 1].isalnum() and lower[end : end + 1].isalnum()
                )
                if start >= position and is_whole and lower[start:end] in self._originals:
                    if (written := text[start:end]) not in self._chosen:
                        self._chosen[written] = self._original(written)
                    yield (
                        start,
                        end,
                        None if self._is_part_of_date(lower, start, end) else self._chosen[written],
                    )
                    position = end
                    break

    def original_of_tag(self, tag: str) -> str | None:
        return self._original(tag) if _lower(tag) in self._originals else None

    def holds(self, tag: str) -> bool:
        return _lower(tag) in self._originals

    @cached_property
    def _in_order(self) -> list[str]:
        return sorted(self._originals)

    @cached_property
    def _longest(self) -> int:
        return max(map(len, self._originals), default=0) + _AFTER_DATE

    def settled(self, text: str, first: int) -> int:
        """Up to where, from `first` on, more text could change nothing that is found."""
        lower = _lower(text)
        for start in range(max(first, len(text) - self._longest), len(text)):
            if start and lower[start - 1 : start + 1].isalnum():
                continue
            rest = lower[start:]
            index = bisect_left(self._in_order, rest)
            # A form that ends in a letter or a digit may yet turn out to begin a longer word.
            for form in self._in_order[index : index + 2]:
                if form.startswith(rest) and (form != rest or form[-1].isalnum()):
                    return start
            for end in range(max(1, len(rest) - _AFTER_DATE), len(rest)):
                originals = self._originals.get(rest[:end], ())
                if _DATE_MAY_GO_ON.fullmatch(rest, end) and any(map(_is_fake_date, originals)):
                    return start
        return len(text)

    def _is_part_of_date(self, lower: str, start: int, end: int) -> bool:
        """Restoring only the "May 2019" of "22 May 2019" would make a date that is neither fake nor true."""
        return next(iter(self._originals[lower[start:end]])).label == "DATE_TIME" and bool(
            _DATE_GOES_ON.match(lower, end)
            or (_DAY_BEFORE if lower[start].isalpha() else _NUMBER_BEFORE).search(
                lower, max(0, start - 10), start
            )
        )

    def _original(self, written: str) -> str | None:
        originals = list(self._originals[_lower(written)])
        least = _LEAST_CHARACTERS - (originals[0].label == "PERSON")
        if (written.isascii() and len(plain(written)) < least) or not _is_one_thing(originals):
            return None
        best = _fullest([original for original in originals if original.written == written] or originals)
        if best.is_tag or best.written == written:
            return best.text
        return cased_like(
            written, best.text.title() if best.text.isupper() or best.text.islower() else best.text
        )
