"""What the gate reports."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Protocol

from anonymizer.engine.names import printable

BLIND_SPOTS = (
    "A pass means that this detector found nothing more. It shares the blind spots of `run`: "
    "`anonymizer canary` estimates how much it misses on your data."
)
_MOST_ROWS = 50


@dataclass(frozen=True, slots=True)
class Issue:
    """A finding, or a breach of the manifest or of a table's threshold. Names in it are ready to be printed."""

    path: str
    label: str
    rule: str
    line: int = 1
    column: int = 1
    member: str | None = None
    record: int | None = None
    field: str | None = None
    start: int | None = None  # Code points into the field or text, as `detect` gives them.
    end: int | None = None
    score: float | None = None
    detail: str | None = None
    rows: tuple[int, ...] = ()
    text: str | None = None  # Only under `--show-values`.

    def __repr__(self) -> str:
        return f"Issue({self.line}:{self.column}, {self.label}, {self.rule})"

    @property
    def message(self) -> str:
        notes = [self.detail] if self.detail else []
        if self.rows:
            more = f" and {len(self.rows) - _MOST_ROWS:,} more" if len(self.rows) > _MOST_ROWS else ""
            notes.append(
                f"row{'s' * (len(self.rows) > 1)} {', '.join(map(str, self.rows[:_MOST_ROWS]))}{more}"
            )
        where = f" ({'; '.join(notes)})" if notes else ""
        return f"{self.label} {self.rule}{where}" + ("" if self.text is None else f": {printable(self.text)}")

    def __str__(self) -> str:
        return (
            f"{self.path}{f'!{self.member}' if self.member else ''}:{self.line}:{self.column}: {self.message}"
        )


@dataclass
class Verdict:
    scanned: int = 0
    findings: Counter[str] = field(default_factory=Counter)
    excused: int = 0  # By the manifest.
    accepted: int = 0  # By the baseline.
    errors: list[tuple[str | None, str]] = field(
        default_factory=list
    )  # A path, if there is one, and a reason.
    warnings: list[str] = field(default_factory=list)
    issues: list[Issue] = field(default_factory=list)  # Unless a reporter took them as they came.
    allowed_lines: int = 0  # Those on which `anonymizer:allow` accepted a finding.
    boilerplate: int = 0
    release_digest: str | None = None  # Of the files that were checked. None for a pipe.
    detection_stamp: str | None = None  # Lets an audit tell whether it looked as the run did.

    @property
    def ok(self) -> bool:
        return self.status == 0

    @property
    def status(self) -> int:
        return 2 if self.errors else 1 if self.findings else 0


class Reporter(Protocol):
    def issue(self, issue: Issue) -> None: ...

    def scanned(self, path: str) -> None:
        """A file was read to its end, and its own issues have been given."""

    def finish(self, verdict: Verdict) -> None: ...
