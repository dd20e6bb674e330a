"""Identifiers are planted in PDF files, and looked for in the output by other people's readers."""

import io
import json
import random
import shutil
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pikepdf
import pytest
from pikepdf import Array, Dictionary, Name
from PIL import Image, ImageDraw, ImageFilter

RULES = "--model", "none"
SSN, PHONE = "536-90-4399", "415-555-0132"
OPENING = "The patient was seen in the clinic and is well."


def line(text, y=120, x=20, before=""):
    return f"q {before} BT /F 11 Tf {x} {y} Td ({text}) Tj ET Q\n"


def build(*contents, font=None, picture=None):
    pdf = pikepdf.new()
    font = pdf.make_indirect(
        Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica, **font or {})
    )
    for content in contents:
        page = pdf.add_blank_page(page_size=(300, 150))
        page.Resources = Dictionary(Font=Dictionary(F=font))
        page.Contents = pdf.make_stream(content.encode("latin-1"))
        if picture:
            page.Resources.XObject = Dictionary(P=image_object(pdf, picture))
    return pdf


def image_object(pdf, picture):
    return pdf.make_stream(
        picture.convert("L").tobytes(),
        Subtype=Name.Image,
        Width=picture.width,
        Height=picture.height,
        ColorSpace=Name.DeviceGray,
        BitsPerComponent=8,
    )


def placed(picture, y=10):
    return f"q {picture.width * 0.36} 0 0 {picture.height * 0.36} 10 {y} cm /P Do Q\n"


def annotate(pdf, kind, rect=(250, 10, 290, 30), drawing=None, **entries):
    annotation = pdf.make_indirect(Dictionary(Type=Name.Annot, Subtype=Name(kind), Rect=rect, **entries))
    if drawing:
        box, resources = [0, 0, rect[2] - rect[0], rect[3] - rect[1]], pdf.pages[0].Resources
        form = pdf.make_stream(drawing.encode(), Subtype=Name.Form, BBox=box, Resources=resources)
        annotation.AP = Dictionary(N=form)
    pdf.pages[0].Annots = Array([*pdf.pages[0].get("/Annots", []), annotation])
    return annotation


@pytest.fixture
def redact(cli):
    def run(pdf, *options):
        pdf.save("in.pdf")
        result = cli("run", "in.pdf", "-o", "out.pdf", *(options or RULES))
        assert result.status == 0, result.stderr
        return result

    return run


@pytest.fixture
def found(cli):
    def detect(path="in.pdf"):
        result = cli("detect", path, "--show-values", *RULES)
        assert result.status == 0, result.stderr
        return {(row["text"], row["field"]) for row in map(json.loads, result.stdout.splitlines())}

    return detect


def test_a_two_column_letter_from_libreoffice(cli, reader, samples):
    assert cli("run", samples / "letter.pdf", "-o", "out.pdf").status == 0
    text, sight, raw = reader.text("out.pdf"), reader.sight("out.pdf"), reader.raw("out.pdf")
    original = reader.sight(samples / "letter.pdf")
    for value in "Margaret", "Okafor", "4417023", "March", "(415)", "555-0132", "example.org", "Whitfield":
        assert value in original
        assert value not in text + sight + raw
    assert "Patient: [PERSON_1] MRN: [MEDICAL_RECORD_1], born [DATE_TIME_1]" in text
    assert "fluid in the left lower lobe, and she was given amoxicillin 500 mg" in text
    assert "amoxicillin" in sight
    assert "amoxicillin" in raw
    assert cli("check", "out.pdf").status == 0
    assert cli("check", samples / "letter.pdf").status == 1


def test_the_output_opens_in_libreoffice(redact, need, tmp_path):
    program = shutil.which("soffice")
    need(program and list(Path(program).resolve().parent.glob("*pdfimport*")), "LibreOffice's PDF import")
    redact(build(line(f"Call {PHONE}")))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    options = "--headless", "--infilter=writer_pdf_import", "--convert-to", "fodt"
    subprocess.run([program, profile, *options, "out.pdf"], check=True, capture_output=True)
    assert "PHONE_NUMBER_1" in Path("out.fodt").read_text()


