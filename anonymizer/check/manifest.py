"""Reads a JSON report as the manifest of a release: which files it has, and which spans in them are ours."""

import hashlib
import hmac
import json
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from anonymizer.audit.anchors import WORD, Located, keyed_digest, mark, squeezed
from anonymizer.audit.entry import LISTS, canonical, manifest_key, name_anchor, seal_entry
from anonymizer.audit.release import detection_stamp
from anonymizer.audit.report import SCHEMA_VERSION, key_id, seal_report
from anonymizer.core.documents import Segment
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.keys import Key
from anonymizer.engine.pipeline import Pipeline

MAX_BYTES = 1 << 30
_DAMAGED = "--manifest is not a JSON report, or is damaged; give the file that `run --report` wrote"


@dataclass(frozen=True, slots=True)
class Excused:
    start: int
    end: int
    label: str | None  # None for a stretch of noise.


class _Span(NamedTuple):
    start: int
    end: int
    mark: str
    label: str | None


@dataclass(frozen=True, eq=False, repr=False)
class Listed:
    """One output of the run. `path` is None if it went to standard output."""

    path: str | None
    digest: str
    spans: list[str]


class _Words:
    """A text's words, for turning counts of letters and digits back into positions."""

    def __init__(self, text: str) -> None:
        self._starts, self.counts = [], [0]
        for word in WORD.finditer(text):
            self._starts.append(word.start())
            self.counts.append(self.counts[-1] + len(word[0]))

    def span(self, start: int, end: int) -> tuple[int, int]:
        return self._after(start + 1) - 1, self._after(end)

    def _after(self, count: int) -> int:
        word = bisect_left(self.counts, count) - 1
        return self._starts[word] + count - self.counts[word]


class Excuses:
    """The spans of a file whose digest matched."""

    def __init__(self, key: bytes, listed: Listed) -> None:
        self._key = key
        # Replacements and noise overlap. Kept in separate lists, the spans of a place are in order and apart.
        self._by_place: dict[tuple[str, bool], list[_Span]] = defaultdict(list)
        self._by_record: dict[int | None, list[_Span]] = defaultdict(list)
        for item in map(json.loads, listed.spans):
            place, start, end, expected = item["anchor"].split(":")
            span = _Span(int(start), int(end), expected, item.get("label"))
            self._by_place[place, span.label is None].append(span)
            if span.label and span.start < span.end:
                self._by_record[item["record"]].append(span)

    def within(self, located: Located) -> Iterator[Excused]:
        place, spans = located.place(self._key), []
        for is_noise in (False, True):
            listed = self._by_place.get((place, is_noise), [])
            first = bisect_left(listed, located.offset, key=lambda span: span.end)
            last = bisect_left(listed, located.offset + len(located.text), key=lambda span: span.start)
            spans += listed[first:last]
        if not spans:
            return
        words, segment = _Words(located.text), located.segment
        # A block may have been cut inside a replacement, so the text around it helps to confirm one.
        before = squeezed(segment.before) if segment.offset else ""
        around, shift = before + squeezed(located.text + segment.after), len(before) - located.offset
        for span in spans:
            start, end = max(span.start - located.offset, 0), min(span.end - located.offset, words.counts[-1])
            if start < end and (
                span.label is None
                or span.mark == mark(self._key, around[span.start + shift : span.end + shift])
            ):
                yield Excused(*words.span(start, end), span.label)

    def on_page(self, segment: Segment) -> Iterator[Excused]:
        """A page never reads the same twice. There a replacement is known by its text, as often as it was written."""
        spans = self._by_record.get(segment.record, [])
        left, labels = Counter(span.mark for span in spans), {span.mark: span.label for span in spans}
        lengths = sorted({span.end - span.start for span in spans}, reverse=True)
        words, text, position = _Words(segment.text), squeezed(segment.text), 0
        edges = set(words.counts)
        for start in words.counts:
            for end in (start + length for length in lengths if start >= position):
                if end in edges and left[found := mark(self._key, text[start:end])]:
                    left[found] -= 1
                    position = end
                    yield Excused(*words.span(start, end), labels[found])
                    break


