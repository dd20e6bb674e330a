"""The names that a workbook's formulas refer to, and the text inside formulas."""

import re
from collections.abc import Callable

from anonymizer.core.documents import Document, Segment
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.runs import Draft, Run, apply_patches, decoded_runs
from anonymizer.formats.records.field_names import distinct_name, name_segment

_TOKEN = re.compile(
    r'"(?P<string>(?:[^"]++|"")*+)"'
    r"|'(?P<quoted>(?:[^']++|'')*+)'!"
    r"|\[(?P<column>(?:[^\[\]']++|'.)*+)\]"
    r"|(?P<sheet>[\w.]++(?::[\w.]++)?)!"
    r"|(?P<name>[^\W\d][\w.]*+)"
    r"|(?<![$:])(?P<number>\d{5,}+)(?![.:\w])|[\w.]++"
)
_DOUBLED_QUOTE = re.compile('""')
_CELL_REFERENCE = re.compile(r"(?<![\w.])\$?[A-Z]{1,3}\$?\d+(?![\w(])|[A-Z]:\$?[A-Z]|\[")
# Names cannot hold brackets, so in them our tags go without.
_BARE_TAG = re.compile(r"(?<![A-Z])(?:[A-Z]+_){1,4}(?:\d+|[0-9a-z]{4,16})(?![^\W_])")
_LONGEST_SHEET_NAME = 31


def refers_to_cells(formula: str) -> bool:
    return bool(_CELL_REFERENCE.search(re.sub(r'"[^"]*"', "", formula)))


class Names:
    """Sheets, tables, their columns and defined names. Add them all, `settle`, then look them up."""

    def __init__(self) -> None:
        self._segments: dict[tuple[str, str], tuple[str, Segment]] = {}
        self._new: dict[tuple[str, str], str] = {}

    def add(self, kind: str, name: str) -> None:
        if name and not name.startswith("_xl"):
            text = _BARE_TAG.sub(lambda tag: " " * len(tag[0]) if tag[0][-1].isdigit() else tag[0], name)
            segment = name_segment(text, f"{kind} name", None)
            if not segment.label and kind != "column" and "@" not in text:
                segment.text = text.replace("_", " ")
            self._segments[kind, name.casefold()] = name, segment

    def settle(self, job: Job) -> None:
        handled = job.handle(Document([segment for _, segment in self._segments.values()]))
        taken = {name for _, name in self._segments}
        for (kind, key), (name, segment) in self._segments.items():
            if edits := handled[segment].edits:
                new = apply_patches(name, ((e.start, e.end, e.replacement.strip("[]")) for e in edits))
                new = re.sub(r"[\[\]:*?/\\'#@]", "-", new).strip() or kind
                if kind == "defined":
                    new = "_" + re.sub(r"\W", "_", new)
                elif kind == "sheet":
                    new = new[: _LONGEST_SHEET_NAME - 5]
                self._new[kind, key] = distinct_name(new, taken).replace("~", "_")

    def knows(self, kind: str, name: str) -> bool:
        return (kind, name.casefold()) in self._segments

    def new(self, kind: str, name: str) -> str:
        return self._new.get((kind, name.casefold()), name)

    def read_formula(self, draft: Draft, field: str, record: int | None = None) -> None:
        """Add the strings and long numbers in a formula, and bring its names up to date."""
        source = draft.source
        for token in _TOKEN.finditer(source):
            kind = token.lastgroup
            if kind is None:
                continue
            start, end = token.span(kind)
            if kind == "string":
                runs = decoded_runs(source, start, end, _DOUBLED_QUOTE, lambda _: '"', _doubling('"'))
                draft.add(runs, field, record=record, prose=False)
            elif kind == "number":
                draft.add(
                    [Run(start, end, token[kind], _constant, whole=True)], field, record=record, prose=False
                )
            elif kind in ("sheet", "quoted"):
                sheets = token[kind].replace("''", "'").split(":")
                if not all(self.knows("sheet", sheet) for sheet in sheets):
                    # In another workbook.
                    run = Run(token.start(), token.end() - 1, ":".join(sheets), _sheet_reference, whole=True)
                    draft.add([run], field, record=record, prose=False)
                elif (new := [self.new("sheet", sheet) for sheet in sheets]) != sheets:
                    draft.replace(token.start(), token.end() - 1, _sheet_reference(":".join(new)))
            else:
                name = re.sub("'(.)", r"\1", token[kind])
                if (new_name := self.new("column" if kind == "column" else "defined", name)) != name:
                    draft.replace(start, end, new_name)


def _doubling(mark: str) -> Callable[[str], str]:
    return lambda text: text.replace(mark, mark * 2)


def _constant(text: str) -> str:
    return text if text.isdecimal() else '"' + _doubling('"')(text) + '"'


def _sheet_reference(name: str) -> str:
    return "'" + _doubling("'")(re.sub(r"\[(?=[A-Z])([^\]]*)\]", r"\1", name)) + "'"
