"""A segment as the detectors read it: normalized, with its context, and in its languages."""

import re
from collections.abc import Iterable, Iterator

from anonymizer.core.documents import HandledSegment, Segment, Stretch
from anonymizer.core.spans import Finding
from anonymizer.detect import language
from anonymizer.detect.hints import tidy_field_name
from anonymizer.detect.normalize import View
from anonymizer.detect.resolve import coverage
from anonymizer.detect.text import Text
from anonymizer.language import read_by

# Short texts are read with their column's name, and repeat often enough to be cached.
SHORT_TEXT, CACHED_TEXTS = 200, 20_000
# Without the indent, the marks of a quoted mail, or the hyphen that wraps a word.
_WITHIN_LINE = re.compile(r"[^\s>-](?:[^\r\n]*[^\s\xad‐-])?")


class Scan:
    """A segment, read with its context."""

    def __init__(self, segment: Segment, subject: str | None) -> None:
        self.segment = segment
        hint = segment.hint if len(segment.text) <= SHORT_TEXT and not segment.label else None
        before = segment.before or (f"{tidy_field_name(hint)}: " if hint else "")
        self.shift = len(before)
        self.view = View(before + segment.text + segment.after)
        self.text = Text(self.view.text, subject)
        self.has_hint = bool(before) and not segment.before
        self.stretches: tuple[Stretch, ...] = ()  # Of the view. Empty where all of it is English.

    def read_in(self, stretches: tuple[Stretch, ...]) -> None:
        if len(stretches) > 1 or stretches[0].language != "en":
            self.stretches = stretches
            self.text = self.text.read_as(read_by(language.commonest(stretches)))

    def placed_stretches(self) -> tuple[Stretch, ...]:
        length = len(self.segment.text)
        spans = ((self.view.original_span(start, end), code) for start, end, code in self.stretches)
        placed = (
            Stretch(max(0, start - self.shift), min(length, end - self.shift), code)
            for (start, end), code in spans
        )
        return tuple(stretch for stretch in placed if stretch.start < stretch.end)

    def placed(self, findings: Iterable[Finding]) -> Iterator[tuple[Finding, Finding]]:
        """Pair each finding in the view with its place in the segment. Those in the context fall away."""
        segment, previous_end = self.segment, 0
        for finding in findings:
            start, end = self.view.original_span(finding.start, finding.end)
            start, end = max(previous_end, start - self.shift), end - self.shift
            if start < end and start < len(segment.text):
                previous_end = end
                yield (
                    finding,
                    finding if (start, end) == (finding.start, finding.end) else finding.at(start, end),
                )

    def lines(self, finding: Finding) -> list[tuple[int, int]]:
        """A wrapped value is hidden line by line, so that no replacement removes a line end."""
        text = self.segment.text
        if finding.end > len(text):
            text += self.segment.after
        if "\n" not in text[finding.start : finding.end]:
            return [(finding.start, finding.end)]
        return [part.span() for part in _WITHIN_LINE.finditer(text, finding.start, finding.end)]

    def result(self, findings: list[Finding], near_misses: list[Finding]) -> HandledSegment:
        """`findings` are placed already, and `near_misses` are still in the view."""
        result = HandledSegment(self.segment, tuple(findings)).reaching(findings[-1].end if findings else 0)
        if not near_misses:
            return result
        self.segment = result.segment
        hidden = coverage(len(result.text), ((f.start, f.end) for f in findings))
        misses = (miss for _, miss in self.placed(near_misses) if hidden.find(1, miss.start, miss.end) < 0)
        return result._replace(near_misses=tuple(misses))


class LanguageChooser:
    def __init__(self, settled: str | None) -> None:
        self._settled = settled
        self._looks: dict[str, bool] = {}

    def choose(self, scans: list[Scan], before: str) -> str:
        """Give the scans of one block their languages. Takes the last block's main language, and gives this one's."""
        main = self._settled or before
        prose = [] if self._settled else [s for s in scans if not s.segment.label and not s.segment.coded]
        columns = [scan.segment.language for scan in prose]
        if prose and (before != "en" or any(columns) or any(self._may_be_foreign(s.text) for s in prose)):
            chosen = language.choose([scan.text.text for scan in prose], columns, before)
            main = language.commonest(stretch for own in chosen for stretch in own)
            for scan, stretches in zip(prose, chosen, strict=True):
                scan.read_in(stretches)
            scans = [scan for scan in scans if scan.segment.label or scan.segment.coded]
        for scan in scans if main != "en" else ():
            scan.read_in((Stretch(0, len(scan.text.text), main),))
        return main

    def _may_be_foreign(self, text: Text) -> bool:
        if len(text.text) > SHORT_TEXT:
            return language.may_be_foreign(text)
        if text.text not in self._looks:
            if len(self._looks) >= CACHED_TEXTS:
                self._looks.clear()
            self._looks[text.text] = language.may_be_foreign(text)
        return self._looks[text.text]
