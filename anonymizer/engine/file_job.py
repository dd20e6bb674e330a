"""Takes one file through its format and a handler. Every command that reads files comes through here."""

import contextlib
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, cast

from anonymizer.core.documents import Document, Handled
from anonymizer.core.encoding import Decoding, codec_name
from anonymizer.core.errors import OUT_OF_MEMORY, AnonymizerError, InputError, ReaderLeft, Withdrawn
from anonymizer.core.spans import Finding
from anonymizer.core.streams import kept_whole, peek, steady
from anonymizer.core.whose import Whose
from anonymizer.engine.hidden_fields import HiddenFields
from anonymizer.engine.names import NameScanner, printable
from anonymizer.engine.observers import Observer, Place
from anonymizer.engine.outcome import FileOutcome
from anonymizer.engine.output import DISK_FULL, DigestingSink, OpenSink
from anonymizer.engine.ownership import WITHDRAWN_FILES, WITHDRAWN_RECORDS, Ownership
from anonymizer.engine.pipeline import DocumentState, Handler
from anonymizer.engine.pool import Workers
from anonymizer.engine.renaming import Renamer, path_parts, replaced_spans
from anonymizer.engine.shared_records import SharedRecords, handle_record, weight
from anonymizer.engine.sources import STDIN, Source
from anonymizer.engine.tally import ColumnSummary, Tally
from anonymizer.formats import machine
from anonymizer.formats.common.description import Format
from anonymizer.formats.common.fields import UNUSED_RULE, FieldSelection
from anonymizer.formats.common.members import Members
from anonymizer.formats.layers.peeling import FILE_REMOVED, Layers, Peeled
from anonymizer.formats.registry import FORMATS, choose_format
from anonymizer.generalize.learnt import ROWS_DROPPED
from anonymizer.replace.links import link_digest

MAX_NESTED_FILES = 8
_LINE_FORMATS = ("text", "jsonl", "log")
_LEXED = ("code", "markdown")


