"""What formats hand to a handler, and what they get back."""

import dataclasses
import operator
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from anonymizer.core.spans import Edit, Finding, apply_edits
from anonymizer.core.whose import Whose


@dataclass(slots=True, repr=False, eq=False)
class Segment:
    """A piece of text with its place. Its format fills it in, and no handler changes it."""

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
    offset: int = 0
    output_offset: int = 0
    before: str = ""
    after: str = ""

    coded: bool = False  # True for a code, unit or term, in which only firm evidence counts, and no model.
    # For a number that stands for a date: "year", "month" or "day" with the whole date, or "days" for a count.
    stands_for: tuple[str, str] | None = None
    language: str | None = None  # That of its column, which a short or doubtful cell follows.
    key_of: str | None = None  # For an id: the table whose key it is, or PERSON.
    whose: Whose | None = None  # Set where one document holds the records of several people.
    # For an id whose place has no room for a tag: what kind of code must stand in for it.
    link: Literal["uuid", "oid"] | None = None
    ruled: bool = (
        False  # True for a path, option or other word of a program, which every rule reads, and no model.
    )
    code_names: frozenset[str] = frozenset()  # Its words that name something in the program around it.
    # For a date whose type holds nothing but dates: the action that its format takes in place of any other.
    in_place_of_tag: Literal["year", "redact"] | None = None

    def action_taken(self, action: str) -> str:
        """What a reader of the output finds, where the handler took this action."""
        fits = not self.in_place_of_tag or action in ("surrogate", "month", "redact")
        return action if fits else str(self.in_place_of_tag)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Segment, _values_of(self)


_values_of = operator.attrgetter(*(field.name for field in dataclasses.fields(Segment)))


@dataclass(slots=True, repr=False)
class Document:
    """A file, record or message: the reach of tag numbers and of the memory of names."""

    segments: list[Segment]
    subject: str | None = None  # Whose record this is.
    continues: bool = False  # True for a later block of the document handled just before.
    origin: Any = None  # Whatever the format needs to write the document back. The pipeline never reads it.
    of_names: bool = False  # True where the segments are parts of members' names, not content.
    whose: Whose | None = None  # Set by a format whose standard says which ids are the person's.
    is_assigned: bool = False  # Whether the engine has settled `subject`.
    layer: Any = None  # The outermost layer of its segments, where the format has a syntax of its own.

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Document, (self.segments, self.subject, self.continues, None, self.of_names)


class Notice(NamedTuple):
    """Something to tell the user. It quotes no content."""

    message: str
    counted: bool = False  # True for an event that the report counts, and False for a warning.
    allowed: bool = False  # True where it is neither, but the place of an allowed value that has matched.


class Stretch(NamedTuple):
    """A part of a text that is in one language."""

    start: int
    end: int
    language: str


def language_at(stretches: Sequence[Stretch], position: int) -> str:
    return stretches[
        max(0, bisect_right(stretches, position, key=lambda stretch: stretch.start) - 1)
    ].language


class HandledSegment(NamedTuple):
    """Where an identifier ran on into the text after a block, `segment` is a longer copy that holds all of it."""

    segment: Segment
    findings: tuple[Finding, ...] = ()
    near_misses: tuple[Finding, ...] = ()
    edits: tuple[Edit, ...] = ()
    languages: tuple[Stretch, ...] = ()  # Empty where all of it was taken for English.

    def language_at(self, position: int) -> str:
        return language_at(self.languages, position) if self.languages else "en"

    @property
    def text(self) -> str:
        return self.segment.text

    @property
    def output(self) -> str:
        return apply_edits(self.segment.text, self.edits) if self.edits else self.segment.text

    def reaching(self, end: int) -> "HandledSegment":
        segment = self.segment
        if (overrun := end - len(segment.text)) <= 0:
            return self
        text, after = segment.text + segment.after[:overrun], segment.after[overrun:]
        return self._replace(segment=dataclasses.replace(segment, text=text, after=after))


@dataclass(frozen=True, slots=True, repr=False)
class Handled:
    """A handler's result. Iterate over it for all segments in order, or look one up."""

    document: Document
    results: Mapping[Segment, HandledSegment]
    notices: tuple[Notice, ...] = ()
    noised_words: int = 0
    inner: "Handled | None" = None  # Where any text had layers: the result for the document without them.

    @classmethod
    def unchanged(cls, document: Document) -> "Handled":
        return cls(document, {segment: HandledSegment(segment) for segment in document.segments})

    @classmethod
    def of_findings(cls, segment: Segment, findings: Iterable[Finding], subject: str | None) -> "Handled":
        """For identifiers that were found by other means than the detector."""
        return cls(Document([segment], subject), {segment: HandledSegment(segment, tuple(findings))})

    def __iter__(self) -> Iterator[HandledSegment]:
        return iter(self.results.values())

    def __getitem__(self, segment: Segment) -> HandledSegment:
        """Text that was not in the document raises KeyError, so that it cannot be written unscanned."""
        return self.results[segment] if segment.text else self.results.get(segment, HandledSegment(segment))

    @property
    def only(self) -> HandledSegment:
        (result,) = self
        return result

    @property
    def languages(self) -> Counter[str]:
        """The characters in each language, of the text that structure does not explain."""
        counts = Counter[str]()
        for result in self:
            segment = result.segment
            if segment.scan and not segment.label and not segment.coded and segment.text.strip():
                for start, end, language in result.languages or [(0, len(segment.text), "en")]:
                    counts[language] += end - start
        return counts

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(n.message for n in self.notices if not n.counted and not n.allowed))
