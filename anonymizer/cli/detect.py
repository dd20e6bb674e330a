"""`anonymizer detect`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from anonymizer.cli import options as shared
from anonymizer.cli.messages import show_problems
from anonymizer.cli.waiting import hint_at_waiting

EXAMPLES = """Examples:

anonymizer detect note.txt --show-values

anonymizer detect tickets.jsonl --field body

anonymizer detect notes/ --review review.html
"""


@shared.policy_flags("mode", *shared.FINDING, *shared.READING)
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
    **flags: Any,
) -> None:
    """Print one JSON line for each identifier found, and change nothing."""
    anonymizer = shared.anonymizer_from(**flags)

    def write(line: dict[str, Any]) -> None:
        print(json.dumps(line), flush=anonymizer.policy.line_buffered)

    hint_at_waiting(inputs or [])
    summary = anonymizer.detect_files(
        inputs or [], write, review=review, overwrite=overwrite, show_values=show_values
    )
    show_problems(summary)
    raise typer.Exit(0 if summary.ok else 2)
