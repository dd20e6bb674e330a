"""Parquet, a row group at a time: each row is a document."""

import contextlib
import io
import itertools
import json
from collections.abc import Iterator, Mapping
from typing import IO, Any

from anonymizer.core.documents import Document, Handled, HandledSegment, Segment
from anonymizer.core.errors import InputError
from anonymizer.core.extras import require
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.zip_container import read_whole
from anonymizer.formats.records.arrow_leaves import Leaf, leaves, pa, rebuilt
from anonymizer.formats.records.columns import SAMPLE_ROWS, Column, Columns
from anonymizer.formats.records.field_names import distinct_name, header_segments, name_segment
from anonymizer.formats.records.json_syntax import NUMBER
from anonymizer.formats.records.survey import Head
from anonymizer.formats.records.typed_values import date_segment, new_date

pq = require("pyarrow.parquet", "parquet")

MAX_PIPED_BYTES = 512 << 20
MAX_ROW_GROUP_BYTES = 4 << 30
_BATCH_ROWS, _BATCH_BYTES = 1000, 4 << 20
_WRITTEN_GROUP_BYTES = 128 << 20
# Arrow has no name for the LZ4 of older writers, which it reads. Its own "LZ4" is the newer kind.
_WRITTEN_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4", "UNKNOWN": "LZ4"}
_REMEDY = "keep or drop it in the policy"


def _is_date(kind: Any) -> bool:
    return bool(pa.types.is_date(kind) or pa.types.is_timestamp(kind))


def _is_text(kind: Any) -> bool:
    return str(kind).removeprefix("large_").removesuffix("_view") in ("string", "binary")


def _holds_required_value(field: Any) -> bool:
    """One that is not text, and so may have no room for its replacement."""
    kind = getattr(field.type, "storage_type", field.type)
    if kind.num_fields:
        return any(_holds_required_value(kind.field(n)) for n in range(kind.num_fields))
    return not field.nullable and not _is_text(kind)


def _texts(values: Any) -> list[str | None] | None:
    """None for binary data that is not text."""
    if pa.types.is_fixed_size_binary(values.type):
        return [value and value.hex() for value in values.to_pylist()]
    if pa.types.is_timestamp(values.type):
        values = values.cast(pa.timestamp(values.type.unit))
    try:
        return values.cast(pa.large_string()).to_pylist()  # type: ignore[no-any-return]
    except (pa.ArrowException, UnicodeDecodeError):
        return None


