"""Patterns from the user's policy. They run under a time limit, since nothing bounds their backtracking."""

import math
import time
from collections.abc import Iterator

from anonymizer.core.errors import AnonymizerError, DetectorError
from anonymizer.core.spans import Finding
from anonymizer.detect.text import Text
from anonymizer.policy import CustomPattern

_SECONDS_IN_HAND, _SECONDS_A_VALUE = 3.0, 0.002


def time_limit(text: str) -> int:
    """Seconds for one pattern: one, and one more for each 100,000 characters."""
    return math.ceil(len(text) / 100_000) + 1


class CustomRecognizer:
    def __init__(self, pattern: CustomPattern) -> None:
        import regex

        self._pattern, self._seconds_left = pattern, _SECONDS_IN_HAND
        try:
            self._compiled = regex.compile(pattern.regex)
        except (regex.error, RecursionError, OverflowError, ValueError, MemoryError):
            raise AnonymizerError(
                f"policy: the pattern {pattern.name!a} is not a valid regular expression"
            ) from None

    def find(self, text: Text) -> Iterator[Finding]:
        pattern, group = self._pattern, "value" if "value" in self._compiled.groupindex else 0
        began = time.thread_time()
        try:
            spans = [
                match.span(group)
                for match in self._compiled.finditer(text.text, timeout=time_limit(text.text))
            ]
            # A pattern that is slow on each of many short values would hang a run as well.
            earned = _SECONDS_A_VALUE + len(text.text) / 100_000
            self._seconds_left += earned - (time.thread_time() - began)
            if self._seconds_left < 0:
                self._seconds_left = _SECONDS_IN_HAND
                raise TimeoutError
        except TimeoutError:
            raise DetectorError(
                f"the pattern {pattern.name!a} timed out; remove its nested repeats"
            ) from None
        return (
            Finding(start, end, pattern.label, pattern.score, pattern.name)
            for start, end in spans
            if start < end
        )
