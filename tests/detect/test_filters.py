"""Each filter's own example: it drops what is marked «so», and no filter drops what is marked ‹so›."""

import re

import pytest

from anonymizer.core.spans import Finding
from anonymizer.detect.filters import FILTERS, is_dropped
from anonymizer.detect.text import Text
from anonymizer.language import ENGLISH, LANGUAGES, language_for
from anonymizer.language.other_latin import ORDINARY, OTHER_LATIN

OWNED = [(ENGLISH, each) for each in FILTERS]
OWNED += [(OTHER_LATIN, ORDINARY)]
OWNED += [(language, each) for language in LANGUAGES.values() for each in language.filters]


@pytest.mark.parametrize(
    ("language", "each"), OWNED, ids=[f"{lang.code}-{each.name}" for lang, each in OWNED]
)
def test_a_filter_drops_and_keeps_what_its_example_says(language, each):
    text = Text(re.sub("[«»‹›]", "", each.example), language=language)
    marks = list(re.finditer("([«‹])([^»›]*)", each.example))
    assert {mark[1] for mark in marks} == {"«", "‹"}
    for n, mark in enumerate(marks):
        start = mark.start() - 2 * n
        finding = Finding(start, start + len(mark[2]), (each.labels or "PERSON").split()[0], 0.6, "model")
        assert each.drops(text, finding) == is_dropped(text, finding) == (mark[1] == "«"), mark[2]


@pytest.mark.parametrize(
    ("code", "label", "value"),
    [
        ("es", "AGE", "noventa y cinco"),
        ("es", "PHONE_NUMBER", "seis cero dos nueve nueve uno"),
        ("pl", "AGE", "dziewięćdziesiąt dwa"),
        ("pl", "PERSON", "DOB"),
    ],
)
def test_english_words_rule_nothing_out_in_another_language(code, label, value):
    finding = Finding(0, len(value), label, 0.6, "model")
    assert is_dropped(Text(value), finding)
    assert not is_dropped(Text(value, language=language_for(code)), finding)
