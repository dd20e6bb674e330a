"""What PDF files and pictures share on the way in: limits, options, and what is said of unread ink."""

import contextlib
from collections.abc import Iterator
from typing import IO

from anonymizer.core.errors import InputError
from anonymizer.formats.common.job import Job
from anonymizer.formats.pages.ocr import UNSURE, is_illegible
from anonymizer.formats.pages.words import Reading
from anonymizer.policy.actions import action_named

MAX_BYTES = 256 << 20
MAX_PAGES = 5000
MAX_PIXELS = 80_000_000
HIDDEN_TEXT = "hidden text"


def read_whole(source: IO[bytes]) -> bytes:
    """These formats must seek. They do so in memory, since a temporary file would hold the original."""
    chunks, size = [], 0
    while chunk := source.read(1 << 20):
        chunks.append(chunk)
        if (size := size + len(chunk)) > MAX_BYTES:
            raise InputError(f"it is over the limit of {MAX_BYTES >> 20} MB for a PDF or picture; split it")
    return b"".join(chunks)


def require_few_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise InputError(f"it is over the limit of {MAX_PAGES:,} pages; split it")


def require_few_pixels(width: float, height: float) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"it is over the limit of {MAX_PIXELS // 10**6} megapixels; scale it down")


def refuse_options(job: Job, *, rewriting: bool) -> None:
    policy = job.policy
    if rewriting and policy.noise:
        raise InputError("--noise cannot rewrite the words of a PDF or picture; drop it, or convert to text")
    if rewriting and any(action_named(name).reversible == "key" for name in policy.actions):
        raise InputError("encrypted values could not be restored from a PDF or picture; use another --mode")


@contextlib.contextmanager
def located(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


class Doubts:
    """Tells the user of ink that was not read as text."""

    def __init__(self, job: Job, *, rewriting: bool) -> None:
        self._job, self._rewriting = job, rewriting
        self._illegible: str | None = None

    def note(self, reading: Reading, place: str) -> None:
        if reading.has_artwork and not reading.blots:
            self._job.warn(
                "pictures are searched for print only; look at faces, signatures and bar codes yourself"
            )
        if self._rewriting:
            if reading.blots:
                self._job.count("pages with a picture painted over")
                self._job.warn("pictures that OCR could not read were painted over")
            unsure = sum(word.confidence < UNSURE and not word.concealed for word in reading.words)
            for _ in range(len(reading.unread) + unsure):
                self._job.count("illegible marks painted over")
                self._job.warn("marks that OCR could not read with confidence were painted over")
        elif reading.blots or reading.unread or any(map(is_illegible, reading.words)):
            self._illegible = self._illegible or place

    def settle(self) -> None:
        """Called last, so that the findings in all that was legible are still reported."""
        if self._illegible:
            raise InputError(
                f"{self._illegible}: some marks could not be read, so it was not fully scanned; "
                "review it by hand, or let `run` paint them over"
            )
