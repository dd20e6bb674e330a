"""Reads files for `detect` and `check`. Workers take the small ones whole, and send back what an observer would see."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path

from anonymizer.batch.first_pass import knowing_people
from anonymizer.batch.progress import Progress, ReadingProgress
from anonymizer.core.documents import Handled
from anonymizer.core.errors import AnonymizerError, ReaderLeft, StopReading
from anonymizer.engine.file_job import FileJob
from anonymizer.engine.hidden_fields import HiddenFields
from anonymizer.engine.names import NameScanner
from anonymizer.engine.observers import Observer, Place
from anonymizer.engine.outcome import FileOutcome, Summary
from anonymizer.engine.pipeline import Pipeline, read_only
from anonymizer.engine.pool import Workers, ahead, batched, others_can_read
from anonymizer.engine.shared_records import weight
from anonymizer.engine.sources import NOTHING_SELECTED, STDIN, Globs, Source, find_sources

_LARGEST_FILE, _BATCH = 500_000, 40_000
# A small file can unpack to much text. The command then reads it itself, in bounded memory.
_LONGEST_TAPE = 4_000_000

Scan = Callable[[Sequence[Observer]], FileOutcome]


class _Tape(Observer):
    def __init__(self) -> None:
        self._seen: list[tuple[Place, Handled | str]] = []
        self._weight = 0
        self.outcome = FileOutcome("")

    def observe(self, place: Place, handled: Handled) -> None:
        self._weight += weight(handled.document)
        if self._weight > _LONGEST_TAPE:
            raise StopReading
        self._seen.append((place, handled))

    def observe_name(self, place: Place, name: str) -> None:
        self._seen.append((place, name))

    def play(self, names: NameScanner, observers: Sequence[Observer]) -> FileOutcome:
        names.hidden_fields = HiddenFields()
        for place, seen in self._seen:
            if not isinstance(seen, str):
                names.hidden_fields.learn(seen)
            for observer in observers:
                if isinstance(seen, str):
                    observer.observe_name(place, seen)
                else:
                    observer.observe(place, seen)
        return self.outcome


def _is_for_a_worker(source: Source) -> bool:
    return 0 < source.size <= _LARGEST_FILE and source.path != STDIN and others_can_read(source.path)


def _record(names: NameScanner, request: tuple[list[Source], bool]) -> Iterator[_Tape | None]:
    """A worker's task."""
    for source in request[0]:
        tape = _Tape()
        try:
            if not _is_for_a_worker(source):
                raise StopReading
            tape.outcome = FileJob(names.pipeline.detect, [tape], names, source, show_values=request[1]).run()
            yield tape
        except StopReading:
            yield None


def scans(
    sources: Iterable[Source],
    names: NameScanner,
    workers: Workers,
    *,
    show_values: bool,
    progress: Progress | None = None,
) -> Iterator[tuple[Source, Scan]]:
    """Each file in order, with a function that passes it to observers. What no worker read is read here."""

    def ask(batch: list[Source]) -> list[_Tape | None]:
        try:
            return list(workers.ask(_record, (batch, show_values)))
        except AnonymizerError:
            return []

    def started() -> Iterator[tuple[list[Source], Future[list[_Tape | None]] | None]]:
        work = 0
        for batch in batched(sources, lambda source: source.work, _BATCH):
            work += (added := sum(source.work for source in batch if _is_for_a_worker(source)))
            is_shared = added and workers.expect(work - added)
            yield batch, workers.submit(functools.partial(ask, batch)) if is_shared else None

    def read(source: Source, observers: Sequence[Observer]) -> FileOutcome:
        watching = list(observers)
        job = FileJob(
            names.pipeline.detect, watching, names, source, workers=workers, show_values=show_values
        )
        if progress:
            watching.append(ReadingProgress(progress, job))
        return job.run()

    for batch, future in ahead(started(), 2 * workers.most):
        tapes = (future and future.result()) or [None for _ in batch]
        for source, tape in zip(batch, tapes, strict=True):
            yield source, functools.partial(tape.play, names) if tape else functools.partial(read, source)


def scan_paths(
    names: NameScanner, inputs: Sequence[Path], observers: Sequence[Observer], *, show_values: bool = False
) -> Summary:
    """Find identifiers, and pass each document to the observers. Writes nothing."""
    pipeline = names.pipeline
    globs = Globs(pipeline.policy.include, pipeline.policy.exclude)
    summary = Summary(warnings=list(pipeline.detector.warnings))
    with (
        knowing_people(names, find_sources(inputs, globs), summary.warnings, rewriting=False),
        Workers(names.pipeline, pipeline.policy.jobs, Pipeline.detect) as workers,
    ):
        for _, scan in scans(find_sources(inputs, globs), names, workers, show_values=show_values):
            try:
                summary.add(scan(observers))
            except BrokenPipeError:
                for outcome in summary.failed + summary.incomplete:
                    raise ReaderLeft(f"{outcome.source}: {outcome.reason}") from None
                raise
    summary.warn_of_unused(pipeline.detector.unused_allowed)
    return _unless_empty(summary, globs)


def read_paths(
    names: NameScanner, inputs: Sequence[Path], observers: Sequence[Observer], *, show_values: bool = False
) -> Summary:
    """Pass each document to the observers, without looking for identifiers in it."""
    policy = names.pipeline.policy
    globs, summary = (
        Globs(policy.include, policy.exclude),
        Summary(warnings=list(names.pipeline.detector.warnings)),
    )
    for source in find_sources(inputs, globs):
        summary.add(FileJob(read_only, observers, names, source, show_values=show_values).run())
    return _unless_empty(summary, globs)


def _unless_empty(summary: Summary, globs: Globs) -> Summary:
    if globs and not (summary.done or summary.failed):
        raise AnonymizerError(NOTHING_SELECTED)
    return summary
