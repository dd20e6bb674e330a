"""Keeps the free text of a row from repeating what was generalized in it."""

import re
from collections.abc import Iterator, Sequence

from anonymizer.core.documents import HandledSegment, Segment
from anonymizer.generalize.edits import between, edit, with_edits
from anonymizer.generalize.gender import neutralized
from anonymizer.generalize.ladders import ANY
from anonymizer.noise.words import STOP_WORDS

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_YEAR = re.compile(r"(?:1[89]|20)\d\d")
_SEX = re.compile(r"(?i)sex|gender")
# A dose or a reading that happens to equal the age is no echo of it.
_UNIT = re.compile(
    r"(?i)[/:]\d| ?(?:%|°|(?:[mµuk]?g|mcg|m?l|dl|[cm]m|mmol|mmhg|meq|i?u|units?|bpm|lbs?|min(?:ute)?s?|hours?|days?)\b)"
)
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()


def _spellings(value: str) -> Iterator[tuple[str, ...]]:
    tokens = tuple(_TOKEN.findall(value.casefold().removesuffix(".0")))
    # A column of "yes" and "no" must not turn "no fever" into its opposite.
    if any(token[0].isdecimal() or (len(token) > 1 and token not in STOP_WORDS) for token in tokens):
        yield tokens
    if len(tokens) == 2 and tokens[0].isdecimal() and tokens[1].isalpha():  # "41 years"
        yield (tokens := tokens[:1])
    yield from ((token,) for token in tokens if _YEAR.fullmatch(token))
    if len(tokens) == 1 and tokens[0].isdecimal() and len(tokens[0]) == 2:
        tens, ones = divmod(int(tokens[0]), 10)
        yield (_SMALL[tens * 10 + ones],) if tens < 2 else (_TENS[tens - 2], _SMALL[ones])[: 1 + bool(ones)]


class Echoes:
    def __init__(self, changed: Sequence[tuple[Segment, str]]) -> None:
        self._covers = {
            spelling: f"[{new or ANY}]"
            for cell, new in changed
            for spelling in _spellings(cell.text.strip())
            if spelling != (new,)
        }
        self._lengths = sorted(set(map(len, self._covers)), reverse=True)
        self._hides_sex = any(_SEX.search(cell.field or "") for cell, _ in changed)

    def hide(self, result: HandledSegment) -> HandledSegment:
        text, added = result.text, []
        for start, end in between(text, result.edits):
            tokens = list(_TOKEN.finditer(text, start, end))
            words, reached = [token[0].casefold() for token in tokens], start
            for n, token in enumerate(tokens):
                for length in self._lengths if token.start() >= reached else ():
                    new = n + length <= len(words) and self._covers.get(tuple(words[n : n + length]))
                    if new and not _is_reading(text, token.start(), last := tokens[n + length - 1].end()):
                        added.append(edit(token.start(), reached := last, new, "QUASI_IDENTIFIER"))
                        break
        result = with_edits(result, added)
        return neutralized(result) if self._hides_sex else result


def _is_reading(text: str, start: int, end: int) -> bool:
    before = text[max(start - 2, 0) : start]
    return text[start].isdigit() and bool(_UNIT.match(text, end) or re.search(r"\d[/:]$|[^\W\d]$", before))
