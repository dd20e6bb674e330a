"""Decodes pages and mail, which declare a character set and are often wrong about it."""

import codecs
import contextlib
import re

from anonymizer.core.errors import InputError

WIDE_STARTS = {
    b"\xff\xfe\0\0": "utf-32-le",
    b"\0\0\xfe\xff": "utf-32-be",
    b"\xff\xfe": "utf-16-le",
    b"\xfe\xff": "utf-16-be",
    b"<\0": "utf-16-le",
    b"\0<": "utf-16-be",
}
_WESTERN = {"ascii", "iso8859-1", "cp1252"}
# Labels that mail programs use for a wider set than the one they name.
_WIDER = {"gb2312": "gb18030", "gbk": "gb18030", "ks_c_5601-1987": "cp949", "windows-31j": "cp932"}
_UNDECLARED = {"", "unknown-8bit", "x-unknown", "default", "unicode"}


def decode_text(data: bytes, declared: str | None) -> tuple[str, str]:
    """The text, with any byte order mark, and the encoding that gives those bytes back."""
    for encoding in _candidates(data, (declared or "").lower()):
        with contextlib.suppress(UnicodeError, LookupError):
            text = data.decode(encoding)
            if "\0" in text.rstrip("\0"):
                raise InputError("holds binary data, not text; convert it, or leave it out")
            return text, encoding
    raise InputError("holds bytes that are not valid in its character set; save it as UTF-8")


def _candidates(data: bytes, label: str) -> list[str]:
    if wide := next((name for start, name in WIDE_STARTS.items() if data.startswith(start)), None):
        return [wide]
    if data.startswith(codecs.BOM_UTF8):
        return ["utf-8"]
    try:
        name = "ascii" if label in _UNDECLARED else _codec_name(label)
    except (LookupError, ValueError):
        raise InputError("declares a character set that is not known; save it as UTF-8") from None
    if name in _WESTERN:
        return ["ascii"] if data.isascii() else ["utf-8", "cp1252", "latin-1"]
    return [name]


def _codec_name(label: str) -> str:
    """Python knows "windows-874" as "cp874", "x-sjis" as "sjis" and "iso-8859-8-i" as "iso-8859-8"."""
    label = re.sub(r"\A(?:x-)+|-[ie]\Z", "", label)
    return codecs.lookup(_WIDER.get(label) or re.sub(r"\A(?:windows|win|dos|cp)-(?=\d+\Z)", "cp", label)).name
