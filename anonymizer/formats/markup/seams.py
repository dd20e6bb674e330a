"""Whether an inline tag stands between two values, or in the middle of one."""

import re
from collections.abc import Iterable
from itertools import accumulate

from anonymizer.formats.common.context import names_a_field, names_an_age
from anonymizer.formats.common.runs import Run, gap, parted, text_of

_REACH = 40
_SIBLINGS = re.compile(r"(?:</[^<>]*+>)++<[A-Za-z]")
# Word starts a new run wherever the typist paused.
_END_OF_WORD_RUN = re.compile(r"</(?:\w+:)?t>")
_NUMBER = re.compile(
    r"\d{3}[- ]\d\d[- ]\d{4}|\d{3}\)?[-. ]?\d{3}[-. ]\d{4}|\d{4}(?:[- ]\d{4}){3}|\d{5}-\d{4}|\d{3}-\d{4}"
    r"|\d{1,3}(?:\.\d{1,3}){3}|\d{4}[-/]\d\d[-/]\d\d|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)|\d{13,19}|\d{9,10}"
)
_OPEN_ADDRESS = re.compile(r"(?:@[\w-]*|(?://|www\.)\S*)\Z")


def parted_inline(runs: Iterable[Run], source: str) -> list[Run]:
    """As `parted`, and also where a number meets a word or another number: `<b>Age</b><i>94</i>`."""
    pieces = parted(runs)
    text, starts = text_of(pieces), [0, *accumulate(len(run.text) for run in pieces)]
    edges = set(starts)
    result: list[Run] = []
    for run, at in zip(pieces, starts, strict=False):
        last = result[-1] if result else None
        if last and last.end < run.start and not _END_OF_WORD_RUN.match(source, last.end):
            before, after = text[max(at - _REACH, 0) : at], text[at : at + _REACH]
            if numbers := before[-1].isdigit() and after[0].isdigit():
                apart = bool(_SIBLINGS.match(source, last.end)) and not (
                    _continues_number(last.text[-_REACH:], run.text) or _inside_number(text, at, edges)
                )
            else:
                apart = _word_meets_value(before, after)
            if apart and not _OPEN_ADDRESS.search(before) and not re.match(r"[\w.+-]*@", after):
                # A mere space may stand inside a phone number.
                result.append(gap(run.start, "; " if numbers else " "))
        result.append(run)
    return result


def _word_meets_value(before: str, after: str) -> bool:
    """Codes such as AB1234567 and ordinals such as 7th stay whole."""
    if before[-1].isdigit():
        return bool(re.match(r"[^\W\d_]{3}", after))
    word = re.search(r"[^\W\d_]{2,}\Z", before)
    if word is None:
        return False
    if after[0].isdigit():
        return word[0][-1].islower() or names_a_field(word[0]) or names_an_age(word[0])
    return after[0].isupper() and after[1:2].islower() and names_a_field(word[0])


def _continues_number(before: str, after: str) -> bool:
    """Plain digits that end a phrase and go on in the next element, or that have an element each."""
    in_phrase = re.search(r"\s\d+\Z", before) and re.match(r"\d++(?![-/.:]\d)", after)
    return bool(in_phrase) or len(before) == len(after) == 1


def _inside_number(text: str, at: int, edges: set[int]) -> bool:
    """Whether the digits on both sides have the shape of one identifier."""
    for start in range(max(at - _REACH // 2, 0), at):
        if start in edges or not text[start - 1].isdigit():
            number = _NUMBER.match(text, start)
            if number and (end := number.end()) > at and (end in edges or not text[end].isdigit()):
                return True
    return False
