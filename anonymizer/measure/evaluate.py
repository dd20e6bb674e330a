"""Scores the detector against labelled documents."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.labels import ID_LABELS
from anonymizer.core.spans import Finding
from anonymizer.detect.language import language_of
from anonymizer.detect.resolve import coverage
from anonymizer.engine.pipeline import Pipeline
from anonymizer.language.cues import Words
from anonymizer.measure.gold import GoldDocument, GoldSpan
from anonymizer.measure.mentions import WORD, all_hidden, findings_in, generic_words, telling_words
from anonymizer.measure.shares import Estimate, Share

_NUMBER_OR_LINK = re.compile(r"[\d@]|://|www\.|\.(?:com|net|org)\b")
_LONGEST_NUMBER = 40

# Each label that has a trial, and whether the trial went well.
Trials = list[tuple[str, bool]]


@dataclass
class Scores:
    recall: Share = field(default_factory=Share)  # Mentions.
    precision: Share = field(default_factory=Share)  # Hidden words.
    exact: Share = field(default_factory=Share)  # Spans on which both sides agree, of those that either has.

    def strict_f1(self) -> Estimate | None:
        """F1 is 2J / (1 + J) of the share J of agreeing spans, so that share's interval carries over."""
        if (share := self.exact.estimate()) is None:
            return None
        return Estimate(*(2 * value / (1 + value) for value in (share.value, share.low, share.high)))


@dataclass(frozen=True)
class Miss:
    document: GoldDocument
    span: GoldSpan
    partly_hidden: bool


@dataclass
class Evaluation:
    documents: int = 0
    overall: Scores = field(default_factory=Scores)
    by_label: dict[str, Scores] = field(default_factory=lambda: defaultdict(Scores))
    damage: Share = field(default_factory=Share)  # Words wrongly hidden, of all that could be judged.
    documents_damaged: int = 0
    misses: list[Miss] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add(self, document: GoldDocument, findings: Sequence[Finding]) -> None:
        self.documents += 1
        text = document.text
        judged = [f for f in findings if _is_judged(text[f.start : f.end], document.judge)]
        required = [span for span in document.spans if not span.optional]
        needed = coverage(len(text), ((span.start, span.end) for span in required))
        allowed = coverage(len(text), ((span.start, span.end) for span in document.spans))
        code = language_of([text])
        hidden_words = _hidden_words(text, judged, needed, allowed, generic_words(code))
        if document.judge != "none":
            wrong = sum(not right for _, right in hidden_words)
            self.damage.add_document(wrong, len(WORD.findall(text)))
            self.documents_damaged += wrong > 0
        for measure, trials in (
            ("recall", self._mentions(document, required, findings, code)),
            ("precision", hidden_words),
            ("exact", _exact_spans(document, findings, judged, needed, allowed)),
        ):
            hits = Counter(label for label, hit in trials if hit)
            getattr(self.overall, measure).add_document(hits.total(), len(trials))
            for label, count in Counter(label for label, _ in trials).items():
                getattr(self.by_label[label], measure).add_document(hits[label], count)

    def _mentions(
        self, document: GoldDocument, spans: list[GoldSpan], findings: Sequence[Finding], code: str
    ) -> Trials:
        hidden = coverage(len(document.text), ((f.start, f.end) for f in findings))
        trials = []
        for span in spans:
            if telling := telling_words(document.text, span.start, span.end, span.label, code):
                trials.append((span.label, caught := all_hidden(hidden, telling)))
                if not caught:
                    self.misses.append(Miss(document, span, _touches(hidden, span.start, span.end)))
        return trials


def _touches(mask: bytearray, start: int, end: int) -> bool:
    return mask.find(1, start, end) >= 0


def _is_judged(value: str, judge: str) -> bool:
    if judge != "names":
        return judge == "all"
    return not (_NUMBER_OR_LINK.search(value) and (len(value) <= _LONGEST_NUMBER or len(value.split()) == 1))


def _hidden_words(
    text: str, findings: list[Finding], needed: bytearray, allowed: bytearray, generic: Words
) -> Trials:
    trials, index = [], 0
    for word in WORD.finditer(text):
        while index < len(findings) and findings[index].end <= word.start():
            index += 1
        if index == len(findings):
            break
        if findings[index].start < word.end() and word[0].lower() not in generic:
            right = _touches(needed, *word.span())
            if right or not _touches(allowed, *word.span()):
                trials.append((findings[index].label, right))
    return trials


def _exact_spans(
    document: GoldDocument,
    findings: Sequence[Finding],
    judged: list[Finding],
    needed: bytearray,
    allowed: bytearray,
) -> Trials:
    if document.judge == "none":
        return []
    labelled = {(s.start, s.end, s.label) for s in document.spans if not s.optional}
    found = {(f.start, f.end, f.label) for f in findings}
    return [(span[2], span in found) for span in labelled] + [
        (f.label, False)
        for f in judged
        if (f.start, f.end, f.label) not in labelled
        and (_touches(needed, f.start, f.end) or not _touches(allowed, f.start, f.end))
    ]


def evaluate(
    pipeline: Pipeline,
    documents: Sequence[GoldDocument],
    *,
    optional: Collection[str] = (),
    judge: str | None = None,
) -> Evaluation:
    """Spans with a label in `optional` count neither way. `judge` overrides what each document says."""
    labels = {span.label for document in documents for span in document.spans}
    if unused := sorted(set(optional) - labels):
        raise AnonymizerError(f"--optional: no span has the label {unused[0]}; check its spelling")
    result = Evaluation(warnings=list(pipeline.detector.warnings))
    for document in documents:
        spans = [replace(span, optional=True) if span.label in optional else span for span in document.spans]
        try:
            findings = findings_in(pipeline, document.text, result.warnings, document.hint)
        except AnonymizerError as error:
            raise AnonymizerError(f"{document.source}: {error}") from None
        # Labels that say only ID are not contradicted by a finding that says US_SSN.
        findings = [
            replace(f, label="ID") if f.label in ID_LABELS and f.label not in labels else f for f in findings
        ]
        result.add(replace(document, spans=spans, judge=judge or document.judge), findings)
    if not result.overall.recall.trials:
        raise AnonymizerError("the documents hold no required span, so recall cannot be measured; label some")
    if unsought := [
        label
        for label in sorted({miss.span.label for miss in result.misses})
        if label not in pipeline.detector.labels or pipeline.policy.action_for(label) == "keep"
    ]:
        result.warnings.append(
            f"this policy does not look for {', '.join(unsought)}, yet each such span that stays counts as a miss; "
            "use --optional LABEL if it may stay"
        )
    return result
