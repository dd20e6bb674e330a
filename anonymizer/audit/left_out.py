"""The part of the HTML report on all that is missing from the release, or is in it unread."""

import re
from collections import defaultdict
from collections.abc import Sequence
from html import escape
from typing import Any

from anonymizer.audit.markup import bullets, capped, counted, folded, section
from anonymizer.engine.outcome import FileOutcome, Summary

_MOST_REASONS, _OPEN_UP_TO = 50, 5
_PLACE = re.compile(r"\b(?:line|row|record|page|message) [\d,]+(?:, column \d+| \(line \d+\))?: ")
_LOSS = re.compile(r"\b(?:removed|left out|dropped|painted over|turned into nulls|only the first frame)\b")
_NUMBERS = (
    '<p class="quiet">Whoever holds the input can look a number up: '
    "<code>anonymizer audit --number N INPUT</code>.</p>"
)


def notes(report: dict[str, Any], summary: Summary, *, losses: bool) -> list[str]:
    """The warnings and events that tell of something taken out of a file, or else all the others."""
    lines = [*report["warnings"], *(f"{event}: {count:,}" for event, count in summary.events.items())]
    return [line for line in lines if bool(_LOSS.search(line)) == losses]


def left_out(report: dict[str, Any], summary: Summary) -> str:
    losses = notes(report, summary, losses=True)
    if (done := report.get("generalization")) and done["dropped_rows"]:
        losses.append(f"rows that no generalization could hide: {done['dropped_rows']:,} of {done['rows']:,}")
    files = {
        "Excluded by the operator": _excluded(report.get("input")),
        "Files that failed and were left out": _by_reason(summary.failed),
        "Files with records left out": _by_reason(summary.incomplete),
        "Skipped": _by_reason(summary.skipped),
    }
    within = {
        "Taken out of files": bullets(capped(losses)) if losses else "",
        "Columns that were dropped": _columns(summary, "dropped"),
        "Copied unscanned, with whatever they hold": _columns(summary, "unscanned"),
    }
    parts = [f"<h3>{title}</h3>{content}" for title, content in (files | within).items() if content]
    if "input" not in report:
        parts.append("<p>This report is from an earlier release, which did not record excluded files.</p>")
    elif any(files.values()) and report["input"]:
        parts.append(_NUMBERS)
    return section("Excluded, dropped or not scanned", *parts or ["<p>Nothing.</p>"])


def _excluded(inventory: dict[str, Any] | None) -> str:
    if not inventory or not (total := inventory["excluded"]):
        return ""
    kinds = ", ".join(f"{kind} ({count:,})" for kind, count in inventory["excluded_by_extension"].items())
    numbers = [f"#{number}" for number in inventory["excluded_numbers"]]
    more = f" and {total - len(numbers):,} more" * (total > len(numbers))
    title = f"<b>{total:,} of {counted(inventory['paths'], 'path')}:</b> {escape(kinds)}"
    return folded(title, f"<p>{escape(', '.join(numbers))}{more}</p>", is_open=total <= _OPEN_UP_TO)


def _by_reason(outcomes: Sequence[FileOutcome]) -> str:
    """Cut off, so that the page stays short whatever the size of the run."""
    by_reason = defaultdict(list)
    for outcome in outcomes:
        reason, name = _PLACE.sub("", outcome.reason or ""), outcome.source
        if outcome.status == "done":
            name += f" ({counted(outcome.dropped_records, 'record')})"
        by_reason[reason].append(name)
    groups = sorted(by_reason.items(), key=lambda group: -len(group[1]))
    parts = [
        folded(
            f"<b>{counted(len(names), 'path')}:</b> {escape(reason)}",
            bullets(capped(names)),
            is_open=len(names) <= _OPEN_UP_TO,
        )
        for reason, names in groups[:_MOST_REASONS]
    ]
    if others := sum(len(names) for _, names in groups[_MOST_REASONS:]):
        parts.append(f"<p>And {others:,} more for other reasons. The JSON report lists them all.</p>")
    return "".join(parts)


def _columns(summary: Summary, word: str) -> str:
    by_table = {
        table.title: [
            column.name
            for column in table.columns
            if word in column.treatment or (word == "unscanned" and not column.scanned)
        ]
        for table in summary.tables
    } or {"All files": [name for name, treatment in summary.fields.items() if word in treatment]}
    lines = [f"{table}: {', '.join(capped(names))}" for table, names in by_table.items() if names]
    return bullets(capped(lines)) if lines else ""
