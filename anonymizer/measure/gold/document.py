"""A labelled document, and the checks that all of its formats share."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from anonymizer.core.errors import InputError
from anonymizer.core.labels import LABEL_NAME, canonical_label

# What the labels cover: every identifier; only people, places and organizations; or some of them.
JUDGES = ("all", "names", "none")


@dataclass(frozen=True, slots=True)
class GoldSpan:
    """An `optional` span may be hidden or kept. `line` is where its file states it."""

    start: int
    end: int
    label: str
    optional: bool = False
    line: int = 0


@dataclass(repr=False)
class GoldDocument:
    text: str
    spans: list[GoldSpan]
    judge: str = "all"
    hint: str | None = None  # The column or key that the text came from.
    source: str = ""  # The file's name, as it may be printed.


def checked_span(start: object, end: object, label: object, line: int, optional: bool = False) -> GoldSpan:
    # Data frames write whole numbers as 12.0.
    start, end = (int(n) if isinstance(n, float) and n.is_integer() else n for n in (start, end))
    if type(start) is not int or type(end) is not int:
        raise InputError(f"line {line}: a span needs a start and an end that are whole numbers")
    if not isinstance(label, str) or not LABEL_NAME.fullmatch(name := canonical_label(label)):
        raise InputError(f"line {line}: a span needs a label such as PERSON, of at most 40 letters")
    return GoldSpan(start, end, name, optional, line)


def text_that_fits(text: str, quoted: Sequence[tuple[GoldSpan, str]]) -> str:
    """The text with the line ends that its offsets count, since editors and XML parsers change them."""
    plain = text.replace("\r\n", "\n")
    first_misfits = []
    for candidate in (text, plain, plain.replace("\n", "\r\n")):
        misfits = (s.line for s, quote in quoted if candidate[s.start : s.end].split() != quote.split())
        if (line := next(misfits, None)) is None:
            return candidate
        first_misfits.append(line)
    raise InputError(
        f"line {max(first_misfits)}: the text at these offsets is not the text quoted; "
        "count characters from 0, not bytes, with the end exclusive"
    )


def check_offsets(document: GoldDocument, *, allow_overlaps: bool) -> None:
    for span in document.spans:
        where = f"line {span.line}: the span {span.start}-{span.end}"
        if not 0 <= span.start < span.end <= len(document.text):
            raise InputError(
                f"{where} is empty or outside the text's {len(document.text):,} characters; "
                "count characters from 0, not bytes, with the end exclusive"
            )
        if document.text[span.start : span.end].isspace():
            raise InputError(f"{where} holds only white space; check its offsets")
    if allow_overlaps:
        return
    for first, second in pairwise(span for span in document.spans if not span.optional):
        if second.start < first.end:
            raise InputError(
                f"line {second.line}: the span {second.start}-{second.end} overlaps "
                f"{first.start}-{first.end}; keep one of them"
            )
