"""Where output may go, and how it gets there whole or not at all."""

import contextlib
import errno
import hashlib
import io
import itertools
import os
import secrets
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO

from anonymizer.core.errors import AnonymizerError
from anonymizer.engine.sources import PARTIAL_SUFFIX, STDIN, UNFINISHED

DISK_FULL = (errno.ENOSPC, errno.EDQUOT)

OpenSink = Callable[[], contextlib.AbstractContextManager[IO[bytes]]]


def _partial_prefix(path: Path) -> str:
    """Short enough for any file system, yet not shared by two files that are written side by side."""
    return f".{zlib.crc32(os.fsencode(path.name)):08x}."


def _new_partial(path: Path) -> Path:
    return path.with_name(f"{_partial_prefix(path)}{secrets.token_hex(8)}{PARTIAL_SUFFIX}")


@contextlib.contextmanager
def atomic_file(path: Path) -> Iterator[IO[bytes]]:
    """The file appears under its name only once the block has ended without an error."""
    if is_stream(path):
        with path.open("wb") as stream:
            yield stream
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = _new_partial(path)
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def sink_opener(path: Path | None) -> OpenSink:
    """Without a path, standard output."""
    return lambda: atomic_file(path) if path else contextlib.nullcontext(sys.stdout.buffer)


def is_locked_elsewhere(file: IO[bytes]) -> bool:
    """Take the file's lock, which lasts until it is closed or the process dies, unless another holds it."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except OSError:
            pass  # Not every network file system has locks.
    return False


@contextlib.contextmanager
def sole_writer(path: Path, option: str) -> Iterator[None]:
    """Refuse a file that another run is writing, and remove what killed runs left of it.

    Each run holds the lock of an empty partial file, from before it looks for those of others.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    own = _new_partial(path)
    try:
        with own.open("xb") as mark:
            is_locked_elsewhere(mark)
            others = set(path.parent.glob(f"{_partial_prefix(path)}{'?' * 16}{PARTIAL_SUFFIX}")) - {own}
            for other in others:
                with contextlib.suppress(FileNotFoundError), other.open("r+b") as file:
                    if is_locked_elsewhere(file):
                        raise AnonymizerError(f"another run is writing to {option}; wait for it to end")
            for other in others:
                other.unlink(missing_ok=True)
            yield
    finally:
        own.unlink(missing_ok=True)


def swept_files(folder: Path) -> list[str]:
    """Remove every partial file below an output folder. Gives the paths of the others, and of empty folders."""
    present = []
    for parent, folders, files in os.walk(folder):
        below = Path(parent).relative_to(folder)
        if below.name and not folders and not files:
            present.append(below.as_posix())
        for name in (*files, *(name for name in folders if os.path.islink(os.path.join(parent, name)))):
            if name.startswith(".") and name.endswith(PARTIAL_SUFFIX):
                Path(parent, name).unlink(missing_ok=True)
            elif (relative := (below / name).as_posix()) != UNFINISHED:
                present.append(relative)
    return present


def leaves_folder(folder: Path, relative: str) -> bool:
    """Whether writing here would go through a link or into a device. A link to a file is simply replaced."""
    parents = (
        os.path.join(folder, parent)
        for parent in itertools.accumulate(relative.split("/")[:-1], os.path.join)
    )
    return any(map(os.path.islink, parents)) or is_stream(folder / relative)


def file_digest(path: Path) -> str | None:
    """SHA-256, or None for what cannot be read."""
    with contextlib.suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None


class DigestingSink(io.RawIOBase):
    """Passes bytes on and hashes them. Like a pipe it cannot seek, so every format must write in one pass."""

    def __init__(self, sink: IO[bytes], *, at_once: bool = False) -> None:
        self._sink, self._hash, self._length = sink, hashlib.sha256(), 0
        self._at_once = at_once

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._hash.update(data)
        written = self._sink.write(data)
        self._length += written
        if self._at_once:
            self._sink.flush()
        return written

    def tell(self) -> int:
        return self._length

    def flush(self) -> None:
        self._sink.flush()

    def close(self) -> None:
        """The stream belongs to whoever opened it."""

    def digest(self) -> str:
        return self._hash.hexdigest()


def is_stream(path: Path) -> bool:
    """A device or a named pipe, such as /dev/null, which must be written to and not replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def lies_within(path: Path, other: Path) -> bool:
    same_file = path.exists() and other.exists() and os.path.samefile(path, other)
    return same_file or Path(os.path.realpath(path)).is_relative_to(os.path.realpath(other))


def writes_folder(inputs: Sequence[Path], output: Path | None) -> bool:
    return (
        len(inputs) > 1
        or any(p != STDIN and p.is_dir() for p in inputs)
        or (output is not None and output.is_dir())
    )


def check_destinations(
    inputs: Sequence[Path],
    output: Path | None,
    reports: Sequence[Path],
    protected: Sequence[Path],
    overwrite: bool,
) -> None:
    """Refuse anything that would lose data or leak it. `protected` are other files that the run reads."""
    read = [path for path in inputs if path != STDIN]
    if writes_folder(inputs, output):
        if output is None:
            raise AnonymizerError("a folder or several files need an output folder; add -o FOLDER")
        if not read:
            raise AnonymizerError("-o names a folder, but standard input has no file name; give -o a file")
        if output.exists() and not output.is_dir():
            raise AnonymizerError("-o is a file, but these inputs need a folder; choose another path")
    if output is not None and not is_stream(output):
        if any(lies_within(output, path) or lies_within(path, output) for path in read):
            raise AnonymizerError(
                "-o overlaps the input, which is never overwritten; choose a path outside it"
            )
        if any(lies_within(path, output) for path in protected):
            raise AnonymizerError(
                "-o holds the key, policy or a list that this run reads; keep those outside it"
            )
        if not overwrite and (output / UNFINISHED).exists():
            raise AnonymizerError("-o holds an unfinished run; add --resume to go on, or --overwrite")
        if not overwrite and (any(output.iterdir()) if output.is_dir() else output.exists()):
            raise AnonymizerError("-o exists and is not empty; choose another path, or add --overwrite")
    for report in reports:
        if output is not None and lies_within(report, output):
            raise AnonymizerError(
                "--report is internal, since it tells fakes from misses; put it outside the output"
            )
        if any(lies_within(report, path) for path in (*read, *protected)):
            raise AnonymizerError("--report lies in the input; choose a path outside it")
        if report.is_dir() or (report.exists() and not overwrite):
            raise AnonymizerError("--report exists; choose another path, or add --overwrite")
