"""The Presidio recognizers that users bring."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from anonymizer.core.errors import DetectorError
from anonymizer.core.labels import canonical_label
from anonymizer.core.spans import Finding
from anonymizer.detect.custom import time_limit
from anonymizer.detect.text import WORD, Text

# Presidio's own defaults for the boost that a context word gives.
_CONTEXT_BOOST, _LEAST_WITH_CONTEXT, _CONTEXT_WORDS = 0.35, 0.4, 5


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
