"""Keeps a closed or abandoned standard stream from changing a command's exit status."""

import io
import os
import sys
from typing import Any, TextIO

from anonymizer.core.errors import AnonymizerError


class _Unheard(io.FileIO):
    """Drops what nobody reads any more, so that the command runs to its end and gives its true status."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


class _Closed(io.FileIO):
    """Fails only a command that needs the stream."""

    def write(self, data: Any) -> int:
        raise AnonymizerError("standard output is closed; redirect it to a file")

    def read(self, size: int | None = -1) -> bytes:
        raise AnonymizerError("standard input is closed; name a file to read")


def _unheard(stream: TextIO) -> TextIO:
    raw = _Unheard(stream.fileno(), "w", closefd=False)
    return io.TextIOWrapper(io.BufferedWriter(raw), stream.encoding, stream.errors, line_buffering=True)


def guard_streams(*, stdout_is_data: bool) -> None:
    """Where standard output is data, a reader that has left ends the command, as it does any filter."""
    # In this order each takes the descriptor that was closed, which an output file would otherwise get.
    if sys.stdin is None:
        sys.stdin = io.TextIOWrapper(_Closed(os.devnull))
    if sys.stdout is None:
        sys.stdout = io.TextIOWrapper(_Closed(os.devnull, "w"), write_through=True)
    elif not stdout_is_data and not sys.stdout.isatty():
        sys.stdout = _unheard(sys.stdout)
    if sys.stderr is None:
        sys.stderr = io.TextIOWrapper(io.FileIO(os.devnull, "w"), errors="backslashreplace")
    elif not sys.stderr.isatty():
        sys.stderr = _unheard(sys.stderr)
