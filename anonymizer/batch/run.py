"""Runs the pipeline over files, folders or a pipe."""

import contextlib
import copy
import dataclasses
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from anonymizer.audit.report import Report, is_report
from anonymizer.batch.dispatch import Dispatcher
from anonymizer.batch.first_pass import knowing_people
from anonymizer.batch.policy_file import check_place, write_policy
from anonymizer.batch.progress import Progress, Watcher
from anonymizer.batch.rewrite import Assignment, goes_in_order, index_writer, open_vault
from anonymizer.core.errors import AnonymizerError
from anonymizer.engine.name_evidence import weigh_content
from anonymizer.engine.names import NameScanner
from anonymizer.engine.outcome import Summary
from anonymizer.engine.output import (
    DISK_FULL,
    check_destinations,
    is_stream,
    leaves_folder,
    lies_within,
    sole_writer,
    swept_files,
    writes_folder,
)
from anonymizer.engine.pipeline import Pipeline
from anonymizer.engine.pool import Workers
from anonymizer.engine.renaming import Renamer
from anonymizer.engine.sources import NOTHING_SELECTED, STDIN, Globs, Source, find_sources, subject_in_path
from anonymizer.generalize.thresholds import Thresholds


def rewrite_paths(
    pipeline: Pipeline,
    inputs: Sequence[Path],
    output: Path | None,
    *,
    reports: Sequence[Path] = (),
    protected: Sequence[Path] = (),
    overwrite: bool = False,
    resume: bool = False,
    show_values: bool = False,
    watch: Watcher | None = None,
) -> Summary:
    """De-identify the inputs. Without an output, write to stdout. A file that fails is left out and listed."""
    policy = pipeline.policy
    if policy.write_policy:
        own = [
            path for path in (*inputs, output, *reports, *protected, policy.vault) if path and path != STDIN
        ]
        check_place(policy.write_policy, [*own, *policy.files], overwrite)
    if not policy.dry_run:
        summary = _rewrite(
            pipeline, inputs, output, reports, protected, overwrite, resume, show_values, watch
        )
    elif reports or resume:
        raise AnonymizerError("--dry-run writes nothing; drop --report and --resume")
    else:
        summary = _try_out(pipeline, inputs, show_values, watch)
    summary.warn_of_unused(pipeline.detector.unused_allowed)
    if policy.write_policy and summary.done:
        write_policy(policy.write_policy, policy, summary)
    return summary


def begin(pipeline: Pipeline, inputs: Sequence[Path]) -> tuple[Summary, Globs, Progress]:
    summary = Summary(warnings=pipeline.detector.warnings + pipeline.prepare_to_rewrite())
    globs = Globs(pipeline.policy.include, pipeline.policy.exclude)
    progress = Progress.over(find_sources(inputs, globs))
    if globs and not progress.total_files:
        raise AnonymizerError(NOTHING_SELECTED)
    if unused := len(set(globs.exclude) - globs.matched):
        summary.warnings.append(f"{unused} of the --exclude globs matched nothing; check the spelling")
    return summary, globs, progress


@contextlib.contextmanager
def after_first_passes(
    pipeline: Pipeline, inputs: Sequence[Path], output: Path | None, globs: Globs, summary: Summary
) -> Iterator[NameScanner]:
    sources = find_sources(inputs, globs)
    with knowing_people(NameScanner(pipeline), sources, summary.warnings, rewriting=True) as names:
        if pipeline.policy.rare or Thresholds.of(pipeline.policy):
            from anonymizer.batch.generalizing import learn

            learn(names, inputs, output, summary)
        yield names


def _try_out(pipeline: Pipeline, inputs: Sequence[Path], show_values: bool, watch: Watcher | None) -> Summary:
    """Does all the work, so that the counts are true, and throws the output away."""
    pipeline = copy.copy(pipeline)
    pipeline.policy = dataclasses.replace(pipeline.policy, vault=None, crosswalk=None)
    summary, globs, progress = begin(pipeline, inputs)
    if watch:
        watch(progress)
    nowhere = (
        Assignment(source, Path(os.devnull), None, False, show_values)
        for source in find_sources(inputs, globs)
    )
    with (
        after_first_passes(pipeline, inputs, None, globs, summary) as names,
        Report(pipeline, ()) as report,
        Workers(names.pipeline, pipeline.policy.jobs, Pipeline.rewrite) as workers,
    ):
        Dispatcher(names, workers, None, None, progress, reuse=False).collect(nowhere, summary, report)
    return summary


