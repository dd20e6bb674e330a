"""Draws passages evenly from the user's files, in one pass and in bounded memory."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from anonymizer.batch.scan import read_paths
from anonymizer.core.documents import Handled
from anonymizer.engine.names import NameScanner
from anonymizer.engine.observers import Observer, Place
from anonymizer.engine.outcome import Summary
from anonymizer.engine.pipeline import Pipeline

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


@dataclass(repr=False)
class _Sampler(Observer):
    running: _Reservoir
    short: _Reservoir

    def observe(self, place: Place, handled: Handled) -> None:
        for segment in handled.document.segments:
            # A field that is hidden whole, or kept whole, says nothing about the detector.
            if segment.scan and segment.prose and not segment.label:
                for text in _passages(segment.text):
                    if count := len(text.split(maxsplit=_FEWEST_WORDS)):
                        reservoir = self.running if count >= _FEWEST_WORDS else self.short
                        reservoir.offer(Passage(text, segment.hint, handled.document.subject))


def draw_sample(
    pipeline: Pipeline,
    inputs: Sequence[Path],
    size: int,
    generator: random.Random,
    *,
    show_values: bool = False,
) -> Sample:
    # Only the sample pays for detection. File names are still de-identified.
    sampler = _Sampler(_Reservoir(size, generator), _Reservoir(size, generator))
    summary = read_paths(NameScanner(pipeline), inputs, [sampler], show_values=show_values)
    running, short = sampler.running, sampler.short
    chosen = running if running.seen else short
    generator.shuffle(chosen.kept)
    return Sample(chosen.kept, chosen.seen, chosen is running, summary)
