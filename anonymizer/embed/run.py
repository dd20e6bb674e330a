"""De-identifies records, and writes their vectors as one array."""

import contextlib
import json
import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from anonymizer.batch.progress import ReadingProgress, Watcher
from anonymizer.batch.run import after_first_passes, begin
from anonymizer.core.errors import AnonymizerError
from anonymizer.detect.ner.features import Floats
from anonymizer.embed.encoder import Encoder
from anonymizer.embed.erasure import Eraser, Moments, load_eraser
from anonymizer.embed.records import Record, Records
from anonymizer.engine.file_job import FileJob
from anonymizer.engine.observers import Observer
from anonymizer.engine.outcome import Summary
from anonymizer.engine.output import atomic_file, lies_within, sink_opener
from anonymizer.engine.pipeline import Pipeline
from anonymizer.engine.pool import Workers
from anonymizer.engine.sources import STDIN, find_sources

_ROWS_AT_ONCE = 4096
_RECORDS_PER_DIMENSION = 20
_FEW = (
    "the erasure was fitted to under {:,} records, so it hides little in later batches, and in this one "
    "the known values of some records give away the others; fit it to more"
)


@dataclass(frozen=True)
class Embedded:
    """With no `rows`, nothing was written: a missing row would shift those after it."""

    summary: Summary
    rows: int = 0
    width: int = 0
    empty: int = 0  # Rows of zeros, for records without text.
    erased: int = 0  # Dimensions.

    @property
    def ok(self) -> bool:
        return self.summary.ok


class _Spool:
    """Holds the rows until their number, and the erasure, are known."""

    def __init__(self, vectors: IO[bytes], places: IO[bytes], moments: Moments | None) -> None:
        self._vectors, self.places, self._moments = vectors, places, moments
        self.rows, self.empty, self.fields = 0, 0, set[str]()

    def take(self, records: list[Record], vectors: Floats) -> None:
        self._vectors.write(vectors.tobytes())
        for row, record in enumerate(records, self.rows):
            place = {"row": row, "source": record.source, "record": record.number}
            self.places.write(json.dumps(place).encode() + b"\n")
            self.fields.update(field for field, _ in record.values)
        self.rows += len(records)
        self.empty += int((~vectors.any(axis=1)).sum())
        if self._moments:
            self._moments.add(vectors, (sorted(record.values) for record in records))

    def write(self, sink: IO[bytes], width: int, eraser: Eraser | None) -> None:
        header = {"descr": np.dtype(np.float32).str, "fortran_order": False, "shape": (self.rows, width)}
        np.lib.format.write_array_header_1_0(sink, header)
        self._vectors.seek(0)
        while data := self._vectors.read(_ROWS_AT_ONCE * width * 4):
            vectors = np.frombuffer(data, np.float32).reshape(-1, width)
            sink.write((eraser.apply(vectors) if eraser else vectors).tobytes())


def embed_paths(
    pipeline: Pipeline,
    inputs: Sequence[Path],
    output: Path,
    *,
    encoder: str = "default",
    erase: Sequence[str] = (),
    erasure: Path | None = None,
    rows: Path | None = None,
    protected: Sequence[Path] = (),
    overwrite: bool = False,
    show_values: bool = False,
    watch: Watcher | None = None,
) -> Embedded:
    """`erasure` is applied if it exists, and is never overwritten: earlier batches depend on it."""
    read = [path for path in (*inputs, *protected, *pipeline.policy.files) if path != STDIN]
    _check_places({"-o": output, "--rows": rows, "--erasure": erasure}, read, overwrite)
    if erasure and not erase and not erasure.exists():
        raise AnonymizerError("--erasure does not exist; check the path, or add --erase FIELD to fit it")
    model, eraser = Encoder(encoder, pipeline.policy.jobs), None
    if erasure and erasure.exists():
        eraser, fields = load_eraser(erasure, model.fingerprint, model.width)
        if erase and {name.strip().casefold() for name in erase} != set(map(str.casefold, fields)):
            raise AnonymizerError("--erasure was fitted for other fields than --erase; name a new file")
        erase = fields
    moments = Moments(model.width) if erase and not eraser else None
    with tempfile.TemporaryFile() as vectors, tempfile.TemporaryFile() as places:
        spool = _Spool(vectors, places, moments)
        records = Records(model, pipeline.policy.only_fields, erase, spool.take)
        summary = _read(pipeline, inputs, output, records, show_values, watch)
        # Where `rows` says which record each row is, one may be skipped.
        if summary.failed or (summary.incomplete and not rows):
            return Embedded(summary)
        if moments and spool.rows and not spool.fields.issuperset(erase):
            raise AnonymizerError("no record has a value in a field of --erase; check its name")
        if spool.empty == spool.rows:
            raise AnonymizerError("there is no text to embed; check the paths, and name it with --field")
        if moments:
            eraser = moments.fit()
            if moments.count < (enough := _RECORDS_PER_DIMENSION * model.width):
                summary.warnings.append(_FEW.format(enough))
        with contextlib.ExitStack() as files:
            spool.write(files.enter_context(atomic_file(output)), model.width, eraser)
            if rows:
                places.seek(0)
                files.enter_context(atomic_file(rows)).writelines(places)
            if moments and eraser and erasure:
                files.enter_context(atomic_file(erasure)).write(eraser.saved(erase, model.fingerprint))
    return Embedded(summary, spool.rows, model.width, spool.empty, len(eraser.write) if eraser else 0)


def _check_places(places: dict[str, Path | None], read: Sequence[Path], overwrite: bool) -> None:
    given = {option: path for option, path in places.items() if path}
    for option, path in given.items():
        if path == STDIN or path.is_dir():
            raise AnonymizerError(f"{option} takes the name of a file")
        if any(lies_within(path, other) for other in [*read, *(given[o] for o in given if o != option)]):
            raise AnonymizerError(f"{option} overlaps another file of this run; choose a path of its own")
        if path.is_file() and option != "--erasure" and not overwrite:
            raise AnonymizerError(f"{option} exists; choose another path, or add --overwrite")


def _read(
    pipeline: Pipeline,
    inputs: Sequence[Path],
    output: Path,
    records: Records,
    show_values: bool,
    watch: Watcher | None,
) -> Summary:
    summary, globs, progress = begin(pipeline, inputs)
    if watch:
        watch(progress)
    with (
        after_first_passes(pipeline, inputs, output, globs, summary) as names,
        Workers(names.pipeline, pipeline.policy.jobs, Pipeline.rewrite) as workers,
    ):
        for source in find_sources(inputs, globs):
            observers: list[Observer] = [records]
            job = FileJob(
                names.pipeline.rewrite, observers, names, source, workers=workers, show_values=show_values
            )
            observers.append(ReadingProgress(progress, job))
            # Only a format that is writing drops the fields that the policy drops.
            summary.add(outcome := job.run(sink_opener(Path(os.devnull))))
            if summary.failed:
                return summary
            records.end_file(outcome)
            progress.add(source)
    records.flush()
    if records.attachments:
        summary.warnings.append("attachments and embedded files are no part of a record's vector")
    return summary
