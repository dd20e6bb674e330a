"""The rules in the six languages and in unspaced scripts, without a model. «This» is all that they find."""

import re

import pytest

from anonymizer.core.spans import Finding
from anonymizer.detect.hints import label_for_field
from anonymizer.detect.refine import refine
from anonymizer.detect.resolve import coverage, resolve
from anonymizer.detect.rules import fallback, local, rules_for
from anonymizer.detect.text import Text
from anonymizer.language import LANGUAGES

EXAMPLES = {
    "de": [
        "wohnt «Ahornstraße 7a», «34117» Kassel, früher «Ernst-Abbe-Str. 12» und in der «Mühlgasse»",
        "Auf Parkplatz 3 stehen 12000 Autos, siehe Abschnitt 3.5. und die Einbahnstraße.",
        "am «3.5.» und am «Montag, den 4. Jänner 2021», seit «03/19», am «dritten Mai zweitausendzwölf»",
        "Tel. «0561/123456-12», Kundennummer «77-10293», Steuer-ID «86 095 742 719», Betrag 1234567 €",
        "Das Passwort lautet «Tanne!42x», die «93»-jährige Frau, ein 100-jähriges Jubiläum",
        "versichert als «65 170839 J 003» und «1237 010180», mail an «uwe punkt noll at firma punkt de»",
    ],
    "es": [
        "vive en «C/ Mayor 12», «28013» Madrid, desde el «4 de marzo de 2021», con «noventa y dos» años",
        "su móvil es el «612 34 56 78», DNI «12.345.678-Z», «GOMC800101HDFRRL09», «20-26756539-3»",
        "la contraseña es «Sol!2291», son 650 000 000 de euros y la Ley 03/2018",
    ],
    "fr": [
        "au «12 bis rue de la Croix-Rousse», «69004» Lyon «Cedex 4», le «mardi 3 mai» et le «1er mars 2021»",
        "sécu «2 95 10 99 126 111 93», soit «2 9 5 1 0 9 9 1 2», registre «85.07.30-033.28»",
        "mon mot de passe est «Lilas#77», il a pris la place de Paul, en route depuis sept ans",
    ],
    "it": [
        "abita in «via dei Mille 27», «40121» Bologna, inviato via Teams il «4 marzo 2021»",
        "cell. «347 1234567», «RSS MRA 85T10 A562S», la password è «Luna!2020», «94»enne",
    ],
    "nl": [
        "woont aan de «Van Galenstraat 14», «1051 KM» Amsterdam, eerder op het «Kerkplein»",
        "nummer «1112.22.333», niet 1112.22.334, bel «06 - 12345678», wachtwoord is «Fiets!99», 4096 MB",
    ],
    "pt": [
        "mora na «Rua das Flores, 120, apto 31», «01310-100», desde «quatro de março de dois mil e dez»",
        "«390.533.447-05», «16.727.230/0001-97», ligue «(11) 91234-5678», a senha é «Mar!2024»",
    ],
    "en": [
        "请联系«li.wei@example.cn»或拨打«13912345670»咨询",
        "サーバーは«198.51.100.7»です。合計12500000円",
        "전화는«010-2345-6789»입니다",
        "โทร«081-234-5678»ครับ",
    ],
}


def found_in(text, code):
    text = Text(text, language=LANGUAGES[code])
    return [f for rule in (*rules_for(text.language), *fallback.rules()) for f in rule.find(text)]


@pytest.mark.parametrize(
    ("code", "marked"), [(code, each) for code, texts in EXAMPLES.items() for each in texts]
)
def test_the_rules_find_exactly_what_is_marked(code, marked):
    text = re.sub("[«»]", "", marked)
    found = [text[f.start : f.end] for f in resolve(text, found_in(text, code))]
    assert found == re.findall("«([^»]*)»", marked)


def test_every_local_rule_has_an_example():
    used = {
        f.rule
        for code, texts in EXAMPLES.items()
        for t in texts
        for f in found_in(re.sub("[«»]", "", t), code)
    }
    assert {rule.name for language in LANGUAGES.values() for rule in local.rules(language)} <= used


@pytest.mark.parametrize(
    ("label", "names"),
    [
        (
            "PERSON",
            "Nachname Kundenname nom_de_famille Apellidos cognome achternaam sobrenome Příjmení Фамилия 이름",
        ),
        ("DATE_TIME", "Aufnahmedatum date_naissance fechaNacimiento data_di_nascita geboortedatum dt_nasc"),
        ("ADDRESS", "Straße code_postal domicilio indirizzo huisnummer Endereço 住所 ที่อยู่"),
        ("ID", "Kunden-Nr. numéro_sécu CURP partita_iva BSN cpf"),
        ("IT_FISCAL_CODE", "codice_fiscale CodFisc"),
        ("SECRET", "Kennwort mot_de_passe contraseña wachtwoord senha hasło パスワード"),
        (None, "Betrag data via cap nom_produit portable eta alter"),
    ],
)
def test_field_names_count_in_any_language(label, names):
    assert {name: label_for_field(name) for name in names.split()} == dict.fromkeys(names.split(), label)


@pytest.mark.parametrize(
    ("label", "text", "left"),
    [
        ("PERSON", "地址是198.51.100.7请处理", []),
        ("ID", "工号AB-77号的员工", ["AB-77"]),
        ("ADDRESS", "港区芝浦3丁目", ["港区芝浦3丁目"]),
        ("PERSON", "山本美咲", ["山本美咲"]),
    ],
)
def test_a_models_finding_lets_go_of_the_clause_around_a_number(label, text, left):
    ruled = coverage(len(text), ((f.start, f.end) for f in found_in(text, "en")))
    refined = refine(Text(text), [Finding(0, len(text), label, 0.9, "model")], ruled)
    assert [text[f.start : f.end] for f in refined] == left


@pytest.mark.parametrize(
    ("marked", "rule", "left"),
    [
        ("เลขประจ«ำต»ัวของลูกค้า", "model", []),
        ("«ติดต่อ0898765432»", "model", ["0898765432"]),
        ("«请写信到»wei@example.cn", "model", []),
        ("«王小明»wei@example.cn", "hub:model", ["王小明"]),
        ("担当: «山本美咲»", "model", ["山本美咲"]),
    ],
)
def test_a_bundled_model_takes_no_name_out_of_the_middle_of_unspaced_text(marked, rule, left):
    text = marked.replace("«", "").replace("»", "")
    guess = Finding(marked.index("«"), marked.index("»") - 1, "PERSON", 0.9, rule)
    assert [text[f.start : f.end] for f in refine(Text(text), [guess], bytearray(len(text)))] == left
