"""Identifiers are planted in pictures, and looked for in the output by OCR and in its bytes."""

import io
import json
import random
import re
import struct
from pathlib import Path

import pytest
from PIL import ExifTags, Image, ImageDraw, ImageFilter, ImageFont, ImageOps, PngImagePlugin

from anonymizer.formats.pages import tesseract

RULES = "--model", "none"
PHONE = "415-555-0132"
LINES = "The patient was seen in the clinic and is well.", f"Please call {PHONE} today"
DPI = {"dpi": (200, 200)}


def found(cli, name):
    result = cli("detect", name, "--show-values", *RULES)
    assert result.status == 0, result.stderr
    return {(row["text"], row["record"]) for row in map(json.loads, result.stdout.splitlines())}


def redact(cli, name, *options):
    result = cli("run", name, "-o", f"out-{name}", *RULES, *options)
    assert result.status == 0, result.stderr
    return f"out-{name}"


def assert_redacted(sight):
    assert "Please call" in sight
    assert "today" in sight
    assert "555" not in sight
    assert "0132" not in sight


def test_the_sample_scan(cli, reader, samples):
    assert cli("run", samples / "scan.png", "-o", "out.png").status == 0
    before, after = reader.sight(samples / "scan.png"), reader.sight("out.png")
    for value in "Margaret", "Okafor", "4417023", "555-0132", "Whitfield":
        assert value in before
        assert value not in after
    assert "amoxicillin" in after
    assert cli("check", "out.png").status == 0


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tiff"])
def test_print_and_metadata_are_found_and_removed(cli, reader, print_lines, name):
    exif, chunks = Image.Exif(), PngImagePlugin.PngInfo()
    exif[ExifTags.Base.Artist], exif[ExifTags.Base.ImageDescription] = "zorvath", "exif@example.org"
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (51.0, 30.0, 7.0)}
    xmp = b'<x xmlns="http://ns.example/"><title>extra@example.org</title></x>'
    chunks.add_text("Comment", "extra@example.org")
    if name == "a.tiff":
        exif[ExifTags.Base.XMLPacket] = xmp
    print_lines(*LINES).save(name, exif=exif.tobytes(), pnginfo=chunks, xmp=xmp, **DPI)
    values = {text for text, _ in found(cli, name)}
    assert values >= {PHONE, "zorvath", "exif@example.org", "extra@example.org"}
    assert any("51.0" in value for value in values)

    output = redact(cli, name)
    assert_redacted(reader.sight(output))
    assert not [value for value in ("zorvath", "example") if value in reader.raw(output)]
    with Image.open(output) as after, Image.open(name) as before:
        assert (after.format, after.size, round(after.info["dpi"][0])) == (before.format, before.size, 200)
        assert ExifTags.IFD.GPSInfo not in after.getexif()


@pytest.mark.parametrize("turn", [90, 180, 3])
def test_a_scan_that_lies_turned(cli, reader, print_lines, turn):
    print_lines(*LINES).rotate(turn, Image.Resampling.BICUBIC, True, fillcolor="white").save("a.png", **DPI)
    assert_redacted(reader.sight(redact(cli, "a.png"), -turn if turn > 3 else 0))


def test_a_photo_is_set_upright_since_its_exif_goes(cli, reader, print_lines):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    print_lines(*LINES).rotate(90, expand=True).save("a.jpg", exif=exif, **DPI)
    assert_redacted(reader.sight(redact(cli, "a.jpg")))


def test_a_dark_band_and_a_note_up_the_margin(cli, print_lines):
    page = Image.new("RGB", (900, 520), "white")
    page.paste(print_lines(*[LINES[0]] * 3), (120, 150))
    page.paste(print_lines("Write to band@example.org", ink="white", paper="navy"), (120, 0))
    page.paste(print_lines(LINES[1]).crop((0, 0, 520, 90)).rotate(90, expand=True), (0, 0))
    page.save("a.png", **DPI)
    assert found(cli, "a.png") == {("band@example.org", 1), (PHONE, 1)}


def on_transparency(picture):
    ink = Image.new("RGBA", picture.size, "white")
    ink.putalpha(ImageOps.invert(picture.convert("L")))
    return ink


