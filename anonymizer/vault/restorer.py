"""Puts originals back: by replaying a known output's edits, or else by looking up each tag and fake."""

import codecs
import contextlib
import hashlib
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from anonymizer.core.documents import Document, Handled, HandledSegment, Segment
from anonymizer.core.encoding import CODE_PAGES, UNICODE
from anonymizer.core.errors import AnonymizerError, InputError
from anonymizer.core.keys import Key
from anonymizer.core.spans import Edit
from anonymizer.engine.pipeline import DocumentState
from anonymizer.engine.texts import handle_text
from anonymizer.formats.layers.peeling import Layers
from anonymizer.formats.layers.placing import RESTORED_AS_SPELT
from anonymizer.replace.encryption import TOKEN, Encryption
from anonymizer.replace.keyed import utf8
from anonymizer.vault import Restored
from anonymizer.vault.forms import Forms
from anonymizer.vault.json_depth import JsonDepth
from anonymizer.vault.recorder import LOOKS_ESCAPED, record_name
from anonymizer.vault.spelt_tags import TAG, UNFINISHED, plain_tag, spelt_like
from anonymizer.vault.store import Vault

_LINE_ESCAPE = re.compile(r"\\[nrt](?=[A-Z\d])")
_PLACES_SHOWN, _LONGEST_HELD = 10, 100_000
_AMBIGUOUS = "ambiguous, and left (the same fake stands for several values, or is too short to tell)"
_UNKNOWN = "tags that the vault does not hold, and left"
_NO_VAULT = "tags left, since only `encrypt` restores without --vault"
_NOISE = "noise is not reversible: identifiers were restored, but words that noise changed stay changed"
_MAYBE_NOISE = (
    "some output in this vault was noised, and noise is not reversible: words it changed stay changed"
)
_TWINS = "different originals gave this very output, so it cannot be restored exactly"
_TWIN_RECORDS = "records that different originals gave, and so not restored exactly"

Span = tuple[int, int, str, str]  # With the original and the action.


