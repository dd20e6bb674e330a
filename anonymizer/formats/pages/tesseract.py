"""Runs Tesseract through pipes, so that no page touches the disk."""

import io
import os
import shutil
import subprocess

from PIL import Image

from anonymizer.core.errors import InputError
from anonymizer.formats.pages.words import Box, Word

TIME_LIMIT = 180
# Tesseract's page segmentation modes.
PAGE_LAYOUT, ONE_BLOCK = "3", "6"
_INSTALL = "install it with its English data (apt install tesseract-ocr, or brew install tesseract)"


def is_installed() -> bool:
    return shutil.which("tesseract") is not None


def recognize(picture: Image.Image, layout: str) -> list[Word]:
    if not is_installed():
        raise InputError(f"reading a scan or picture needs Tesseract; {_INSTALL}")
    data = io.BytesIO()
    picture.save(data, "PPM")
    try:
        done = subprocess.run(
            ["tesseract", "stdin", "stdout", "-l", "eng", "--psm", layout, "-c", "tessedit_create_tsv=1"],
            input=data.getvalue(),
            capture_output=True,
            timeout=TIME_LIMIT,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise InputError(
            f"OCR took over the limit of {TIME_LIMIT} seconds; scan it again more cleanly"
        ) from None
    if done.returncode or not done.stdout.startswith(b"level\t"):
        raise InputError(f"Tesseract failed (status {done.returncode}); {_INSTALL}")
    words = []
    for row in done.stdout.decode("utf-8", "replace").split("\n")[1:]:
        cells = row.split("\t")
        if len(cells) == 12 and (text := cells[11].strip()):
            left, top, width, height, confidence = map(float, cells[6:11])
            words.append(Word(text, Box(left, top, left + width, top + height), confidence=confidence))
    return words
