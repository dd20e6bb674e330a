"""Reads a release and an attacker's background, and measures what still gives a person away."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from anonymizer.batch.generalizing import owner_of
from anonymizer.batch.scan import read_paths
from anonymizer.core.documents import Document, Handled, Segment
from anonymizer.core.errors import AnonymizerError
from anonymizer.detect.language import language_of
from anonymizer.disclosure.scorer import THRESHOLD, scored
from anonymizer.engine.names import NameScanner
from anonymizer.engine.observers import Observer, Place
from anonymizer.engine.outcome import Summary
from anonymizer.engine.pipeline import Pipeline
from anonymizer.formats.common.fields import field_matches
from anonymizer.generalize.edits import is_prose
from anonymizer.generalize.thresholds import TAG, is_key, person_of
from anonymizer.measure.linkage import Linkage, link

_FEW_CANDIDATES = 20
_TWO_WORDS = re.compile(r"\w\W*\s\W*\w")
_NOT_ENGLISH = "sentences are scored in English only, so text in other languages was not ranked"


@dataclass(frozen=True, repr=False)
class Sentence:
    """`start` and `end` count code points in the field, or in the whole of a text."""

    source: str
    record: int | None
    field: str | None
    line: int
    start: int
    end: int
    score: float
    categories: tuple[str, ...]
    text: str | None


@dataclass(repr=False)
class ReadDocument:
    source: str
    record: int | None
    subject: str | None
    texts: list[str] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)


@dataclass(repr=False)
class Risk:
    summaries: list[Summary]
    documents: int
    scored_sentences: int
    flagged: list[ReadDocument]  # The most telling first.
    sentences: list[Sentence]  # Likewise.
    linkage: Linkage | None

    @property
    def categories(self) -> dict[str, int]:
        return dict(Counter(name for own in self.sentences for name in own.categories).most_common())


class _Reader(Observer):
    def __init__(
        self, names: NameScanner, *, keep_text: bool, least_score: float | None, show_values: bool
    ) -> None:
        self._names, self._policy = names, names.pipeline.policy
        self._keep_text, self._least_score, self._show_values = keep_text, least_score, show_values
        self.documents: dict[Hashable, ReadDocument] = {}
        self.scored_sentences, self.has_other_languages = 0, False

    def observe(self, place: Place, handled: Handled) -> None:
        document = handled.document
        segments = [s for s in document.segments if self._is_content(s)]
        if document.of_names or not segments:
            return
        key = owner_of(place, Document(segments))
        if (own := self.documents.get(key)) is None:
            record = segments[0].record if place.format.has_fields or place.format.name == "mbox" else None
            is_archived = place.outer_format in ("zip", "tar", "gzip") and place.members
            name = place.name if is_archived else "/".join(place.source.parts)
            by_name = None if record else str(PurePosixPath(name or "-").with_suffix(""))
            source = "!".join([place.shown, *(place.members[:1] if is_archived else ())])
            own = self.documents[key] = ReadDocument(source, record, person_of(document) or by_name)
        inner = [s for s in handled.inner.document.segments if self._is_content(s)] if handled.inner else None
        if self._keep_text:
            own.texts += (TAG.sub(" ", segment.text) for segment in inner or segments)
        for segment in inner or segments if self._least_score is not None else ():
            if is_prose(segment) and _TWO_WORDS.search(segment.text):
                self._score(own, segment)

    def _is_content(self, segment: Segment) -> bool:
        """The id that gives the true pairs must not help the attacker."""
        is_subject = any(field_matches(name, segment.field or "") for name in self._policy.subject_fields)
        is_heading = segment.hint is None and not segment.prose
        is_read = segment.scan or not self._policy.only_fields
        return bool(segment.text.strip()) and is_read and not (is_subject or is_heading or is_key(segment))

    def _score(self, document: ReadDocument, segment: Segment) -> None:
        text, line, position = segment.text, segment.line, 0
        if (self._policy.language or language_of([text])) != "en":
            self.has_other_languages = True
            return
        for start, end, score, categories in scored(text):
            self.scored_sentences += 1
            if score >= (self._least_score or 0):
                line, position = line + (0 if document.record else text.count("\n", position, start)), start
                name = segment.field and self._names.shown_field(segment.field, show_values=self._show_values)
                place = (
                    document.source,
                    segment.record,
                    name,
                    line,
                    segment.offset + start,
                    segment.offset + end,
                )
                shown = text[start:end] if self._show_values else None
                document.sentences.append(Sentence(*place, round(score, 4), categories, shown))


def measure_risk(
    pipeline: Pipeline,
    release: Sequence[Path],
    background: Sequence[Path] = (),
    *,
    least_score: float = THRESHOLD,
    show_values: bool = False,
) -> Risk:
    names = NameScanner(pipeline)
    ours = _Reader(names, keep_text=bool(background), least_score=least_score, show_values=show_values)
    summaries = [read_paths(names, release, [ours], show_values=show_values)]
    warnings, documents, linkage = summaries[0].warnings, list(ours.documents.values()), None
    warnings += [_NOT_ENGLISH] * ours.has_other_languages
    if background:
        theirs = _Reader(names, keep_text=True, least_score=None, show_values=show_values)
        summaries.append(read_paths(names, background, [theirs], show_values=show_values))
        if all(summary.ok for summary in summaries):
            linkage = _linkage(documents, list(theirs.documents.values()), warnings)
    flagged = [document for document in documents if document.sentences]
    flagged.sort(key=lambda document: -sum(sentence.score for sentence in document.sentences))
    sentences = sorted(
        (own for document in flagged for own in document.sentences), key=lambda own: -own.score
    )
    return Risk(summaries, len(documents), ours.scored_sentences, flagged, sentences, linkage)


def _linkage(release: list[ReadDocument], background: list[ReadDocument], warnings: list[str]) -> Linkage:
    held: dict[str, list[str]] = {}
    for n, document in enumerate(background):
        # A text that is nobody's still stands in the attacker's way.
        held.setdefault(document.subject or f"\0{n}", []).extend(document.texts)
    paired = [(own.subject, "\n".join(own.texts)) for own in release if own.subject and own.subject in held]
    if not paired:
        raise AnonymizerError(
            "no released document has a subject that --background has; give both the same file names, "
            "or the same ids in a --subject-field"
        )
    if len(held) < 2:
        raise AnonymizerError("--background holds one subject, to whom everything links; give it more")
    if unpaired := len(release) - len(paired):
        warnings.append(
            f"{unpaired:,} released documents have no subject in --background, and were not tried"
        )
    if len(held) < _FEW_CANDIDATES:
        warnings.append(
            "--background holds few subjects, so linking is easier than among the real candidates"
        )
    return link(paired, {subject: "\n".join(texts) for subject, texts in held.items()})
