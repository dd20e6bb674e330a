"""The review page. It holds the original text, so it is kept in memory and written once, for its owner alone."""

import base64
import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import Template
from typing import Any

from anonymizer.core.documents import Handled, HandledSegment
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.labels import HIDDEN_BY_DEFAULT, NATIONAL_LABELS
from anonymizer.engine.decisions import FORMAT_VERSION, is_plain_key, text_ids
from anonymizer.engine.names import NameScanner, printable
from anonymizer.engine.observers import Observer, Place
from anonymizer.engine.outcome import FileOutcome, Summary
from anonymizer.engine.output import is_stream
from anonymizer.engine.tally import TableSummary
from anonymizer.review.preview import Preview

MAX_CHARACTERS, MAX_TEXTS = 5_000_000, 100_000
_MOST_NAMED_FIELDS, _MOST_NAMED_FILES = 1000, 10
_FEWEST_SPACES = 3
_SCRIPTS = ("decisions.js", "exports.js", "views.js", "controls.js")
LIMIT = f"{MAX_CHARACTERS:,} characters or {MAX_TEXTS:,} fields"


def check_destination(path: Path, read: Sequence[Path], overwrite: bool) -> None:
    """`read` are the inputs, and the policy and lists of this run."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise AnonymizerError("--review must end in .html")
    for other in read:
        same_file = path.exists() and other.exists() and path.samefile(other)
        if same_file or Path(os.path.realpath(path)).is_relative_to(os.path.realpath(other)):
            raise AnonymizerError("--review lies in the input; choose a path outside it")
    if path.is_dir() or is_stream(path) or (os.path.lexists(path) and not overwrite):
        raise AnonymizerError("--review exists; choose another path, or add --overwrite")


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _source_hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _telling(result: HandledSegment) -> list[tuple[int, int, tuple[str, ...]]]:
    """The English sentences that `risk` would flag."""
    segment = result.segment
    if not segment.prose or segment.label or segment.coded or segment.text.count(" ") < _FEWEST_SPACES:
        return []
    from anonymizer.disclosure.scorer import flagged

    return [
        (s.start, s.end, s.categories) for s in flagged(segment.text) if result.language_at(s.start) == "en"
    ]


def _kept_in(table: TableSummary) -> list[tuple[str, list[str]]]:
    by_treatment = defaultdict(list)
    for column in table.columns:
        if column.cells and ("kept" in column.treatment or not column.scanned):
            by_treatment[column.treatment + f" ({column.reason})" * bool(column.reason)].append(column.name)
    return list(by_treatment.items())


def _by_reason(what: str, outcomes: Sequence[FileOutcome]) -> Iterator[str]:
    sources = defaultdict(list)
    for outcome in outcomes:
        sources[outcome.reason].append(outcome.source)
    for reason, names in sources.items():
        more = len(names) - _MOST_NAMED_FILES
        yield f"{what}: {', '.join(names[:_MOST_NAMED_FILES])}{f' and {more:,} more' * (more > 0)}: {reason}"


class ReviewPage(Observer):
    def __init__(self, names: NameScanner, *, show_values: bool) -> None:
        self._names, self._show_values = names, show_values
        self._preview = Preview(names.pipeline)
        self._texts: dict[str, dict[str, Any]] = {}
        self._unscanned: set[str] = set()
        self._characters = self._documents = 0
        self.cut_short = False

    def observe(self, place: Place, handled: Handled) -> None:
        if self.cut_short:
            return
        # Decisions apply to a text as detection reads it, without its escapes and markup.
        handled = handled.inner or handled
        self._documents += not handled.document.continues
        self._preview.study(handled)
        for segment, name in text_ids(handled.document).items():
            result = handled[segment]
            if self.cut_short or is_plain_key(result):
                continue
            if not segment.scan:
                if segment.field and segment.action != "redact" and len(self._unscanned) < _MOST_NAMED_FIELDS:
                    self._unscanned.add(self._names.shown_field(segment.field, show_values=self._show_values))
            elif name in self._texts:
                self._texts[name]["copies"] += 1
            else:
                self._characters += len(result.text) + len(segment.field or "")
                self.cut_short = self._characters > MAX_CHARACTERS or len(self._texts) == MAX_TEXTS
                if not self.cut_short:
                    self._texts[name] = {"id": name, **self._describe(place, result)}

    def _describe(self, place: Place, result: HandledSegment) -> dict[str, Any]:
        segment = result.segment
        return {
            "source": "!".join([printable(str(place.source.path)), *place.members]),
            "document": self._documents,
            "copies": 0,
            "record": segment.record,
            "field": segment.field,
            "hint": segment.hint,
            "offset": segment.offset,
            "text": segment.text,
            **self._preview.of_text(segment),
            "findings": [
                [f.start, f.end, f.label, f.score, f.rule, f.entity, self._preview.of_finding(segment, f)]
                for f in result.findings
            ],
            "telling": _telling(result),
            "nearMisses": [
                [f.start, min(f.end, len(segment.text)), f.label, f.score, f.rule] for f in result.near_misses
            ],
        }

    def _notices(self, summary: Summary) -> list[str]:
        notices = [f"This page is incomplete: it stops at its limit of {LIMIT}."] if self.cut_short else []
        notices += (f"Warning: {warning}" for warning in summary.warnings)
        if unscanned := sorted(summary.unscanned_fields):
            notices.append(f"Fields that are copied unscanned, and not shown here: {', '.join(unscanned)}")
        notices += _by_reason("Not fully scanned", summary.failed + summary.incomplete)
        notices += _by_reason("Skipped", summary.skipped)
        return list(dict.fromkeys(notices))

    def _kept_columns(self, summary: Summary) -> list[tuple[str, list[tuple[str, list[str]]]]]:
        tables = [(table.title, kept) for table in summary.tables if (kept := _kept_in(table))]
        listed = {name for _, kept in tables for _, names in kept for name in names}
        if others := sorted(self._unscanned - listed):
            tables.append(
                ("Other fields", [("plain numbers and codes in them are kept, and not shown", others)])
            )
        return tables

    def render(self, summary: Summary) -> str:
        pipeline = self._names.pipeline
        hidden = (label for label in pipeline.detector.labels if pipeline.policy.action_for(label) != "keep")
        in_order = sorted(hidden, key=lambda name: (name not in HIDDEN_BY_DEFAULT - NATIONAL_LABELS, name))
        data = {
            "version": FORMAT_VERSION,
            "labels": {label: self._preview.of_label(label) for label in in_order},
            "notices": self._notices(summary),
            "keptColumns": self._kept_columns(summary),
            "texts": list(self._texts.values()),
        }
        script, style = "\n".join(map(_asset, _SCRIPTS)), _asset("page.css")
        return Template(_asset("page.html")).substitute(
            # Without a "<", no text can end the element that holds it.
            data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
            script=script,
            script_hash=_source_hash(script),
            style=style,
            style_hash=_source_hash(style),
        )

    def write(self, path: Path, summary: Summary, overwrite: bool) -> None:
        content = self.render(summary).encode()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # A new file gets our permissions and follows no link. A temporary one could be left behind.
            if overwrite:
                path.unlink(missing_ok=True)
            with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(content)
        except OSError as error:
            raise AnonymizerError(f"--review: {error.strerror}; check the path and the free space") from None
