"""Takes a string through a handler, in blocks, as a text file goes."""

from dataclasses import replace

from anonymizer.core.documents import Document, Handled, HandledSegment, Notice, Segment
from anonymizer.engine.pipeline import DocumentState, Handler
from anonymizer.formats.common.text import handle_blocks

_CHUNK = 65536


def handle_text(handler: Handler, text: str, subject: str | None = None, hint: str | None = None) -> Handled:
    """The result has one segment, with positions in the whole text."""
    state, whole = DocumentState(), Segment(text)
    notices: list[Notice] = []

    def handle(document: Document) -> Handled:
        document.segments[0].hint = hint
        notices.extend((handled := handler(document, state)).notices)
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
    return Handled(Document([whole], subject), {whole: result}, tuple(notices))
