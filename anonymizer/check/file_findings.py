"""Watches one file for the gate, and reports the findings that nothing accounts for."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from anonymizer.audit.anchors import Locator
from anonymizer.check.boilerplate import is_boilerplate
from anonymizer.check.issues import Issue
from anonymizer.check.leftovers import is_wavering, left_over, says_nothing
from anonymizer.check.manifest import Excuses
from anonymizer.check.marked_lines import MarkedLines
from anonymizer.core.documents import Handled, HandledSegment, Segment
from anonymizer.core.spans import Finding
from anonymizer.engine.observers import Observer, Place
from anonymizer.engine.renaming import path_parts
from anonymizer.engine.sources import Source

if TYPE_CHECKING:
    from anonymizer.check.gate import Gate

# A workbook or a compressed table has the format of its container, so its name is asked too.
_TABLE = re.compile(r"(?i)\.(?:csv|tsv|parquet|xls[xm])(?:\.gz)?\Z")


class FileFindings(Observer):
    """Reports what is found in one file, and in the names of its members."""

    def __init__(self, gate: "Gate", source: Source, excuses: Excuses | None) -> None:
        self._gate, self._excuses = gate, excuses
        self._is_second_look = bool(excuses) and gate.looks_as_the_run_did
        self._file = gate.baseline.enter(source.path) if gate.baseline else ""
        self._locator = Locator()
        policy = gate.names.pipeline.policy
        self.marked = MarkedLines(source, policy.encoding) if policy.inline_allow else None
        self._member_names: set[str] = set()
        self.has_text = False
        self._languages = Counter[str]()  # Of the document being read.
        self._unread: set[str] = set()

    def unread_languages(self) -> list[str]:
        """Ends the document. Gives the languages, so far, of documents that are mostly beyond the models."""
        can_read = self._gate.names.pipeline.detector.readers.can_read
        unread = {code: length for code, length in self._languages.items() if not can_read(code)}
        if 2 * sum(unread.values()) > self._languages.total():
            self._unread.update(unread)
        self._languages.clear()
        return sorted(self._unread)

    def observe_name(self, place: Place, name: str) -> None:
        gate = self._gate
        for part in path_parts(name):
            if part not in self._member_names:
                self._member_names.add(part)
                member = "!".join([*place.members, gate.names.shown(name, show_values=gate.show_values)])
                gate.check_name(place.source.path, part, "in the member's name", member)

    def observe(self, place: Place, handled: Handled) -> None:
        if handled.document.of_names:
            return  # `observe_name` has had them whole, as the manifest lists them.
        gate = self._gate
        if not handled.document.continues:
            self.unread_languages()
        self._languages.update(handled.languages)
        self.has_text = self.has_text or any(result.text.strip() for result in handled)
        for result in self._unexcused(place, handled):
            for finding, line, column in _positions(place, result):
                if self._counts(place, result.segment, finding, line):
                    tell = gate.doubt if self._is_second_look and is_wavering(finding) else gate.report
                    tell(self._issue(place, result.segment, finding, line, column))

    def _counts(self, place: Place, segment: Segment, finding: Finding, line: int) -> bool:
        gate, value = self._gate, segment.text[finding.start : finding.end]
        if says_nothing(value, finding.label, gate.names.pipeline.policy):
            return False
        if gate.skips_boilerplate and is_boilerplate(place.name, segment, finding):
            gate.verdict.boilerplate += 1
            return False
        if self.marked and self.marked.accepts(place, segment, line):
            return False
        return not gate.accepts(self._file, finding.label, value)

    def _unexcused(self, place: Place, handled: Handled) -> Iterable[HandledSegment]:
        if not (excuses := self._excuses):
            return handled
        located = list(self._locator.locate(place, handled))
        if not (found := sum(len(result.findings) for result in handled)):
            return ()
        excused = [
            list(excuses.on_page(at.segment) if place.format.paged else excuses.within(at)) for at in located
        ]
        if not any(excused):
            return handled
        left = left_over(handled, excused, self._gate.names.pipeline.detector)
        self._gate.verdict.excused += max(0, found - sum(map(len, left)))
        return [result._replace(findings=tuple(own)) for result, own in zip(handled, left, strict=True)]

    def _issue(self, place: Place, segment: Segment, finding: Finding, line: int, column: int) -> Issue:
        show_values = self._gate.show_values
        field = segment.field and self._gate.names.shown_field(segment.field, show_values=show_values)
        is_table = _TABLE.search(place.name) or _TABLE.search(f".{place.format.name}")
        words = ("row", "column") if is_table else ("page" if place.format.paged else "record", "field")
        where = [
            f"{word} {value}" for word, value in zip(words, (segment.record, field), strict=True) if value
        ]
        return Issue(
            place.shown,
            finding.label,
            finding.rule,
            line,
            column,
            member="!".join(place.members) or None,
            record=segment.record,
            field=field,
            start=segment.offset + finding.start,
            end=segment.offset + finding.end,
            score=finding.score,
            detail=", ".join(where) or None,
            text=segment.text[finding.start : finding.end] if show_values else None,
        )


def _positions(place: Place, result: HandledSegment) -> Iterator[tuple[Finding, int, int]]:
    """Inside a field, quoting and escapes blur the columns, so there the field's own start is given."""
    segment = result.segment
    in_field = segment.field is not None and place.format.has_fields
    line, column, position = segment.line, segment.column, 0
    for finding in result.findings:
        if not in_field:
            passed, position = segment.text[position : finding.start], finding.start
            breaks = passed.count("\n")
            line, column = (
                line + breaks,
                len(passed) - passed.rfind("\n") if breaks else column + len(passed),
            )
        yield finding, line, column
