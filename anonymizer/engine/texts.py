"""Takes a string through a handler, in blocks, as a text file goes."""

from dataclasses import replace

from anonymizer.core.documents import Document, Handled, HandledSegment, Notice, Segment
from anonymizer.engine.pipeline import DocumentState, Handler
from anonymizer.formats.common.text import handle_blocks
from anonymizer.formats.layers.peeling import FILE_REMOVED, Layers

_CHUNK = 65536


def handle_document(handler: Handler, document: Document, state: DocumentState) -> Handled:
    """Reads through layers, as a file's job does. No format is at hand here, so an embedded file is removed."""
    removed: list[Notice] = []
    layers = Layers(lambda name, data: removed.append(Notice(FILE_REMOVED)), rewrite=True)
    handled = layers.through(lambda inner: handler(inner, state), document)
    return replace(handled, notices=(*handled.notices, *removed)) if removed else handled


def handle_text(
    handler: Handler, text: str, subject: str | None = None, hint: str | None = None, *, peel: bool = True
) -> Handled:
    """The result has one segment, with positions in the whole text."""
    state, whole = DocumentState(), Segment(text)
    notices: list[Notice] = []
    inner: dict[Segment, HandledSegment] = {}

    def handle(document: Document) -> Handled:
        document.segments[0].hint = hint
        handled = handle_document(handler, document, state) if peel else handler(document, state)
        notices.extend(handled.notices)
        inner.update((handled.inner or handled).results)
        return handled

    findings, edits = [], []
    for block in handle_blocks((text[n : n + _CHUNK] for n in range(0, len(text), _CHUNK)), handle, subject):
        offset, output_offset = block.segment.offset, block.segment.output_offset
        findings += [finding.at(offset + finding.start, offset + finding.end) for finding in block.findings]
        for edit in block.edits:
            start, end, output_start = (
                offset + edit.start,
                offset + edit.end,
                output_offset + edit.output_start,
            )
            finding = edit.finding and edit.finding.at(start, end)
            edits.append(
                replace(edit, start=start, end=end, output_start=output_start, finding=finding)
                if offset
                else edit
            )
    result = HandledSegment(whole, tuple(findings), edits=tuple(edits))
    return Handled(
        Document([whole], subject), {whole: result}, tuple(notices), inner=Handled(Document([*inner]), inner)
    )
