"""Runs every detector over a document and settles what they propose."""

import copy
import dataclasses
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from anonymizer.core.documents import Document, Handled, HandledSegment, Notice, Segment, Stretch, language_at
from anonymizer.core.errors import AnonymizerError, DetectorError
from anonymizer.core.labels import ALL_LABELS, KEPT_BY_DEFAULT
from anonymizer.core.spans import Finding
from anonymizer.detect import presidio
from anonymizer.detect.allowed import AllowedValues
from anonymizer.detect.attributes import Attributes
from anonymizer.detect.custom import CustomRecognizer
from anonymizer.detect.entities import Entities
from anonymizer.detect.few_labels import foreign_secrets, needs_language
from anonymizer.detect.firm import find_firm, is_firm
from anonymizer.detect.known import KnownValues, Owned
from anonymizer.detect.memory import Memory
from anonymizer.detect.misread import find_misread
from anonymizer.detect.models import Model, Readers
from anonymizer.detect.record_values import RecordValues
from anonymizer.detect.refine import refine
from anonymizer.detect.resolve import coverage, resolve, uncovered
from anonymizer.detect.rules import GENERAL, NAMES, Family, checksummed, fallback, rules_for
from anonymizer.detect.rules.rule import RuleSet
from anonymizer.detect.scan import CACHED_TEXTS, SHORT_TEXT, LanguageChooser, Scan
from anonymizer.detect.speakers import find_speakers
from anonymizer.detect.text import Recognizer, Text
from anonymizer.language import Language, language_for, read_by
from anonymizer.policy import Policy
from anonymizer.policy.settings import check_choice

# Applies to rules and to users' recognizers where the policy sets no threshold.
DEFAULT_THRESHOLD = 0.25
_ZIP = re.compile(r"\d{5}(?:-\d{4})?")
UNREAD = (
    "no loaded model reads the language of some text ({}), so names in it may remain; "
    "correct the language with --language, add a --model for it, or --exclude the file"
)
_CLOCK = re.compile(r"(?<!\d)\d\d?:\d\d:\d\d|t\d\d:\d\d")


@dataclass
class DocumentMemory:
    """What detection carries from one block of a document to the next."""

    names: Memory = field(default_factory=Memory)
    entities: Entities = field(default_factory=Entities)
    record: RecordValues = field(default_factory=RecordValues)
    language: str = "en"


@dataclass(frozen=True)
class _Proposal:
    findings: list[Finding]
    near_misses: list[Finding]


