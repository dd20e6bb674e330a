"""De-identifies a PySpark DataFrame, an Arrow batch at a time, as the Parquet format does a file.

The driver decides once how each column is treated, so that partitions cannot disagree. It sends those
decisions and the settings to the executors, but no row and no key: each executor reads the key for itself.
"""

import contextlib
import uuid
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from anonymizer.api import Anonymizer
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.extras import require
from anonymizer.core.keys import ENVIRONMENT_VARIABLE
from anonymizer.formats.common.job import Job
from anonymizer.formats.records.columns import SAMPLE_ROWS, Column, Columns
from anonymizer.policy import load_policy

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

__all__ = ["anonymize_frame"]

# Spark's own batches are of 10,000 rows, whose findings would all be held at once.
_ROWS_AT_ONCE = 1000
_ANONYMIZERS_HELD = 4
_KEY_REMEDY = f"put the key at key_file on every machine, or in each one's {ENVIRONMENT_VARIABLE}"

# Spark reuses its Python workers, so these outlive a task.
_anonymizers: dict[str, Anonymizer] = {}


class _DecidedColumns(Columns):
    def __init__(self, job: Job, decided: dict[str, Column]) -> None:
        super().__init__(job, rewriting=True)
        self._by_driver = decided

    def get(self, field: str, key: str, sample: Iterable[str] = (), parent: str = "") -> Column:
        return self._by_driver.get(field) or super().get(field, key, sample, parent)


class _LastTally:
    """Accumulates by partition, so one that is computed again replaces its counts instead of adding to them."""

    def zero(self, value: dict[int, Any]) -> dict[int, Any]:
        return {}

    def addInPlace(self, tallies: dict[int, Any], new: dict[int, Any]) -> dict[int, Any]:
        tallies.update(new)
        return tallies


def _table(schema: Any, job: Job) -> Any:
    from anonymizer.formats.records.parquet import ArrowRows

    return ArrowRows(SimpleNamespace(schema_arrow=schema), job, rewriting=True)


def _key_id(anonymizer: Anonymizer) -> str | None:
    return anonymizer.key_id if anonymizer.policy.needs_key else None


@contextlib.contextmanager
def _failing_without_values(place: str) -> Iterator[None]:
    """Spark logs every error, and a library's message could quote a cell."""
    try:
        yield
    except AnonymizerError as error:
        raise AnonymizerError(f"{place}: {error}") from None
    except Exception as error:
        raise AnonymizerError(
            f"{place} could not be processed ({type(error).__name__}); cast columns of unusual types to strings"
        ) from None


@dataclass(repr=False)
class _Task:
    """All that is pickled and sent to the executors."""

    settings: dict[str, Any]
    key_id: str | None
    names: list[str]
    columns: dict[str, Column]
    tallies: Any
    call: str = field(default_factory=lambda: uuid.uuid4().hex)

    def _anonymizer(self) -> Anonymizer:
        if self.call not in _anonymizers:
            try:
                anonymizer = Anonymizer(**self.settings)
            except AnonymizerError as error:
                raise AnonymizerError(f"on an executor: {error}") from None
            if _key_id(anonymizer) != self.key_id:
                raise AnonymizerError(f"an executor lacks the driver's key, or has another; {_KEY_REMEDY}")
            if len(_anonymizers) >= _ANONYMIZERS_HELD:
                del _anonymizers[next(iter(_anonymizers))]
            _anonymizers[self.call] = anonymizer
        return _anonymizers[self.call]

    def rewrite(self, batches: Iterable[Any]) -> Iterator[Any]:
        """The last column of each batch is the number of its partition."""
        job, table, number, count = self._anonymizer().record_job(), None, None, 0
        for batch in batches:
            for start in range(0, batch.num_rows, _ROWS_AT_ONCE):
                number = batch.columns[-1][0].as_py()
                rows = (
                    batch.slice(start, _ROWS_AT_ONCE)
                    .remove_column(len(self.names))
                    .rename_columns(self.names)
                )
                with _failing_without_values(f"partition {number}"):
                    if table is None:
                        table = _table(rows.schema, job)
                        table.columns = _DecidedColumns(job, self.columns)
                    rewritten = table.handle(rows)
                count += rows.num_rows
                yield rewritten
        if number is not None:
            self.tallies.add({number: (count, job.outcome.counts, job.outcome.events, job.outcome.warnings)})


