"""Checks a user's labelled documents, settles the model's labels, and holds out a split."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.labels import KEPT_BY_DEFAULT, NAME_LABELS
from anonymizer.detect.phrases import phrase_key, region_keys
from anonymizer.detect.resolve import coverage, uncovered
from anonymizer.engine.pipeline import Pipeline
from anonymizer.measure.gold import GoldDocument, GoldSpan
from anonymizer.measure.mentions import findings_in
from anonymizer.replace.dates import OLDEST_AGE_SHOWN
from anonymizer.train.examples import MAX_LABELS
from anonymizer.train.settings import CANARY_LABEL, DEFAULT_DELTA, EVERY_LABEL, Settings

FEWEST_DOCUMENTS, FEWEST_SPANS = 10, 20
MOST_CHARACTERS = 50_000_000
_FEWEST_HELD_OUT = 3
_MOST_CUTTING = 0.2
_YEAR = re.compile(r"(?:1[89]|20)\d\d")
_NUMBER = re.compile(r"\d{1,4}")


@dataclass(repr=False)
class Corpus:
    training: list[GoldDocument]
    held_out: list[GoldDocument]
    labels: list[str]  # The base's labels, then the new ones.


def prepare(documents: Sequence[GoldDocument], base_labels: Sequence[str], settings: Settings) -> Corpus:
    present = {span.label for document in documents for span in document.spans}
    for flag, named in (("--optional", settings.optional), ("--real", set(settings.real) - {EVERY_LABEL})):
        if unused := sorted(set(named) - present):
            raise AnonymizerError(f"{flag}: no span has the label {unused[0]}; check its spelling")
    documents = [
        replace(
            document,
            spans=[replace(s, optional=s.optional or s.label in settings.optional) for s in document.spans],
            judge=settings.judge or document.judge,
        )
        for document in documents
    ]
    _check_edges(documents)
    _check_amount(documents, settings)
    labels = _labels(documents, base_labels, settings)
    training, held_out = _split(documents, settings)
    for part, name in ((training, "left for training"), (held_out, "held out")):
        if not any(not span.optional for document in part for span in as_scored(document).spans):
            raise AnonymizerError(
                f"{_files(documents)}: no document {name} has a span that must be hidden; "
                "label more documents, or change --holdout"
            )
    return Corpus(training, held_out, labels)


def _files(documents: Sequence[GoldDocument]) -> str:
    others = len({document.source for document in documents}) - 1
    return documents[-1].source + (f" and {others:,} more" if others else "")


def _cuts_a_word(text: str, span: GoldSpan) -> bool:
    pairs = (text[max(0, edge - 1) : edge + 1] for edge in (span.start, span.end))
    # Only letters with case count, since other scripts may put no space between words.
    return any(len(p) == 2 and (p.isdigit() or all(map(str.islower, p))) for p in pairs)


def _check_edges(documents: Sequence[GoldDocument]) -> None:
    """Offsets that have slipped still lie within the text, but would leave part of each value unswapped."""
    for source, group in groupby(documents, lambda document: document.source):
        spans = [(span, _cuts_a_word(d.text, span)) for d in group for span in d.spans]
        cutting = [span for span, cuts in spans if cuts]
        if len(cutting) >= max(3, len(spans) * _MOST_CUTTING):
            raise AnonymizerError(
                f"{source}, line {cutting[0].line}: the span {cutting[0].start}-{cutting[0].end} starts or ends "
                f"inside a word, as {len(cutting):,} of the file's {len(spans):,} do; "
                "count characters from 0, not bytes, with the end exclusive"
            )


def _check_amount(documents: Sequence[GoldDocument], settings: Settings) -> None:
    distinct = len({document.text for document in documents if document.text.strip()})
    spans = sum(not span.optional for document in documents for span in document.spans)
    if distinct < FEWEST_DOCUMENTS or spans < FEWEST_SPANS:
        last = next((d for d in reversed(documents) if d.spans), None)
        place = f"{last.source}, line {max(s.line for s in last.spans)}" if last else _files(documents)
        raise AnonymizerError(
            f"{place}: the labels end here, with too little data (different documents: {distinct:,}, "
            f"spans: {spans:,}); training needs {FEWEST_DOCUMENTS} and {FEWEST_SPANS}, so label more"
        )
    if sum(len(document.text) for document in documents) > MOST_CHARACTERS:
        raise AnonymizerError(
            f"{_files(documents)}: more than the limit of {MOST_CHARACTERS:,} characters; train on a sample"
        )
    if settings.private and (settings.delta or DEFAULT_DELTA) * len(documents) >= 1:
        raise AnonymizerError("--delta must be below 1 divided by the number of documents; lower it")


def _labels(documents: Sequence[GoldDocument], base_labels: Sequence[str], settings: Settings) -> list[str]:
    declared = [*settings.labels, *([CANARY_LABEL] if settings.canaries else [])]
    labels = list(dict.fromkeys([*base_labels, *declared]))
    too_many = f"a model holds at most {MAX_LABELS} labels, the base's {len(base_labels)} included"
    if len(labels) > MAX_LABELS:
        raise AnonymizerError(f"--label: {too_many}; merge some")
    for document in documents:
        for span in document.spans:
            if span.optional or span.label in labels:
                continue
            place = f"{document.source}, line {span.line}"
            if settings.private:
                missing = {s.label for d in documents for s in d.spans if not s.optional}.difference(labels)
                flags = " ".join(f"--label {label}" for label in sorted(missing)[:MAX_LABELS])
                raise AnonymizerError(
                    f"{place}: with --epsilon the list of labels cannot come from the data; add {flags}"
                )
            if len(labels) == MAX_LABELS:
                raise AnonymizerError(f"{place}: one label too many, since {too_many}; merge some")
            labels.append(span.label)
    # Sorted, so that sites with the same labels have the same heads, and can be merged.
    return [*base_labels, *sorted(labels[len(base_labels) :])]


def _lot(document: GoldDocument) -> float:
    """From 0 to 1. Copies of a text draw the same lot, so they land on the same side."""
    digest = hashlib.sha256(document.text.encode("utf-8", "replace")).digest()
    return int.from_bytes(digest[:6]) / 2**48


def _split(documents: Sequence[GoldDocument], settings: Settings) -> tuple[list[GoldDocument], ...]:
    # The privacy proof needs each document's side to depend on that document alone.
    cut = settings.holdout
    if not settings.private:
        lots = sorted(set(map(_lot, documents)))
        cut = lots[max(_FEWEST_HELD_OUT, round(len(lots) * settings.holdout))]
    return [d for d in documents if _lot(d) >= cut], [d for d in documents if _lot(d) < cut]


def is_kept(label: str, value: str) -> bool:
    """Whether the default policy keeps this, though many corpora label it."""
    match label:
        case "AGE":
            return all(int(number) <= OLDEST_AGE_SHOWN for number in _NUMBER.findall(value))
        case "DATE_TIME":
            return bool(_YEAR.fullmatch(value))
        case "LOCATION":
            return phrase_key(value) in region_keys()
    return label in KEPT_BY_DEFAULT


def as_scored(document: GoldDocument) -> GoldDocument:
    """What the default policy keeps counts neither way, since no model could make it hidden."""
    spans = [
        replace(span, optional=span.optional or is_kept(span.label, document.text[span.start : span.end]))
        for span in document.spans
    ]
    return replace(document, spans=spans)


def completed(document: GoldDocument, pipeline: Pipeline) -> GoldDocument:
    """Give spans that are in order and apart.

    Where the labels are partial, what the pipeline finds is added as optional. Otherwise it would go unswapped,
    and the model would learn to miss it.
    """
    optional = [span for span in document.spans if span.optional]
    if document.judge != "all":
        optional += [
            GoldSpan(finding.start, finding.end, finding.label, optional=True)
            for finding in findings_in(pipeline, document.text, [], document.hint)
            if document.judge == "none" or finding.label not in NAME_LABELS
        ]
    spans = [span for span in document.spans if not span.optional]
    covered = coverage(len(document.text), ((span.start, span.end) for span in spans))
    for span in optional:
        spans += [replace(span, start=a, end=b) for a, b in uncovered(covered, span.start, span.end)]
        covered[span.start : span.end] = b"\1" * (span.end - span.start)
    return replace(document, spans=sorted(spans, key=lambda span: span.start))
