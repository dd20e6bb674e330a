"""What a model takes for an identifier in English, and is none."""

import re
from functools import cache

from anonymizer.core.spans import Finding
from anonymizer.language.base import Filter, Passage
from anonymizer.language.cues import Cue, Words, bundled_list, one_of, words
from anonymizer.language.english.fractions import PAIR, is_duration_or_score

_STOCK_PHRASE = re.compile(r"\b(?:d\.o\.b|n/a|(?:dd|mm|yy|yyyy)(?:[/.-](?:dd|mm|yy|yyyy)){1,2})\b")
_SENTENCE_START = re.compile(r"(?:\A|[.?!]\s|\n)\W*\Z")
_OBJECT = re.compile(r" (?:the|an?|this|these|those|all|each|every|any|your)((?: [\w'-]+){1,5})")
_VERB_OF_SUBJECT = re.compile(
    r"(?<! as)(?<! be)(?<! that)(?<! which) "
    r"(?:is|was|has|had|does|did|can|will|would|says|said|came|went|told|rang|took|gave|left|wants|\w{3,}ed)\b"
)
_ROLES = words("boss colleague friend guy lad landlord manager neighbor neighbour owner son temp tenant")
_LIKELY, _SURE = 0.8, 0.95
_TYPE = re.compile(r"\b(?:fonts?|typefaces?|serif|sans|italics?|bold|\d+ ?(?:pt|px|point))\b")
_SCHEMES = words("SWIFT SEPA BACS CHAPS ACH BIC UPI EFT Mastercard MasterCard Visa VISA Amex AMEX")
_BY_SCHEME = Cue(r"\b(?:by|via|using|use|is|an?|the|accept|take|support|or) ")
_SCHEME_OF = Cue(r"[ /](?:code|bic|transfer|payment|direct|mandate|credit|debit|message)|:")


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


@cache
def _fonts() -> re.Pattern[str]:
    return re.compile(rf"\b{one_of(frozenset(map(str.lower, bundled_list('fonts'))))}\b")


@cache
def _font_words() -> Words:
    return words(" ".join(bundled_list("fonts")).lower())


def _is_font(text: Passage, finding: Finding) -> bool:
    """Many fonts of one word are named after a person or a place, so those need talk of type nearby."""
    if _font_words().isdisjoint(text.lower[finding.start : finding.end].split()[:1]):
        return False
    low, high = max(0, finding.start - 60), finding.end + 60
    return any(
        font.start() <= finding.start
        and finding.end <= font.end()
        and (" " in font[0] or _TYPE.search(text.lower, low, high))
        for font in _fonts().finditer(text.lower, max(0, finding.start - 16), finding.end + 16)
    )


def _is_payment_scheme(text: Passage, finding: Finding) -> bool:
    return text.text[finding.start : finding.end] in _SCHEMES and bool(
        _BY_SCHEME.ends(text.preceding(finding.start)) or _SCHEME_OF.begins(text.lower, finding.end)
    )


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
    Filter(
        "common-acronym",
        "ORGANIZATION LOCATION USERNAME",
        "the «SLA» and «VPN» of ‹ORL›",
        lambda text, found: (
            found.score < _LIKELY and text.text[found.start : found.end] in bundled_list("acronyms")
        ),
    ),
    Filter(
        "duration-or-score",
        "DATE_TIME",
        "Cough ~«3/12», back in «4-6/52», off work «5/7», grip «4/5», seen on ‹2/12›",
        is_duration_or_score,
        PAIR,
    ),
    Filter(
        "decimal",
        "DATE_TIME AGE",
        "hemoglobin «10.8», calcium «9.10», release «4.28.5», born ‹10.8›, paid ‹03.11›",
        lambda text, found: (
            not any(
                cue.ends(text.preceding(found.start))
                for cue in (text.language.before_date, text.language.before_age)
            )
        ),
        Cue(r"[1-9]\d{0,2}\.\d\d?(?:\.\d|-\d+\.\d+)?"),
    ),
    Filter("font", "PERSON LOCATION ORGANIZATION", "In «Gill» Sans or «Tahoma», ‹Gill› said", _is_font),
    Filter("payment-scheme", "", "Pay by «SWIFT», not to Mr ‹SWIFT› or ‹Swift›", _is_payment_scheme),
    Filter(
        "national-document",
        "ORGANIZATION LOCATION",
        "her «Emirates» ID, her ‹Emirates› ticket",
        value=Cue("aadhaar|emirates|medicare|nhs|pan"),
        after=Cue(r" (?:id|card|number|no)\b"),
    ),
    Filter(
        "part-of-building",
        "PERSON",
        "To «ward C» or «hall D» with ‹Ward C› and ‹hall d›",
        lambda text, found: text.text[found.start].islower() and text.text[found.end - 1].isupper(),
        Cue("(?:bay|bed|block|gate|hall|lane|pod|room|unit|ward|wing) [a-z]"),
    ),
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
        "relative-date",
        "DATE_TIME",
        "«next Tuesday» or «Fri 10:30», not ‹Friday 13th›",
        value=Cue(
            r"(?:\b(?:(?:mon|tues?|wed(?:nes)?|thur?s?|fri|sat(?:ur)?|sun)(?:day)?|today|yesterday|tomorrow|last|next"
            r"|this|week|month|year|day|morning|night|ago|[ap]m|\d\d?:\d\d(?::\d\d)?)s?\b\W*)+"
        ),
    ),
)
