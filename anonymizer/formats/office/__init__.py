"""Word and Excel files."""

from anonymizer.formats.common.description import Format

_WORKBOOK = rb"PK\x03\x04.{26}(?:xl/|(?:\[Con|_rels|docProps).*xl/(?:work|_rels|theme|styles|shared))"
_WORD = rb"PK\x03\x04.{26}(?:word/|(?:\[Con|_rels|docProps).*word/)"

FORMATS = [
    Format("xlsx", "office.xlsx", (".xlsx", ".xlsm", ".xltx"), signature=_WORKBOOK, has_fields=True),
    # Only its parts can confirm what an archive is, so the reader of archives hands it on.
    Format("docx", "archive.zip_file", (".docx",), signature=_WORD),
]
