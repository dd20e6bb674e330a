"""Gathers the de-identified text of each record from the documents that a format reads, and encodes it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from anonymizer.core.documents import Handled, Segment
from anonymizer.detect.ner.features import Floats
from anonymizer.embed.encoder import Encoder, unit_length
from anonymizer.engine.observers import Observer, Place
from anonymizer.engine.outcome import FileOutcome
from anonymizer.formats.common.fields import field_matches
from anonymizer.formats.records.json_record import JsonRecord
from anonymizer.generalize.edits import is_prose

# A file of any other format is one record.
_MANY_RECORDS = ("csv", "tsv", "parquet", "xlsx", "json", "jsonl", "fhir", "hl7", "mbox")
_ARCHIVES = ("zip", "tar", "gzip")
_BATCH_RECORDS, _BATCH_CHARACTERS = 256, 200_000


@dataclass(repr=False)
class Record:
    key: Hashable
    source: str  # As it may be printed.
    number: int | None
    total: Floats
    values: set[tuple[str, str]] = field(default_factory=set)  # Of the fields to erase, each with its field.


def _is_key_or_null(segment: Segment) -> bool:
    is_key = segment.hint is None and (segment.field or "").endswith(segment.text)
    return not segment.prose and (is_key or (segment.text == "null" and not segment.scan))


class Records(Observer):
    """Passes finished records on in order, in batches, with their vectors."""

    def __init__(
        self,
        encoder: Encoder,
        selected: Sequence[str],
        erased: Sequence[str],
        take: Callable[[list[Record], Floats], None],
    ) -> None:
        self._encoder, self._selected, self._erased, self._take = encoder, selected, erased, take
        self._held: list[Record] = []
        self._unread: list[tuple[Record, str]] = []
        self._characters, self._files, self._file_has_record = 0, 0, False
        self._containers: list[str] = []
        self.attachments = 0

    def observe_name(self, place: Place, name: str) -> None:
        self._containers[len(place.members) :] = [place.format.name]

    def observe(self, place: Place, handled: Handled) -> None:
        if handled.document.of_names:
            return
        if any(name not in _ARCHIVES for name in self._containers[: len(place.members)]):
            self.attachments += 1
            return
        has_many, origin = place.format.name in _MANY_RECORDS, handled.document.origin
        texts: dict[int | None, tuple[Record, list[str]]] = {}
        if isinstance(origin, JsonRecord) and not handled.results:
            self._record(place, origin.number)
        for result in handled:
            segment = result.segment
            number = segment.record if has_many else None
            if has_many and number is None:
                continue
            if number not in texts:
                # Row numbers start again in each sheet.
                sheet = (segment.field or "").partition("!")[0] if place.format.name == "xlsx" else ""
                texts[number] = self._record(place, number, sheet), []
            record, own = texts[number]
            if not segment.text.strip() or _is_key_or_null(segment):
                continue
            if erased := [name for name in self._erased if field_matches(name, segment.field or "")]:
                record.values.add((erased[0], segment.text.strip().casefold()))
            elif self._is_text(segment):
                own.append(result.output)
        for record, own in texts.values():
            self._unread.append((record, "\n".join(own)))
            self._characters += sum(map(len, own))
        if len(self._unread) > _BATCH_RECORDS or self._characters > _BATCH_CHARACTERS:
            self.flush(keep=1)

    def _is_text(self, segment: Segment) -> bool:
        """What was copied unscanned, or dropped, is neither `scan` nor `coded`."""
        if not self._selected:
            return is_prose(segment)
        is_selected = any(field_matches(name, segment.field or "") for name in self._selected)
        return is_selected and (segment.scan or segment.coded)

    def _record(self, place: Place, number: int | None, sheet: str = "") -> Record:
        key = self._files, place.member_number, sheet, number
        if not self._held or self._held[-1].key != key:
            self._begin(key, "!".join([place.shown, *place.members]), number)
        return self._held[-1]

    def _begin(self, key: Hashable, source: str, number: int | None) -> None:
        self._held.append(Record(key, source, number, np.zeros(self._encoder.width, np.float32)))
        self._file_has_record = True

    def end_file(self, outcome: FileOutcome) -> None:
        """An empty file gives no document, and still needs its row."""
        if not self._file_has_record and outcome.format not in (*_MANY_RECORDS, *_ARCHIVES, None):
            self._begin(self._files, outcome.source, None)
        self._files, self._file_has_record = self._files + 1, False

    def flush(self, keep: int = 0) -> None:
        """The last record may go on in the next document."""
        totals = self._encoder.totals([text for _, text in self._unread])
        for (record, _), total in zip(self._unread, totals, strict=True):
            record.total += total
        finished = self._held[: len(self._held) - keep]
        self._held, self._unread, self._characters = self._held[len(finished) :], [], 0
        if finished:
            self._take(finished, unit_length(np.array([record.total for record in finished])))