class Detector:
    def __init__(
        self, policy: Policy, presidio_recognizers: Sequence[Any] = (), owned: Sequence[Owned] = ()
    ) -> None:
        self._policy = policy
        self.readers = Readers(policy)
        self.warnings: list[str] = []
        own = [presidio.PresidioRecognizer(recognizer) for recognizer in presidio_recognizers]
        own += [recognizer for path in policy.recognizers for recognizer in presidio.load_recognizers(path)]
        self.labels = ALL_LABELS.union(
            *(source.labels for source in own),
            *(model.labels for model in self.models),
            (pattern.label for pattern in policy.patterns),
            (rule.label for rule in policy.fields.values() if rule.label),
        )
        for label in policy.labels:
            check_choice(f"label {label!a} in the policy", label, self.labels)
        for label in policy.only_labels:
            check_choice("label after --only", label, self.labels)
        self._others: list[Recognizer] = [*own, *map(CustomRecognizer, policy.patterns)]
        if attributes := {label for label in KEPT_BY_DEFAULT if policy.action_for(label) != "keep"}:
            self._others.append(Attributes(attributes))
        self._is_by_subject = bool(policy.known or owned)
        if policy.known or policy.known_values or owned:
            known = KnownValues(policy, owned)
            self._others.append(known)
            self.warnings += known.warnings
        self._allowed = AllowedValues(policy) if policy.allow or policy.allow_values else None
        self._tag = re.compile(
            rf"\[(?:{'|'.join(sorted(self.labels))})(?:_enc1_[0-9a-z]++|_[0-9a-z]{{1,16}})?\]"
        )
        self._cache: dict[tuple[str, str | None, bool, bool, tuple[Stretch, ...]], _Proposal] = {}
        self._chooser = LanguageChooser(policy.language)

    def matching(self, subject_of: Callable[[str], str]) -> "Detector":
        """A copy whose rosters know each person by any of their ids."""
        detector = copy.copy(self)
        detector._others = [o.matching(subject_of) if isinstance(o, KnownValues) else o for o in self._others]
        detector._cache = {}
        return detector

    @property
    def models(self) -> list[Model]:
        return self.readers.models

    @models.setter
    def models(self, models: list[Model]) -> None:
        self.readers.models = models

    def allows(self, value: str) -> bool:
        whole = Finding(0, len(value), "ID", 1.0, "")
        return self._allowed is not None and not any(self._allowed.remove_from(Text(value), [whole]))

    def newly_allowed(self) -> tuple[Notice, ...]:
        places = self._allowed.newly_used() if self._allowed else ()
        return tuple(Notice(place, allowed=True) for place in places)

    def unused_allowed(self, used_by_workers: Collection[str]) -> list[str]:
        return self._allowed.unused(used_by_workers) if self._allowed else []

    def find(self, text: str) -> tuple[Finding, ...]:
        """The findings in a text that stands alone."""
        return self.scan(Document([Segment(text)]), DocumentMemory()).only.findings

    def scan(self, document: Document, memory: DocumentMemory) -> Handled:
        """The findings of each segment, in order and apart."""
        try:
            return self._scan(document, memory)
        except (AnonymizerError, MemoryError):
            raise
        except Exception as error:
            # The error's own message could quote the text.
            raise DetectorError(
                f"a detector failed ({type(error).__name__}), so nothing was passed on"
            ) from None

    def _scan(self, document: Document, memory: DocumentMemory) -> Handled:
        scans = [
            Scan(segment, document.subject)
            for segment in document.segments
            if segment.scan and segment.text.strip()
        ]
        memory.language = self._chooser.choose(
            [s for s in scans if needs_language(self._policy, s.text)], memory.language
        )
        proposals = [self._labelled(scan) if scan.segment.label else self._cached(scan) for scan in scans]
        for scan, proposal in zip(scans, proposals, strict=True):
            memory.names.learn(
                scan.text, (f for f in proposal.findings if not scan.has_hint or f.end > scan.shift)
            )
            if scan.segment.label and not scan.segment.stands_for:
                memory.record.learn(scan.text, proposal.findings)
        placed = [
            (scan, *pair)
            for scan, proposal in zip(scans, proposals, strict=True)
            for pair in scan.placed(self._settled(scan, proposal, memory))
        ]
        mentions = [(f, scan.text.text[f.start : f.end]) for scan, f, _ in placed]
        labels = memory.entities.labelled_alike(mentions)
        entities = memory.entities.assign([(label, m[1]) for label, m in zip(labels, mentions, strict=True)])
        found: dict[Segment, list[Finding]] = {}
        for (scan, _, f), label, entity in zip(placed, labels, entities, strict=True):
            # A date is shifted whole, and keeps its line end in its spelling.
            is_whole = scan.segment.label or (
                label == "DATE_TIME" and self._policy.action_for(label) == "surrogate"
            )
            for start, end in [(f.start, f.end)] if is_whole else scan.lines(f):
                found.setdefault(scan.segment, []).append(Finding(start, end, label, f.score, f.rule, entity))
        results = {segment: HandledSegment(segment) for segment in document.segments}
        for scan, proposal in zip(scans, proposals, strict=True):
            if (segment := scan.segment) in found or proposal.near_misses:
                results[segment] = scan.result(found.get(segment, []), proposal.near_misses)
            if scan.stretches:
                results[segment] = results[segment]._replace(languages=scan.placed_stretches())
        handled = Handled(document, results)
        if not any(scan.stretches for scan in scans) and self.readers.can_read("en"):
            return handled
        unread = (code for code in handled.languages if not self.readers.can_read(code))
        return Handled(document, results, tuple(Notice(UNREAD.format(code)) for code in unread))

    def _labelled(self, scan: Scan) -> _Proposal:
        text = scan.text.text
        start, end = len(text) - len(text[scan.shift :].lstrip()), len(text.rstrip())
        findings = [Finding(start, end, str(scan.segment.label), 1.0, "field")] if start < end else []
        # A field's own action applies even to a label that the policy keeps elsewhere.
        return _Proposal(self._wanted(scan.text, findings, forced=bool(scan.segment.action)), [])

    def _cached(self, scan: Scan) -> _Proposal:
        text, coded = scan.text, scan.segment.coded
        propose = self._propose_firm if coded else self._propose
        if len(text.text) > SHORT_TEXT:
            return propose(scan)
        key = (
            text.text,
            text.subject if self._is_by_subject else None,
            coded,
            scan.segment.ruled,
            scan.stretches,
        )
        if key not in self._cache:
            if len(self._cache) >= CACHED_TEXTS:
                self._cache.clear()
            self._cache[key] = propose(scan)
        return self._cache[key]

    def _propose_firm(self, scan: Scan) -> _Proposal:
        text = scan.text
        findings = [*find_firm(text), *(f for recognizer in self._others for f in recognizer.find(text))]
        sure = (f for f in findings if self._is_sure(f, DEFAULT_THRESHOLD))
        return _Proposal(self._wanted(text, [f for f in sure if f.label not in ("YEAR", "AGE_UNDER_90")]), [])

    def _propose(self, scan: Scan) -> _Proposal:
        text, policy, only = scan.text, self._policy, self._policy.only_labels
        stretches = scan.stretches or (Stretch(0, len(text.text), "en"),)
        readings = {code: text.read_as(read_by(code)) for _, _, code in stretches}
        findings = [
            f
            for f in [
                *_ruled(readings, stretches, only),
                *(find_misread(text) if only != ("SECRET",) else ()),
            ]
            if self._is_sure(f, DEFAULT_THRESHOLD)
        ]
        ruled = coverage(len(text.text), ((f.start, f.end) for f in findings))
        near_misses = []
        for start, end, code in stretches:
            for model in () if scan.segment.ruled else self.readers.of(code):
                lowest = min(
                    [policy.threshold or model.threshold, *(r.threshold or 1 for r in policy.labels.values())]
                )
                proposed = model.find(text.text[start:end], lowest)
                proposed = [f.at(f.start + start, f.end + start) for f in proposed] if start else proposed
                near_misses += [f for f in proposed if not self._is_sure(f, model.threshold)]
                read = (
                    readings[code].read_as(language_for(model.language)) if model.language else readings[code]
                )
                findings += refine(read, (f for f in proposed if self._is_sure(f, model.threshold)), ruled)
        named = [] if self.models else _ruled(readings, stretches, only, NAMES)
        others = (finding for recognizer in self._others for finding in recognizer.find(text))
        findings += (finding for finding in (*named, *others) if self._is_sure(finding, DEFAULT_THRESHOLD))
        if "SECRET" in only and not needs_language(policy, text):
            findings += (f for f in foreign_secrets(text) if self._is_sure(f, DEFAULT_THRESHOLD))
        findings += (f for f in find_speakers(text, findings) if self._is_sure(f, DEFAULT_THRESHOLD))
        findings += self._left_over(text, findings)
        return _Proposal(self._wanted(text, findings), sorted(near_misses, key=lambda f: f.start))

    def _left_over(self, text: Text, findings: list[Finding]) -> list[Finding]:
        rules = _fallback_set(self._policy.only_labels, text.text.isascii())
        likely = [f for f in rules.find(text) if self._is_sure(f, DEFAULT_THRESHOLD)]
        covered = coverage(len(text.text), ((f.start, f.end) for f in findings)) if likely else bytearray()
        return [finding for finding in likely if covered.find(0, finding.start, finding.end) >= 0]

    def _is_sure(self, finding: Finding, default: float) -> bool:
        return finding.score >= (self._policy.threshold_for(finding.label) or default)

    def _wanted(self, text: Text, findings: list[Finding], *, forced: bool = False) -> list[Finding]:
        """Drop what the policy keeps, what the user allows, and our own tags."""
        findings = [f for f in findings if forced or self._policy.action_for(f.label) != "keep"]
        if self._policy.keep_timestamps:
            findings = [finding for finding in findings if not _is_timestamp(text, finding)]
        if self._policy.keep_postcodes:
            findings = [
                f for f in findings if f.label != "ADDRESS" or not _ZIP.fullmatch(text.text, f.start, f.end)
            ]
        if findings and self._allowed:
            findings = list(self._allowed.remove_from(text, findings))
        if findings and (tags := [tag.span() for tag in self._tag.finditer(text.text)]):
            tagged = coverage(len(text.text), tags)
            findings = [
                finding.at(start, end)
                for finding in findings
                for start, end in uncovered(tagged, finding.start, finding.end)
                if any(map(str.isalnum, text.text[start:end]))
            ]
        return findings

    def _settled(self, scan: Scan, proposal: _Proposal, memory: DocumentMemory) -> list[Finding]:
        text = scan.text
        if scan.segment.label and proposal.findings:
            return proposal.findings
        findings = memory.record.added_to(text, proposal.findings)
        if findings is not proposal.findings:
            findings = self._wanted(text, findings)
        if scan.segment.coded:
            joined = _join_name_parts(text, resolve(text.text, findings)) if findings else []
            return [finding for finding in joined if is_firm(text, finding)]
        covered = coverage(len(text.text), ((f.start, f.end) for f in findings))
        suspected = {miss.start for miss in proposal.near_misses} if self.models else None
        recalled = self._wanted(text, list(memory.names.recall(text, covered, suspected)))
        settled = _join_name_parts(text, resolve(text.text, findings + recalled))
        return [f for f in settled if not _is_code_name(scan, f)] if scan.segment.code_names else settled


