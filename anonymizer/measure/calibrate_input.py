"""Collects the text that noise would see in a user's files: their prose, without its identifiers."""

from collections.abc import Sequence
from pathlib import Path

from anonymizer.core.documents import Document
from anonymizer.core.errors import AnonymizerError, InputError
from anonymizer.engine.file_job import FileJob
from anonymizer.engine.names import NameScanner
from anonymizer.engine.pipeline import Pipeline
from anonymizer.engine.sources import find_sources
from anonymizer.policy import load_policy

# About 20,000 words, which is several times what an estimate draws.
_ENOUGH_CHARACTERS = 120_000


def read_sample(path: Path, fields: Sequence[str] = ()) -> str:
    """The start of a file, a folder or standard input, read as `run` reads it under the default policy."""
    stretches: list[str] = []
    length = 0

    def collect(job: FileJob, document: Document) -> None:
        nonlocal length
        for segment in (segment for segment in document.segments if segment.prose):
            starts = [0, *(finding.end for finding in segment.findings)]
            ends = [*(finding.start for finding in segment.findings), len(segment.text)]
            stretches.extend(segment.text[start:end] for start, end in zip(starts, ends, strict=True))
            length += len(segment.text)
        if length >= _ENOUGH_CHARACTERS:
            # Failing the file is the one way to stop its format from reading on.
            raise InputError("enough was read")

    names = NameScanner(Pipeline(load_policy("default", only_fields=tuple(fields))))
    for source in find_sources([path]):
        outcome = FileJob(names, source, collect).run()
        if length >= _ENOUGH_CHARACTERS:
            break
        if outcome.status == "failed":
            raise AnonymizerError(f"{outcome.source}: {outcome.reason}")
    return " ".join(stretches)
