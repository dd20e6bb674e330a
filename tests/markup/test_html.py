import base64
import json
import re

import pytest

SVG = base64.b64encode(b'<svg xmlns="http://www.w3.org/2000/svg"><text>Maria Okafor</text></svg>').decode()
HIDING_PLACES = [
    "<p>Seen: <b>Mar</b>ia <i>Oka<u>f</u></i>or</p>",
    "<p>M&#97;ria&nbsp;Ok&#x61;for and Zo&euml; Marchetti</p>",
    "<p>Maria\n      Okafor</p>",
    "<p><span>Patient</span><span>Maria Okafor</span></p>",
    "<p>Write to <maria.okafor@example.org> or <Peter Lindqvist></p>",
    "<title>Maria Okafor</title><textarea>Maria Okafor</textarea><noscript>Maria Okafor</noscript>",
    "<img alt='Maria Okafor' src='photos/Maria_Okafor.png' srcset='maria-okafor.png 2x'>",
    "<img alt=Maria Okafor>",
    '<a href="mailto:maria.okafor%40example.org?subject=Peter%20Lindqvist">a</a><a href="tel:3125550142">b</a>',
    '<a href="https://example.org/?q=Maria+Okafor" id="maria-okafor" onclick="greet(\'Maria Okafor\')">a</a>',
    '<input name="mrn" value="4417023"><div data-mrn="4417023"></div><span class="mrn">4417023</span>',
    '<div data-row="{&quot;mrn&quot;: 4417023, &quot;by&quot;: &quot;M\\u0061ria Okafor&quot;}"></div>',
    "<!-- <b>Mar</b>ia Okafor --><![CDATA[Maria Okafor]]><?note Maria Okafor?>",
    "<!--[if gte mso 9]><xml><o:LastAuthor>mokafor</o:LastAuthor></xml><![endif]-->",
    "<script>// Maria Okafor\nvar mrn = 4417023, by = 'Maria Oka\\x66or'; /'/.test(\"Peter Lindqvist\")</script>",
    '<script type="text/template"><p><b>Mar</b>ia Okafor</p></script>',
    "<style>/* Maria Okafor */ #maria-okafor::after { content: 'Maria Oka\\66 or'; src: url(Okafor.png) }</style>",
    '<iframe srcdoc="&lt;b&gt;Mar&lt;/b&gt;ia Okafor"></iframe>',
    "<table><tr><th>MRN<th>Notes<tr><td>4417023<td>well</table><dl><dt>MRN<dd>4417023</dl>",
    "<table><tr><td>Ward</td><td>East</td></tr><tr><td>MRN</td><td>4417023</td></tr></table>",
]


@pytest.mark.parametrize("page", HIDING_PLACES)
def test_nothing_is_left_in_a_hiding_place(rewrite, assert_clean, page):
    output = rewrite("page.html", page).decode()
    assert_clean(output)
    assert_clean(re.sub(r"<[^>]*>", "", output))
    assert not re.search(r"Oka|5550142", output)


def test_only_identifiers_change(rewrite):
    page = "<P CLASS=note>Tea &amp; caf&eacute; & <b>{}</b>{}  <br/>\r\n<!-- a --><a href='#top'>5 < 6</a>"
    assert rewrite("page.html", page.format("Maria Oka", "for")).decode() == page.format("[PERSON_1]", "")


def test_the_sample_keeps_valid_json_and_fails_check_before(rewrite, cli, detection, samples, assert_clean):
    output = rewrite("page.html", (samples / "profile.html").read_bytes()).decode()
    data = json.loads(re.search(r"ld\+json\">(.*?)</script>", output, re.DOTALL)[1])
    assert_clean(output)
    assert (data["@context"], data["telephone"]) == ("https://schema.org", "[PHONE_NUMBER_1]")
    assert "200 mcg twice daily" in output
    assert "page.html:16:" in cli("check", "page.html", *detection).stdout


def test_a_data_link_is_scanned_or_emptied(rewrite, assert_clean):
    binary = base64.b64encode(b"\0\1Maria Okafor").decode()
    page = f'<img src="data:image/svg+xml;base64,{SVG}"><img src="data:image/x-icon;base64,{binary}">'
    scanned, removed = re.findall(r'base64,([^"]*)', rewrite("page.html", page).decode())
    assert b"<text>[PERSON_1]</text>" in base64.b64decode(scanned)
    assert removed == ""
    assert "embedded file removed" in rewrite.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "iso-8859-2"])
def test_the_encoding_is_kept(rewrite, encoding):
    page = f'<meta charset="{encoding.removesuffix("-sig")}"><p>café: %s</p>'
    assert rewrite("page.html", (page % "Zoë Marchetti").encode(encoding)) == (page % "[PERSON_1]").encode(
        encoding
    )


@pytest.mark.parametrize("name", ["page.txt", "page.doc", "page.xml", "page.docx", "page.eml"])
def test_content_decides(rewrite, name):
    assert b"<b>[PERSON_1]</b><br>" in rewrite(name, "<html><b>Mar</b>ia Okafor<br></html>")


def test_refusals(refusal):
    assert "cut short" in refusal("page.html", '<p>Hello <a title="Maria Okafor')
    assert "binary" in refusal("page.html", b"<p>\0\1\2Maria Okafor")
    assert "--field" in refusal("page.html", "<p>Hello</p>", "--field", "p")
