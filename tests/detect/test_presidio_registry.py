from pathlib import Path

import presidio_analyzer
import pytest

REGISTRY = """
supported_languages: [en, es]
global_regex_flags: 24
recognizers:
  - name: Cots
    type: custom
    supported_entity: COT
    supported_languages: [{language: en, context: [cot]}, {language: es, context: [cuna]}]
    patterns: [{name: cot, regex: 'C\\d{2}', score: 0.1}]
  - {name: Wards, supported_languages: [en], supported_entities: [WARD], deny_list: [Maple]}
  - {name: Off, type: custom, enabled: false, supported_entity: OFF_WORD, deny_list: [bus]}
  - {name: SpacyRecognizer, type: predefined}
  - {name: UkPostcodeRecognizer, type: predefined}
"""


@pytest.fixture
def run(cli):
    def with_registry(registry, text):
        Path("own.yaml").write_text(registry)
        Path("policy.toml").write_text("recognizers = ['own.yaml']")
        return cli("run", "--model", "none", "--policy", "policy.toml", stdin=text)

    return with_registry


def test_a_registry_loads_with_its_languages_flags_and_switches(run):
    result = run(REGISTRY, "bus C12 under a maple to Maple; cot C34, not c56; cuna C78")
    assert result.stdout == "bus C12 under a maple to [WARD_1]; cot [COT_1], not c56; cuna [COT_2]"


def test_presidios_own_registry_loads(run):
    registry = Path(presidio_analyzer.__file__).parent / "conf" / "default_recognizers.yaml"
    assert run(registry.read_text(), "Card 4111 1111 1111 1111").stdout == "Card [CREDIT_CARD_1]"


@pytest.mark.parametrize(
    ("name", "message"), [("GLiNERRecognizer", "needs a model or a service"), ("Nonesuch", "Presidio lacks")]
)
def test_a_recognizer_that_cannot_run_is_refused(run, name, message):
    result = run(f"recognizers: [{{name: {name}, type: predefined}}]", "text")
    assert result.status == 2 and message in result.stderr
