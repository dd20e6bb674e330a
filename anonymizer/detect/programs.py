"""Knows the name of a program, package or function in code that was pasted into prose. A model takes it for a login."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from anonymizer.core.spans import Finding
from anonymizer.detect.ner.lexicon import FIRST_NAME, SURNAME, load_lexicon
from anonymizer.detect.text import LETTERS, Text
from anonymizer.language.cues import Cue

_LABELS = ("PERSON", "USERNAME", "ORGANIZATION", "LOCATION")
# With one capital, at its head, a word could be a surname wherever it stands: "Mr.Voss(45)".
_NAME = re.compile(r"(?![A-Z][a-z]+\Z)[A-Za-z][\w-]{1,40}")
_SURE = 0.9
_MOST_MENTIONS, _REACH = 30, 60
_LINE = r"(?:\A|\n)[ \t]*"
# What stands before and after a name where a language or a tool allows a program's, and no person's.
_PLACES = [
    (Cue(rf"(?:{before})\Z"), Cue(after))
    for before, after in (
        (rf"{_LINE}(?:>>> )?(?:from [\w.]+ )?import (?:\w+(?:, |\.))*", r"[.,;\r\n]| as |\Z"),
        (rf"{_LINE}(?:>>> )?from (?:\w+\.)*", r"(?:\.\w+)* import\b"),
        (r"\b(?:def|func|function|fn|class) |= (?:new )?", r"\("),
        (r"[\w)]\.", r"\((?![a-z ]++\))"),  # Not "dr.voss(cardiology)".
        (r"\W|\A", r"\(\)"),
        (rf"{_LINE}\$ (?:sudo )?", r"\s|\Z"),
        (
            r"\b(?:pip3?|pipx|npm|yarn|apt|apt-get|dnf|yum|brew|cargo|conda|gem) (?:install|add) (?:-\S+ )*",
            r"\s|\Z",
        ),
        # Four numbers after an at sign are a login's host.
        (r"\W|\A", r"(?:[=><~]=|@)v?\d+\.\d+(?:\.\d+)?+(?![\w-]*\.\w)"),
        (r"\b(?:see|see also) ", r"\([1358]\)"),  # A page of the manual.
        (r'"name": ?"', r'",\s*"version": ?"\d+\.\d'),
        (r'"\$ref": ?"[\w.]*#/(?:[\w$]+/)*', '"'),
        (r"""[\s"'`/]|\A""", r"\.(?:py|js|ts|rb|java|cpp|whl)\b(?!\.\w|@)"),
    )
]


def without_programs(text: Text, findings: Iterable[Finding]) -> Iterator[Finding]:
    """One such place settles each doubtful mention. A sure one goes, since people name programs after themselves."""
    settled: dict[str, bool] = {}
    for finding in findings:
        name = text.text[finding.start : finding.end]
        if finding.label in _LABELS and finding.score < _SURE and _NAME.fullmatch(name):
            if name not in settled:
                settled[name] = not _is_listed(name) and _names_a_program(text, name)
            if settled[name]:
                continue
        yield finding


def _is_listed(name: str) -> bool:
    entries = (load_lexicon()[part] for part in LETTERS.findall(name))
    return any(entry.lists & (FIRST_NAME | SURNAME) and entry.is_proper_name for entry in entries)


def _names_a_program(text: Text, name: str) -> bool:
    for start, _ in islice(text.occurrences(LETTERS.findall(name.lower())[:1]), _MOST_MENTIONS):
        if text.text.startswith(name, start):
            before, after = text.preceding(start, _REACH), text.following(start + len(name), _REACH)
            if any(closing.begins(after) and opening.ends(before) for opening, closing in _PLACES):
                return True
    return False
