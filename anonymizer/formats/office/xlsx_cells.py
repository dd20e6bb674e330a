"""The cells of a workbook: shared strings, numbers that stand for dates, and writing a cell back."""

import contextlib
import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass

from anonymizer.core.documents import HandledSegment
from anonymizer.core.errors import InputError
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.runs import Run, apply_patches, spread, text_of
from anonymizer.formats.markup.xml_scanner import Node, Xml, escape_text
from anonymizer.formats.office.charts import shows_a_date
from anonymizer.formats.office.xlsx_parts import text_runs
from anonymizer.formats.records.json_syntax import NUMBER
from anonymizer.formats.records.typed_values import new_date

_DATE_FORMATS = {*range(14, 18), 22, *range(27, 32), 36, *range(50, 59)}
_POSITION = re.compile(r"([A-Z]{1,3})(\d{1,7})")
_DAMAGED = "has a cell that cannot be read; open the file and save it again"


def position(reference: str) -> tuple[int, int] | None:
    """The row and column of "C7", from 1."""
    if not (match := _POSITION.match(reference)):
        return None
    column = 0
    for letter in match[1]:
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(match[2]), column


def whole_number(xml: Xml, node: Node, local: str, default: int = 0) -> int:
    try:
        return int(xml.value(node, local) or default)
    except ValueError:
        raise InputError("has a row or style that cannot be read; open the file and save it again") from None


def subtrees(xml: Xml, *streamed: str) -> Iterator[Node]:
    """The children of the root one at a time, and in place of a `streamed` one its children."""
    open_nodes: list[tuple[Node, list[Node]]] = []
    for token in xml.tokens():
        if token.kind == "start":
            if not open_nodes and token.local in ("worksheet", "sst", *streamed):
                continue
            if open_nodes:
                open_nodes[-1][1].append(token)
            open_nodes.append((token, []))
        elif token.kind == "end":
            if open_nodes and token.name == open_nodes[-1][0].name:
                element, children = open_nodes.pop()
                element.inner_end, element.end, element.children = token.start, token.end, children
                if not open_nodes:
                    yield element
        elif open_nodes:
            open_nodes[-1][1].append(token)
        else:
            yield token


def date_styles(xml: Xml) -> set[int]:
    """The cell styles that show a number as a date."""
    formats = set(_DATE_FORMATS)
    for group in xml.root.elements("numFmts"):
        for node in group.elements():
            change = formats.add if shows_a_date(xml.value(node, "formatCode")) else formats.discard
            change(whole_number(xml, node, "numFmtId"))
    styles = (node for group in xml.root.elements("cellXfs") for node in group.elements())
    return {n for n, node in enumerate(styles) if whole_number(xml, node, "numFmtId") in formats}


class SharedStrings:
    """A changed cell gets a string of its own. A shared string stays only while an unchanged cell shows it."""

    def __init__(self, xml: Xml | None) -> None:
        self.xml = xml
        self.texts: list[str] = []
        self.shown: set[int] = set()
        self._spans: list[tuple[int, int, str]] = []
        self._formatted: dict[int, Node] = {}
        for node in subtrees(xml) if xml else ():
            if xml and node.local == "si":
                if len(node.children) > 1 or any(node.elements("r")):
                    self._formatted[len(self.texts)] = node
                self.texts.append(text_of(text_runs(xml, node)))
                self._spans.append((node.start, node.end, node.name.removesuffix("si")))
            elif xml and node.kind == "comment":
                xml.draft.replace(node.start, node.end)

    def formatted(self, index: int) -> Node | None:
        return self._formatted.get(index)

    def unshown(self) -> Iterator[str]:
        return (text for n, text in enumerate(self.texts) if n not in self.shown and text.strip())

    def clear_unshown(self) -> None:
        for n, (start, end, prefix) in enumerate(self._spans):
            assert self.xml
            if n not in self.shown:
                self.xml.draft.replace(start, end, f"<{prefix}si><{prefix}t/></{prefix}si>")
            elif n in self._formatted:
                for reading in self._formatted[n].elements("rPh"):
                    self.xml.draft.replace(reading.start, reading.end)


@dataclass(slots=True, repr=False)
class Cell:
    node: Node
    column: int
    kind: str  # "shared", "inline", "result" (a formula's text), "number", "date", "iso" or "other".
    text: str
    value: str
    formula: Node | None


