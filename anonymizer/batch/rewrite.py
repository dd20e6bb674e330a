"""Rewrites one file, here or in a worker, and makes its entry for the report."""

import contextlib
import dataclasses
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING

from anonymizer.audit.entry import EntryWriter, spool
from anonymizer.batch.progress import Progress, ReadingProgress
from anonymizer.core.spans import Finding
from anonymizer.engine.file_job import FileJob
from anonymizer.engine.names import NameScanner
from anonymizer.engine.observers import Observer
from anonymizer.engine.outcome import FileOutcome
from anonymizer.engine.output import file_digest, sink_opener
from anonymizer.engine.pipeline import Handler, Pipeline
from anonymizer.engine.pool import Workers, others_can_read
from anonymizer.engine.sources import Source
from anonymizer.policy import Policy

if TYPE_CHECKING:
    from anonymizer.index.writer import IndexWriter
    from anonymizer.vault.store import Vault

_PIECE = 1 << 18
FINISHED_FILE = "file"


@dataclass(frozen=True, repr=False)
class Assignment:
    source: Source
    target: Path | None  # None for standard output.
    output: str | None  # The target as reports name it.
    positions: bool  # Whether the entry lists the replacements.
    show_values: bool
    # What was found in each name of the path when it was renamed. A worker could not find it all again.
    in_names: dict[str, list[Finding]] | None = None
    index: "IndexWriter | None" = None


@dataclass(frozen=True, repr=False)
class Rewritten:
    outcome: FileOutcome
    input_digest: str | None = None  # Taken first, so that a change while it is read shows as a change.


@contextlib.contextmanager
def open_vault(names: NameScanner) -> Iterator["Vault | None"]:
    if (path := names.pipeline.policy.vault) is None:
        yield None
        return
    from anonymizer.vault.store import Vault

    with Vault(path, names.pipeline.key, create=True) as vault:
        yield vault


def goes_in_order(policy: Policy) -> bool:
    """Whether a document's tags can depend on the names in its subject's earlier ones."""
    if not policy.vault or not (policy.subject_fields or policy.subject_pattern):
        return False
    from anonymizer.vault.acquaintances import follows_names

    return follows_names(policy)


def _handler(pipeline: Pipeline, vault: "Vault | None") -> Handler:
    if not vault or not goes_in_order(pipeline.policy):
        return pipeline.rewrite
    from anonymizer.vault.acquaintances import Acquaintances

    return Acquaintances(vault, pipeline.rewrite)


def index_writer(pipeline: Pipeline) -> "IndexWriter | None":
    if pipeline.policy.index is None:
        return None
    from anonymizer.index.writer import IndexWriter

    return IndexWriter(pipeline.key)


def rewrite_file(
    names: NameScanner,
    assignment: Assignment,
    entry: IO[bytes],
    vault: "Vault | None" = None,
    workers: Workers | None = None,
    progress: Progress | None = None,
) -> Rewritten:
    source, target = assignment.source, assignment.target
    is_read = not source.problem and not source.skipped and others_can_read(source.path)
    digest = file_digest(source.path) if target and is_read else None
    with contextlib.closing(EntryWriter(names, positions=assignment.positions)) as writer:
        observers: list[Observer] = [writer]
        job = FileJob(
            _handler(names.pipeline, vault),
            observers,
            names,
            source,
            workers=workers,
            show_values=assignment.show_values,
        )
        job.outcome.output = assignment.output
        open_sink = sink_opener(target)
        if vault:
            from anonymizer.vault.recorder import Recorder

            observers.insert(0, recorder := Recorder(vault))
            open_sink = functools.partial(recorder.guarding, open_sink, job.outcome)
        if indexer := assignment.index and assignment.index.for_a_file():
            observers.append(indexer)
        if progress:
            observers.append(ReadingProgress(progress, job))
        outcome = job.run(open_sink)
        if indexer and outcome.status == "done":
            indexer.finish(assignment.output or "-")
        writer.finish(dataclasses.replace(outcome, source=names.shown(str(source.path))), entry)
    if vault and digest and outcome.digest:
        vault.add(FINISHED_FILE, digest + outcome.digest, True)
        vault.commit()
    return Rewritten(outcome, digest)


def rewrite_files(
    names: NameScanner, assignments: list[Assignment]
) -> Iterator[tuple[bytes, Rewritten | None]]:
    """A worker's task. It gives each entry in pieces, and the result with the last of them."""
    with open_vault(names) as vault:
        for assignment in assignments:
            if assignment.in_names is not None:
                names.take_over(assignment.in_names)
            with spool() as entry:
                result = rewrite_file(names, assignment, entry, vault)
                entry.seek(0)
                while len(piece := entry.read(_PIECE)) == _PIECE:
                    yield piece, None
                yield piece, result
