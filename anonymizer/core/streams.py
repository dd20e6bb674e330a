"""Lets a pipe be read as a file is: with a look at its start, and in pieces that depend on its content alone."""

import contextlib
import io
import os
from collections.abc import Iterator
from stat import S_ISREG
from typing import IO, cast

from anonymizer.core.errors import InputError

_HEAD_SIZE = 4096


class _Replayed(io.RawIOBase):
    """A pipe with the bytes that were already read put back in front."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head, self._read = head, getattr(rest, "read1", rest.read)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._head[: len(buffer)] or self._read(len(buffer))
        self._head = self._head[len(data) :]
        buffer[: len(data)] = data
        return len(data)


def peek(source: IO[bytes], size: int = _HEAD_SIZE) -> tuple[bytes, IO[bytes]]:
    """The first bytes of a stream, and a stream that still begins with them."""
    head = source.read(size)
    if source.seekable():
        source.seek(-len(head), io.SEEK_CUR)
        return head, source
    return head, io.BufferedReader(_Replayed(head, source))


class _Pieces(io.RawIOBase):
    def __init__(self, source: IO[bytes], by_line: bool) -> None:
        self._read = source.readline if by_line else source.read
        self._awaits_content = by_line

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._read(len(buffer))
        # The first piece settles the format, which blank lines say nothing of.
        while self._awaits_content and data.isspace() and (more := self._read(len(buffer) - len(data))):
            data += more
        self._awaits_content = False
        buffer[: len(data)] = data
        return len(data)


def steady(source: IO[bytes], *, by_line: bool) -> IO[bytes]:
    """Each read gives all that was asked for or, `by_line`, one line. `source` must be buffered."""
    return cast("IO[bytes]", _Pieces(source, by_line)) if by_line or not source.seekable() else source


@contextlib.contextmanager
def kept_whole(source: IO[bytes]) -> Iterator[None]:
    """Fail if a file is cut or written anew while the block reads it. A log may grow."""
    try:
        before = os.fstat(source.fileno())
    except OSError:
        before = None
    yield
    if before and S_ISREG(before.st_mode):
        after = os.fstat(source.fileno())
        has_grown = after.st_size > before.st_size and source.tell() >= before.st_size
        if (after.st_size, after.st_mtime_ns) != (before.st_size, before.st_mtime_ns) and not has_grown:
            raise InputError("was cut short or written anew while it was read; run again once it is complete")
