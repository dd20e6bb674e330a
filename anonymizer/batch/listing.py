"""Lists the findings in files, for `detect` and its review page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from anonymizer.batch.scan import scan_paths
from anonymizer.core.documents import Handled
from anonymizer.engine.names import NameScanner
from anonymizer.engine.observers import Observer, Place
from anonymizer.engine.outcome import FileOutcome, Summary
from anonymizer.review.page import LIMIT, ReviewPage, check_destination

Found = Callable[[dict[str, Any]], None]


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
    summary = scan_paths(names, inputs, [page, listing], show_values=show_values)
    if summary.done or summary.ok:
        page.write(review, summary, overwrite)
        summary.warnings.append("the review page holds the original text; guard it as you do the input")
        if page.cut_short:
            reason = f"the page stops at its limit of {LIMIT}; review a smaller sample"
            summary.add(FileOutcome("--review", "failed", reason))
    return summary