class _Cells:
    """The values of one leaf in one batch, as segments."""

    def __init__(self, leaf: Leaf, columns: Columns, documents: list[Document], first: int, job: Job) -> None:
        self.leaf, self._job = leaf, job
        self._segments: list[tuple[int, Segment]] = []
        self._dropped: list[int] = []
        self._texts = texts = self._as_text(columns)
        kind, place = leaf.values.type, len(documents[0].segments) + 1
        is_date, is_text = _is_date(kind), _is_text(kind)
        is_clock = pa.types.is_time(kind) or pa.types.is_duration(kind)
        column = Column(leaf.path)
        if not leaf.is_key and leaf.places is None:
            column = columns.get(leaf.path, leaf.key, filter(None, texts[:SAMPLE_ROWS]), leaf.above)
        scans_keys = (
            leaf.is_key and job.fields.selects(leaf.path) and columns.rule_for(leaf.path).action != "keep"
        )
        for n, (text, row) in enumerate(zip(texts, leaf.rows, strict=True)):
            record = first + row
            if leaf.places and not leaf.is_key:
                path, key, above = leaf.places[n]
                column = columns.get(path, key, [text or ""], above)
                if column.dropped:
                    self._dropped.append(n)
            if leaf.is_key:
                owner = leaf.places[n][0] if leaf.places else leaf.path
                segment = name_segment(text or "", f"{owner}.{text}", record, record, place)
                segment.scan &= scans_keys
            elif is_date and text:
                segment = date_segment(column, text, job.policy, record, record, place)
            else:
                segment = column.segment(text or "", record, record, place)
                segment.prose &= is_text
                segment.scan &= not is_clock
            if column.is_subject and text:
                documents[row].subject = text
            documents[row].segments.append(segment)
            self._segments.append((n, segment))
        self.may_be_nulled = not (is_text or leaf.is_key) and bool(
            column.label or (is_date and column.read) or any(segment.scan for _, segment in self._segments)
        )

    def _as_text(self, columns: Columns) -> list[str | None]:
        values, path = self.leaf.values, self.leaf.path
        if (texts := _texts(values)) is not None:
            return texts
        if (
            not self._job.fields.selects(path)
            or columns.drops(path)
            or columns.rule_for(path).action == "keep"
        ):
            return [None] * len(values)
        name = self._job.shown_field(path)
        raise InputError(f"the column {name} holds binary data, which cannot be scanned; {_REMEDY}")

    def output(self, results: Mapping[Segment, HandledSegment]) -> Any:
        values = self.leaf.values
        changed: dict[int, str | None] = {
            n: self._new(n, results[s]) for n, s in self._segments if results[s].edits
        }
        changed |= dict.fromkeys(self._dropped)
        if not changed:
            return values
        if _is_text(values.type):
            return pa.array([changed.get(n, text) for n, text in enumerate(self._texts)]).cast(values.type)
        scalars = list(values)
        for n, text in changed.items():
            scalars[n] = self._typed(text, values.type)
        return pa.array(scalars, values.type)

    def _new(self, n: int, segment: HandledSegment) -> str | None:
        if _is_date(self.leaf.values.type):
            date = new_date(segment)
            return date.isoformat() + (self._texts[n] or "")[len(date.isoformat()) :] if date else None
        return segment.output

    def _typed(self, text: str | None, kind: Any) -> Any:
        with contextlib.suppress(ValueError, pa.ArrowException):
            if text and pa.types.is_fixed_size_binary(kind):
                return pa.scalar(bytes.fromhex(text), kind)
            if text and pa.types.is_timestamp(kind):
                return pa.scalar(text).cast(pa.timestamp(kind.unit)).cast(kind)
            if text and (_is_date(kind) or NUMBER.fullmatch(text)):
                return pa.scalar(text).cast(kind)
        if self.leaf.is_key:
            raise InputError(
                f"a key of the map {self._job.shown_field(self.leaf.path)} cannot be null; {_REMEDY}"
            )
        self._job.count("numbers and dates turned into nulls")
        return pa.scalar(None, kind)


class _Schema:
    """The names and metadata, which are scanned once, before any row."""

    def __init__(self, schema: Any, columns: Columns, job: Job, rewriting: bool) -> None:
        self._columns = columns
        self.nullable: set[str] = set()
        self._names: dict[str, Segment] = {}
        self._notes: dict[bytes, Segment] = {}
        for field in schema:
            self._read_field(field)
        self._metadata = dict(schema.metadata or {})
        self._pandas = json.loads(self._metadata.pop(b"pandas", b"{}"))
        self._pandas.pop("attributes", None)
        self._read_notes(self._metadata)
        # A frame's attrs are free-form, so a name in them has no context to be found by.
        if self._metadata.pop(b"PANDAS_ATTRS", None) and rewriting:
            job.count("pandas attrs removed")
        # pandas stores an index of consecutive numbers here, and not in a column.
        ranges = [
            (index, columns.get(name, name, [str(index["start"])]).segment(str(index["start"]), None))
            for index in self._pandas.get("index_columns", ())
            if isinstance(index, dict) and (name := str(index["name"] or ""))
        ]
        for index, _ in ranges:
            self._names.setdefault(str(index["name"]), name_segment(str(index["name"]), None, None))
        self._handled = handled = job.handle(
            Document([*self._names.values(), *self._notes.values(), *(start for _, start in ranges)])
        )
        for index, start in ranges:
            if handled[start].edits or columns.drops(str(index["name"])):
                index.update(
                    name=None, start=0, stop=len(range(index["start"], index["stop"], index["step"])), step=1
                )
                job.count("pandas indexes replaced by row numbers")
        taken = {name.casefold() for name in self._names}
        self._new_names = {
            name: distinct_name(handled[s].output, taken)
            for name, s in self._names.items()
            if handled[s].edits
        }
        self._reshaped = bool(self._new_names)

    def _read_field(self, field: Any) -> None:
        self._names.setdefault(field.name, header_segments([field.name], 1)[0])
        self._read_notes(field.metadata or {})
        for n in range(field.type.num_fields):
            self._read_field(field.type.field(n))

    def _read_notes(self, metadata: dict[bytes, bytes]) -> None:
        for key, value in metadata.items():
            name = key.decode("utf-8", "replace")
            self._notes[key] = name_segment(name, "metadata", None)
            self._notes[value] = Segment(
                value.decode("utf-8", "replace"), None, "metadata", name, prose=False
            )

    def _written(self, metadata: dict[bytes, bytes] | None) -> dict[str, str]:
        written = {}
        for key, value in (metadata or {}).items():
            note = self._handled[self._notes[value]]
            # Spark and Avro keep a copy of the schema here in JSON. They do better with none than with a wrong one.
            if not (note.text.startswith("{") and (note.edits or self._reshaped)):
                written[self._handled[self._notes[key]].output] = note.output
        return written

    def reshape(self, field: Any, path: str) -> Any:
        if self._columns.drops(path):
            self._reshaped = True
            return None
        name, nullable = self._new_names.get(field.name, field.name), field.nullable or path in self.nullable
        return pa.field(name, field.type, nullable, self._written(field.metadata) or None)

    def metadata(self) -> dict[str, Any] | None:
        pandas = {"pandas": json.dumps(self._pandas)} if self._pandas and not self._reshaped else {}
        return self._written(self._metadata) | pandas or None


