"""One JSON value as a document. Edits go back into its source text, so everything else keeps its spelling."""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from anonymizer.core.documents import Document, Handled, Segment
from anonymizer.core.labels import ID_LABELS
from anonymizer.core.whose import Whose
from anonymizer.detect.hints import meaning_of_field
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.runs import Patch, apply_patches, spread
from anonymizer.formats.records import shapes
from anonymizer.formats.records.columns import Column, Columns
from anonymizer.formats.records.field_names import distinct_name, name_segment
from anonymizer.formats.records.json_syntax import NUMBER, Node, Piece, removals, string_runs
from anonymizer.formats.records.survey import Head
from anonymizer.formats.records.typed_values import NewText

_MOST_SURVEYED = 2000  # More keys than this are data.
# A node, its container, its path, and the two keys nearest to it.
Place = tuple[Node, Node | None, str, str, str]


def header_of(node: Node | None) -> list[str]:
    """The names in an array of strings."""
    children = node.children if node and node.kind == "array" else ()
    return [child.text for child in children] if all(child.kind == "string" for child in children) else []


def walk(
    root: Node, header: Sequence[str] = (), within: tuple[str, str, str] = ("", "", "")
) -> Iterator[Place]:
    """Every node in source order. A `header`, or a "columns" key beside rows, names the cells of an array."""
    pending: list[tuple[Place, Sequence[str]]] = [((root, None, *within), header)]
    while pending:
        place, names = pending.pop()
        yield place
        node, _, path, key, above = place
        if node.kind == "object":
            names = header_of(node.member("columns"))
        is_row = (
            node.kind == "array"
            and len(names) == len(node.children)
            and not any(c.children for c in node.children)
        )
        for n in reversed(range(len(node.children))):
            child = node.children[n]
            if child.key or is_row:
                name = child.key.text if child.key else names[n]
                below = f"{path}.{name}" if path else name
                # A number as a key is an index, and says no more than an array would.
                keys = (key, above) if name.isdecimal() else (name, key)
                pending.append(((child, node, below, *keys), names if name in ("data", "rows") else ()))
            else:
                pending.append(((child, node, f"{path}[]", key, above), names))


