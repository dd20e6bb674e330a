"""i2b2-style XML: TEXT followed by TAGS with offsets (2014, 2016), or PHI elements inside TEXT (2006)."""

from dataclasses import dataclass, field
from xml.parsers import expat

from anonymizer.core.errors import InputError
from anonymizer.measure.gold.document import GoldDocument, GoldSpan, checked_span, text_that_fits


@dataclass(repr=False)
class _Record:
    parts: list[str] = field(default_factory=list)
    length: int = 0
    spans: list[GoldSpan] = field(default_factory=list)
    quoted: list[tuple[GoldSpan, str]] = field(default_factory=list)


class _Reader:
    """Uses expat itself, because ElementTree forgets line numbers."""

    def __init__(self) -> None:
        self.records: list[_Record] = []
        self.has_labels = False
        self._section: str | None = None
        self._open_labels: list[tuple[int, str]] = []
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._characters
        self.parser.EntityDeclHandler = self.parser.SkippedEntityHandler = self._refuse_entity

    def _refuse_entity(self, *_: object) -> None:
        raise InputError(f"line {self.parser.CurrentLineNumber}: XML entities are not read; write them out")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        name, attributes = name.upper(), {key.lower(): value for key, value in attributes.items()}
        label = attributes.get("type") or name
        if self._section == "TEXT":
            self._open_labels.append((self.records[-1].length, label))
        elif self._section == "TAGS":
            self._add_tag(label, attributes)
        elif name == "TEXT":
            self._section = name
            self.records.append(_Record())
        elif name == "TAGS":
            if not self.records:
                raise InputError(f"line {self.parser.CurrentLineNumber}: TAGS must follow a TEXT element")
            self._section = name
        self.has_labels |= name in ("TAGS", "PHI", "RECORD")

    def _add_tag(self, label: str, attributes: dict[str, str]) -> None:
        offsets = (attributes.get(key, "").strip() for key in ("start", "end"))
        start, end = (int(offset) if offset.isdecimal() and len(offset) < 13 else None for offset in offsets)
        span = checked_span(start, end, label, self.parser.CurrentLineNumber)
        self.records[-1].spans.append(span)
        if quote := attributes.get("text"):
            self.records[-1].quoted.append((span, quote))

    def _end(self, name: str) -> None:
        if self._open_labels:
            start, label = self._open_labels.pop()
            record = self.records[-1]
            record.spans.append(checked_span(start, record.length, label, self.parser.CurrentLineNumber))
        elif name.upper() == self._section:
            self._section = None

    def _characters(self, text: str) -> None:
        if self._section == "TEXT":
            self.records[-1].parts.append(text)
            self.records[-1].length += len(text)


def read(content: str) -> list[GoldDocument]:
    reader = _Reader()
    try:
        reader.parser.Parse(content, True)
    except expat.ExpatError as error:
        raise InputError(f"line {error.lineno}: not well-formed XML; mend or export it again") from None
    if not reader.records or not reader.has_labels:
        raise InputError("line 1: not i2b2-style XML; it needs TEXT, with TAGS after it or PHI inside it")
    return [GoldDocument(text_that_fits("".join(r.parts), r.quoted), r.spans) for r in reader.records]