class Manifest:
    def __init__(self, path: Path, key: Key | None) -> None:
        if key is None or (secret := manifest_key(key)) is None:
            raise AnonymizerError(
                "--manifest needs the key of the run, or its check-only part; add --key-file or set ANONYMIZER_KEY"
            )
        self._key = secret
        try:
            report = _load(path)
            self._verify(report)
            self.outputs = [
                Listed(f["output"], f["digest"], [span for name in LISTS for span in f[name]])
                for f in report["files"]
                if f["digest"]
            ]
            self._names = {name: spans for f in report["files"] for name, spans in f["names"].items()}
            self._stamp, self._models = report["policy"].get("detection_stamp"), set(report["models"])
            self._languages = list(report.get("languages") or ["en"])
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise AnonymizerError(_DAMAGED) from None
        self._by_path = {_composed(listed.path): listed for listed in self.outputs if listed.path}

    def _verify(self, report: dict[str, Any]) -> None:
        if report["schema_version"] > SCHEMA_VERSION:
            raise AnonymizerError("--manifest was written by a later release; upgrade anonymizer")
        if report["manifest"] is None:
            raise AnonymizerError("--manifest comes from a run without a key; run again with --key-file")
        if report["manifest"]["key_id"] != key_id(self._key):
            raise AnonymizerError("--manifest was sealed with another key; give the key of that run")
        seals = hashlib.sha256()
        for entry in report["files"]:
            seals.update(seal_entry(self._key, entry, (_hash_lines(entry[name]) for name in LISTS)).encode())
        if not hmac.compare_digest(report["manifest"]["seal"], seal_report(self._key, seals.hexdigest())):
            raise AnonymizerError("--manifest was changed after the run; restore it, or run again")

    def looked_as(self, pipeline: Pipeline) -> bool:
        """Whether the run read its files with these models and thresholds. The first release did not record that."""
        models = (model.name for code in self._languages for model in pipeline.detector.readers.of(code))
        return bool(self._stamp == detection_stamp(pipeline.policy) and set(models) == self._models)

    def find(self, parts: Sequence[str], *, alone: bool) -> Listed | None:
        """The entry for a path below the release's folder.

        A file that was named `alone` comes with its whole path, and may be a run's only output under any name.
        """
        for start in range(len(parts) if alone else 1):
            if listed := self._by_path.get(_composed("/".join(parts[start:]))):
                return listed
        return self.outputs[0] if alone and len(self.outputs) == 1 else None

    def find_by_content(self, sha256: str) -> Listed | None:
        """A run's only output is named by the user, so the report may lack its name."""
        return self.outputs[0] if len(self.outputs) == 1 and self.is_intact(self.outputs[0], sha256) else None

    def is_intact(self, listed: Listed, sha256: str) -> bool:
        return hmac.compare_digest(listed.digest, keyed_digest(self._key, "file", sha256, length=64))

    def excuses(self, listed: Listed) -> Excuses:
        return Excuses(self._key, listed)

    def in_name(self, name: str) -> list[tuple[int, int]]:
        return [(start, end) for start, end in self._names.get(name_anchor(self._key, name), ())]


def _composed(path: str) -> str:
    """Some file systems take accents apart."""
    return unicodedata.normalize("NFC", path)


def _hash_lines(lines: list[str]) -> str:
    digest = hashlib.sha256()
    for line in lines:
        digest.update(f"{line}\n".encode("ascii"))
    return digest.hexdigest()


def _load(path: Path) -> Any:
    """Each span is kept as one string, which takes a fifth of the memory of a dictionary."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise AnonymizerError("--manifest is larger than the limit of 1 GiB; release the data in parts")
        return json.loads(
            path.read_bytes(),
            object_hook=lambda item: canonical(item) if _is_span(item) else item,
        )
    except OSError as error:
        raise AnonymizerError(f"--manifest: {error.strerror}; check the path") from None


def _is_span(item: dict[str, Any]) -> bool:
    return "anchor" in item and ("output_start" in item or len(item) == 1)
