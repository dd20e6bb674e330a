"""`anonymizer detect`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from anonymizer.cli import options as shared
from anonymizer.cli.messages import say, show_problems
from anonymizer.core.errors import AnonymizerError

if TYPE_CHECKING:
    from anonymizer.core.documents import Document
    from anonymizer.engine.file_job import FileJob

EXAMPLES = """Examples:

anonymizer detect note.txt --show-values

anonymizer detect tickets.jsonl --field body

anonymizer detect notes/ --review review.html
"""


def detect(
    inputs: shared.Inputs = None,
    show_values: shared.ShowValuesOption = False,
    review: Annotated[
        Path | None,
        typer.Option(
            help="Also write a page for correcting the findings. It holds the original text.",
            metavar="FILE.html",
        ),
    ] = None,
    overwrite: shared.OverwriteOption = False,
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
) -> None:
    """Print one JSON line for each identifier found, and change nothing."""
    from anonymizer.batch.run import scan_paths
    from anonymizer.review.page import LIMIT, ReviewPage, check_destination

    def print_findings(job: "FileJob", document: "Document") -> None:
        if page:
            page.observe(job, document)
        for segment in document.segments:
            for finding in segment.findings:
                line = {
                    "source": "!".join([job.outcome.source, *job.members]),
                    "record": segment.record,
                    "field": job.shown_field(segment.field),
                    "start": segment.offset + finding.start,
                    "end": segment.offset + finding.end,
                    "label": finding.label,
                    "score": finding.score,
                    "rule": finding.rule,
                }
                if show_values:
                    line["text"] = segment.text[finding.start : finding.end]
                sys.stdout.write(json.dumps(line) + "\n")
        if job.policy.line_buffered:
            sys.stdout.flush()

    pipeline = shared.pipeline_from(
        policy,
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
    )
    if review:
        settings = [Path(policy), *pipeline.policy.known, *pipeline.policy.allow]
        check_destination(review, [*(inputs or []), *filter(Path.is_file, settings)], overwrite)
    page = ReviewPage(pipeline) if review else None
    summary = scan_paths(
        pipeline, inputs or [], print_findings, show_values=show_values, jobs=pipeline.policy.jobs
    )
    show_problems(summary)
    if review and page and (summary.done or summary.ok):
        page.write(review, summary, overwrite)
        say("warning: the review page holds the original text; guard it as you do the input")
        if page.cut_short:
            raise AnonymizerError(
                f"--review: the page stops at its limit of {LIMIT}; review a smaller sample"
            )
    raise typer.Exit(0 if summary.ok else 2)