class ArrowRows:
    def __init__(self, file: Any, job: Job, rewriting: bool) -> None:
        self._file, self._job, self._rewriting = file, job, rewriting
        self.columns = Columns(job, rewriting=rewriting)
        self._schema = _Schema(file.schema_arrow, self.columns, job, rewriting)
        self._record = 1

    def row_groups(self) -> Iterator[Any]:
        file = self._file
        self._find_nullable()
        for group in range(file.num_row_groups):
            handled, size = [], 0
            for batch in self._batches(group):
                if (new := self.handle(batch)) is not None:
                    handled.append(new)
                    if (size := size + new.nbytes) > _WRITTEN_GROUP_BYTES:
                        yield pa.Table.from_batches(handled)
                        handled, size = [], 0
            if handled:
                yield pa.Table.from_batches(handled)
        if self._record == 1 and self._rewriting:
            for field in file.schema_arrow:
                self._job.fields.selects(field.name)
            fields = [self._schema.reshape(field, field.name) for field in file.schema_arrow]
            yield pa.schema([f for f in fields if f is not None], self._schema.metadata()).empty_table()

    def _batches(self, group: int, names: list[str] | None = None) -> Iterator[Any]:
        about = self._file.metadata.row_group(group)
        if about.total_byte_size > MAX_ROW_GROUP_BYTES:
            raise InputError(
                f"a row group is over the limit of {MAX_ROW_GROUP_BYTES >> 30} GB; write smaller row groups"
            )
        rows = min(_BATCH_ROWS, 1 + about.num_rows * _BATCH_BYTES // max(about.total_byte_size, 1))
        batches = self._file.iter_batches(rows, row_groups=[group], columns=names, use_threads=False)
        return (batch for batch in batches if batch.num_rows)

    def _find_nullable(self) -> None:
        """The schema is written first, so a required column is read ahead for values that may have to go."""
        names = [field.name for field in self._file.schema_arrow if _holds_required_value(field)]
        for group in range(self._file.num_row_groups if names and self._rewriting else 0):
            if self.columns.needs_survey("") and (first := next(self._batches(group), None)):
                self._survey(first)
            for batch in self._batches(group, names):
                self._schema.nullable |= {c.leaf.path for c in self._read(batch)[2] if c.may_be_nulled}

    def _survey(self, batch: Any) -> None:
        siblings: dict[tuple[str, str], list[Head]] = {("", ""): []}
        for field, array in zip(batch.schema, batch.slice(0, SAMPLE_ROWS).columns, strict=True):
            for leaf in leaves(pa.concat_arrays([array]), range(len(array)), field.name, field.name):
                if not leaf.is_key and leaf.places is None and leaf.path.endswith(leaf.key):
                    head = Head(leaf.path, leaf.key, [text for text in _texts(leaf.values) or () if text])
                    siblings.setdefault((leaf.path.removesuffix(leaf.key), leaf.above), []).append(head)
        for (prefix, above), heads in siblings.items():
            self.columns.survey(heads, prefix, above)

    def _read(self, batch: Any) -> tuple[list[Document], list[Any], list[_Cells]]:
        documents = [Document([]) for _ in range(batch.num_rows)]
        # A copy begins at offset 0, in its children too.
        arrays = [pa.concat_arrays([array]) for array in batch.columns]
        cells = [
            _Cells(leaf, self.columns, documents, self._record, self._job)
            for field, array in zip(batch.schema, arrays, strict=True)
            for leaf in leaves(array, range(len(array)), field.name, field.name)
        ]
        return documents, arrays, cells

    def handle(self, batch: Any, *, scan: bool = True) -> Any:
        """Without `scan`, the result only shows the columns of the output, and must not be written."""
        if self.columns.needs_survey(""):
            self._survey(batch)
        documents, arrays, cells = self._read(batch)
        for document in documents:
            self.columns.relate(document.segments)
        if self._record == 1:
            self._schema.nullable |= {c.leaf.path for c in cells if c.may_be_nulled}
        self._record += batch.num_rows
        results: dict[Segment, HandledSegment] = {}
        gone: list[Document] = []
        rows = self.columns.handle_each(documents, leave_out=gone.append) if scan else ()
        for handled in itertools.chain(rows, map(Handled.unchanged, gone if scan else documents)):
            results |= handled.results
        if not self._rewriting:
            return None
        outputs, fields, kept = (c.output(results) for c in cells), [], []
        for field, array in zip(batch.schema, arrays, strict=True):
            new = rebuilt(array, outputs, field.name, self._schema.reshape)
            if (
                new is not None
                and (shaped := self._schema.reshape(field.with_type(new.type), field.name)) is not None
            ):
                if not shaped.nullable and new.null_count:
                    name = self._job.shown_field(field.name)
                    raise InputError(
                        f"the required column {name} cannot hold a replacement; give it a label in the policy"
                    )
                fields.append(shaped)
                kept.append(new)
        written = pa.RecordBatch.from_arrays(kept, schema=pa.schema(fields, self._schema.metadata()))
        left_out = set(map(id, gone))
        return written.filter([id(row) not in left_out for row in documents]) if gone else written


class _Gate(io.RawIOBase):
    """Shut after a failure, so that Arrow cannot finish off a partial file as if it were whole."""

    def __init__(self, sink: IO[bytes]) -> None:
        self._sink, self.is_open = sink, True

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # type: ignore[override]
        return self._sink.write(data) if self.is_open else len(data)


def _write(groups: Iterator[Any], file: Any, sink: IO[bytes]) -> None:
    codec = file.metadata.row_group(0).column(0).compression if file.num_row_groups else "SNAPPY"
    codec = _WRITTEN_CODECS.get(codec, codec)
    gate, writer = _Gate(sink), None
    try:
        for group in groups:
            writer = writer or pq.ParquetWriter(gate, group.schema, compression=codec)
            writer.write_table(group, row_group_size=max(1, group.num_rows))
    except BaseException:
        gate.is_open = False
        raise
    finally:
        if writer:
            writer.close()
    sink.flush()


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    # The index is at the end of the file, so a pipe has to be read whole.
    stream = source if source.seekable() else io.BytesIO(read_whole(source, MAX_PIPED_BYTES))
    try:
        file = pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 20)
        table = ArrowRows(file, job, sink is not None)
        if sink is None:
            list(table.row_groups())
        else:
            _write(table.row_groups(), file, sink)
    except (pa.ArrowException, OSError) as error:
        if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno):
            raise
        raise InputError(
            "is damaged, encrypted or of a layout that cannot be rewritten; export it again"
        ) from None
    table.columns.warn_of_unused_rules()
