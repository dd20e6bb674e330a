"""An RTF file is one segment, which is read as RTF in a cell would be."""

import codecs
import re
from typing import IO

from anonymizer.core.documents import Document, Segment
from anonymizer.core.encoding import decode
from anonymizer.core.errors import InputError
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.zip_container import read_whole
from anonymizer.formats.layers.rtf import codec_for

MAX_BYTES = 32 << 20
_CODE_PAGE = re.compile(rb"\\ansicpg(\d{1,5})")
_BINARY = re.compile(rb"\\\\|\\bin(\d{1,10}) ?")


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    data = _without_binary(read_whole(source, MAX_BYTES))
    code_page = _CODE_PAGE.search(data, 0, 4096)
    text, encoding = decode(data, job.decoding, code_page and codec_for(int(code_page[1])))
    if not re.match(r"[\s\ufeff]*+(?:\{\\rtf|\Z)", text):
        raise InputError("does not begin as RTF does; drop --format")
    result = job.handle(Document([Segment(text)])).only
    if sink:
        # Word processors take a file that begins with a byte order mark for plain text.
        output = result.output.encode("utf-8" if encoding == "ascii" else encoding, "replace")
        sink.write(output.removeprefix(codecs.BOM_UTF8) if output[3:].isascii() else output)
        sink.flush()


def _without_binary(data: bytes) -> bytes:
    """Raw bytes of a picture or object are spelt in hexadecimal, which means the same."""
    parts: list[bytes] = []
    position = searched = 0
    while found := _BINARY.search(data, searched):
        searched = found.end()
        if found[1]:
            searched += int(found[1])
            parts += data[position : found.start()], b" ", data[found.end() : searched].hex().encode()
            position = searched
    return b"".join([*parts, data[position:]])
