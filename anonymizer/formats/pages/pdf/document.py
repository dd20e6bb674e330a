"""Takes a PDF through reading, detection and writing."""

import contextlib
import hashlib
import io
import threading
from collections.abc import Iterable, Iterator
from typing import IO

import pikepdf
import pypdfium2

from anonymizer.core.documents import Document, Handled, HandledSegment, Segment
from anonymizer.core.errors import InputError
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.text import BLOCK
from anonymizer.formats.pages import intake, redaction, unreadable
from anonymizer.formats.pages.pdf import hidden
from anonymizer.formats.pages.pdf.file import earlier_revisions, open_structure
from anonymizer.formats.pages.pdf.fonts import FontCheck
from anonymizer.formats.pages.pdf.page import Page
from anonymizer.formats.pages.pdf.reader import PageReader, PageText, text_ink
from anonymizer.formats.pages.pdf.writer import LABEL_ENCODING, PdfWriter
from anonymizer.formats.pages.words import text_of

# PDFium must not be entered by two threads, even for different files.
_PDFIUM = threading.RLock()


def process_pdf(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    intake.refuse_options(job, rewriting=sink is not None)
    data = intake.read_whole(source)
    with _PDFIUM, open_structure(data) as structure:
        if structure.Root.get("/NeedsRendering"):
            raise InputError("the PDF is a dynamic XFA form, which cannot be drawn; print it to a new PDF")
        run = _Run(job, rewriting=sink is not None)
        if sink is None:
            run.inspect(data, structure)
        else:
            run.rewrite(data, structure, PdfWriter(sink))


@contextlib.contextmanager
def _open_page(pages: pypdfium2.PdfDocument, number: int) -> Iterator[Page]:
    with intake.located(f"page {number}"), contextlib.closing(pages[number - 1]) as page:
        yield Page(page)


def _blocks(pages: Iterable[PageText]) -> Iterator[dict[int, PageText]]:
    """Pages are scanned together, so that a name found on a late page is hidden on an early one too."""
    block: dict[int, PageText] = {}
    length = 0
    for number, page in enumerate(pages, 1):
        if length > BLOCK:
            yield block
            block, length = {}, 0
        block[number] = page
        length += sum(len(word.text) + 1 for word in page.seen.words) + len(page.hidden)
    yield block


class _Run:
    def __init__(self, job: Job, *, rewriting: bool) -> None:
        self._job, self._rewriting = job, rewriting
        self._reader, self._doubts = PageReader(), intake.Doubts(job, rewriting=rewriting)
        self._scanned: set[bytes] = set()
        self._started = False

    def _read(self, data: bytes, structure: pikepdf.Pdf, place: str = "") -> Iterator[PageText]:
        fonts = FontCheck(structure, self._job.warn)
        has_layer, poor_scan = False, None
        with contextlib.closing(pypdfium2.PdfDocument(data)) as pages:
            for number in range(1, len(pages) + 1):
                with _open_page(pages, number) as page:
                    text = self._reader.read(page, fonts, inspecting=not self._rewriting)
                self._doubts.note(text.seen, place or f"page {number}")
                has_layer |= text.has_layer
                poor_scan = poor_scan or (number if text.is_poor_scan else None)
                yield text
        # Among pages of text it is a figure. Among scans it is a page that would be lost.
        if poor_scan and not has_layer:
            raise InputError(f"page {poor_scan}: {unreadable.TOO_UNSURE}")

    def _is_new(self, content: bytes) -> bool:
        known = len(self._scanned)
        self._scanned.add(hashlib.sha256(content).digest())
        return len(self._scanned) > known

    def _unscanned(self, segments: Iterable[Segment]) -> list[Segment]:
        return [s for s in segments if s.text.strip() and self._is_new(ascii((s.label, s.text)).encode())]

    def _handle(self, segments: list[Segment]) -> Handled:
        continues, self._started = self._started, True
        return self._job.handle(Document(segments, continues=continues))

    def _scan_pages(
        self, data: bytes, structure: pikepdf.Pdf
    ) -> Iterator[tuple[int, PageText, HandledSegment]]:
        # The properties go with the first pages: the author named there may be named in the text too.
        properties = self._unscanned(hidden.properties(structure))
        for block in _blocks(self._read(data, structure)):
            seen = [Segment(text_of(page.seen.words)[0], number) for number, page in block.items()]
            unseen = [
                Segment(text, number, field)
                for number, page in block.items()
                for field, text in ((intake.HIDDEN_TEXT, page.hidden), ("picture", page.in_picture))
                if text
            ]
            self._unscanned(seen + unseen)
            handled = self._handle(seen + unseen + properties)
            properties = []
            yield from zip(block, block.values(), (handled[page] for page in seen), strict=True)

    def rewrite(self, data: bytes, structure: pikepdf.Pdf, writer: PdfWriter) -> None:
        with contextlib.closing(pypdfium2.PdfDocument(data)) as pages:
            for number, text, segment in self._scan_pages(data, structure):
                with _open_page(pages, number) as page:
                    redaction.require_drawable(segment.edits, LABEL_ENCODING)
                    pieces, picture = redaction.lay_out(text.seen, segment.edits), page.picture()
                    if text.seen.blots:
                        unreadable.paint_blots(picture, text.seen, text_ink(page, picture, text.seen.words))
                    redaction.paint(picture, pieces)
                    writer.add_page(picture, page.points, pieces, photographic=bool(page.images))
        writer.close()
        removed = hidden.extras(structure)
        for _ in hidden.attachments(structure):
            self._job.count("PDF attachments removed")
            removed.append("attachments")
        if removed:
            self._job.warn(f"the PDF's {', '.join(dict.fromkeys(removed))} were removed")

    def inspect(self, data: bytes, structure: pikepdf.Pdf) -> None:
        for _ in self._scan_pages(data, structure):
            pass
        self._inspect_beside_pages(structure)
        for revision in earlier_revisions(data, structure):
            with intake.located("an earlier revision"), open_structure(revision) as earlier:
                self._inspect_pages(revision, earlier, "earlier revision", numbered=True)
                properties = self._unscanned(hidden.properties(earlier))
                for segment in properties:
                    segment.field = "earlier revision"
                self._handle(properties)
                self._inspect_beside_pages(earlier)
        self._doubts.settle()

    def _inspect_pages(self, data: bytes, structure: pikepdf.Pdf, field: str, *, numbered: bool) -> None:
        for block in _blocks(self._read(data, structure, f"an {field}")):
            segments = [
                Segment(text, number if numbered else None, field)
                for number, page in block.items()
                for text in (text_of(page.seen.words)[0], page.hidden, page.in_picture)
            ]
            self._handle(self._unscanned(segments))

    def _inspect_beside_pages(self, structure: pikepdf.Pdf) -> None:
        if private := self._unscanned(hidden.private_data(structure)):
            self._handle(private)
        for field, collect in ("annotation", hidden.appearances), ("unlisted page", hidden.stray_pages):
            if drawn := collect(structure):
                with intake.located(f"an {field}"), open_structure(drawn) as sheets:
                    self._inspect_pages(drawn, sheets, field, numbered=False)
        for name, stream in hidden.attachments(structure):
            if self._is_new(content := stream.read_bytes()):
                self._job.handle_member(name, io.BytesIO(content), None)
