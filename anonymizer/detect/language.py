"""Chooses the language of each stretch of a document. Short or doubtful text follows what is around it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from anonymizer.core.documents import Stretch
from anonymizer.detect.text import Text
from anonymizer.language.evidence import BUNDLED, OTHER_SCRIPT, SCRIPTS, WEIGHT, Evidence, markers, weigh

# The evidence that a document needs to leave English, and that a text pays for each change of language.
_TO_LEAD, _TO_CHANGE = 2.0, 3.0
# A language that no bundled model reads fails a check, so it needs more. Another script is evidence enough.
_SURCHARGE = 3.5
_DISCOUNT_AT_BLANK_LINE = 0.5
# Each word speaks a little for the usual language, so that stray words in a long text do not add up.
_HABIT = 0.25
_SENTENCE_END = re.compile(r"(?:[\r\n。！？]|[.!?](?<=[^\W\dA-Z]{4}[.!?])\s)\s*+")
_NEAR = 60
_CELL_SAMPLE = 200


class _Sentence(NamedTuple):
    start: int
    evidence: Evidence
    opens_paragraph: bool


def may_be_foreign(text: Text) -> bool:
    """A quick look, which nearly all English passes."""
    source = text.text
    if not source.isascii() and OTHER_SCRIPT.regex.search(source):
        return True
    found = markers() & text.vocabulary
    if not found or len(source) <= _NEAR:
        return bool(found) and len(text.vocabulary) > 1  # A lone "de" or "con" is more often a code.
    pairs = pairwise(sorted(text.occurrences(found)))
    return any(
        second - end < _NEAR and _leans_abroad(source, start, second_end)
        for (start, end), (second, second_end) in pairs
    )


def _leans_abroad(text: str, start: int, end: int) -> bool:
    """Whether the words from one marker to the next, with the rest of their sentence, favour another language."""
    before = _SENTENCE_END.split(text[max(0, start - _NEAR) : start])[-1]
    evidence = weigh(before + text[start:end] + _SENTENCE_END.split(text[end : end + _NEAR])[0], set())
    english = _score(evidence, "en", "en")
    return any(score > english + 1 for code, score in evidence.items() if code != WEIGHT)


def language_of(texts: Iterable[str]) -> str:
    """The language that most of these texts are in."""
    joined = "\n".join(texts)
    return _leader(_sentences(joined, set()), "en") if may_be_foreign(Text(joined)) else "en"


def column_language(cells: Iterable[str]) -> str | None:
    """None for English, in which case each cell follows its own record."""
    code = language_of(cell[:_CELL_SAMPLE] for cell in dict.fromkeys(cells))
    return None if code == "en" else code


def choose(texts: Sequence[str], columns: Sequence[str | None], before: str) -> list[tuple[Stretch, ...]]:
    """Cut up the texts of one document, given the language of each one's column and of the text before."""
    earlier: set[str] = set()
    sentences = [_sentences(text, earlier) for text in texts]
    usual = _leader((sentence for own in sentences for sentence in own), before)
    return [
        _stretches(own, len(text), _leader(own, column) if column else usual)
        for text, own, column in zip(texts, sentences, columns, strict=True)
    ]


def commonest(stretches: Iterable[Stretch]) -> str:
    lengths = Counter[str]()
    for start, end, code in stretches:
        lengths[code] += end - start
    return max(lengths, key=lengths.__getitem__, default="en")


def _sentences(text: str, earlier: set[str]) -> list[_Sentence]:
    sentences, start, opens_paragraph = [], 0, False
    for gap in _SENTENCE_END.finditer(text):
        sentences.append(_Sentence(start, weigh(text[start : gap.end()], earlier), opens_paragraph))
        start, opens_paragraph = gap.end(), gap[0].count("\n") > 1
    if start < len(text):
        sentences.append(_Sentence(start, weigh(text[start:], earlier), opens_paragraph))
    return sentences


def _score(evidence: Evidence, code: str, usual: str) -> float:
    return evidence.get(code, 0) + (evidence[WEIGHT] * _HABIT if code == usual else 0)


def _surcharge(code: str) -> float:
    return 0 if code in BUNDLED or code in SCRIPTS else _SURCHARGE


def _leader(sentences: Iterable[_Sentence], before: str) -> str:
    total = {WEIGHT: 0.0}
    for sentence in sentences:
        for code, score in sentence.evidence.items():
            total[code] = total.get(code, 0) + score
    margins = {before: _score(total, before, before) + _TO_LEAD}
    margins |= {code: total[code] - _surcharge(code) for code in total if code not in (WEIGHT, before)}
    return max(margins, key=margins.__getitem__)


def _stretches(sentences: Sequence[_Sentence], length: int, usual: str) -> tuple[Stretch, ...]:
    """The likeliest run of languages that starts and ends in the usual one (Viterbi)."""
    rivals = {
        code
        for _, evidence, _ in sentences
        for code, score in evidence.items()
        if code != WEIGHT and score > _score(evidence, usual, usual) + 1
    }
    if not rivals:
        return (Stretch(0, length, usual),)
    codes = [usual, *sorted(rivals)]
    tolls = [0, *map(_surcharge, codes[1:])]
    totals = [0.0] + [float("-inf")] * len(rivals)
    origins = []
    for _, evidence, opens_paragraph in [*sentences, _Sentence(length, {WEIGHT: 0}, False)]:
        best = max(range(len(codes)), key=totals.__getitem__)
        changed = totals[best] - _TO_CHANGE + opens_paragraph * _DISCOUNT_AT_BLANK_LINE
        # A tie goes to the later change, which leaves a signature with the message above it.
        origins.append(
            [
                best if changed - toll >= total else n
                for n, (total, toll) in enumerate(zip(totals, tolls, strict=True))
            ]
        )
        totals = [
            max(total, changed - toll) + _score(evidence, code, usual)
            for code, total, toll in zip(codes, totals, tolls, strict=True)
        ]
    stretches, state, end = [], origins.pop()[0], length
    for sentence, origin in zip(reversed(sentences), reversed(origins), strict=True):
        if origin[state] != state or sentence.start == 0:
            stretches.append(Stretch(sentence.start, end, codes[state]))
            state, end = origin[state], sentence.start
    return tuple(reversed(stretches))
