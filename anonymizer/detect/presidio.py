"""Presidio's recognizers: its checksummed and national ones, and those that users bring.

Importing Presidio takes over a second, so each built-in recognizer waits behind a rule for its shape and
sees only the snippet that matched.
"""

import logging
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from anonymizer.core.errors import DetectorError
from anonymizer.core.labels import canonical_label
from anonymizer.core.spans import Finding
from anonymizer.detect.custom import time_limit
from anonymizer.detect.rules.rule import Rule
from anonymizer.detect.text import WORD, Text, Trigger
from anonymizer.language.cues import words

# Presidio's own defaults for the boost that a context word gives.
_CONTEXT_BOOST, _LEAST_WITH_CONTEXT, _CONTEXT_WORDS = 0.35, 0.4, 5
_DIGITS = re.compile(r"\d{4}")


@cache
def _predefined(name: str) -> Any:
    from presidio_analyzer import predefined_recognizers

    return getattr(predefined_recognizers, f"{name}Recognizer")()


def _confirmed_by(name: str, label: str, pattern: str, trigger: Trigger, reach: tuple[int, int]) -> Rule:
    def confirm(text: Text, match: re.Match[str]) -> bool:
        recognizer = _predefined(name)
        return any(
            result.score >= 0.4
            for result in recognizer.analyze(match["value"], recognizer.supported_entities)
        )

    return Rule(f"presidio-{label.lower().replace('_', '-')}", label, pattern, trigger, reach, 0.98, confirm)


def _by_shape(name: str, label: str, shape: str, trigger: Trigger = _DIGITS) -> Rule:
    return _confirmed_by(name, label, rf"(?<![\w-])(?P<value>{shape})(?![\w-])", trigger, (12, 64))


def _by_cue(name: str, label: str, cue: str, shape: str = r"\d(?:[ -]?\d){8,11}") -> Rule:
    """One in ten or eleven plain numbers passes any checksum, so these need their name before them."""
    return _confirmed_by(
        name, label, rf"(?i)\b{cue}\b[^\d\n]{{1,24}}?\b(?P<value>{shape})\b", words(cue), (0, 48)
    )


RULES = [
    _by_shape(
        "Iban",
        "IBAN_CODE",
        r"[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?",
        re.compile(r"\d\d ?[a-z\d]{4} ?\d"),
    ),
    _by_shape(
        "Crypto",
        "CRYPTO",
        r"(?:bc1[a-z\d]{25,59}|[13](?![\da-f]{25})[a-km-zA-HJ-NP-Z1-9]{25,34})",
        re.compile(r"[13][a-z\d]{25}"),
    ),
    _by_shape("UkNino", "UK_NINO", r"[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]", re.compile(r"\d\d ?\d\d ?\d\d")),
    _by_shape("EsNif", "ES_NIF", r"\d{8}-?[A-Z]"),
    _by_shape("EsNie", "ES_NIE", r"[X-Z]\d{7}-?[A-Z]"),
    _by_shape(
        "ItFiscalCode",
        "IT_FISCAL_CODE",
        r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
        re.compile(r"\d\d[a-z]\d\d"),
    ),
    _by_shape("InPan", "IN_PAN", r"[A-Z]{5}\d{4}[A-Z]"),
    _by_shape("SgFin", "SG_NRIC_FIN", r"[STFGM]\d{7}[A-Z]"),
    _by_shape("FiPersonalIdentityCode", "FI_PERSONAL_IDENTITY_CODE", r"[0-3]\d[01]\d{3}[A+]\d{3}[\dA-Y]"),
    _by_cue("Nhs", "UK_NHS", "nhs"),
    _by_cue("UsNpi", "US_NPI", "npi"),
    _by_cue("MedicalLicense", "MEDICAL_LICENSE", "dea", r"[a-z]{2}\d{7}"),
    _by_cue("InAadhaar", "IN_AADHAAR", "aadhaar"),
    _by_cue("PlPesel", "PL_PESEL", "pesel"),
    _by_cue("AuTfn", "AU_TFN", "tfn"),
    _by_cue("AuAbn", "AU_ABN", "abn"),
    _by_cue("AuMedicare", "AU_MEDICARE", "medicare", r"[2-6]\d{3} ?\d{5} ?\d"),
]


def _raise_on_timeout(record: logging.LogRecord) -> bool:
    """Presidio only logs a pattern that timed out, and drops its matches. Its debug lines can quote text."""
    if "timed out" in str(record.msg):
        raise DetectorError("a Presidio recognizer timed out; simplify its pattern")
    return False


class PresidioRecognizer:
    """Wraps any Presidio `EntityRecognizer` that works without NLP artifacts."""

    def __init__(self, recognizer: Any) -> None:
        self._recognizer = recognizer
        self._context = [word.lower() for word in recognizer.context or ()]
        self.labels = {canonical_label(entity) for entity in recognizer.supported_entities}

    def _analyze(self, text: str) -> Any:
        from presidio_analyzer import pattern_recognizer

        # Presidio keeps these settings globally, and the program that embeds us may use it too.
        logger = logging.getLogger("presidio-analyzer")
        saved = pattern_recognizer.REGEX_TIMEOUT_SECONDS, logger.level, logger.disabled
        pattern_recognizer.REGEX_TIMEOUT_SECONDS, logger.disabled = time_limit(text), False
        logger.setLevel(logging.WARNING)
        logger.addFilter(_raise_on_timeout)
        try:
            return self._recognizer.analyze(text, self._recognizer.supported_entities, None)
        finally:
            logger.removeFilter(_raise_on_timeout)
            pattern_recognizer.REGEX_TIMEOUT_SECONDS, level, logger.disabled = saved
            logger.setLevel(level)

    def find(self, text: Text) -> Iterator[Finding]:
        for result in self._analyze(text.text) or ():
            score = result.score
            nearby = " ".join(WORD.findall(text.preceding(result.start, 100))[-_CONTEXT_WORDS:])
            if any(word in nearby for word in self._context):
                score = min(1.0, max(_LEAST_WITH_CONTEXT, score + _CONTEXT_BOOST))
            label = canonical_label(result.entity_type)
            yield Finding(
                result.start, result.end, label, round(score, 3), f"presidio:{self._recognizer.name}"
            )


def load_recognizers(path: Path) -> list[PresidioRecognizer]:
    from anonymizer.detect.presidio_registry import read_registry

    return [PresidioRecognizer(recognizer) for recognizer in read_registry(path)]
