"""The HTML report: one page for a privacy officer, with counts and no positions. It has no scripts or links."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from html import escape
from importlib.resources import files
from typing import Any

from anonymizer.audit.left_out import left_out, notes
from anonymizer.audit.markup import bullets, capped, counted, facts, folded, grid, section
from anonymizer.audit.results import COMMANDS, Result
from anonymizer.audit.safe_harbor import safe_harbor
from anonymizer.engine.decisions import REJECTED, UNREVIEWED
from anonymizer.engine.outcome import Summary
from anonymizer.engine.tally import MOST_COLUMNS, ColumnSummary
from anonymizer.policy.actions import action_named

_MOST_TABLES, _OPEN_TABLES, _MOST_ROWS = 100, 5, 60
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
    "about what was not. Read a sample of the output.",
    "<b>Context can identify.</b> A rare illness, an event or a style of writing can point to a person "
    "with every name gone.",
    "<b>Tables can be linked.</b> A few harmless columns together can single out a row.",
    "<b>A key can undo pseudonyms.</b> Whoever holds the key or a vault can confirm or reverse fakes and codes.",
    "<b>This is no legal finding.</b> Whether the data may be released is for the reviewer to decide.",
)


def _release(report: dict[str, Any]) -> str:
    release = report.get("release", {})
    rows = {
        name.capitalize(): release.get(name) or "not stated" for name in ("title", "purpose", "recipient")
    }
    return facts(rows | {"SHA-256 of the release": release.get("digest") or "not recorded"})


def _overview(report: dict[str, Any], summary: Summary, results: Mapping[str, Result]) -> str:
    excluded = (report.get("input") or {}).get("excluded", 0)
    tiles = {
        "Files written": summary.done,
        "Identifiers replaced": summary.counts.total(),
        "Files that failed": len(summary.failed),
        "Excluded or skipped" if "input" in report else "Skipped": excluded + len(summary.skipped),
    }
    problems = {}
    if not summary.ok:
        dropped = sum(outcome.dropped_records for outcome in summary.incomplete)
        lost = [counted(n, noun) for n, noun in ((len(summary.failed), "file"), (dropped, "record")) if n]
        problems["Incomplete."] = f"The output lacks {' and '.join(lost)} that could not be handled."
    elif not summary.done:
        problems["Nothing was written."] = "The input held no file to release."
    if stale := report["totals"].get("stale"):
        problems["Other files."] = f"The output folder also holds {counted(stale, 'file')} not covered here."
    if "check" in results and not results["check"].passed:
        problems["The check did not pass."] = "Its result is given below."
    states = "".join(f'<p class="state bad"><b>{what}</b> {why}</p>' for what, why in problems.items())
    finished = '<p class="state"><b>Finished.</b> No file failed. Identifiers may still have been missed.</p>'
    cells = "".join(f"<div>{caption}<b>{number:,}</b></div>" for caption, number in tiles.items())
    return f'{states or finished}<div class="tiles">{cells}</div>\n'


def _people(report: dict[str, Any], summary: Summary) -> str:
    if not (people := report.get("people")):
        return ""
    if people["count"] is None:
        number = "not known, as the run was resumed without a key, or from an earlier release"
    elif people["count"]:
        number = f"{'about ' * people['is_estimate']}{people['count']:,}, as the subjects of records"
    else:
        number = "not known, as no record had a subject"
    moved = "No date was shifted."
    if shifts := report["shifts"]:
        drawn = "Those that were drawn are" if shifts["from_map"] else "All are"
        moved = (
            f"Between {shifts['most_days']:,} days back and {shifts['most_days']:,} days ahead, and never 0. "
            + "Some come from the map of people. " * shifts["from_map"]
            + f"{drawn} whole weeks. " * shifts["whole_weeks"]
            + "These are bounds; the shifts themselves are secret."
        )
    rows = {
        "People": number,
        "Records without a subject": f"{people['records_without_subject']:,} of {people['records']:,}",
        "Date shifts": moved,
    }
    if unowned := summary.dates_without_subject:
        rows["Dates without a subject"] = f"{sum(unowned.values()):,}, in {counted(len(unowned), 'file')}"
    return section("People and dates", facts(rows))


def _results(results: Mapping[str, Result]) -> str:
    rows = {
        f"{what} ({name})": results[name].text if name in results else "No result was handed in."
        for name, what in COMMANDS.items()
    }
    return section("Tests of this release", facts(rows))


def _done(actions: Mapping[str, int], label: str) -> str:
    return "; ".join(
        ("shifted" if (action, label) == ("surrogate", "DATE_TIME") else action_named(action).wording)
        + f" ({count:,})" * (len(actions) > 1)
        for action, count in Counter(actions).most_common()
    )


def _chart(report: dict[str, Any], summary: Summary) -> str:
    if not summary.counts:
        return section("What was found", "<p>No identifier was found.</p>")
    most, rows = max(summary.counts.values()), []
    for label, count in summary.counts.most_common():
        taken = report.get("actions", {}).get(label) or {report["policy"]["actions"].get(label, ""): count}
        rows.append(
            f'<tr><th scope="row">{escape(_KINDS.get(label, label))}<small>{escape(label)}</small></th>'
            f'<td class="number">{count:,}</td><td class="bar"><span style="width:{count / most:.1%}"></span></td>'
            f"<td>{escape(_done(taken, label))}</td></tr>\n"
        )
    head = '<tr><th>Kind</th><th class="number">Mentions</th><td class="bar"></td><th>What was done</th></tr>'
    return section("What was found", f"<table><thead>{head}</thead><tbody>\n{''.join(rows)}</tbody></table>")


def _treatment(column: ColumnSummary, actions: Mapping[str, int]) -> str:
    verb, _, label = column.treatment.rpartition(" as ")
    if verb not in ("hidden", "kept"):
        label = ""
    kind = _KINDS.get(label, label)
    if not actions or column.treatment == "dropped":
        return f"{kind}: {'kept' if verb == 'kept' else 'none found'}" if kind else column.treatment
    return (f"{kind}: " if verb == "hidden" else f"{column.treatment}; what was found: ") + _done(
        actions, label
    )


def _columns(columns: Sequence[ColumnSummary]) -> str:
    if len(columns) <= _MOST_ROWS:
        rows = [(c.name, _treatment(c, c.actions), c.cells, c.changed) for c in columns]
        return grid(("Column", "What was done", "Cells", "Changed"), rows)
    # A standard's messages have hundreds of fields, so those that were treated alike are given together.
    alike = defaultdict(list)
    for column in columns:
        alike[column.treatment].append(column)
    return "".join(
        f"<p>{escape(_treatment(own[0], sum((Counter(c.actions) for c in own), Counter())))}. "
        f"Changed: {sum(c.changed for c in own):,} of {counted(sum(c.cells for c in own), 'cell')}."
        f'<small class="names">{escape(", ".join(c.name for c in own))}</small></p>\n'
        for own in alike.values()
    )


def _tables(summary: Summary) -> str:
    tables, parts = summary.tables, []
    for table in tables[:_MOST_TABLES]:
        columns = [column for column in table.columns if column.cells or column.holds or not column.scanned]
        title = f"<b>{escape(table.title)}</b>: {counted(len(columns), 'column')}"
        title += ". It may have more, which are not listed" * (len(table.columns) >= MOST_COLUMNS)
        parts.append(folded(title, _columns(columns), is_open=len(tables) <= _OPEN_TABLES))
    if len(tables) > _MOST_TABLES:
        parts.append(f"<p>And {counted(len(tables) - _MOST_TABLES, 'more table')}, in the JSON report.</p>")
    if not tables and summary.fields:  # All that a report of the first release has.
        parts.append(grid(("Column", "What was done"), list(summary.fields.items())))
    return section("Tables and their columns", *parts) if parts else ""


def _generalized(done: dict[str, Any] | None) -> str | None:
    if done is None:
        return None
    bounds = ", ".join(f"{name[-1]} = {done[name]}" for name in ("min_k", "min_l", "max_t") if done[name])
    return f"{counted(done['columns'], 'column')}, to {bounds}; information lost: {done['loss']:.1%}"


def _review(summary: Summary) -> str:
    rejected, unseen = summary.events[REJECTED.message], summary.events[UNREVIEWED.message]
    text = f"a reviewer's decisions were applied, which left {counted(rejected, 'finding')} in"
    return text + f"; the review did not cover {counted(unseen, 'text')}" * bool(unseen)


def _what_ran(report: dict[str, Any], summary: Summary) -> str:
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
        "Policy": policy["name"]
        + ", with the limits of hipaa" * (policy["name"] != "hipaa" and policy.get("safe_harbor", False)),
        "Identifiers are": action_named(policy["mode"]).wording,
        "Left in on purpose": "; ".join(kept + ["Timestamps"] * policy["keep_timestamps"]) or "no kind",
        "Detectors": ", ".join(["rules", *(f"the model {name}" for name in report["models"])]),
        "Least score": "; ".join(thresholds),
        "Additions": "; ".join(f"{what} ({count})" for what, count in additions.items() if count),
        "Formats": ", ".join(
            f"{name} ({count:,})" for name, count in Counter(report["formats"]).most_common()
        ),
        "Languages": ", ".join(
            f"{code} ({counted(length, 'character')})"
            for code, length in Counter(report.get("languages", {})).most_common()
        ),
        "Generalized": _generalized(report.get("generalization")),
        "Rare words": policy.get("rare") and f"replaced where fewer than {policy['rare']} use them",
        "Gender": "English pronouns, titles and kinship made neutral"
        if policy.get("neutral_gender")
        else None,
        "Review": _review(summary) if policy.get("reviewed") else None,
        "Key": "supplied by the user" if report["manifest"] else "none supplied",
    }
    return section("What ran", facts(rows))


def _noise(noise: dict[str, Any] | None) -> str:
    if noise is None:
        return section(
            "Noise", "<p>None was added. Apart from the replacements, the wording is as it was.</p>"
        )
    bound = noise["composed_bound"]
    rows = {
        "Mechanism": f"{noise['mechanism']}, with epsilon {noise['epsilon']} for {noise['unit']}",
        "Longest document": f"{counted(bound['longest_document_words'], 'word')}, for a total epsilon of at most "
        f"{bound['epsilon_per_document_at_most']:,}. Lower is stronger, and a total above about 10 promises little.",
        "Not noised, by choice": "; ".join(noise["disclosed"]),
        "Still visible": "; ".join(noise["exposed"]),
    }
    return section("Noise", f"<p>{escape(noise['plain_words'])}</p>", facts(rows))


def render_page(report: dict[str, Any], summary: Summary, results: Mapping[str, Result]) -> str:
    """`report` is the JSON report without its files."""
    remarks = notes(report, summary, losses=False)
    created = report["created"].replace("T", " ").replace("+00:00", " UTC")
    digest = report.get("release", {}).get("digest")
    body = [
        f'<h1>De-identification report</h1><p class="quiet">anonymizer {escape(report["tool"]["version"])}, '
        f"{escape(created)}. This page holds counts, and no text or positions from the data. "
        "Identifiers found in file and field names are replaced by their kind.</p>\n",
        _release(report),
        _overview(report, summary, results),
        _what_ran(report, summary),
        left_out(report, summary),
        _people(report, summary),
        _chart(report, summary),
        safe_harbor(report, summary.counts),
        _tables(summary),
        _results(results),
        section("Warnings and notes", bullets(capped(remarks)) if remarks else "<p>None.</p>"),
        _noise(report["noise"]),
        section("What this tool cannot promise", f"<ul>{''.join(f'<li>{x}</li>' for x in _LIMITS)}</ul>"),
        section(
            "Review",
            f"<p>This signature is for the release whose SHA-256 is {escape(digest)}.</p>" if digest else "",
            '<div class="sign"><div>Reviewer</div><div>Date</div><div>Signature</div></div>',
        ),
    ]
    frame = files("anonymizer.audit").joinpath("html_report.html").read_text("utf-8")
    return frame.replace("<!-- body -->", "".join(body))
