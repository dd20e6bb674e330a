"""Watches handled documents, and writes to the vault what would undo them.

The entries, by kind:

    form    [action, label, replacement, original], for restoring inside new text
    plain   in lower case, an original that looks escaped, and is not
    text    under the digest of a text output: its encoding, and the names of its runs of edits
    edits   a run of [output start, output length, original], in order
    record  under the digest of a record's or a message's output: such a list for each segment
    file    under the digests of an input and its output: present once all of it is recorded, for `--resume`
    person  under a subject: [a full name in their records, its tag]
    codec   under a code page's name: present if that was inferred for any input
    noise   present if any output was noised
"""

import contextlib
import hashlib
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any, cast

from anonymizer.core.documents import Handled
from anonymizer.core.spans import Edit
from anonymizer.engine.observers import Observer, Place
from anonymizer.engine.outcome import FileOutcome
from anonymizer.engine.output import OpenSink
from anonymizer.formats.registry import FORMATS
from anonymizer.policy.actions import action_named
from anonymizer.replace.keyed import utf8
from anonymizer.vault.store import Vault

_MOST_HELD_BYTES = 4 << 20
# The first release read no layers, so an original that it kept or encrypted may be in a layer's spelling.
LOOKS_ESCAPED = re.compile(r"""&#?\w+;|%[\dA-F]{2}|\\(?:u[\da-fA-F]{4}|'[\da-f]{2}|[_/"])""")


def digest_of(content: Any) -> str:
    """Only ever a name for `Vault`, which keys it."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def record_name(texts: Iterable[str]) -> str:
    return digest_of([text for text in texts if text.strip()])


class Recorder(Observer):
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
            undoing.append((offset + edit.output_start, len(edit.replacement), text[edit.start : edit.end]))
        return undoing

    def add_forms(self, handled: Handled) -> None:
        """New text may spell a value in any way, so a form is kept without the layers that it lay in."""
        for result in handled.inner or handled:
            for edit in result.edits:
                label = edit.finding and edit.finding.label
                is_unique = (edit.action, label) != ("surrogate", "AGE")
                if label and is_unique and action_named(edit.action).reversible == "vault":
                    original = result.text[edit.start : edit.end]
                    self._vault.add("form", "", [edit.action, label, edit.replacement, original])
                    if LOOKS_ESCAPED.search(original):
                        self._vault.add("plain", "", original.lower())

    def add_block(self, text: str, edits: Sequence[Edit], output_offset: int) -> None:
        if undoing := self._undoing(text, edits, output_offset):
            self._runs.append(digest_of(undoing))
            self._vault.add("edits", self._runs[-1], undoing)

    def observe(self, place: Place, handled: Handled) -> None:
        self.add_forms(handled)
        if FORMATS[place.outer_format or "text"].in_place and not place.members:
            for block in handled:
                self.add_block(block.text, block.edits, block.segment.output_offset)
            return
        results = [result for result in handled if result.output.strip()]
        if any(result.edits for result in results):
            undoing = [self._undoing(result.text, result.edits) for result in results]
            self._vault.add("record", record_name(result.output for result in results), undoing)

    @contextlib.contextmanager
    def guarding(self, open_sink: OpenSink, outcome: FileOutcome) -> Iterator[IO[bytes]]:
        """The sink for the file that is being observed."""
        with open_sink() as sink:
            held = _CommitFirst(sink, self._vault)
            yield cast("IO[bytes]", held)
            if outcome.encoding and outcome.digest:
                self.finish_text(outcome.digest, *outcome.encoding)
            for name in outcome.inferred:
                self._vault.add("codec", name, True)
            held.flush()

    def finish_text(self, digest: str, encoding: str, has_mark: bool) -> None:
        content = {"encoding": encoding, "mark": has_mark, "runs": self._runs, "noised": self._noised}
        self._vault.add("text", digest, content)


def record_text(vault: Vault, handled: Handled) -> None:
    recorder = Recorder(vault)
    recorder.add_forms(handled)
    recorder.add_block(handled.only.text, handled.only.edits, 0)
    recorder.finish_text(hashlib.sha256(utf8(handled.only.output)).hexdigest(), "utf-8", has_mark=False)
    vault.commit()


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
