"""The output formats of `check`. All but JUnit write each issue as it comes."""

import dataclasses
import json
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import PurePath
from typing import Any, TextIO
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

from anonymizer.check.issues import BLIND_SPOTS, Issue, Reporter, Verdict
from anonymizer.core.version import __version__

JSON_VERSION = 1
_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_MOST_JUNIT_LINES = 200
_MOST_SARIF_RESULTS = 25_000  # GitHub rejects a run with more.
_DESCRIPTIONS = {
    "MANIFEST": "The release differs from what the run wrote",
    "K_ANONYMITY": "Too few rows share these quasi-identifiers",
    "T_CLOSENESS": "Rows that share quasi-identifiers differ too much from the table in a sensitive column",
    "L_DIVERSITY": "Rows that share quasi-identifiers have too few distinct sensitive values",
}


class _Text:
    def __init__(self, out: TextIO) -> None:
        self._out = out

    def issue(self, issue: Issue) -> None:
        self._out.write(f"{issue}\n")

    def scanned(self, path: str) -> None:
        """Clean files go unmentioned."""

    def finish(self, verdict: Verdict) -> None:
        """Errors and the summary go to stderr, in every format."""


def _in_member(issue: Issue) -> str:
    """Where a tool can point only at the archive, the message says where in it to look."""
    return issue.message + (f" in {issue.member}:{issue.line}:{issue.column}" if issue.member else "")


def _position(issue: Issue) -> tuple[int, int]:
    return (1, 1) if issue.member else (max(issue.line, 1), max(issue.column, 1))


class _GitHub(_Text):
    """Workflow commands, which GitHub Actions shows as annotations."""

    def _command(self, level: str, message: str, **properties: object) -> None:
        def escaped(value: object, special: str) -> str:
            return "".join(f"%{ord(c):02X}" if c in special else c for c in str(value))

        pairs = ",".join(f"{k}=" + escaped(v, "%\r\n:,") for k, v in properties.items() if v is not None)
        self._out.write(f"::{level} {pairs}::" + escaped(message, "%\r\n") + "\n")

    def issue(self, issue: Issue) -> None:
        line, column = _position(issue)
        # The log shows the message alone, so it repeats the place.
        self._command("error", str(issue), file=issue.path, line=line, col=column, title=issue.label)

    def finish(self, verdict: Verdict) -> None:
        for path, reason in verdict.errors:
            self._command("error", f"{path}: {reason}" if path else reason, file=path, title="anonymizer")
        for warning in verdict.warnings:
            self._command("warning", warning, title="anonymizer")


class _Streamed(_Text):
    """A JSON document with one long list in it."""

    _opening: str

    def __init__(self, out: TextIO) -> None:
        super().__init__(out)
        self._started = False

    def _item(self, item: dict[str, Any]) -> None:
        self._out.write(f"{',' if self._started else self._opening}\n  {json.dumps(item)}")
        self._started = True

    def _close(self, rest: dict[str, Any], ending: str = "") -> None:
        self._out.write(
            f"{'' if self._started else self._opening}\n ],{json.dumps(rest, indent=1)[1:]}{ending}\n"
        )


class _Json(_Streamed):
    _opening = f'{{"schema_version": {JSON_VERSION}, "findings": ['

    def issue(self, issue: Issue) -> None:
        item = dataclasses.asdict(issue)
        if issue.text is None:
            del item["text"]
        self._item(item)

    def finish(self, verdict: Verdict) -> None:
        summary = {
            "exit_status": verdict.status,
            "files_scanned": verdict.scanned,
            "counts": verdict.findings,
            "excused_by_manifest": verdict.excused,
            "accepted_by_baseline": verdict.accepted,
            "lines_allowed_inline": verdict.allowed_lines,
            "boilerplate": verdict.boilerplate,
            "release_digest": verdict.release_digest,
            "detection_stamp": verdict.detection_stamp,
            "notice": BLIND_SPOTS,
        }
        errors = [{"path": path, "reason": reason} for path, reason in verdict.errors]
        self._close({"errors": errors, "warnings": verdict.warnings, "summary": summary})


def _location(path: str, **more: Any) -> list[dict[str, Any]]:
    uri = PurePath(path).as_uri() if PurePath(path).is_absolute() else quote(PurePath(path).as_posix())
    return [{"physicalLocation": {"artifactLocation": {"uri": uri}, **more}}]


