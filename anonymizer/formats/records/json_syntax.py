"""JSON as a tree that knows its place in the source, so that an edit leaves every other spelling alone."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from anonymizer.formats.common.runs import Patch, Run, decoded_runs

MAX_DEPTH = 200
MAX_TOKENS = 1_000_000  # Keys and values of one tree, each of which takes up to a kilobyte to handle.
NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_TOKEN = re.compile(rf"{STRING}|[{{}}\[\]]|[-\w.+]++")
_ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.")


PieceKind = Literal["record", "element", "between", "opening", "members", "item", "closing"]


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
    for count, token in enumerate(_TOKEN.finditer(source)):
        if count > MAX_TOKENS:
            raise MalformedError(f"it has over the limit of {MAX_TOKENS:,} keys and values; split it")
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
    """A record with the white space around it, or what stands between records.

    A large value comes in parts. An "opening" ends with the bracket of an object or array, after its key if it
    has one. Some of its "members" follow, or one "item" that is a record in itself, and at last its "closing".
    """

    kind: PieceKind
    text: str
    line: int
    column: int = 1
    within: tuple[str, str, str] = ("", "", "")  # The path of what it is a part of, and the two nearest keys.
    new_keys: set[str] | None = None  # Those that the other parts of its object were given.
