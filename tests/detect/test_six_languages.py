import json
import subprocess
import sys

import pytest

from anonymizer import Anonymizer
from anonymizer.core.spans import Finding
from anonymizer.detect.memory import Memory
from anonymizer.detect.text import Text
from anonymizer.language import LANGUAGES
from anonymizer.train.origin import find_origin

TOOL = Anonymizer()
# What stands in brackets must go, and every other word must stay.
TEXTS = [
    "Sehr geehrte Frau [Brenk], die Mahnung ist falsch und geht noch an den [Erlenweg 9] in [Bamberg].",
    "Die Lieferung der Ersatzteile verzögert sich, weil der Kran in der Werkstatt steht.",
    "Ayer vino [Remedios Quintanar] desde [Albacete] para recoger la receta de su madre.",
    "Los datos para la factura de [Aceros Tlalpan SA de CV] son estos. RFC: [MOLA8507149K2]",
    "Nous avons rappelé [Maëlys Dourthe], qui habite [4 impasse des Merles] à [Vannes].",
    "La signora [Ornella Basciano] abita a [Foligno] e ha chiesto un nuovo appuntamento.",
    "Gisteren belde [Femke van Oorschot] uit [Deventer] over de rekening van haar vader.",
    "A consulta de [Iracema Valadares] foi marcada para [3 de abril] em [Campinas].",
    "Please see what [Dana Whitcombe] wrote below.\n\nLeider war Herr [Pfaff] gestern nicht in der Kantine.\n",
]


@pytest.mark.parametrize("marked", TEXTS)
def test_identifiers_go_and_other_words_stay(marked):
    text = marked.replace("[", "").replace("]", "")
    result = TOOL.anonymize(text)
    for edit in reversed(result.edits):
        text = f"{text[: edit.start]}[{text[edit.start : edit.end]}]{text[edit.end :]}"
    assert (text, result.warnings) == (marked, ())


@pytest.mark.parametrize(("speaker", "hidden"), [("ventaccio", True), ("lampadina", True), ("ospite", False)])
def test_a_nickname_shows_by_taking_turns(speaker, hidden):
    turns = [
        f"{speaker}: ci sei ancora?",
        "giovanna: sì, dimmi pure",
        f"{speaker}: non va",
        "giovanna: arrivo",
    ]
    assert (speaker not in TOOL.anonymize("\n".join(turns)).text) == hidden


def test_a_title_stays_in_a_language_without_a_module():
    assert TOOL.anonymize("Pani Halina Sroka nie odebrała jeszcze przesyłki.").text.startswith(
        "Pani [PERSON_1] nie"
    )


def test_the_report_names_the_models_that_ran(cli, tmp_path):
    cli("run", "--report", "audit.json", stdin=TEXTS[1])
    assert json.loads((tmp_path / "audit.json").read_text())["models"] == ["anonymizer-six-1"]
    assert cli("check", "-", stdin=TEXTS[1]).status == 0


def test_english_never_opens_the_second_model():
    script = """
import sys
opened = []
sys.addaudithook(lambda event, details: event == "open" and opened.append(str(details[0])))
from anonymizer import Anonymizer
from anonymizer.core.spans import Finding
from anonymizer.detect.memory import Memory
from anonymizer.detect.text import Text
from anonymizer.language import LANGUAGES
english = ["Luz de la Torre of 3 rue des Lilas, Le Mans, takes 5 mg po od.", "en", "con"]
for texts in (english, ["Wir haben nichts gehört."]):
    for text in texts:
        Anonymizer().anonymize(text)
    print(any("multilingual" in path for path in opened))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["False", "True"]


def test_training_starts_from_the_model_that_fits():
    assert find_origin("default", "nl_BE").name == "anonymizer-six-1"
    assert find_origin("default", "en_GB").name.startswith("anonymizer-en")


@pytest.mark.parametrize(
    ("code", "name", "later", "recalled"),
    [
        ("de", "Teich", "Der kleine Teich ist leer.", False),
        ("de", "Brenk", "Das sagt auch Brenk immer.", True),
        ("it", "Fontanella", "Beve dalla fontanella del parco.", False),
        ("nl", "Kuiken", "Het kuiken is ziek, zegt de boer.", False),
    ],
)
def test_a_name_that_is_a_word_of_its_language_does_not_spread(code, name, later, recalled):
    memory, language = Memory(), LANGUAGES[code]
    memory.learn(Text(name, language=language), [Finding(0, len(name), "PERSON", 1.0, "model")])
    assert any(memory.recall(Text(later, language=language), bytearray(len(later)), set())) == recalled
