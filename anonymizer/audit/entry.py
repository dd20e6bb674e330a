"""What one file contributes to the reports.

An entry stands alone, so a worker can make it and a resumed run can keep it. It is lines of ASCII JSON: the
file's outcome, then its replacements, then its noised segments. It holds no original value.
"""

import hashlib
import json
import shutil
import tempfile
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO, Any

from anonymizer.audit.anchors import Locator, keyed_digest, mark, squeezed
from anonymizer.audit.people import Headcount
from anonymizer.core.documents import Handled, Segment
from anonymizer.core.keys import Key
from anonymizer.core.spans import Edit
from anonymizer.engine.names import NameScanner
from anonymizer.engine.observers import Observer, Place
from anonymizer.engine.outcome import FileOutcome
from anonymizer.engine.tally import ColumnSummary
from anonymizer.policy.noise import NoiseSettings

LISTS = ("replacements", "noised")
_SEALED = ("output", "status", "digest", "names")
_IN_MEMORY = 1 << 20


def spool() -> IO[bytes]:
    """A buffer that moves to a nameless file as it grows. Never give it an original value."""
    return tempfile.SpooledTemporaryFile(_IN_MEMORY)


def manifest_key(key: Key) -> bytes | None:
    """None for a throwaway key, with which nothing could be verified later."""
    return None if key.throwaway else key.derive_for_checks("manifest")


def canonical(value: Any) -> str:
    """The spelling that seals are computed over, so that a reformatted report still verifies."""
    return json.dumps(value, sort_keys=True)


def seal_entry(key: bytes, head: dict[str, Any], list_hashes: Iterable[str]) -> str:
    return keyed_digest(key, "entry", canonical([head[name] for name in _SEALED]), *list_hashes, length=64)


def name_anchor(key: bytes, name: str) -> str:
    return keyed_digest(key, "name", unicodedata.normalize("NFC", name), length=16)


def _redraws_every_word(noise: NoiseSettings) -> bool:
    keeps_common_words = (
        noise.mechanism == "santext-plus" and noise.sensitive_share < 1 and noise.redraw_probability < 1
    )
    return not noise.keep_stop_words and not keeps_common_words


class _Lines:
    def __init__(self) -> None:
        self.file, self.hash, self.count = spool(), hashlib.sha256(), 0

    def add(self, value: dict[str, Any]) -> None:
        line = f"{canonical(value)}\n".encode("ascii")
        self.file.write(line)
        self.hash.update(line)
        self.count += 1


class EntryWriter(Observer):
    """Let it observe a file, and call `finish` with its outcome. It is then ready for another file.

    Without `positions` it lists no replacements, which is enough for an HTML report.
    """

    def __init__(self, names: NameScanner, *, positions: bool = True) -> None:
        self._key, self._noise = manifest_key(names.pipeline.key), names.pipeline.policy.noise
        self._names, self._positions = names, positions
        self._start()

    def _start(self) -> None:
        self._locator, self._replacements, self._noised = Locator(), _Lines(), _Lines()
        self._languages = Counter[str]()
        self._actions: dict[str, Counter[str]] = defaultdict(Counter)
        self._headcount = Headcount(self._names.pipeline.key)

    def close(self) -> None:
        self._replacements.file.close()
        self._noised.file.close()

    def observe(self, place: Place, handled: Handled) -> None:
        if not handled.document.of_names:
            self._languages.update(handled.languages)
            self._headcount.count(handled.document)
        for result in handled:
            for edit in result.edits:
                if edit.finding:
                    self._actions[edit.finding.label][result.segment.action_taken(edit.action)] += 1
        if not self._positions:
            return
        for located in self._locator.locate(place, handled):
            result = located.result
            if not result.edits:
                continue
            spot = self._key and located.place(self._key)
            edits = [edit for edit in result.edits if edit.finding]
            spans = located.counted((edit.output_start, edit.output_end) for edit in edits)
            for edit, (start, end) in zip(edits, spans, strict=True):
                anchor = self._key and f"{spot!s}:{start}:{end}:{mark(self._key, edit.replacement)}"
                self._replacements.add(self._describe(place, result.segment, edit) | {"anchor": anchor})
            if spot and len(edits) < len(result.edits) and self._noise and _redraws_every_word(self._noise):
                end = located.offset + len(squeezed(located.text))
                self._noised.add({"anchor": f"{spot!s}:{located.offset}:{end}:"})

    def _describe(self, place: Place, segment: Segment, edit: Edit) -> dict[str, Any]:
        assert edit.finding
        replacement = {
            "record": segment.record,
            "field": segment.field and self._names.shown_field(segment.field),
            "output_start": segment.output_offset + edit.output_start,
            "output_end": segment.output_offset + edit.output_end,
            "label": edit.finding.label,
            "rule": edit.finding.rule,
            "action": edit.action,
        }
        if place.members:
            replacement["member"] = "!".join(place.concealed_members)
        # Beside output positions, input positions would show where noise changed a word's length.
        if self._noise is None:
            replacement |= {"start": segment.offset + edit.start, "end": segment.offset + edit.end}
        return replacement

    def finish(self, outcome: FileOutcome, sink: IO[bytes]) -> None:
        outcome, key = outcome.concealed(), self._key
        if outcome.status != "done":
            self.close()
            self._start()
        lists = self._replacements, self._noised
        names = {name_anchor(key, name): spans for name, spans in outcome.renamed.items()} if key else {}
        head = {
            "source": outcome.source,
            "output": outcome.output,
            "status": outcome.status,
            "reason": outcome.reason,
            "format": outcome.format,
            "dropped_records": outcome.dropped_records,
            "counts": outcome.counts,
            "actions": self._actions,
            "people": self._headcount.share(),
            "events": outcome.events,
            "languages": self._languages,
            "fields": outcome.fields,
            "columns": list(map(vars, outcome.columns)),
            "warnings": outcome.warnings,
            "noised_words": outcome.most_noised_words,
            "digest": keyed_digest(key, "file", outcome.digest, length=64)
            if key and outcome.digest
            else None,
            "names": names,
        }
        head["seal"] = seal_entry(key, head, (lines.hash.hexdigest() for lines in lists)) if key else None
        EntryHead(head, [lines.count for lines in lists]).write(sink)
        for lines in lists:
            lines.file.seek(0)
            shutil.copyfileobj(lines.file, sink)
        self.close()
        self._start()


@dataclass(frozen=True)
class EntryHead:
    """The first line of an entry. `lengths` says how many lines follow for each of `LISTS`."""

    values: dict[str, Any]
    lengths: list[int]

    @classmethod
    def read(cls, entry: IO[bytes]) -> "EntryHead":
        return cls(*json.loads(entry.readline()))

    def write(self, sink: IO[bytes]) -> None:
        sink.write(f"{json.dumps([self.values, self.lengths])}\n".encode("ascii"))

    @property
    def outcome(self) -> FileOutcome:
        """Enough of the outcome to rebuild a `Summary`."""
        values = self.values
        plain = "source", "status", "reason", "output", "format", "dropped_records", "fields", "warnings"
        return FileOutcome(
            **{name: values[name] for name in plain},
            counts=Counter(values["counts"]),
            events=Counter(values["events"]),
            most_noised_words=values["noised_words"],
            columns=[ColumnSummary(**column) for column in values.get("columns", ())],
        )
