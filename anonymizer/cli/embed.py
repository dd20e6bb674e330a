"""`anonymizer embed`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from anonymizer.cli import options as shared
from anonymizer.cli.messages import plural, say, show_errors, show_notes
from anonymizer.cli.waiting import hint_at_waiting

if TYPE_CHECKING:
    from anonymizer.embed.run import Embedded

EXAMPLES = """Examples:

anonymizer embed tickets.jsonl -o tickets.npy --field body

anonymizer embed notes/ -o notes.npy --rows notes.jsonl

anonymizer embed march.csv -o march.npy --field note --erase sex --erasure sex.json
"""


@shared.policy_flags(
    *shared.FINDING,
    "format",
    "encoding",
    "only_fields",
    "on_error",
    "include",
    "exclude",
    "jobs",
    "quiet",
    without=("only_labels", "keep_person"),
)
def embed(
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A NumPy array, a row for each record.", metavar="FILE.npy")
    ],
    inputs: shared.Inputs = None,
    encoder: Annotated[
        str,
        typer.Option(
            help="A folder or hub id with an ONNX model. The default, all-MiniLM-L6-v2, is downloaded once.",
            metavar="NAME",
        ),
    ] = "default",
    erase: Annotated[
        list[str] | None,
        typer.Option(help="Remove what a linear probe can learn of this field. Repeatable.", metavar="FIELD"),
    ] = None,
    erasure: Annotated[
        Path | None,
        typer.Option(help="The map of --erase: applied if the file exists, and else saved.", metavar="FILE"),
    ] = None,
    rows: Annotated[
        Path | None, typer.Option(help="List each row's file and record, as JSON Lines.", metavar="FILE")
    ] = None,
    overwrite: shared.OverwriteOption = False,
    show_values: shared.ShowValuesOption = False,
    **flags: Any,
) -> None:
    """De-identify each record, and write its vector for search and clustering.

    A vector gives away much of its text, so guard it as you would the de-identified text.
    """
    from anonymizer.cli.progress_bar import progress_bar

    anonymizer = shared.anonymizer_from(**flags)
    quiet = anonymizer.policy.quiet
    if not quiet:
        hint_at_waiting(inputs or [])
    with progress_bar(shown=not quiet) as watch:
        done = anonymizer.embed(
            inputs or [],
            output,
            encoder=encoder,
            erase=erase or (),
            erasure=erasure,
            rows=rows,
            overwrite=overwrite,
            show_values=show_values,
            watch=watch,
        )
    if not quiet:
        show_notes(done.summary)
    show_errors(done.summary)
    if not done.rows:
        remedy = "; to skip records, add --rows FILE" if done.summary.incomplete else ""
        say(f"note: nothing was written, since a missing row would shift those after it{remedy}")
    elif not quiet:
        _show_totals(done)
    raise typer.Exit(0 if done.ok else 2)


def _show_totals(done: "Embedded") -> None:
    if done.empty:
        say(f"note: {plural(done.empty, 'record')} had no text, and got a row of zeros")
    if done.erased:
        say(
            f"note: {plural(done.erased, 'dimension')} erased; a nonlinear probe may still tell, see `attack`"
        )
    replaced = plural(done.summary.counts.total(), "identifier")
    say(f"{plural(done.rows, 'vector')} of {done.width} numbers written; {replaced} replaced")
