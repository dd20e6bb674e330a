"""Everything in a workbook but its cells: comments, drawings, charts, tables, headers and rules."""

import re

from anonymizer.formats.common.context import is_plain_name
from anonymizer.formats.common.runs import Run, decoded_runs, gap, text_of
from anonymizer.formats.markup.xml_scanner import Attribute, Node, Xml, escape_attribute, escape_text
from anonymizer.formats.office.package import Package
from anonymizer.formats.office.xlsx_formulas import Names

_CHARACTER = re.compile(r"_x[0-9A-Fa-f]{4}_")
_PRINT_CODE = re.compile(r'Page &P|&(?:"[^"]*"|K[\w+-]{6}|\d+|.)')
_FORMULAS = frozenset(
    "f formula formula1 formula2 definedName calculatedColumnFormula totalsRowFormula FmlaLink FmlaRange "
    "FmlaMacro".split()
)
_FORMULA_ATTRIBUTES = frozenset("location textlink fmlaLink fmlaRange macro refersTo".split())
_PRINTED = frozenset("oddHeader oddFooter evenHeader evenFooter firstHeader firstFooter".split())
# Copies of what cells hold, without the columns that give it meaning. Programs make them again.
_COPIES = frozenset(
    "strCache numCache multiLvlStrCache lvl filterColumn sheetDataSet pivotSource mentions".split()
)
# What leads to a part that is removed, or says where and by whom the file was last opened.
_TRACES = frozenset(
    "absPath revisionPtr fileSharing pivotCaches slicerList slicerCaches timelineRefs timelineCacheRefs rPh".split()
)
_TECHNICAL_TEXT = frozenset("sqref formatCode Anchor".split())
_SETTING = re.compile(r"\s*(?:[-\d.]*|True|False|Left|Right|Center|Top|Bottom|Justify)\s*")
_TEXT_ATTRIBUTES = frozenset(
    """name displayName display tooltip title descr description comment caption prompt promptTitle error
    errorTitle text alt altText altTextSummary totalsRowLabel uniqueName connection command sourceFile url odcFile
    user userName refreshedBy v help statusBar customMenu codeName href string""".split()
)
_VALUE_ELEMENTS = frozenset("filter customFilter sheetName inputCells item".split())
_NAME_KINDS = {"sheet": "sheet", "definedName": "defined", "table": "defined", "tableColumn": "column"}
_PEOPLE = {("person", "displayName"): "PERSON", ("person", "userId"): "USERNAME"}
_NUMBERED_NAME = re.compile(
    r"(?:[A-Z][a-z]+ ?){1,3}\d{1,4}|\d\d% - Accent\d|Office(?: Theme| \d{4}.{0,16})?|XL[A-Z]+"
)


def text_runs(xml: Xml, node: Node) -> list[Run]:
    """The text of a string, comment or paragraph, across its changes of font."""
    runs: list[Run] = []
    for child in [node] if node.local == "t" else node.elements():
        if child.local == "br":
            runs.append(gap(child.start, "\n"))
        elif child.local in ("r", "fld"):
            runs += text_runs(xml, child)
        elif child.local == "t":
            for run in xml.runs(child):
                if "_x" in run.text and not run.whole:
                    runs += decoded_runs(
                        xml.source,
                        run.start,
                        run.end,
                        _CHARACTER,
                        lambda code: chr(int(code[2:6], 16)),
                        escape_text,
                    )
                else:
                    runs.append(run)
    return runs


def plain_value(xml: Xml, element: Node, local: str) -> str:
    return _CHARACTER.sub(lambda code: chr(int(code[0][2:6], 16)), xml.value(element, local))


def collect_names(xml: Xml, names: Names) -> None:
    for node in xml.root.walk():
        if kind := _NAME_KINDS.get(node.local):
            names.add(kind, plain_value(xml, node, "name"))
            names.add(kind, plain_value(xml, node, "displayName"))