def _rewrite(
    pipeline: Pipeline,
    inputs: Sequence[Path],
    output: Path | None,
    reports: Sequence[Path],
    protected: Sequence[Path],
    overwrite: bool,
    resume: bool,
    show_values: bool,
    watch: Watcher | None,
) -> Summary:
    policy = pipeline.policy
    stored = None if output is None or is_stream(output) else output
    _check_options(pipeline, inputs, stored, overwrite, resume)
    check_destinations(inputs, output, reports, [*protected, *policy.files], overwrite or resume)
    if resume and not all(is_report(path) for path in reports if path.exists()):
        raise AnonymizerError("--report exists, and is no report of an earlier run; choose another path")
    _check_secrets(
        pipeline, [*inputs, *([output] if output else []), *reports], protected, overwrite or resume
    )
    summary, globs, progress = begin(pipeline, inputs)
    index = index_writer(pipeline)
    folder = output if writes_folder(inputs, output) else None
    with contextlib.ExitStack() as stack:
        stack.enter_context(_full_disk_explained(can_resume=folder is not None))
        # A folder is locked by its journal.
        for path in dict.fromkeys([None if folder else stored, *reports]):
            if path and not is_stream(path):
                stack.enter_context(sole_writer(path, "-o" if path == stored else "--report"))
        # Another run may have finished while this one loaded its models.
        check_destinations(inputs, output, reports, (), overwrite or resume)
        report = stack.enter_context(Report(pipeline, reports, inputs))
        knowing = stack.enter_context(contextlib.ExitStack())
        names = knowing.enter_context(after_first_passes(pipeline, inputs, output, globs, summary))
        vault = stack.enter_context(open_vault(names))
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        journal = None
        if stored and (folder or resume):
            from anonymizer.batch.journal import open_journal

            if journal := open_journal(names.pipeline, stored, resume=resume):
                stack.enter_context(journal)
                summary.warnings += journal.warnings
        if watch:
            watch(progress)
        try:
            with Workers(
                names.pipeline, 1 if goes_in_order(policy) else policy.jobs, Pipeline.rewrite
            ) as workers:
                dispatcher = Dispatcher(names, workers, vault, journal, progress, reuse=resume and not index)
                assignments = _assign(
                    names, find_sources(inputs, globs), output, folder, report.lists_positions, show_values
                )
                indexed = (dataclasses.replace(assignment, index=index) for assignment in assignments)
                written = dispatcher.collect(indexed if index else assignments, summary, report)
        finally:
            present = swept_files(folder) if folder else []
        if folder:
            stale = sorted(set(present).difference(written, dispatcher.folders))
            summary.stale = [names.shown(name, show_values=show_values) for name in stale]
        knowing.close()
        if index and policy.index:
            index.write(policy.index)
        report.finish(summary)
        report.close()
        if journal:
            journal.finish()
    return summary


def _check_secrets(pipeline: Pipeline, data: Sequence[Path], read: Sequence[Path], overwrite: bool) -> None:
    """What leads back to the originals must lie apart from the data, and from everything else."""
    policy = pipeline.policy
    secrets = {"--vault": policy.vault, "--crosswalk": policy.crosswalk, "--index": policy.index}
    for option, path in secrets.items():
        others = [*data, *read, *policy.files, *(other for name, other in secrets.items() if name != option)]
        if path and any(lies_within(path, other) for other in others if other and other != STDIN):
            raise AnonymizerError(
                f"{option} leads to the originals, and lies in an input, output or report; keep it apart"
            )
    if policy.index and policy.index.exists():
        from anonymizer.index.store import is_index

        if not (overwrite and policy.index.is_file() and is_index(policy.index)):
            raise AnonymizerError(
                "--index exists; choose another path, or add --overwrite to replace an index"
            )


def _check_options(
    pipeline: Pipeline, inputs: Sequence[Path], stored: Path | None, overwrite: bool, resume: bool
) -> None:
    if pipeline.policy.line_buffered and stored:
        raise AnonymizerError("--line-buffered writes to standard output; drop -o, and redirect that instead")
    if not resume:
        return
    from anonymizer.batch.journal import check_resumable

    if overwrite:
        raise AnonymizerError("--resume keeps what is done and --overwrite redoes it; drop one of them")
    if stored is None or not inputs or any(path == STDIN or is_stream(path) for path in inputs):
        raise AnonymizerError("--resume cannot follow a pipe; name the input, and a file or folder with -o")
    if pipeline.policy.quasi or pipeline.policy.rare:
        raise AnonymizerError("under --quasi and --rare a file depends on all the others; drop --resume")
    check_resumable(pipeline)


@contextlib.contextmanager
def _full_disk_explained(*, can_resume: bool) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in DISK_FULL:
            again = "run again with --resume" if can_resume else "run again"
            raise AnonymizerError(f"the disk is full; free some space, and {again}") from None
        raise


def _assign(
    names: NameScanner,
    sources: Iterator[Source],
    output: Path | None,
    folder: Path | None,
    positions: bool,
    show_values: bool,
) -> Iterator[Assignment]:
    """Every file is named here, in order, so names do not depend on workers or on what is already done."""
    renamer = Renamer(names)
    for source in sources:
        if folder is None or source.skipped:
            shown = names.shown(output.name) if output and not folder else None
            yield Assignment(source, output, shown, positions, show_values)
            continue
        weigh_content(names, source, renamer.unnamed(source.parts))
        relative = renamer.rename(
            source.parts, names.pipeline.subject(subject_in_path(names.pipeline.policy, source.path))
        )
        if leaves_folder(folder, relative):
            problem = "a link or a device in the output folder stands in the way; remove it"
            source = dataclasses.replace(source, problem=problem)
        found = {part: names.find(part) for part in source.parts}
        yield Assignment(source, folder / relative, relative, positions, show_values, found)
