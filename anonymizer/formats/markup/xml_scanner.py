"""Reads XML into tokens or a tree that know their place in the source, so that edits change nothing else.

Nothing outside the text is ever read: an external entity stays a reference.
"""

import html
import html.entities
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from xml.parsers import expat

from anonymizer.core.documents import Handled
from anonymizer.core.encoding import UNTOLD, Decoding, decode
from anonymizer.core.errors import InputError
from anonymizer.formats.common.runs import Draft, Run, decoded_runs, text_of
from anonymizer.formats.markup.xml_tree import Kind, Table
from anonymizer.formats.markup.xml_tree import Node as Node

MAX_MARKUP_BYTES = 64 << 20
MAX_RECORD_TAGS = 600_000  # Of a health record, which is one document. Each takes two kilobytes to handle.
MAX_DEPTH = 256
MAX_ENTITY_DEPTH = 16
MAX_ENTITY_TEXT = 10_000_000  # Characters that all references to declared entities may add up to.

_QUOTED = r""""[^"]*+"|'[^']*+'"""
_TOKEN = re.compile(
    rf"""(?P<text>[^<]++)
    |(?P<end></(?P<closed>[^\s>]++)\s*+>)
    |(?P<start><(?P<name>[^\s/>!?]++)(?:[^>"']++|{_QUOTED})*+>)
    |(?P<comment><!--.*?-->)|(?P<cdata><!\[CDATA\[.*?\]\]>)|(?P<instruction><\?.*?\?>)
    |(?P<doctype><!DOCTYPE(?:[^>\["']++|{_QUOTED})*+
        (?:\[(?:<!--.*?-->|<\?.*?\?>|{_QUOTED}|[^\]"'])*+\]\s*+)?>)""",
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(rf"\s++([^\s=]++)\s*+=\s*+({_QUOTED})")
_LEAD = re.compile(r"[\ufeff \t\r\n]*")
_PIECE = 4 << 20
_REFERENCE = re.compile(r"&[^\s&;<]++;")
_DECLARATION = re.compile(rb"""(?:\xef\xbb\xbf)?\s*<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.:-]{1,40})""")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PREDEFINED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}


def escape_text(text: str) -> str:
    return html.escape(_FORBIDDEN.sub("", text), quote=False)


def escape_attribute(text: str) -> str:
    return html.escape(_FORBIDDEN.sub("", text))


def escape_comment(text: str) -> str:
    return re.sub(r"-(?=-|\Z)", "- ", _FORBIDDEN.sub("", text))


def _escape_cdata(text: str) -> str:
    return _FORBIDDEN.sub("", text).replace("]]>", "]]]]><![CDATA[>")


@dataclass(slots=True, repr=False)
class Attribute:
    """`start:end` is the value without its quotes, and the attribute as a whole is `outer_start:end + 1`."""

    name: str
    outer_start: int
    start: int
    end: int

    @property
    def local(self) -> str:
        return self.name.rpartition(":")[2]


def decode_xml(data: bytes, decoding: Decoding = UNTOLD) -> tuple[str, str]:
    """The text, with any byte order mark, and its encoding."""
    declared = _DECLARATION.match(data)
    # Programs often declare UTF-16 and then save as UTF-8.
    label = re.sub(r"(?i)utf-(?:16|32).*", "utf-8", declared[1].decode()) if declared else None
    text, encoding = decode(data, decoding, label)
    return text, "utf-8" if encoding == "ascii" and not label else encoding


