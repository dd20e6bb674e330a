"""Lets workers find the identifiers in small files before `detect` or `check` comes to them.

The command still reads each file itself, in order, and takes a worker's findings for a document that is the same
to the letter. Whatever a worker did not scan, for any reason, is scanned as if there were no workers.
"""

import functools
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import IO

from anonymizer.batch.handled import Handled, digest_of
from anonymizer.batch.pool import Workers, ahead, batched, others_can_read
from anonymizer.core.documents import Document
from anonymizer.core.errors import AnonymizerError, InputError
from anonymizer.engine.file_job import FileJob
from anonymizer.engine.names import NameScanner
from anonymizer.engine.sources import STDIN, Source
from anonymizer.formats.common.description import Format

_LARGEST_FILE, _MOST_DOCUMENTS = 500_000, 20_000
_BATCH = 40_000

Scanned = dict[bytes, Handled]


class _Scout(FileJob):
    def __init__(self, names: NameScanner, source: Source) -> None:
        super().__init__(names, source, lambda job, document: None)
        self.found: Scanned = {}
        self._gave_up = False

    def _opened(self, chosen: Format, source: IO[bytes]) -> IO[bytes]:
        if chosen.module.startswith("pages."):
            raise InputError("reading pages twice would cost more than scanning them")
        return source

    def handle(self, document: Document) -> None:
        # The later blocks of a document need the names that its first one taught.
        in_blocks = document.continues or any(segment.after for segment in document.segments)
        if self._gave_up or in_blocks or len(self.found) >= _MOST_DOCUMENTS:
            self._gave_up, self.found = True, {}
            raise InputError("left to the command")
        document.subject = document.subject or self._subject
        digest = digest_of(document)
        super().handle(document)
        self.found[digest] = Handled.of(document)


def _is_for_a_worker(source: Source) -> bool:
    return 0 < source.size <= _LARGEST_FILE and source.path != STDIN and others_can_read(source.path)


def scout(names: NameScanner, sources: list[Source]) -> Iterator[Scanned]:
    """A worker's task."""
    for source in sources:
        job = _Scout(names, source)
        if _is_for_a_worker(source):
            job.run()
        yield job.found


def scanned_ahead(sources: Iterable[Source], workers: Workers) -> Iterator[tuple[Source, Scanned]]:
    def ask(batch: list[Source]) -> list[Scanned]:
        try:
            return list(workers.ask(scout, batch))
        except AnonymizerError:
            return []

    def started() -> Iterator[tuple[list[Source], Future[list[Scanned]] | None]]:
        work = 0
        for batch in batched(sources, lambda source: source.work, _BATCH):
            work += (added := sum(source.work for source in batch if _is_for_a_worker(source)))
            is_shared = added and workers.expect(work - added)
            yield batch, workers.submit(functools.partial(ask, batch)) if is_shared else None

    for batch, future in ahead(started(), 2 * workers.most):
        results = future.result() if future else []
        yield from zip(batch, results or [{} for _ in batch], strict=True)
