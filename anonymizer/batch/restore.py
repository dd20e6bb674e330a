"""Restores a file or a pipe. It goes through its format, so that an original is quoted as its place needs."""

import contextlib
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from anonymizer.core.documents import Document, Handled
from anonymizer.core.encoding import Decoding, TextReader, TextWriter
from anonymizer.core.errors import AnonymizerError, InputError
from anonymizer.core.streams import peek
from anonymizer.engine.file_job import FileJob
from anonymizer.engine.names import NameScanner
from anonymizer.engine.output import check_destinations, sink_opener
from anonymizer.engine.pipeline import DocumentState, Handler, Pipeline
from anonymizer.engine.sources import STDIN, Source
from anonymizer.formats.registry import choose_format
from anonymizer.vault.restorer import Restorer, open_restorer
from anonymizer.vault.stream import RestoredStream

# A pipe is read twice, and a temporary file is no place for it.
MAX_PIPED_BYTES = 256 << 20


def _opened(path: Path) -> contextlib.AbstractContextManager[IO[bytes]]:
    return contextlib.nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb")


def _pass_through(restorer: Restorer, source: IO[bytes], sink: IO[bytes], encoding: str | None) -> None:
    """An encoding can be inferred only from text that has yet to come."""
    reader = TextReader(source, Decoding(encoding or "utf-8"))
    writer = TextWriter(sink, reader)
    for text in RestoredStream(restorer, reader.chunks()):
        writer.write(text)
        writer.flush()


def _seekable(path: Path) -> IO[bytes]:
    if path != STDIN and path.is_file():
        return path.open("rb")
    with _opened(path) as pipe:
        data = pipe.read(MAX_PIPED_BYTES + 1)
    if len(data) > MAX_PIPED_BYTES:
        raise AnonymizerError(f"a pipe is read up to {MAX_PIPED_BYTES >> 20} MB; give the input as a file")
    return io.BytesIO(data)


def _job(handler: Handler, pipeline: Pipeline, path: Path, restorer: Restorer) -> FileJob:
    job = FileJob(handler, [], NameScanner(pipeline), Source(path, (path.name,)), keep_names=True, peel=False)
    job.decoding = job.decoding._replace(candidates=restorer.encodings)
    return job


def _was_plain_xml(source: IO[bytes], pipeline: Pipeline, path: Path, restorer: Restorer) -> bool:
    """The first release read CDA and FHIR as any other XML, and its vaults know them by that record."""
    known: list[bool] = []

    def look(document: Document, state: DocumentState) -> Handled:
        known.append(restorer.knows(document))
        return Handled.unchanged(document)

    if choose_format(path.name, peek(source)[0], pipeline.policy.format).name == "xml":
        job = _job(look, pipeline, path, restorer)
        job.plain_xml = True
        with contextlib.suppress(InputError):
            job.process(source, io.BytesIO())
        source.seek(0)
    # Embedded files come before the document that holds them.
    return bool(known) and known[-1]


def restore_file(
    pipeline: Pipeline,
    path: Path,
    output: Path | None,
    *,
    protected: Sequence[Path] = (),
    overwrite: bool = False,
) -> Restorer:
    """Without an output, write to stdout. Gives the restorer, for its counts and notes."""
    key, vault = pipeline.key, pipeline.policy.vault
    if path.is_dir() or (output and output.is_dir()):
        raise AnonymizerError("restore takes one file and writes one file; name a file, not a folder")
    check_destinations([path], output, [], [*protected, *([vault] if vault else [])], overwrite)
    if pipeline.policy.stream:
        if pipeline.policy.format not in (None, "text"):
            raise AnonymizerError("--stream reads any input as text; drop it, or --format")
        with open_restorer(key, vault) as restorer, _opened(path) as source, sink_opener(output)() as sink:
            _pass_through(restorer, source, sink, pipeline.policy.encoding)
        return restorer
    with open_restorer(key, vault) as restorer, _seekable(path) as source, sink_opener(output)() as sink:
        if replayed := restorer.replay(source):
            sink.writelines(replayed)
        else:
            job = _job(restorer.restore, pipeline, path, restorer)
            job.plain_xml = bool(vault) and _was_plain_xml(source, pipeline, path, restorer)
            job.process(source, sink)
    return restorer
