"""Knows the name of a program, package or function in code that was pasted into prose. A model takes it for a login."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from anonymizer.core.spans import Finding
from anonymizer.detect.ner.lexicon import FIRST_NAME, SURNAME, load_lexicon
from anonymizer.detect.text import LETTERS, Text
from anonymizer.language.cues import Cue

_LABELS = ("PERSON", "USERNAME", "ORGANIZATION", "LOCATION")
_NAME = re.compile(r"[A-Za-z][\w-]{1,40}")
_MOST_MENTIONS, _REACH = 30, 60
_LINE = r"(?:\A|\n)[ \t]*"
# What stands before and after a name where a language or a tool allows a program's, and no person's.
_PLACES = [
    (Cue(rf"(?:{before})\Z"), Cue(after))
    for before, after in (
        (rf"{_LINE}(?:>>> )?(?:from [\w.]+ )?import (?:\w+(?:, |\.))*", r"[.,;\r\n]| as |\Z"),
        (r"\bfrom (?:\w+\.)*", r"(?:\.\w+)* import\b"),
        (r"\b(?:def|func|function|fn|class) |= (?:new )?", r"\("),
        (r"[\w)]\.", r"\((?![a-z ]++\))"),  # Not "Dr.Voss(cardiology)".
        (r"\W|\A", r"\(\)"),
        (rf"{_LINE}\$ (?:sudo )?", r"\s|\Z"),
        (
            r"\b(?:pip3?|pipx|npm|yarn|apt|apt-get|dnf|yum|brew|cargo|conda|gem) (?:install|add) (?:-\S+ )*",
            r"\s|\Z",
        ),
        # Four numbers after an at sign are a login's host.
        (r"\W|\A", r"(?:[=><~]=|@)v?\d+\.\d+(?:\.\d+)?+(?![\w-]*\.\w)"),
        (r'"name": ?"', r'",\s*"version": ?"\d+\.\d'),
        (r'"\$ref": ?"[\w.]*#/(?:[\w$]+/)*', '"'),
        (r"""[\s"'`/]|\A""", r"\.(?:py|js|ts|rb|java|cpp|whl)\b(?!\.\w|@)"),
    )
]
_MANUAL = re.compile(r"\([1358]\)")


def without_programs(text: Text, findings: Iterable[Finding]) -> Iterator[Finding]:
    """One such place settles every mention, since hiding the others would hide nothing."""
    settled: dict[str, bool] = {}
    for finding in findings:
        if finding.label in _LABELS and _NAME.fullmatch(text.text, finding.start, finding.end):
            name = text.lower[finding.start : finding.end]
            if name not in settled:
                settled[name] = not _is_listed(name) and _names_a_program(text, name)
            if settled[name]:
                continue
        yield finding


def _is_listed(name: str) -> bool:
    entries = (load_lexicon()[part] for part in LETTERS.findall(name))
    return any(entry.lists & (FIRST_NAME | SURNAME) and entry.is_proper_name for entry in entries)


def _names_a_program(text: Text, name: str) -> bool:
    for start, _ in islice(text.occurrences(LETTERS.findall(name)[:1]), _MOST_MENTIONS):
        if not text.lower.startswith(name, start):
            continue
        end = start + len(name)
        before, after = text.preceding(start, _REACH), text.following(end, _REACH)
        if (text.text[start].islower() and _MANUAL.match(after)) or any(
            closing.begins(after) and opening.ends(before) for opening, closing in _PLACES
        ):
            return True
    return False
