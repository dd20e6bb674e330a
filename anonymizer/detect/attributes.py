"""Attributes that the default policy keeps and a stricter one hides: years, ages, regions, groups, professions."""

import re
from collections.abc import Collection, Iterator

from anonymizer.core.spans import Finding
from anonymizer.detect.phrases import Phrases, bundled_list
from anonymizer.detect.rules.context import is_quantity
from anonymizer.detect.rules.dates import AGED, YEARS_OLD
from anonymizer.detect.rules.rule import NUMBER_END, NUMBER_START, Rule, words
from anonymizer.detect.text import Text

_SPELLED = (
    r"(?:(?:twenty|thirty|forty|fifty|sixty|seventy|eighty)(?:[ -][a-z]{3,5})??|one|two|three|four|five|six|seven"
    r"|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen)"
)
_AGE = rf"(?P<value>[1-8]?\d|{_SPELLED})"
_AGE_WORDS = words(
    "year years yr yrs y yo yom yof age aged turned turns turning month months week weeks day days m f"
)
RULES = [
    Rule(
        "year",
        "YEAR",
        r"(?<![\w.,$])(?:1[89]|20)\d\ds?(?![^\W_]|[.,]\d)",
        re.compile(r"\d{4}"),
        (0, 3),
        0.7,
        lambda text, match: not is_quantity(text, match),
    ),
    Rule(
        "young-age",
        "AGE_UNDER_90",
        rf"(?i){NUMBER_START}{_AGE}(?:{YEARS_OLD}|[ -](?:month|week|day)s?[ -]old|(?-i:[MF])\b)",
        _AGE_WORDS,
        (20, 12),
    ),
    Rule(
        "young-age-cued",
        "AGE_UNDER_90",
        rf"(?i){AGED}{_AGE}{NUMBER_END}(?![ -][a-z]*(?:one|two))",
        _AGE_WORDS,
        (0, 30),
    ),
]
_LISTS = {"REGION": ("countries", "states"), "NRP": ("nationalities",), "PROFESSION": ("professions",)}


class Attributes:
    def __init__(self, labels: Collection[str]) -> None:
        self._rules = [rule for rule in RULES if rule.label in labels]
        self._phrases = Phrases(
            ("", phrase + ending, label)
            for label, lists in _LISTS.items()
            if label in labels
            for name in lists
            for phrase in bundled_list(name)
            for ending in (("",) if label == "REGION" else ("", "s"))
        )

    def find(self, text: Text) -> Iterator[Finding]:
        for rule in self._rules:
            yield from rule.find(text)
        for start, end, label in self._phrases.find(text):
            # Without their capitals, "us", "turkey" and "polish" are ordinary words.
            if label == "PROFESSION" or not text.text[start:end].islower() or end - start > 6:
                yield Finding(start, end, label, 0.6, f"list-{label.lower()}")