def test_a_manifest_excuses_the_surrogates(cli, samples):
    cli("keygen", "key")
    options = "--mode", "surrogate", "--key-file", "key", "--report", "report.json"
    assert cli("run", samples / "letter.pdf", "-o", "out.pdf", *options).status == 0
    assert cli("check", "out.pdf").status == 1
    checked = cli("check", "out.pdf", "--manifest", "report.json", "--key-file", "key")
    assert checked.status == 0, checked.stdout


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_rotated_and_cropped_pages(redact, reader, rotation):
    pdf = build(line(f"Please call {PHONE} today", y=90, x=60))
    pdf.pages[0].Rotate, pdf.pages[0].CropBox = rotation, [40, 30, 280, 140]
    redact(pdf)
    assert reader.text("out.pdf") == "Please call [PHONE_NUMBER_1] today"
    sight = reader.sight("out.pdf", rotation)
    assert "Please call" in sight
    assert "today" in sight
    assert "555" not in sight


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_turning_a_page_does_not_change_its_findings(found, samples, rotation):
    with pikepdf.open(samples / "letter.pdf") as pdf:
        pdf.pages[0].Rotate = rotation
        pdf.save("in.pdf")
    assert found() >= {("(415) 555-0132", None), ("Daniel Whitfield", None), ("4417023", None)}


def test_no_pixel_of_a_slanted_identifier_is_left(redact, reader):
    redact(build(line("jiffy@example.org", y=0, x=0, before="0.8 0.6 -0.5 0.9 60 20 cm 1 0 0 rg")))
    with pikepdf.open("out.pdf") as pdf:
        picture = pikepdf.PdfImage(pdf.pages[0].Resources.XObject.Page).as_pil_image()
    assert {colour for _, colour in picture.getcolors()} == {0xE4, 0xFF}


def test_names_and_numbers_reach_across_pages(redact, reader):
    pages = line("Then Zorvath went home."), line("Seen by Dr. Zorvath today."), line(f"Call {PHONE}.")
    redact(build(*pages))
    assert (
        reader.text("out.pdf")
        == "Then [PERSON_1] went home. Seen by Dr. [PERSON_1] today. Call [PHONE_NUMBER_1]."
    )


def test_identifiers_broken_by_layout(redact, reader):
    Path("known.txt").write_text("Henderson\n")
    wrapped = line("The ward can be reached on (415)", 130) + line("555-0132 and ask there for Hender-", 117)
    form = line("MRN:", 70) + line("Ward:", 50) + line("4417023", 70, 120) + line("east", 50, 120)
    redact(build(wrapped + line("son at night.", 104) + form), "--known", "known.txt", *RULES)
    text = reader.text("out.pdf")
    assert not [part for part in ("415", "0132", "Hender", "son", "4417023") if part in text]
    assert "at night." in text


@pytest.mark.parametrize(
    "hidden",
    [
        line(f"secret {SSN}", 60, before="3 Tr"),
        line(f"secret {SSN}", 60, before="1 g"),
        line(f"secret {SSN}", 60) + "15 55 150 16 re f\n",
        line(f"secret {SSN}", 60, x=400),
        line(f"secret {SSN}", 60, before="0 0 5 5 re W n"),
        f"/Span <</ActualText (secret {SSN})>> BDC {line('plain words', 60)} EMC",
    ],
    ids=["invisible", "white", "under a box", "off the page", "clipped", "actual text"],
)
def test_hidden_text_is_found_and_does_not_survive(redact, reader, found, hidden):
    redact(build(line(OPENING) + hidden))
    assert {text for text, _ in found()} == {SSN}
    assert reader.text("out.pdf").startswith(OPENING)
    assert "secret" not in reader.raw("out.pdf")
    assert SSN not in reader.raw("out.pdf")