def _refuse_what_cannot_work(frame: "DataFrame", anonymizer: Anonymizer) -> None:
    if anonymizer.policy.vault:
        raise AnonymizerError('executors cannot share a vault; for a way back, use mode="encrypt"')
    if anonymizer.policy.works_by_subject:
        raise AnonymizerError(
            "executors cannot share what is known of people; name the subject with subject_field"
        )
    if anonymizer.policy.needs_key and not anonymizer.key_id:
        raise AnonymizerError(f"this mode needs a key from `anonymizer keygen FILE`; {_KEY_REMEDY}")
    if frame.isStreaming:
        raise AnonymizerError("a stream has no first rows to judge its columns by; call this in foreachBatch")
    if not hasattr(frame.sparkSession, "sparkContext"):
        raise AnonymizerError("Spark Connect cannot return the counts; run the job with spark-submit")
    if len(set(frame.columns)) < len(frame.columns):
        raise AnonymizerError("two columns have one name; rename one of them")
    if any("anonymizer-key-v" in value for _, value in frame.sparkSession.sparkContext.getConf().getAll()):
        raise AnonymizerError(f"the key is in Spark's configuration, which gets logged; {_KEY_REMEDY}")


def _decide(frame: "DataFrame", job: Job) -> tuple[dict[str, Column], Any]:
    """How each column is treated, and the schema of the output."""
    from pyspark.sql.pandas.types import from_arrow_schema

    from anonymizer.formats.records.arrow_leaves import leaves, pa

    # `limit(...).toArrow()` would read every partition, in any order, and shuffle original rows to disk.
    first = frame.take(SAMPLE_ROWS)
    with _failing_without_values("the frame"):
        schema = pa.schema(column.with_nullable(True) for column in frame.limit(0).toArrow().schema)
        sample = pa.RecordBatch.from_pylist([row.asDict(recursive=True) for row in first] or [{}], schema)
        table = _table(schema, job)
        output = from_arrow_schema(table.handle(sample, scan=False).schema, prefer_timestamp_ntz=True)
    # The keys of a map are data, so what lies under each is decided where it is met.
    columns = {
        leaf.path: table.columns.get(leaf.path, leaf.key)
        for name, array in zip(schema.names, sample.columns, strict=True)
        for leaf in leaves(array, range(len(array)), name, name)
        if not leaf.is_key and leaf.places is None
    }
    missing = job.fields.unmatched
    if not any(column.is_subject for column in columns.values()):
        missing += job.policy.subject_fields
    if missing:
        raise AnonymizerError(f"the frame has no column {job.shown_field(missing[0])}; check its name")
    table.columns.warn_of_unused_rules()
    return columns, output.toNullable()


def anonymize_frame(
    frame: "DataFrame", *, fields: Sequence[str] = (), subject_field: str | None = None, **settings: Any
) -> tuple["DataFrame", Callable[[], dict[str, Any]]]:
    """The de-identified frame, in which each row is a document, and a function that gives the audit counts.

    `fields` limits the work to those columns, and `subject_field` names the one that says whose row it is.
    `settings` are the arguments of `Anonymizer`, since each executor makes its own. The frame is lazy, so
    the counts cover the partitions that have been computed so far.
    """
    require("pyarrow", "spark")
    functions = require("pyspark.sql.functions", "spark")
    # An iterator would be spent by the driver, and leave the executors without its values.
    settings = {name: tuple(x) if isinstance(x, Iterator) else x for name, x in settings.items()}
    settings["policy"] = load_policy(
        settings.get("policy", "default"),
        only_fields=(fields,) if isinstance(fields, str) else tuple(fields),
        subject_field=subject_field,
    )
    anonymizer = Anonymizer(**settings)
    _refuse_what_cannot_work(frame, anonymizer)
    job = anonymizer.record_job()
    columns, schema = _decide(frame, job)
    for message in job.outcome.warnings:
        warnings.warn(message, stacklevel=2)
    context: Any = frame.sparkSession.sparkContext
    tallies = context.accumulator({}, _LastTally())
    task = _Task(settings, _key_id(anonymizer), frame.columns, columns, tallies)

    def audit() -> dict[str, Any]:
        rows, counts, events, messages = 0, Counter[str](), Counter[str](), set(job.outcome.warnings)
        for own_rows, own_counts, own_events, own_messages in list(tallies.value.values()):
            rows += own_rows
            counts.update(own_counts)
            events.update(own_events)
            messages.update(own_messages)
        job.list_fields()
        return {
            "rows": rows,
            "counts": dict(counts),
            "events": dict(events),
            "fields": dict(job.outcome.fields),
            "warnings": sorted(messages),
        }

    # The task's own number will not do: after `coalesce`, one task computes several partitions.
    numbered = frame.select("*", functions.spark_partition_id())
    # `mapInArrow` would read a name with a dot as a path, so columns travel under their positions.
    numbered = numbered.toDF(*(f"c{n}" for n in range(len(numbered.columns))))
    return numbered.mapInArrow(task.rewrite, schema), audit
