"""`anonymizer run`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from anonymizer.cli import noise_options as noisy
from anonymizer.cli import options as shared
from anonymizer.cli.messages import show_problems, show_totals

EXAMPLES = """Examples:

cat note.txt | anonymizer run

anonymizer run notes/ -o released/ --report audit.json

anonymizer run tickets.jsonl -o out.jsonl --field body --mode surrogate --key-file project.key

tail -f app.log | anonymizer run --line-buffered --policy logs
"""


@shared.policy_flags(*shared.WRITING, *shared.FINDING, *shared.READING)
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
    with progress_bar(shown=output not in (None, Path("-")) or not sys.stdout.isatty()) as watch:
        summary = anonymizer.run(
            inputs or [],
            None if output == Path("-") else output,
            reports=report or [],
            overwrite=overwrite,
            resume=resume,
            watch=watch,
            show_values=show_values,
        )
    show_problems(summary)
    if output is not None and (summary.done or len(summary.failed) != 1):
        show_totals(summary)
    raise typer.Exit(0 if summary.ok else 2)
