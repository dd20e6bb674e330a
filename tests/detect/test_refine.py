"""What becomes of a model's findings. ‹This› is what it proposed, and «this» what is hidden."""

import re

import pytest

from anonymizer import Anonymizer
from anonymizer.core.spans import Finding
from anonymizer.detect.refine import refine
from anonymizer.detect.text import Text


def refined(marked, label, score=0.8):
    text = re.sub("[‹›]", "", marked)
    marks = enumerate(re.finditer("‹([^›]*)›", marked))
    proposed = [Finding(m.start() - 2 * n, m.end() - 2 * n - 2, label, score, "model") for n, m in marks]
    return [text[f.start : f.end] for f in refine(Text(text), proposed, bytearray(len(text)))]


@pytest.mark.parametrize(
    ("marked", "label", "hidden"),
    [
        ("‹Corinna› V who came", "PERSON", ["Corinna V"]),
        ("‹Corinna› F aged 40", "PERSON", ["Corinna"]),
        ("as ‹tvoss›_77, ‹tvoss›_adm and ‹tom›.v today", "USERNAME", ["tvoss_77", "tvoss_adm", "tom.v"]),
        ("ask ‹imke›.d or ‹Imke›.I will", "PERSON", ["imke.d", "Imke"]),
        ("by longhaul_‹stu› and ‹imke›-d, in rows.by_‹stu›", "USERNAME", ["longhaul_stu", "imke-d", "stu"]),
        (
            "Assigned: ‹Omar› Said\n‹Omar› Said It Works, so ask ‹Omar› Friday.",
            "PERSON",
            ["Omar Said", "Omar", "Omar"],
        ),
        ("record number ‹6› 6 0 4 1 9 2. Then", "ID", ["6 6 0 4 1 9 2"]),
        ("see ‹tvoss›_report and ‹tvoss›_old.txt", "USERNAME", ["tvoss", "tvoss"]),
        ("at ‹Orlane› Duty Free ‹Holdings› today", "ORGANIZATION", ["Orlane Duty Free Holdings"]),
        ("PAID ‹ORLANE› FROM ‹TARROW› TODAY", "ORGANIZATION", ["ORLANE", "TARROW"]),
        ("to ‹Tarrow Vale and› then home", "LOCATION", ["Tarrow Vale"]),
        ("to 418 ‹Juniper Hollow›, Westerly", "LOCATION", ["418 Juniper Hollow"]),
        ("in 2004 ‹Juniper Hollow›, Westerly and more", "LOCATION", ["Juniper Hollow"]),
        ("all 418 ‹Juniper Hollow› homes", "LOCATION", ["Juniper Hollow"]),
    ],
)
def test_edges_are_those_of_the_value(marked, label, hidden):
    assert refined(marked, label) == hidden


@pytest.mark.parametrize(
    "code",
    [
        "import {}",
        "from {}.core import load",
        ">>> from tools import io, {}",
        "def {}(rows):",
        "rows = table.{}(3)",
        "call {}() first",
        "$ sudo {} --all",
        "pip install -U {}",
        "needs {}>=2.4.1",
        "pkg:cargo/{}@0.4.2",
        "see {}(8)",
        "edit src/{}.py now",
    ],
)
def test_a_program_stays_at_every_mention_unless_it_could_be_somebody(code):
    assert refined(f"Then ‹qarvix› hung.\n{code.format('qarvix')}", "USERNAME") == []
    assert refined(f"Then ‹kowalski› hung.\n{code.format('kowalski')}", "USERNAME") == ["kowalski"]
    assert refined(f"Then ‹Qarvix› hung.\n{code.format('Qarvix')}", "PERSON") == ["Qarvix"]
    assert refined(f"My login is ‹qarvix›.\n{code.format('qarvix')}", "USERNAME", 0.99) == ["qarvix"]


@pytest.mark.parametrize(
    "text",
    [
        "ssh qarvix@10.4.2.7",
        "mail qarvix@163.com",
        "$ usermod qarvix --lock",
        "ask `qarvix` about it",
        "commits: qarvix(3), and qarvix(son) came",
        "what we bought from qarvix import duty free",
        "please\nimport qarvix into the roster",
        "spoke to dr.qarvix(cardiology) today",
        "see www.qarvix.py for her shop",
        "/home/qarvix/run.py",
    ],
)
def test_a_login_in_a_command_is_no_program(text):
    assert refined(f"Then ‹qarvix› hung.\n{text}", "USERNAME") == ["qarvix"]


@pytest.mark.parametrize(
    "pasted",
    [
        '{"name": "qarvix", "version": "1.4.0", "purl": "x"}',
        '{"/FontWeight": {"$ref": "#/definitions/positiveIntegerDefault0"}}',
    ],
)
def test_the_schema_of_pasted_json_stays(pasted):
    assert Anonymizer().detect(f"It sends {pasted} back.") == []


@pytest.mark.parametrize("key", ["Rose", "jdoe", "Mr Brown"])
def test_a_key_of_pasted_json_that_could_be_somebody_is_scanned(key):
    assert Anonymizer().detect(f'It sends {{"{key}": 3}} back.')


@pytest.mark.parametrize("form", ["{}: ", "<{}> "])
@pytest.mark.parametrize(("speaker", "hidden"), [("teapot", True), ("customer", False)])
def test_a_nickname_shows_by_taking_turns(form, speaker, hidden):
    turns = [
        ("kowalski", "is it back up"),
        (speaker, "not yet"),
        ("priya", "works here"),
        (speaker, "same now"),
    ]
    text = "\n".join(form.format(who) + said for who, said in turns)
    assert (speaker not in Anonymizer().anonymize(text).text) == hidden


def test_people_in_pasted_json_still_go():
    text = 'It sends {"Imke Darrow": {"name": "Okonjo", "version": 2}} back.'
    assert [text[f.start : f.end] for f in Anonymizer().detect(text)] == ["Imke Darrow", "Okonjo"]
