"""The first passes of `--quasi` and `--rare`. Both end before anything is written."""

import copy
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path

from anonymizer.batch.scan import scans
from anonymizer.core.documents import Document, Handled, Segment
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.spans import Edit
from anonymizer.engine.file_job import FileJob
from anonymizer.engine.names import NameScanner
from anonymizer.engine.observers import Observer, Place
from anonymizer.engine.outcome import Summary
from anonymizer.engine.output import atomic_file, lies_within
from anonymizer.engine.pipeline import DocumentState, Pipeline, read_only
from anonymizer.engine.pool import Workers, others_can_read
from anonymizer.engine.sources import STDIN, Globs, Source, find_sources
from anonymizer.formats.common.fields import FieldRules
from anonymizer.generalize.learnt import Learnt
from anonymizer.generalize.rare import CommonWords, WordCounter
from anonymizer.generalize.table import TablePlan, TableSurvey
from anonymizer.generalize.thresholds import Thresholds, person_of

# These can hold a range where a number stood.
_TABLES = ("csv", "tsv", "json", "jsonl", "xlsx")
_FORGOT = "--rare met more distinct words than it holds, so some words that K subjects use went too"


class _TableObserver(Observer):
    def __init__(self, survey: TableSurvey) -> None:
        self._survey, self._last_row = survey, 0
        self._table: tuple[Path, int] | None = None
        self.name = ""
        self.problem: str | None = None

    def observe(self, place: Place, handled: Handled) -> None:
        if not place.format.has_fields or not self._survey.add(handled.document):
            return
        table = place.source.path, place.member_number
        row = next(segment.record for segment in handled.document.segments if segment.record)
        if place.format.name not in _TABLES:
            self.problem = f"{place.shown}: --quasi rewrites {', '.join(_TABLES)}; save it as one of those"
        # Row numbers start again in each sheet.
        elif self._table not in (None, table) or row <= self._last_row:
            self.problem = self.problem or (
                f"{place.shown}: a second table has columns of --quasi, and would give away what the first hides; "
                "join them, or --exclude one"
            )
        self._table, self._last_row, self.name = table, row, place.name


def owner_of(place: Place, document: Document) -> Hashable:
    """The subject, or else the record or file. Pages and attachments are no documents of their own."""
    has_records = place.format.has_fields or place.format.name == "mbox"
    record = next((s.record for s in document.segments if s.record), None) if has_records else None
    is_archive = place.outer_format in ("zip", "tar", "gzip")
    return person_of(document) or (place.source.path, place.members[:is_archive], record)


class _WordObserver(Observer):
    def __init__(self, counter: WordCounter) -> None:
        self._counter = counter

    def observe(self, place: Place, handled: Handled) -> None:
        if not handled.document.of_names:
            self._counter.add(handled.inner or handled, owner_of(place, handled.document))


def learn(names: NameScanner, inputs: Sequence[Path], output: Path | None, summary: Summary) -> None:
    """Gives `names` a pipeline that knows the plan for the table, and the common words."""
    pipeline = names.pipeline
    policy, thresholds = pipeline.policy, Thresholds.of(pipeline.policy)
    sources = list(find_sources(inputs, Globs(policy.include, policy.exclude)))
    is_pipe = any(
        source.path == STDIN or (source.path.exists() and not others_can_read(source.path))
        for source in sources
        if not (source.problem or source.skipped)
    )
    to_count = policy.rare if pipeline.learnt.words is None else None
    if is_pipe and thresholds:
        raise AnonymizerError("--quasi reads its table twice, which a pipe does not allow; name the file")
    if is_pipe and to_count:
        raise AnonymizerError(
            "--rare reads its input twice, which a pipe does not allow; give a --word-list from a run on files"
        )
    to_save = policy.word_list if to_count else None
    if to_save and any(lies_within(to_save, path) for path in (*inputs, output) if path):
        raise AnonymizerError("--word-list lies in an input or the output; keep it apart")
    words = _common_words(names, sources, to_count, summary) if to_count else pipeline.learnt.words
    names.pipeline = copy.copy(pipeline)
    names.pipeline.learnt = Learnt(None, words)
    if thresholds:
        names.pipeline.learnt = Learnt(_plan(names, sources, thresholds, summary), words)
    if words and to_save and not policy.dry_run:
        with atomic_file(to_save) as file:
            file.write(words.saved())


def _plan(names: NameScanner, sources: list[Source], thresholds: Thresholds, summary: Summary) -> TablePlan:
    def shown(cell: Segment) -> str:
        """Two rare diagnoses that both become a tag are one value for --min-l."""
        cell = replace(cell, text=cell.text.strip())
        handled = names.pipeline.detect(Document([cell]), DocumentState())
        tags = tuple(Edit(f.start, f.end, f"[{f.label}]", 0, f) for f in handled.only.findings)
        tagged = replace(handled, results={cell: handled.only._replace(edits=tags)})
        return names.pipeline.generalized(tagged).only.output

    if thresholds.max_t is not None:
        if thresholds.min_k is None and thresholds.min_l is None:
            raise AnonymizerError("`run` generalizes until --min-k and --min-l hold; give one of them")
        summary.warnings.append("`run` does not aim at max_t; `check` measures it")
    survey = TableSurvey(names.pipeline.policy, thresholds, shown)
    observer = _TableObserver(survey)
    for source in sources:
        found = survey.rows
        outcome = FileJob(read_only, [observer], names, source, peel=False).run()
        # Rows of a table that is not written would hide nobody.
        if outcome.status == "failed" and (survey.rows > found or source.alone):
            raise AnonymizerError(f"{outcome.source}: {outcome.reason}")
    if observer.problem:
        raise AnonymizerError(observer.problem)
    for name, given in thresholds.given.items():
        if name not in survey.found:
            raise AnonymizerError(
                f"no table has the column {names.shown_field(given)}; check --quasi and --sensitive"
            )
    plan, done = survey.plan()
    rules = FieldRules(names.pipeline.policy.fields)
    summary.warnings += [
        f"{names.shown_field(field)} still gives away the exact {names.shown_field(quasi)}, since each of its "
        "values goes with one; drop it, or add it to --quasi"
        for field, quasi in survey.twins()
        if done.loss_by_column[quasi] and rules.rule_for(field, observer.name).action != "drop"
    ]
    losses = {names.shown_field(name): loss for name, loss in done.loss_by_column.items()}
    summary.generalization = replace(done, loss_by_column=losses)
    return plan


def _common_words(names: NameScanner, sources: list[Source], k: int, summary: Summary) -> CommonWords:
    """Identifiers are found here too, so that a saved list holds no word that the output would not."""
    counter = WordCounter(k)
    with Workers(names.pipeline, names.pipeline.policy.jobs, Pipeline.detect) as workers:
        for source, scan in scans(sources, names, workers, show_values=False):
            if (outcome := scan([_WordObserver(counter)])).status == "failed" and source.alone:
                raise AnonymizerError(f"{outcome.source}: {outcome.reason}")
    summary.warnings += [_FORGOT] * counter.has_forgotten
    return counter.common_words()