class CellReader:
    def __init__(self, strings: SharedStrings, styles: set[int], *, from_1904: bool) -> None:
        self.strings, self._styles = strings, styles
        self._epoch = datetime.datetime(1904, 1, 1) if from_1904 else datetime.datetime(1899, 12, 30)

    def read(self, xml: Xml, node: Node, previous_column: int) -> Cell:
        attributes = {a.name: xml.source[a.start : a.end] for a in xml.attributes(node)}
        children = {child.local: child for child in node.children}
        value = text_of(xml.runs(children["v"])) if "v" in children else ""
        kind, text = {"str": "result", "d": "iso"}.get(stored := attributes.get("t", "n"), "other"), value
        try:
            if "is" in children:
                kind, text = "inline", text_of(text_runs(xml, children["is"]))
            elif stored == "s" and value:
                kind, text = "shared", self.strings.texts[int(value)]
            elif stored == "n" and value:
                kind, text = "number", value if value.isdecimal() else f"{float(value):.15g}"
                if int(attributes.get("s", 0)) in self._styles and float(value) >= 1:
                    with contextlib.suppress(OverflowError):
                        moment = self._epoch + datetime.timedelta(seconds=round(float(value) * 86400))
                        kind, text = "date", moment.isoformat().removesuffix("T00:00:00")
            elif stored == "b":
                text = "true" if value == "1" else "false"
        except (ValueError, IndexError):
            raise InputError(_DAMAGED) from None
        place = position(attributes.get("r", ""))
        return Cell(node, place[1] if place else previous_column + 1, kind, text, value, children.get("f"))

    def written(self, xml: Xml, cell: Cell, segment: HandledSegment, formula: str, job: Job) -> str:
        """The cell's element with the segment's output. A string is never read as a formula, however it begins."""
        text, prefix = segment.output, cell.node.name.removesuffix("c")
        date = new_date(segment) if cell.kind in ("date", "iso") else None
        if date and cell.kind == "iso":
            stored, text = "d", date.isoformat() + cell.text[len(date.isoformat()) :]
        elif date:
            days = (date - self._epoch.date()).days + float(cell.value) % 1
            stored, text = "n", f"{days:.15g}"
        elif cell.kind == "number" and NUMBER.fullmatch(text) and len(text) < 16:
            stored = "n"
        else:
            stored = "str" if formula else "inlineStr"
            if cell.kind in ("number", "date", "iso"):
                job.count("numbers and dates turned into strings")
        if stored == "inlineStr":
            content = f"<{prefix}is>{self._string(xml, cell, segment, prefix)}</{prefix}is>"
        else:
            content = f"{formula}<{prefix}v>{escape_text(text)}</{prefix}v>"
        return f'{opening(xml, cell.node)} t="{stored}">{content}</{cell.node.name}>'

    def _string(self, xml: Xml, cell: Cell, segment: HandledSegment, prefix: str) -> str:
        node = next(cell.node.elements("is"), None)
        if cell.kind == "shared" and self.strings.xml:
            xml, node = self.strings.xml, self.strings.formatted(int(cell.value))
        if node is None or not any(node.elements("r")) or node.name[:-2] != prefix:
            text = escape_text(segment.output).replace("\r", "&#13;").replace("_x", "_x005F_x")
            return f'<{prefix}t xml:space="preserve">{text}</{prefix}t>'
        runs: list[Run] = text_runs(xml, node)
        patches = [*spread(runs, ((e.start, e.end, e.replacement) for e in segment.edits))]
        patches += [(reading.start, reading.end, "") for reading in node.elements("rPh")]
        start = node.inner_start
        inner = apply_patches(
            xml.source[start : node.inner_end], [(a - start, b - start, t) for a, b, t in patches]
        )
        return inner.replace(f"<{prefix}t>", f'<{prefix}t xml:space="preserve">')


def opening(xml: Xml, node: Node) -> str:
    """A cell's start tag, unclosed, without what describes its old value."""
    kept = (xml.source[a.outer_start : a.end + 1] for a in xml.attributes(node) if a.name not in ("t", "vm"))
    return f"<{node.name}{''.join(kept)}"
