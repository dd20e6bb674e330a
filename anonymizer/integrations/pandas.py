"""De-identifies a pandas DataFrame, with the column logic of the CSV format."""

import contextlib
import datetime
import numbers
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from anonymizer.api import Anonymizer
from anonymizer.core.documents import Document, HandledSegment, Segment
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.extras import require
from anonymizer.formats.common.fields import field_matches
from anonymizer.formats.common.job import Job
from anonymizer.formats.records.columns import SAMPLE_ROWS, Column, Columns
from anonymizer.formats.records.field_names import distinct_name, header_segments
from anonymizer.formats.records.json_syntax import NUMBER
from anonymizer.formats.records.survey import Head
from anonymizer.formats.records.typed_values import date_segment, new_date

if TYPE_CHECKING:
    from pandas import DataFrame  # type: ignore[import-untyped, unused-ignore]


def _text(value: Any) -> str:
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        # One missing value turns a column of whole numbers into floats.
        return str(int(value))
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value)


def _sample(values: Any) -> list[str]:
    first = values.take(range(min(len(values), SAMPLE_ROWS)))
    return [_text(value) for value in first.dropna().tolist()]


class _Values:
    """A column, or a level of the index."""

    def __init__(self, values: Any, head: Head, columns: Columns, job: Job) -> None:
        self._original, self._job = values, job
        self._values, self._missing = values.tolist(), values.isna().tolist()
        self._changed = False
        self.column: Column = columns.get(*head)

    def segment(self, row: int) -> Segment:
        value = self._values[row]
        if self._missing[row]:
            return self.column.segment("", row + 1)
        if isinstance(value, datetime.date):
            return date_segment(self.column, value.isoformat(), self._job.policy, row + 1, 1, 1)
        segment = self.column.segment(_text(value), row + 1)
        segment.prose &= isinstance(value, str)
        return segment

    def update(self, row: int, segment: HandledSegment) -> None:
        value, text = self._values[row], segment.output
        new: Any = text
        if isinstance(value, datetime.date) and (date := new_date(segment)):
            new = value + (date - datetime.date(value.year, value.month, value.day))
        elif isinstance(value, numbers.Number) and NUMBER.fullmatch(text):
            new = int(text) if text.lstrip("-").isdecimal() else float(text)
        elif not isinstance(value, str):
            self._job.count("values turned into strings")
        self._values[row], self._changed = new, True

    def output(self, pandas: Any) -> Any:
        dtype = self._original.dtype
        is_category = isinstance(dtype, pandas.CategoricalDtype)
        if not self._changed:
            # A category that no row uses is still an original value.
            return (
                self._original.array.remove_unused_categories()
                if is_category
                else self._original.array.copy()
            )
        if is_category:
            return pandas.Categorical(self._values, ordered=dtype.ordered)
        if pandas.api.types.is_string_dtype(dtype) or not any(
            isinstance(value, str) for value in self._values
        ):
            with contextlib.suppress(TypeError, ValueError, OverflowError):
                return pandas.array(self._values, dtype=dtype)
        return pandas.array(self._values, dtype=object)


def _renamed(labels: Sequence[Any], job: Job) -> list[Any]:
    parts = {part: None for label in labels for part in (label if isinstance(label, tuple) else [label])}
    named = [part for part in parts if part is not None]
    segments = dict(zip(named, header_segments([*map(_text, named)], 1), strict=True))
    handled = job.handle(Document(list(segments.values())))
    taken = {segment.text.casefold() for segment in segments.values()}
    new = {part: distinct_name(handled[s].output, taken) for part, s in segments.items() if handled[s].edits}
    return [tuple(new.get(p, p) for p in x) if isinstance(x, tuple) else new.get(x, x) for x in labels]


def anonymize_frame(
    frame: "DataFrame",
    anonymizer: Anonymizer | None = None,
    *,
    fields: Sequence[str] = (),
    subject_field: str | None = None,
) -> "DataFrame":
    """A de-identified copy of the frame, in which each row is a document. The index and headers are scanned too.

    `fields` limits the work to those columns, and `subject_field` names the one that says whose row it is.
    The copy's `attrs["anonymizer"]` says how each column was treated.
    """
    pandas = require("pandas", "pandas")
    job = (anonymizer or Anonymizer()).record_job(fields)
    columns = Columns(job, rewriting=True)
    # Consecutive record numbers become a range too, but one with a name.
    has_index = not isinstance(frame.index, pandas.RangeIndex) or frame.index.name is not None
    levels = [frame.index.get_level_values(n) for n in range(frame.index.nlevels)] if has_index else []
    labels = [*(level.name for level in levels), *frame.columns]
    originals = [*levels, *(frame.iloc[:, n] for n in range(frame.shape[1]))]
    heads, taken = [], set()
    for n, values in enumerate(originals):
        parts = labels[n] if isinstance(labels[n], tuple) else [labels[n]]
        name = ".".join(_text(part) for part in parts if part is not None)
        field = f"{name}[{n + 1}]" if name in taken else name or "index"
        taken.add(name)
        heads.append(Head(field, name or "index", _sample(values)))
    columns.survey(heads)
    series = [_Values(values, head, columns, job) for values, head in zip(originals, heads, strict=True)]
    subjects = [
        n
        for n, values in enumerate(series)
        if (field_matches(subject_field, values.column.field) if subject_field else values.column.is_subject)
    ]
    if missing := job.fields.unmatched or ([subject_field] if subject_field and not subjects else []):
        raise AnonymizerError(f"the frame has no column {job.shown_field(missing[0])}; check its name")

    def document(row: int) -> Document:
        segments = [values.segment(row) for values in series]
        columns.relate(segments)
        return Document(segments, (segments[subjects[0]].text.strip() or None) if subjects else None)

    for row, handled in enumerate(columns.handle_each(map(document, range(len(frame))))):
        for values, segment in zip(series, handled, strict=True):
            if segment.edits:
                values.update(row, segment)

    names = _renamed([*labels, *frame.columns.names], job)
    kept = [n for n, values in enumerate(series) if not values.column.dropped]
    in_index, in_body = [n for n in kept if n < len(levels)], [n for n in kept if n >= len(levels)]
    result = pandas.DataFrame(
        {n: series[n].output(pandas) for n in in_body}, index=pandas.RangeIndex(len(frame))
    )
    headers = pandas.Index([names[n] for n in in_body])
    result.columns = (
        headers.set_names(names[len(labels) :]) if headers.nlevels == frame.columns.nlevels else headers
    )
    if in_index:
        index = pandas.MultiIndex.from_arrays(
            [series[n].output(pandas) for n in in_index], names=[names[n] for n in in_index]
        )
        result.index = index if len(in_index) > 1 else index.get_level_values(0)
    elif not has_index:
        result.index = frame.index.copy()
    columns.warn_of_unused_rules()
    for message in job.outcome.warnings:
        warnings.warn(message, stacklevel=2)
    job.list_fields()
    result.attrs = {"anonymizer": {"fields": job.outcome.fields, "events": dict(job.outcome.events)}}
    return result
