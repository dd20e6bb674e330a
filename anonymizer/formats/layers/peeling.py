"""Takes the layers off a document's segments before a handler sees it, and puts its result back inside them."""

import dataclasses
import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from anonymizer.core.documents import Document, Handled, HandledSegment, Segment
from anonymizer.core.errors import InputError
from anonymizer.core.spans import Edit, Finding
from anonymizer.formats.common.runs import Run, text_of
from anonymizer.formats.layers import encoded, escapes, json_text, placing, rtf, tags
from anonymizer.formats.layers.pieces import Layer, Packed, Passage, Piece, Sealed

MAX_DEPTH = 8
FILE_REMOVED = "embedded file removed: only `run` reads a file that a text holds in base64 or RTF"
# Gives a file as it is to be written, or None where it must be left out.
OpenFile = Callable[[str, bytes], bytes | None]

_ANY_SIGN = re.compile(r"[&%\\<{\[=]|(?<![\w+/-])[\w+/-]{16}", re.ASCII)
_CONTEXT = 100


@dataclass(slots=True, repr=False)
class _Text:
    """A text that the handler reads as `segment`, or one with a layer, whose pieces are texts in turn."""

    segment: Segment
    inner: "list[tuple[Passage | Sealed, _Text]]" = field(default_factory=list)
    files: list[Edit] = field(default_factory=list)
    tokens: dict[int, Segment] = field(default_factory=dict)  # By the start of a sealed piece: its spelling.


@dataclass(slots=True, repr=False)
class Peeled:
    """Give `inner` to a handler, and its result to `wrap`."""

    outer: Document
    inner: Document
    texts: dict[Segment, _Text]
    rewrites_files: bool = False

    def wrap(self, handled: Handled) -> Handled:
        if not self.texts:
            return handled
        results = {}
        for segment in self.outer.segments:
            if segment not in self.texts:
                results[segment] = handled[segment]
                continue
            findings, misses, edits = (
                self._placed(self.texts[segment], handled, kind) for kind in placing.KINDS
            )
            results[segment] = HandledSegment(
                segment, placing.findings_of(findings), placing.findings_of(misses), placing.numbered(edits)
            ).reaching(max((change.end for change in findings + edits), default=0))
        return dataclasses.replace(handled, document=self.outer, results=results, inner=handled)

    def _placed(self, text: _Text, handled: Handled, kind: str) -> list[Edit]:
        """The findings, near misses or edits in a text, in its own positions and spelling."""
        if not text.inner:
            return placing.changes_of(handled.results.get(text.segment), kind)
        source = text.segment.text + text.segment.after
        changes = list(text.files) if kind == "edits" else []
        for piece, inner in text.inner:
            found = self._placed(inner, handled, kind)
            if isinstance(piece, Passage):
                changes += placing.in_passage(piece, found, source, spell=kind == "edits")
                continue
            token = text.tokens.get(piece.start)
            if token and (whole := _as_token(handled[token], kind, has_findings=bool(found))):
                changes.append(dataclasses.replace(whole, start=piece.start, end=piece.end))
            elif piece.unwanted and kind == "edits" and self.rewrites_files:
                changes.append(_file_edit(piece, piece.encode(""), "remove"))
            else:
                changes += placing.in_sealed(piece, found, spell=kind == "edits")
        return placing.joined(changes, source)


def _as_token(result: HandledSegment, kind: str, *, has_findings: bool) -> Edit | None:
    """Base64 that is a password or an id as it stands goes as a whole."""
    for change in placing.changes_of(result, kind):
        is_whole = change.start == 0 and change.end >= len(result.text.rstrip("="))
        if is_whole and change.finding and (change.finding.label == "SECRET" or not has_findings):
            return change
    return None


def _file_edit(piece: Packed | Sealed, new: str, action: str) -> Edit:
    return Edit(
        piece.start, piece.end, new, 0, Finding(piece.start, piece.end, "FILE", 1.0, "embedded"), action
    )