class Restorer:
    """Restores one input, and keeps count."""

    def __init__(self, key: Key, vault: Vault | None) -> None:
        if key.throwaway:
            raise AnonymizerError(
                "restoring needs the key of the run; pass --key-file, or set ANONYMIZER_KEY"
            )
        self._encryption, self._vault = Encryption(key), vault
        if vault:
            vault.check_structure()
        self._forms = Forms(vault.every("form") if vault else ())
        self._plain = set(vault.every("plain") if vault else ())
        self._warnings = [_MAYBE_NOISE] if vault and vault.find("noise", "") else []
        self._layers = Layers()
        self._left: Counter[str] = Counter()
        self._places: dict[str, list[str]] = {}
        self.restored, self.exact = 0, False
        self.encoding = "utf-8"  # Of what `replay` gives.

    @property
    def encodings(self) -> tuple[str, ...]:
        """What an output can be in. Where a vault names no code page, its runs inferred only Windows-1252."""
        used = [name for name in CODE_PAGES if self._vault is None or self._vault.find("codec", name)]
        return *UNICODE, *(used or ["cp1252"])

    @property
    def notes(self) -> list[str]:
        return self._warnings + [
            f"{reason}: {count:,}, at {', '.join(self._places[reason])}{' and more' * (count > _PLACES_SHOWN)}"
            for reason, count in self._left.items()
        ]

    def replay(self, source: IO[bytes]) -> Iterator[bytes] | None:
        """The original of an untouched text output, or None. The source must be seekable."""
        if self._vault is None:
            return None
        found = self._vault.find("text", hashlib.file_digest(source, "sha256").hexdigest())  # type: ignore[call-overload, arg-type, unused-ignore]
        source.seek(0)
        if len(found) != 1:
            self._warnings += [_TWINS] * bool(found)
            return None
        self.exact, self._warnings = not found[0]["noised"], [_NOISE] * found[0]["noised"]
        self.encoding = found[0]["encoding"]
        return self._replayed(self._vault, source, found[0])

    def _replayed(self, vault: Vault, source: IO[bytes], entry: dict[str, Any]) -> Iterator[bytes]:
        text = io.TextIOWrapper(source, entry["encoding"], "surrogatepass", newline="")
        encode = codecs.getincrementalencoder(entry["encoding"])("surrogatepass").encode
        position = -int(entry["mark"])

        def copied(count: float) -> Iterator[bytes]:
            while count > 0 and (chunk := text.read(int(min(count, 1 << 16)))):
                count -= len(chunk)
                yield encode(chunk)

        for start, length, original in (edit for run in entry["runs"] for edit in vault.only("edits", run)):
            yield from copied(start - position)
            text.read(length)
            yield encode(original)
            position, self.restored = start + length, self.restored + 1
        yield from copied(float("inf"))

    def knows(self, document: Document) -> bool:
        texts = (segment.text for segment in document.segments if segment.text.strip())
        return bool(self._vault and self._vault.find("record", record_name(texts)))

    def restore(self, document: Document, state: DocumentState) -> Handled:
        """The handler. A record is known by its spelling, so it must come with its layers on."""
        segments = [segment for segment in document.segments if segment.text.strip()]
        known = self._vault.find("record", record_name(s.text for s in segments)) if self._vault else []
        if len(known) > 1:
            self._leave(_TWIN_RECORDS, segments[0], 0)
        if len(known) != 1:
            return self._layers.through(self._look_up, document)
        results = dict(Handled.unchanged(document).results)
        for index, segment in enumerate(segments):
            edits = self._edits((at, at + length, text, "restore") for at, length, text in known[0][index])
            results[segment] = HandledSegment(segment, edits=edits)
        return Handled(document, results)

    def _look_up(self, document: Document) -> Handled:
        return Handled(document, {s: self.look_up(s, JsonDepth()) for s in document.segments})

    def _edits(self, spans: Iterable[Span]) -> tuple[Edit, ...]:
        edits, growth = [], 0
        for start, end, original, action in spans:
            edits.append(Edit(start, end, original, start + growth, action=action))
            growth += len(original) - (end - start)
        self.restored += len(edits)
        return tuple(edits)

    def settled(self, text: str, first: int) -> int:
        """Where, from `first` on, a tag or a fake may begin that the end of the text cuts short."""
        unfinished = UNFINISHED.search(text, max(first, len(text) - _LONGEST_HELD))
        form = self._forms.settled(_LINE_ESCAPE.sub("  ", text), first)
        return min(form, unfinished.start()) if unfinished else form

    def look_up(self, segment: Segment, json: JsonDepth) -> HandledSegment:
        """`json` has read what came before. It knows of the JSON that is unfinished, and so was not peeled."""
        text, lead = segment.text + segment.after, len(segment.before)
        forms = self._forms.find(_LINE_ESCAPE.sub("  ", segment.before + text))
        found: list[tuple[int, int, str | None, str]] = [
            *((*token.span(), self._decrypted(token, segment), "") for token in TOKEN.finditer(text)),
            *map(self._tag, TAG.finditer(text)),
            *((start - lead, end - lead, original, _AMBIGUOUS) for start, end, original in forms),
        ]
        position, spans = 0, []
        for start, end, original, reason in sorted(found, key=lambda span: span[0]):
            if position <= start < len(segment.text):
                json.read(text[position:start])
                position = end
                if original is None:
                    self._leave(reason, segment, start)
                else:
                    is_spelt = LOOKS_ESCAPED.search(original) and original.lower() not in self._plain
                    action = RESTORED_AS_SPELT if is_spelt else "restore"
                    spans.append((start, end, json.escaped(original), action))
        json.read(segment.text[position:])
        return HandledSegment(segment, edits=self._edits(spans)).reaching(position)

    def _tag(self, tag: re.Match[str]) -> tuple[int, int, str | None, str]:
        plain, (start, end) = plain_tag(tag), tag.span()
        # In CORP\\[USERNAME_…] the backslash is the text's own, since the other bracket has none.
        if tag["opening"].endswith("\\[") and not tag[0].endswith("\\]"):
            start = tag.end("opening") - 1
        original = self._forms.original_of_tag(plain)
        reason = _AMBIGUOUS if self._forms.holds(plain) else _UNKNOWN if self._vault else _NO_VAULT
        return start, end, original and spelt_like(tag, original), reason

    def _decrypted(self, token: re.Match[str], segment: Segment) -> str:
        if (original := self._encryption.decrypt(token)) is None:
            raise InputError(
                f"{_place(segment, token.start())}: an encrypted value was changed, or made with another key; "
                "check --key-file"
            )
        return original

    def _leave(self, reason: str, segment: Segment, start: int) -> None:
        self._left[reason] += 1
        if self._left[reason] <= _PLACES_SHOWN:
            self._places.setdefault(reason, []).append(_place(segment, start))


def _place(segment: Segment, start: int) -> str:
    if segment.record is not None:
        return f"record {segment.record}"
    lines = (segment.text + segment.after)[:start].split("\n")
    return (
        f"line {segment.line + len(lines) - 1}:{len(lines[-1]) + (segment.column if len(lines) == 1 else 1)}"
    )


@contextlib.contextmanager
def open_restorer(key: Key, vault: Path | None) -> Iterator[Restorer]:
    with Vault(vault, key) if vault else contextlib.nullcontext() as opened:
        yield Restorer(key, opened)


def restore_text(text: str, key: Key, vault: Path | None) -> Restored:
    with open_restorer(key, vault) as restorer:
        if replayed := restorer.replay(io.BytesIO(utf8(text))):
            restored = b"".join(replayed).decode(restorer.encoding, "surrogatepass")
        else:
            restored = handle_text(restorer.restore, text, peel=False).only.output
        return Restored(restored, restorer.exact, tuple(restorer.notes))
