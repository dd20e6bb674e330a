"""Reads a value by what it holds: a link, an encoded file, JSON, more markup, or plain text."""

import base64
import binascii
import contextlib
import json
import mimetypes
import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote, unquote, unquote_to_bytes

from anonymizer.core.documents import Segment
from anonymizer.core.errors import InputError
from anonymizer.formats.common.context import label_for
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.members import Members
from anonymizer.formats.common.runs import Draft, Run, text_of
from anonymizer.formats.layers.encoded import UNREADABLE
from anonymizer.formats.markup import html_reader, scripts
from anonymizer.formats.markup.links import is_vocabulary, read_link

MAX_NESTING = 12
PLACEHOLDER_DOMAIN = "redacted.invalid"
_OWN_ID = re.compile(rf"[0-9a-f]{{32}}@{re.escape(PLACEHOLDER_DOMAIN)}")
_DATA_URI = re.compile(r"\s*data:([\w.+/-]*)((?:;[^;,]*)*+),", re.IGNORECASE)
_BASE64 = re.compile(r"\s*+(?:[A-Za-z0-9+/]{16,}+\s*+)++[A-Za-z0-9+/]*+={0,2}\s*")
_SHORTEST_BINARY = (
    128  # Shorter stretches of base64 that are not text are digests and keys, left to detectors.
)
_MARKUP = re.compile(r"</[A-Za-z][\w:-]*>|<(?:br|img|p|a|div)\b[^<>]*>", re.IGNORECASE)
_LINK = re.compile(
    r"\s*(?:(?:https?|ftps?|file|mailto|tel|sms|cid):\S+|\S*%[0-9A-F]{2}\S*)\s*", re.IGNORECASE
)


def extension_for(content_type: str) -> str:
    return mimetypes.guess_extension(content_type.lower()) or ""


class Values:
    """What the readers of one document share."""

    def __init__(self, job: Job, members: Members, segments: list[Segment] | None = None) -> None:
        if job.policy.only_fields:
            raise InputError("--field applies to tables and records, not to this file; drop it")
        self.job, self.members = job, members
        self.segments = [] if segments is None else segments
        self.depth = 0

    @contextlib.contextmanager
    def nested(self) -> Iterator[None]:
        if self.depth >= MAX_NESTING:
            raise InputError(f"markup nests inside markup deeper than the limit of {MAX_NESTING}; flatten it")
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1

    def read(
        self, draft: Draft, runs: Sequence[Run], field: str, hint: str | None = None, *, prose: bool = False
    ) -> None:
        text = text_of(runs)
        if not text.strip() or is_vocabulary(text):
            return
        if _DATA_URI.match(text) or _LINK.fullmatch(text):
            self.read_link(draft, runs, field)
        elif _is_json(text):
            with self.nested():
                scripts.read_script(self, draft.inner(runs), field)
        elif _MARKUP.search(text):
            self.read_html(draft, runs, field)
        elif (data := encoded_file(text)) is not None:
            scanned = self.read_file("encoded data", data)
            if scanned != data:
                _replace_all(draft, runs, base64.b64encode(scanned or b"").decode())
        else:
            draft.add(runs, field, hint=hint, label=label_for(hint, text), prose=prose)

    def read_file(self, name: str, data: bytes) -> bytes | None:
        """The de-identified file, or None where it must be left out."""
        if UNREADABLE.match(data):
            self.members.drop("a key, contact card or invitation, which cannot be scanned")
            return None
        return self.members.handle(name, data)

    def read_html(self, draft: Draft, runs: Sequence[Run], field: str) -> None:
        with self.nested():
            html_reader.read_html(self, draft.inner(runs), field)

    def read_link(self, draft: Draft, runs: Sequence[Run], field: str) -> None:
        text = text_of(runs)
        scheme = text.lstrip()[:11].lower()
        if uri := _DATA_URI.match(text):
            self._read_data_uri(draft, runs, uri)
        elif scheme.startswith("cid:"):
            _replace_all(draft, runs, f"cid:{self.linked_id(unquote(text.strip()[4:]), field)}")
        elif scheme == "javascript:":
            with self.nested():
                scripts.read_script(self, draft.inner(runs), field)
        else:
            read_link(draft, runs, field, self.job.policy)

    def _read_data_uri(self, draft: Draft, runs: Sequence[Run], uri: re.Match[str]) -> None:
        data, is_base64 = unquote_to_bytes(uri.string[uri.end() :]), "base64" in uri[2].lower()
        if not data.strip():
            return
        try:
            data = base64.b64decode(data + b"==") if is_base64 else data
        except binascii.Error:
            self.members.drop("a data: link is damaged")
            scanned = None
        else:
            scanned = self.read_file(f"data{extension_for(uri[1])}", data)
        # Other parameters can hold a file's name.
        kept = "".join(re.findall(r"(?i);(?:charset=[\w-]+|utf-?8|base64)(?=;|\Z)", uri[2]))
        if scanned != data or kept != uri[2]:
            encoded = base64.b64encode(scanned or b"").decode() if is_base64 else quote(scanned or b"")
            _replace_all(draft, runs, f"data:{uri[1]}{kept},{encoded}")

    def linked_id(self, value: str, field: str) -> str:
        """A stand-in for a message's or part's id, the same wherever that id appears."""
        if _OWN_ID.fullmatch(value):
            return value
        if not self.members.rewrite:
            self.flag(value, field, "ID")
            return value
        return f"{self.job.pseudonym(value)[:32]}@{PLACEHOLDER_DOMAIN}"

    def flag(self, text: str, field: str, label: str | None = None) -> None:
        """Have `detect` and `check` read something that `run` removes whatever it holds."""
        if not self.members.rewrite and text.strip():
            self.segments.append(Segment(text, field=field, label=label, prose=False))


def _replace_all(draft: Draft, runs: Sequence[Run], text: str) -> None:
    inner = draft.inner(runs)
    inner.replace(0, len(inner.source), text)


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[")):
        return False
    try:
        json.loads(text, parse_int=len, strict=False)
    except ValueError:
        return False
    except RecursionError:
        pass
    return True


def encoded_file(text: str) -> bytes | None:
    """The content of a value that is plainly base64."""
    if not _BASE64.fullmatch(text) or text.lower() == text or text.upper() == text:
        return None
    try:
        data = base64.b64decode(text + "==")
    except binascii.Error:
        return None
    is_text = (
        "\ufffd" not in (decoded := data.decode(errors="replace")) and "".join(decoded.split()).isprintable()
    )
    return data if is_text or len(text) >= _SHORTEST_BINARY else None
