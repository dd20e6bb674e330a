import pytest
from presidio_analyzer import AnalyzerEngine, PatternRecognizer, RecognizerRegistry
from presidio_analyzer.nlp_engine import NoOpNlpEngine
from presidio_anonymizer import AnonymizerEngine, OperatorConfig, RecognizerResult
from presidio_anonymizer.entities import InvalidParamError

from anonymizer import Anonymizer
from anonymizer.core.keys import Key
from anonymizer.integrations.presidio import AnonymizerOperator, AnonymizerRecognizer

TEXT = "🙂 Eleanor Voss, MRN: 4417023, was seen on March 3, 2021. Call 312-555-0142 about Falcon."


@pytest.fixture
def make(tmp_path):
    Key(bytes(32)).write(tmp_path / "key")
    return lambda **more: Anonymizer(
        models=["none"], known=["Eleanor Voss"], key_file=tmp_path / "key", **more
    )


def analyzer_with(anonymizer):
    registry = RecognizerRegistry([PatternRecognizer("PROJECT", deny_list=["Falcon"])])
    analyzer = AnalyzerEngine(registry, NoOpNlpEngine(models=[{"lang_code": "en", "model_name": ""}]))
    analyzer.registry.add_recognizer(AnonymizerRecognizer(anonymizer))
    return analyzer


def replaced(text, results, **params):
    engine = AnonymizerEngine()
    engine.add_anonymizer(AnonymizerOperator)
    return engine.anonymize(text, results, {"DEFAULT": OperatorConfig("anonymizer", params)}).text


def test_our_findings_join_those_of_the_users_recognizers(make):
    results = analyzer_with(make()).analyze(TEXT, "en")
    assert {result.entity_type: TEXT[result.start : result.end] for result in results} == {
        "PERSON": "Eleanor Voss",
        "MEDICAL_RECORD": "4417023",
        "DATE_TIME": "March 3, 2021",
        "PHONE_NUMBER": "312-555-0142",
        "PROJECT": "Falcon",
    }


def test_only_the_entities_asked_for_are_reported_and_each_names_its_rule(make):
    [result] = analyzer_with(make()).analyze(TEXT, "en", ["MEDICAL_RECORD"], return_decision_process=True)
    [finding] = [finding for finding in make().detect(TEXT) if finding.label == "MEDICAL_RECORD"]
    assert (result.score, result.analysis_explanation.pattern_name) == (finding.score, finding.rule)


def test_the_supported_entities_follow_the_policy(make):
    assert "URL" in AnonymizerRecognizer(make()).supported_entities
    assert "URL" not in AnonymizerRecognizer(make(actions={"URL": "keep"})).supported_entities


@pytest.mark.parametrize("mode", ["surrogate", "hash", "mask", "encrypt"])
def test_the_operator_replaces_as_the_library_does(make, mode):
    results = AnonymizerRecognizer(make()).analyze(TEXT, None)
    output = replaced(TEXT, results, anonymizer=make(mode=mode), subject="p1")
    assert output == make(mode=mode).anonymize(TEXT, subject="p1").text
    assert "Voss" not in output


def test_what_has_no_fake_gets_a_tag_without_a_number(make):
    results = [RecognizerResult("PROJECT", 0, 6, 1), RecognizerResult("NRP", 8, 14, 1)]
    assert replaced("Falcon, Danish", results, anonymizer=make(mode="surrogate")) == "[PROJECT], [NRP]"


def test_a_vault_restores_what_the_operator_replaced(make, tmp_path):
    anonymizer = make(vault=tmp_path / "vault")
    output = replaced(TEXT, AnonymizerRecognizer(anonymizer).analyze(TEXT, None), anonymizer=anonymizer)
    assert "Voss" not in output
    assert anonymizer.restore(output).text == TEXT


def test_dates_without_a_subject_bring_a_warning(make):
    with pytest.warns(UserWarning, match="same number of days"):
        replaced("2021-03-03", [RecognizerResult("DATE_TIME", 0, 10, 1)], anonymizer=make(mode="surrogate"))


def test_wrong_parameters_are_refused(make):
    results = [RecognizerResult("PERSON", 0, 4, 1)]
    with pytest.raises(InvalidParamError, match="needs an Anonymizer"):
        replaced("Voss", results)
    with pytest.raises(InvalidParamError, match="unknown parameter 'mode'"):
        replaced("Voss", results, anonymizer=make(), mode="surrogate")
