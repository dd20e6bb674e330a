"""Restores a file or a pipe. It goes through its format, so that an original is quoted as its place needs."""

import contextlib
import functools
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from anonymizer.core.documents import Document
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.keys import Key
from anonymizer.engine.file_job import FileJob
from anonymizer.engine.names import NameScanner
from anonymizer.engine.output import atomic_file, check_destinations
from anonymizer.engine.pipeline import DocumentState, Pipeline
from anonymizer.engine.sources import STDIN, Source
from anonymizer.formats.registry import FORMATS
from anonymizer.policy import Policy
from anonymizer.policy.settings import check_choice
from anonymizer.vault.restorer import Restorer, open_restorer

# A pipe is read twice, and a temporary file is no place for it.
MAX_PIPED_BYTES = 256 << 20


class _Backwards(Pipeline):
    def __init__(self, restorer: Restorer, key: Key, format: str | None) -> None:
        super().__init__(Policy(models=("none",), format=format), key)
        self._restorer = restorer

    def handle(self, document: Document, state: DocumentState, *, rewrite: bool) -> None:
        self._restorer.handle(document)


class _RestoringJob(FileJob):
    def rewrite(self, source: IO[bytes], sink: IO[bytes]) -> None:
        self._rewrite = True
        self._process(self.source.path.name, source, sink)

    def rename(self, name: str) -> str:
        return name


def _seekable(path: Path) -> IO[bytes]:
    if path != STDIN and path.is_file():
        return path.open("rb")
    with contextlib.nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as pipe:
        data = pipe.read(MAX_PIPED_BYTES + 1)
    if len(data) > MAX_PIPED_BYTES:
        raise AnonymizerError(f"a pipe is read up to {MAX_PIPED_BYTES >> 20} MB; give the input as a file")
    return io.BytesIO(data)


def restore_file(
    path: Path,
    output: Path | None,
    key: Key,
    vault: Path | None,
    *,
    format: str | None = None,
    protected: Sequence[Path] = (),
    overwrite: bool = False,
) -> Restorer:
    """Without an output, write to stdout. Gives the restorer, for its counts and notes."""
    check_choice("--format", format, FORMATS)
    if path.is_dir() or (output and output.is_dir()):
        raise AnonymizerError("restore takes one file and writes one file; name a file, not a folder")
    check_destinations([path], output, [], [*protected, *([vault] if vault else [])], overwrite)
    open_sink = (
        functools.partial(atomic_file, output)
        if output
        else lambda: contextlib.nullcontext(sys.stdout.buffer)
    )
    with open_restorer(key, vault) as restorer, _seekable(path) as source, open_sink() as sink:
        if replayed := restorer.replay(source):
            sink.writelines(replayed)
        else:
            names = NameScanner(_Backwards(restorer, key, format))
            _RestoringJob(names, Source(path, (path.name,)), lambda job, document: None).rewrite(source, sink)
    return restorer
