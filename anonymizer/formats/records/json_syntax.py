"""JSON as a tree that knows its place in the source, so that an edit leaves every other spelling alone."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from anonymizer.core.errors import InputError
from anonymizer.formats.common.runs import Patch, Run, decoded_runs

MAX_DEPTH = 200
MAX_RECORD = 100_000_000
NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_TOKEN = re.compile(rf"{_STRING}|[{{}}\[\]]|[-\w.+]++")
_ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.")
_TO_BRACKET = re.compile(rf'(?:[^"\[\]{{}}]++|{_STRING})*+')
_TO_BRACKET_OR_COMMA = re.compile(rf'(?:[^"\[\]{{}},]++|{_STRING})*+')
_BLANK = " \t\r\n"


class MalformedError(Exception):
    """One record is bad, and the next may be sound. The message quotes nothing."""


@dataclass(slots=True, repr=False, eq=False)
class Node:
    kind: Literal["object", "array", "string", "number", "literal"]
    start: int
    end: int
    text: str = ""
    key: "Node | None" = None
    children: "Sequence[Node]" = ()
    _members: "dict[str, Node] | None" = None

    @property
    def name(self) -> str:
        return self.key.text if self.key else ""

    def member(self, name: str) -> "Node | None":
        if self._members is None:
            self._members = {child.key.text: child for child in self.children if child.key}
        return self._members.get(name)

    def string(self, name: str) -> str:
        member = self.member(name)
        return member.text if member and member.kind == "string" else ""


def _cause(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].lstrip()
    if after.startswith("```"):
        return "a Markdown fence"
    if after.startswith(("//", "/*", "#")):
        return "a comment"
    if (
        not error.doc.strip()
        or (before.endswith(",") and after.startswith(("}", "]")))
        or after.rstrip() == ","
    ):
        return "a comma too many"
    # The module's messages are fixed phrases, which quote nothing.
    return error.msg.removesuffix(" at").removesuffix(" starting").lower()


def parse(source: str) -> Node:
    too_deep = f"nested deeper than the limit of {MAX_DEPTH}; flatten it"
    try:
        json.loads(source, parse_int=len, parse_float=len, object_pairs_hook=len)
    except json.JSONDecodeError as error:
        raise MalformedError(f"not valid JSON ({_cause(error)}); mend it, or use --on-error skip") from None
    except RecursionError:
        raise MalformedError(too_deep) from None
    top: list[Node] = []
    open_nodes = [(Node("array", 0, 0), top)]
    key = None
    for token in _TOKEN.finditer(source):
        spelt, (parent, siblings) = token[0], open_nodes[-1]
        if spelt in "}]":
            open_nodes.pop()[0].end = token.end()
            continue
        node = Node("literal", *token.span(), spelt, key)
        if spelt in "{[":
            children: list[Node] = []
            node.kind, node.text, node.children = "object" if spelt == "{" else "array", "", children
            open_nodes.append((node, children))
            if len(open_nodes) > MAX_DEPTH + 1:
                raise MalformedError(too_deep)
        elif spelt[0] == '"':
            node.kind, node.text = "string", json.loads(spelt) if "\\" in spelt else spelt[1:-1]
        elif spelt[-1].isdigit():
            node.kind = "number"
        if parent.kind == "object" and key is None:
            key = node
        else:
            siblings.append(node)
            key = None
    return top[0]


def _escape(text: str) -> str:
    return json.dumps(text)[1:-1]


def string_runs(source: str, node: Node) -> list[Run]:
    return decoded_runs(
        source, node.start + 1, node.end - 1, _ESCAPE, lambda e: json.loads(f'"{e}"'), _escape
    )


def removals(parent: Node, removed: Collection[Node]) -> Iterator[Patch]:
    """Patches that take children out of an object or array, each with one comma."""
    children = parent.children
    starts = [(child.key or child).start for child in children]
    last_kept = max((n for n, child in enumerate(children) if child not in removed), default=-1)
    yield from ((starts[n], starts[n + 1], "") for n in range(last_kept) if children[n] in removed)
    if last_kept < len(children) - 1:
        yield children[last_kept].end if last_kept >= 0 else starts[0], children[-1].end, ""


@dataclass(slots=True, repr=False)
class Piece:
    """A record with the white space around it, or what stands between records."""

    kind: Literal["record", "element", "between"]
    text: str
    line: int
    column: int = 1


class Splitter:
    """Cuts a stream into top-level values, and a top-level array into its elements, without their commas."""

    def __init__(self, chunks: Iterable[str]) -> None:
        self._chunks = iter(chunks)
        self._text, self._start = "", 0
        self._line = self._column = 1

    def pieces(self) -> Iterator[Piece]:
        while True:
            if blank := self._blank():
                yield self._take("between", blank)
            if self._start == len(self._text):
                return
            if self._text[self._start] == "[":
                yield from self._elements()
            else:
                yield self._take("record", self._value(in_array=False))

    def _elements(self) -> Iterator[Piece]:
        yield self._take("between", 1)
        blank = self._blank()
        if self._text.startswith("]", self._start + blank):
            yield self._take("between", blank + 1)
            return
        while True:
            yield self._take("element", self._value(in_array=True))
            mark = self._take("between", 1)
            if mark.text == "]":
                yield mark
                return
            if mark.text != ",":
                raise InputError(
                    f"line {mark.line}: not valid JSON, since its brackets do not match; mend it"
                )

    def _more(self) -> bool:
        """At least double what is pending, so that reading it again costs linear time in all."""
        parts = [self._text[self._start :]]
        pending, added = len(parts[0]), 0
        if pending > MAX_RECORD:
            raise InputError(
                f"line {self._line}: a value is over the limit of {MAX_RECORD:,} characters; "
                "save its records as JSON Lines or as a top-level array"
            )
        for chunk in self._chunks:
            parts.append(chunk)
            if (added := added + len(chunk)) >= min(pending, MAX_RECORD + 1 - pending):
                break
        self._text, self._start = "".join(parts), 0
        return added > 0

    def _blank(self) -> int:
        length = 0
        while self._start + length < len(self._text) or self._more():
            if self._text[self._start + length] not in _BLANK:
                break
            length += 1
        return length

    def _value(self, in_array: bool) -> int:
        """The length of the value that is next."""
        length = depth = 0
        while True:
            pattern = _TO_BRACKET_OR_COMMA if in_array and not depth else _TO_BRACKET
            match = pattern.match(self._text, self._start + length)
            assert match
            length, mark = match.end() - self._start, self._text[match.end() : match.end() + 1]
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
                raise InputError(
                    f"line {self._line}: nested deeper than the limit of {MAX_DEPTH}; flatten it"
                )
            if depth <= 0 and not in_array:
                return length

    def _take(self, kind: Literal["record", "element", "between"], length: int) -> Piece:
        piece = Piece(kind, self._text[self._start : self._start + length], self._line, self._column)
        self._start += length
        breaks = piece.text.count("\n")
        self._line += breaks
        self._column = length - piece.text.rfind("\n") if breaks else self._column + length
        return piece
