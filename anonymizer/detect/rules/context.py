"""Signs, in the words around a number, that it measures or classifies and identifies nobody."""

import re
from functools import cache

from anonymizer.language import ENGLISH
from anonymizer.language.base import Language, Passage
from anonymizer.language.cues import Cue

_SYMBOLS = r"bytes?|[kmgt]i?b|bits?|ms|ns|µs|mg|mcg|ml|kg|mm|cm|km|mmhg|iu|usd|eur|gbp|euros?|hz|rpm"
_SYMBOLS += "|IU|mL|mmHg|[KMGT]iB|[kK]B|[µμ][gmlL]"
# Unicode's squared units, such as ㎎ and ㎡, follow the degrees.
UNIT_SIGN = r"[%°℃℉\u3380-\u33df]"
_SHORT_CODES = r"icd(?:-?\d\d?)?(?:-?cm|-?pcs)?|cpt|hcpcs|drg|mbs|rfc|iso|cwe"
_LONG_CODES = r"loinc|snomed(?: ct)?|ndc|rxnorm|isbn|issn|pmid|cve"
_CODE_SYSTEM = re.compile(
    rf"(?<![a-z])(?:{_SHORT_CODES}|{_LONG_CODES}|error|errno|exit|status|http)(?: codes?)?[ :#=(-]{{1,3}}$"
)
# A DOI goes by its shape, since the same letters stand for the date of an injury.
_DOI = re.compile(r"10\.\d{4,5}/")
# A file has lines, and so has a telephone.
_LINE, _LONGEST_LINE_NUMBER = Cue(r"\b(?:line|ligne|l[ií]nea|linha)[ :]{1,3}"), 8
# Record numbers can start with the same letters, so this must not overrule a cue such as "policy no.".
PUBLIC_CODE = Cue(
    rf"(?:{_SHORT_CODES})[ :-]{{1,2}}[a-z]?\d{{1,5}}(?:-\d\d?)?(?![-/]?\d)|(?:{_LONG_CODES})[ :-]{{1,2}}[a-z]?\d"
)


@cache
def _signs(language: Language) -> tuple[Cue, Cue, Cue]:
    """What follows a measure, what precedes a count, and what precedes a version."""
    return (
        Cue(
            rf" ?(?:{UNIT_SIGN}|€(?! ?\d)|(?:{_SYMBOLS}|{ENGLISH.units}|{language.units})\b(?!\.? ?[A-Z:=]))"
        ),
        Cue(rf"""[$€£¥] ?|(?<![a-z])(?:{ENGLISH.counters}|{language.counters})["']?[ :=]{{1,3}}"""),
        Cue(
            rf"""(?<![a-z])(?:{ENGLISH.before_version}|{language.before_version})["']?[ :=]{{0,3}}["']?"""
            r"|[=~<>]=|§ ?|[a-z]/(?<!ip/)(?<!tcp/)(?<!udp/)"
        ),
    )


def has_unit(text: Passage, end: int) -> bool:
    return _signs(text.language)[0].begins(text.text, end)


def is_quantity_at(text: Passage, start: int, end: int) -> bool:
    before = text.preceding(start, 24)
    is_classified = _CODE_SYSTEM.search(before) or _DOI.match(text.lower, start)
    is_counted = _signs(text.language)[1].ends(before) and not (
        _LINE.ends(before) and sum(map(str.isdigit, text.text[start:end])) > _LONGEST_LINE_NUMBER
    )
    return has_unit(text, end) or is_counted or bool(is_classified)


def is_quantity(text: Passage, match: re.Match[str]) -> bool:
    return is_quantity_at(text, *match.span("value" if "value" in match.re.groupindex else 0))


def is_version_at(text: Passage, start: int) -> bool:
    return _signs(text.language)[2].ends(text.preceding(start))


def is_version(text: Passage, match: re.Match[str]) -> bool:
    return is_version_at(text, match.start())
