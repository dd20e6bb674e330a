"""Watches handled documents, and writes to the vault what would undo them.

The entries, by kind:

    form    [action, label, replacement, original], for restoring inside new text
    text    under the digest of a text output: its encoding, and the names of its runs of edits
    edits   a run of [output start, output length, original], in order
    record  under the digest of a record's or a message's output: such a list for each segment
    file    under the digests of an input and its output: present once all of it is recorded, for `--resume`
    noise   present if any output was noised
"""

import codecs
import contextlib
import hashlib
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, cast

from anonymizer.core.documents import Document
from anonymizer.core.encoding import TextReader
from anonymizer.core.errors import InputError
from anonymizer.core.keys import Key
from anonymizer.core.spans import Edit
from anonymizer.engine.file_job import FileJob, Observer, OpenSink
from anonymizer.engine.names import NameScanner
from anonymizer.engine.outcome import FileOutcome
from anonymizer.engine.sources import Source
from anonymizer.formats.common.description import Format
from anonymizer.replace.keyed import utf8
from anonymizer.vault.store import Vault

_MOST_HELD_BYTES = 4 << 20
_UNIQUE_ACTIONS = ("tag", "surrogate", "hash")


def digest_of(content: Any) -> str:
    """Only ever a name for `Vault`, which keys it."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def record_name(texts: Iterable[str]) -> str:
    return digest_of([text for text in texts if text.strip()])


class Recorder:
    """Records one output."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._runs: list[str] = []
        self._noised = False

    def _undoing(self, text: str, edits: Sequence[Edit], offset: int = 0) -> list[tuple[int, int, str]]:
        undoing = []
        for edit in edits:
            if edit.finding is None:
                # Keeping the words that noise replaced would void its guarantee.
                if not self._noised:
                    self._vault.add("noise", "", True)
                self._noised = True
                continue
            original, label = text[edit.start : edit.end], edit.finding.label
            undoing.append((offset + edit.output_start, len(edit.replacement), original))
            if edit.action in _UNIQUE_ACTIONS and (edit.action, label) != ("surrogate", "AGE"):
                self._vault.add("form", "", [edit.action, label, edit.replacement, original])
        return undoing

    def add_block(self, text: str, edits: Sequence[Edit], output_offset: int) -> None:
        if undoing := self._undoing(text, edits, output_offset):
            self._runs.append(digest_of(undoing))
            self._vault.add("edits", self._runs[-1], undoing)

    def add_record(self, document: Document) -> None:
        segments = [segment for segment in document.segments if segment.output.strip()]
        if any(segment.edits for segment in segments):
            undoing = [self._undoing(segment.text, segment.edits) for segment in segments]
            self._vault.add("record", record_name(segment.output for segment in segments), undoing)

    def finish_text(self, digest: str, encoding: str, has_mark: bool) -> None:
        content = {"encoding": encoding, "mark": has_mark, "runs": self._runs, "noised": self._noised}
        self._vault.add("text", digest, content)


def record_text(path: Path, key: Key, text: str, output: str, edits: Sequence[Edit]) -> None:
    with Vault(path, key, create=True) as vault:
        recorder = Recorder(vault)
        recorder.add_block(text, edits, 0)
        recorder.finish_text(hashlib.sha256(utf8(output)).hexdigest(), "utf-8", has_mark=False)
        vault.commit()


class _EncodingWatch(io.RawIOBase):
    """Learns a text's encoding as it is read. The output may not show it, if every accent was in a name."""

    def __init__(self, source: IO[bytes]) -> None:
        self._read = getattr(source, "read1", source.read)
        self._head, self._is_utf8 = b"", True
        self._decoder = codecs.getincrementaldecoder("utf-8")()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        self._head += data[: 4 - len(self._head)]
        try:
            if self._is_utf8:
                self._decoder.decode(data, final=not data)
        except UnicodeDecodeError:
            self._is_utf8 = False
        return len(data)

    def encoding(self) -> tuple[str, bool]:
        """The name, and whether there is a byte order mark."""
        reader = TextReader(io.BytesIO(self._head))
        # Four bytes may end inside a character, but by then the reader has settled on a wide encoding or none.
        with contextlib.suppress(InputError):
            next(reader.chunks(), None)
        if reader.encoding and (reader.mark or reader.encoding.startswith("utf-16")):
            return reader.encoding, bool(reader.mark)
        return "utf-8" if self._is_utf8 else "cp1252", False


class _CommitFirst(io.RawIOBase):
    """Holds output back until the vault has its originals, so that no crash leaves output without a way back."""

    def __init__(self, sink: IO[bytes], vault: Vault) -> None:
        self._sink, self._vault, self._held = sink, vault, bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._held += data
        if len(self._held) + self._vault.pending_bytes > _MOST_HELD_BYTES:
            self.flush()
        return len(data)

    def flush(self) -> None:
        self._vault.commit()
        self._sink.write(self._held)
        self._sink.flush()
        self._held.clear()

    def close(self) -> None:
        """The stream belongs to whoever opened it."""


class RecordedJob(FileJob):
    """A file job whose output can be restored."""

    def __init__(
        self,
        vault: Vault,
        names: NameScanner,
        source: Source,
        observe: Observer,
        *,
        show_values: bool = False,
    ) -> None:
        self._vault, self._recorder = vault, Recorder(vault)
        self._watch: _EncodingWatch | None = None

        def record(job: FileJob, document: Document) -> None:
            if self.outcome.format == "text":
                for block in document.segments:
                    self._recorder.add_block(block.text, block.edits, block.output_offset)
            else:
                self._recorder.add_record(document)
            observe(job, document)

        super().__init__(names, source, record, show_values=show_values)

    def _opened(self, chosen: Format, source: IO[bytes]) -> IO[bytes]:
        if self.members or chosen.name != "text":
            return source
        self._watch = _EncodingWatch(source)
        return io.BufferedReader(self._watch)

    def run(self, open_sink: OpenSink | None = None) -> FileOutcome:
        @contextlib.contextmanager
        def open_recorded(open_sink: OpenSink) -> Iterator[IO[bytes]]:
            with open_sink() as sink:
                held = _CommitFirst(sink, self._vault)
                yield cast("IO[bytes]", held)
                if self._watch and self.outcome.digest:
                    self._recorder.finish_text(self.outcome.digest, *self._watch.encoding())
                held.flush()

        return super().run(open_sink and (lambda: open_recorded(open_sink)))
