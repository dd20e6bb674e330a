"""Takes a run of JSON records through the pipeline, for JSON, JSON Lines and FHIR alike."""

import dataclasses
import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from anonymizer.core.documents import Document, Handled, Segment
from anonymizer.core.encoding import TextWriter
from anonymizer.core.errors import InputError
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.members import Members
from anonymizer.formats.health.fhir_elements import is_resource
from anonymizer.formats.json.large_value import LargeValues, Part
from anonymizer.formats.json.splitter import Opening
from anonymizer.formats.json.transcript import HAS_WORDS, READ_SINGLY, TranscriptRecord
from anonymizer.formats.records.chat import is_conversation
from anonymizer.formats.records.columns import SAMPLE_ROWS, Columns, read_ahead
from anonymizer.formats.records.json_record import JsonRecord, header_of, walk
from anonymizer.formats.records.json_syntax import MalformedError, Node, Piece, parse
from anonymizer.formats.records.table import count_field_names

_PARTS = "opening", "members", "item", "closing"
# Any other line is one that a program printed between the records of its log.
_MEANT_AS_JSON = re.compile(r'\s*(?:[{}"\],]|\[\s*(?:[\[{"]|\Z)|```|/[/*])')


class _Parsed(NamedTuple):
    piece: Piece
    root: Node | None = None
    number: int = 0
    part: Part | None = None


def _parsed(pieces: Iterable[Piece], large: LargeValues, job: Job, by_line: bool) -> Iterator[_Parsed]:
    count = 0
    for given in pieces:
        part = large.part(given) if given.kind in _PARTS else None
        count += given.kind != "between" and not (part and part.container)
        if (piece := part.record if part else given) is None or piece.kind == "between":
            yield _Parsed(given, part=part)
            continue
        try:
            root = parse(piece.text)
        except MalformedError as error:
            if (
                by_line
                and not part
                and job.policy.on_error != "skip"
                and not _MEANT_AS_JSON.match(piece.text)
            ):
                job.warn("some lines are not JSON, so they were scanned as plain text")
                yield _Parsed(piece)
                continue
            line = piece.line + given.text.count("\n", 0, len(given.text) - len(given.text.lstrip()))
            message = f"line {line}: {error}" if by_line else f"record {count} (line {line}): {error}"
            if piece.kind == "opening":
                raise InputError(message) from None
            job.reject_record(message)
            continue
        if part:
            large.note_header(part, root)
        yield _Parsed(piece, root, piece.line if by_line else count, part)


def _documents(
    parsed: Iterable[_Parsed], columns: Columns, members: Members, job: Job, ahead: int, by_line: bool
) -> Iterator[tuple[Document, Part | None]]:
    """`parsed` holds whole records, or the parts of one object or array."""
    sample, everything = read_ahead(parsed, lambda item: len(item.piece.text), ahead)
    roots = [item.root for item in sample if item.root and not is_resource(item.root)]
    container = sample[0].part.container if sample and sample[0].part else None
    header = header_of(roots[0]) if len(roots) > 1 and not container else []
    if count_field_names(header) < 2:
        header = []
    names, within = (container.header, container.place) if container else (header, ("", "", ""))
    if container and container.before == "[" and within[1] == "words":
        job.warn(READ_SINGLY)
    samples: dict[str, list[str]] = defaultdict(list)
    for sampled in roots[bool(header) :]:
        for node, _, path, _, _ in walk(sampled, names, within):
            if node.text and len(samples[path]) < SAMPLE_ROWS:
                samples[path].append(node.text)

    def read(piece: Piece, root: Node, number: int) -> Document:
        if is_resource(root) or (job.policy.format == "fhir" and root.member("resourceType")):
            from anonymizer.formats.health.fhir import FhirRecord

            return FhirRecord(piece, root, number, columns, job, members).read({})
        record = (TranscriptRecord if HAS_WORDS in piece.text else JsonRecord)(
            piece, root, number, columns, job
        )
        return record.read_header() if header and root is roots[0] else record.read(samples, names)

    # The records of a large value come in their array's brackets.
    turns = [child for root in roots for child in root.children] if container else roots
    is_chat = is_conversation([[c.name for c in turn.children if c.key] for turn in turns], job.policy)
    if is_chat and not container:
        yield (
            Document([], origin=Piece("between", "", 1)),
            None,
        )  # Begins the document that all turns continue.
    for piece, root, number, part in everything:
        document = Document([], origin=None if part else piece) if root is None else read(piece, root, number)
        if root is None and piece.kind == "record":
            document.segments.append(Segment(piece.text, piece.line, line=piece.line))
        if root and job.policy.drop_subjects:
            # A file's one value cannot be left out of it, so the engine leaves out the file.
            is_one_of_many = part.piece.kind == "item" if part else by_line or piece.kind == "element"
            if job.withdrew(document, count=is_one_of_many):
                if is_one_of_many:
                    continue
            elif text := document.origin.without_withdrawn():
                document = read(dataclasses.replace(piece, text=text), parse(text), number)
        document.continues = is_chat
        yield document, part


def _handled(documents: Iterable[Document], columns: Columns, job: Job) -> Iterator[Handled]:
    """Only documents that stand alone may go to workers."""
    for stand_alone, group in groupby(
        documents, lambda d: d.origin.stands_alone if isinstance(d.origin, Part) else not d.continues
    ):
        handle = columns.handle_records if stand_alone else functools.partial(map, job.handle)
        yield from handle(group)


def handle_pieces(
    pieces: Iterable[Piece], writer: TextWriter | None, job: Job, *, by_line: bool, ahead: int = SAMPLE_ROWS
) -> None:
    """`ahead` records are read as a sample first. With none, each key is judged by its first value."""
    columns = Columns(job, rewriting=writer is not None)
    members = Members(job, "attachment", rewrite=writer is not None)
    large, comma = LargeValues(), ""
    groups = groupby(_parsed(pieces, large, job, by_line), lambda item: item.part and item.part.container)
    documents = (
        large.join(part, document) if part else document
        for _, group in groups
        for document, part in _documents(group, columns, members, job, ahead, by_line)
    )
    for handled in _handled(documents, columns, job):
        if writer is None:
            continue
        if isinstance(origin := handled.document.origin, Piece):
            writer.write(handled.only.output if handled.results else origin.text)
            comma = ""
        elif isinstance(origin, Part):
            if origin.container is None and isinstance(origin.piece, Opening):
                writer.write(comma)
                comma = "," * origin.piece.is_element
            writer.write(origin.written(handled))
        else:
            writer.write(comma + origin.output(handled))
            comma = "," if origin.piece.kind == "element" else ""
    members.finish()
    columns.warn_of_unused_rules()
    if writer:
        writer.flush()
