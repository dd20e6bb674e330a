"""A long document is handled in blocks. The sizes at which that begins are made tiny here."""

import io
import zipfile

import pytest


@pytest.fixture
def shrink(monkeypatch):
    def apply():
        monkeypatch.setattr("anonymizer.formats.common.blocks._MOST_SEGMENTS", 2)
        monkeypatch.setattr("anonymizer.formats.common.patches._MOST_LOOSE", 2)
        monkeypatch.setattr("anonymizer.formats.markup.xml_tree._SMALL", 30)
        monkeypatch.setattr("anonymizer.formats.markup.html_reader._LONGEST_BLOCK", 40)

    return apply


@pytest.mark.parametrize(
    ("name", "page"),
    [
        (
            "a.html",
            "<html>" + "<p>Ask <b>Maria</b> Okafor &amp; call 617-555-0142</p><!-- Zoë Marchetti -->" * 5,
        ),
        ("a.html", "<html><pre>" + "Ask Maria Okafor, or call 617-555-0142\n" * 9 + "</pre>"),
        ("a.html", "<html>" + "Ask Maria <i>Okafor</i>, or call 617-555-0142<br>" * 9),
        (
            "a.xml",
            "<a>" + "<b k='Maria Okafor'><mrn>4417023</mrn><p>Zoë <i>Marchetti</i></p></b>" * 5 + "</a>",
        ),
    ],
)
def test_blocks_give_what_the_whole_does(rewrite, assert_clean, shrink, name, page):
    whole = rewrite(name, page)
    shrink()
    assert rewrite(name, page) == whole
    assert_clean(whole)


def test_a_word_file_in_blocks(rewrite, samples, assert_clean, shrink):
    shrink()
    with zipfile.ZipFile(io.BytesIO(rewrite("a.docx", next(samples.glob("*.docx")).read_bytes()))) as archive:
        assert_clean(b"".join(archive.read(name) for name in archive.namelist()))
        assert b"[PERSON_1]" in archive.read("word/document.xml")


def test_an_office_file_past_the_limit(refusal, samples, monkeypatch):
    monkeypatch.setattr("anonymizer.formats.office.package.MAX_XML_BYTES", 1000)
    assert "more XML than the limit" in refusal("a.docx", next(samples.glob("*.docx")).read_bytes())


def test_a_message_or_passage_past_the_limit(refusal, monkeypatch):
    monkeypatch.setattr("anonymizer.formats.mail.message.MAX_TEXT_BYTES", 100)
    monkeypatch.setattr("anonymizer.formats.common.runs.MAX_CELL", 100)
    words = "plain words " * 9
    assert "more text than the limit" in refusal("a.eml", f"From: a@example.org\nSubject: Hi\n\n{words}")
    assert "one passage is over the limit" in refusal("a.xml", f"<a>{words}</a>")
