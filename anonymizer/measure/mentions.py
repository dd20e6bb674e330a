"""When a mention counts as hidden. `evaluate` and `canary` share this, so their figures can be compared."""

import re
from functools import cache

from anonymizer.core.spans import Finding
from anonymizer.engine.pipeline import Pipeline
from anonymizer.engine.texts import handle_text
from anonymizer.language import LANGUAGES, language_for
from anonymizer.language.calendars import CALENDARS
from anonymizer.language.cues import Words, words

WORD = re.compile(r"[^\W_]+")
_YEAR = re.compile(r"1\d{3}|20\d\d")
_TITLES = words("dr dra judge justice lady lord miss mr mrs ms mx prof professor sir sr sra")
_AFTER_NAMES = words("and esq jr md phd qc")
_LINKING = words("at de del for in of on s the to y")
_KINDS_OF_BODY = words(
    """center centre city clinic co college company corp corporation council county court department district
    general group health healthcare hospital inc institute llc ltd medical ministry office plc police prison
    regional school university"""
)
_ADDRESS_PARTS = words("apt ave avenue box po rd road st street suite unit")
_TIMES = words("am pm mon monday tue tuesday wed wednesday thu thursday fri friday sat saturday sun sunday")
_PREFIXES = words("http https id mrn no www")
# Hiding or keeping one of these alone neither protects anyone nor harms the text much.
GENERIC = _TITLES | _AFTER_NAMES | _LINKING | _KINDS_OF_BODY | _ADDRESS_PARTS | _TIMES | _PREFIXES


@cache
def generic_words(code: str) -> Words:
    if code == "en" or not (language := LANGUAGES.get(code)):
        return GENERIC
    bodies = language.institutions | language.legal_forms
    weekdays = words(CALENDARS[code][2].lower())
    return GENERIC | language.titles | language.particles | bodies | language.roads | weekdays


def telling_words(text: str, start: int, end: int, label: str, code: str = "en") -> list[tuple[int, int]]:
    """The words of a mention that must all be hidden. "Dr", a possessive and a date's year may stay."""
    found = list(WORD.finditer(text, start, end))
    if label == "PERSON":
        titles = _TITLES if code == "en" else _TITLES | language_for(code).titles
        first = next((n for n, word in enumerate(found) if word[0].lower() not in titles), len(found))
        return [
            word.span()
            for word in found[first:]
            if word[0].lower() not in _AFTER_NAMES and not text.endswith(("'s", "’s"), 0, word.end())
        ]
    telling = [word for word in found if word[0].lower() not in generic_words(code)]
    if label == "DATE_TIME":
        return [word.span() for word in telling if not _YEAR.fullmatch(word[0])]
    return [word.span() for word in telling or found]


def all_hidden(hidden: bytearray, spans: list[tuple[int, int]]) -> bool:
    return all(hidden.find(0, start, end) < 0 for start, end in spans)


def findings_in(
    pipeline: Pipeline, text: str, warnings: list[str], hint: str | None = None, subject: str | None = None
) -> list[Finding]:
    """What `run` would find in a document of this text. New warnings are added to `warnings`."""
    handled = handle_text(pipeline.detect, text, subject, hint)
    warnings.extend([warning for warning in handled.warnings if warning not in warnings])
    return list(handled.only.findings)
