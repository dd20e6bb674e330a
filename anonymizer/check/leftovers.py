"""Sorts a document's findings into our own replacements and what is left over."""

import dataclasses
import re
from collections.abc import Sequence

from anonymizer.check.manifest import Excused
from anonymizer.core.documents import Document, Handled
from anonymizer.core.spans import Edit, Finding, apply_edits
from anonymizer.detect.detector import Detector, DocumentMemory
from anonymizer.detect.resolve import coverage, uncovered
from anonymizer.formats.layers.peeling import Layers
from anonymizer.language import ENGLISH
from anonymizer.policy import Policy

_CORE = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)
_YEAR = r"(?:1[89]|20)\d\d"
# These also fit what `run --quasi` writes.
_YEARS = re.compile(f"(?:<=|{_YEAR}-)?{_YEAR}")
_START_OF_A_POSTCODE = re.compile(r"[A-Z\d]{1,3}\*+")
_CLEAR_SCORE = 0.8


def is_wavering(finding: Finding) -> bool:
    """Replacements move a model's scores a little, so with each key other doubtful words cross the threshold."""
    return finding.rule == "model" and finding.score < _CLEAR_SCORE


def says_nothing(value: str, label: str, policy: Policy) -> bool:
    """A column of names or dates is flagged cell by cell, even where a mask or a bare year is all it holds."""
    if label == "DATE_TIME" and _YEARS.fullmatch(value):
        return policy.action_for("YEAR") == "keep"
    if label == "ADDRESS" and _START_OF_A_POSTCODE.fullmatch(value):
        return True
    if label in ("ORGANIZATION", "LOCATION") and value.lower() in ENGLISH.legal_forms:
        return True
    return not any(map(str.isalnum, value)) or (label == "AGE" and value == "90+")


def left_over(
    handled: Handled, excused: Sequence[Sequence[Excused]], detector: Detector
) -> list[list[Finding]]:
    """Each segment's findings, cut down to what lies outside its excused spans.

    A fake can draw its neighbours into a finding, or be remembered as a name where it is a plain word. Such a
    finding stands only if it is found again with tags in place of the fakes.
    """
    doubtful: list[tuple[int, Finding]] = []
    left: list[list[Finding]] = [[] for _ in excused]
    for index, (result, spans) in enumerate(zip(handled, excused, strict=True)):
        ours = coverage(len(result.text), ((span.start, span.end) for span in spans))
        for finding in result.findings:
            if ours.find(1, finding.start, finding.end) >= 0:
                cores = (
                    _CORE.search(result.text, *gap) for gap in uncovered(ours, finding.start, finding.end)
                )
                doubtful += [(index, finding.at(*core.span())) for core in cores if core]
            elif finding.rule.startswith("memory") and not handled.document.continues:
                doubtful.append((index, finding))
            else:
                left[index].append(finding)
    if doubtful:
        found = _found_beside_tags(handled, excused, detector)
        for index, finding in doubtful:
            if found[index].find(1, finding.start, finding.end) >= 0:
                left[index].append(finding)
        for findings in left:
            findings.sort(key=lambda finding: finding.start)
    return left


def _found_beside_tags(
    handled: Handled, excused: Sequence[Sequence[Excused]], detector: Detector
) -> list[bytearray]:
    """For each segment, which of its characters are found once its replacements read as tags."""
    edits = [_tags(spans) for spans in excused]
    tagged = [
        dataclasses.replace(result.segment, text=apply_edits(result.text, tags))
        for result, tags in zip(handled, edits, strict=True)
    ]
    again = Layers().through(
        lambda inner: detector.scan(inner, DocumentMemory()), Document(tagged, handled.document.subject)
    )
    found = []
    for result, tags in zip(again, edits, strict=True):
        marks = coverage(len(result.text), ((f.start, f.end) for f in result.findings))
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
