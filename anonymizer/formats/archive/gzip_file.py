"""gzip, around any other format."""

import io
import re
import zlib
from collections.abc import Iterator
from typing import IO, cast

from anonymizer.core.documents import Document, Segment
from anonymizer.core.encoding import decode
from anonymizer.core.errors import InputError
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.members import Members

# Text shrinks about 5 times and repetitive logs 50 times. Deflate can reach 1,030.
MAX_RATIO, _FREE_SIZE = 500, 32_000_000
MAX_HEADER_BYTES = 1 << 20
_CHUNK = 1 << 14
_HAS_EXTRA, _HAS_NAME, _HAS_COMMENT = 4, 8, 16
_DAMAGED = "the gzip data is damaged or cut short; fetch the file again"


class _Unpacked(io.RawIOBase):
    """`gzip.GzipFile` skips the name and comment that each joined part may carry. This keeps them in `notes`."""

    def __init__(self, source: IO[bytes]) -> None:
        self._source, self._pieces, self._ready = source, self._inflate(), io.BytesIO()
        self._packed_size = self._size = self._notes_size = 0
        self.notes: dict[tuple[int, str], None] = {}

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        if size := self._ready.readinto(buffer):
            return size
        try:
            piece = next(self._pieces, b"")
        except zlib.error:
            raise InputError(_DAMAGED) from None
        self._size += len(piece)
        if self._size > max(_FREE_SIZE, MAX_RATIO * self._packed_size):
            raise InputError(f"unpacks to more than the limit of {MAX_RATIO} times its size; unpack it first")
        self._ready = io.BytesIO(piece)
        return self._ready.readinto(buffer)

    def _more(self, *, needed: bool = True) -> bytes:
        data = self._source.read(_CHUNK)
        if needed and not data:
            raise InputError(_DAMAGED)
        self._packed_size += len(data)
        return data

    def _inflate(self) -> Iterator[bytes]:
        data = b""
        while data := data or self._more(needed=False):
            if not (data := data.lstrip(b"\0")):  # Padding.
                continue
            while (notes := _header_notes(data)) is None and len(data) <= MAX_HEADER_BYTES:
                data += self._more()
            self._notes_size += sum(len(note[1]) for note in notes or () if note not in self.notes)
            if notes is None or self._notes_size > 16 * MAX_HEADER_BYTES:
                raise InputError("its gzip names and comments are longer than the limit; unpack it first")
            self.notes.update(dict.fromkeys(notes))
            inflater = zlib.decompressobj(wbits=31)
            while not inflater.eof:
                if piece := inflater.decompress(data or self._more(), 16 * _CHUNK):
                    yield piece
                data = inflater.unconsumed_tail
            data = inflater.unused_data


def _header_notes(data: bytes) -> list[tuple[int, str]] | None:
    """The texts of an RFC 1952 header, each with its flag. None until all of them are in `data`."""
    if len(data) < 12:
        return None
    if not data.startswith(b"\x1f\x8b"):
        raise InputError(_DAMAGED)
    notes, position = [], 10
    if data[3] & _HAS_EXTRA:
        position = 12 + int.from_bytes(data[10:12], "little")
        notes = [(_HAS_EXTRA, text.decode()) for text in re.findall(rb"[ -~]{8,}", data[12:position])]
    for flag in _HAS_NAME, _HAS_COMMENT:
        if data[3] & flag:
            if (end := data.find(b"\0", position)) < 0:
                return None
            # The standard says Latin-1, and most programs write UTF-8.
            notes.append((flag, decode(b" " + data[position:end], declared="latin-1")[0][1:]))
            position = end + 1
    return notes if position <= len(data) else None


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    unpacked, name = _Unpacked(source), re.sub(r"(?i)\.(?:gz|gzip)\Z", "", job.name)
    packer = Packer(sink) if sink else None
    job.handle_unpacked(name, io.BufferedReader(unpacked), cast("IO[bytes] | None", packer))
    if packer:
        packer.finish()
        return
    # These are never written, but they are in the file that is being checked.
    for flag, text in unpacked.notes:
        if flag != _HAS_NAME:
            job.handle(Document([Segment(text, field="comment", prose=False)]))
        elif text != name:
            Members(job, "stored file", rewrite=False).check_name(text)


class Packer(io.RawIOBase):
    """Its header holds no name and no time. After a failure it writes no trailer, so the output reads as cut short."""

    def __init__(self, sink: IO[bytes]) -> None:
        self._sink, self._length = sink, 0
        self._deflate = zlib.compressobj(wbits=31)

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._sink.write(self._deflate.compress(data))
        self._length += len(data)
        return len(data)

    def tell(self) -> int:
        return self._length

    def finish(self) -> None:
        self._sink.write(self._deflate.flush())
        self._sink.flush()
