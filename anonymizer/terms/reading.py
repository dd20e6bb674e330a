"""Gathers each person's de-identified words, so that nobody's text bears on what is kept of another's.

Identifiers are cut out, not replaced, so tag numbers and surrogates play no part.
"""

import copy
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from anonymizer.batch.scan import scans
from anonymizer.core.documents import Document, Handled, HandledSegment, Segment
from anonymizer.core.errors import AnonymizerError, InputError
from anonymizer.engine.names import NameScanner
from anonymizer.engine.observers import Observer, Place
from anonymizer.engine.outcome import Summary
from anonymizer.engine.pipeline import Pipeline
from anonymizer.engine.pool import Workers
from anonymizer.engine.sources import Globs, find_sources, subject_in_path
from anonymizer.formats.common.fields import FieldRules, field_matches
from anonymizer.generalize.edits import between
from anonymizer.generalize.thresholds import is_key, person_of
from anonymizer.noise.words import split
from anonymizer.subjects.ids import normal

MOST_CHARACTERS = 500_000_000
_PER_TEXT = 100  # What holding a text costs beside its characters.
_SPELLING = str.maketrans("\u2019", "'", "\u00ad\u200b\u2060\ufeff")
# A spreadsheet would take 1/2 or 007 for a date or a number, and none begins as a formula does.
_TERM = re.compile(r"(?=.*[^\W\d]).{1,40}|0|[1-9]\d{0,3}")
_JOINS = re.compile(r"[ \t]+|[-\u2010]")
_NO_REMEDY_HERE = re.compile(r", or use --(?:on-error skip|by-subject)")
_NOBODYS = "records or files with no id, or with a placeholder such as 0 or n/a, were left out"
_UNLISTED = "records whose category is not among those listed were left out"


def folded(value: str) -> str:
    return unicodedata.normalize("NFKC", value).strip().casefold()


def kept_words(result: HandledSegment) -> str:
    """In the form that `mechanism.Person` describes."""

    def pieces(text: str) -> Iterator[str]:
        words, gaps = split(unicodedata.normalize("NFKC", text).translate(_SPELLING).lower())
        for gap, word in zip(gaps, words, strict=False):
            yield " " if _JOINS.fullmatch(gap) else "\n"
            yield word if _TERM.fullmatch(word) else "\n"

    stretches = between(result.text, result.findings)
    return "\n".join("".join(pieces(result.text[start:end])) for start, end in stretches).strip()


class Gatherer(Observer):
    """Without a `category_field`, the one category is the empty string."""

    def __init__(self, pipeline: Pipeline, category_field: str | None, categories: Sequence[str]) -> None:
        self._pipeline, self._policy = pipeline, pipeline.policy
        self._category_field, self._categories = category_field, {folded(name): name for name in categories}
        self._rules = FieldRules(self._policy.fields)
        self._apart = [*self._policy.subject_fields, *filter(None, [category_field])]
        self._read_together: set[str] = set()
        self._held = 0
        self.people: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self.left_out: set[str] = set()

    def observe(self, place: Place, handled: Handled) -> None:
        handled = handled.inner or handled
        document = handled.document
        if document.of_names:
            return
        ids = self._ids(place, document)
        # What was found in a document's earlier blocks is looked for in its later ones.
        self._read_together = ids | (self._read_together if document.continues else set())
        if len(self._read_together) > 1:
            raise InputError(
                "a record has the ids of several people; give each person's text its own row or line"
            )
        texts = (kept_words(result) for result in handled if self._is_text(place, result.segment))
        if not (text := "\n".join(filter(None, texts))):
            return
        category = self._category(document)
        if not ids or category is None:
            # Titles and headers are no records.
            if not place.format.has_fields or any(segment.record for segment in document.segments):
                self.left_out.add(_UNLISTED if ids else _NOBODYS)
            return
        self._held += len(text) + _PER_TEXT
        if self._held > MOST_CHARACTERS:
            raise InputError(
                f"the text is over the limit of {MOST_CHARACTERS:,} characters; take fewer people"
            )
        self.people[min(ids)][category].append(text)

    def _ids(self, place: Place, document: Document) -> set[str]:
        """Only what the user named counts. A reader's own guess at a subject can come from the record before."""
        for name in self._policy.subject_fields:
            cells = _cells(document, name)
            if not place.format.has_fields:  # A mail's header has a name beside the address.
                cells = [cell for cell in cells if cell.label == "EMAIL_ADDRESS"] or cells
            if ids := {person for cell in cells if (person := self._person(cell.text))}:
                return ids
        paths = [place.source.path, *([Path(place.name)] if place.members else [])]
        given = next(filter(None, (subject_in_path(self._policy, path) for path in paths)), "")
        return set(filter(None, [self._person(given)]))

    def _person(self, given: str) -> str | None:
        return self._pipeline.subject(normal(given)) if person_of(Document([], given.strip())) else None

    def _category(self, document: Document) -> str | None:
        cells = _cells(document, self._category_field) if self._category_field else None
        values = {""} if cells is None else {folded(cell.text) for cell in cells}
        return self._categories.get(values.pop()) if len(values) == 1 else None

    def _is_text(self, place: Place, segment: Segment) -> bool:
        """A column of diagnoses is `coded`, and its words are wanted as much as those of prose."""
        if not segment.scan or segment.label or not (segment.prose or segment.coded):
            return False
        # The syntax around a table's rows is nobody's.
        if is_key(segment) or (place.format.has_fields and not segment.field):
            return False
        field = segment.field or ""
        is_dropped = self._rules.rule_for(field, place.name, at_any_depth=True).action == "drop"
        is_apart = is_dropped or any(field_matches(name, field) for name in self._apart)
        return not is_apart and any(map(str.isalpha, segment.text))


def _cells(document: Document, name: str) -> list[Segment]:
    return [s for s in document.segments if s.field and field_matches(name, s.field) and not is_key(s)]


def gather(
    pipeline: Pipeline, inputs: Sequence[Path], category_field: str | None, categories: Sequence[str]
) -> tuple[list[dict[str, list[str]]], list[str]]:
    """Each person's text, and warnings that hold no count.

    Any failure ends the run: one person's broken record would otherwise take others' records with it.
    """
    pipeline = copy.copy(pipeline)
    policy = pipeline.policy = replace(pipeline.policy, sample_columns=False, on_error="fail")
    gatherer = Gatherer(pipeline, category_field, categories)
    summary = Summary(warnings=list(pipeline.detector.warnings))
    sources = find_sources(inputs, Globs(policy.include, policy.exclude))
    with Workers(pipeline, policy.jobs, Pipeline.detect) as workers:
        for source, scan in scans(sources, NameScanner(pipeline), workers, show_values=False):
            try:
                summary.add(scan([gatherer]))
            except InputError as error:  # The file was read by a worker, so no job has caught it.
                raise AnonymizerError(f"{NameScanner(pipeline).shown(str(source.path))}: {error}") from None
            for outcome in summary.failed + summary.incomplete:
                raise AnonymizerError(f"{outcome.source}: {_NO_REMEDY_HERE.sub('', str(outcome.reason))}")
    if not gatherer.people:
        remedy = "--category-field and --category" if _UNLISTED in gatherer.left_out else "--subject-field"
        raise AnonymizerError(f"no text could be counted; check the paths and {remedy}")
    # Here, no file falls back on a subject of its own.
    warnings = [warning for warning in summary.warnings if not warning.startswith("--subject-field")]
    return list(gatherer.people.values()), [*warnings, *sorted(gatherer.left_out)]
