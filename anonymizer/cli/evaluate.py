"""`anonymizer evaluate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from anonymizer.cli import figures
from anonymizer.cli import options as shared
from anonymizer.cli.messages import plural, say
from anonymizer.core.labels import canonical_label
from anonymizer.policy.settings import check_choice

if TYPE_CHECKING:
    from anonymizer.measure.evaluate import Evaluation, Miss, Scores

EXAMPLES = """Examples:

anonymizer evaluate labelled.jsonl --min-recall 0.95

anonymizer evaluate brat_folder/ --show-misses --show-values
"""
_LEGEND = """
recall     share of mentions hidden whole, under any label
precision  share of hidden words that are labelled
strict F1  start, end and label all agree
damage     words hidden that are not labelled
Brackets hold 95% intervals."""


@shared.policy_flags(*shared.FINDING, "encoding", without=("keep_person",))
def evaluate(
    gold: Annotated[
        list[Path],
        typer.Argument(
            help="Labelled files or folders: JSON Lines, brat, i2b2-style XML or CoNLL.",
            metavar="GOLD",
            readable=False,
        ),
    ],
    min_recall: figures.MinRecallOption = None,
    show_misses: Annotated[
        bool, typer.Option("--show-misses", help="List where each miss is. --show-values adds its text.")
    ] = False,
    show_values: shared.ShowValuesOption = False,
    as_json: figures.JsonOption = False,
    format: Annotated[
        str | None,
        typer.Option(help="jsonl, brat, i2b2 or conll, where the file does not show it.", metavar="NAME"),
    ] = None,
    optional: Annotated[
        list[str] | None,
        typer.Option(help="A label whose spans may be hidden or kept. Repeatable.", metavar="LABEL"),
    ] = None,
    judge: Annotated[
        str | None,
        typer.Option(
            help="What the labels cover, for precision: all identifiers, only names, or none if they are partial.",
            metavar="all|names|none",
        ),
    ] = None,
    **flags: Any,
) -> None:
    """Measure recall, precision and damage on labelled documents."""
    from anonymizer.engine.names import NameScanner, printable
    from anonymizer.measure import evaluate as scoring
    from anonymizer.measure.gold import JUDGES, read_gold
    from anonymizer.measure.min_recall import parse_minimums, shortfalls

    minimums = parse_minimums(min_recall or [])
    check_choice("--judge", judge, JUDGES)
    pipeline = shared.pipeline_from(**flags)
    shown = printable if show_values else NameScanner(pipeline).shown
    documents = read_gold(gold, shown, format=format, encoding=pipeline.policy.encoding, allow_overlaps=True)
    result = scoring.evaluate(
        pipeline, documents, optional={*map(canonical_label, optional or [])}, judge=judge
    )
    recalls = {label: scores.recall for label, scores in result.by_label.items()}
    failures = shortfalls(minimums, result.overall.recall, recalls)
    misses = [_described(miss, show_values) for miss in result.misses] if show_misses else None
    for warning in result.warnings:
        say(f"warning: {warning}")
    if as_json:
        _print_json(result, misses)
    else:
        _print_text(result, misses)
    raise typer.Exit(figures.gate_status(failures))


def _described(miss: "Miss", show_values: bool) -> dict[str, Any]:
    span = miss.span
    return {
        "source": miss.document.source,
        "line": span.line,
        "start": span.start,
        "end": span.end,
        "label": span.label,
        "partly_hidden": miss.partly_hidden,
    } | ({"text": miss.document.text[span.start : span.end]} if show_values else {})


def _in_order(result: "Evaluation") -> list[tuple[str, "Scores"]]:
    return sorted(result.by_label.items(), key=lambda entry: (-entry[1].recall.trials, entry[0]))


def _print_json(result: "Evaluation", misses: list[dict[str, Any]] | None) -> None:
    def described(scores: "Scores") -> dict[str, Any]:
        return {
            "mentions": scores.recall.trials,
            "missed": scores.recall.trials - scores.recall.hits,
            "hidden_words": scores.precision.trials,
            "recall": scores.recall.estimate(),
            "precision": scores.precision.estimate(),
            "strict_f1": scores.strict_f1(),
        }

    report = {
        "format_version": figures.FORMAT_VERSION,
        "documents": result.documents,
        "overall": described(result.overall),
        "damage": {
            "words": result.damage.trials,
            "wrongly_hidden": result.damage.hits,
            "share": result.damage.estimate(),
            "documents": result.documents_damaged,
        },
        "labels": {label: described(scores) for label, scores in _in_order(result)},
        "warnings": result.warnings,
    }
    print(json.dumps(report if misses is None else report | {"misses": misses}, indent=2, default=asdict))


def _print_text(result: "Evaluation", misses: list[dict[str, Any]] | None) -> None:
    from anonymizer.engine.names import printable

    for miss in misses or []:
        value = f": {printable(miss['text'])}" if "text" in miss else ""
        state = "partly hidden" if miss["partly_hidden"] else "missed"
        print(
            f"{miss['source']}:{miss['line']}: {miss['label']} {miss['start']}-{miss['end']} {state}{value}"
        )
    if misses:
        print()
    print(f"{plural(result.documents, 'document')}\n")
    rows: list[list[str | int]] = [["label", "mentions", "missed", "recall", "precision", "strict F1"]]
    for label, scores in [*_in_order(result), ("all", result.overall)]:
        recall = scores.recall
        estimates = recall.estimate(), scores.precision.estimate(), scores.strict_f1()
        rows.append(
            [label, recall.trials, recall.trials - recall.hits, *map(figures.with_interval, estimates)]
        )
    figures.print_table(rows)
    if damage := result.damage.estimate():
        print(
            f"\ndamage: {10_000 * damage.value:,.1f} [{10_000 * damage.low:,.1f}-{10_000 * damage.high:,.1f}] "
            f"words in 10,000, in {plural(result.documents_damaged, 'document')}"
        )
    print(_LEGEND)
