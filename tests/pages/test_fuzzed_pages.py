"""What benchmarks/fuzz.py found in PDFs and pictures, cut down to the cause."""

import io
import random
import zlib

import pikepdf
import pytest
from PIL import Image

from benchmarks.page_mutants import mutated_page, page_seeds

RULES = ("--model", "none")
SEEDS = dict(page_seeds())


def changed_pdf(change):
    with pikepdf.open(io.BytesIO(SEEDS["hiding.pdf"])) as pdf:
        change(pdf.pages[0])
        pdf.save(data := io.BytesIO(), fix_metadata_version=False)
    return data.getvalue()


@pytest.mark.parametrize("name", SEEDS)
def test_the_fuzzer_starts_from_files_that_are_read_whole(cli, tmp_path, name):
    (tmp_path / name).write_bytes(SEEDS[name])
    assert cli("check", name, *RULES).status == 1
    mutants = [mutated_page(SEEDS[name], random.Random(1), lambda data, _: data[1:]) for _ in range(2)]
    assert mutants[0] == mutants[1] != SEEDS[name]


@pytest.mark.parametrize("box", [[0, 0, -1, 100], [400, 0, 500, 100], [0, 100, 300, 200]])
def test_a_page_cropped_to_nothing_is_refused_with_a_remedy(cli, box):
    result = cli("run", *RULES, stdin=changed_pdf(lambda page: setattr(page, "CropBox", box)))
    assert (result.status, result.data) == (2, b"")
    assert "page 1: its crop box leaves nothing" in result.stderr


@pytest.mark.parametrize("box", [0, [], [0, 0, 9, "wide"], [[0, 0, 9, 9]]])
def test_a_stamp_with_a_damaged_box_fails_a_check_and_is_dropped_by_a_run(cli, box):
    data = changed_pdf(lambda page: setattr(page.Annots[0].AP.N, "BBox", box))
    result = cli("check", "-", *RULES, stdin=data)
    assert result.status == 2
    assert "a damaged annotation was not scanned" in result.stdout + result.stderr
    assert cli("run", *RULES, stdin=data).status == 0


def test_a_png_without_pixels_is_refused_with_a_remedy(cli):
    Image.new("L", (8, 8)).save(file := io.BytesIO(), "PNG")
    header, end = file.getvalue()[:33], b"\0\0\0\0IEND" + zlib.crc32(b"IEND").to_bytes(4)
    result = cli("run", *RULES, stdin=header + end)
    assert (result.status, result.data) == (2, b"")
    assert "save it again as PNG" in result.stderr
