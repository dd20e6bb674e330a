import random
import re

import pytest

from anonymizer.core.keys import Key
from anonymizer.detect.ner.features import Featurizer
from anonymizer.detect.ner.lexicon import BUNDLED_MODEL
from anonymizer.engine.pipeline import Pipeline
from anonymizer.measure.gold import GoldDocument, GoldSpan
from anonymizer.policy import Policy
from anonymizer.train.corpus import as_scored, completed, prepare
from anonymizer.train.examples import MAX_LABELS, LabelledText, Span, examples
from anonymizer.train.leakage import area_under_curve
from anonymizer.train.lessons import labelled_text
from anonymizer.train.settings import Settings
from anonymizer.train.swap import Swapper


def document(*mentions, **fields):
    text, spans = "", []
    for label, value in mentions:
        text += "then "
        spans.append(GoldSpan(len(text), len(text) + len(value), label))
        text += value + ", "
    return GoldDocument(text, spans, **fields)


def swapped(gold, seed=0, **settings):
    return Swapper(Settings(**settings), Key(bytes(32))).values(gold, random.Random(seed))


@pytest.mark.parametrize(
    ("label", "value", "secrets"),
    [
        ("PERSON", "Ilse Brandvold", "ilse brandvold"),
        ("PERSON", "山田 太郎", "山田 太郎"),
        ("EMAIL_ADDRESS", "ilse.b@quillon.no", "ilse quillon"),
        ("EMAIL_ADDRESS", "ilse at quillon dot no", "ilse quillon"),
        ("ADDRESS", "C/ Virgen del Cortijo 9481", "virgen cortijo 9481"),
        ("ORGANIZATION", "Larchmere Care Home", "larchmere"),
        ("LOCATION", "59.91387, 10.75225", "91387 75225"),
        ("PHONE_NUMBER", "955 012 771", "955 012 771"),
        ("ID", "٤٤١٧٠٢٣", "٤٤١٧٠٢٣"),
        ("DATE_TIME", "14 March 2024", "14 march"),
        ("DATE_TIME", "26/11/1921", "1921"),
        ("AGE", "aged 104", "104"),
        ("WARD", "nightingale ward 771", "nightingale 771"),
    ],
)
def test_no_telling_word_survives_the_swap(label, value, secrets):
    (fake,) = swapped(document((label, value)))
    assert "[" not in fake
    assert set(re.findall(r"\w+", fake.lower())).isdisjoint(secrets.split())


def test_a_place_keeps_its_shape():
    (fake,) = swapped(document(("ORGANIZATION", "Hospital Universitario Virgen del Rocío")), locale="es_ES")
    assert re.fullmatch(r"Hospital Universitario (?!Virgen)\w+ del (?!Rocío)\w+", fake)


def test_fakes_agree_within_a_reading_and_differ_between_readings():
    gold = document(("PERSON", "Ilse Brandvold"), ("PERSON", "Brandvold"))
    full, short = swapped(gold)
    assert full.endswith(f" {short}")
    assert swapped(gold, seed=1) != [full, short] == swapped(gold)


def test_real_values_are_read_only_on_request():
    gold = document(("PERSON", "Ilse Brandvold"), ("SEX", "woman"))
    assert swapped(gold, real=("ALL",)) == ["Ilse Brandvold", "woman"]
    for settings in ({"real": ("SEX",)}, {"optional": ("SEX", "PERSON")}):
        name, sex = swapped(gold, **settings)
        assert (name != "Ilse Brandvold", sex) == (True, "woman")


def test_spans_follow_their_values_through_hint_and_normalization():
    gold = document(("PERSON", "Il\u200bse"), ("ID", "12"), hint="full_name")
    text = labelled_text(gold, ["Ma\u200brguerite", "４４"])
    assert text.text.startswith("full name: ")
    assert [text.text[start:end] for start, end, _ in text.spans] == ["Marguerite", "44"]


def test_partial_labels_are_completed_by_the_detector():
    pipeline = Pipeline(Policy(models=("none",)))
    gold = GoldDocument("Ilse wrote from ilse@quillon.no", [GoldSpan(0, 4, "PERSON")], judge="names")
    assert completed(gold, pipeline).spans[1:] == [GoldSpan(16, 31, "EMAIL_ADDRESS", optional=True)]
    gold.judge = "all"
    assert completed(gold, pipeline).spans == gold.spans


def test_what_the_policy_keeps_is_not_scored():
    kept = ("AGE", "70 years"), ("DATE_TIME", "2014"), ("LOCATION", "Norway"), ("PROFESSION", "welder")
    hidden = ("AGE", "93"), ("DATE_TIME", "May 2014"), ("LOCATION", "Oslo")
    assert [s.optional for s in as_scored(document(*kept, *hidden)).spans] == [True] * 4 + [False] * 3


def test_copies_of_a_document_are_held_out_together():
    documents = [document(("ID", str(number))) for number in range(40)] * 2
    corpus = prepare(documents, ["ID"], Settings())
    assert len(corpus.held_out) == 8
    assert {d.text for d in corpus.held_out}.isdisjoint(d.text for d in corpus.training)


def test_in_private_training_one_document_never_moves_another_across_the_split():
    documents = [document(("ID", str(number))) for number in range(60)]

    def held_out(documents):
        return {d.text for d in prepare(documents, ["ID"], Settings(epsilon=8)).held_out}

    for absent in documents:
        assert held_out([d for d in documents if d is not absent]) == held_out(documents) - {absent.text}


def test_the_last_label_still_fits_its_bits():
    labels = [f"L{number}" for number in range(MAX_LABELS)]
    text = LabelledText("a b c", [Span(0, 3, labels[-1])], [Span(4, 5, "*")])
    (example,) = examples(text, labels, Featurizer(BUNDLED_MODEL))
    assert example.allowed.tolist() == [0, 2**61, 2**62, 2**63 - 1, 0]


def test_area_under_curve():
    assert area_under_curve([1, 2, 5], [2, 4]).value == pytest.approx(3.5 / 6)
    assert area_under_curve(range(50), range(50, 100)).low > 0.9
    assert area_under_curve([1, 2], [3]).low < 0.5