class Layers:
    """Embedded files are shown to `open_file`, and changed only under `rewrite`.

    Layers are read `in_links` where the policy does not hide links whole.
    """

    def __init__(
        self, open_file: OpenFile | None = None, *, rewrite: bool = False, in_links: bool = False
    ) -> None:
        self._open_file, self._rewrite = open_file, rewrite
        self._layers: list[Layer] = [
            rtf.rich_text,
            json_text.json_values,
            tags.tags,
            escapes.entities,
            functools.partial(escapes.percent, in_links=in_links),
            escapes.markdown,
            functools.partial(encoded.encoded, in_links=in_links),
        ]

    def through(self, handle: Callable[[Document], Handled], document: Document) -> Handled:
        peeled = self.peel(document)
        return peeled.wrap(handle(peeled.inner))

    def peel(self, document: Document) -> Peeled:
        texts: dict[Segment, _Text] = {}
        segments: list[Segment] = []
        for segment in document.segments:
            if segment.scan and (document.layer or _ANY_SIGN.search(segment.text)):
                if (text := self._read(segment, segments, self._layers, 0, document.layer)).inner:
                    texts[segment] = text
            else:
                segments.append(segment)
        inner = dataclasses.replace(document, segments=segments) if texts else document
        return Peeled(document, inner, texts, self._rewrite)

    def _read(
        self,
        segment: Segment,
        segments: list[Segment],
        layers: Sequence[Layer],
        depth: int,
        own: Layer | None,
    ) -> _Text:
        """Adds what the handler must read to `segments`."""
        text = _Text(segment)
        if own and (pieces := own(segment.text)):
            for piece in pieces:
                self._add(text, piece, segments, layers, depth)
            return text
        if segment.label:
            # The whole value is one identifier, which gets the same fake however it is spelt.
            layers = [escapes.entities]
        for index, layer in enumerate(layers if _ANY_SIGN.search(segment.text) else ()):
            if pieces := layer(segment.text):
                if depth == MAX_DEPTH:
                    place = f"record {segment.record}" if segment.record else f"line {segment.line}"
                    raise InputError(
                        f"{place}: text lies in more than the limit of {MAX_DEPTH} layers; decode it"
                    )
                for piece in pieces:
                    self._add(text, piece, segments, layers[index + 1 :], depth)
                return text
        segments.append(segment)
        return text

    def _add(
        self, text: _Text, piece: Piece, segments: list[Segment], later: Sequence[Layer], depth: int
    ) -> None:
        outer = text.segment
        if isinstance(piece, Packed):
            new = self._open_file(piece.name, piece.data) if self._open_file else piece.data
            if self._rewrite and new != piece.data:
                text.files.append(_file_edit(piece, piece.encode(new or b""), "rewrite" if new else "remove"))
            return
        content = text_of(piece.runs) if isinstance(piece, Passage) else piece.text
        segment = dataclasses.replace(outer, text=content)
        if isinstance(piece, Sealed) or not piece.main:
            segment.before = segment.after = ""
        elif outer.after:
            piece.runs.append(Run(len(outer.text), len(outer.text) + len(outer.after), outer.after))
        for name, value in piece.details.items():
            setattr(segment, name, value)
        if isinstance(piece, Sealed) and piece.could_be_token:
            before = (outer.before + outer.text[max(piece.start - _CONTEXT, 0) : piece.start])[-_CONTEXT:]
            spelling = outer.text[piece.start : piece.end]
            token = dataclasses.replace(outer, text=spelling, before=before, after="", prose=False)
            segments.append(text.tokens.setdefault(piece.start, token))
        is_raw = isinstance(piece, Passage) and piece.raw
        own, is_bare = (piece.layer, piece.bare) if isinstance(piece, Passage) else (None, False)
        layers = () if is_bare else later if is_raw else self._layers
        inner = self._read(segment, segments, layers, depth + (not is_raw), own)
        text.inner.append((piece, inner))
