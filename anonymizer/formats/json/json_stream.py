"""Takes a run of JSON records through the pipeline, for JSON, JSON Lines and FHIR alike."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from anonymizer.core.documents import Document
from anonymizer.core.encoding import TextWriter
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.members import Members
from anonymizer.formats.health.fhir import FhirRecord, is_resource
from anonymizer.formats.records.columns import SAMPLE_ROWS, Columns, read_ahead
from anonymizer.formats.records.json_record import JsonRecord, header_of, walk
from anonymizer.formats.records.json_syntax import MalformedError, Node, Piece, parse
from anonymizer.formats.records.table import count_field_names

_Parsed = tuple[Piece, Node | None, int]


def _parsed(pieces: Iterable[Piece], job: Job, by_line: bool) -> Iterator[_Parsed]:
    count = 0
    for piece in pieces:
        if piece.kind == "between":
            yield piece, None, 0
            continue
        count += 1
        try:
            yield piece, parse(piece.text), piece.line if by_line else count
        except MalformedError as error:
            line = piece.line + piece.text.count("\n", 0, len(piece.text) - len(piece.text.lstrip()))
            job.reject_record(
                f"line {line}: {error}" if by_line else f"record {count} (line {line}): {error}"
            )


def _documents(
    parsed: Iterable[_Parsed], columns: Columns, members: Members, job: Job, ahead: int
) -> Iterator[Document]:
    sample, everything = read_ahead(parsed, lambda item: len(item[0].text), ahead)
    roots = [root for _, root, _ in sample if root and not is_resource(root)]
    header = header_of(roots[0]) if len(roots) > 1 else []
    if count_field_names(header) < 2:
        header = []
    samples: dict[str, list[str]] = defaultdict(list)
    for sampled in roots[bool(header) :]:
        for node, _, path, _, _ in walk(sampled, header):
            if node.text and len(samples[path]) < SAMPLE_ROWS:
                samples[path].append(node.text)
    for piece, root, number in everything:
        if root is None:
            yield Document([], origin=piece)
        elif is_resource(root) or (job.policy.format == "fhir" and root.member("resourceType")):
            yield FhirRecord(piece, root, number, columns, job, members).read({})
        elif header and root is roots[0]:
            yield JsonRecord(piece, root, number, columns, job).read_header()
        else:
            yield JsonRecord(piece, root, number, columns, job).read(samples, header)


def handle_pieces(
    pieces: Iterable[Piece], writer: TextWriter | None, job: Job, *, by_line: bool, ahead: int = SAMPLE_ROWS
) -> None:
    """`ahead` records are read as a sample first. With none, each key is judged by its first value."""
    columns = Columns(job, rewriting=writer is not None)
    members = Members(job, "attachment", rewrite=writer is not None)
    comma = ""
    for handled in job.handle_each(_documents(_parsed(pieces, job, by_line), columns, members, job, ahead)):
        if writer is None:
            continue
        if isinstance(origin := handled.document.origin, Piece):
            writer.write(origin.text)
            comma = ""
        else:
            writer.write(comma + origin.output(handled))
            comma = "," if origin.piece.kind == "element" else ""
    members.finish()
    columns.warn_of_unused_rules()
    if writer:
        writer.flush()