def _is_code_name(scan: Scan, finding: Finding) -> bool:
    """To hide the `Adam` of a comment would hide nothing while the code beside it calls `Adam`."""
    is_guess = finding.rule.startswith(("model", "hub:", "memory"))
    return is_guess and scan.text.text[finding.start : finding.end] in scan.segment.code_names


@cache
def _rule_set(language: Language, families: tuple[Family, ...], only: tuple[str, ...]) -> RuleSet:
    rules = (*rules_for(language, families), *(checksummed.RULES if families is GENERAL else ()))
    return RuleSet(rule for rule in rules if not only or rule.label in only)


@cache
def _fallback_set(only: tuple[str, ...], is_ascii: bool) -> RuleSet:
    return RuleSet(rule for rule in fallback.rules(is_ascii=is_ascii) if not only or rule.label in only)


def _ruled(
    readings: Mapping[str, Text],
    stretches: Sequence[Stretch],
    only: tuple[str, ...],
    families: tuple[Family, ...] = GENERAL,
) -> list[Finding]:
    """Each language's rules read the whole text, since a value may run on into the next stretch."""
    findings: list[Finding] = []
    for code, text in readings.items():
        found = _rule_set(text.language, families, only).find(text)
        findings += (f for f in found if len(readings) == 1 or language_at(stretches, f.start) == code)
    return findings


def _is_timestamp(text: Text, finding: Finding) -> bool:
    """A date that a clock time follows at once."""
    return finding.label == "DATE_TIME" and bool(_CLOCK.search(text.lower, finding.start, finding.end + 10))


def _join_name_parts(text: Text, findings: list[Finding]) -> list[Finding]:
    """A lone part of a name belongs with the name that it touches."""
    joined: list[Finding] = []
    for finding in findings:
        last = joined[-1] if joined else None
        if (
            last
            and last.label == finding.label == "PERSON"
            and text.text[last.end : finding.start] in (" ", "-", "'")
            and not all(" " in text.text[part.start : part.end] for part in (last, finding))
            and finding.end - last.start < 80
        ):
            joined[-1] = dataclasses.replace(
                max(last, finding, key=lambda f: f.score), start=last.start, end=finding.end
            )
        else:
            joined.append(finding)
    return joined
