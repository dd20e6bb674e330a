"""Documents on their way to a worker, and what comes back. Tuples cross a pipe much faster than objects."""

import dataclasses
import hashlib
import operator
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from anonymizer.core.documents import Document, Segment
from anonymizer.core.errors import InputError
from anonymizer.core.spans import Edit, Finding
from anonymizer.engine.names import NameScanner
from anonymizer.engine.pipeline import DocumentState, Pipeline

_PER_SEGMENT = 40
_FILLED_IN = ("findings", "near_misses", "edits")
_given = operator.attrgetter(*(f.name for f in dataclasses.fields(Segment) if f.name not in _FILLED_IN))

Packed = tuple[str | None, list[tuple[Any, ...]]]


def pack(document: Document) -> Packed:
    return document.subject, list(map(_given, document.segments))


def weight(document: Document) -> int:
    """The work that it makes, in characters."""
    return _PER_SEGMENT + sum(len(segment.text) + _PER_SEGMENT for segment in document.segments)


def digest_of(document: Document) -> bytes:
    """For use in memory only."""
    return hashlib.sha256(ascii(pack(document)).encode()).digest()


class Handled(NamedTuple):
    """What the pipeline filled in."""

    segments: list[tuple[int, list[Finding], list[Finding], list[Edit]]]
    warnings: list[str]
    events: dict[str, int]
    noised_words: int

    @classmethod
    def of(cls, document: Document) -> "Handled":
        segments = [
            (n, segment.findings, segment.near_misses, segment.edits)
            for n, segment in enumerate(document.segments)
            if segment.findings or segment.near_misses or segment.edits
        ]
        return cls(segments, document.warnings, dict(document.events), document.noised_words)

    def fill_in(self, document: Document) -> None:
        for n, findings, near_misses, edits in self.segments:
            segment = document.segments[n]
            segment.findings, segment.near_misses, segment.edits = [*findings], [*near_misses], [*edits]
        document.warnings += self.warnings
        document.events += Counter(self.events)
        document.noised_words = self.noised_words


def handle_in_place(pipeline: Pipeline, document: Document, state: DocumentState, rewrite: bool) -> None:
    """An error names the record."""
    try:
        pipeline.handle(document, state, rewrite=rewrite)
    except InputError as error:
        record = next((segment.record for segment in document.segments), None)
        raise InputError(f"record {record}: {error}" if record else str(error)) from None


def handle_packed(
    names: NameScanner, request: tuple[list[Packed], bool]
) -> Iterator[list[Handled | InputError]]:
    """A worker's task. An error ends the list."""
    documents, rewrite = request
    results: list[Handled | InputError] = []
    try:
        for subject, segments in documents:
            document = Document([Segment(*values) for values in segments], subject)
            handle_in_place(names.pipeline, document, DocumentState(), rewrite)
            results.append(Handled.of(document))
    except InputError as error:
        results.append(error)
    yield results
