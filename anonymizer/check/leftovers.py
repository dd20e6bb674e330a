"""Sorts a document's findings into our own replacements and what is left over."""

import dataclasses
import re
from collections.abc import Sequence

from anonymizer.check.manifest import Excused
from anonymizer.core.documents import Document, Segment
from anonymizer.core.spans import Edit, Finding
from anonymizer.detect.detector import Detector, DocumentMemory
from anonymizer.detect.resolve import coverage, uncovered
from anonymizer.policy import Policy

_CORE = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)
_YEAR = re.compile(r"(?:1[89]|20)\d\d")


def says_nothing(value: str, label: str, policy: Policy) -> bool:
    """A column of names or dates is flagged cell by cell, even where a mask or a bare year is all it holds."""
    if label == "DATE_TIME" and _YEAR.fullmatch(value):
        return policy.action_for("YEAR") == "keep"
    return not any(map(str.isalnum, value)) or (label == "AGE" and value == "90+")


def remove_excused(document: Document, excused: Sequence[Sequence[Excused]], detector: Detector) -> int:
    """Cut each segment's findings down to what lies outside its excused spans. Gives how many went altogether.

    A fake can draw its neighbours into a finding, or be remembered as a name where it is a plain word. Such a
    finding stands only if it is found again with tags in place of the fakes.
    """
    doubtful: list[tuple[int, Finding]] = []
    before = sum(len(segment.findings) for segment in document.segments)
    for index, (segment, spans) in enumerate(zip(document.segments, excused, strict=True)):
        ours = coverage(len(segment.text), ((span.start, span.end) for span in spans))
        findings, segment.findings = segment.findings, []
        for finding in findings:
            if ours.find(1, finding.start, finding.end) >= 0:
                cores = (
                    _CORE.search(segment.text, *gap) for gap in uncovered(ours, finding.start, finding.end)
                )
                doubtful += [(index, finding.at(*core.span())) for core in cores if core]
            elif finding.rule.startswith("memory") and not document.continues:
                doubtful.append((index, finding))
            else:
                segment.findings.append(finding)
    if doubtful:
        found = _found_beside_tags(document, excused, detector)
        for index, finding in doubtful:
            if found[index].find(1, finding.start, finding.end) >= 0:
                document.segments[index].findings.append(finding)
        for segment in document.segments:
            segment.findings.sort(key=lambda finding: finding.start)
    return max(0, before - sum(len(segment.findings) for segment in document.segments))


def _found_beside_tags(
    document: Document, excused: Sequence[Sequence[Excused]], detector: Detector
) -> list[bytearray]:
    """For each segment, which of its characters are found once its replacements read as tags."""
    edits = [_tags(spans) for spans in excused]
    tagged = [
        dataclasses.replace(s, text=Segment(s.text, edits=e).output, findings=[], near_misses=[])
        for s, e in zip(document.segments, edits, strict=True)
    ]
    detector.scan(Document(tagged, document.subject), DocumentMemory())
    found = []
    for segment, tags in zip(tagged, edits, strict=True):
        marks = coverage(len(segment.text), ((f.start, f.end) for f in segment.findings))
        restored, position = bytearray(), 0
        for tag in tags:
            restored += marks[position : tag.output_start] + bytes(tag.end - tag.start)
            position = tag.output_end
        found.append(restored + marks[position:])
    return found


def _tags(spans: Sequence[Excused]) -> list[Edit]:
    edits, growth = [], 0
    for span in spans:
        if span.label:
            edits.append(Edit(span.start, span.end, f"[{span.label}_1]", span.start + growth))
            growth = edits[-1].output_end - span.end
    return edits
