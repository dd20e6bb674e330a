"""Signs, in the words around a number, that it measures or classifies and identifies nobody."""

import re

from anonymizer.detect.text import Text

_UNIT = re.compile(
    r" ?(?:%|°|(?:bytes?|[kmgt]i?b|bits?|ms|ns|us|µs|sec(?:ond)?s?|minutes|hours|mg|mcg|ml|kg|mm|cm|km|mmhg|iu|units"
    r"|copies|cells|rows|records|items|lines|requests|events|packets|tokens|files|times|views|downloads|iterations"
    r"|steps|points|people|users|shares|miles|tonnes|tons|usd|eur|gbp|dollars|euros?|pounds|hz|rpm)\b(?!\.? ?[A-Z:=]))"
)
_COUNTER = re.compile(
    r"(?:[$€£¥] ?|(?<![a-z])(?:usd|eur|gbp|count|total|size|length|bytes|offset|amount|balance|population|elapsed"
    r"|duration|latency|pid|port|page|line|seq|sequence|build|version|epoch|timestamp|ts|limit|timeout|seed|rows)"
    r"""(?: of| is| was)?["']?[ :=]{1,3})$"""
)
_SHORT_CODES = r"icd(?:-?\d\d?)?(?:-?cm|-?pcs)?|cpt|hcpcs|drg|rfc|iso|cwe"
_LONG_CODES = r"loinc|snomed(?: ct)?|ndc|rxnorm|isbn|issn|pmid|cve"
_CODE_SYSTEM = re.compile(
    rf"(?<![a-z])(?:{_SHORT_CODES}|{_LONG_CODES}|error|errno|exit|status|http)(?: codes?)?[ :#=(-]{{1,3}}$"
)
# A DOI goes by its shape, since the same letters stand for the date of an injury.
_DOI = re.compile(r"10\.\d{4,5}/")
# Record numbers can start with the same letters, so this must not overrule a cue such as "policy no.".
PUBLIC_CODE = re.compile(
    rf"(?:{_SHORT_CODES})[ :-]{{1,2}}[a-z]?\d{{1,5}}(?:-\d\d?)?(?![-/]?\d)|(?:{_LONG_CODES})[ :-]{{1,2}}[a-z]?\d"
)
_VERSION = re.compile(
    r"(?:(?<![a-z])(?:v|ver|version|versions|release|build|firmware|fw|section|clause|paragraph|chapter|oid|kernel"
    r"""|driver|sdk|(?:upgraded?|updated?|bump(?:ed)?|downgraded?)(?: \S+){0,3} (?:to|from))\.?"""
    r"""(?: is)?["']?[ :=]{0,3}["']?"""
    r"|[=~<>]=|§ ?|[a-z]/(?<!ip/)(?<!tcp/)(?<!udp/))$"
)


def has_unit(text: Text, end: int) -> bool:
    return bool(_UNIT.match(text.text, end))


def is_quantity_at(text: Text, start: int, end: int) -> bool:
    before = text.preceding(start, 24)
    is_classified = _CODE_SYSTEM.search(before) or _DOI.match(text.lower, start)
    return has_unit(text, end) or bool(_COUNTER.search(before) or is_classified)


def is_quantity(text: Text, match: re.Match[str]) -> bool:
    return is_quantity_at(text, *match.span("value" if "value" in match.re.groupindex else 0))


def is_version_at(text: Text, start: int) -> bool:
    return bool(_VERSION.search(text.preceding(start)))


def is_version(text: Text, match: re.Match[str]) -> bool:
    return is_version_at(text, match.start())
