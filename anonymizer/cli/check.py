"""`anonymizer check`."""

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from anonymizer.cli import options as shared
from anonymizer.cli.messages import plural, say
from anonymizer.cli.waiting import hint_at_waiting
from anonymizer.core.errors import AnonymizerError
from anonymizer.policy.settings import check_choice

if TYPE_CHECKING:
    from anonymizer.check.issues import Verdict

EXAMPLES = """Examples:

anonymizer check released/ --exclude '*.png'

anonymizer check released/ --manifest audit.json --key-file ci.key --output-format sarif

anonymizer check --git --policy secrets --inline-allow

anonymizer check visits.csv --quasi zip,age,sex --min-k 5
"""
_FORMATS = ("text", "json", "sarif", "junit", "github")
_EXCUSES, _TABLES = "What to excuse", "Tables"


@shared.policy_flags(
    *shared.FINDING, *shared.READING, *shared.REPOSITORY, without=("on_error", "line_buffered")
)
def check(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Files or folders, or - for standard input. With --git, the present folder by default.",
            metavar="PATH",
            show_default=False,
            readable=False,
        ),
    ] = None,
    output_format: Annotated[
        str,
        typer.Option(help=f"{', '.join(_FORMATS)}.", metavar="NAME", autocompletion=lambda: list(_FORMATS)),
    ] = "text",
    show_values: shared.ShowValuesOption = False,
    key_file: shared.KeyFileOption = None,
    manifest: Annotated[
        Path | None,
        typer.Option(
            help="The JSON report of the run. Excuses its replacements, and fails on any change since.",
            metavar="FILE",
            rich_help_panel=_EXCUSES,
        ),
    ] = None,
    baseline: Annotated[
        Path | None,
        typer.Option(
            help="Findings that were reviewed and accepted.", metavar="FILE", rich_help_panel=_EXCUSES
        ),
    ] = None,
    update_baseline: Annotated[
        bool,
        typer.Option(
            "--update-baseline", help="Accept every finding in these paths.", rich_help_panel=_EXCUSES
        ),
    ] = False,
    quasi: Annotated[
        list[str] | None,
        typer.Option(
            help="The columns that an outsider could know.", metavar="COL,COL", rich_help_panel=_TABLES
        ),
    ] = None,
    min_k: Annotated[
        int | None,
        typer.Option(help="How many people must share those values.", metavar="K", rich_help_panel=_TABLES),
    ] = None,
    sensitive: Annotated[
        str | None,
        typer.Option(help="The column that must not be given away.", metavar="COL", rich_help_panel=_TABLES),
    ] = None,
    min_l: Annotated[
        int | None,
        typer.Option(
            help="How many distinct values of it such rows need.", metavar="L", rich_help_panel=_TABLES
        ),
    ] = None,
    max_t: Annotated[
        float | None,
        typer.Option(
            help="How far their values of it may lie from the table's, from 0 to 1.",
            metavar="T",
            rich_help_panel=_TABLES,
        ),
    ] = None,
    **flags: Any,
) -> None:
    """Gate a release: exit 0 if nothing is found, 1 on findings, 2 if anything went unscanned."""
    check_choice("--output-format", output_format, _FORMATS)
    from anonymizer.check.output_formats import REPORTERS
    from anonymizer.cli.progress_bar import above_the_bar, progress_bar

    anonymizer = shared.anonymizer_from(key_file, max_t=max_t, **flags)
    if paths:
        hint_at_waiting(paths)
    elif not anonymizer.policy.git and anonymizer.policy.git_diff is None:
        raise AnonymizerError("nothing to check; name a PATH, give - for standard input, or add --git")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with progress_bar(shown=True, in_logs=True) as watch:
            verdict = anonymizer.check(
                paths or [],
                manifest=manifest,
                baseline=baseline,
                update_baseline=update_baseline,
                quasi=[name for names in quasi or () for name in names.split(",")],
                min_k=min_k,
                sensitive=sensitive,
                min_l=min_l,
                show_values=show_values,
                reporter=REPORTERS[output_format](above_the_bar(sys.stdout)),
                watch=watch,
            )
    except SystemExit:
        # A library's own exit status must not pass for a verdict.
        raise AnonymizerError("a library ended the scan early; please report the command") from None
    sys.stdout.flush()
    if manifest and verdict.release_digest:
        say(f"SHA-256 of the release: {verdict.release_digest}")
    _summarize(verdict, update_baseline)
    raise typer.Exit(verdict.status)


def _summarize(verdict: "Verdict", updated_baseline: bool) -> None:
    from anonymizer.check.issues import BLIND_SPOTS

    for warning in verdict.warnings:
        say(f"warning: {warning}")
    for path, reason in verdict.errors:
        say(
            f"error: {reason}"
            if path is None
            else f"error: {'standard input' if path == '-' else path}: {reason}"
        )
    if not verdict.scanned and not verdict.findings:
        if verdict.ok:
            say("Passed: no file has changed.")
        return
    counts = ", ".join(f"{label} {count:,}" for label, count in verdict.findings.most_common())
    parts = [
        f"{plural(verdict.scanned, 'file')} scanned",
        plural(verdict.findings.total(), "finding") + (f" ({counts})" if counts else ""),
    ]
    if verdict.excused:
        parts.append(f"{verdict.excused:,} excused by the manifest")
    if verdict.boilerplate:
        parts.append(f"{verdict.boilerplate:,} passed over as boilerplate")
    if verdict.allowed_lines:
        parts.append(f"{plural(verdict.allowed_lines, 'line')} accepted by anonymizer:allow")
    if updated_baseline and not verdict.errors:
        parts.append(f"baseline written, accepting {verdict.accepted:,}")
    elif verdict.accepted and not updated_baseline:
        parts.append(f"{verdict.accepted:,} accepted by the baseline")
    if verdict.errors:
        parts.append(plural(len(verdict.errors), "error"))
    say(f"{('Passed', 'Failed', 'Incomplete')[verdict.status]}: {'; '.join(parts)}.")
    if verdict.status == 0:
        say(BLIND_SPOTS)
