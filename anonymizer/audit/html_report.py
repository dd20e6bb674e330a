"""The HTML report: one page for a privacy officer, with counts and no positions. It has no scripts or links."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib.resources import files
from typing import Any

from anonymizer.engine.outcome import FileOutcome, Summary
from anonymizer.policy.actions import action_named

_MOST_REASONS, _MOST_NAMES, _OPEN_UP_TO = 50, 200, 5
_PLACE = re.compile(r"\b(?:line|row|record|page|message) [\d,]+(?:, column \d+| \(line \d+\))?: ")
_KINDS = {
    "PERSON": "Names of people",
    "USERNAME": "User names",
    "ADDRESS": "Addresses and postcodes",
    "LOCATION": "Cities and other places",
    "ORGANIZATION": "Organizations",
    "DATE_TIME": "Dates",
    "AGE": "Ages over 89",
    "PHONE_NUMBER": "Phone numbers",
    "EMAIL_ADDRESS": "Email addresses",
    "URL": "Web addresses",
    "IP_ADDRESS": "IP addresses",
    "MAC_ADDRESS": "Device addresses",
    "SECRET": "Passwords and keys",
    "US_SSN": "Social Security numbers",
    "CREDIT_CARD": "Card numbers",
    "IBAN_CODE": "Bank accounts",
    "MEDICAL_RECORD": "Medical record numbers",
    "ID": "Other numbers and codes",
    "YEAR": "Bare years",
    "AGE_UNDER_90": "Ages under 90",
    "REGION": "Countries and states",
    "NRP": "Nationalities, ethnic and religious groups",
    "PROFESSION": "Professions",
}
_LIMITS = (
    "<b>Some identifiers are missed.</b> Detection is statistical. These counts say what was found, and nothing "
    "about what was not. Read a sample of the output, and estimate the miss rate with <code>anonymizer canary</code>.",
    "<b>Context can identify.</b> A rare illness, an event or a style of writing can point to a person "
    "with every name gone.",
    "<b>Tables can be linked.</b> A few harmless columns together can single out a row. "
    "<code>anonymizer check --quasi</code> measures that.",
    "<b>A key can undo pseudonyms.</b> Whoever holds the key or a vault can confirm or reverse fakes and codes.",
    "<b>This is no legal finding.</b> Whether the data may be released is for the reviewer to decide.",
)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _section(title: str, *parts: str) -> str:
    return f"<section><h2>{title}</h2>\n{''.join(parts)}</section>\n"


def _list(items: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in items)}</ul>\n"


def _capped(items: Sequence[str]) -> list[str]:
    return [*items[:_MOST_NAMES], *[f"and {len(items) - _MOST_NAMES:,} more"] * (len(items) > _MOST_NAMES)]


def _facts(rows: Mapping[str, str | None]) -> str:
    return f"<dl>{''.join(f'<dt>{term}</dt><dd>{escape(v)}</dd>' for term, v in rows.items() if v)}</dl>\n"


def _overview(summary: Summary) -> str:
    tiles = {
        "Files written": summary.done,
        "Identifiers replaced": summary.counts.total(),
        "Files that failed": len(summary.failed),
        "Paths skipped": len(summary.skipped),
    }
    if not summary.ok:
        dropped = sum(outcome.dropped_records for outcome in summary.incomplete)
        lost = [_count(n, noun) for n, noun in ((len(summary.failed), "file"), (dropped, "record")) if n]
        lack = f"The output lacks {' and '.join(lost)} that could not be handled."
        state = f'<p class="state bad"><b>Incomplete.</b> {lack}</p>'
    elif summary.done:
        state = (
            '<p class="state"><b>Finished.</b> No file failed. Identifiers may still have been missed.</p>'
        )
    else:
        state = '<p class="state bad"><b>Nothing was written.</b> The input held no files.</p>'
    cells = "".join(f"<div>{caption}<b>{number:,}</b></div>" for caption, number in tiles.items())
    return f'{state}<div class="tiles">{cells}</div>\n'


def _what_ran(report: dict[str, Any]) -> str:
    policy = report["policy"]
    kept = [_KINDS.get(label, label) for label, action in policy["actions"].items() if action == "keep"]
    additions = {
        "list of values always hidden": policy["known_lists"],
        "list of values never hidden": policy["allow_lists"],
        "custom pattern": policy["custom_patterns"],
        "recognizer file": policy["recognizer_files"],
    }
    thresholds = [str(policy["threshold"] or "each detector's own")]
    thresholds += [f"{label} {score}" for label, score in policy["label_thresholds"].items()]
    rows = {
        "Policy": policy["name"],
        "Identifiers are": action_named(policy["mode"]).wording,
        "Left in on purpose": "; ".join(kept + ["Timestamps"] * policy["keep_timestamps"]) or "no kind",
        "Detectors": ", ".join(["rules", *(f"the model {name}" for name in report["models"])]),
        "Least score": "; ".join(thresholds),
        "Additions": "; ".join(f"{what} ({count})" for what, count in additions.items() if count),
        "Formats": ", ".join(f"{name} ({count:,})" for name, count in report["formats"].most_common()),
        "Languages": ", ".join(
            f"{code} ({_count(length, 'character')})" for code, length in report["languages"].most_common()
        ),
        "Key": "supplied by the user" if report["manifest"] else "none supplied",
    }
    return _section("What ran", _facts(rows))


def _chart(summary: Summary, actions: dict[str, str]) -> str:
    if not summary.counts:
        return _section("What was found", "<p>No identifier was found.</p>")
    most, rows = max(summary.counts.values()), []
    for label, count in summary.counts.most_common():
        action = actions.get(label, "")
        rows.append(
            f'<tr><th scope="row">{escape(_KINDS.get(label, label))}<small>{escape(label)}</small></th>'
            f'<td class="number">{count:,}</td><td class="bar"><span style="width:{count / most:.1%}"></span></td>'
            f"<td>{escape(action_named(action).wording)}</td></tr>\n"
        )
    head = '<thead><tr><th>Kind</th><th class="number">Mentions</th><td></td><th>By policy</th></tr></thead>'
    return _section("What was found", f"<table>{head}<tbody>\n{''.join(rows)}</tbody></table>")


def _problems(title: str, outcomes: Sequence[FileOutcome]) -> str:
    """Grouped by reason, and cut off, so that the page stays short whatever the size of the run."""
    if not outcomes:
        return ""
    by_reason = defaultdict(list)
    for outcome in outcomes:
        dropped = f" ({_count(outcome.dropped_records, 'record')})" if outcome.status == "done" else ""
        by_reason[_PLACE.sub("", outcome.reason or "")].append(outcome.source + dropped)
    groups = sorted(by_reason.items(), key=lambda group: -len(group[1]))
    parts = [
        f"<details{' open' * (len(names) <= _OPEN_UP_TO)}><summary><b>{_count(len(names), 'path')}:</b> "
        f"{escape(reason)}</summary>{_list(_capped(names))}</details>\n"
        for reason, names in groups[:_MOST_REASONS]
    ]
    if others := sum(len(names) for _, names in groups[_MOST_REASONS:]):
        parts.append(f"<p>And {others:,} more for other reasons. The JSON report lists them all.</p>")
    return _section(title, *parts)


def _fields(summary: Summary) -> str:
    by_treatment = defaultdict(list)
    for name, treatment in summary.fields.items():
        by_treatment[treatment].append(name)
    rows = {escape(how): ", ".join(_capped(names)) for how, names in by_treatment.items()}
    note = "<p>An unscanned field was copied as it was, with whatever it holds.</p>" * any(
        "unscanned" in how for how in rows
    )
    return _section("Columns and fields", _facts(rows), note) if rows else ""


def _noise(noise: dict[str, Any] | None) -> str:
    if noise is None:
        return _section(
            "Noise", "<p>None was added. Apart from the replacements, the wording is as it was.</p>"
        )
    bound = noise["composed_bound"]
    rows = {
        "Mechanism": f"{noise['mechanism']}, with epsilon {noise['epsilon']} for {noise['unit']}",
        "Longest document": f"{_count(bound['longest_document_words'], 'word')}, for a total epsilon of at most "
        f"{bound['epsilon_per_document_at_most']:,}. Lower is stronger, and a total above about 10 promises little.",
        "Not noised, by choice": "; ".join(noise["disclosed"]),
        "Still visible": "; ".join(noise["exposed"]),
    }
    return _section("Noise", f"<p>{escape(noise['plain_words'])}</p>", _facts(rows))


def render_page(report: dict[str, Any], summary: Summary) -> str:
    """`report` is the JSON report without its files."""
    notes = [*report["warnings"], *(f"{event}: {count:,}" for event, count in summary.events.items())]
    created = report["created"].replace("T", " ").replace("+00:00", " UTC")
    body = [
        f'<h1>De-identification report</h1><p class="quiet">anonymizer {escape(report["tool"]["version"])}, '
        f"{created}. This page holds counts, and no text or positions from the data. "
        "Identifiers found in file and field names are replaced by their kind.</p>\n",
        _overview(summary),
        _what_ran(report),
        _chart(summary, report["policy"]["actions"]),
        _problems("Files that failed and were left out", summary.failed),
        _problems("Files with records left out", summary.incomplete),
        _problems("Skipped", summary.skipped),
        _fields(summary),
        _section("Warnings and notes", _list(_capped(notes)) if notes else "<p>None.</p>"),
        _noise(report["noise"]),
        _section("What this tool cannot promise", f"<ul>{''.join(f'<li>{x}</li>' for x in _LIMITS)}</ul>"),
        _section("Review", '<div class="sign"><div>Reviewer</div><div>Date</div><div>Signature</div></div>'),
    ]
    frame = files("anonymizer.audit").joinpath("html_report.html").read_text("utf-8")
    return frame.replace("<!-- body -->", "".join(body))