def test_an_identifier_that_runs_off_the_page(redact, reader):
    redact(build(line(f"{OPENING} {PHONE}")))
    assert "415-555" in reader.sight("in.pdf")
    assert reader.text("out.pdf") == f"{OPENING} [PHONE_NUMBER_1]"


def test_text_typed_over_a_blanked_word(redact, reader):
    redact(build(line("the secret plan", 60) + "q 1 g 15 55 150 16 re f Q\n" + line("nothing to report", 60)))
    assert reader.text("out.pdf") == "nothing to report"


@pytest.mark.parametrize("kind", ["/Square", "/Redact"])
def test_text_that_an_annotation_blacks_out_stays_hidden(redact, reader, found, kind):
    pdf = build(line(OPENING) + line(f"secret {SSN}", 60) + line("marked in yellow", 30))
    annotate(pdf, kind, (15, 55, 165, 72), "0 0 150 17 re f" if kind == "/Square" else None)
    annotate(pdf, "/Highlight", (15, 25, 165, 42), C=[1, 1, 0], QuadPoints=[15, 42, 165, 42, 15, 25, 165, 25])
    redact(pdf)
    assert reader.text("out.pdf") == f"{OPENING} marked in yellow"
    assert "secret" not in reader.sight("out.pdf")
    assert (SSN, "hidden text") in found()


def test_everything_beside_the_pages(cli, reader, found):
    places = "info xmp note link form stamp bookmark alt script attached orphan old".split()
    mail = {place: f"{place}@example.org" for place in places}
    pdf = build(line(OPENING) + line(mail["old"], 60))
    with pdf.open_metadata(set_pikepdf_as_editor=False, update_docinfo=False) as xmp:
        xmp["dc:description"] = mail["xmp"]
    pdf.docinfo.Subject, pdf.docinfo.Author = mail["info"], "zorvath"
    annotate(pdf, "/Text", Contents=mail["note"])
    annotate(pdf, "/Link", A=Dictionary(S=Name.URI, URI=mail["link"]))
    annotate(pdf, "/Stamp", (10, 5, 200, 30), line(mail["stamp"], 8, 4))
    pdf.Root.AcroForm = Dictionary(Fields=[annotate(pdf, "/Widget", FT=Name.Tx, T="contact", V=mail["form"])])
    with pdf.open_outline() as outline:
        outline.root.append(pikepdf.OutlineItem(mail["bookmark"], 0))
    pdf.Root.StructTreeRoot = Dictionary(K=Dictionary(S=Name.Figure, Alt=mail["alt"]))
    pdf.Root.OpenAction = Dictionary(S=Name.JavaScript, JS=pdf.make_stream(f"a('{mail['script']}')".encode()))
    pdf.attachments[f"{PHONE}.txt"] = mail["attached"].encode()
    pdf.save("first.pdf", fix_metadata_version=False)
    Path("in.pdf").write_bytes(revised(Path("first.pdf"), line(OPENING), f"<</Note ({mail['orphan']})>>"))

    findings = found()
    assert {text for text, _ in findings} >= {*mail.values(), "zorvath", PHONE}
    fields = {"form": "form value", "bookmark": "bookmark", "note": "annotation", "old": "earlier revision"}
    assert findings >= {(mail[place], field) for place, field in fields.items()}
    result = cli("run", "in.pdf", "-o", "out.pdf", *RULES)
    assert "annotations, form values, bookmarks, attachments were removed" in result.stderr
    assert reader.text("out.pdf") == reader.sight("out.pdf") == OPENING
    assert not [value for value in ("example", "zorvath", PHONE) if value in reader.raw("out.pdf")]
    assert found("out.pdf") == set()


