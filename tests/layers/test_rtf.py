import base64
import json
import shutil
import subprocess
from pathlib import Path

import pytest

FONTS = (
    r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0 Georgia;}{\f1\fcharset204 Arial;}{\f2\fcharset128 Mincho;}}"
)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"Ask Ren\'e9e Ib\'e1\'f1ez at the caf\'e9.", r"Ask [PERSON_1] at the caf\'e9."),
        (r"Ask Ren\u233?e Ib\u225\'e1\u241 nez.", "Ask [PERSON_1]."),
        (r"\uc0 Ask Ren\u233 e Ib\u225\u241 ez.", r"\uc0 Ask [PERSON_1]."),
        (r"Ask {\b O\rquote Dw}{\i yer}\par", r"Ask {\b [PERSON_1]}{\i }\par"),
        ("Ask O'Dw\r\nyer.", "Ask [PERSON_1]\r\n."),
        (r"{\f1\'c7\'ee\'ff \'c3\'f3\'f9\'e8\'ed\'e0} left", r"{\f1 [PERSON_1]} left"),
        (r"{\f2\'8eR\'93c\'89\'d4\'8e\'71} left", r"{\f2 [PERSON_1]} left"),
        (r"On\~March\~11,\~2024\par", r"On\~[DATE_TIME_1]\par"),
        (r"Ask O'Dw{\*\bkmkstart _Toc1}yer", r"Ask [PERSON_1]{\*\bkmkstart _Toc1}"),
        (r"{\header For O'Dwyer}{\*\new 415-555-0132}", r"{\header For [PERSON_1]}{\*\new [PHONE_NUMBER_1]}"),
        (
            r'{\field{\*\fldinst HYPERLINK "mailto:jo@example.org" \\h}{\fldrslt jo@example.org}}',
            r'{\field{\*\fldinst HYPERLINK "mailto:[EMAIL_ADDRESS_1]" \\h}{\fldrslt [EMAIL_ADDRESS_1]}}',
        ),
        (
            r"{\info{\author vex}{\*\company Acme}{\creatim\yr2024\mo3\dy11\hr9\min5}{\nofpages1}}",
            r"{\info{\author [PERSON_1]}{\*\company [ORGANIZATION_1]}{\creatim}{\nofpages1}}",
        ),
        (r"{\*\revtbl {Unknown;}{vex;}}", r"{\*\revtbl {Unknown;}{[PERSON_1];}}"),
        (r"{\revised\revdttm1203912 O'Dwyer}", r"{\revised\revdttm0 [PERSON_1]}"),
        (r"{\*\datastore 4f274477796572}", r"{\*\datastore }"),
    ],
)
def test_identifiers_go_and_the_markup_stays(run, body, expected):
    assert run(f"{FONTS}{body}}}", name="a.rtf").stdout == f"{FONTS}{expected}}}"
    assert run(f"{FONTS}{body}}}", name="a.rtf", command="check").status == 1
    assert run(f"{FONTS}{expected}}}", name="a.rtf", command="check").status == 0


def test_the_document_names_its_code_page(run):
    assert run(b"{\\rtf1\\ansicpg1250 Wojciech \xa3\\'eacki}").stdout == r"{\rtf1\ansicpg1250 [PERSON_1]}"


def test_in_a_json_string_and_an_hl7_field(run):
    note, expected = r"{\rtf1 Ask\tab Ren\'e9e {\b Ib\'e1\'f1ez}}", r"{\rtf1 Ask\tab [PERSON_1]{\b }}"
    assert json.loads(run(json.dumps({"note": note}), name="a.json").stdout) == {"note": expected}
    field = note.replace("\\", "\\E\\")
    output = run(f"MSH|^~\\&|||||||MDM^T02||P|2.5\rOBX|1|FT|||{field}\r", name="a.hl7").stdout
    assert output.split("|")[-1].strip().replace("\\E\\", "\\") == expected


@pytest.mark.parametrize("data", [b" 0100ff00", b"\\bin4 \1\0}\0"])
def test_a_picture_that_cannot_be_read_is_removed(run, data):
    result = run(b"{\\rtf1{\\pict\\wmetafile8" + data + b"}O'Dwyer}", name="a.rtf")
    assert result.stdout.split() == [r"{\rtf1{\pict\wmetafile8", "}[PERSON_1]}"]
    assert "embedded file removed" in result.stderr


def test_the_output_opens_in_libreoffice(cli, run, need, tmp_path):
    need(office := shutil.which("soffice"), "LibreOffice")
    body = r"{\info{\author vex}{\creatim\yr2024\mo3\dy11}}Caf\'e9\par\b Ren\'e9e \b0 Ib\'e1\'f1ez{\pict 00}\par}"
    run(f"\ufeff{FONTS}{body}", "--mode", "encrypt", "--key-file", "k", "-o", "out.rtf", name="a.rtf")
    cli("restore", "out.rtf", "--key-file", "k", "-o", "back.rtf")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    arguments = "--headless", "--convert-to", "txt:Text (encoded):UTF8", "out.rtf", "back.rtf"
    subprocess.run([office, profile, *arguments], check=True, capture_output=True, timeout=120)
    assert Path("out.txt").read_text("utf-8-sig").startswith("Café\n[PERSON_enc1_")
    assert Path("back.txt").read_text("utf-8-sig").split() == ["Café", "Renée", "Ibáñez"]


def test_a_note_that_was_cut_into_rows(run):
    rows = [
        "n,note",
        r"1,{\rtf1\ansi{ \fonttbl{\f0 O'Dwyer;}}{\b Ask O'Dw}yer",
        r"2,\par Ren\'e9e Ib\'e1\'f1ez}\par}",
    ]
    output = run("\n".join(rows), name="a.csv").stdout.splitlines()
    assert output[1].endswith(r"O'Dwyer;}}{\b Ask [PERSON_1]}") and output[2] == r"2,\par [PERSON_1]}\par}"


def test_text_that_only_speaks_of_rtf_keeps_its_lines(run):
    text = "It begins with {\\rtf1, says\nO'Dwyer\ntoday."
    assert run(text).stdout == text.replace("O'Dwyer", "[PERSON_1]")


def test_an_attachment_is_read_with_the_names_of_its_record(run):
    data = base64.b64encode(rb"{\rtf1 Seen with {\b Quen}{\i nell} today}").decode()
    patient = {"resourceType": "Patient", "name": [{"family": "Quennell"}]}
    patient["photo"] = [{"contentType": "application/rtf", "data": data}]
    (photo,) = json.loads(run(json.dumps(patient), name="a.json").stdout)["photo"]
    assert base64.b64decode(photo["data"]) == rb"{\rtf1 Seen with {\b [PERSON_1]}{\i } today}"
