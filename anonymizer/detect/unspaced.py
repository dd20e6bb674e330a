"""Cuts a model's findings loose from Chinese, Japanese, Korean or Thai text, where its "word" is a whole clause."""

import re
from collections.abc import Iterable, Iterator

from anonymizer.core.spans import Finding
from anonymizer.detect.text import UNSPACED, UNSPACED_LETTER, Text
from anonymizer.language.cues import Cue

_SPACED_PART = Cue(f"[^{UNSPACED}]+")
_DATE_PART = Cue(rf"(?:[^{UNSPACED}]|(?<=\d)[年月日号년월일])+")
_LATIN_OR_DIGIT = re.compile("[A-Za-z0-9]")
_JOINED = Cue(f"[A-Za-z0-9{UNSPACED}]")
_NAMES = ("PERSON", "LOCATION", "ORGANIZATION", "USERNAME")
_WORDED = (*_NAMES, "ADDRESS", "SECRET")


def without_clauses(text: Text, findings: Iterable[Finding], ruled: bytearray) -> Iterator[Finding]:
    """A name may be written in these scripts, and an address or a password may mix them with digits."""
    for finding in findings:
        span = finding.start, finding.end
        if text.text[finding.start : finding.end].isascii():
            yield finding
            continue
        is_mixed = UNSPACED_LETTER.regex.search(text.text, *span) and _LATIN_OR_DIGIT.search(text.text, *span)
        is_whole = not is_mixed or (finding.label in _WORDED and not _is_around_ruled(text, finding, ruled))
        if is_whole and not _is_blind_guess(text, finding):
            yield finding
        else:
            parts = _DATE_PART if finding.label == "DATE_TIME" else _SPACED_PART
            yield from (finding.at(*part.span()) for part in parts.regex.finditer(text.text, *span))


def _is_blind_guess(text: Text, finding: Finding) -> bool:
    """Our own models have no piece for these letters. Only where they stand apart may they be a name."""
    if finding.rule != "model" or finding.label not in _NAMES:
        return False
    start, end = finding.start, finding.end
    beside = text.text[max(0, start - 1) : start] + text.text[end : end + 1]
    return bool(
        UNSPACED_LETTER.regex.search(text.text, start, end)
        and (_JOINED.regex.search(beside) or re.search(r"\d{4}", text.text[start:end]))
    )


def _is_around_ruled(text: Text, finding: Finding, ruled: bytearray) -> bool:
    """Whether the rules explain all its digits, so that the model only saw them too. An address holds more."""
    latin = _LATIN_OR_DIGIT.finditer(text.text, finding.start, finding.end)
    return finding.label != "ADDRESS" and all(ruled[each.start()] for each in latin)
