"""Spreads the records of one file over workers, and gives them back in order."""

import functools
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any

from anonymizer.core.documents import Document, Handled, HandledSegment, Notice
from anonymizer.core.errors import InputError
from anonymizer.engine.names import NameScanner
from anonymizer.engine.pipeline import DocumentState, Handler
from anonymizer.engine.pool import Method, Workers

_PER_SEGMENT = 40
_BATCH = 30_000
# What a format keeps of a record takes many times the memory of its text.
_MOST_AHEAD = 4_000_000

# For each document: what was found in which of its segments, its notices, and how many words were noised.
_Results = list[tuple[list[tuple[Any, ...]], tuple[Notice, ...], int] | InputError]


def weight(document: Document) -> int:
    """The work that it makes, in characters."""
    return _PER_SEGMENT + sum(len(segment.text) + _PER_SEGMENT for segment in document.segments)


def handle_record(handler: Handler, document: Document, state: DocumentState) -> Handled:
    """An error names the record."""
    try:
        return handler(document, state)
    except InputError as error:
        record = next((segment.record for segment in document.segments), None)
        raise InputError(f"record {record}: {error}" if record else str(error)) from None


def _handle_batch(names: NameScanner, request: tuple[Method, list[Document]]) -> Iterator[_Results]:
    """A worker's task. The texts do not go back. An error ends the list."""
    handler = functools.partial(request[0], names.pipeline)
    results: _Results = []
    try:
        for document in request[1]:
            handled = handle_record(handler, document, DocumentState())
            found = [(n, *handled[s][1:]) for n, s in enumerate(document.segments) if any(handled[s][1:])]
            results.append((found, handled.notices, handled.noised_words))
    except InputError as error:
        results.append(error)
    yield results


class SharedRecords:
    """`record` sees each document once it is handled, and gives what is passed on.

    An error comes after the documents that preceded it.
    """

    def __init__(self, workers: Workers, record: Callable[[Handled], Handled]) -> None:
        self._workers, self._record = workers, record
        self._unsent: list[Document] = []
        self._sent: deque[tuple[list[Document], int, Future[_Results]]] = deque()
        self._ready: deque[Handled] = deque()
        self._unsent_weight = self._sent_weight = 0
        self._failure: Exception | None = None

    def handle_each(self, documents: Iterator[Document], work: int) -> Iterator[Handled]:
        """`work` is how much of the file came before."""
        try:
            while self._failure is None and (document := self._next(documents)):
                self._unsent.append(document)
                self._unsent_weight += weight(document)
                if self._unsent_weight >= _BATCH:
                    self._workers.expect(work := work + self._unsent_weight)
                    self._send()
                while len(self._sent) > 2 * self._workers.count or self._sent_weight > _MOST_AHEAD:
                    self._receive()
                yield from self._take_ready()
            self.receive_all()
            yield from self._take_ready()
            if self._failure:
                raise self._failure
        finally:
            for _, _, future in self._sent:
                future.cancel()

    def _next(self, documents: Iterator[Document]) -> Document | None:
        try:
            return next(documents, None)
        except Exception as error:
            self.receive_all()
            self._failure = self._failure or error
            return None

    def _take_ready(self) -> Iterator[Handled]:
        while self._ready:
            yield self._ready.popleft()

    def receive_all(self) -> None:
        if self._unsent:
            self._send()
        while self._sent:
            self._receive()

    def _send(self) -> None:
        request = self._workers.method, self._unsent

        def ask() -> _Results:
            return [result for reply in self._workers.ask(_handle_batch, request) for result in reply]

        self._sent.append((self._unsent, self._unsent_weight, self._workers.submit(ask)))
        self._sent_weight += self._unsent_weight
        self._unsent, self._unsent_weight = [], 0

    def _receive(self) -> None:
        documents, their_weight, future = self._sent.popleft()
        self._sent_weight -= their_weight
        if self._failure:
            future.cancel()
            return
        try:
            for document, result in zip(documents, future.result(), strict=True):
                if isinstance(result, InputError):
                    raise result
                results = {segment: HandledSegment(segment) for segment in document.segments}
                for n, *found in result[0]:
                    results[document.segments[n]] = HandledSegment(document.segments[n], *found)
                self._ready.append(self._record(Handled(document, results, *result[1:])))
        except Exception as error:
            # Kept for later: this may run inside an attachment, whose own errors a format can pass over.
            self._failure = error