class FileJob:
    """The `Job` that formats see. With `workers`, `handle_each` shares out the records of a large file."""

    def __init__(
        self,
        handler: Handler,
        observers: Sequence[Observer],
        names: NameScanner,
        source: Source,
        *,
        workers: Workers | None = None,
        show_values: bool = False,
        keep_names: bool = False,
        peel: bool = True,
        for_ids: bool = False,
    ) -> None:
        self._handler, self._observers, self._names, self._workers = handler, observers, names, workers
        self._show_values, self._keep_names = show_values, keep_names
        # Records that come from no file have no format at hand for an embedded file.
        self._peels, self._layers = peel, Layers(lambda name, data: self.warn(FILE_REMOVED), rewrite=True)
        self.for_ids, self.plain_xml = for_ids, False
        self._state = DocumentState()
        self._renamer = Renamer(names)
        self._tally = Tally()
        names.hidden_fields = HiddenFields()
        self._has_records = False
        self._members_opened = 0
        self._sharing: SharedRecords | None = None
        self._input: IO[bytes] | None = None
        self.policy = names.pipeline.policy
        self._ownership = Ownership(names.pipeline, source.path)
        self.decoding = Decoding(self.policy.encoding, self.policy.line_buffered, self._note_inferred)
        self.fields = FieldSelection(self.policy.only_fields)
        self.outcome = FileOutcome("")
        self.outcome.source = self._shown(str(source.path))
        self._place = Place(source, self.outcome.source, source.path.name, FORMATS["text"], "")

    @property
    def name(self) -> str:
        return self._place.name

    @property
    def bytes_read(self) -> int:
        """0 for a pipe."""
        return self._input.tell() if self._input and not self._input.closed else 0

    def _shown(self, path: str) -> str:
        return self._revealed(printable(path), self._names.shown(path))

    def _revealed(self, name: str, concealed: str) -> str:
        if not self._show_values:
            return concealed
        if name != concealed:
            self.outcome.revealed[name] = concealed
        return name

    def shown_field(self, field: str | None) -> str | None:
        if field is None:
            return None
        return self._revealed(printable(field), self._names.shown_field(field))

    def run(self, open_sink: OpenSink | None = None) -> FileOutcome:
        """Read the file, and rewrite it if there is a sink. A failure is recorded, not raised."""
        outcome, source = self.outcome, self._place.source
        if source.skipped:
            outcome.status, outcome.reason = "skipped", source.skipped
            return outcome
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
                with kept_whole(stream):
                    self.process(steady(stream, by_line=by_line), cast("IO[bytes] | None", sink))
                outcome.digest = sink.digest() if sink else None
                self._require_selected_fields()
            if outcome.output:
                self._note_renaming(source.parts, outcome.output)
        except BrokenPipeError:
            if outcome.dropped_records:
                raise ReaderLeft(f"{outcome.source}: {outcome.reason}") from None
            raise
        except Withdrawn as error:
            outcome.fail(str(error))
            if not self._ownership.has_others:
                outcome.status, outcome.reason = "skipped", "it belongs to a person who withdrew"
                outcome.events = Counter([WITHDRAWN_FILES])
        except MemoryError:
            outcome.fail(OUT_OF_MEMORY)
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
        if outcome.status == "done":
            self.list_fields()
            for name in () if self._tally else sorted(self.policy.fields):
                self.warn(UNUSED_RULE.format(self.shown_field(name)))
        outcome.allowed.update(notice.message for notice in self._names.pipeline.detector.newly_allowed())
        return outcome

    def process(self, source: IO[bytes], sink: IO[bytes] | None) -> None:
        """As `run`, for streams that are open already. A failure is raised."""
        chosen, source = self._choose(self.name, source, self.policy.format)
        if self.for_ids and not (chosen.has_fields or chosen.name == "xml"):
            return
        outer, rewrite = self._layers, sink is not None
        # A README that opens with a tag passes for a web page.
        is_lexed = chosen.name in _LEXED or (chosen.name == "html" and self.name.lower().endswith(".md"))
        if is_lexed and self.policy.only_labels and "none" in self.policy.models and not rewrite:
            # With no model to keep from the code and nothing to quote, a lexer would only cost time.
            self._place = self._place._replace(format=(chosen := FORMATS["text"]))
        embedded = Members(self, "embedded file", rewrite=rewrite)
        self._layers = Layers(
            embedded.handle, rewrite=rewrite, in_links=self.policy.action_for("URL") == "keep"
        )
        try:
            chosen.process(source, sink, self)
        finally:
            self._layers = outer
        embedded.finish()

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
        head, source = peek(source)
        chosen = choose_format(name, head, None if self._place.members else forced)
        if self.policy.line_buffered and chosen in machine.FORMATS and chosen.name not in _LINE_FORMATS:
            chosen = FORMATS["text"]
        if chosen.name == "notebook" and not self._peels and not self._place.members:
            # The first release read a notebook as JSON, and its vaults know one by that record.
            chosen = FORMATS["json"]
        self.outcome.format = self.outcome.format or chosen.name
        self._place = self._place._replace(name=name, format=chosen, outer_format=self.outcome.format)
        if self.policy.only_fields and not chosen.has_fields and head.strip():
            raise InputError(
                f"--field does not apply to {chosen.name}; drop it, or name the format with --format"
            )
        if self.policy.line_buffered and chosen.name not in _LINE_FORMATS:
            raise InputError(
                f"--line-buffered reads text and jsonl, not {chosen.name}; drop it, or name one with --format"
            )
        return chosen, source

    def _require_selected_fields(self) -> None:
        if self._has_records and self.fields.unmatched:
            missing = ", ".join(str(self.shown_field(name)) for name in self.fields.unmatched)
            raise InputError(f"no record has the field {missing}; check --field")
        for message in self._ownership.finish(alone=self._place.source.alone):
            self.warn(message)

    def handle(self, document: Document) -> Handled:
        self._receive_all()
        if not document.continues:
            self._state = DocumentState()
        return self._wrapped(handle_record(self._handler, self._peeled(document), self._state))

    def _peeled(self, document: Document) -> Document:
        self._ownership.assign(document, self._place)
        self._ownership.refuse_withdrawn(document, self._place)
        if plan := self._names.pipeline.learnt.table:
            plan.spare_scanned(document)
        if not self._peels or self.for_ids or (peeled := self._layers.peel(document)).inner is document:
            return document
        peeled.inner.origin = peeled
        return peeled.inner

    def _wrapped(self, handled: Handled) -> Handled:
        """Formats and observers see a document as it is spelt."""
        if isinstance(peeled := handled.document.origin, Peeled):
            handled.document.origin = None
            handled = peeled.wrap(handled)
        if (plan := self._names.pipeline.learnt.table) and self._place.format.has_fields:
            handled = plan.apply(handled)
        self._record(handled)
        return handled

    def _record(self, handled: Handled) -> None:
        outcome = self.outcome
        self._has_records = True
        outcome.has_links |= any(result.edits and result.segment.link for result in handled)
        outcome.counts.update(finding.label for result in handled for finding in result.findings)
        self._state.noised_words += handled.noised_words
        outcome.most_noised_words = max(outcome.most_noised_words, self._state.noised_words)
        self._names.hidden_fields.learn(handled)
        self._tally.count(self._member, (handled.document.layer and handled.inner) or handled)
        for notice in handled.notices:
            tell = outcome.allowed.add if notice.allowed else self.count if notice.counted else self.warn
            tell(notice.message)
        for observer in self._observers:
            observer.observe(self._place, handled)

    def handle_each(self, documents: Iterable[Document]) -> Iterator[Handled]:
        # The records of a member would overtake those of the file around it.
        workers = None if self._place.members or self.policy.line_buffered else self._workers
        source, work = iter(documents), 0
        for document in source:
            yield self.handle(document)
            if workers and workers.expect(max(work := work + weight(document), self._place.source.size)):
                self._sharing = SharedRecords(workers, self._record_shared)
                try:
                    yield from self._sharing.handle_each(map(self._peeled, source), work)
                finally:
                    self._sharing = None

    def _record_shared(self, handled: Handled) -> Handled:
        self._state.noised_words = 0
        return self._wrapped(handled)

    def _receive_all(self) -> None:
        """Observers must see the records that are out with workers before anything that follows them."""
        if self._sharing:
            self._sharing.receive_all()

    def handle_member(self, name: str, source: IO[bytes], sink: IO[bytes] | None) -> None:
        self._receive_all()
        self._announce(name)
        state, outer, opened, shown = self._state, self._place, self._members_opened, self._shown(name)
        if len(outer.members) >= MAX_NESTED_FILES:
            raise InputError(
                f"files are nested deeper than the limit of {MAX_NESTED_FILES}; unpack them first"
            )
        self._members_opened += 1
        self._place = outer._replace(
            name=name,
            members=(*outer.members, shown),
            concealed_members=(*outer.concealed_members, self._names.shown(name)),
            member_number=self._members_opened,
        )
        try:
            self.process(source, sink)
        except InputError as error:
            self._members_opened = opened
            if isinstance(error, Withdrawn) and not self._place.format.has_fields:
                raise
            raise InputError(f"{shown}: {error}") from None
        finally:
            self._state, self._place = state, outer

    def attach_to(self, whose: Whose | None) -> None:
        self._ownership.attached_to = whose

    def withdrew(self, record: Document | Whose, *, count: bool = True) -> bool:
        withdrew, event = self._ownership.withdrew(record, self._place), WITHDRAWN_RECORDS
        if (plan := self._names.pipeline.learnt.table) and not withdrew and isinstance(record, Document):
            withdrew, event = plan.drops(record), ROWS_DROPPED
        if withdrew and count:
            self.count(event)
            if isinstance(record, Document):
                self._receive_all()
                self._place = self._place._replace(records_left_out=self._place.records_left_out + 1)
        return withdrew

    def _announce(self, name: str) -> None:
        for observer in self._observers:
            observer.observe_name(self._place, name)

    def rename(self, name: str) -> str:
        if self._keep_names:
            return name
        parts = path_parts(name) or ("unnamed",)
        renamed = self._renamer.rename(parts, self._ownership.subject)
        self._note_renaming(parts, renamed)
        return renamed

    def _note_renaming(self, parts: tuple[str, ...], renamed: str) -> None:
        for old, new in zip(reversed(parts), reversed(renamed.split("/")), strict=False):
            if old != new and (spans := replaced_spans(old, self._names.find(old), new)):
                self.outcome.renamed[new] = spans

    def note_encoding(self, name: str, *, has_mark: bool) -> None:
        if FORMATS[self.outcome.format or "text"].in_place:
            self.outcome.encoding = name, has_mark

    def _note_inferred(self, name: str) -> None:
        self.warn(f"text was read as {name}, which was inferred; if that is wrong, give --encoding")
        if (codec := str(codec_name(name))) not in self.outcome.inferred:
            self.outcome.inferred.append(codec)

    def pseudonym(self, value: str) -> str:
        self.outcome.has_links = True
        return link_digest(self._names.pipeline.link_key.derive("links"), value)

    def describe_field(
        self, field: str, treatment: str, *, scanned: bool = True, holds: str = "", reason: str = ""
    ) -> None:
        self._tally.describe(ColumnSummary(field, treatment, holds, reason, scanned, self._member))

    @property
    def _member(self) -> str | None:
        return "!".join(self._place.concealed_members) or None

    def list_fields(self) -> None:
        """Comes last, since a key is scanned only after its field is described."""
        outcome = self.outcome
        outcome.columns = list(self._tally.shown(self.shown_field))
        outcome.fields = {column.name: column.treatment for column in outcome.columns}
        outcome.unscanned_fields = [column.name for column in outcome.columns if not column.scanned]

    def reject_record(self, message: str) -> None:
        if self.policy.on_error != "skip":
            raise InputError(message)
        self.leave_out(message.removesuffix(", or use --on-error skip"))

    def leave_out(self, reason: str) -> None:
        self.outcome.dropped_records += 1
        self.outcome.reason = self.outcome.reason or reason

    def findings_in_name(self, name: str) -> list[Finding]:
        self._announce(name)
        return self._names.find(name)

    def warn(self, message: str) -> None:
        if (message := self.outcome.conceal(message)) not in self.outcome.warnings:
            self.outcome.warnings.append(message)

    def count(self, event: str) -> None:
        self.outcome.events[event] += 1
