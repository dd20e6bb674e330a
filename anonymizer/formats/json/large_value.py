"""A JSON value that is too large to hold, read and written a part at a time.

Each part is put in brackets to make it a record, and taken out of them once it is rewritten.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from anonymizer.core.documents import Document, Handled
from anonymizer.core.labels import ID_LABELS
from anonymizer.formats.json.splitter import Opening
from anonymizer.formats.records.json_record import header_of
from anonymizer.formats.records.json_syntax import Node, Piece

_BUNDLE_START = '{"resourceType":"Bundle"'
# What a document remembers grows with its identifiers, so one ends after this many characters.
_LONGEST_DOCUMENT = 20_000_000
_LONGEST_MAP = 1_000_000  # An object with more small members than fill this holds many people's records.


@dataclass(repr=False, eq=False)
class Container:
    """An object or array that is open. `before` and `after` make a record of some of its members."""

    before: str
    after: str
    place: tuple[str, str, str] = ("", "", "")
    is_bundle: bool = False
    header: list[str] = field(default_factory=list)  # Names the cells of its rows.
    new_keys: set[str] = field(default_factory=set)
    is_dropped: bool = False
    comma: str = ""
    length: int = 0  # Of its members so far, if it is an object.


@dataclass(repr=False)
class Part:
    """`record` is the piece as valid JSON, or None where the piece is only copied."""

    piece: Piece
    container: Container | None
    record: Piece | None = None
    opened: Container | None = None
    stands_alone: bool = False
    output: Callable[[Handled], str] | None = None

    def written(self, handled: Handled) -> str:
        container, text = self.container, self.piece.text
        if container and self.output:
            text = self._unwrapped(container, self.output(handled))
        is_gone = bool(container and container.is_dropped) or (bool(self.output) and not text.strip())
        if self.opened:
            self.opened.is_dropped = is_gone
        if is_gone:
            return ""
        if container and self.piece.kind != "closing" and text.strip():
            text, container.comma = container.comma + text, ","
        return text

    def _unwrapped(self, container: Container, output: str) -> str:
        """Nothing where all of the members were removed."""
        if not output.startswith(container.before):
            return ""
        text = output[len(container.before) : -len(container.after)]
        return text[:-1] if self.opened else text


class LargeValues:
    """Follows the parts of one large value after another.

    The records in an array stand alone, as those of a top-level array do, unless the value has named a person
    before them. Then they are that person's, and all else is one document too.
    """

    def __init__(self) -> None:
        self._open: list[Container] = []
        self._subject: str | None = None
        self._is_personal = False
        self._length = 0  # Of the document that the next part may continue.

    def part(self, piece: Piece) -> Part:
        container = self._open[-1] if self._open else None
        part, text = Part(piece, container), piece.text
        if piece.kind == "closing":
            self._open.pop()
            return part
        if isinstance(piece, Opening):
            self._open.append(opened := self._opened(piece, container))
            part.opened, text = opened, text + {"[": "]", "{": "}"}[text[-1]]
        if container and text.strip() and not (part.opened and container.is_bundle):
            part.record = replace(
                piece,
                text=container.before + text + container.after,
                column=piece.column - len(container.before),
                within=container.place,
                new_keys=container.new_keys,
            )
        return part

    def _opened(self, piece: Opening, outer: Container | None) -> Container:
        is_list, key = piece.text.endswith("["), piece.text.rpartition(":")[0]
        if piece.of_bundle:
            rest, after = (',"entry":[', "]}") if is_list else (",", "}")
            return Container(_BUNDLE_START + rest, after, is_bundle=True)
        opened = Container("[", "]") if is_list else Container("{", "}")
        if outer is None:
            return opened
        path, *keys = outer.place
        if key:
            name = _name(key)
            nearest = keys if name.isdecimal() else [name, keys[0]]
            opened.place = f"{path}.{name}" if path else name, nearest[0], nearest[1]
            opened.header = outer.header if name in ("data", "rows") else []
        else:
            opened.place = f"{path}[]", keys[0], keys[1]
        return opened

    def note_header(self, part: Part, root: Node) -> None:
        if part.container and (header := header_of(root.member("columns"))):
            part.container.header = header

    def join(self, part: Part, document: Document) -> Document:
        """Settle which document a part belongs to, and whose it is. Parts must come in order."""
        part.output = document.origin.output if document.origin else None
        document.origin = part
        if part.container is None:
            self._subject, self._is_personal, self._length = None, False, 0
            return document
        is_bundle = part.container.is_bundle
        if part.piece.kind == "item" and not (self._is_personal or is_bundle or document.continues):
            part.stands_alone, self._length = True, 0
            return document
        if document.subject and document.subject != self._subject and not (is_bundle and self._subject):
            self._subject, self._length = document.subject, 0
        self._is_personal |= bool(self._subject) or any(
            segment.label == "PERSON" or segment.label in ID_LABELS for segment in document.segments
        )
        part.container.length += len(part.piece.text) * (part.container.before == "{")
        longest = _LONGEST_MAP if part.container.length > _LONGEST_MAP else _LONGEST_DOCUMENT
        document.subject, document.continues = self._subject, 0 < self._length < longest
        self._length = self._length * document.continues + len(part.piece.text)
        return document


def _name(key: str) -> str:
    """A key that is not valid fails when its own part is parsed."""
    try:
        return str(json.loads(key))
    except ValueError:
        return ""
