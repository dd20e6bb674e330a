"""`anonymizer canary`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from anonymizer.cli import figures
from anonymizer.cli import options as shared
from anonymizer.cli.messages import plural, show_problems
from anonymizer.core.errors import AnonymizerError

if TYPE_CHECKING:
    from anonymizer.measure.canary import CanaryResult
    from anonymizer.measure.shares import Share

EXAMPLES = """Examples:

anonymizer canary notes/

anonymizer canary tickets.jsonl --field body --min-recall 0.9 --min-recall PERSON=0.95
"""
_CAVEAT = (
    "Brackets hold 95% intervals, which cover chance alone. Planted identifiers tend to be easier than real\n"
    "ones, so true recall can be several points lower. To know it, label a sample: see `detect --review`."
)


@shared.policy_flags(
    *shared.FINDING,
    *shared.READING,
    without=("keep_person", "by_subject", "subjects", "include", "exclude", "jobs", "line_buffered"),
)
def canary(
    paths: Annotated[
        list[Path],
        typer.Argument(
            help="Your original files or folders, or - for standard input.", metavar="PATH", readable=False
        ),
    ],
    min_recall: figures.MinRecallOption = None,
    count: Annotated[
        int, typer.Option(min=100, max=100_000, help="How many identifiers to plant.", metavar="N")
    ] = 1000,
    seed: Annotated[
        int, typer.Option(help="Another seed gives another sample and other plants.", metavar="N")
    ] = 0,
    show_misses: Annotated[
        bool,
        typer.Option(
            "--show-misses", help="List the planted identifiers that were missed. All are invented."
        ),
    ] = False,
    show_values: shared.ShowValuesOption = False,
    as_json: figures.JsonOption = False,
    **flags: Any,
) -> None:
    """Estimate how much is missed in your own data, without labels. Changes no file."""
    from anonymizer.audit.release import input_stamp
    from anonymizer.measure.canary import run_canary
    from anonymizer.measure.min_recall import parse_minimums, shortfalls

    minimums = parse_minimums(min_recall or [])
    pipeline = shared.pipeline_from(**flags)
    result = run_canary(pipeline, paths, count=count, seed=seed, show_values=show_values)
    show_problems(result.summary)
    if not result.passages:
        if result.summary.ok:
            raise AnonymizerError("there is no scanned text to plant in; check the paths and --field")
        raise typer.Exit(2)
    failures = shortfalls(minimums, result.overall, result.by_label)
    if as_json:
        _print_json(result, seed, show_misses, input_stamp(paths, pipeline.policy))
    else:
        _print_text(result, show_misses)
    status = figures.gate_status(failures)
    raise typer.Exit(status if result.summary.ok else 2)


def _in_order(result: "CanaryResult") -> list[tuple[str, "Share"]]:
    return sorted(result.by_label.items(), key=lambda entry: (-entry[1].trials, entry[0]))


def _print_json(result: "CanaryResult", seed: int, show_misses: bool, stamp: str | None) -> None:
    def described(share: "Share") -> dict[str, Any]:
        return {"planted": share.trials, "missed": share.trials - share.hits, "caught": share.estimate()}

    report = {
        "format_version": figures.FORMAT_VERSION,
        "seed": seed,
        "input_stamp": stamp,
        "complete": result.summary.ok,
        "passages": {"used": result.passages, "available": result.available},
        "overall": described(result.overall),
        "damage": {
            "planted": result.damage.trials,
            "damaged": result.damage.hits,
            "share": result.damage.estimate(),
        },
        "labels": {label: described(share) for label, share in _in_order(result)},
        "origins": {origin: described(share) for origin, share in sorted(result.by_origin.items())},
        "origin_gap": result.origin_gap,
        "warnings": result.summary.warnings,
    }
    print(json.dumps(report | {"misses": result.misses} if show_misses else report, indent=2, default=asdict))


def _print_text(result: "CanaryResult", show_misses: bool) -> None:
    if show_misses and result.misses:
        for plant in sorted(result.misses, key=lambda plant: plant.label):
            wording = plant.wording or "{} in place of a name in your text"
            print(f"missed {plant.label}: {wording.replace('{}', f'<{plant.value}>')}")
        print()
    print(
        f"{plural(result.overall.trials, 'identifier')} planted in {result.passages:,} of "
        f"{plural(result.available, 'passage')} from {plural(result.summary.done, 'file')}\n"
    )
    rows: list[list[str | int]] = [["label", "planted", "missed", "caught"]]
    for label, share in [*_in_order(result), ("all", result.overall)]:
        rows.append([label, share.trials, share.trials - share.hits, figures.with_interval(share.estimate())])
    figures.print_table(rows)
    if result.origin_gap is not None:
        rows = [["origin of the name", "planted", "missed", "caught"]]
        for origin, share in sorted(result.by_origin.items()):
            rows.append(
                [origin, share.trials, share.trials - share.hits, figures.with_interval(share.estimate())]
            )
        print()
        figures.print_table(rows)
        print(
            f"gap between origins: {result.origin_gap:.3f}; where intervals overlap, raise --count to be sure"
        )
    print(
        f"\ndamage: {result.damage.hits} of {result.damage.trials} harmless look-alikes, such as lab values and "
        f"drug names, lost a word: {figures.with_interval(result.damage.estimate())}\n\n{_CAVEAT}"
    )