class PartReader:
    """Adds the segments of elements to the draft of their part."""

    def __init__(self, package: Package, names: Names, part: str, field: str) -> None:
        self._package, self._names, self._field = package, names, field
        self._xml, self._rewriting = package.xml(part), package.embedded.rewrite
        self._severed = {
            link.id
            for link in package.relationships
            if link.owner == part and link.target is not None and link.target not in package.names
        }

    def read(self, node: Node, record: int | None = None) -> None:
        xml, name = self._xml, node.local
        if node.kind != "start":
            if node.kind in ("comment", "cdata") or (node.kind == "instruction" and node.start > 3):
                xml.draft.add(xml.runs(node), self._field, prose=False)
            return
        if self._rewriting and self._is_removed(node):
            xml.draft.replace(node.start, node.end)
            if name == "filterColumn":
                self._package.job.count("filter conditions removed")
            return
        for attribute in xml.attributes(node):
            self._read_attribute(node, attribute)
        if name in ("p", "text") and any(node.elements()):
            xml.draft.add(text_runs(xml, node), self._field, record=record)
            for child in node.walk():
                if child.local in ("hlinkClick", "rPh"):
                    self.read(child)
            return
        self._read_text(node, record)
        for child in node.children:
            if child.kind != "cdata":
                self.read(child, record)

    def _is_removed(self, node: Node) -> bool:
        if node.local in ("AlternateContent", "ext"):
            inner = [child for choice in node.elements() for child in (choice, *choice.elements())]
            return any(child.local in _TRACES for child in inner)
        return node.local in _COPIES | _TRACES or (
            node.local != "pageSetup" and any(map(self._is_severed, self._xml.attributes(node)))
        )

    def _is_severed(self, attribute: Attribute) -> bool:
        return (
            attribute.name.endswith(":id")
            and self._xml.source[attribute.start : attribute.end] in self._severed
        )

    def _read_text(self, node: Node, record: int | None) -> None:
        xml, name = self._xml, node.local
        runs = xml.runs(node)
        text = text_of(runs)
        if name in _FORMULAS:
            self._names.read_formula(xml.draft.inner(runs), self._field, record)
        elif name in _PRINTED:
            printed = xml.draft.inner(runs)
            pieces = decoded_runs(
                text, 0, len(text), _PRINT_CODE, lambda _: "\n", lambda t: t.replace("&", "&&")
            )
            printed.add([gap(run.start, "\n") if run.whole else run for run in pieces], self._field)
        elif name == "author":
            if not text.startswith("tc="):  # Links a note to its thread.
                xml.draft.add(runs, self._field, label="PERSON", prose=False)
        elif name in ("t", "v", "text") or (name not in _TECHNICAL_TEXT and not _SETTING.fullmatch(text)):
            xml.draft.add(runs, self._field, record=record, prose=name != "v")

    def _read_attribute(self, node: Node, attribute: Attribute) -> None:
        xml, name = self._xml, attribute.local
        runs = xml.attribute_runs(attribute)
        value = plain_value(xml, node, name) if name in ("name", "displayName") else text_of(runs)
        if self._rewriting and (name == "dT" or self._is_severed(attribute)):
            xml.draft.replace(attribute.outer_start, attribute.end + 1)
        elif name in ("name", "displayName") and self._names.knows(
            kind := _NAME_KINDS.get(node.local, ""), value
        ):
            if (new := self._names.new(kind, value)) != value:
                xml.draft.replace(attribute.start, attribute.end, escape_attribute(new))
        elif label := _PEOPLE.get((node.local, name)):
            xml.draft.add(runs, self._field, label=label, prose=False)
        elif name in _FORMULA_ATTRIBUTES:
            self._names.read_formula(xml.draft.inner(runs), self._field)
        elif name == "formatCode":
            code = xml.draft.inner(runs)
            for literal in re.finditer(r'"([^"]{4,})"', value):
                run = Run(*literal.span(1), literal[1], lambda text: text.replace('"', ""))
                code.add([run], self._field, prose=False)
        elif name in _TEXT_ATTRIBUTES or (name == "val" and node.local in _VALUE_ELEMENTS):
            is_built_in = node.local == "cellStyle" and xml.attribute(node, "builtinId")
            if not (
                is_built_in
                or is_plain_name(value)
                or (_NUMBERED_NAME.fullmatch(value) and value.count(" ") < 2)
            ):
                xml.draft.add(runs, self._field, prose=False)