@pytest.mark.parametrize(
    ("name", "convert"),
    [
        ("palette.png", lambda picture: picture.quantize(8)),
        (
            "deep.png",
            lambda picture: picture.convert("L").convert("I").point(lambda v: v * 257).convert("I;16"),
        ),
        ("clear.png", on_transparency),
        ("press.jpg", lambda picture: picture.convert("CMYK")),
    ],
)
def test_kinds_of_pixel(cli, reader, print_lines, name, convert):
    convert(print_lines(*LINES)).save(name, **DPI)
    assert_redacted(reader.sight(redact(cli, name)))


def test_faint_print(cli, print_lines):
    print_lines(*LINES, ink="#e1e1e1").save("a.png", **DPI)
    assert found(cli, "a.png") == {(PHONE, 1)}


def test_a_fax_of_several_pages(cli, print_lines):
    pages = [print_lines(*lines, size=36).convert("L") for lines in (LINES[:1], [""], LINES)]
    pages = [page.resize((page.width, page.height // 2)).convert("1", dither=0) for page in pages]
    pages[0].save("a.tif", save_all=True, append_images=pages[1:], compression="group4", dpi=(204, 98))
    assert found(cli, "a.tif") == {(PHONE, 3)}
    with Image.open(output := redact(cli, "a.tif", "--mode", "redact")) as after:
        assert (after.n_frames, after.mode, after.info["dpi"]) == (3, "1", (204, 98))
    assert found(cli, output) == set()


def test_pixels_under_transparency(cli, reader, print_lines):
    picture = print_lines(*LINES).convert("RGBA")
    alpha = Image.new("L", picture.size, 255)
    alpha.paste(0, (0, 80, *picture.size))
    picture.putalpha(alpha)
    picture.save("a.png", **DPI)
    assert found(cli, "a.png") == {(PHONE, 1)}
    assert reader.sight(redact(cli, "a.png")) == LINES[0]


def test_an_exif_preview_from_before_the_edit(cli, print_lines):
    print_lines(*LINES).save(data := io.BytesIO(), "JPEG")
    preview = data.getvalue()
    directories = struct.pack(
        "<IHIH" + "HHII" * 2 + "I", 8, 0, 14, 2, 513, 4, 1, 44, 514, 4, 1, len(preview), 0
    )
    print_lines(LINES[0]).save("a.jpg", exif=b"Exif\0\0II*\0" + directories + preview, **DPI)
    assert found(cli, "a.jpg") == {(PHONE, 1)}
    assert Path(redact(cli, "a.jpg")).read_bytes().count(b"\xff\xd8\xff") == 1


def test_data_after_the_end_is_dropped_and_never_passed(cli, print_lines):
    print_lines(LINES[0]).save("a.png", **DPI)
    Path("a.png").write_bytes(Path("a.png").read_bytes() + PHONE.encode())
    assert cli("check", "a.png", *RULES).status == 2
    assert PHONE.encode() not in Path(redact(cli, "a.png")).read_bytes()


def test_a_scrawl_fails_check_and_is_painted_over(cli, print_lines):
    page, generator = print_lines(*[LINES[0]] * 4, ""), random.Random(1)
    scrawl = [
        (40 + 5 * step + generator.randint(-9, 9), 290 + generator.randint(-16, 16)) for step in range(40)
    ]
    ImageDraw.Draw(page).line(scrawl, "black", 2)
    page.save("a.png", **DPI)
    checked = cli("check", "a.png", *RULES)
    assert checked.status == 2
    assert "page 1: some marks could not be read" in checked.stdout + checked.stderr
    with Image.open(output := redact(cli, "a.png")) as after:
        assert {after.getpixel(point) for point in scrawl} == {(0, 0, 0)}
        assert after.crop((50, 282, 220, 298)).getextrema() == ((0, 0),) * 3
    assert cli("check", output, *RULES).status == 0


def assert_refused(cli, name, message):
    for result in cli("run", name, "-o", "out", *RULES), cli("check", name, *RULES):
        assert result.status == 2
        assert message in result.stderr + result.stdout
    assert not Path("out").exists()


def test_a_blurred_scan_is_refused(cli, print_lines):
    print_lines(*LINES).filter(ImageFilter.GaussianBlur(5)).save("a.png", **DPI)
    assert_refused(cli, "a.png", "OCR is too unsure")


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif"])
def test_a_truncated_picture_is_refused(cli, print_lines, name):
    print_lines(*LINES).save(name)
    Path(name).write_bytes(Path(name).read_bytes()[:-600])
    assert_refused(cli, name, "damaged, cut short")


def test_without_tesseract(cli, print_lines, monkeypatch):
    print_lines(*LINES).save("a.png")
    monkeypatch.setenv("PATH", "")
    assert_refused(cli, "a.png", "needs Tesseract")


def test_when_tesseract_fails_or_overruns(cli, print_lines, monkeypatch, tmp_path):
    print_lines(*LINES).save("a.png")
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    assert_refused(cli, "a.png", "Tesseract failed")
    monkeypatch.setattr(tesseract, "TIME_LIMIT", 0)
    assert_refused(cli, "a.png", "OCR took over the limit")


def page_with(print_lines, extra):
    """Enough plain print that one more line of any kind is a small part of it."""
    page = Image.new("RGB", (900, 1100), "white")
    page.paste(print_lines(*[LINES[0]] * 6))
    page.paste(extra, (20, 450))
    return page


@pytest.mark.parametrize(("angle", "ink", "size"), [(45, "black", 30), (-30, "red", 64), (30, "#e4e4e4", 30)])
def test_slanted_print_is_hidden(cli, reader, print_lines, angle, ink, size):
    stamp = print_lines(PHONE, ink=ink, size=size).crop((0, 0, 9 * size, 3 * size))
    stamp = stamp.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    page_with(print_lines, stamp).save("a.png", **DPI)
    assert cli("check", "a.png", *RULES).status != 0

    def straightened(name):
        part = Image.open(name).crop((20, 450, 20 + stamp.width, 450 + stamp.height))
        ImageOps.autocontrast(part.rotate(-angle, Image.Resampling.BICUBIC, fillcolor="white")).save(
            "part.png"
        )
        return reader.sight("part.png")

    assert "555" in straightened("a.png")
    assert not re.search(r"\d\d", straightened(redact(cli, "a.png")))
    assert cli("check", "out-a.png", *RULES).status == 0


@pytest.mark.parametrize(
    ("ink", "paper"), [("#e6e6e6", "white"), ("yellow", "white"), ("#ff0032", "#009600")]
)
def test_pale_and_coloured_print_beside_black_is_read(cli, print_lines, ink, paper):
    page_with(print_lines, print_lines(LINES[1], ink=ink, paper=paper)).save("a.png", **DPI)
    assert found(cli, "a.png") == {(PHONE, 1)}
    assert PHONE not in {text for text, _ in found(cli, redact(cli, "a.png"))}


@pytest.mark.parametrize("angle", [9, -96.5])
def test_a_skewed_scan_in_two_columns_is_read_straight(cli, reader, samples, angle):
    scan = Image.open(samples / "scan.png").convert("L")
    scan.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255).save("a.png", **DPI)
    assert "(415) 555-0132" in {text for text, _ in found(cli, "a.png")}
    Image.open(redact(cli, "a.png")).rotate(
        -angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255
    ).save("b.png")
    sight = reader.sight("b.png")
    assert "amoxicillin 500 mg" in sight
    assert not [value for value in ("4417", "023", "415", "555", "example") if value in sight]


@pytest.mark.parametrize("angle", [-7, 18])
def test_a_crooked_sticker_on_a_straight_page_is_read(cli, print_lines, angle):
    sticker = print_lines("MRN: 4417023  DOB: 03/04/1962", f"Phone: {PHONE}")
    page_with(print_lines, sticker.rotate(angle, Image.Resampling.BICUBIC, True, fillcolor="white")).save(
        "a.png", **DPI
    )
    assert found(cli, "a.png") == {("4417023", 1), ("03/04/1962", 1), (PHONE, 1)}


def test_the_line_of_a_chart_is_not_writing(cli, print_lines):
    chart, generator = Image.new("RGB", (860, 600), "white"), random.Random(0)
    points = [(30 + 27 * n, 520 - 15 * n + generator.randint(-22, 22)) for n in range(30)]
    ImageDraw.Draw(chart).line(points, "navy", 3)
    for point in points:
        ImageDraw.Draw(chart).circle(point, 8, "navy")
    page_with(print_lines, chart).save("a.png", **DPI)
    assert cli("check", "a.png", *RULES).status == 0


def test_short_words_that_stand_on_a_slant_are_left_alone(cli):
    page, font = Image.new("L", (1400, 900), 255), ImageFont.load_default(40)
    for row in range(12):
        ImageDraw.Draw(page).text((40, 40 + 52 * row), "The morning patients", 0, font)
        ImageDraw.Draw(page).text((440 + 50 * row, 40 + 52 * row), "to", 0, font)
    page.save("a.png", dpi=(300, 300))
    assert cli("check", "a.png", *RULES).status == 0
