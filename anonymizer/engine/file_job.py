"""Takes one file through its format and the pipeline. `run`, `detect` and `check` all come through here."""

import contextlib
import hmac
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import IO, cast

from anonymizer.batch.handled import Handled, digest_of, handle_in_place, weight
from anonymizer.batch.pool import Workers
from anonymizer.batch.shared_records import SharedRecords
from anonymizer.core.documents import Document
from anonymizer.core.errors import AnonymizerError, InputError
from anonymizer.core.spans import Finding
from anonymizer.core.streams import peek, steady
from anonymizer.engine.names import NameScanner, Renamer, printable
from anonymizer.engine.outcome import FileOutcome
from anonymizer.engine.output import DISK_FULL, DigestingSink
from anonymizer.engine.pipeline import DocumentState
from anonymizer.engine.sources import STDIN, Source, subject_in_path
from anonymizer.formats.common.description import Format
from anonymizer.formats.common.fields import FieldSelection
from anonymizer.formats.registry import FORMATS, choose_format

MAX_NESTED_FILES = 8
_MAX_DESCRIBED_FIELDS = 1000
_LINE_FORMATS = ("text", "jsonl")

# Receives each document once it is handled. The job can de-identify the names of its fields.
Observer = Callable[["FileJob", Document], None]
OpenSink = Callable[[], contextlib.AbstractContextManager[IO[bytes]]]


def path_parts(name: str) -> tuple[str, ...]:
    return tuple(part for part in name.replace("\\", "/").split("/") if part not in ("", ".", ".."))


def _replaced_spans(old: str, findings: list[Finding], new: str) -> list[tuple[int, int]]:
    """Where the replacements stand in a new name: between the pieces of the old name that were kept."""
    starts, ends = [0, *(f.end for f in findings)], [*(f.start for f in findings), len(old)]
    *kept, last = (old[start:end] for start, end in zip(starts, ends, strict=True))
    if not kept or not new.startswith(kept[0]):
        return []
    # The renamer may have added a counter, and a format may have changed the extension.
    tail, extension = os.path.splitext("_" + last)
    ending = re.search(re.escape(tail[1:]) + r"(?:~\d+)?" + (r"\.\w+\Z" if extension else r"\Z"), new)
    if ending is None:
        return []
    spans, start = [], len(kept[0])
    for piece in kept[1:]:
        # A fake of several words can hold the separator too, so a bare one is taken to lie inside it.
        if any(map(str.isalnum, piece)):
            if (end := new.find(piece, start)) < 0:
                return []
            spans.append((start, end))
            start = end + len(piece)
    return [*spans, (start, ending.start())]