def test_a_deleted_page_that_a_link_keeps_in_the_file(redact, reader, found):
    pdf = build(line(OPENING), line(f"secret {SSN}"))
    pdf.Root.OpenAction = [pdf.pages[1].obj, Name.Fit]
    del pdf.pages[1]
    redact(pdf)
    assert found() == {(SSN, "unlisted page")}
    assert "secret" not in reader.raw("out.pdf")


def test_a_linearized_file_with_object_streams(found):
    build(line(f"Call {PHONE}")).save(
        "in.pdf", linearize=True, object_stream_mode=pikepdf.ObjectStreamMode.generate
    )
    assert found() == {(PHONE, None)}


def test_check_passes_our_own_table_of_contents(cli, redact):
    redact(build("".join(line("Findings" + " ." * 30 + f" {page}", 130 - 15 * page) for page in range(1, 6))))
    assert cli("check", "out.pdf", *RULES).status == 0


def revised(path, content, orphan):
    """The file after a save that appends a new first page's content, and an object that nothing uses."""
    data = path.read_bytes()
    with pikepdf.open(path) as pdf:
        number, trailer = pdf.pages[0].Contents.objgen[0], Dictionary(pdf.trailer)
        spare, trailer.Prev = int(trailer.Size), int(data.split()[-2])
        trailer.Size = spare + 1
        ending = trailer.unparse()
    table = "xref\n"
    for entry, body in (number, f"<</Length {len(content)}>>\nstream\n{content}\nendstream"), (spare, orphan):
        table += f"{entry} 1\n{len(data):010d} 00000 n \n"
        data += f"{entry} 0 obj\n{body}\nendobj\n".encode()
    return data + f"{table}trailer\n".encode() + ending + f"\nstartxref\n{len(data)}\n%%EOF\n".encode()


@pytest.mark.parametrize(
    "mapping",
    ["<21> <7d> <0022>", "<30> <39> <0061>", "<21> <7e> <e000>"],
    ids=["shifted", "digits only", "private use"],
)
def test_a_text_layer_that_lies_is_read_by_ocr(redact, reader, mapping):
    pdf = build(line(OPENING) + line(f"Please call {PHONE} today", 90))
    table = f"begincmap 1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange {mapping} endbfrange endcmap"
    pdf.pages[0].Resources.Font.F.ToUnicode = pdf.make_stream(table.encode())
    redact(pdf)
    assert PHONE not in reader.text("in.pdf")
    assert "555" not in reader.sight("out.pdf")
    assert "Please call [PHONE_NUMBER_1] today" in reader.text("out.pdf")


def test_outlined_letters_are_read_by_ocr(redact, reader, print_lines):
    picture = print_lines(f"Please call {PHONE} today").convert("L")
    dots = [
        (x, y) for y in range(picture.height) for x in range(picture.width) if picture.getpixel((x, y)) < 128
    ]
    shapes = " ".join(f"{x} {picture.height - y} 1 1 re" for x, y in dots)
    redact(build(line(OPENING) + f"q 0.36 0 0 0.36 10 10 cm {shapes} f Q"))
    assert reader.text("out.pdf") == f"{OPENING} Please call [PHONE_NUMBER_1] today"
    assert "555" not in reader.sight("out.pdf")


@pytest.mark.parametrize(
    "text", ["", line(OPENING), line(OPENING, 40, before="3 Tr")], ids=["scan", "inset", "stale"]
)
def test_pictures_are_read_by_ocr(cli, redact, reader, found, print_lines, text):
    picture = print_lines(f"Please call {PHONE} today")
    redact(build(text + placed(picture), picture=picture))
    assert found() == {(PHONE, None)}
    assert "Please call [PHONE_NUMBER_1] today" in reader.text("out.pdf")
    assert "555" not in reader.sight("out.pdf")
    assert cli("check", "out.pdf", *RULES).status == 0


