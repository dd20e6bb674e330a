"""Collects the text that noise would see in a user's files: their prose, without its identifiers."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from anonymizer.core.documents import Handled
from anonymizer.core.errors import AnonymizerError, StopReading
from anonymizer.engine.file_job import FileJob
from anonymizer.engine.names import NameScanner
from anonymizer.engine.observers import Observer, Place
from anonymizer.engine.pipeline import Pipeline
from anonymizer.engine.sources import find_sources
from anonymizer.policy import load_policy

# About 20,000 words, which is several times what an estimate draws.
_ENOUGH_CHARACTERS = 120_000


class _Stretches(Observer):
    def __init__(self) -> None:
        self.texts: list[str] = []
        self._length = 0

    def observe(self, place: Place, handled: Handled) -> None:
        for result in (result for result in handled if result.segment.prose):
            starts = [0, *(finding.end for finding in result.findings)]
            ends = [*(finding.start for finding in result.findings), len(result.text)]
            self.texts.extend(result.text[start:end] for start, end in zip(starts, ends, strict=True))
            self._length += len(result.text)
        if self._length >= _ENOUGH_CHARACTERS:
            raise StopReading


def read_sample(path: Path, fields: Sequence[str] = ()) -> str:
    """The start of a file, a folder or standard input, read as `run` reads it under the default policy."""
    stretches, pipeline = _Stretches(), Pipeline(load_policy("default", only_fields=tuple(fields)))
    names = NameScanner(pipeline)
    with contextlib.suppress(StopReading):
        for source in find_sources([path]):
            outcome = FileJob(pipeline.detect, [stretches], names, source).run()
            if outcome.status == "failed":
                raise AnonymizerError(f"{outcome.source}: {outcome.reason}")
    return " ".join(stretches.texts)
