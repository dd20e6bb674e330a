"""Languages in the Latin alphabet that have no module. They get the English rules, and a guard for their words."""

import re
from dataclasses import replace

from anonymizer.core.spans import Finding
from anonymizer.language.base import Filter, Passage
from anonymizer.language.cues import Cue, words
from anonymizer.language.english import ENGLISH
from anonymizer.language.evidence import is_common

_TITLES = words("pan pani pán paní panna slečna herr fru fröken rouva herra bayan domnul doamna gospodin")
_SENTENCE_START = re.compile(r"(?:\A|[.!?\n])\s*\Z")
_REACH = 200


def _is_ordinary(text: Passage, found: Finding) -> bool:
    """A model takes any word that it does not know for a name. Where the writer uses capitals, a name has one."""
    near = text.text[max(0, found.start - _REACH) : found.end + _REACH]
    first, *rest = text.text[found.start : found.end].split()
    if not re.search(r"\b[A-ZÀ-Ž][a-z]", near) or not all(map(str.islower, rest)):
        return False
    opens = _SENTENCE_START.search(text.preceding(found.start, 8))
    return (first.islower() and (found.label != "USERNAME" or bool(rest))) or bool(opens and is_common(first))


ORDINARY = Filter(
    "ordinary-words",
    "PERSON LOCATION ORGANIZATION USERNAME",
    "«Proszę» oddać «klucze». ‹Sroka› czeka w ‹Radomiu›.",
    _is_ordinary,
    Cue(r"[^\W\d_]+(?: [^\W\d_]+)*"),
)
OTHER_LATIN = replace(ENGLISH, titles=ENGLISH.titles | _TITLES, filters=(*ENGLISH.filters, ORDINARY))
