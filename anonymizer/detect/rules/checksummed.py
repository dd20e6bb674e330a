"""Numbers with a label of their own, confirmed by python-stdnum or, where it lacks them, by Presidio.

Presidio imports spaCy, and torch if it is installed, which costs seconds and up to 400 MB. So a check waits behind a
rule for its shape, and sees only what matched.
"""

import re
from collections.abc import Callable
from functools import cache, partial
from itertools import accumulate
from typing import Any

from anonymizer.detect.rules.national import passes_stdnum
from anonymizer.detect.rules.rule import Rule
from anonymizer.detect.text import Trigger
from anonymizer.language.cues import words

Check = Callable[[str], bool]

_DIGITS = re.compile(r"\d{4}")


@cache
def _recognizer(name: str) -> Any:
    from presidio_analyzer import predefined_recognizers

    return getattr(predefined_recognizers, f"{name}Recognizer")()


def _presidio(name: str) -> Check:
    def check(value: str) -> bool:
        recognizer = _recognizer(name)
        return any(result.score >= 0.4 for result in recognizer.analyze(value, recognizer.supported_entities))

    return check


def _stdnum(module: str) -> Check:
    return partial(passes_stdnum, module)


def _is_iban(value: str) -> bool:
    """The last groups may be words that follow it, such as BIC. A country's list of banks may be out of date."""
    from stdnum import iban

    return any(iban.is_valid(start, check_country=False) for start in accumulate(value.split()))


def _confirmed_by(check: Check, label: str, pattern: str, trigger: Trigger, reach: tuple[int, int]) -> Rule:
    # `detect` prints this name, so it stays as released whichever library checks.
    name = f"presidio-{label.lower().replace('_', '-')}"
    return Rule(name, label, pattern, trigger, reach, 0.98, lambda _, match: check(match["value"]))


def _by_shape(check: Check, label: str, shape: str, trigger: Trigger = _DIGITS) -> Rule:
    return _confirmed_by(check, label, rf"(?<![\w-])(?P<value>{shape})(?![\w-])", trigger, (12, 64))


def _by_cue(check: Check, label: str, cue: str, shape: str = r"\d(?:[ -]?\d){8,11}") -> Rule:
    """One in ten or eleven plain numbers passes any checksum, so these need their name before them."""
    return _confirmed_by(
        check, label, rf"(?i)\b{cue}\b[^\d\n]{{1,24}}?\b(?P<value>{shape})\b", words(cue), (0, 48)
    )


RULES = [
    _by_shape(
        _is_iban,
        "IBAN_CODE",
        r"[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?",
        re.compile(r"\d\d ?[a-z\d]{4} ?\d"),
    ),
    _by_shape(
        _presidio("Crypto"),  # python-stdnum lacks Taproot addresses.
        "CRYPTO",
        r"(?:bc1[a-z\d]{25,59}|[13](?![\da-f]{25})[a-km-zA-HJ-NP-Z1-9]{25,34})",
        re.compile(r"[13][a-z\d]{25}"),
    ),
    _by_shape(
        _presidio("UkNino"), "UK_NINO", r"[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]", re.compile(r"\d\d ?\d\d ?\d\d")
    ),
    _by_shape(_stdnum("es.dni"), "ES_NIF", r"\d{8}-?[A-Z]"),
    _by_shape(_stdnum("es.nie"), "ES_NIE", r"[X-Z]\d{7}-?[A-Z]"),
    _by_shape(
        _stdnum("it.codicefiscale"),
        "IT_FISCAL_CODE",
        r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
        re.compile(r"\d\d[a-z]\d\d"),
    ),
    _by_shape(_presidio("InPan"), "IN_PAN", r"[A-Z]{5}\d{4}[A-Z]"),
    _by_shape(_presidio("SgFin"), "SG_NRIC_FIN", r"[STFGM]\d{7}[A-Z]"),
    _by_shape(
        _presidio("FiPersonalIdentityCode"),  # python-stdnum refuses temporary codes.
        "FI_PERSONAL_IDENTITY_CODE",
        r"[0-3]\d[01]\d{3}[A+]\d{3}[\dA-Y]",
    ),
    _by_cue(_stdnum("gb.nhs"), "UK_NHS", "nhs"),
    _by_cue(_presidio("UsNpi"), "US_NPI", "npi"),
    _by_cue(_presidio("MedicalLicense"), "MEDICAL_LICENSE", "dea", r"[a-z]{2}\d{7}"),
    _by_cue(_stdnum("in_.aadhaar"), "IN_AADHAAR", "aadhaar"),
    _by_cue(_stdnum("pl.pesel"), "PL_PESEL", "pesel"),
    _by_cue(_stdnum("au.tfn"), "AU_TFN", "tfn"),
    _by_cue(_presidio("AuAbn"), "AU_ABN", "abn"),  # python-stdnum refuses a leading zero.
    _by_cue(_presidio("AuMedicare"), "AU_MEDICARE", "medicare", r"[2-6]\d{3} ?\d{5} ?\d"),
]
