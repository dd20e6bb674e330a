"""What commands say on stderr. Names from files are printed as plain text, never as markup."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from anonymizer.engine.outcome import Summary

_MOST_FILES = 10


def say(message: str) -> None:
    print(message, file=sys.stderr)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def show_problems(summary: "Summary") -> None:
    """For a command that rewrites nothing."""
    from anonymizer.cli.columns import show_lines

    show_lines(summary.tables, rewritten=False)
    show_notes(summary)
    show_errors(summary)


def show_notes(summary: "Summary") -> None:
    from anonymizer.engine.names import printable

    for warning in summary.warnings:
        say(f"warning: {warning}")
    for event, count in summary.events.items():
        say(f"note: {event}: {count:,}")
    if done := summary.generalization:
        losses = ", ".join(f"{name} {loss:.3f}" for name, loss in done.loss_by_column.items())
        say(
            f"note: {plural(done.rows - done.dropped_rows, 'row')} in {plural(done.groups, 'group')}, counting "
            f"{'people' if done.counts_people else 'each row as a person'}; {plural(done.dropped_rows, 'row')} dropped"
        )
        say(f"note: information lost (normalized certainty penalty): {done.loss:.3f} ({losses})")
    most = sorted(summary.dates_without_subject.items(), key=lambda item: -item[1])[:_MOST_FILES]
    for name, count in most:
        say(f"note: {plural(count, 'date')} without a subject in {printable(name)}")
    if more := len(summary.dates_without_subject) - len(most):
        say(f"note: dates without a subject in {plural(more, 'more file')}; the JSON report lists them")
    for outcome in summary.skipped:
        say(f"skipped: {outcome.source}: {outcome.reason}")


def show_errors(summary: "Summary") -> None:
    for outcome in summary.incomplete:
        dropped = plural(outcome.dropped_records, "member" if outcome.format in ("zip", "tar") else "record")
        say(f"error: {outcome.source}: {dropped} dropped; first, {outcome.reason}")
    for outcome in summary.failed:
        say(f"error: {'standard input' if outcome.source == '-' else outcome.source}: {outcome.reason}")
    for name in summary.stale:
        say(f"stale: {name}")
    if summary.stale:
        say(
            f"error: the output folder holds {plural(len(summary.stale), 'stale file')}, not from this run; "
            "remove them before a release (--show-values gives their true names)"
        )


def show_totals(summary: "Summary", *, dry_run: bool = False) -> None:
    counts = ", ".join(f"{label} {count:,}" for label, count in summary.counts.most_common())
    failed = f", {len(summary.failed):,} failed and left out" if summary.failed else ""
    resumed = f" ({summary.resumed:,} kept from the earlier run)" if summary.resumed else ""
    say(
        f"{plural(summary.done, 'file')} done{resumed}{failed}; {plural(summary.counts.total(), 'identifier')} replaced"
        + (f" ({counts})" if counts else "")
        + ("; a dry run, so no output was written" if dry_run else "")
    )
