"""One XML part of a Word file: paragraphs, fields, tracked changes, and the text that attributes hide."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from anonymizer.formats.common.context import caption_for, is_telling, label_for, names_an_age
from anonymizer.formats.common.runs import Run, gap, parted, text_of
from anonymizer.formats.common.table_cells import Grid, count_in
from anonymizer.formats.markup.values import Values
from anonymizer.formats.markup.xml_scanner import Attribute, Node, Xml
from anonymizer.formats.office.charts import dates_and_quantities
from anonymizer.formats.office.word_fields import is_stock, merged_column, read_field_code

_GAPS = {
    "tab": "\t",
    "ptab": "\t",
    "br": "\n",
    "cr": "\n",
    "sym": " ",
    "drawing": " ",
    "pict": " ",
    "object": " ",
}
# Encoded copies of content, the query that a letter was merged from, and what Word made of a name or date.
_REMOVED_ELEMENTS = {"fldData", "binData", "mailMerge", "ink", "smartTagPr"}
_REMOVED_ATTRIBUTES = {"gfxdata", "equationxml", "hash", "salt", "hashValue", "saltValue"}
_DATES = {"date", "dateUtc", "fullDate"}  # Typed, so that a tag would make the file invalid.
_LABELS = {
    "author": "PERSON",
    "initials": "PERSON",
    "userId": "USERNAME",
    "userName": "PERSON",
    "ed": "USERNAME",
}
_TEXT_ATTRIBUTES = set(
    """descr title alt tooltip string displayText value lastValue suggestedsigner suggestedsigner2
    suggestedsigneremail""".split()
)
_CONTROL_VALUES = {"dropDownList", "comboBox", "listItem", "listEntry", "default"}
_LINK_ATTRIBUTES = {"href", "src", "anchor", "docLocation", "althref"}
_NAMED = {"docPr", "cNvPr", "docVar", "attr", "control", "theme", "clrScheme", "fontScheme"}
_TEXT_IN_VAL = set(
    """alias tag docVar default listEntry helpText statusText tblCaption tblDescription description attr name lvlText
    aliases""".split()
)
# Where a value with spaces in it is a font, a formula or a list of keywords.
_TECHNICAL_ELEMENTS = set(
    """rFonts font mathFont altName latin ea cs sym buFont lsdException gd f sig panose1 dataBinding OLEObject
    numFmt""".split()
)
_TECHNICAL_ATTRIBUTES = {
    "style",
    "Ignorable",
    "Requires",
    "path",
    "typeface",
    "fillcolor",
    "strokecolor",
    "uri",
}
_LAYOUT_TEXT = {"posOffset", "align", "pctWidth", "pctHeight", "pctPosHOffset", "pctPosVOffset", "formatCode"}
_WORDY = re.compile(r"[^\W\d]{2},? [^\W\d]{2}|\w@\w")
_STYLE_WORDS = set(
    """annotation balloon block body bullet caption char character characters closing comment contents continue date
    default emphasis endnote first footer footnote frame header heading html indent index intense line link list
    macro no normal note number paragraph plain preformatted quote reference signature spacing standard style
    subject subtitle subtle table text title toc anchor internet symbols unresolved mention""".split()
)
_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d[\d:.+Z-]*")
_NEUTRAL_MOMENT = "1970-01-01T00:00:00Z"


@dataclass
class _Paragraph:
    current: list[Run] = field(default_factory=list)  # With every tracked change accepted.
    earlier: list[Run] = field(default_factory=list)  # With every one rejected.
    has_deletions: bool = False


@dataclass
class _Control:
    """A content control or form field whose name says what it holds, and where it starts in its paragraph."""

    name: str
    paragraph: _Paragraph | None
    current: int
    earlier: int


def _control(name: str | None, paragraph: _Paragraph | None) -> _Control | None:
    held = paragraph or _Paragraph()
    return _Control(name, paragraph, len(held.current), len(held.earlier)) if name else None


class WordPart:
    """`gone` holds the ids of relationships to parts that were removed. `between` may end a block."""

    def __init__(
        self, values: Values, xml: Xml, name: str, gone: set[str], between: Callable[[], None]
    ) -> None:
        self._between = between
        self._values, self._xml, self._draft = values, xml, xml.draft
        self._name, self._gone = name, gone
        self._tables: list[Grid] = []
        self._instruction: list[Run] = []
        self._paragraphs = 0
        self._before = ""  # The text of the last paragraph, unless a cell has begun since.
        self._settled_points: set[int] = set()  # Where those of a chart start that are not read as text.
        self._controls: list[_Control | None] = []
        self._keeps_dates = values.job.policy.action_for("DATE_TIME") == "keep"

    def read(self) -> None:
        self._children(self._xml.tree, None, None)
        self._end_instruction()

    def _children(self, element: Node, paragraph: _Paragraph | None, change: str | None) -> None:
        for node in element.children:
            if node.kind == "start":
                self._element(node, element, paragraph, change)
            elif node.kind == "comment" or (node.kind == "instruction" and node.start > 1):
                self._draft.add(self._xml.runs(node), f"{self._name}.remark", prose=False)

    def _element(self, node: Node, parent: Node, paragraph: _Paragraph | None, change: str | None) -> None:
        local = node.local
        if node.start in self._settled_points:
            return
        attributes = list(self._xml.attributes(node))
        if local in _REMOVED_ELEMENTS or (self._gone and self._refers_to_removed(attributes)):
            self._remove(node.start, node.end, f"{self._name}.{local}", "ID")
            return
        for attribute in attributes:
            self._attribute(node, parent, attribute)
        if local == "p":
            self._paragraph(node, change)
            if not (paragraph or self._instruction):
                self._between()
            return
        self._text(node, parent, paragraph, change)
        if local == "tbl":
            self._tables.append(Grid())
        elif local == "tr" and self._tables:
            self._tables[-1].start_row()
        elif local == "tc" and self._tables:
            spans = (self._xml.value(s, "val") for p in node.elements("tcPr") for s in p.elements("gridSpan"))
            self._tables[-1].start_cell(count_in(next(spans, "")))
            self._before = ""
        elif parent.local == "ser":
            self._chart_axis(node)
        elif local == "fldSimple":
            self._controls.append(_control(merged_column(self._xml.value(node, "instr")), paragraph))
        elif local == "fldChar":
            column = merged_column(text_of(self._instruction))
            step = self._xml.value(node, "fldCharType")
            self._end_instruction(self._control_name if step == "end" and not column else None)
            if step == "begin":
                self._start_control(node, paragraph)
            elif step == "separate" and column and self._controls:
                self._controls[-1] = _control(column, paragraph)
            elif step == "end":
                self._end_control()
        elif local == "sdt":
            self._start_control(node, paragraph)
        change = {"ins": "added", "moveTo": "added", "del": "deleted", "moveFrom": "deleted"}.get(
            local, change
        )
        self._children(node, paragraph, change)
        if local == "tbl":
            self._tables.pop()
        elif local in ("sdt", "fldSimple"):
            self._end_control()

    def _chart_axis(self, node: Node) -> None:
        dates, quantities = dates_and_quantities(self._xml, node)
        self._settled_points.update(point.start for point in dates + quantities)
        for point in () if self._keeps_dates else dates:
            self._remove(point.start, point.end, f"{self._name}.v", "DATE_TIME")

    def _start_control(self, node: Node, paragraph: _Paragraph | None) -> None:
        settings = [s for kind in ("sdtPr", "ffData") for e in node.elements(kind) for s in e.elements()]
        names = (self._xml.value(s, "val") for s in settings if s.local in ("alias", "tag", "name"))
        is_empty = any(s.local == "showingPlcHdr" for s in settings)
        self._controls.append(
            None if is_empty else _control(next(filter(is_telling, names), None), paragraph)
        )

    def _end_control(self) -> None:
        """A value inside a sentence becomes a segment of its own where its name gives a label."""
        control = self._controls.pop() if self._controls else None
        if control is None or (around := control.paragraph) is None:
            return
        value = _Paragraph(
            around.current[control.current :], around.earlier[control.earlier :], around.has_deletions
        )
        runs = value.current or value.earlier
        if text_of(runs) == f"«{control.name}»":  # A letter that has not been merged yet.
            return
        label = label_for(control.name, text_of(runs))
        if label or (runs and names_an_age(control.name)):
            around.current[control.current :] = around.earlier[control.earlier :] = [gap(runs[0].start)]
            self._add(value, self._paragraphs, control.name, label)

    @property
    def _control_name(self) -> str | None:
        return self._controls[-1].name if self._controls and self._controls[-1] else None

    def _text(self, node: Node, parent: Node, paragraph: _Paragraph | None, change: str | None) -> None:
        local = node.local
        # DrawingML keeps spaces without being told, and its schema has no such attribute.
        runs = self._xml.runs(node, keep_space=not node.name.startswith(("a:", "c:")) and parent.local == "r")
        if local in ("instrText", "delInstrText"):
            self._instruction += runs
            return
        if local == "noBreakHyphen":
            runs = [
                Run(
                    node.start,
                    node.end,
                    "-",
                    lambda text: self._xml.source[node.start : node.end] * bool(text),
                )
            ]
        elif local in _GAPS and parent.local in ("r", "p"):
            runs = [gap(node.start, _GAPS[local])]
        elif paragraph is None or local not in ("t", "delText"):
            if local not in _LAYOUT_TEXT and not (local == "v" and _is_number(text_of(runs))):
                self._values.read(self._draft, runs, f"{self._name}.{local}")
            return
        if paragraph:
            deleted = change == "deleted" or local == "delText"
            paragraph.has_deletions |= deleted
            paragraph.current += [] if deleted else runs
            paragraph.earlier += runs if deleted or change != "added" else []

    def _paragraph(self, node: Node, change: str | None) -> None:
        self._paragraphs += 1
        paragraph, record = _Paragraph(), self._paragraphs
        self._children(node, paragraph, change)
        text, table = text_of(parted(paragraph.current)), self._tables[-1] if self._tables else None
        hint, label = table.hint_and_label(text) if table and text.strip() else (None, None)
        if text.strip():
            hint, self._before = hint or caption_for(self._before, text), text
        if not label and (name := self._control_name):
            hint, label = name, label_for(name, text)
        self._add(paragraph, record, hint, label)

    def _add(self, paragraph: _Paragraph, record: int, hint: str | None, label: str | None) -> None:
        runs = parted(paragraph.current)
        self._draft.add(runs, self._name, record=record, hint=hint, label=label)
        if paragraph.has_deletions:
            # Deleted words are read in the sentence that they stood in. Noise would redraw the shared runs twice.
            shared = {id(run) for run in runs}
            earlier = parted(paragraph.earlier)
            field = f"{self._name}.deleted"
            self._draft.add(earlier, field, record=record, hint=hint, label=label, prose=False)
            if self._values.job.policy.noise:
                self._draft.add([run for run in earlier if id(run) not in shared], field, record=record)

    def _end_instruction(self, column: str | None = None) -> None:
        """A merge field inside another field, such as IF, keeps its value as a part of that one's code."""
        runs, self._instruction = self._instruction, []
        if column and not text_of(runs).lstrip().startswith(("FORM", "«")):
            self._values.read(self._draft, runs, f"{self._name}.field", column)
        else:
            self._field_code(runs)

    def _field_code(self, runs: list[Run]) -> None:
        read_field_code(self._values, self._draft.inner(runs), f"{self._name}.field")

    def _attribute(self, node: Node, parent: Node, attribute: Attribute) -> None:
        local, element = attribute.local, node.local
        if attribute.name.startswith("xmlns") or local in _TECHNICAL_ATTRIBUTES:
            return
        field = f"{self._name}.{local if local != 'val' else element}"
        if local in _REMOVED_ATTRIBUTES or (local in _DATES and not self._keeps_dates):
            self._remove(
                attribute.outer_start, attribute.end + 1, field, "DATE_TIME" if local in _DATES else "ID"
            )
            return
        text = self._xml.source[attribute.start : attribute.end]
        if _MOMENT.fullmatch(text):
            # Such as when a task was set, which the file must state.
            if text != _NEUTRAL_MOMENT and not self._keeps_dates:
                self._draft.replace(attribute.start, attribute.end, _NEUTRAL_MOMENT)
                self._values.flag(text, field, "DATE_TIME")
            return
        if element in _TECHNICAL_ELEMENTS or (element == "name" and self._is_stock_style(parent, text)):
            return
        is_link = local in _LINK_ATTRIBUTES or (local == "name" and element == "bookmarkStart")
        is_name = (local == "name" and element in _NAMED) or (local == "val" and element in _TEXT_IN_VAL)
        if (is_link or is_name) and is_stock(text):
            return
        if local in _LABELS:
            self._draft.add(self._xml.attribute_runs(attribute), field, label=_LABELS[local], prose=False)
        elif local == "instr":
            self._field_code(self._xml.attribute_runs(attribute))
        elif is_link:
            self._values.read_link(self._draft, self._xml.attribute_runs(attribute), field)
        elif is_name or local in _TEXT_ATTRIBUTES or _WORDY.search(text):
            hint = self._xml.value(node, "name") if local == "val" else ""
            if element in _CONTROL_VALUES and not text.startswith("Choose an item"):
                hint = self._control_name or hint
            runs = self._xml.attribute_runs(attribute)
            self._values.read(self._draft, runs, field, hint if is_telling(hint) else None)

    def _is_stock_style(self, element: Node, name: str) -> bool:
        """Word marks many of its own styles as custom, such as "Footer Char"."""
        return element.local == "style" and (
            self._xml.value(element, "customStyle") not in ("1", "true")
            or all(word in _STYLE_WORDS or len(word) == 1 for word in name.lower().split())
        )

    def _refers_to_removed(self, attributes: list[Attribute]) -> bool:
        source = self._xml.source
        return any(a.local in ("id", "embed") and source[a.start : a.end] in self._gone for a in attributes)

    def _remove(self, start: int, end: int, field: str, label: str) -> None:
        self._draft.replace(start, end)
        self._values.flag(self._xml.source[start:end], field, label)


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"-?\d{1,6}(?:\.\d+)?(?:E-?\d+)?", text))
