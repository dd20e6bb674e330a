"""Findings and edits. They carry positions and never an original value, so printing one reveals nothing."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Finding:
    """An identifier at `text[start:end]`, in code points. Mentions of one thing in a document share `entity`."""

    start: int
    end: int
    label: str
    score: float
    rule: str
    entity: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.start < self.end:
            raise ValueError("a finding needs 0 <= start < end")

    def at(self, start: int, end: int) -> "Finding":
        return Finding(start, end, self.label, self.score, self.rule, self.entity)

    # Workers send these by the million, and the pickling that dataclasses provide is several times slower.
    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Finding, (self.start, self.end, self.label, self.score, self.rule, self.entity)


@dataclass(frozen=True, slots=True)
class Edit:
    """`text[start:end]` became `replacement`, which begins at `output_start` in the new text.

    `finding` is None for a stretch of text that noise rewrote.
    """

    start: int
    end: int
    replacement: str
    output_start: int
    finding: Finding | None = None
    action: str = "noise"

    @property
    def output_end(self) -> int:
        return self.output_start + len(self.replacement)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Edit, (self.start, self.end, self.replacement, self.output_start, self.finding, self.action)

    def __repr__(self) -> str:
        return f"Edit({self.start}:{self.end} -> {self.output_start}:{self.output_end}, {self.action})"


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Join slices from left to right. The edits must be in order and must not overlap."""
    parts: list[str] = []
    position = 0
    for edit in edits:
        if edit.start < position:
            raise ValueError("edits overlap")
        parts += text[position : edit.start], edit.replacement
        position = edit.end
    parts.append(text[position:])
    return "".join(parts)
