"""What formats hand to the pipeline, and what the pipeline fills in."""

import dataclasses
from collections import Counter
from dataclasses import dataclass
from typing import Any

from anonymizer.core.spans import Edit, Finding, apply_edits


@dataclass(slots=True, repr=False)
class Segment:
    """A piece of text with its place."""

    text: str
    record: int | None = None
    field: str | None = None  # May hold a name, so it is de-identified before it is shown.
    hint: str | None = None  # The column or key name, which detectors read as context.
    label: str | None = None  # Set where the format knows that the whole text is one identifier.
    action: str | None = None  # Set where the policy gives this field its own action.
    scan: bool = True  # False for a field that is kept as it is, unread by detectors and by noise.
    prose: bool = True  # False for keys, headers and other structure, which noise must leave alone.
    line: int = 1  # The line of the source on which the text starts.
    column: int = 1

    # For a block of a longer text: where it starts in the input and in the output, and the text around it.
    # Where an identifier runs on into `after`, the pipeline moves its remainder into `text`.
    offset: int = 0
    output_offset: int = 0
    before: str = ""
    after: str = ""

    findings: list[Finding] = dataclasses.field(default_factory=list)
    near_misses: list[Finding] = dataclasses.field(default_factory=list)
    edits: list[Edit] = dataclasses.field(default_factory=list)

    @property
    def output(self) -> str:
        return apply_edits(self.text, self.edits) if self.edits else self.text


@dataclass(slots=True, repr=False)
class Document:
    """A file, record or message: the reach of tag numbers and of the memory of names."""

    segments: list[Segment]
    subject: str | None = None  # Whose record this is.
    continues: bool = False  # True for a later block of the document handled just before.
    origin: Any = None  # Whatever the format needs to write the document back. The pipeline never reads it.

    warnings: list[str] = dataclasses.field(default_factory=list)
    events: Counter[str] = dataclasses.field(default_factory=Counter)  # Things to count in the report.
    noised_words: int = 0
