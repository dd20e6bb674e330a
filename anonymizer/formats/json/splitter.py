"""Cuts a stream of JSON into pieces that are small enough to parse."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from anonymizer.core.errors import InputError
from anonymizer.formats.records.json_syntax import MAX_DEPTH, STRING, Piece, PieceKind

MAX_RECORD = 50_000_000
# A value is cut up if it is this long and has many parts, or is far longer. One long string is no reason.
LARGE, _MANY_COMMAS, _VERY_LARGE = 1_000_000, 2_000, 8_000_000
_MEMBERS_LENGTH = 50_000
# A transcript's words must be read with its text.
_WORDS, _LONG_TRANSCRIPT = re.compile(r'"words"\s*+:\s*+\['), 4_000_000
_TO_BRACKET = re.compile(rf'(?:[^"\[\]{{}}]++|{STRING})*+')
_TO_BRACKET_OR_COMMA = re.compile(rf'(?:[^"\[\]{{}},]++|{STRING})*+')
_OPENING = re.compile(rf"\s*+(?:{STRING}\s*+:\s*+)?[\[{{]")
_RECORD = re.compile(r'\s*+(?:\{|\[[^"]*+")')
_RESOURCE = re.compile(
    rf'\s*+\{{(?:[^"\[\]{{}}]++|(?!"resourceType"){STRING})*+"resourceType"\s*+:\s*+"(\w+)"'
)
_SORTED_BUNDLE = re.compile(r'\s*+\{\s*+"entry"\s*+:\s*+\[.*?"resourceType"', re.DOTALL)
_BLANK = " \t\r\n"
_UNMATCHED = "not valid JSON, since its brackets do not match; mend it"


@dataclass(slots=True, repr=False)
class Opening(Piece):
    of_bundle: bool = False
    is_element: bool = False  # Of a top-level array.


class Splitter:
    """Gives top-level values, a top-level array's elements and a large value's parts, without their commas."""

    def __init__(self, chunks: Iterable[str], line: int = 1) -> None:
        self._chunks = iter(chunks)
        self._text, self._start = "", 0
        self._line, self._column = line, 1

    def pieces(self) -> Iterator[Piece]:
        while True:
            if blank := self._blank():
                yield self._take("between", blank)
            if self._start == len(self._text):
                return
            if self._text[self._start] == "[":
                yield from self._elements()
            else:
                yield from self._record("record")

    def _elements(self) -> Iterator[Piece]:
        yield self._take("between", 1)
        blank = self._blank()
        if self._text.startswith("]", self._start + blank):
            yield self._take("between", blank + 1)
            return
        while True:
            yield from self._record("element")
            mark = self._take("between", 1)
            if mark.text == "]":
                yield mark
                return
            if mark.text != ",":
                raise InputError(f"line {mark.line}: {_UNMATCHED}")

    def _record(self, kind: PieceKind) -> Iterator[Piece]:
        """Of FHIR, whose elements are read by their place in the whole, only a bundle is cut: at its entries."""
        in_array = kind == "element"
        if (length := self._value(in_array=in_array, may_cut=True)) is None:
            head = self._start, self._start + LARGE
            resource = _RESOURCE.match(self._text, *head)
            is_bundle = resource[1] == "Bundle" if resource else bool(_SORTED_BUNDLE.match(self._text, *head))
            if is_bundle or not resource:
                yield from self._parts(1, is_bundle, in_array)
                if in_array and (blank := self._blank()):
                    yield self._take("members", blank)
                return
            length = self._value(in_array=in_array, may_cut=False)
        yield self._take(kind, length or 0)

    def _parts(self, depth: int, is_bundle: bool, is_element: bool = False) -> Iterator[Piece]:
        opening = _OPENING.match(self._text, self._start)
        if not opening:
            raise InputError(f"line {self._line}: not valid JSON, since a key or comma is missing; mend it")
        if depth > MAX_DEPTH:
            raise self._too_deep()
        in_list = opening[0].endswith("[")
        piece = self._take("opening", opening.end() - self._start)
        yield Opening(
            piece.kind, piece.text, piece.line, piece.column, of_bundle=is_bundle, is_element=is_element
        )
        held, mark = 0, ","  # The length of the members that wait, with the comma after the last.
        while mark == ",":
            may_cut = not is_bundle or (depth == 1 and self._is_next(held, '"entry"'))
            length = self._value(in_array=True, may_cut=may_cut, offset=held)
            is_item = (
                in_list and length and _RECORD.match(self._text, self._start + held, self._start + length)
            )
            if held and (length is None or is_item):
                yield self._take("members", held - 1)
                self._take("between", 1)
                length, held = length and length - held, 0
            if length is None:
                yield from self._parts(depth + 1, is_bundle)
                if blank := self._blank():
                    yield self._take("members", blank)
            elif not self._text[self._start + held : self._start + length].strip():
                raise InputError(f"line {self._line}: not valid JSON (a comma too many); mend it")
            elif is_item or length > _MEMBERS_LENGTH or self._text[self._start + length] != ",":
                yield self._take("item" if is_item else "members", length)
                held = 0
            else:
                held = length + 1
                continue
            mark = (closing := self._take("closing", 1)).text
        if mark != "]}"[not in_list]:
            raise InputError(f"line {self._line}: {_UNMATCHED}")
        yield closing

    def _is_next(self, offset: int, word: str) -> bool:
        offset = self._blank(offset)
        while self._start + offset + len(word) > len(self._text) and self._more():
            pass
        return self._text.startswith(word, self._start + offset)

    def _more(self) -> bool:
        """At least double what is pending, so that reading it again costs linear time in all."""
        parts = [self._text[self._start :]]
        pending, added = len(parts[0]), 0
        if pending > MAX_RECORD:
            raise InputError(
                f"line {self._line}: a value is over the limit of {MAX_RECORD:,} characters; split it"
            )
        for chunk in self._chunks:
            parts.append(chunk)
            if (added := added + len(chunk)) >= min(pending, MAX_RECORD + 1 - pending):
                break
        self._text, self._start = "".join(parts), 0
        return added > 0

    def _blank(self, length: int = 0) -> int:
        while self._start + length < len(self._text) or self._more():
            if self._text[self._start + length] not in _BLANK:
                break
            length += 1
        return length

    def _value(self, *, in_array: bool, may_cut: bool, offset: int = 0) -> int | None:
        """Where the value at `offset` ends, or None if it is to be cut up."""
        length, depth, largest = offset, 0, LARGE
        while True:
            pattern = _TO_BRACKET_OR_COMMA if in_array and not depth else _TO_BRACKET
            match = pattern.match(self._text, self._start + length)
            assert match
            length, mark = match.end() - self._start, self._text[match.end() : match.end() + 1]
            if may_cut and depth and length - offset > largest:
                start = self._start + offset
                if largest == LARGE and _WORDS.search(self._text, start, start + LARGE):
                    largest = _LONG_TRANSCRIPT
                    continue
                if largest == _VERY_LARGE or self._text.count(",", start, start + LARGE) > _MANY_COMMAS:
                    return None
                largest = _VERY_LARGE
                continue
            if mark in ('"', ""):
                if (not mark or self._text.find("\n", match.end()) < 0) and self._more():
                    continue
                if not mark and not depth and not in_array:
                    return length
                line = self._line + self._text.count("\n", self._start, self._start + length)
                cause = "a string is not closed" if mark else "it is cut short"
                raise InputError(f"line {line}: not valid JSON, since {cause}; mend it, or export it again")
            if in_array and not depth and mark in ",]}":
                return length
            depth += 1 if mark in "[{" else -1
            length += 1
            if depth > MAX_DEPTH:
                raise self._too_deep()
            if depth <= 0 and not in_array:
                return length

    def _too_deep(self) -> InputError:
        return InputError(f"line {self._line}: nested deeper than the limit of {MAX_DEPTH}; flatten it")

    def _take(self, kind: PieceKind, length: int) -> Piece:
        piece = Piece(kind, self._text[self._start : self._start + length], self._line, self._column)
        self._start += length
        breaks = piece.text.count("\n")
        self._line += breaks
        self._column = length - piece.text.rfind("\n") if breaks else self._column + length
        return piece
