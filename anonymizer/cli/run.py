"""`anonymizer run`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from anonymizer.cli import noise_options as noisy
from anonymizer.cli import options as shared
from anonymizer.cli.messages import show_problems, show_totals
from anonymizer.policy import MODES, load_policy

EXAMPLES = """Examples:

cat note.txt | anonymizer run

anonymizer run notes/ -o released/ --report audit.json

anonymizer run tickets.jsonl -o out.jsonl --field body --mode surrogate --key-file project.key

tail -f app.log | anonymizer run --line-buffered --policy logs
"""


def run(
    inputs: shared.Inputs = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A file or folder. Without it, standard output.", metavar="PATH"),
    ] = None,
    mode: Annotated[
        str | None,
        typer.Option(
            help=f"{', '.join(MODES)}. The default is tag.",
            metavar="MODE",
            autocompletion=lambda: list(MODES),
        ),
    ] = None,
    locale: Annotated[
        str | None, typer.Option(help="The locale of surrogates, such as en_GB.", metavar="NAME")
    ] = None,
    key_file: shared.KeyFileOption = None,
    vault: Annotated[
        Path | None,
        typer.Option(help="Keep the way back, encrypted, for `restore`. Needs a key.", metavar="FILE"),
    ] = None,
    report: Annotated[
        list[Path] | None, typer.Option(help="Write an audit report. Repeatable.", metavar="FILE")
    ] = None,
    overwrite: shared.OverwriteOption = False,
    resume: Annotated[
        bool,
        typer.Option("--resume", help="Keep what an earlier run did, and redo what is missing or changed."),
    ] = False,
    show_values: shared.ShowValuesOption = False,
    policy: shared.PolicyOption = "default",
    model: shared.ModelOption = None,
    threshold: shared.ThresholdOption = None,
    known: shared.KnownOption = None,
    allow: shared.AllowOption = None,
    format: shared.FormatOption = None,
    field: shared.FieldOption = None,
    subject_field: shared.SubjectFieldOption = None,
    on_error: shared.OnErrorOption = None,
    include: shared.IncludeOption = None,
    exclude: shared.ExcludeOption = None,
    jobs: shared.JobsOption = None,
    line_buffered: shared.LineBufferedOption = False,
    noise: noisy.NoiseOption = None,
    epsilon: noisy.EpsilonOption = None,
    vectors: noisy.VectorsOption = None,
    keep_stop_words: noisy.KeepStopWordsOption = False,
    keep_case: noisy.KeepCaseOption = False,
    keep_punctuation: noisy.KeepPunctuationOption = False,
    dropout: noisy.DropoutOption = None,
    noise_option: noisy.TuningOption = None,
) -> None:
    """De-identify files, folders or standard input."""
    from anonymizer.cli.progress_bar import progress_bar

    anonymizer = shared.anonymizer_from(
        policy,
        key_file,
        mode=mode,
        locale=locale,
        vault=vault,
        models=model,
        threshold=threshold,
        known=known,
        allow=allow,
        format=format,
        only_fields=field,
        subject_field=subject_field,
        on_error=on_error,
        include=include,
        exclude=exclude,
        jobs=jobs,
        line_buffered=line_buffered or None,
        noise=noisy.noise_settings(
            noise,
            epsilon,
            vectors=vectors,
            keep_stop_words=keep_stop_words,
            keep_case=keep_case,
            keep_punctuation=keep_punctuation,
            dropout=dropout,
            tuning=noise_option,
            base=load_policy(policy).noise,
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
