import io
import re
import shutil
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

TYPES = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
CHART = '<c:chartSpace xmlns:c="c" xmlns:a="a"><a:p><a:r><a:t>Maria Oka</a:t></a:r><a:r><a:t>for</a:t></a:r></a:p><c:v>Peter Lindqvist</c:v></c:chartSpace>'  # noqa: E501


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def text_in(part):
    return "".join(ElementTree.fromstring(part).itertext())


def runs(*texts, tag="t"):
    return "".join(f"<w:r><w:{tag}>{text}</w:{tag}></w:r>" for text in texts)


@pytest.fixture
def letter_with(samples):
    """The sample letter with another paragraph, and more parts as (name, relationship, type, content)."""

    def build(paragraph="", *more):
        parts = parts_of((samples / "letter.docx").read_bytes())

        def insert(name, before, text):
            parts[name] = parts[name].replace(before.encode(), (text + before).encode())

        insert("word/document.xml", "<w:sectPr>", f"<w:p>{paragraph}</w:p>")
        for number, (name, kind, content_type, content) in enumerate(more):
            parts[name] = content
            owner = "_rels/.rels" if kind == "thumbnail" else "word/_rels/document.xml.rels"
            insert(
                owner,
                "</Relationships>",
                f'<Relationship Id="x{number}" Type="{TYPES}/{kind}" Target="/{name}"/>',
            )
            insert(
                "[Content_Types].xml",
                "</Types>",
                f'<Override PartName="/{name}" ContentType="{content_type}"/>',
            )
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in parts.items():
                archive.writestr(name, content)
        return buffer.getvalue()

    return build


@pytest.fixture
def clean_parts(assert_clean):
    def check(output):
        parts = parts_of(output)
        assert_clean(output)
        for name, part in parts.items():
            assert_clean(part)
            if name.endswith((".xml", ".rels")):
                assert_clean(text_in(part))
                assert b"2021-03" not in part
        for name in re.findall(r'PartName="/([^"]+)', parts["[Content_Types].xml"].decode()):
            assert name in parts
        return parts

    return check


def test_a_letter_saved_by_libreoffice_is_clean_and_opens_in_it(
    rewrite, libreoffice, clean_parts, tmp_path, assert_clean
):
    saved = libreoffice(Path(__file__).with_name("letter.fodt"), "docx").read_bytes()
    parts = clean_parts(rewrite("letter.docx", saved))
    assert re.search(rb"<w:b/></w:rPr><w:t[^>]*>\[PERSON_1\]</w:t>", parts["word/document.xml"])
    reopened = libreoffice(tmp_path / "out.docx", "fodt").read_text(encoding="utf-8")
    assert_clean(reopened)
    for kept in ("I saw [PERSON_1] today", "Her SSN is [US_SSN_1]", "about the dose", "to bring her inhaler"):
        assert kept in text_in(reopened)


@pytest.mark.parametrize(
    "paragraph",
    [
        runs("Mar", "ia Oka", "for"),
        runs("Maria ") + f'<w:del w:author="Hannah Brightwell">{runs("Oka", "for", tag="delText")}</w:del>',
        runs("Maria Oka") + f"<w:del>{runs('for', tag='delText')}</w:del><w:ins>{runs('y')}</w:ins>",
        runs("Maria Oka") + f"<w:del>{runs('x', tag='delText')}</w:del>" + runs("for"),
        runs("312") + "<w:r><w:noBreakHyphen/></w:r>" + runs("555-0142"),
        runs(' HYPERLINK "mailto:maria.oka', 'for@example.org" \\o "Peter Lindqvist" ', tag="instrText"),
        '<w:fldSimple w:instr=" REF Maria_Okafor \\h "/><w:hyperlink w:anchor="Maria_Okafor" w:tooltip="Okafor"/>',
        '<w:r><w:drawing><wp:docPr id="9" name="Okafor.png" descr="Maria Okafor" title="Okafor"/></w:drawing></w:r>',
        '<w:pict><v:shape alt="Okafor" o:gfxdata="T2thZm9y"><v:textpath string="Okafor"/></v:shape></w:pict>',
        '<w:sdt><w:sdtPr><w:alias w:val="Okafor"/><w:date w:fullDate="2021-03-03T00:00:00Z"/></w:sdtPr></w:sdt>',
        '<w:smartTag><w:smartTagPr><w:attr w:name="Sn" w:val="Okafor"/></w:smartTagPr></w:smartTag><!-- Okafor -->',
    ],
)
def test_nothing_is_left_in_a_hiding_place(rewrite, letter_with, clean_parts, paragraph):
    body = clean_parts(rewrite("letter.docx", letter_with(paragraph)))["word/document.xml"]
    assert b"Oka" not in body
    assert b"T2thZm9y" not in body


