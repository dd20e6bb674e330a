import pickle
import subprocess
import sys

import pytest
import spacy

from anonymizer import Anonymizer
from anonymizer.core.keys import Key

TEXT = "🙂 Seen 2021-03-03, MRN#4417023. Write to jo@example.org."
KEY = Key(bytes(range(32)))


@pytest.fixture
def settings(tmp_path):
    KEY.write(tmp_path / "key")
    return {"mode": "surrogate", "models": ["none"], "key_file": str(tmp_path / "key")}


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("anonymizer", config=config)
    return nlp


def test_spans_cover_whole_tokens_and_the_text_is_replaced_exactly():
    doc = pipeline(models=["none"], spans_key="found")(TEXT)
    assert doc._.anonymized == "🙂 Seen [DATE_TIME_1], MRN#[MEDICAL_RECORD_1]. Write to [EMAIL_ADDRESS_1]."
    assert [(span.label_, span.text) for span in doc.spans["found"]] == [
        ("DATE_TIME", "2021-03-03"),
        ("MEDICAL_RECORD", "MRN#4417023"),
        ("EMAIL_ADDRESS", "jo@example.org"),
    ]
    assert len(doc.spans["found"].attrs["scores"]) == 3
    assert doc.ents == ()


def test_an_empty_text_has_no_findings():
    doc = pipeline(models=["none"])("")
    assert (doc._.anonymized, len(doc.spans["identifiers"])) == ("", 0)


def test_the_subject_and_the_key_give_the_librarys_surrogates(settings):
    nlp = pipeline(**settings)
    doc = nlp.make_doc(TEXT)
    doc._.anonymizer_subject = "p1"
    assert nlp(doc)._.anonymized == Anonymizer(**settings).anonymize(TEXT, subject="p1").text
    assert doc._.anonymized != nlp(TEXT)._.anonymized


def test_a_saved_or_pickled_pipeline_works_and_holds_no_key(settings, tmp_path):
    nlp = pipeline(**settings)
    nlp.to_disk(tmp_path / "saved")
    pickled = pickle.dumps(nlp)
    assert KEY.secret not in pickled
    for copy in (spacy.load(tmp_path / "saved"), pickle.loads(pickled)):
        assert copy(TEXT)._.anonymized == nlp(TEXT)._.anonymized


def test_spacy_finds_the_component_and_other_pipelines_do_not_pay_for_it():
    code = "import spacy, sys; assert spacy.blank('en').has_factory('anonymizer'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "anonymizer.integrations.spacy" in modules
    assert not {"anonymizer.api", "anonymizer.engine.pipeline", "onnxruntime"} & set(modules)