def test_check_reads_what_a_searchable_scan_leaves_out_of_its_layer(redact, found):
    redact(build(line(OPENING) + line(f"Please call {PHONE} today", 90)), "--allow", allow(PHONE), *RULES)
    with pikepdf.open("out.pdf") as pdf:
        content = pdf.pages[0].Contents
        content.write(content.read_bytes().replace(PHONE.encode().hex().encode(), b"2d" * len(PHONE)))
        pdf.save("edited.pdf")
    assert found("edited.pdf") == {(PHONE, "picture")}


def allow(value):
    Path("allow.txt").write_text(value)
    return "allow.txt"


def test_check_looks_under_a_box_on_a_scan(redact, reader, found, print_lines):
    picture = print_lines(OPENING, f"Please call {PHONE} today")
    redact(build(placed(picture) + "15 25 250 20 re f", picture=picture))
    assert found() == {(PHONE, "hidden text")}
    assert reader.text("out.pdf") == OPENING


def test_a_ruled_table_needs_no_tesseract(redact, reader, monkeypatch):
    grid = "".join(f"{x} {y} 140 22 re S\n" for x in (10, 150) for y in (92, 114))
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        redact(build(grid + line("Phone") + line(PHONE, x=160)))
    assert reader.text("out.pdf") == "Phone [PHONE_NUMBER_1]"


def test_a_pipe_gives_the_same_bytes_under_any_name(cli, redact):
    redact(build(line(f"Call {PHONE}")))
    shutil.copy("in.pdf", "in.txt")
    assert cli("run", *RULES, stdin=Path("in.pdf").read_bytes()).data == Path("out.pdf").read_bytes()
    assert cli("run", "in.txt", *RULES).data == Path("out.pdf").read_bytes()


def saved(pdf, **options):
    pdf.save(data := io.BytesIO(), **options)
    return data.getvalue()


def with_stream(data):
    pdf = build("")
    pdf.pages[0].Contents.write(data, filter=Name.FlateDecode)
    return saved(pdf, stream_decode_level=pikepdf.StreamDecodeLevel.none, compress_streams=False)


def scan_of(picture):
    return saved(build(placed(picture), picture=picture))