class Xml:
    """Well-formed XML in a draft. Pass what `runs` and `attribute_runs` give to `draft.add`."""

    def __init__(self, draft: Draft, encoding: str = "utf-8") -> None:
        self.draft, self.source, self._encoding = draft, draft.source, encoding
        self._declared: dict[str, str] = {}
        self._validate()

    def _validate(self) -> None:
        def declare(name: str, is_parameter: bool, value: str | None, *_: str | None) -> None:
            if value and "<" in value:
                raise InputError("declares an entity that holds markup; expand it first (xmllint --noent)")
            if value is not None and not is_parameter:
                self._declared.setdefault(name, value)

        parser = expat.ParserCreate()
        parser.EntityDeclHandler = declare
        parser.EndDoctypeDeclHandler = self._measure_entities
        start = _LEAD.match(self.source).end()  # type: ignore[union-attr]
        if "<!ENTITY" in self.source:
            parser.DefaultHandler = len  # With any default handler, expat leaves references unexpanded.
        try:
            for cut in range(start, len(self.source), _PIECE):
                parser.Parse(self.source[cut : cut + _PIECE], False)
            parser.Parse("", True)
        except expat.ExpatError as error:
            if error.code == expat.errors.codes[expat.errors.XML_ERROR_NO_MEMORY]:
                raise MemoryError from None
            line = error.lineno + self.source.count("\n", 0, start)
            raise InputError(
                f"line {line}: not well-formed XML ({expat.ErrorString(error.code)}); mend it or export it again"
            ) from None

    def _measure_entities(self) -> None:
        """Refuse an entity bomb before anything expands it."""
        sizes: dict[str, int] = {}

        def size(text: str, depth: int) -> int:
            total = 0
            for reference in _REFERENCE.finditer(text):
                if (name := reference[0][1:-1]) in self._declared and name not in sizes:
                    if depth >= MAX_ENTITY_DEPTH:
                        raise InputError(
                            f"entities nest deeper than the limit of {MAX_ENTITY_DEPTH}; expand them"
                        )
                    sizes[name] = len(self._declared[name]) + size(self._declared[name], depth + 1)
                total += sizes.get(name, 0)
            return total

        if size(self.source, 0) > MAX_ENTITY_TEXT:
            raise InputError(
                f"entities expand past the limit of {MAX_ENTITY_TEXT:,} characters; leave it out"
            )

    def tokens(self) -> Iterator[Node]:
        """Tags, text and the rest in order. An empty element gives a start and an end of no length."""
        source, position, depth = self.source, 0, 0
        while position < len(source):
            match = _TOKEN.match(source, position)
            if match is None:
                raise InputError(
                    f"line {self.draft.place(position)[0]}: XML that cannot be read; export it again"
                )
            start, position = match.span()
            kind: Kind = match.lastgroup  # type: ignore[assignment]
            if kind == "start":
                if (depth := depth + 1) > MAX_DEPTH:
                    raise InputError(f"elements nest deeper than the limit of {MAX_DEPTH}; flatten them")
                yield Node(kind, start, position, position, position, match["name"])
                if source[position - 2] == "/":
                    depth -= 1
                    yield Node("end", position, position, position, position, match["name"])
            elif kind == "end":
                depth -= 1
                yield Node(kind, start, position, start, start, match["closed"])
            else:
                before, after = _DELIMITERS[kind]
                yield Node(kind, start, position, start + before, position - after)

    @cached_property
    def tree(self) -> Node:
        """A nameless node above the root element and whatever stands around it."""
        return Table(self.tokens(), len(self.source)).node()

    @cached_property
    def root(self) -> Node:
        return next(self.tree.elements())

    def attributes(self, element: Node) -> Iterator[Attribute]:
        position = element.start + 1 + len(element.name)
        while match := _ATTRIBUTE.match(self.source, position, element.inner_start):
            position = match.end()
            yield Attribute(match[1], match.start(), match.start(2) + 1, position - 1)

    def attribute(self, element: Node, local: str) -> Attribute | None:
        return next((a for a in self.attributes(element) if a.local == local), None)

    def value(self, element: Node, local: str) -> str:
        """An attribute's value, or nothing where it is missing."""
        attribute = self.attribute(element, local)
        return text_of(self.attribute_runs(attribute)) if attribute else ""

    def attribute_runs(self, attribute: Attribute) -> list[Run]:
        return self.escaped_runs(attribute.start, attribute.end)

    def escaped_runs(self, start: int, end: int) -> list[Run]:
        """The runs of any stretch between quotes."""
        return decoded_runs(self.source, start, end, _REFERENCE, self._resolve, escape_attribute)

    def own_runs(self, element: Node) -> Iterator[Run]:
        return (run for child in element.texts() for run in self.runs(child))

    def runs(self, node: Node, *, keep_space: bool = False) -> list[Run]:
        """The text of a token, or an element's own text.

        Office programs trim an element's text unless told not to. `keep_space` tells them, if it is edited.
        """
        start, end = node.inner_start, node.inner_end
        if node.kind == "start":
            runs = list(self.own_runs(node))
            if keep_space and not self.attribute(node, "space"):
                for run in runs:
                    run.when_edited = start - 1, start - 1, ' xml:space="preserve"'
            return runs
        if node.kind == "text":
            runs = decoded_runs(self.source, start, end, _REFERENCE, self._resolve, escape_text)
            for run in runs:
                # A tag's closing bracket in front of these two would end a CDATA section that never began.
                run.whole |= "]>" in run.text
            return runs
        escape = {"cdata": _escape_cdata, "comment": escape_comment}.get(node.kind, _escape_instruction)
        return [Run(start, end, self.source[start:end], escape, whole=True)]

    def _resolve(self, reference: str) -> str:
        name = reference[1:-1]
        if name.startswith("#"):
            return chr(int(name[2:], 16) if name[1] == "x" else int(name[1:]))
        if name in _PREDEFINED:
            return _PREDEFINED[name]
        if name in self._declared:
            return _REFERENCE.sub(lambda inner: self._resolve(inner[0]), self._declared[name])
        # Declared outside the file. Most such names are HTML's.
        return html.entities.html5.get(f"{name};", " ")

    def output(self, handled: Handled) -> bytes:
        return self.draft.encoded(handled, self._encoding)


def _escape_instruction(text: str) -> str:
    return _FORBIDDEN.sub("", text).replace("?>", "? >")


_DELIMITERS = {"text": (0, 0), "cdata": (9, 3), "comment": (4, 3), "instruction": (2, 2), "doctype": (9, 1)}