class FileJob:
    """The `Job` that formats see."""

    def __init__(
        self, names: NameScanner, source: Source, observe: Observer, *, show_values: bool = False
    ) -> None:
        self.names, self._pipeline = names, names.pipeline
        self._observe, self._show_values = observe, show_values
        self._state = DocumentState()
        self._renamer = Renamer(names)
        self._subjects_seen: set[bool] = set()  # For each record, whether it had a subject.
        self._described: set[str] = set()
        self._rewrite = self._has_records = False
        self.source = source
        self.name = source.path.name
        self.policy = self._pipeline.policy
        self._subject = subject_in_path(self.policy, source.path)
        self.fields = FieldSelection(self.policy.only_fields)
        self.members: list[str] = []  # The shown names of the attachments or archive members now open.
        self.format: Format | None = None  # Of the file or member being read.
        # Members count from 1 as they are opened. One that fails gives its number back, as the output lacks it.
        self.member_number = self._members_opened = 0
        self.workers: Workers | None = None  # With these, `handle_each` shares out a large file's records.
        self.scanned: dict[bytes, Handled] = {}  # What a worker has found in this file already.
        self._sharing: SharedRecords | None = None
        self._input: IO[bytes] | None = None
        self.outcome = FileOutcome("")
        self.outcome.source = self.shown(str(source.path))

    @property
    def bytes_read(self) -> int:
        """0 for a pipe."""
        return self._input.tell() if self._input and not self._input.closed else 0

    def shown(self, path: str) -> str:
        """A path as it may be printed."""
        return self._revealed(printable(path), self.names.shown(path))

    def _revealed(self, name: str, concealed: str) -> str:
        if not self._show_values:
            return concealed
        if name != concealed:
            self.outcome.revealed[name] = concealed
        return name

    def shown_field(self, field: str | None) -> str | None:
        if field is None:
            return None
        return self._revealed(printable(field), self.names.shown_field(field))

    def run(self, open_sink: OpenSink | None = None) -> FileOutcome:
        """Read the file, and rewrite it if there is a sink. A failure is recorded, not raised."""
        outcome, source = self.outcome, self.source
        if source.skipped:
            outcome.status, outcome.reason = "skipped", source.skipped
            return outcome
        self._rewrite = open_sink is not None
        try:
            if source.problem:
                raise InputError(source.problem)
            with contextlib.ExitStack() as stack:
                stream = (
                    sys.stdin.buffer if source.path == STDIN else stack.enter_context(source.path.open("rb"))
                )
                self._input = stream if source.size and stream.seekable() else None
                by_line = self.policy.line_buffered
                sink = DigestingSink(stack.enter_context(open_sink()), at_once=by_line) if open_sink else None
                self._process(
                    source.path.name, steady(stream, by_line=by_line), cast("IO[bytes] | None", sink)
                )
                outcome.digest = sink.digest() if sink else None
                self._require_selected_fields()
            if outcome.output:
                self._note_renaming(source.parts, outcome.output)
        except BrokenPipeError:
            raise
        except AnonymizerError as error:
            outcome.fail(str(error))
        except OSError as error:
            outcome.disk_full = error.errno in DISK_FULL
            outcome.fail(
                f"{error.strerror or 'cannot be read'}; check the path, its permissions and the free space"
            )
        except Exception as error:
            # The error's own message could quote the file.
            outcome.fail(f"could not be processed ({type(error).__name__}); check that it is not damaged")
        return outcome

    def _process(self, name: str, source: IO[bytes], sink: IO[bytes] | None) -> None:
        chosen, source = self._choose(name, source, self.policy.format)
        chosen.process(self._opened(chosen, source), sink, self)

    def handle_unpacked(self, name: str, source: IO[bytes], sink: IO[bytes] | None) -> None:
        chosen, source = self._choose(
            name, source, None if self.policy.format == "gzip" else self.policy.format
        )
        if chosen.name == "gzip":
            raise InputError("is compressed twice; unpack it first")
        chosen.process(source, sink, self)

    def hand_over(self, format: str, source: IO[bytes], sink: IO[bytes] | None) -> None:
        FORMATS[format].process(source, sink, self)

    def _choose(self, name: str, source: IO[bytes], forced: str | None) -> tuple[Format, IO[bytes]]:
        self.name = name
        head, source = peek(source)
        chosen = choose_format(name, head, None if self.members else forced)
        self.format, self.outcome.format = chosen, self.outcome.format or chosen.name
        if self.policy.only_fields and not chosen.has_fields and head.strip():
            raise InputError(
                f"--field does not apply to {chosen.name}; drop it, or name the format with --format"
            )
        if self.policy.line_buffered and chosen.name not in _LINE_FORMATS:
            raise InputError(
                f"--line-buffered reads text and jsonl, not {chosen.name}; drop it, or name one with --format"
            )
        return chosen, source

    def _opened(self, chosen: Format, source: IO[bytes]) -> IO[bytes]:
        """Lets a subclass see a file or member before its format reads it."""
        return source

    def _require_selected_fields(self) -> None:
        if self._has_records and self.fields.unmatched:
            missing = ", ".join(str(self.shown_field(name)) for name in self.fields.unmatched)
            raise InputError(f"no record has the field {missing}; check --field")
        if self.policy.subject_field and self._subjects_seen == {False}:
            raise InputError("no record has the field that --subject-field names; check it")

    def handle(self, document: Document) -> None:
        self._receive_all()
        if not document.continues:
            self._state = DocumentState()
        document.subject = document.subject or self._subject
        if self.scanned and not document.continues and (found := self.scanned.get(digest_of(document))):
            found.fill_in(document)
        else:
            handle_in_place(self._pipeline, document, self._state, self._rewrite)
        self._record(document)

    def _record(self, document: Document) -> None:
        outcome = self.outcome
        self._has_records = True
        if any(segment.record and segment.field for segment in document.segments[:1]):
            self._subjects_seen.add(document.subject is not None)
        outcome.counts.update(finding.label for segment in document.segments for finding in segment.findings)
        outcome.events.update(document.events)
        self._state.noised_words += document.noised_words
        outcome.most_noised_words = max(outcome.most_noised_words, self._state.noised_words)
        for warning in document.warnings:
            self.warn(warning)
        self._observe(self, document)

    def handle_each(self, documents: Iterable[Document]) -> Iterator[Document]:
        workers, source, work = self.workers, iter(documents), 0
        # The records of a member would overtake those of the file around it.
        may_share = not (self.members or self.scanned or self.policy.line_buffered)
        for document in source:
            self.handle(document)
            yield document
            if (
                workers
                and may_share
                and workers.expect(max(work := work + weight(document), self.source.size))
            ):
                self._sharing = SharedRecords(workers, self._subject, self._rewrite, self._record_shared)
                try:
                    yield from self._sharing.handle_each(source, work)
                finally:
                    self._sharing = None

    def _record_shared(self, document: Document) -> None:
        self._state.noised_words = 0
        self._record(document)

    def _receive_all(self) -> None:
        """Observers must see the records that are out with workers before anything that follows them."""
        if self._sharing:
            self._sharing.receive_all()

    def handle_member(self, name: str, source: IO[bytes], sink: IO[bytes] | None) -> None:
        self._receive_all()
        if len(self.members) >= MAX_NESTED_FILES:
            raise InputError(
                f"files are nested deeper than the limit of {MAX_NESTED_FILES}; unpack them first"
            )
        outer, opened = (self._state, self.name, self.format, self.member_number), self._members_opened
        self.member_number = self._members_opened = opened + 1
        self.members.append(self.shown(name))
        try:
            self._process(name, source, sink)
        except InputError as error:
            self._members_opened = opened
            raise InputError(f"{self.members[-1]}: {error}") from None
        finally:
            self.members.pop()
            self._state, self.name, self.format, self.member_number = outer

    def rename(self, name: str) -> str:
        parts = path_parts(name) or ("unnamed",)
        renamed = self._renamer.rename(parts, self._subject)
        self._note_renaming(parts, renamed)
        return renamed

    def _note_renaming(self, parts: tuple[str, ...], renamed: str) -> None:
        for old, new in zip(reversed(parts), reversed(renamed.split("/")), strict=False):
            if old != new and (spans := _replaced_spans(old, self.names.find(old), new)):
                self.outcome.renamed[new] = spans

    def pseudonym(self, value: str) -> str:
        self.outcome.has_links = True
        key = self._pipeline.link_key.derive("links")
        return hmac.new(key, value.encode("utf-8", "surrogatepass"), "sha256").hexdigest()

    def describe_field(self, field: str, treatment: str) -> None:
        if field not in self._described and len(self._described) < _MAX_DESCRIBED_FIELDS:
            self._described.add(field)
            self.outcome.fields[str(self.shown_field(field))] = treatment

    def reject_record(self, message: str) -> None:
        if self.policy.on_error != "skip":
            raise InputError(message)
        self.leave_out(message)

    def leave_out(self, reason: str) -> None:
        self.outcome.dropped_records += 1
        self.outcome.reason = self.outcome.reason or reason

    def findings_in_name(self, name: str) -> list[Finding]:
        return self.names.find(name)

    def warn(self, message: str) -> None:
        if (message := self.outcome.conceal(message)) not in self.outcome.warnings:
            self.outcome.warnings.append(message)

    def count(self, event: str) -> None:
        self.outcome.events[event] += 1
