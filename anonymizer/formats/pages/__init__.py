"""PDF files and scans."""

from anonymizer.formats.common.description import Format

FORMATS = [
    Format("pdf", "pages.pdf", (".pdf",), signature=rb"(?:\xef\xbb\xbf)?\s*%PDF-", paged=True),
    Format(
        "image",
        "pages.image",
        (".png", ".jpg", ".jpeg", ".tif", ".tiff"),
        signature=rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|II[*+]\x00|MM\x00[*+]",
        paged=True,
    ),
]
