"""`anonymizer terms`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from anonymizer.cli import options as shared
from anonymizer.cli.messages import plural, say
from anonymizer.cli.waiting import hint_at_waiting

EXAMPLES = """Examples:

anonymizer terms chats.jsonl --epsilon 3 --subject-field customer -o terms.csv

anonymizer terms visits.csv --epsilon 2 --subject-field mrn --field note --ledger ledger.json --budget 8
"""


@shared.policy_flags(
    *shared.FINDING,
    *shared.READING,
    "drop_subjects",
    without=("only_labels", "keep_person", "by_subject", "on_error", "line_buffered", "only_fields"),
)
def terms(
    epsilon: Annotated[
        float, typer.Option(help="The loss of privacy for each person, from 0.1 to 20.", metavar="E")
    ],
    inputs: shared.Inputs = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="By default, standard output.", metavar="FILE.csv")
    ] = None,
    overwrite: shared.OverwriteOption = False,
    delta: Annotated[
        float | None, typer.Option(help="The chance that epsilon fails. By default 1e-7.", metavar="D")
    ] = None,
    field: Annotated[
        list[str] | None, typer.Option(help="Count only this column or key. Repeatable.", metavar="NAME")
    ] = None,
    category_field: Annotated[
        str | None,
        typer.Option(help="Count apart for each --category of this column or key.", metavar="NAME"),
    ] = None,
    category: Annotated[
        list[str] | None, typer.Option(help="A value of --category-field. Repeatable.", metavar="VALUE")
    ] = None,
    ledger: shared.LedgerOption = None,
    budget: shared.BudgetOption = None,
    **flags: Any,
) -> None:
    """List the words and phrases that many people use, with counts, under differential privacy."""
    anonymizer = shared.anonymizer_from(**flags)
    hint_at_waiting(inputs or [])
    result = anonymizer.terms(
        inputs or [],
        output,
        epsilon=epsilon,
        delta=delta,
        fields=field or (),
        category_field=category_field,
        categories=category or (),
        ledger=ledger,
        budget=budget,
        overwrite=overwrite,
    )
    if output is None:
        sys.stdout.buffer.write(result.csv().encode())
    for warning in result.warnings:
        say(f"warning: {warning}")
    if result.balance:
        say(f"note: {result.balance}")
    released = plural(len({row[0] for row in result.rows}), "term")
    say(
        f"{released} at epsilon {result.epsilon:g} and delta {result.delta:g} for each person; "
        + (
            f"the noise in a count has a standard deviation of {result.noise:.0f}"
            if result.rows
            else "at epsilon 3, a word needs about a hundred people"
        )
    )
