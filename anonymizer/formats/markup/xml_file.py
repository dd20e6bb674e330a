"""Any XML. Element names are hints, and text that only inline elements part is read as one."""

import io
import re
from collections.abc import Callable
from typing import IO

from anonymizer.core.encoding import ascii_start
from anonymizer.formats.common.blocks import Blocks
from anonymizer.formats.common.context import hint_within, is_telling, label_for
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.members import Members
from anonymizer.formats.common.openings import MAIL, PAGE
from anonymizer.formats.common.runs import Draft, Run, gap, text_of
from anonymizer.formats.common.table_cells import Grid, count_in
from anonymizer.formats.common.zip_container import read_whole
from anonymizer.formats.markup import html_file, scripts
from anonymizer.formats.markup.attributes import read_attribute, read_vocabulary
from anonymizer.formats.markup.html_reader import INLINE
from anonymizer.formats.markup.ruled_fields import RuledFields
from anonymizer.formats.markup.seams import parted_inline
from anonymizer.formats.markup.values import Values
from anonymizer.formats.markup.xml_scanner import (
    MAX_MARKUP_BYTES,
    MAX_RECORD_TAGS,
    Node,
    Xml,
    decode_xml,
    escape_comment,
)

_INLINE = (INLINE - {"code", "data", "time"}) | set(
    "tspan hi emphasis bold italic r t rPr pPr proofErr bookmarkStart bookmarkEnd hyperlink".split()
)
# Elsewhere, children named a, b and i are as likely the columns of a record.
_TEXT_PARENTS = set(
    """p para paragraph title subtitle head heading h1 h2 h3 h4 h5 h6 li td th div text body content caption label
    note comment description summary name line si is""".split()
)
_ONLY_INLINE = {"span", "tspan", "strong", "em", "emphasis", "hi", "bold", "italic"}
_PAGE_NAMESPACE = re.compile(
    r"w3\.org/(?:1999/xhtml|2000/svg)|(?:wordprocessing|drawing)ml|schemas\.microsoft\.com/office/word"
)
_VALUE_ATTRIBUTES = {"value", "val", "v", "extension", "content"}
_DOCTYPE_PART = re.compile(
    r"""<!--(?P<comment>.*?)-->|<\?(?P<instruction>.*?)\?>|<!ENTITY\s+(?P<entity>\S+)|(?P<outside>SYSTEM|PUBLIC)"""
    r"""|"(?P<double>[^"]*)"|'(?P<single>[^']*)'|>""",
    re.DOTALL,
)
_PROLOG = r"(?s)(?:[^<]++|<\?.*?\?>|<!--.*?-->)*+"
_HL7_V3 = re.compile(
    rf"""{_PROLOG}<(?:(?:\w+:)?ClinicalDocument[\s>]|\w+\s[^>]*?xmlns\s*=\s*["']urn:hl7-org:v3["'])"""
)
_FHIR = re.compile(rf"""{_PROLOG}<[A-Z]\w+\s[^>]*?xmlns\s*=\s*["']http://hl7\.org/fhir["']""")
_LONGEST_PATH = 200
# The tables of XHTML, CDA, DocBook, Excel 2003 and OpenDocument.
_TABLES, _ROWS = {"table", "informaltable"}, {"tr", "row", "table-row"}
_CELLS = {"td", "th", "entry", "cell", "table-cell", "covered-table-cell"}


def read_xml(values: Values, xml: Xml, field: str = "", between: Callable[[], None] = lambda: None) -> None:
    """`between` is called wherever the segments read so far may be handled."""
    _Reader(values, xml, between).read(xml.tree, field, "", None)