SOUND = line(f"Call {PHONE}")
REFUSED = {
    "password": (
        lambda _: saved(build(SOUND), encryption=pikepdf.Encryption(user="u", owner="o")),
        "encrypted",
    ),
    "restricted": (lambda _: saved(build(SOUND), encryption=pikepdf.Encryption(owner="o")), "encrypted"),
    "truncated": (lambda _: saved(build(SOUND))[:-200], "damaged or cut short"),
    "gutted": (lambda _: saved(build(SOUND)).replace(b"obj", b"", 3), "damaged or cut short"),
    "corrupt stream": (
        lambda _: with_stream(b"x\x9c" + random.Random(0).randbytes(99)),
        "damaged or cut short",
    ),
    "short stream": (lambda _: with_stream(zlib.compress(SOUND.encode())[:-20]), "damaged or cut short"),
    "blurred": (
        lambda draw: scan_of(draw(OPENING).filter(ImageFilter.GaussianBlur(5))),
        "page 1: OCR is too unsure",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_unreadable_files_are_refused(cli, print_lines, case):
    make, message = REFUSED[case]
    Path("in.pdf").write_bytes(make(print_lines))
    for result in cli("run", "in.pdf", "-o", "out.pdf", *RULES), cli("check", "in.pdf", *RULES):
        assert result.status == 2
        assert message in result.stderr + result.stdout
    assert not Path("out.pdf").exists()


@pytest.mark.parametrize(
    ("limit", "value"),
    [
        ("intake.MAX_BYTES", 99),
        ("intake.MAX_PAGES", 1),
        ("intake.MAX_PIXELS", 99),
        ("pdf.file.MAX_STREAM_BYTES", 9),
    ],
)
def test_limits(cli, monkeypatch, limit, value):
    monkeypatch.setattr(f"anonymizer.formats.pages.{limit}", value)
    result = cli("run", *RULES, stdin=saved(build(SOUND, SOUND)))
    assert (result.status, result.data) == (2, b"")
    assert "over the limit" in result.stderr


@pytest.mark.parametrize("option", [("--field", "a"), ("--noise", "tem", "--epsilon", "9")])
def test_options_that_cannot_be_honoured_are_refused(cli, option):
    result = cli("run", *option, *RULES, stdin=saved(build(SOUND)))
    assert (result.status, result.data) == (2, b"")
    assert option[0] in result.stderr
    assert "pdf" in result.stderr.lower()


def test_letters_that_are_spaced_out_make_words(redact, reader):
    letters = "".join(
        line(letter, 90, 20 + 10 * n) for n, letter in enumerate(f"CALL {PHONE}") if letter != " "
    )
    redact(build(line(OPENING) + letters))
    assert reader.text("out.pdf").endswith("[PHONE_NUMBER_1]")


def test_a_space_that_takes_no_room_parts_no_word(found):
    build("BT /F 11 Tf 20 120 Td [(Write to marga ) 278 (ret@example.org)] TJ ET").save("in.pdf")
    assert found() == {("margaret@example.org", None)}


def test_words_struck_out_with_a_broad_pen_stay_black(redact, reader):
    pdf = build(line("Syphilis") + "".join(line(OPENING, y) for y in (100, 80, 60)) + line("Herpes", 40, 200))
    annotate(pdf, "/Ink", (0, 0, 300, 150), "14 w 18 123 m 62 123 l 198 43 m 238 43 l S")
    redact(pdf)
    assert reader.text("out.pdf") == " ".join([OPENING] * 3)
    assert not [part for part in ("phil", "erpe") if part in reader.sight("out.pdf")]


def test_a_form_value_is_named_by_its_tooltip(found):
    pdf = build(line(OPENING))
    widget = annotate(pdf, "/Widget", FT=Name.Tx, T="Text2", TU="Medical record number", V="44719")
    pdf.Root.AcroForm = Dictionary(Fields=[widget])
    pdf.save("in.pdf")
    assert ("44719", "form value") in found()


def photograph():
    tones = np.random.default_rng(0).integers(0, 200, (40, 70), np.uint8)
    return Image.fromarray(tones).resize((700, 300), Image.Resampling.BICUBIC)


def dusty_page():
    page, generator = Image.new("L", (800, 400), 250), np.random.default_rng(0)
    for x, y in generator.integers(0, page.size, (150, 2)).tolist():
        ImageDraw.Draw(page).ellipse((x, y, x + 2, y + 2), 60)
    return page


def test_a_photograph_is_painted_over_and_the_text_on_it_stays(cli, reader):
    picture = photograph()
    build(
        placed(picture) + line("Figure one", y=60, before="1 g") + line(f"SSN {SSN}", y=130), picture=picture
    ).save("in.pdf")
    result = cli("run", "in.pdf", "-o", "out.pdf", *RULES)
    assert result.status == 0 and "pictures that OCR could not read were painted over" in result.stderr
    assert "Figure one" in reader.text("out.pdf") and "SSN [US_SSN_1]" in reader.text("out.pdf")
    page = Image.open(reader.render("out.pdf"))
    darkest, lightest = page.crop((300, 120, 700, 370)).getextrema()
    assert lightest - darkest < 8
    assert page.crop((55, 225, 200, 255)).getextrema()[0] < 60
    assert [cli("check", name, *RULES).status for name in ("in.pdf", "out.pdf")] == [2, 0]


@pytest.mark.parametrize("name", ["a.pdf", "a.png"])
def test_a_dusty_page_is_blank(cli, name):
    dusty_page().save(name, resolution=200, dpi=(200, 200))
    assert cli("run", name, "-o", f"new-{name}", *RULES).status == 0
    assert cli("check", f"new-{name}", *RULES).status == 0
