"""Lists the findings in files, for `detect` and its review page."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from anonymizer.batch.first_pass import knowing_people
from anonymizer.batch.scan import scan_paths
from anonymizer.core.documents import Handled
from anonymizer.engine.file_job import FileJob
from anonymizer.engine.names import NameScanner
from anonymizer.engine.observers import Observer, Place
from anonymizer.engine.outcome import FileOutcome, Summary
from anonymizer.engine.output import sink_opener
from anonymizer.engine.pool import others_can_read
from anonymizer.engine.sources import STDIN, Globs, Source, find_sources
from anonymizer.review.page import LIMIT, ReviewPage, check_destination

Found = Callable[[dict[str, Any]], None]
_READ_ALIKE = ("text", "csv", "tsv", "json", "jsonl")


@dataclass(repr=False)
class _ForThePage(Observer):
    """The page must hold the documents that `run` will see, or no decision would fit them.

    Most formats show `detect` more: the parts that `run` removes unread. Their files are read again, as `run` does.
    """

    page: ReviewPage
    read_alike: tuple[str, ...]
    later: dict[Source, None] = field(default_factory=dict)

    def observe(self, place: Place, handled: Handled) -> None:
        source = place.source
        if source in self.later:
            return
        if place.outer_format in self.read_alike or source.path == STDIN or not others_can_read(source.path):
            self.page.observe(place, handled)
        else:
            self.later[source] = None

    def read_the_rest(
        self, names: NameScanner, inputs: Sequence[Path], *, show_values: bool
    ) -> list[FileOutcome]:
        """Gives the files that `run` would fail on."""
        if not self.later:
            return []
        globs = Globs(names.pipeline.policy.include, names.pipeline.policy.exclude)
        with knowing_people(names, find_sources(inputs, globs), [], rewriting=False) as known:
            jobs = (
                FileJob(
                    known.pipeline.detect,
                    [self.page],
                    known,
                    source,
                    show_values=show_values,
                    keep_names=True,
                )
                for source in self.later
                if not self.page.cut_short
            )
            outcomes = (job.run(sink_opener(Path(os.devnull))) for job in jobs)
            return [outcome for outcome in outcomes if outcome.status == "failed"]


@dataclass(repr=False)
class _Listing(Observer):
    names: NameScanner
    found: Found
    show_values: bool

    def observe(self, place: Place, handled: Handled) -> None:
        for segment, findings, *_ in handled:
            for finding in findings:
                line = {
                    "source": "!".join([place.shown, *place.members]),
                    "record": segment.record,
                    "field": segment.field
                    and self.names.shown_field(segment.field, show_values=self.show_values),
                    "start": segment.offset + finding.start,
                    "end": segment.offset + finding.end,
                    "label": finding.label,
                    "score": finding.score,
                    "rule": finding.rule,
                }
                if self.show_values:
                    line["text"] = segment.text[finding.start : finding.end]
                self.found(line)


def list_findings(
    names: NameScanner,
    inputs: Sequence[Path],
    found: Found,
    review: Path | None,
    protected: Sequence[Path],
    *,
    overwrite: bool,
    show_values: bool,
) -> Summary:
    listing = _Listing(names, found, show_values)
    if review is None:
        return scan_paths(names, inputs, [listing], show_values=show_values)
    check_destination(review, [*inputs, *filter(Path.is_file, protected)], overwrite)
    page = ReviewPage(names, show_values=show_values)
    pipeline = names.pipeline  # A scan ties `names` to its own first pass.
    reader = _ForThePage(page, ("text",) if "drop" in pipeline.policy.actions else _READ_ALIKE)
    summary = scan_paths(names, inputs, [reader, listing], show_values=show_values)
    failed = reader.read_the_rest(NameScanner(pipeline), inputs, show_values=show_values)
    if summary.done or summary.ok or len(failed) < len(reader.later):
        page.write(review, replace(summary, failed=summary.failed + failed), overwrite)
        summary.warnings.append("the review page holds the original text; guard it as you do the input")
        if page.cut_short:
            reason = f"the page stops at its limit of {LIMIT}; review a smaller sample"
            summary.add(FileOutcome("--review", "failed", reason))
    return summary
