"""PDF. Each page is rendered, painted and written to a new file, so nothing else of the original survives."""

from typing import IO

from anonymizer.core.extras import require
from anonymizer.formats.common.job import Job


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    for package in "PIL", "scipy", "pypdfium2", "pikepdf":
        require(package, "pdf")
    from anonymizer.formats.pages.pdf.document import process_pdf

    process_pdf(source, sink, job)
