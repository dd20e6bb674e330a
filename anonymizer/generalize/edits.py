"""Adds edits between those that replacement has made."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Protocol

from anonymizer.core.documents import HandledSegment, Segment
from anonymizer.core.spans import Edit, Finding
from anonymizer.generalize.thresholds import TAG
from anonymizer.policy.actions import GENERALIZE


class Span(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


def is_prose(segment: Segment) -> bool:
    return segment.prose and segment.scan and not segment.coded and not segment.label


@lru_cache(4096)  # A table repeats its edits row after row.
def edit(start: int, end: int, new: str, label: str) -> Edit:
    """With a finding, the report lists it, a manifest excuses it and a vault can undo it."""
    return Edit(start, end, new, start, Finding(start, end, label, 1.0, GENERALIZE.name), GENERALIZE.name)


def between(text: str, spans: Iterable[Span]) -> Iterator[tuple[int, int]]:
    """The stretches outside these spans, and outside the tags of an earlier run."""
    start = 0
    for end, following in [*((span.start, span.end) for span in spans), (len(text), 0)]:
        for tag in TAG.finditer(text, start, end):
            yield start, tag.start()
            start = tag.end()
        yield start, end
        start = following


def with_edits(result: HandledSegment, added: list[Edit]) -> HandledSegment:
    if not added:
        return result
    edits, shift = [], 0
    for own in sorted([*result.edits, *added], key=lambda own: own.start):
        edits.append(replace(own, output_start=own.start + shift))
        shift += len(own.replacement) - (own.end - own.start)
    return result._replace(edits=tuple(edits))
