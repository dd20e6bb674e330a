"""The transfer encodings of a message's parts."""

import base64
import binascii
import re

from anonymizer.core.errors import InputError

_PLAIN = ("", "7bit", "8bit", "binary")
_LONG_LINE = re.compile(rb"^[^\r\n]{999}", re.MULTILINE)


def decode_body(body: bytes, encoding: str) -> bytes:
    if encoding in _PLAIN:
        return body
    if encoding == "quoted-printable":
        # Mail servers may add spaces after the sign that joins two lines.
        return binascii.a2b_qp(re.sub(rb"=[ \t]++(?=\r?\n)", b"=", body))
    if encoding != "base64":
        raise InputError("a part has a transfer encoding that is not supported; export the message again")
    try:
        pieces = re.findall(rb"[^=]+=*", b"".join(body.split()))
        return b"".join(base64.b64decode(piece, validate=True) for piece in pieces)
    except binascii.Error:
        raise InputError("a base64 part is truncated or damaged; export the message again") from None


def fitting_encoding(data: bytes, encoding: str) -> str:
    """The part's own encoding, unless its new content no longer fits that."""
    if encoding not in _PLAIN:
        return encoding
    if b"\0" in data:
        return "base64"
    is_unfit = _LONG_LINE.search(data) or (encoding in ("", "7bit") and not data.isascii())
    return "quoted-printable" if is_unfit else encoding


def encode_body(data: bytes, encoding: str, line_end: bytes, *, is_text: bool) -> bytes:
    if encoding == "base64":
        return base64.encodebytes(data).replace(b"\n", line_end)
    if encoding == "quoted-printable":
        encoded = binascii.b2a_qp(data.replace(b"\r\n", b"\n") if is_text else data, istext=is_text)
        # A wrapped line must not be taken for a boundary, or for the start of a mailbox's next message.
        encoded = re.sub(rb"(?m)^(?:-(?=-)|F(?=rom ))", lambda first: b"=%02X" % first[0][0], encoded)
        return re.sub(rb"\r?\n", line_end, encoded)
    return data
