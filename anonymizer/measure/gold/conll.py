"""CoNLL: a token a line with an IOB1, IOB2, BIOES or BILOU tag, and a blank line after each sentence."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterator

from anonymizer.core.errors import InputError
from anonymizer.core.labels import NAME_LABELS
from anonymizer.measure.gold.document import GoldDocument, GoldSpan, checked_span

_TAG = re.compile(r"O|([BIESLU])[-_](\S+)", re.IGNORECASE)
_NEW_DOCUMENT = re.compile(r"^(?:-DOCSTART-|# newdoc)", re.MULTILINE)
_NO_SPACE_BEFORE = re.compile(r"[.,;:!?%)\]]+|['’](?:s|re|ve|ll|d|m)|n['’]t", re.IGNORECASE)
_SAMPLE = 20_000


def _cells(source: str) -> list[str]:
    cells = [cell.strip() for cell in source.split("\t")] if "\t" in source.strip() else source.split()
    is_comment = source.startswith("#") and not any(map(_TAG.fullmatch, cells[1:]))
    return [] if is_comment or _NEW_DOCUMENT.match(source) else cells


def columns(content: str) -> tuple[int, int] | None:
    """Those of the tokens and of the tags. Of two with tags the last counts, as the first marks phrases."""
    rows = [cells for source in content[:_SAMPLE].split("\n") if (cells := _cells(source))]
    tags = Counter(n for cells in rows for n, cell in enumerate(cells) if n and _TAG.fullmatch(cell))
    tag = max((n for n, count in tags.items() if count > len(rows) / 2), default=None)
    if tag is None:
        return None
    return int(tag > 1 and all(cells[0].isdecimal() for cells in rows)), tag


class _Builder:
    """Joins tokens into text as people would have written it."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.spans: list[GoldSpan] = []
        self._length, self._gap, self._inside = 0, "", False

    def end_sentence(self) -> None:
        self._gap, self._inside = "\n" if self.parts else "", False

    def add(self, token: str, tag: re.Match[str], line: int) -> None:
        gap = "" if self._gap == " " and _NO_SPACE_BEFORE.fullmatch(token) else self._gap
        start = self._length + len(gap)
        self.parts += gap, token
        self._length, self._gap = start + len(token), "" if token in ("(", "[") else " "
        position = (tag[1] or "O").upper()
        if position != "O":
            span = checked_span(start, self._length, tag[2], line)
            if self._inside and position in "IEL" and self.spans[-1].label == span.label:
                span = dataclasses.replace(self.spans.pop(), end=span.end)
            self.spans.append(span)
        self._inside = position in "BI"


def _builders(content: str, token: int, tag: int) -> Iterator[_Builder]:
    """Where the file marks no documents, each sentence is one."""
    marks_documents = bool(_NEW_DOCUMENT.search(content))
    builder = _Builder()
    for line, source in enumerate(content.split("\n"), 1):
        if _NEW_DOCUMENT.match(source) or not (source.strip() or marks_documents):
            yield builder
            builder = _Builder()
        elif not source.strip():
            builder.end_sentence()
        elif cells := _cells(source):
            if len(cells) <= tag or not (match := _TAG.fullmatch(cells[tag])):
                raise InputError(f"line {line}: column {tag + 1} needs a tag such as O, B-PER or I-PER")
            builder.add(cells[token], match, line)
    yield builder


def read(content: str) -> list[GoldDocument]:
    if (found := columns(content)) is None:
        raise InputError("line 1: not CoNLL; each line needs a token and a tag such as O, B-PER or I-PER")
    builders = [builder for builder in _builders(content, *found) if builder.parts]
    labels = {span.label for builder in builders for span in builder.spans}
    # The classic corpora leave dates and numbers unlabelled, so hiding those is no error.
    judge = "names" if labels <= NAME_LABELS | {"MISC"} else "all"
    return [GoldDocument("".join(builder.parts), builder.spans, judge) for builder in builders]
