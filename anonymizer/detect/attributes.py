"""Attributes that the default policy keeps and a stricter one hides: years, ages, regions, groups, professions."""

import re
from collections.abc import Collection, Iterator
from functools import cache

from anonymizer.core.spans import Finding
from anonymizer.detect.phrases import Phrases
from anonymizer.detect.rules import rules_for
from anonymizer.detect.rules.context import is_quantity
from anonymizer.detect.rules.rule import NUMBER_END, NUMBER_START, Rule
from anonymizer.detect.text import Text
from anonymizer.language import Language


def rules(language: Language) -> list[Rule]:
    age = rf"(?P<value>[1-8]?\d|{language.young_ages})"
    trigger = (
        language.before_age.trigger
        | language.after_age.trigger
        | language.after_infant_age.trigger
        | {"m", "f"}
    )
    return [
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
            rf"(?i){NUMBER_START}{age}(?:{language.after_age}|{language.after_infant_age}|(?-i:[MF])\b)",
            trigger,
            (20, 12),
        ),
        Rule(
            "young-age-cued",
            "AGE_UNDER_90",
            rf"(?i){language.before_age}{age}{NUMBER_END}(?![ -][a-z]*(?:one|two))",
            trigger,
            (0, 30),
        ),
    ]


@cache
def _listed(language: Language, labels: frozenset[str]) -> Phrases:
    return Phrases(
        ("", phrase + ending, label)
        for label in labels
        for phrase in language.listed(label)
        for ending in (("",) if label == "REGION" else ("", "s"))
    )


class Attributes:
    def __init__(self, labels: Collection[str]) -> None:
        self._labels = frozenset(labels)

    def find(self, text: Text) -> Iterator[Finding]:
        for rule in rules_for(text.language, (rules,)):
            if rule.label in self._labels:
                yield from rule.find(text)
        for start, end, label in _listed(text.language, self._labels).find(text):
            # Without their capitals, "us", "turkey" and "polish" are ordinary words.
            if label == "PROFESSION" or not text.text[start:end].islower() or end - start > 6:
                yield Finding(start, end, label, 0.6, f"list-{label.lower()}")
