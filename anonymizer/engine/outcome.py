"""What became of each file, and of the whole run. Only `--show-values` puts an original value here."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from anonymizer.engine.tally import ColumnSummary, TableSummary, add_tables
from anonymizer.formats.common.fields import UNUSED_RULE
from anonymizer.generalize.learnt import Generalization
from anonymizer.replace.replacer import NOBODYS

Status = Literal["done", "failed", "skipped"]


@dataclass
class FileOutcome:
    source: str  # De-identified, unless the user asked to see values.
    status: Status = "done"
    reason: str | None = None
    output: str | None = None
    format: str | None = None
    digest: str | None = None  # SHA-256 of the output. Unkeyed, so it is never reported as it is.
    dropped_records: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    events: Counter[str] = field(default_factory=Counter)
    fields: dict[str, str] = field(default_factory=dict)
    unscanned_fields: list[str] = field(default_factory=list)  # Those that were copied unread.
    warnings: list[str] = field(default_factory=list)
    most_noised_words: int = 0
    encoding: tuple[str, bool] | None = None  # Of a text file, and whether it has a byte order mark.
    inferred: list[str] = field(default_factory=list)  # Encodings other than UTF-8 that were inferred.
    has_links: bool = False  # Whether the output depends on the pipeline's `link_key`.
    disk_full: bool = False
    # Each new name of a file, folder or member that holds replacements, and where in it they stand.
    renamed: dict[str, list[tuple[int, int]]] = field(default_factory=dict)
    # Under `--show-values`: each name that was shown as it is, and its de-identified form.
    revealed: dict[str, str] = field(default_factory=dict, repr=False)
    columns: list[ColumnSummary] = field(default_factory=list)
    allowed: set[str] = field(
        default_factory=set
    )  # The places of the allowed values that first matched here.

    def conceal(self, message: str) -> str:
        for name in sorted(self.revealed, key=len, reverse=True):
            message = message.replace(name, self.revealed[name])
        return message

    def concealed(self) -> "FileOutcome":
        """The outcome as it would be without `--show-values`, which is how every report takes it."""
        return replace(
            self,
            source=self.conceal(self.source),
            reason=self.reason and self.conceal(self.reason),
            fields={self.revealed.get(name, name): treatment for name, treatment in self.fields.items()},
            columns=[
                replace(column, name=self.revealed[column.name], is_concealed=True)
                if column.name in self.revealed
                else column
                for column in self.columns
            ],
            revealed={},
        )

    def fail(self, reason: str) -> None:
        self.status, self.reason, self.output = "failed", reason, None
        self.digest = None
        self.counts.clear()
        self.renamed.clear()


def joined_warnings(earlier: list[str], outcome: FileOutcome, *, is_first: bool) -> list[str]:
    """A rule of the policy is unused only if no file of the run uses it."""
    opening, own = UNUSED_RULE.partition("{")[0], set(outcome.warnings)
    kept = [warning for warning in earlier if warning in own or not warning.startswith(opening)]
    return list(
        dict.fromkeys([*kept, *(w for w in outcome.warnings if is_first or not w.startswith(opening))])
    )


@dataclass
class Summary:
    """Totals, with the outcomes of the files that failed or were skipped."""

    done: int = 0
    resumed: int = 0  # How many of those an earlier run had done.
    stale: list[str] = field(default_factory=list)  # Files in the output folder that are not this run's.
    incomplete: list[FileOutcome] = field(default_factory=list)  # Done, but with records dropped.
    failed: list[FileOutcome] = field(default_factory=list)
    skipped: list[FileOutcome] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    events: Counter[str] = field(default_factory=Counter)
    fields: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    most_noised_words: int = 0
    # This class is public, so new fields go last.
    unscanned_fields: set[str] = field(default_factory=set)
    _tables: dict[object, TableSummary] = field(default_factory=dict, repr=False)
    dates_without_subject: dict[str, int] = field(default_factory=dict)  # By file.
    _allowed: set[str] = field(default_factory=set, repr=False, compare=False)
    generalization: Generalization | None = None

    @property
    def tables(self) -> list[TableSummary]:
        """For each table, its columns: how each was judged, why, and how many cells changed."""
        return list(self._tables.values())

    @property
    def ok(self) -> bool:
        return not self.failed and not self.incomplete and not self.stale

    def warn_of_unused(self, unused: Callable[[set[str]], list[str]]) -> None:
        """What an earlier run's files matched is not known."""
        self.warnings += unused(self._allowed) if self.done and not self.resumed else []

    def add(self, outcome: FileOutcome) -> None:
        self._allowed |= outcome.allowed
        if outcome.status != "done":
            self.events.update(outcome.events if outcome.status == "skipped" else ())
            (self.failed if outcome.status == "failed" else self.skipped).append(outcome)
            return
        self.done += 1
        if dates := outcome.events[NOBODYS.message]:
            self.dates_without_subject[outcome.output or outcome.source] = dates
        if outcome.dropped_records:
            self.incomplete.append(outcome)
        self.counts.update(outcome.counts)
        self.events.update(outcome.events)
        self.fields.update(outcome.fields)
        self.unscanned_fields.update(outcome.unscanned_fields)
        add_tables(self._tables, outcome.source, outcome.format or "", outcome.columns)
        self.warnings[:] = joined_warnings(self.warnings, outcome, is_first=self.done == 1)
        self.most_noised_words = max(self.most_noised_words, outcome.most_noised_words)
