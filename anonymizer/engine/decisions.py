"""Applies the file of decisions that the review page saves.

A text is known by a digest of its whole document, so a decision reaches neither another text nor one that has
changed since. Whatever the file does not settle stays hidden.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from anonymizer.core.documents import Document, Handled, HandledSegment, Notice, Segment
from anonymizer.core.encoding import read_settings_file
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.labels import LABEL_NAME
from anonymizer.core.spans import Finding
from anonymizer.detect.phrases import Phrases
from anonymizer.detect.resolve import coverage, uncovered
from anonymizer.detect.text import Text

FORMAT_VERSION = 1
REVIEWED = Notice("texts handled as the review decided", counted=True)
REJECTED = Notice("findings that the review rejected, left in", counted=True)
UNREVIEWED = Notice("texts that the review did not show", counted=True)
NOT_ALL_REVIEWED = Notice(
    "--decisions: some texts were not on the review page, or have changed since; "
    "in those, marked values are hidden and no rejection applies"
)
BEYOND_REVIEW = Notice(
    "findings hidden that the review did not show, as its policy or model differed", counted=True
)
_DAMAGED = "--decisions is not a file of decisions, or is damaged; save it again from the review page"
# Keeps the entities of this run apart from those of the review.
_OTHER_ENTITIES = 1 << 40


class _Decided(NamedTuple):
    hide: tuple[Finding, ...]
    keep: tuple[tuple[int, int], ...]


def text_ids(document: Document) -> dict[Segment, str]:
    filled = [segment for segment in document.segments if segment.text.strip()]
    content = hashlib.sha256(json.dumps([(s.record, s.field, s.offset, s.text) for s in filled]).encode())
    return {segment: f"{content.hexdigest()[:24]}.{number}" for number, segment in enumerate(filled)}


def is_plain_key(result: HandledSegment) -> bool:
    """The page shows a key above its value, and not as a text."""
    segment = result.segment
    return not (segment.prose or segment.hint or result.findings) and (segment.field or "").endswith(
        segment.text
    )


class Decisions:
    def __init__(self, path: Path) -> None:
        try:
            saved = json.loads(read_settings_file(path, "--decisions"))
            if saved["anonymizer_decisions"] > FORMAT_VERSION:
                raise AnonymizerError("--decisions was saved by a later release; upgrade anonymizer")
            self._texts = {name: _decided(text) for name, text in saved["texts"].items()}
            self._marked = Phrases(("", value, _label(label)) for value, label in saved["marked"])
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise AnonymizerError(_DAMAGED) from None

    def marked_in(self, text: str) -> list[Finding]:
        """The values that were marked anywhere, for a text that the page did not show."""
        found = self._marked.find(Text(text)) if self._marked else ()
        return [Finding(start, end, label, 1.0, "review") for start, end, label in found]

    def apply(self, handled: Handled, ids: dict[Segment, str]) -> Handled:
        results, notices = dict(handled.results), list(handled.notices)
        for segment, result in handled.results.items():
            if not segment.scan or segment not in ids:
                continue
            if decided := self._texts.get(ids[segment]):
                results[segment], beyond = _as_decided(result, decided)
                notices += [REVIEWED, *[REJECTED] * len(decided.keep), *[BEYOND_REVIEW] * beyond]
                continue
            findings = list(result.findings)
            for mark in self.marked_in(result.text):
                entity = _entity_of(result.text[mark.start : mark.end])
                taken = [(f.start, f.end) for f in findings if f.start < mark.end and mark.start < f.end]
                findings += _outside(result.text, replace(mark, entity=entity), taken)
            results[segment] = result._replace(findings=_in_order(findings))
            if not is_plain_key(result) and not handled.document.of_names:
                notices += UNREVIEWED, NOT_ALL_REVIEWED
        return replace(handled, results=results, notices=tuple(notices))


def _label(label: str) -> str:
    if not LABEL_NAME.fullmatch(label):
        raise ValueError
    return label


def _decided(text: dict[str, Any]) -> _Decided:
    hide = tuple(
        Finding(int(start), int(end), _label(label), 1.0, "review", int(entity))
        for start, end, label, entity in text.get("hide", ())
    )
    keep = tuple((int(start), int(end)) for start, end in text.get("keep", ()))
    if any(a.end > b.start for a, b in pairwise(hide)) or any(not 0 <= start < end for start, end in keep):
        raise ValueError
    return _Decided(hide, keep)


def _as_decided(result: HandledSegment, decided: _Decided) -> tuple[HandledSegment, int]:
    """Also gives the number of this run's findings that the page knew nothing of."""
    spans = [*((f.start, f.end) for f in decided.hide), *decided.keep]
    end = max((end for _, end in spans), default=0)
    if end > len((result := result.reaching(end)).text):
        raise AnonymizerError(_DAMAGED)
    found = {(f.start, f.end, f.label): f for f in result.findings}
    hidden = [replace(found.get((f.start, f.end, f.label), f), entity=f.entity) for f in decided.hide]
    settled = coverage(len(result.text), spans)
    beyond = [
        replace(part, entity=finding.entity + _OTHER_ENTITIES)
        for finding in result.findings
        for part in _parts(result.text, finding, list(uncovered(settled, finding.start, finding.end)))
    ]
    return result._replace(findings=_in_order(hidden + beyond)), len(beyond)


def _outside(text: str, finding: Finding, taken: list[tuple[int, int]]) -> Iterator[Finding]:
    edges = [finding.start, *(edge for span in sorted(taken) for edge in span), finding.end]
    return _parts(text, finding, list(zip(edges[::2], edges[1::2], strict=True)))


def _parts(text: str, finding: Finding, spans: list[tuple[int, int]]) -> Iterator[Finding]:
    for start, end in spans:
        if any(map(str.isalnum, value := text[start:end])):
            yield finding.at(end - len(value.lstrip()), start + len(value.rstrip()))


def _entity_of(value: str) -> int:
    digest = hashlib.sha256(value.casefold().encode("utf-8", "surrogatepass")).digest()
    return -_OTHER_ENTITIES - int.from_bytes(digest[:6])


def _in_order(findings: list[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.start))
