"""PNG, JPEG and TIFF. Only pixels and their resolution are carried over to the output."""

from typing import IO

from anonymizer.core.extras import require
from anonymizer.formats.common.job import Job


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    for package in "PIL", "scipy":
        require(package, "pdf")
    from anonymizer.formats.pages.image.document import process_image

    process_image(source, sink, job)
