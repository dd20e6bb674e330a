"""Reads a pipe in pieces that depend on its content alone, not on how the writer delivered it."""

import io
from typing import IO, cast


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
