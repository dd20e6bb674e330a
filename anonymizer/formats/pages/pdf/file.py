"""Opens a PDF strictly. PDFium would repair a damaged file in silence, and show only part of it."""

import contextlib
import io
import re
import zlib
from collections.abc import Iterator

import pikepdf
import pypdfium2

from anonymizer.core.errors import InputError
from anonymizer.formats.pages.intake import require_few_pages

MAX_STREAM_BYTES = 512 << 20
MAX_REVISIONS = 50
_DAMAGED = "the PDF is damaged or cut short; get a whole copy, or open it in a viewer and save it again"
_ENCRYPTED = "the PDF is encrypted; save a copy without a password or restrictions (qpdf --decrypt)"
_REVISION_END = re.compile(rb"startxref\s+(\d+)\s+%%EOF")


@contextlib.contextmanager
def open_structure(data: bytes) -> Iterator[pikepdf.Pdf]:
    if not data.rstrip(b"\0\t\n\f\r ").endswith(b"%%EOF"):
        raise InputError(_DAMAGED)
    try:
        with pikepdf.open(io.BytesIO(data), attempt_recovery=False) as structure:
            if structure.is_encrypted:
                raise InputError(_ENCRYPTED)
            require_few_pages(len(structure.pages))
            for item in structure.objects:
                if isinstance(item, pikepdf.Stream):
                    _require_sound(item)
            if any(re.search("expected|EOF|unknown token", warning) for warning in structure.get_warnings()):
                raise InputError(_DAMAGED)
            yield structure
    except pikepdf.PasswordError:
        raise InputError(_ENCRYPTED) from None
    except (pikepdf.PdfError, pypdfium2.PdfiumError, zlib.error):
        raise InputError(_DAMAGED) from None


def _require_sound(stream: pikepdf.Stream) -> None:
    """Inflate a stream and throw it away, before a library does so without a limit."""
    filters = stream.get("/Filter")
    names = list(filters) if isinstance(filters, pikepdf.Array) else [filters]
    if pikepdf.Name.FlateDecode not in names[:1] or not (pending := stream.read_raw_bytes()):
        return
    inflater, size, packed = zlib.decompressobj(), 0, pending
    while pending and not inflater.eof:
        size += len(inflater.decompress(pending, 8 << 20))
        pending = inflater.unconsumed_tail
        if size > MAX_STREAM_BYTES:
            raise InputError(f"a part of the PDF unpacks to over the limit of {MAX_STREAM_BYTES >> 20} MB")
    # Some writers leave out the checksum, or flush the stream without ending it.
    if not inflater.eof and b"\0\0\xff\xff" not in packed[-8:]:
        unchecked = zlib.decompressobj(-zlib.MAX_WBITS)
        unchecked.decompress(packed[2:])
        if len(packed) > 2 and not unchecked.eof:
            raise InputError(_DAMAGED)


def earlier_revisions(data: bytes, structure: pikepdf.Pdf) -> Iterator[bytes]:
    """The file as it was before each save that only added to its end."""
    if "/Prev" not in structure.trailer:
        return
    # The first end mark of a linearized file points nowhere.
    ends = [match.end() for match in _REVISION_END.finditer(data) if int(match[1])][:-1]
    if len(ends) > MAX_REVISIONS:
        raise InputError(f"the PDF has over the limit of {MAX_REVISIONS} revisions; save it as a new file")
    for end in ends:
        yield data[:end]
