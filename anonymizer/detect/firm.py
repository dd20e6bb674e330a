"""What counts as an identifier in a cell whose meaning is known, such as a code, a unit or a header."""

import re
from functools import cache

from anonymizer.core.checksums import is_snomed_code
from anonymizer.core.spans import Finding
from anonymizer.detect.rules import checksummed, rules_for
from anonymizer.detect.rules.rule import Rule
from anonymizer.detect.text import Text
from anonymizer.language import Language

# No code system shares these forms. Many share those of dates, postcodes, IP addresses and case numbers.
FIRM_RULES = frozenset(
    """email ssn ssn-cued card-luhn uuid phone-north-america phone-international phone-cued record-number
    secret-prefixed secret-in-url private-key""".split()
)
# One code in ten passes a card's checksum, so the network and its length must fit too.
_CARD = re.compile(r"3[47]\d{13}|(?:4\d|5[1-5]|2[2-7]|6[0245]|35)\d{14}")
_LEAST_RECORD_VALUE = 6


@cache
def _rules(language: Language) -> list[Rule]:
    return [*(rule for rule in rules_for(language) if rule.name in FIRM_RULES), *checksummed.RULES]


def find_firm(text: Text) -> list[Finding]:
    return [
        finding
        for rule in _rules(text.language)
        for finding in rule.find(text)
        if finding.label != "CREDIT_CARD"
        or _is_card(re.sub(r"\D", "", text.text[finding.start : finding.end]))
    ]


def _is_card(digits: str) -> bool:
    return bool(_CARD.fullmatch(digits)) and not is_snomed_code(digits)


def is_firm(text: Text, finding: Finding) -> bool:
    """Of the record's own values a full name or a long number counts, since Mr. White may be white."""
    if finding.rule != "record":
        return True
    value = text.text[finding.start : finding.end]
    if finding.label == "PERSON":
        return " " in value
    return len(value) >= _LEAST_RECORD_VALUE and any(map(str.isdigit, value))
