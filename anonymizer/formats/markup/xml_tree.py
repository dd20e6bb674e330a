"""The nodes of XML. A large tree is kept as a table of numbers, and gives its nodes as they are asked for."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, overload

Kind = Literal["start", "end", "text", "cdata", "comment", "instruction", "doctype"]
_SMALL = 20_000  # An element of up to this many characters has all its nodes made at once.


@dataclass(slots=True, repr=False)
class Node:
    """A token, or in a tree a whole element, whose `end` then lies after its end tag.

    `inner_start:inner_end` is what lies between the tags or delimiters.
    """

    kind: Kind
    start: int
    end: int
    inner_start: int
    inner_end: int
    name: str = ""
    children: "Sequence[Node]" = ()

    @property
    def local(self) -> str:
        return self.name.rpartition(":")[2]

    def elements(self, local: str | None = None) -> "Iterator[Node]":
        """The child elements, or those of this name in any namespace."""
        return (c for c in self.children if c.kind == "start" and local in (None, c.local))

    def texts(self) -> "Iterator[Node]":
        children = self.children.leaves() if isinstance(self.children, _Children) else self.children
        return (c for c in children if c.kind in ("text", "cdata"))

    def walk(self) -> "Iterator[Node]":
        """This node and all below it, in source order."""
        pending = [iter([self])]
        while pending:
            if (node := next(pending[-1], None)) is None:
                pending.pop()
            else:
                yield node
                pending.append(iter(node.children))


class Table:
    """A row for each node in source order: its four positions, its kind and name, and the row after its last."""

    def __init__(self, tokens: Iterable[Node], length: int) -> None:
        """Row 0 is a nameless node above the root element and whatever stands around it."""
        names: dict[tuple[Kind, str], int] = {("start", ""): 0}
        self._cells = cells = array("I", (0, length, 0, length, 0, 0))
        open_rows: list[int] = []
        for token in tokens:
            if token.kind == "end":
                row = open_rows.pop()
                cells[row + 1], cells[row + 3], cells[row + 5] = token.end, token.start, len(cells)
                continue
            if token.kind == "start":
                open_rows.append(len(cells))
            name = names.setdefault((token.kind, token.name), len(names))
            cells.extend((token.start, token.end, token.inner_start, token.inner_end, name, len(cells) + 6))
        cells[5] = len(cells)
        self._names = list(names)

    def node(self, row: int = 0) -> Node:
        start, end, inner_start, inner_end, name, after = self._cells[row : row + 6]
        node = Node(self._names[name][0], start, end, inner_start, inner_end, self._names[name][1])
        if after > row + 6:
            rows = self._rows(row + 6, after)
            node.children = list(map(self.node, rows)) if end - start <= _SMALL else _Children(self, rows)
        return node

    def is_leaf(self, row: int) -> bool:
        return self._cells[row + 5] == row + 6

    def _rows(self, row: int, end: int) -> Iterator[int]:
        while row < end:
            yield row
            row = self._cells[row + 5]


class _Children(Sequence[Node]):
    """Each look makes the node anew, so compare such nodes by their `start`."""

    def __init__(self, table: Table, rows: Iterable[int]) -> None:
        self._table, self._rows = table, array("I", rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Node]:
        return map(self._table.node, self._rows)

    def leaves(self) -> Iterator[Node]:
        """Those without children, which are cheap to make."""
        return map(self._table.node, filter(self._table.is_leaf, self._rows))

    @overload
    def __getitem__(self, index: int) -> Node: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Node]: ...
    def __getitem__(self, index: int | slice) -> Node | Sequence[Node]:
        if isinstance(index, slice):
            return _Children(self._table, self._rows[index])
        return self._table.node(self._rows[index])