class _Reader:
    def __init__(self, values: Values, xml: Xml, between: Callable[[], None]) -> None:
        self._values, self._xml, self._draft, self._between = values, xml, xml.draft, between
        self._tables: list[Grid] = []
        self._on_page = bytearray(len(xml.source) + 1)  # 1 where an element of XHTML, SVG or Word starts.
        if xml.root.local in ("svg", "html") or _PAGE_NAMESPACE.search(xml.source):
            self._find_page_elements(xml.root, {"": xml.root.local in ("svg", "html")})

    def _find_page_elements(self, element: Node, prefixes: dict[str, bool]) -> None:
        declared = {
            a.name[6:]: bool(_PAGE_NAMESPACE.search(self._xml.source, a.start, a.end))
            for a in self._xml.attributes(element)
            if a.name.partition(":")[0] == "xmlns"
        }
        prefixes = prefixes | declared if declared else prefixes
        if prefixes.get(element.name.rpartition(":")[0]):
            self._on_page[element.start] = 1
        for child in element.elements():
            self._find_page_elements(child, prefixes)

    def _is_formatted_text(self, element: Node, first: Node) -> bool:
        if not element.name or not all(child.local in _INLINE for child in element.elements()):
            return False
        names = {child.local for child in element.elements()}
        return (
            element.local.lower() in _TEXT_PARENTS
            or bool(names & _ONLY_INLINE or label_for(element.local, element.local))
            or bool(self._on_page[first.start])
        )

    def read(self, element: Node, path: str, parent: str, inherited: str | None) -> None:
        hint = self._hint(element, parent, inherited)
        self._attributes(element, path, hint)
        opens_table = self._follow_table(element, parent)
        first = next(element.elements(), None)
        has_text = any(run.text.strip("\ufeff \t\r\n") for run in self._xml.own_runs(element))
        if (
            element.local in ("style", "script")
            and not first
            and "{" in text_of(own := self._xml.runs(element))
        ):
            read = scripts.read_style if element.local == "style" else scripts.read_script
            read(self._values, self._draft.inner(own), path)
        elif has_text or (first and self._is_formatted_text(element, first)):
            runs = parted_inline(self._flow(element, path), self._xml.source)
            nearby, label = self._tables[-1].hint_and_label(text_of(runs)) if self._tables else (None, None)
            if nearby and not (hint and label_for(hint, text_of(runs))):
                self._draft.add(runs, path, hint=nearby, label=label)
            else:
                self._values.read(self._draft, runs, path, hint, prose=True)
            first = None
        for node in element.children:
            if node.kind == "start" and first:
                self.read(node, _below(path, node.local), element.local, hint)
                self._between()
            else:
                self._aside(node, path)
        if opens_table:
            self._tables.pop()

    def _follow_table(self, element: Node, parent: str) -> bool:
        """Says whether the element opens a table."""
        name = element.local.lower()
        if name in _TABLES:
            self._tables.append(Grid())
        elif self._tables and name in _ROWS:
            self._tables[-1].start_row()
        elif self._tables and name in _CELLS and parent.lower() in _ROWS:

            def count(attribute: str, default: int) -> int:
                return count_in(self._xml.value(element, attribute), default)

            self._tables[-1].start_cell(
                count("colspan", count("number-columns-repeated", 1)) + count("MergeAcross", 0),
                count("rowspan", 1) + count("MergeDown", 0) + count("morerows", 0),
                at=count("Index", 0),
            )
        return name in _TABLES

    def _hint(self, element: Node, parent: str, inherited: str | None) -> str | None:
        name = element.local
        if name in ("value", "text", "string") and inherited:
            return inherited
        if (hint := hint_within(parent, name)) != name:
            return hint
        if element.name and not is_telling(name):
            # As in <field name="mrn">.
            given = (self._xml.value(element, key) for key in ("name", "key"))
            return next((key for key in given if is_telling(key)), name)
        return name

    def _flow(self, element: Node, path: str) -> list[Run]:
        """The text of mixed content. A child whose name gives a label is a segment of its own."""
        runs: list[Run] = []
        block_end = -1
        for node in element.children:
            if node.kind in ("text", "cdata"):
                runs += self._xml.runs(node)
            elif node.kind == "start":
                below = _below(path, node.local)
                if label_for(node.local, text_of(self._xml.runs(node))):
                    self.read(node, below, element.local, None)
                    runs.append(gap(node.start))
                    continue
                self._attributes(node, below, node.local)
                if node.local not in _INLINE:
                    # Two such elements side by side are items of a list, not halves of a word.
                    runs += [gap(node.start)] if node.start == block_end else []
                    block_end = node.end
                inner = self._flow(node, below)
                runs += inner if inner or node.local in _INLINE else [gap(node.start)]
                for child in node.children:
                    self._aside(child, below)
        return runs

    def _attributes(self, element: Node, path: str, hint: str | None) -> None:
        for attribute in self._xml.attributes(element) if element.name else ():
            name: str | None = attribute.local
            if name in _VALUE_ATTRIBUTES:
                name = hint
            elif name == "class" or (name in ("name", "key") and hint == self._xml.value(element, name)):
                name = None
            else:
                name = hint_within(element.local, attribute.local)
            runs = self._xml.attribute_runs(attribute)
            field, on_page = _below(path, attribute.local), bool(self._on_page[element.start])
            read_attribute(self._values, self._draft, runs, field, attribute.name, name, on_page=on_page)

    def _aside(self, node: Node, path: str) -> None:
        if node.kind == "comment":
            self._values.read(self._draft, self._xml.runs(node), _below(path, "comment"))
        elif node.kind == "doctype":
            self._doctype(node)
        elif node.kind == "instruction":
            inner = self._draft.inner(self._xml.runs(node))
            target = inner.source.split(None, 1)[0]
            if target != "xml":
                data = Run(len(target), len(inner.source), inner.source[len(target) :])
                inner.add([data], _below(path, "instruction"), prose=False)

    def _doctype(self, node: Node) -> None:
        entity, outside = None, False
        for part in _DOCTYPE_PART.finditer(self._xml.source, node.inner_start, node.inner_end):
            kind = part.lastgroup
            if kind in ("double", "single"):
                runs = self._xml.escaped_runs(*part.span(kind))
                if not outside:
                    self._values.read(self._draft, runs, "doctype", entity)
                elif not part[kind].startswith(("-//W3C//", "-//OASIS//", "-//NLM//", "-//Apple//")):
                    read_vocabulary(self._draft, runs, "doctype")
            elif kind in ("comment", "instruction"):
                run = Run(*part.span(kind), part[kind], escape_comment, whole=True)
                self._draft.add([run], "doctype", prose=False)
            else:
                entity, outside = part["entity"], kind == "outside"


