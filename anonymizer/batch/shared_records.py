"""Spreads the records of one file over workers, and gives them back in order."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future

from anonymizer.batch.handled import Handled, handle_packed, pack, weight
from anonymizer.batch.pool import Workers
from anonymizer.core.documents import Document
from anonymizer.core.errors import InputError

_BATCH = 30_000
# What a format keeps of a record takes many times the memory of its text.
_MOST_AHEAD = 4_000_000

_Results = list[Handled | InputError]


class SharedRecords:
    """`record` sees each document once it is handled. An error comes after the documents that preceded it."""

    def __init__(
        self, workers: Workers, subject: str | None, rewrite: bool, record: Callable[[Document], None]
    ) -> None:
        self._workers, self._subject, self._rewrite, self._record = workers, subject, rewrite, record
        self._unsent: list[Document] = []
        self._sent: deque[tuple[list[Document], int, Future[_Results]]] = deque()
        self._ready: deque[Document] = deque()
        self._unsent_weight = self._sent_weight = 0
        self._failure: Exception | None = None

    def handle_each(self, documents: Iterator[Document], work: int) -> Iterator[Document]:
        """`work` is how much of the file came before."""
        try:
            while self._failure is None and (document := self._next(documents)):
                document.subject = document.subject or self._subject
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

    def _take_ready(self) -> Iterator[Document]:
        while self._ready:
            yield self._ready.popleft()

    def receive_all(self) -> None:
        if self._unsent:
            self._send()
        while self._sent:
            self._receive()

    def _send(self) -> None:
        request = list(map(pack, self._unsent)), self._rewrite

        def ask() -> _Results:
            return [result for reply in self._workers.ask(handle_packed, request) for result in reply]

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
                result.fill_in(document)
                self._record(document)
                self._ready.append(document)
        except Exception as error:
            # Kept for later: this may run inside an attachment, whose own errors a format can pass over.
            self._failure = error