def test_other_parts_are_scanned_or_removed(rewrite, letter_with, clean_parts, samples, cli, detection):
    letter = letter_with(
        '<w:r><w:object><o:OLEObject r:id="x0"/></w:object></w:r>',
        ("word/embeddings/oleObject1.bin", "oleObject", "application/x-ole", b"\xd0\xcf\x11\xe0Maria Okafor"),
        ("word/media/Okafor.emf", "image", "image/x-emf", b"\1\0\0\0Maria Okafor"),
        (
            "word/embeddings/Maria Okafor.docx",
            "package",
            "application/msword",
            (samples / "letter.docx").read_bytes(),
        ),
        ("docProps/thumbnail.jpeg", "thumbnail", "image/jpeg", b"\xff\xd8\xffMaria Okafor"),
        ("customXml/item1.xml", "customXml", "application/xml", "<form><mrn>4417023</mrn></form>"),
        (
            "word/charts/chart1.xml",
            "chart",
            "application/vnd.openxmlformats-officedocument.drawingml.chart+xml",
            CHART,
        ),
        ("word/vbaProject.bin", "vbaProject", "application/vnd.ms-office.vbaProject", b"\0Maria Okafor"),
    )
    parts = clean_parts(rewrite("letter.docx", letter))
    assert sorted(name for name in parts if not name.endswith((".xml", ".rels"))) == [
        "word/embeddings/media2.docx",
        "word/media/media1.png",
    ]
    clean_parts(parts["word/embeddings/media2.docx"])
    assert b"x0" not in parts["word/document.xml"] + parts["word/_rels/document.xml.rels"]
    assert rewrite.stderr.count("embedded file removed") == 3
    assert cli("check", "letter.docx", *detection).status == 2


def test_a_picture_is_read_by_ocr(rewrite, letter_with, samples, need):
    need(shutil.which("tesseract"), "Tesseract")
    scan = (samples / "scan.png").read_bytes()
    letter = letter_with("", ("word/media/image1.png", "image", "image/png", scan))
    picture = parts_of(rewrite("letter.docx", letter, "--mode", "tag"))["word/media/image1.png"]
    assert picture != scan
    assert picture[16:24] == scan[16:24]  # Its width and height.


def test_the_manifest_excuses_surrogates(rewrite, cli, detection, samples):
    cli("keygen", "key")
    for name in ("letter.docx", "thread.mbox", "profile.html", "referrals.xml"):
        rewrite(
            name,
            (samples / name).read_bytes(),
            "--mode",
            "surrogate",
            "--key-file",
            "key",
            "--report",
            "r.json",
        )
        output = f"out{Path(name).suffix}"
        assert cli("check", output, *detection).status == 1
        result = cli(
            "check", output, *detection, "--manifest", "r.json", "--key-file", "key", "--show-values"
        )
        assert result.status == 0, result.stdout + result.stderr


def test_noise_leaves_the_structure(rewrite, samples, clean_parts):
    letter = (samples / "letter.docx").read_bytes()
    plain = parts_of(rewrite("letter.docx", letter))["word/document.xml"]
    noised = clean_parts(rewrite("letter.docx", letter, "--noise", "laplace", "--epsilon", "1"))[
        "word/document.xml"
    ]
    assert "asthma" in text_in(plain)
    assert "asthma" not in text_in(noised)
    assert re.findall(rb"<[\w:]+", noised) == re.findall(rb"<[\w:]+", plain)