def _below(path: str, name: str) -> str:
    return f"{path}.{name}" if 0 < len(path) < _LONGEST_PATH else path or name


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    data = read_whole(source, MAX_MARKUP_BYTES)
    start = ascii_start(data)
    if re.match(PAGE, start) or re.match(MAIL, start):
        html_file.process(io.BytesIO(data), sink, job)
        return
    text, encoding = decode_xml(data, job.decoding)
    if not job.plain_xml and _HL7_V3.match(text):
        job.hand_over("cda", io.BytesIO(data), sink)
        return
    if not job.plain_xml and _FHIR.match(text):
        if text.count("<") <= MAX_RECORD_TAGS:
            job.hand_over("fhir-xml", io.BytesIO(data), sink)
            return
        job.warn(f"FHIR of over {MAX_RECORD_TAGS:,} tags was read as any XML, so codes may change; split it")
    values = Values(job, Members(job, "embedded file", rewrite=sink is not None))
    xml = Xml(Draft(text, values.segments, lines=True), encoding)
    del data
    ruled = RuledFields(job, rewriting=sink is not None)
    blocks = Blocks(job, values.segments, lambda: [xml.draft], prepare=ruled.apply)
    read_xml(values, xml, between=blocks.may_end)
    handled = blocks.end()
    ruled.warn_of_unused_rules()
    values.members.finish()
    if sink:
        sink.write(xml.output(handled))
        sink.flush()
