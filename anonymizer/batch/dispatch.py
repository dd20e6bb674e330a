"""Decides where each file is rewritten, and takes the results in the order of the inputs."""

import dataclasses
import errno
import functools
import itertools
import os
import posixpath
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

from anonymizer.audit.entry import EntryHead, spool
from anonymizer.audit.report import Report
from anonymizer.batch.progress import Progress
from anonymizer.batch.rewrite import FINISHED_FILE, Assignment, Rewritten, rewrite_file, rewrite_files
from anonymizer.engine.names import NameScanner
from anonymizer.engine.outcome import Summary
from anonymizer.engine.output import (
    file_digest,
)
from anonymizer.engine.pool import WorkerDiedError, Workers, ahead, batched, others_can_read
from anonymizer.engine.sources import STDIN, Source, subject_in_path
from anonymizer.formats.registry import FORMATS

if TYPE_CHECKING:
    from anonymizer.batch.journal import Journal
    from anonymizer.vault.store import Vault

_BATCH, _BATCHES_AHEAD = 20_000, 32
_RECORD_FILES = frozenset(
    suffix for kind in FORMATS.values() if kind.has_fields for suffix in kind.extensions
)


@dataclass(repr=False)
class _Finished:
    source: Source
    result: Rewritten
    entry: IO[bytes]
    resumed: bool = False


@dataclass(repr=False)
class Dispatcher:
    names: NameScanner
    workers: Workers
    vault: "Vault | None"
    journal: "Journal | None"
    progress: Progress
    reuse: bool
    folders: set[str] = dataclasses.field(default_factory=set)  # Of the outputs, also of those that failed.

    def collect(self, assignments: Iterator[Assignment], summary: Summary, report: Report) -> set[str | None]:
        """Gives the names of the outputs."""
        written = set()
        steps = self._steps(assignments)
        for step in ahead(steps, _BATCHES_AHEAD * self.workers.most if self.workers.most > 1 else 0):
            for file in step():
                with file.entry:
                    file.entry.seek(0)
                    report.append(file.entry, file.result.outcome.digest)
                summary.add(file.result.outcome)
                summary.resumed += file.resumed
                written.add(file.result.outcome.output)
                self.progress.add(file.source, resumed=file.resumed)
        return written

    def _steps(self, assignments: Iterator[Assignment]) -> Iterator[Callable[[], list[_Finished]]]:
        left = self.progress.total_work

        def place(assignment: Assignment) -> str:
            nonlocal left
            source = assignment.source
            self.folders.add(posixpath.dirname(assignment.output or ""))
            if self._is_done(assignment):
                left -= source.work
                return "done"
            # A file of records that is more than one worker's share has its records spread over all of them.
            is_spread = source.work * self.workers.most > left and source.path.suffix.lower() in _RECORD_FILES
            if (
                self.progress.total_files == 1
                or is_spread
                or source.path == STDIN
                or not others_can_read(source.path)
            ):
                return "here"
            return "worker"

        redone = 0
        for where, group in itertools.groupby(assignments, place):
            for batch in batched(group, lambda assignment: assignment.source.work, _BATCH):
                redone += sum(assignment.source.work for assignment in batch) if where == "worker" else 0
                # How much a resumed run has left shows only as it goes.
                if where == "worker" and self.workers.expect(redone if self.reuse else left):
                    future = self.workers.submit(functools.partial(self._in_worker, batch))
                    yield functools.partial(self._received, future)
                else:
                    do = self._earlier if where == "done" else self._here
                    yield from (functools.partial(do, assignment) for assignment in batch)

    def _name(self, assignment: Assignment) -> str:
        assert self.journal
        source = assignment.source
        subject = subject_in_path(self.names.pipeline.policy, source.path)
        return self.journal.digest(source.parts, subject, assignment.output)

    def _is_done(self, assignment: Assignment) -> bool:
        source = assignment.source
        if not (self.reuse and self.journal and assignment.target) or source.problem or source.skipped:
            return False
        done = self.journal.find(self._name(assignment))
        return (
            done is not None
            and done.has_positions >= assignment.positions
            and done.links in (None, self.journal.links)
            and done.output == file_digest(assignment.target)
            and done.input == file_digest(source.path)
            # A vault that was lost, or brought back from a backup, holds no way back for it.
            and (self.vault is None or bool(self.vault.find(FINISHED_FILE, done.input + done.output)))
        )

    def _earlier(self, assignment: Assignment) -> list[_Finished]:
        assert self.journal
        with spool() as kept:
            self.journal.copy_entry(self._name(assignment), kept)
            kept.seek(0)
            head = EntryHead.read(kept)
            head.values["source"] = self.names.shown(str(assignment.source.path))  # The input may have moved.
            head.write(entry := spool())
            shutil.copyfileobj(kept, entry)
        done = self.journal.find(self._name(assignment))
        outcome = dataclasses.replace(head.outcome, digest=done.output if done else None)
        return [_Finished(assignment.source, Rewritten(outcome), entry, resumed=True)]

    def _here(self, assignment: Assignment) -> list[_Finished]:
        result = rewrite_file(
            self.names, assignment, entry := spool(), self.vault, self.workers, self.progress
        )
        return [self._recorded(assignment, result, entry)]

    def _in_worker(self, batch: list[Assignment]) -> list[_Finished | Assignment]:
        """Runs in a thread. A dead worker's file is given back with that problem, and another takes the rest."""
        finished: list[_Finished | Assignment] = []
        while len(finished) < len(batch):
            entry = spool()
            try:
                for piece, result in self.workers.ask(rewrite_files, batch[len(finished) :]):
                    entry.write(piece)
                    if result:
                        finished.append(self._recorded(batch[len(finished)], result, entry))
                        entry = spool()
            except WorkerDiedError as error:
                if len(finished) < len(batch):
                    lost = batch[len(finished)]
                    source = dataclasses.replace(lost.source, problem=str(error))
                    finished.append(dataclasses.replace(lost, source=source))
            finally:
                entry.close()
        return finished

    def _received(self, future: Future[list[_Finished | Assignment]]) -> list[_Finished]:
        return [file if isinstance(file, _Finished) else self._here(file)[0] for file in future.result()]

    def _recorded(self, assignment: Assignment, result: Rewritten, entry: IO[bytes]) -> _Finished:
        outcome, journal = result.outcome, self.journal
        if outcome.disk_full:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if journal and result.input_digest and outcome.digest:
            from anonymizer.batch.journal import Done

            links = journal.links if outcome.has_links else None
            name = self._name(assignment)
            journal.add(Done(name, result.input_digest, outcome.digest, assignment.positions, links), entry)
        return _Finished(assignment.source, result, entry)
