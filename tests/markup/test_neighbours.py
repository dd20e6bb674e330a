"""Values that only their name, or the markup beside them, tells apart."""

import re

import pytest


def test_a_short_number_in_a_named_header_is_replaced(rewrite):
    headers = "MIME-Version: 1.0\nX-MRN: 48213\nX-Zip: 02139\nX-Age: 94\nX-Priority: 3 (Normal)\n"
    output = rewrite("m.eml", f"{headers}\nHello\n").decode()
    assert not re.search("48213|02139|94", output)
    assert "X-Priority: 3 (Normal)" in output


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("<b>Age</b><span>94</span>", "<b>Age</b><span>[AGE_1]</span>"),
        ("<b>MRN</b>48213", "<b>MRN</b>[MEDICAL_RECORD_1]"),
        (
            "<span>Maria Okafor</span><span>617-555-0142</span><span>120/80</span>",
            "<span>[PERSON_1]</span><span>[PHONE_NUMBER_1]</span><span>120/80</span>",
        ),
        (
            "<span>536-2</span><span>2-81</span><span>74</span>",
            "<span>[US_SSN_1]</span><span></span><span></span>",
        ),
        ("<i>MRN 441</i><i>7023</i>", "<i>MRN [MEDICAL_RECORD_1]</i><i></i>"),
        ("<b>okafor</b>42@example.org", "<b>[EMAIL_ADDRESS_1]</b>"),
        ("March 7<sup>th</sup>, 1961", "[DATE_TIME_1]<sup></sup>"),
    ],
)
def test_inline_elements_part_two_values_but_not_one(rewrite, before, after):
    assert rewrite("page.html", f"<p>{before}</p>").decode() == f"<p>{after}</p>"


def test_columns_named_like_inline_elements_stay_apart(rewrite):
    rows = "<r><row><a>aspirin</a><b>81</b><i>30</i><s>2</s></row><row><a>%s</a><b>120</b></row></r>"
    assert rewrite("data.xml", rows % "Maria Okafor").decode() == rows % "[PERSON_1]"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", '<meta name="generator" content="Exported by Maria Okafor, okafor@example.org">'),
        ("a.html", '<a target="maria_okafor">a</a>'),
        ("a.xml", '<user type="okafor" target="maria_okafor" face="Maria Okafor"/>'),
        ("a.xml", '<v d="1961-02-07" size="536-22-8174" r="617 555 0142"/>'),
    ],
)
def test_an_attribute_is_not_excused_by_its_name(rewrite, name, content):
    assert not re.search(rb"(?i)okafor|1961|8174|0142", rewrite(name, content))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", '<meta name="generator" content="LibreOffice 7.4.7.2 (Linux)">'),
        ("a.svg", '<svg xmlns="http://www.w3.org/2000/svg"><path d="M 617 555 0142"/></svg>'),
        ("a.xml", '<code version="7.4.7.2" codeSystem="2.16.840.1.113883.6.1"/>'),
    ],
)
def test_layout_and_versions_stay(rewrite, name, content):
    assert rewrite(name, content).decode() == content


def test_restore_gives_a_link_back_as_it_was_spelt(rewrite, cli, tmp_path):
    page = '<p><a href="https://acme.com/a%20b?x=1;y=~2&amp;z=(a)[1]">link</a></p>'
    assert cli("keygen", "a.key").status == 0
    secrets = "--key-file", "a.key", "--vault", "vault.db"
    assert b"acme" not in rewrite("page.html", page, *secrets)
    result = cli("restore", "out.html", "-o", "back.html", *secrets)
    assert result.status == 0, result.stderr
    assert (tmp_path / "back.html").read_text(encoding="utf-8") == page


def table(*rows):
    return (
        "<table>" + "".join(f"<tr><td>{row.replace('|', '</td><td>')}</td></tr>" for row in rows) + "</table>"
    )


@pytest.mark.parametrize("name", ["a.html", "a.xml"])
@pytest.mark.parametrize(
    ("content", "replaced"),
    [
        (table("Bed|Age", "A|%s", "B|53"), ("94", "[AGE_1]")),
        (table("Age|%s", "Bed|97"), ("94", "[AGE_1]")),
        (table("Printed list|Page one", "Note|MRN", "ok|%s"), ("44718", "[MEDICAL_RECORD_1]")),
        (table("Patient|Visit", "Surname|MRN", "%s|"), ("Hill", "[PERSON_1]")),
        (table("Last name|%s", "City|", "Sex|F"), ("Lee, Jo", "[PERSON_1]")),
        (table("MRN|Visit Reason", "%s|cough"), ("44718", "[MEDICAL_RECORD_1]")),
        (table("MRN|Reach by|Backup", "none|Phone|Email", "%s|Letter|"), ("44718", "[MEDICAL_RECORD_1]")),
        (table("Topic|Channel", "Billing|Phone", "Refund|%s"), ("Chat", "Chat")),
        (
            table("Bed|MRN|Note", "A||ok", "%s|ok").replace("<td>A", '<td rowspan="2">A'),
            ("44718", "[MEDICAL_RECORD_1]"),
        ),
    ],
)
def test_a_cell_is_named_by_its_heading(rewrite, name, content, replaced):
    page = f"<?xml version='1.0'?><text>{content}</text>" if name == "a.xml" else content
    assert rewrite(name, page % replaced[0]).decode() == page % replaced[1]


def test_a_sheet_saved_as_xml_by_excel(rewrite):
    sheet = (
        '<Workbook xmlns:ss="urn:schemas-x"><Table>'
        "<Row><Cell><Data>Dose</Data></Cell><Cell><Data>Surname</Data></Cell></Row>"
        '<Row><Cell ss:Index="2"><Data>%s</Data></Cell></Row></Table></Workbook>'
    )
    assert rewrite("a.xml", sheet % "Hill").decode() == sheet % "[PERSON_1]"


@pytest.mark.parametrize(
    ("page", "value", "tag"),
    [
        ("<p>MRN:</p><p>%s</p><p>44719</p>", "44718", "[MEDICAL_RECORD_1]"),
        ("<div>MRN</div><div>%s</div>", "44718", "[MEDICAL_RECORD_1]"),
        ('<input name="age" value="%s"><input name="age" value="53">', "94", "[AGE_1]"),
        ('<script>p = {"age": %s, "size": 94}</script>', "94", '"[AGE_1]"'),
        ('<a href="/visits/%s/notes">a</a>', "2024/03/05", "%5BDATE_TIME_1%5D"),
        ('<a href="/patients/%s/page/44719">a</a>', "44718", "%5BMEDICAL_RECORD_1%5D"),
    ],
)
def test_a_value_is_named_by_what_stands_before_it(rewrite, page, value, tag):
    assert rewrite("a.html", page % value).decode() == page % tag


def test_a_contact_card_in_a_link_is_removed(rewrite):
    card = "data:text/vcard,BEGIN:VCARD%0AN;ENCODING=QUOTED-PRINTABLE:=4F=6B=61"
    assert rewrite("a.html", f'<a href="{card}">a</a>') == b'<a href="data:text/vcard,">a</a>'
    assert "contact card" in rewrite.stderr
