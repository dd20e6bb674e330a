"""`anonymizer run`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from anonymizer.cli import noise_options as noisy
from anonymizer.cli import options as shared
from anonymizer.cli.columns import show_exceptions, show_lines, show_tables
from anonymizer.cli.messages import show_errors, show_notes, show_totals
from anonymizer.cli.waiting import hint_at_waiting

EXAMPLES = """Examples:

cat note.txt | anonymizer run

anonymizer run notes/ -o released/ --report audit.json

anonymizer run export/ --dry-run --write-policy export.toml

anonymizer run tickets.jsonl -o out.jsonl --field body --mode surrogate --key-file project.key

tail -f app.log | anonymizer run --line-buffered --policy logs
"""


@shared.policy_flags(
    *shared.WRITING, *shared.FINDING, *shared.READING, *shared.GENERALIZING, *shared.SUMMING_UP
)
def run(
    inputs: shared.Inputs = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A file or folder. Without it, standard output.", metavar="PATH"),
    ] = None,
    key_file: shared.KeyFileOption = None,
    report: Annotated[
        list[Path] | None, typer.Option(help="Write an audit report. Repeatable.", metavar="FILE")
    ] = None,
    overwrite: shared.OverwriteOption = False,
    resume: Annotated[
        bool,
        typer.Option("--resume", help="Keep what an earlier run did, and redo what is missing or changed."),
    ] = False,
    show_values: shared.ShowValuesOption = False,
    noise: noisy.NoiseOption = None,
    epsilon: noisy.EpsilonOption = None,
    vectors: noisy.VectorsOption = None,
    keep_stop_words: noisy.KeepStopWordsOption = False,
    keep_case: noisy.KeepCaseOption = False,
    keep_punctuation: noisy.KeepPunctuationOption = False,
    dropout: noisy.DropoutOption = None,
    noise_option: noisy.TuningOption = None,
    **flags: Any,
) -> None:
    """De-identify files, folders or standard input."""
    from anonymizer.cli.progress_bar import progress_bar

    anonymizer = shared.anonymizer_from(
        key_file,
        **flags,
        noise=noisy.noise_settings(
            noise,
            epsilon,
            vectors=vectors,
            keep_stop_words=keep_stop_words,
            keep_case=keep_case,
            keep_punctuation=keep_punctuation,
            dropout=dropout,
            tuning=noise_option,
            base=shared.policy_from(flags["policy"]).noise,
        ),
    )
    quiet, dry_run = anonymizer.policy.quiet, anonymizer.policy.dry_run
    has_room = dry_run or output not in (None, Path("-")) or not sys.stdout.isatty()
    if not quiet:
        hint_at_waiting(inputs or [])
    with progress_bar(shown=has_room and not quiet) as watch:
        summary = anonymizer.run(
            inputs or [],
            None if output == Path("-") else output,
            reports=report or [],
            overwrite=overwrite,
            resume=resume,
            watch=watch,
            show_values=show_values,
        )
    if not quiet:
        if summary.tables and (dry_run or sys.stderr.isatty()):
            show_tables(summary.tables, every=dry_run)
        else:
            show_lines(summary.tables, rewritten=True)
        show_exceptions(summary.tables)
        show_notes(summary)
    show_errors(summary)
    if not quiet and (dry_run or output is not None) and (summary.done or len(summary.failed) != 1):
        show_totals(summary, dry_run=dry_run)
    raise typer.Exit(0 if summary.ok else 2)
