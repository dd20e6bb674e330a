"""Reads ZIP files in memory and within limits, and writes them to a sink that cannot seek."""

import contextlib
import io
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import IO, cast

from anonymizer.core.errors import InputError

MAX_MEMBERS = 50_000
MAX_MEMBER_BYTES = 256 << 20
MAX_TOTAL_BYTES = 2 << 30
DAMAGED = "is truncated or damaged; get a fresh copy"
STRAY_BYTES = "data that the archive does not list, such as a second archive joined to it; pack it again"
_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError, OSError)


@dataclass
class _Budget:
    members: int = 0
    size: int = 0

    def spend(self, sizes: list[int]) -> None:
        if self.members + len(sizes) > MAX_MEMBERS:
            raise InputError(f"has more members than the limit of {MAX_MEMBERS:,}; unpack it first")
        if self.size + sum(sizes) > MAX_TOTAL_BYTES:
            raise InputError(f"unpacks to more than the limit of {MAX_TOTAL_BYTES >> 30} GB; unpack it first")
        if max(sizes, default=0) > MAX_MEMBER_BYTES:
            raise InputError(
                f"has a member larger than the limit of {MAX_MEMBER_BYTES >> 20} MB; unpack it first"
            )
        self.members, self.size = self.members + len(sizes), self.size + sum(sizes)


# Archives inside an archive draw on its budget, or each level of nesting would multiply the limits.
_budget: ContextVar[_Budget | None] = ContextVar("archive budget", default=None)


@contextlib.contextmanager
def shared_budget() -> Iterator[_Budget]:
    budget = _budget.get() or _Budget()
    token = _budget.set(budget)
    try:
        yield budget
    finally:
        _budget.reset(token)


def read_whole(source: IO[bytes], limit: int = MAX_MEMBER_BYTES) -> bytes:
    """All of a stream. It stays in memory, since a temporary file would hold the originals."""
    buffer = io.BytesIO()
    while chunk := source.read(1 << 20):
        if buffer.tell() + len(chunk) > limit:
            raise InputError(f"larger than the limit of {limit >> 20} MB for its format; split it")
        buffer.write(chunk)
    return buffer.getvalue()


class Archive:
    """`members` leaves out folders."""

    def __init__(self, file: zipfile.ZipFile, stream: IO[bytes]) -> None:
        self._file, self._stream = file, stream
        self.members = [member for member in file.infolist() if not member.is_dir()]
        self.folders = [member for member in file.infolist() if member.is_dir()]

    @property
    def comments(self) -> list[str]:
        comments = [self._file.comment, *(member.comment for member in self._file.infolist())]
        return [comment.decode(errors="replace") for comment in comments if comment]

    @property
    def has_stray_bytes(self) -> bool:
        """Whether anything lies before, between or after the members and their list."""
        position = 4 if self._bytes_at(0, 4) in (b"PK\x07\x08", b"PK00") else 0  # Marks of a split archive.
        descriptor_sizes: tuple[int, ...] = (0,)
        for member in sorted(self._file.infolist(), key=lambda member: member.header_offset):
            if member.header_offset - position not in descriptor_sizes or (
                member.is_dir() and member.file_size
            ):
                return True
            lengths = self._bytes_at(member.header_offset + 26, 4).ljust(4, b"\0")
            position = member.header_offset + 30 + sum(struct.unpack("<HH", lengths)) + member.compress_size
            descriptor_sizes = (12, 16, 20, 24) if member.flag_bits & 8 else (0,)
        if self._file.start_dir - position not in descriptor_sizes:
            return True
        tail = self._bytes_at(max(self._stream.seek(0, io.SEEK_END) - (1 << 17), 0), 1 << 17)
        # Programs that write to a pipe pad the last block with zeros.
        return bool(tail[tail.rfind(b"PK\x05\x06") + 22 + len(self._file.comment) :].strip(b"\0"))

    def _bytes_at(self, position: int, size: int) -> bytes:
        self._stream.seek(position)
        return self._stream.read(size)

    def read(self, member: zipfile.ZipInfo) -> bytes:
        try:
            with self._file.open(member) as stream:
                # Asking for a size bounds what is inflated, even where the header understates it.
                return stream.read(member.file_size + 1)
        except _FAULTS:
            raise InputError(DAMAGED) from None


def member_name(member: zipfile.ZipInfo) -> str:
    """Many programs write names in UTF-8 without setting the flag that says so."""
    if not member.flag_bits & 0x800:
        with contextlib.suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def is_link(member: zipfile.ZipInfo) -> bool:
    return stat.S_ISLNK(member.external_attr >> 16)


@contextlib.contextmanager
def open_archive(source: IO[bytes]) -> Iterator[Archive]:
    """Refuses an archive that is encrypted or past a limit before any member is inflated."""
    stream = source if source.seekable() else io.BytesIO(read_whole(source))
    try:
        file = zipfile.ZipFile(stream)
    except _FAULTS:
        raise InputError(DAMAGED) from None
    with file, shared_budget() as budget:
        _check(file.infolist())
        budget.spend([member.file_size for member in file.infolist()])
        yield Archive(file, stream)


def _check(members: list[zipfile.ZipInfo]) -> None:
    for member in members:
        if member.flag_bits & 1:
            raise InputError("is encrypted; unpack it with its password first")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # The standard library cannot bound what the other methods inflate to.
            raise InputError("is compressed by a method other than deflate; unpack it first")


class ArchiveWriter:
    """Writes no comment, owner or date. Until `finish`, what the sink holds is not a readable archive."""

    def __init__(self, sink: IO[bytes]) -> None:
        self._sink = sink
        self._buffer = _Window()
        self._file = zipfile.ZipFile(cast("IO[bytes]", self._buffer), "w")

    def add(self, name: str, data: bytes) -> None:
        member = zipfile.ZipInfo(name)
        member.external_attr = (stat.S_IFDIR | 0o755 if member.is_dir() else stat.S_IFREG | 0o644) << 16
        self._file.writestr(member, data, zipfile.ZIP_STORED if member.is_dir() else zipfile.ZIP_DEFLATED)
        self._sink.write(self._buffer.take())

    def finish(self) -> None:
        self._file.close()
        self._sink.write(self._buffer.take())
        self._sink.flush()


class _Window:
    """The unwritten end of the output. `zipfile` seeks in it to put each member's sizes in its header."""

    def __init__(self) -> None:
        self._taken, self._data = 0, io.BytesIO()

    def write(self, data: bytes) -> int:
        return self._data.write(data)

    def tell(self) -> int:
        return self._taken + self._data.tell()

    def seek(self, position: int) -> int:
        return self._taken + self._data.seek(position - self._taken)

    def flush(self) -> None:
        pass

    def take(self) -> bytes:
        data, self._data = self._data.getvalue(), io.BytesIO()
        self._taken += len(data)
        return data
