import random

import pytest

from anonymizer.train.examples import LabelledText, Span
from models.ner import wear

TEXT = "On Monday the long letter from Wilhelmina Oldershaw about bill 10580 was filed with the others. " * 30


def labelled():
    starts = [n for n in range(len(TEXT)) if TEXT.startswith("Wilhelmina", n)]
    return LabelledText(TEXT, [Span(start, start + 20, "PERSON") for start in starts])


@pytest.mark.parametrize("change", [wear.glued, wear.wrapped])
def test_labels_follow_their_words(change):
    worn = change(labelled(), random.Random(0))
    values = {worn.text[start:end] for start, end, _ in worn.spans}
    assert len(values) > 1
    assert {"".join(filter(str.isalpha, value)) for value in values} == {"WilhelminaOldershaw"}


def test_a_span_grows_with_a_misread_letter_at_its_edge():
    worn = wear.edited(LabelledText("am Sam is", [Span(3, 6, "PERSON")]), [(1, 2, "rn"), (5, 6, "rn")])
    assert [worn.text[start:end] for start, end, _ in worn.spans] == ["Sarn"]
