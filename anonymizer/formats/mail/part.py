"""Splits a message, or a part of one, into its headers and its body, keeping the bytes of both."""

import email.message
import email.utils
import re
from dataclasses import dataclass

from anonymizer.core.errors import InputError
from anonymizer.formats.mail.headers import decode_header

MAX_HEADER_BYTES = 1 << 20
_LONGEST_DESCRIPTION = 16_000  # The standard parser is slower than linear in it.
HEADER = re.compile(rb"([!-9;-~]++)[ \t]*+:([^\n]*+(?:\n[ \t][^\n]*+)*+)\n?")
_LATER_DESCRIPTION = re.compile(rb"(?:[^\r\n][^\n]*+\n)*?[ \t]*content-", re.IGNORECASE)
STRUCTURE = ("content-type", "content-disposition", "content-transfer-encoding")


@dataclass(repr=False)
class Part:
    """Changing its type, encoding or parameters changes the three headers that describe its body."""

    headers: list[re.Match[bytes]]
    separator: bytes
    body: bytes
    described: email.message.Message

    def __post_init__(self) -> None:
        self.type = _bare(self.described.get_content_type())
        self.encoding = _bare(str(self.described.get("content-transfer-encoding", "")))
        self.parameters = self._parameters("content-type")
        self.disposition: str | None = _bare(self.described.get_content_disposition() or "")
        self.disposition_parameters = self._parameters("content-disposition")
        self.rewritten: set[str] = set()  # Headers to write anew even if their meaning stays.
        self._as_read = self._structure()

    def _parameters(self, header: str) -> dict[str, str]:
        given = (self.described.get_params(header=header) or [])[1:]
        return {key: email.utils.collapse_rfc2231_value(value) for key, value in given if key}

    def _structure(self) -> dict[str, str]:
        return {
            "Content-Type": _with_parameters(self.type, self.parameters),
            "Content-Disposition": _with_parameters(self.disposition or "", self.disposition_parameters),
            "Content-Transfer-Encoding": self.encoding,
        }

    def changes(self) -> dict[str, str]:
        return {
            name: value
            for name, value in self._structure().items()
            if value != self._as_read[name] or name in self.rewritten
        }


def _bare(value: str) -> str:
    return value.partition("(")[0].strip(' "').lower()


def _with_parameters(value: str, parameters: dict[str, str]) -> str:
    written = (
        f'{key}="{email.utils.quote(text)}"'
        if text.isascii() and text.isprintable()
        else f"{key}*={email.utils.encode_rfc2231(text, 'utf-8')}"
        for key, text in parameters.items()
    )
    return "; ".join([value, *written]) if value else ""


def split_part(data: bytes, default_type: str = "text/plain") -> Part:
    headers, position = [], 0
    described = email.message.Message()
    described.set_default_type(default_type)
    while header := HEADER.match(data, position):
        headers.append(header)
        if (position := header.end()) > MAX_HEADER_BYTES:
            raise InputError(
                f"headers are larger than the limit of {MAX_HEADER_BYTES >> 20} MB; leave it out"
            )
        if (name := header[1].decode().lower()) in STRUCTURE:
            if name in described or len(header[2]) > _LONGEST_DESCRIPTION:
                raise InputError("a part's content type is repeated or overlong; export the message again")
            described[name] = decode_header(header[2])
    blank = re.compile(rb"\r?\n|\Z").match(data, position)
    if not blank and (
        HEADER.match(data, data.find(b"\n", position) + 1 or len(data))
        or (described and _LATER_DESCRIPTION.match(data, position))
    ):
        # Whatever follows could declare an encoding, so it cannot be taken for the body.
        raise InputError("a line among the headers is not a header; mend it, or export the message again")
    separator = blank[0] if blank else b""
    return Part(headers, separator, data[position + len(separator) :], described)
