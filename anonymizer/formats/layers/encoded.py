"""Base64 in a text: of more text, or of a file. Shorter binary data is a digest or a key, left to detectors."""

import base64
import binascii
import mimetypes
import re
from collections.abc import Callable

from anonymizer.core.encoding import MARKS, UNICODE, decode
from anonymizer.core.errors import InputError
from anonymizer.formats.common.openings import MAIL
from anonymizer.formats.layers.escapes import WEB_ADDRESS
from anonymizer.formats.layers.pieces import Packed, Piece, Sealed, around

# These read as text, yet keep names in an encoding or a line folding of their own.
UNREADABLE = re.compile(
    rb"\s*(?:BEGIN:V(?:CARD|CALENDAR)|-----BEGIN |\(This file must be converted)", re.IGNORECASE
)
_BASE64 = re.compile(r"(?<![\w+/-])[\w+/-]{10}(?:[\w+/-]{6,}+={0,2}|[\w+/-]*+={1,2}(?![\w\"'=]\w))", re.ASCII)
_NEXT_LINE = re.compile(r"(\r?\n[ \t]*+)([A-Za-z0-9+/]++={0,2})(?![^\r\n\"')])")
_LINE_WIDTHS = (60, 64, 72, 76)
_DATA_URI = re.compile(r"data:([\w.+/-]*+)(?:;charset=[\w-]++)?;base64,\Z", re.IGNORECASE)
_FILE = re.compile(
    rb"%PDF-|\x89PNG|\xff\xd8\xff|GIF8[79]a|PK\x03\x04|\x1f\x8b\x08|II\*\0|MM\0\*|\xd0\xcf\x11\xe0"
)
_OWN_FORMAT = re.compile(rf"(?:MSH|FHS|BHS)\||\s*<\?xml|{MAIL}")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f]")
_WIDE = re.compile(rb"(?:[\t\n\r -\xff]\0){6}")
_LONGEST_TOKEN, _LONGEST_KEY = 512, 16_000


def encoded(text: str, *, in_links: bool = False) -> list[Piece]:
    pieces: list[Piece] = []
    holes: list[tuple[int, int]] = []
    position = 0
    while found := _BASE64.search(text, position):
        start, position = found.span()
        if found[0].islower() or found[0].isupper() or found[0].isdigit():
            continue
        lines, ends, line_end = _lines(text, found)
        position = ends[-1]
        uri = _DATA_URI.search(text, max(start - 200, 0), start) if text[start - 1 : start] == "," else None
        piece = _piece(lines, start, position, line_end, uri and uri[1])
        if lines[1:] and not isinstance(piece, Sealed):
            # The last line could be a word of the text that follows.
            shorter = _piece(lines[:-1], start, ends[-2], line_end, uri and uri[1])
            piece = shorter if isinstance(shorter, Sealed) and len(lines[-1]) < 12 else piece
        if piece and not _is_part_of_a_token(text, start, piece.end, in_links):
            pieces.append(piece)
            holes.append((uri.start() if uri else start, piece.end))
    return [around(text, holes), *pieces] if pieces else []


def _lines(text: str, first: re.Match[str]) -> tuple[list[str], list[int], str]:
    lines, ends, line_end = [first[0]], [first.end()], ""
    width = len(first[0])
    while width in _LINE_WIDTHS and len(lines[-1].rstrip("=")) == width:
        line = _NEXT_LINE.match(text, ends[-1])
        if not line or len(line[2]) > width or len(line[2]) % 4:
            break
        lines.append(line[2])
        ends.append(line.end())
        line_end = line[1]
    return lines, ends, line_end


def _is_part_of_a_token(text: str, start: int, end: int, in_links: bool) -> bool:
    """A web token, a private key and a link are each hidden as a whole."""
    before = text[max(start - 300, 0) : start]
    if text.startswith("eyJ", start) and (before.endswith(".") or re.match(r"\.\w", text[end : end + 2])):
        return True
    earliest = max(start - _LONGEST_KEY, 0)
    if text.rfind("-----BEGIN ", earliest, start) > text.rfind("-----END ", earliest, start):
        return True
    return not in_links and bool(WEB_ADDRESS.search(re.split(r"""[\s"'<>()]""", before)[-1]))


def _piece(
    lines: list[str], start: int, end: int, line_end: str, media_type: str | None
) -> Sealed | Packed | None:
    blob = "".join(lines)
    signs = b"-_" if "-" in blob or "_" in blob else b"+/"
    try:
        padded = blob if blob.endswith("=") else blob + "=" * (-len(blob) % 4)
        data = base64.b64decode(padded, signs, validate=True)
    except binascii.Error:
        if media_type is None:
            return None
        data = b"\0"  # Damaged, so no format takes it.

    def encode(new: bytes) -> str:
        spelt = base64.b64encode(new, signs).decode()
        spelt = spelt.rstrip("=") if len(blob) % 4 else spelt
        return line_end.join(re.findall(f".{{1,{len(lines[0])}}}", spelt)) if lines[1:] else spelt

    is_file = bool(_FILE.match(data) or UNREADABLE.match(data))
    if not is_file and (read := _as_text(data)):
        is_file = bool(_OWN_FORMAT.match(read[0]) or re.search("csv|tab-|xml", media_type or ""))
        if not is_file:
            could_be_token = len(blob) <= _LONGEST_TOKEN and media_type is None
            return Sealed(start, end, read[0], _in(read[1], encode), could_be_token=could_be_token)
    if is_file or media_type is not None or (len(blob) > _LONGEST_TOKEN and signs == b"+/"):
        extension = mimetypes.guess_extension(media_type.lower()) if media_type else None
        return Packed(start, end, f"encoded data{extension or ''}", data, encode)
    return None


def _as_text(data: bytes) -> tuple[str, str] | None:
    """Random bytes are valid in most code pages, so text in one must show by its words."""
    is_wide = data.startswith(tuple(MARKS)) or _WIDE.match(data)
    if not is_wide and _CONTROL.search(data):
        return None
    has_words = data.count(b" ") >= 2 + len(data) // 40
    try:
        text, encoding = decode(data, declared=None if is_wide or has_words else "utf-8")
    except InputError:
        return None
    if encoding not in ("ascii", *UNICODE) and len(re.findall(r"[\w\s]", text)) < 0.85 * len(text):
        return None
    return text, "utf-8" if encoding == "ascii" else encoding


def _in(encoding: str, encode: Callable[[bytes], str]) -> Callable[[str], str]:
    return lambda text: encode(text.encode(encoding, "replace"))
