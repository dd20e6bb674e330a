"""What a model takes for an identifier in English, and is none."""

import re
from functools import cache

from anonymizer.core.spans import Finding
from anonymizer.language.base import Filter, Passage
from anonymizer.language.cues import Cue, Words, bundled_list, words

_STOCK_PHRASE = re.compile(r"\b(?:d\.o\.b|n/a|(?:dd|mm|yy|yyyy)(?:[/.-](?:dd|mm|yy|yyyy)){1,2})\b")
_SENTENCE_START = re.compile(r"(?:\A|[.?!]\s|\n)\W*\Z")
_OBJECT = re.compile(r" (?:the|an?|this|these|those|all|each|every|any|your)((?: [\w'-]+){1,5})")
_VERB_OF_SUBJECT = re.compile(
    r"(?<! as)(?<! be)(?<! that)(?<! which) "
    r"(?:is|was|has|had|does|did|can|will|would|says|said|came|went|told|rang|took|gave|left|wants|\w{3,}ed)\b"
)
_ROLES = words("boss colleague friend guy lad landlord manager neighbor neighbour owner son temp tenant")
_SURE = 0.95


@cache
def _people() -> Words:
    return _ROLES.union(name.lower() for name in bundled_list("professions"))


def _opens_a_command(text: Passage, finding: Finding) -> bool:
    phrase = _OBJECT.match(text.text, finding.end)
    return bool(
        finding.score < _SURE
        and phrase
        and _SENTENCE_START.search(text.preceding(finding.start))
        and not _VERB_OF_SUBJECT.search(phrase[1])
        and _people().isdisjoint(phrase[1].lower().split()[:2])
    )


def _is_in_stock_phrase(text: Passage, finding: Finding) -> bool:
    phrases = _STOCK_PHRASE.finditer(text.lower, max(0, finding.start - 10), finding.start + 12)
    return any(phrase.start() <= finding.start and finding.end <= phrase.end() for phrase in phrases)


FILTERS = (
    Filter(
        "verb",
        "",
        "«Mark» the parcel as returned. ‹Mark› the boiler man came. ‹Mark› the nurse, on nights. Show ‹Mark› the bill.",
        _opens_a_command,
        Cue("bill|carry|chase|chuck|don|drew|grant|hope|jack|mark|may|nick|page|pat|rob|skip|sue|will"),
    ),
    Filter("stock-phrase", "", "«D.O.B» as «DD/MM»/YYYY, signed ‹D.B›", _is_in_stock_phrase),
    Filter(
        "field-acronym",
        "",
        "«MRN», ‹Dob›",
        lambda text, found: text.text[found.start : found.end] in ("MRN", "DOB", "SSN", "NPI", "IBAN"),
    ),
    Filter("possessive", "PERSON", "Ana'«s» friend ‹S›", value=Cue("s"), before=Cue("'")),
    Filter("cue-word", "SECRET", "the «api» key «is» ‹isle›", value=Cue("_*(?:api|is)_*")),
    Filter(
        "all-hours",
        "DATE_TIME",
        "open «24/7» since ‹24/7›",
        value=Cue("24/7"),
        before=Cue(
            r"(?:available|open|support|care|service|supervision|monitor\w{0,6}|runs?|running|staffed) "
        ),
    ),
    Filter(
        "modal-may",
        "DATE_TIME",
        "«May» I come in ‹May›?",
        value=Cue("may"),
        after=Cue(r" (?:i|we|you|be|have|not)\b"),
    ),
    Filter(
        "relative-date",
        "DATE_TIME",
        "«next Tuesday» or «Fri 10:30», not ‹Friday 13th›",
        value=Cue(
            r"(?:\b(?:(?:mon|tues?|wed(?:nes)?|thur?s?|fri|sat(?:ur)?|sun)(?:day)?|today|yesterday|tomorrow|last|next"
            r"|this|week|month|year|day|morning|night|ago|[ap]m|\d\d?:\d\d(?::\d\d)?)s?\b\W*)+"
        ),
    ),
)