def test_refusals(refusal, letter_with):
    assert "truncated" in refusal("letter.docx", letter_with()[:-200])
    assert "not well-formed" in refusal("letter.docx", letter_with("<w:r>Maria Okafor"))
    assert "encrypted" in refusal("letter.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))
    assert "--field" in refusal("letter.docx", letter_with(), "--field", "body")


def control(content, settings='<w:alias w:val="MRN"/>'):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def test_controls_and_permissions_are_read_by_their_names(rewrite, letter_with):
    field = '<w:r><w:fldChar w:fldCharType="%s">%s</w:fldChar></w:r>'
    body = [
        r'<w:permStart w:id="1" w:ed="ACME\evoss"/>',
        runs("Chart ") + control(runs("482", "13")) + runs(" was pulled"),
        control("", '<w:dropDownList w:lastValue="Okafor"/>'),
        control("", '<w:tag w:val="mrn"/><w:comboBox w:lastValue="48214"/>'),
        field % ("begin", '<w:ffData><w:name w:val="MRN"/></w:ffData>') + runs("48215") + field % ("end", ""),
        f"</w:p>{control('<w:p>' + runs('48216') + '</w:p>')}<w:p>",
        control(runs("94"), '<w:alias w:val="Age"/>'),
        control(runs("Type it here"), '<w:alias w:val="MRN"/><w:showingPlcHdr/>'),
    ]
    part = parts_of(rewrite("letter.docx", letter_with("".join(body))))["word/document.xml"]
    assert not re.search(rb"evoss|Okafor|>482<|>94<|4821\d", part)
    assert re.search(r"Chart \[MEDICAL_RECORD_\d\] was pulled", text_in(part))
    assert "Type it here" in text_in(part)


def field(code, shown):
    begin, middle, end = (
        f'<w:r><w:fldChar w:fldCharType="{n}"/></w:r>' for n in ("begin", "separate", "end")
    )
    return begin + runs(code, tag="instrText") + middle + runs(shown) + end


@pytest.mark.parametrize(
    ("paragraph", "expected"),
    [
        (runs("MRN:") + "</w:p><w:p>" + runs("44718"), "MRN:[MEDICAL_RECORD_1]"),
        (runs("Dear ") + field(" MERGEFIELD First_Name ", "Will"), "Dear  MERGEFIELD First_Name [PERSON_"),
        (f'<w:fldSimple w:instr=" MERGEFIELD MRN ">{runs("44718")}</w:fldSimple>', "[MEDICAL_RECORD_"),
        (
            field(" mergefield MRN ", "44718").replace("w:t>", "w:instrText>"),
            "mergefield MRN [MEDICAL_RECORD_",
        ),
        (field(" MERGEFIELD MRN ", "«MRN»"), " MERGEFIELD MRN «MRN»"),
        (field(' ADDIN ZOTERO_ITEM {"family":"Hill","n":1}', "(1)"), '{"family":"[PERSON_'),
    ],
)
def test_a_value_is_named_by_its_caption_or_field(rewrite, letter_with, paragraph, expected):
    text = text_in(parts_of(rewrite("letter.docx", letter_with(paragraph)))["word/document.xml"])
    assert not re.search("44718|Will|Hill", text)
    assert re.sub(r"_\d", "_", expected) in re.sub(r"_\d", "_", text)


def test_dates_that_only_programs_read_go_and_plotted_amounts_stay(rewrite, letter_with):
    cache = '<c:numCache><c:formatCode>%s</c:formatCode><c:pt idx="0"><c:v>%s</c:v></c:pt></c:numCache>'
    series = f"<c:cat>{cache % ('m/d/yyyy', 45356)}</c:cat><c:val>{cache % ('General', 4417023)}</c:val>"
    letter = letter_with(
        '<w:smartTag><w:smartTagPr><w:attr w:name="Month" w:val="3"/></w:smartTagPr></w:smartTag>',
        ("word/chart.xml", "chart", "x/drawingml.chart+xml", f'<c:ser xmlns:c="c">{series}</c:ser>'),
        ("word/tasks.xml", "tasks", "x/ms-office.tasks+xml", '<Event time="2021-03-03T10:00:00.1Z"/>'),
    )
    parts = parts_of(rewrite("letter.docx", letter))
    assert text_in(parts["word/chart.xml"]) == "m/d/yyyyGeneral4417023"
    assert parts["word/tasks.xml"] == b'<Event time="1970-01-01T00:00:00Z"/>'
    assert b"Month" not in parts["word/document.xml"]


def test_the_path_of_a_mail_merge_source_goes(rewrite, samples, cli, detection):
    parts = parts_of(rewrite("letter.docx", next(samples.glob("*.docx")).read_bytes()))
    link = f'<Relationship Id="m" Type="{TYPES}/mailMergeSource" Target="recall.xlsx" TargetMode="External"/>'
    parts["word/_rels/settings.xml.rels"] = f"<Relationships>{link}</Relationships>"
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    output = parts_of(rewrite("merge.docx", data.getvalue()))
    assert output["word/_rels/settings.xml.rels"] == b"<Relationships></Relationships>"
    assert cli("check", "merge.docx", *detection).status == 1
