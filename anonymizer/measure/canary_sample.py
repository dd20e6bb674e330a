"""Draws passages evenly from the user's files, in one pass and in bounded memory."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from anonymizer.batch.run import scan_paths
from anonymizer.core.documents import Document
from anonymizer.engine.file_job import FileJob
from anonymizer.engine.outcome import Summary
from anonymizer.engine.pipeline import DocumentState, Pipeline

PASSAGE = 1200
_FEWEST_WORDS = 4


@dataclass(frozen=True, repr=False)
class Passage:
    text: str
    hint: str | None = None
    subject: str | None = None


@dataclass(repr=False)
class Sample:
    passages: list[Passage]  # In random order.
    available: int
    running_text: bool  # False where the files hold only short values.
    summary: Summary


class _ReadOnly(Pipeline):
    """Finds nothing, so that only the sample pays for detection. File names are still de-identified."""

    def __init__(self, pipeline: Pipeline) -> None:
        vars(self).update(vars(pipeline))

    def handle(self, document: Document, state: DocumentState, *, rewrite: bool) -> None:
        pass


class _Reservoir:
    def __init__(self, size: int, generator: random.Random) -> None:
        self._size, self._random = size, generator
        self.kept: list[Passage] = []
        self.seen = 0

    def offer(self, passage: Passage) -> None:
        self.seen += 1
        if len(self.kept) < self._size:
            self.kept.append(passage)
        elif (place := self._random.randrange(self.seen)) < self._size:
            self.kept[place] = passage


def _passages(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + PASSAGE
        if end < len(text):
            cuts = (text.rfind(mark, start + PASSAGE // 2, end) for mark in ("\n", ". ", " "))
            end = next((cut + 1 for cut in cuts if cut >= 0), end)
        yield text[start:end]
        start = end


def draw_sample(
    pipeline: Pipeline,
    inputs: Sequence[Path],
    size: int,
    generator: random.Random,
    *,
    show_values: bool = False,
) -> Sample:
    running, short = _Reservoir(size, generator), _Reservoir(size, generator)

    def observe(job: FileJob, document: Document) -> None:
        for segment in document.segments:
            # A field that is hidden whole, or kept whole, says nothing about the detector.
            if segment.scan and segment.prose and not segment.label:
                for text in _passages(segment.text):
                    if count := len(text.split(maxsplit=_FEWEST_WORDS)):
                        reservoir = running if count >= _FEWEST_WORDS else short
                        reservoir.offer(Passage(text, segment.hint, document.subject))

    summary = scan_paths(_ReadOnly(pipeline), inputs, observe, show_values=show_values)
    chosen = running if running.seen else short
    generator.shuffle(chosen.kept)
    return Sample(chosen.kept, chosen.seen, chosen is running, summary)
