"""One worksheet as a table: each row is a document, with its formulas and the comments on its cells."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from anonymizer.core.documents import Document, Handled, HandledSegment, Segment
from anonymizer.core.spans import Edit
from anonymizer.formats.common.runs import Draft, text_of
from anonymizer.formats.markup.xml_scanner import Node, escape_text
from anonymizer.formats.office.package import Package
from anonymizer.formats.office.xlsx_cells import Cell, CellReader, opening, position, subtrees, whole_number
from anonymizer.formats.office.xlsx_formulas import Names, refers_to_cells
from anonymizer.formats.office.xlsx_parts import PartReader, text_runs
from anonymizer.formats.records.columns import Column, Columns, read_ahead
from anonymizer.formats.records.readers import read_any
from anonymizer.formats.records.table import Table, handle_rows
from anonymizer.formats.records.typed_values import date_segment


@dataclass(repr=False)
class _Row:
    number: int
    cells: list[Cell]
    segments: list[Segment] = field(default_factory=list)
    comments: list[Segment] = field(default_factory=list)
    formulas: dict[int, Draft] = field(default_factory=dict)
    dropped: set[int] = field(default_factory=set)
    renamed: dict[int, str] = field(default_factory=dict)


class Sheet:
    """`prefix` tells its fields from those of other sheets."""

    def __init__(self, package: Package, part: str, prefix: str, cells: CellReader, names: Names) -> None:
        self._package, self._job, self._prefix = package, package.job, prefix
        self._xml, self._cells, self._names = package.xml(part), cells, names
        self._rest = PartReader(package, names, part, f"{prefix}sheet")
        self._others: list[Node] = []
        self._lost_formulas: set[str] = set()
        self._comments: defaultdict[int, list[tuple[PartReader, Node, str]]] = defaultdict(list)
        self._table_headers: set[int] = set()
        for link in package.relationships:
            if link.owner == part and link.target in package.names:
                if link.kind in ("comments", "threadedComment"):
                    self._index_comments(link.target)
                elif link.kind == "table":
                    xml = package.xml(link.target)
                    if (corner := position(xml.value(xml.root, "ref"))) and xml.value(
                        xml.root, "headerRowCount"
                    ) != "0":
                        self._table_headers.add(corner[0])

    def _index_comments(self, part: str) -> None:
        xml, reader = (
            self._package.xml(part),
            PartReader(self._package, self._names, part, f"{self._prefix}comment"),
        )
        authors = [text_of(xml.runs(node)) for node in xml.root.walk() if node.local == "author"]
        for child in [*(node for node in xml.tree.children if node.kind != "start"), *xml.root.children]:
            for node in child.children if child.local == "commentList" else [child]:
                place = position(xml.value(node, "ref")) if node.kind == "start" else None
                text = text_of(run for body in node.elements("text") for run in text_runs(xml, body))
                # Excel opens a note with its author's name.
                signed = text.partition(":")[0] if text.partition(":")[0] in authors else ""
                self._comments[place[0] if place else 0].append((reader, node, signed))

    def _rows(self) -> Iterator[_Row]:
        xml, number = self._xml, 0
        for node in subtrees(xml, "sheetData"):
            if node.local != "row":
                self._others.append(node)
                continue
            number, column = whole_number(xml, node, "r", number + 1), 0
            cells = []
            for child in node.children:
                if child.local == "c":
                    cell = self._cells.read(xml, child, column)
                    column = cell.column
                    if cell.text or cell.formula:
                        cells.append(cell)
                elif child.kind != "text":
                    self._others.append(child)
            if cells:
                yield _Row(number, cells)

    def process(self, columns: Columns) -> None:
        sample, rows = read_ahead(self._rows(), lambda row: sum(len(cell.text) for cell in row.cells))
        used = sorted({cell.column for row in sample for cell in row.cells})
        places = {column: n for n, column in enumerate(used)}

        def texts(row: _Row) -> list[str]:
            indexes = [places.setdefault(cell.column, len(places)) for cell in row.cells]
            values = [""] * max(len(used), max(indexes) + 1)
            for n, cell in zip(indexes, row.cells, strict=True):
                values[n] = cell.text
            return values

        table = Table([texts(row) for row in sample], columns, self._job, self._prefix)
        documents = (
            self._document(row, table.document(texts(row), row.number), table, places) for row in rows
        )
        for handled in handle_rows(documents, table, self._job, self._empty):
            self._write(handled.document.origin, handled)
        for node in self._others:
            self._rest.read(node)
        for comments in self._comments.values():
            for reader, node, _ in comments:
                reader.read(node)

    def _document(self, row: _Row, document: Document, table: Table, places: dict[int, int]) -> Document:
        segments, record = document.segments, document.segments[0].record
        for n, cell in enumerate(row.cells):
            index = places[cell.column]
            segment, column = segments[index], table.column_of(segments[index])
            if cell.kind in ("date", "iso"):
                owner = column or Column(f"{self._prefix}title", read=read_any)
                segment = segments[index] = date_segment(
                    owner, cell.text, self._job.policy, record, row.number, 0
                )
            elif row.number in self._table_headers and self._names.knows("column", cell.text):
                # Scanned with the table's own list of columns, which it must match.
                segment.scan = False
                if (new := self._names.new("column", cell.text)) != cell.text:
                    row.renamed[n] = new
            segment.column = cell.column
            segment.prose &= cell.kind in ("shared", "inline", "result")
            row.segments.append(segment)
            if column and column.dropped:
                row.dropped.add(n)
            elif cell.formula:
                row.formulas[n] = draft = Draft(text_of(self._xml.runs(cell.formula)), segments)
                self._names.read_formula(draft, f"{self._prefix}formula", record)
        shared = self._package.segments
        for reader, node, author in self._comments.pop(row.number, ()):
            known = len(shared)
            reader.read(node, record)
            segments += shared[known:]
            row.comments += shared[known:]
            del shared[known:]
            if author:
                segments.append(
                    Segment(author, record, f"{self._prefix}comment", label="PERSON", prose=False)
                )
        document.origin = row
        return document

    def _empty(self, document: Document) -> None:
        """The row itself stays, so that what refers to later rows still does."""
        for cell in document.origin.cells:
            self._xml.draft.replace(cell.node.start, cell.node.end, f"{opening(self._xml, cell.node)}/>")
        for comment in document.origin.comments:
            self._package.handled_earlier[comment] = HandledSegment(
                comment, edits=(Edit(0, len(comment.text), "", 0),)
            )

    def _write(self, row: _Row, handled: Handled) -> None:
        xml, rewriting = self._xml, self._package.embedded.rewrite
        self._package.handled_earlier |= {comment: handled[comment] for comment in row.comments}
        for n, (cell, given) in enumerate(zip(row.cells, row.segments, strict=True)):
            segment = handled[given]
            if n in row.renamed and rewriting:
                segment = HandledSegment(
                    Segment(cell.text), edits=(Edit(0, len(cell.text), row.renamed[n], 0),)
                )
            formula = (
                self._formula(cell, segment, row.formulas.get(n), handled)
                if cell.formula and rewriting
                else ""
            )
            if n in row.dropped:
                xml.draft.replace(cell.node.start, cell.node.end, f"{opening(xml, cell.node)}/>")
            elif segment.edits:
                xml.draft.replace(
                    cell.node.start,
                    cell.node.end,
                    self._cells.written(xml, cell, segment, formula, self._job),
                )
            else:
                if cell.kind == "shared":
                    self._cells.strings.shown.add(int(cell.value))
                if cell.formula and rewriting:
                    xml.draft.replace(cell.formula.start, cell.formula.end, formula)

    def _formula(self, cell: Cell, result: HandledSegment, draft: Draft | None, handled: Handled) -> str:
        """The new formula element. One that would only calculate an identifier again, from constants, goes."""
        node, source = cell.formula, self._xml.source
        assert node
        group = self._xml.value(node, "si")
        if (
            draft is None
            or (group in self._lost_formulas and not draft.source)
            or (result.segment.label and result.edits and draft.source and not refers_to_cells(draft.source))
        ):
            if group and node.children:
                self._lost_formulas.add(group)
            self._job.count("formulas removed")
            return ""
        if (new := draft.output(handled)) == draft.source:
            return source[node.start : node.end]
        return source[node.start : node.inner_start] + escape_text(new) + source[node.inner_end : node.end]