def _sarif_text(text: str) -> dict[str, str]:
    """In SARIF, braces mark placeholders and square brackets mark links."""
    for special, escaped in (("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")):
        text = text.replace(special, escaped)
    return {"text": text}


class _Sarif(_Streamed):
    _opening = f'{{"$schema": "{_SARIF_SCHEMA}", "version": "2.1.0", "runs": [{{"results": ['

    def __init__(self, out: TextIO) -> None:
        super().__init__(out)
        self._rules: dict[str, str] = {}
        self._results = 0

    def issue(self, issue: Issue) -> None:
        self._results += 1
        if self._results > _MOST_SARIF_RESULTS:
            return
        rule, (line, column) = f"{issue.label}/{issue.rule}", _position(issue)
        self._rules[rule] = _DESCRIPTIONS.get(issue.label, f"An identifier of the kind {issue.label}")
        self._item(
            {
                "ruleId": rule,
                "level": "error",
                "message": _sarif_text(_in_member(issue)),
                "locations": _location(issue.path, region={"startLine": line, "startColumn": column}),
            }
        )

    def finish(self, verdict: Verdict) -> None:
        if self._results > _MOST_SARIF_RESULTS:
            verdict.warnings.append(
                f"the SARIF lists the first {_MOST_SARIF_RESULTS:,} of {self._results:,} findings, "
                "which is all that GitHub accepts; --output-format json lists every one"
            )
        notifications: list[dict[str, Any]] = [
            {"level": "error", "message": _sarif_text(reason), "locations": _location(path) if path else []}
            for path, reason in verdict.errors
        ]
        notifications += [{"level": "warning", "message": _sarif_text(text)} for text in verdict.warnings]
        notifications.append({"level": "note", "message": _sarif_text(BLIND_SPOTS)})
        rules = [{"id": rule, "shortDescription": {"text": text}} for rule, text in self._rules.items()]
        invocation = {
            "executionSuccessful": not verdict.errors,
            "exitCode": verdict.status,
            "toolExecutionNotifications": notifications,
        }
        tool = {"driver": {"name": "anonymizer", "version": __version__, "rules": rules}}
        self._close({"tool": tool, "invocations": [invocation], "columnKind": "unicodeCodePoints"}, "]}")


class _JUnit(_Text):
    """One test case a file. The totals come first in this format, so the cases wait until the end."""

    def __init__(self, out: TextIO) -> None:
        super().__init__(out)
        self._lines: dict[str, list[str]] = defaultdict(list)
        self._counts: Counter[str] = Counter()

    def issue(self, issue: Issue) -> None:
        self._counts[issue.path] += 1
        if self._counts[issue.path] <= _MOST_JUNIT_LINES:
            self._lines[issue.path].append(str(issue))

    def scanned(self, path: str) -> None:
        self._lines.setdefault(path, [])

    def finish(self, verdict: Verdict) -> None:
        cases = [(path, self._failure(path) if lines else "") for path, lines in self._lines.items()]
        cases += [
            (path or "check", f"<error message={quoteattr(reason)}/>") for path, reason in verdict.errors
        ]
        totals = f'name="anonymizer" tests="{len(cases)}" failures="{len(self._counts)}" errors="{len(verdict.errors)}"'
        self._write(f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites {totals}>\n <testsuite {totals}>')
        for path, result in cases:
            name = quoteattr(path)
            self._write(
                f'  <testcase classname="anonymizer.check" name={name} file={name}>{result}</testcase>'
            )
        notes = escape("\n".join([*verdict.warnings, BLIND_SPOTS]))
        self._write(f"  <system-out>{notes}</system-out>\n </testsuite>\n</testsuites>")

    def _failure(self, path: str) -> str:
        count, lines = self._counts[path], self._lines[path]
        body = escape("\n".join(lines + [f"and {count - len(lines):,} more"] * (count > len(lines))))
        return f'<failure message="{count:,} finding{"s" * (count > 1)}">{body}</failure>'

    def _write(self, line: str) -> None:
        self._out.write(line.encode("ascii", "xmlcharrefreplace").decode("ascii") + "\n")


REPORTERS: dict[str, Callable[[TextIO], Reporter]] = {
    "text": _Text,
    "json": _Json,
    "sarif": _Sarif,
    "junit": _JUnit,
    "github": _GitHub,
}
