"""The text that people read in a CDA section or a FHIR resource: paragraphs, lists and tables."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

from anonymizer.detect.ner.lexicon import load_lexicon
from anonymizer.formats.common.questions import asked_for, label_of_answer
from anonymizer.formats.common.runs import Run, gap, parted, text_of
from anonymizer.formats.common.table_cells import Grid, count_in
from anonymizer.formats.health import terms, times
from anonymizer.formats.markup.xml_scanner import Node, Xml
from anonymizer.formats.records import shapes
from anonymizer.formats.records.field_names import is_schema_name

_SELDOM_CAPITALIZED = 3
_INLINE = frozenset("a abbr b big cite code content em i linkHtml q small span strong sub sup tt u".split())
_NUMBER = r"[<>≤≥=]{0,2} ?\d{1,4}(?:\.\d+)?"
_UNIT = r"%|[mµμunpfkd]?(?:g|[lL]|mol|Eq|I?U|m)|mm ?\[?Hg\]?|cm|lbs?|bpm|[\w*^+\[\]]{0,9}/[A-Za-zµμ][\w\[\]./]{0,9}"
_MEASURE = re.compile(rf"{_NUMBER}(?: ?[-–/] ?{_NUMBER})? ?\(?(?:{_UNIT})\)?")
_RANGE = re.compile(r"\d{1,3}(?:\.\d+)? ?[-–] ?\d{2,3}(?:\.\d+)?|\d+\.\d+ ?[-–] ?\d+\.\d+")
_CODE = re.compile(r"(?<![\w/.-])(?:\d{5,18}|\d{3,6}-\d|[A-Z]?\d{2,3}\.\d\w{0,3})(?![\w/-]|\.\d)")
_CONCENTRATION = re.compile(
    r"(?<![\w/.@-])\d{1,4}(?:[.,]\d+)? ?(?:[mµμunp]?(?:mol|g|Eq|I?U)/[dm]?[lL]|mm ?Hg)(?![\w/@-])"
)


def without(runs: Sequence[Run], spans: Callable[[str], Iterator[tuple[int, int]]]) -> list[Run]:
    """The runs with gaps for what structure has explained, which is then neither read nor changed."""

    def piece(run: Run, start: int, end: int) -> Run:
        return Run(run.start + start, run.start + end, run.text[start:end], run.escape, run.whole)

    result: list[Run] = []
    for run in runs:
        position = 0
        for start, end in spans(run.text) if run.escape and len(run.text) == run.end - run.start else ():
            if start >= position:
                result += piece(run, position, start), gap(run.start + start, "…")
                position = end
        result.append(piece(run, position, len(run.text)) if position else run)
    return [run for run in result if run.text]


def unexplained(runs: Sequence[Run], public: Collection[str]) -> list[Run]:
    """The runs without the record's own codes and terms, a standard's addresses, and concentrations."""

    def spans(text: str) -> Iterator[tuple[int, int]]:
        # A term is often followed by its code in brackets.
        for start in (text, text.partition(" (")[0]):
            if len(term := start.strip()) > 3 and term in public and not term.isdecimal():
                yield 0, len(start)
                break
        codes = (code.span() for code in _CODE.finditer(text) if code[0] in public)
        yield from sorted(
            [*codes, *terms.public_uris(text), *(c.span() for c in _CONCENTRATION.finditer(text))]
        )

    return without(runs, spans)


def _is_common_noun(text: str) -> bool:
    return shapes.is_category(text) and all(
        load_lexicon()[word].casing <= _SELDOM_CAPITALIZED for word in text.split()
    )


def _is_heading(text: str) -> bool:
    return is_schema_name(text) and not shapes.could_identify(text)


class Narrative:
    """`public` holds the codes and terms of the record's entries, which its narrative repeats."""

    def __init__(self, xml: Xml, public: Collection[str], read_markup: Callable[[Node], None]) -> None:
        self._xml, self._public, self._read_markup = xml, public, read_markup
        self._tables: list[Grid] = []

    def read(self, element: Node, field: str) -> None:
        """`read_markup` gets each element below for its attributes, and each comment or instruction."""
        self._add(self._flow(element, field), field)

    def _flow(self, element: Node, field: str) -> list[Run]:
        runs: list[Run] = []
        for node in element.children:
            if node.kind in ("text", "cdata"):
                runs += self._xml.runs(node)
                continue
            self._read_markup(node)
            if node.local in ("td", "th") and self._tables:
                self._read_cell(node, field)
            elif node.local in _INLINE:
                runs += self._flow(node, field)
            elif node.kind == "start":
                if node.local == "table":
                    self._tables.append(Grid())
                elif node.local == "tr" and self._tables:
                    self._tables[-1].start_row()
                runs += gap(node.start, "\n"), *self._flow(node, field), gap(node.end, "\n")
                if node.local == "table":
                    self._tables.pop()
        return runs

    def _read_cell(self, cell: Node, field: str) -> None:
        grid = self._tables[-1]
        grid.start_cell(*(count_in(self._xml.value(cell, span)) for span in ("colspan", "rowspan")))
        runs = self._flow(cell, field)
        text = text_of(runs).strip()
        hint, label = grid.hint_and_label(text)
        time = times.COMPACT.fullmatch(text)
        if text in self._public and not label:
            return
        if cell.local == "th" and not label and _is_heading(text):
            self._add(runs, field, coded=True)
            return
        if hint and hint.lower() == "name" and _is_common_noun(text):
            hint = None  # In a clinical table, that of a drug, a test or a habit.
        if time and time["day"]:
            label = "DATE_TIME"
        elif label == "DATE_TIME" and shapes.shape_of(text) != label:
            label = None  # Such a cell often holds two dates or a remark, which only detectors can part.
        elif hint and asked_for(wordings=[hint]) == "AGE":
            label = label_of_answer("AGE", text)
        elif not label and (_MEASURE.fullmatch(text) or _RANGE.fullmatch(text)):
            return
        self._add(runs, field, hint=hint, label=label)

    def _add(
        self,
        runs: list[Run],
        field: str,
        hint: str | None = None,
        label: str | None = None,
        coded: bool = False,
    ) -> None:
        runs = parted(runs if label else unexplained(runs, self._public))
        if any(map(str.isalnum, text_of(runs))):
            self._xml.draft.add(runs, field, hint=hint, label=label, coded=coded)