class JsonRecord:
    def __init__(self, piece: Piece, root: Node, number: int, columns: Columns, job: Job) -> None:
        self.piece, self.root, self.number = piece, root, number
        self.columns, self.job = columns, job
        self.document = Document([], origin=self)
        self.parts: dict[Whose, tuple[Node, Node]] = {}  # Each with its node, and the array that holds it.
        self._part_starts: list[tuple[int, Whose]] = []
        self._edited: list[tuple[Node, Segment]] = []
        self._keys: list[tuple[Node, Node, Segment]] = []
        self._rewritten: list[tuple[Node, Node, NewText]] = []
        self._removed: defaultdict[Node, set[Node]] = defaultdict(set)
        self._placed, self._line, self._line_start = 0, piece.line, 1 - piece.column

    def read(self, samples: Mapping[str, Sequence[str]], header: Sequence[str] = ()) -> Document:
        dropped_until, segments = 0, self.document.segments
        if self.job.policy.works_by_subject:
            self.document.whose = self.read_whose()
        siblings: defaultdict[Node | None, list[Segment]] = defaultdict(list)
        for place in walk(self.root, header, self.piece.within):
            node, parent, path, key, above = place
            first = len(segments)
            if parent and node.start >= dropped_until:
                if self.columns.drops(path):
                    self.remove(node, parent)
                    dropped_until = node.end
                elif node.key:
                    self._read_key(node.key, parent, path, above if key == node.name else key)
            if node.kind not in ("object", "array"):
                if key and path.endswith(key) and self.columns.needs_survey(path.removesuffix(key)):
                    self._survey(place, samples)
                self.read_value(place, samples)
                if node.kind != "literal":
                    siblings[parent].append(self.document.segments[-1])
            for segment in segments[first:] if self.parts else ():
                segment.whose = self.whose_at(node)
        for row in siblings.values():
            self.columns.relate(row)
        return self.document

    def read_whose(self) -> Whose:
        """Each object in an array may be the record of another person."""
        for node, parent, *_ in walk(self.root):
            if parent and parent.kind == "array" and node.kind == "object":
                self.add_part(node, parent, Whose())
        return Whose(by_fields=True, parts=list(self.parts))

    def add_part(self, node: Node, parent: Node, whose: Whose) -> None:
        """In the order of the source."""
        whose.within, self.parts[whose] = self.whose_at(node), (node, parent)
        self._part_starts.append((node.start, whose))

    def whose_at(self, node: Node) -> Whose | None:
        before = bisect_right(self._part_starts, node.start, key=lambda part: part[0])
        whose = self._part_starts[before - 1][1] if before else None
        while whose and self.parts[whose][0].end <= node.start:
            whose = whose.within
        return whose

    def without_withdrawn(self) -> str | None:
        """The text without the parts of people who withdrew, if it has any."""
        gone: dict[Node, set[Node]] = defaultdict(set)
        for whose, (node, parent) in self.parts.items():
            if whose.subject != (whose.within and whose.within.subject) and self.job.withdrew(whose):
                gone[parent].add(node)
        patches = [patch for parent, nodes in gone.items() for patch in self.removals(parent, nodes)]
        return apply_patches(self.piece.text, patches) if patches else None

    def _survey(self, place: Place, samples: Mapping[str, Sequence[str]]) -> None:
        """The keys beside this one are a table's columns, also those that only later records have."""
        _, parent, path, key, above = place
        prefix = path.removesuffix(key)
        own = {c.name: [c.text] for c in (parent.children if parent else ()) if c.key and not c.children}
        sampled = {p.removeprefix(prefix): values for p, values in samples.items() if p.startswith(prefix)}
        names = [name for name in sampled | own if name in own or not re.search(r"[.\[]", name)]
        heads = [Head(prefix + n, n, sampled.get(n) or own[n]) for n in names if n and not n.isdecimal()]
        self.columns.survey(heads if len(heads) <= _MOST_SURVEYED else [], prefix, above)

    def read_header(self) -> Document:
        """An array that names the cells of the arrays after it."""
        for node in self.root.children:
            if self.columns.drops(node.text):
                self.remove(node, self.root)
            else:
                self.document.segments.append(name_segment(node.text, None, self.number, *self.place(node)))
                self._edited.append((node, self.document.segments[-1]))
        return self.document

    def read_value(self, place: Place, samples: Mapping[str, Sequence[str]]) -> None:
        node, _, path, key, above = place
        self.edit(node, self.columns.get(path, key, samples.get(path) or [node.text], above))

    def _read_key(self, key: Node, parent: Node, path: str, above: str) -> None:
        segment = name_segment(key.text, path, self.number)
        if (
            not segment.scan
            or not self.job.fields.selects(path)
            or self.columns.rule_for(path).action == "keep"
        ):
            return
        segment.line, segment.column = self.place(key)
        meaning = meaning_of_field(above) if not meaning_of_field(key.text) else None
        # Under "patients" or "by_mrn", a key is a name or a number of theirs.
        if (
            meaning
            and (meaning.kind == "PERSON" or meaning.kind in ID_LABELS)
            and not shapes.shape_of(key.text)
        ):
            if sum(map(str.isdigit, key.text)) > 4 and not shapes.TAG.search(key.text):
                segment.label = "ID" if meaning.kind == "PERSON" else meaning.kind
            elif meaning.kind == "PERSON" and shapes.could_be_name(key.text):
                segment.label = "PERSON"
        self.document.segments.append(segment)
        self._keys.append((key, parent, segment))

    def place(self, node: Node) -> tuple[int, int]:
        """The line and column of a node. Nodes must be asked for in source order."""
        if breaks := self.piece.text.count("\n", self._placed, node.start):
            self._line += breaks
            self._line_start = self.piece.text.rfind("\n", self._placed, node.start) + 1
        self._placed = node.start
        return self._line, node.start - self._line_start + 1

    def segment(self, node: Node, column: Column, text: str | None = None) -> Segment:
        segment = column.segment(node.text if text is None else text, self.number, *self.place(node))
        if node.kind != "string":
            segment.prose = False
        if node.kind == "literal":
            segment.scan = False
        elif column.is_subject:
            self.document.subject = node.text
        self.document.segments.append(segment)
        return segment

    def edit(self, node: Node, column: Column) -> None:
        self._edited.append((node, self.segment(node, column)))

    def rewrite(self, node: Node, parent: Node, new_text: NewText) -> None:
        """Once the document is handled, the node holds the new text. None removes it."""
        self._rewritten.append((node, parent, new_text))

    def remove(self, node: Node, parent: Node) -> None:
        self._removed[parent].add(node)

    def removals(self, parent: Node, removed: Collection[Node]) -> Iterator[Patch]:
        return removals(parent, removed)

    def output(self, handled: Handled) -> str:
        return apply_patches(self.piece.text, self.patches(handled))

    def patches(self, handled: Handled) -> list[Patch]:
        patches = list(self._key_patches(handled))
        for node, given in self._edited:
            segment = handled[given]
            if segment.edits and node.kind == "string":
                edits = ((edit.start, edit.end, edit.replacement) for edit in segment.edits)
                patches += spread(string_runs(self.piece.text, node), edits)
            elif segment.edits:
                patches.append(self._patch(node, segment.output))
        for node, parent, new_text in self._rewritten:
            if (text := new_text(handled)) is None:
                self.remove(node, parent)
            elif text != node.text:
                patches.append(self._patch(node, text))
        for parent, removed in self._removed.items():
            patches += self.removals(parent, removed)
        return patches

    def _patch(self, node: Node, text: str) -> Patch:
        if node.kind == "number":
            if NUMBER.fullmatch(text):
                return node.start, node.end, text
            self.job.count("numbers turned into strings")
        return node.start, node.end, json.dumps(text)

    def _key_patches(self, handled: Handled) -> Iterator[Patch]:
        """Two keys that became alike would lose one of their values."""
        taken: dict[Node, set[str]] = {}
        for key, parent, segment in self._keys:
            if handled[segment].edits:
                if parent not in taken:
                    shared = self.piece.new_keys if parent is self.root else None
                    taken[parent] = set() if shared is None else shared
                    taken[parent] |= {child.name.casefold() for child in parent.children}
                yield key.start, key.end, json.dumps(distinct_name(handled[segment].output, taken[parent]))
