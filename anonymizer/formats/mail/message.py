"""One message with its parts. Reading gives a function that writes it once the segments are handled."""

import contextlib
import re
from collections.abc import Callable

from anonymizer.core.documents import Handled
from anonymizer.core.encoding import decode
from anonymizer.core.errors import DetectorError, InputError
from anonymizer.formats.common.runs import Draft
from anonymizer.formats.mail.headers import NewValue, decode_header, decode_words, folded, read_header
from anonymizer.formats.mail.part import STRUCTURE, Part, split_part
from anonymizer.formats.mail.plain_body import read_plain_body
from anonymizer.formats.mail.transfer import decode_body, encode_body, fitting_encoding
from anonymizer.formats.markup.html_file import declared_charset
from anonymizer.formats.markup.html_reader import read_html
from anonymizer.formats.markup.values import Values, extension_for

MAX_DEPTH = 32
MAX_PARTS = 5_000
MAX_TEXT_BYTES = 8 << 20  # A message is one document, which takes up to 150 times the size of its text.
REMOVED_NOTICE = b"[An attachment that could not be scanned was removed.]"

Writer = Callable[[Handled], bytes]
_KEPT_PARAMETERS = {"charset", "format", "delsp", "method", "type", "report-type", "reply-type"}
_ENCRYPTED = {"multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"}
_HEADER_BLOCKS = {"message/delivery-status", "message/disposition-notification", "text/rfc822-headers"}
_ARMOURED = re.compile(r"^[> ]*-----BEGIN PGP MESSAGE|^begin [0-7]{3} .+\r?\nM[ -`]{60}", re.MULTILINE)
_ENCODED = re.compile(rb"[A-Za-z0-9+/]{60,}+")
_OWN_BOUNDARY = re.compile(r"=_part_\d+_*")


def _marks(body: bytes, boundary: str) -> list[re.Match[bytes]]:
    """The lines that part a body, up to the closing one if there is any."""
    pattern = rb"(?:\A|\r?\n)--" + re.escape(boundary.encode()) + rb"(--)?[ \t]*(?=\r?\n|\Z)"
    marks = list(re.finditer(pattern, body)) if boundary else []
    return marks[: next((count for count, mark in enumerate(marks, 1) if mark[1]), None)]


class MessageReader:
    def __init__(self, values: Values, line_end: bytes) -> None:
        self._values, self._members, self._line_end = values, values.members, line_end
        self._decoding = values.job.decoding
        self._parts, self._text_bytes, self._is_past_limits = 0, 0, False

    def read(self, data: bytes, depth: int = 0, default_type: str = "text/plain") -> Writer:
        self._parts += 1
        self._is_past_limits = depth > MAX_DEPTH or self._parts > MAX_PARTS
        if self._is_past_limits:
            raise InputError(f"has parts past the limit of {MAX_PARTS:,}, or of {MAX_DEPTH} deep; split it")
        part = split_part(data, default_type)
        if part.type in _ENCRYPTED:
            raise InputError(
                "is encrypted or sealed; open it in your mail program and export it as plain mail"
            )
        write_headers = self._headers(part)
        write_body = self._body(part, depth)

        def write(handled: Handled) -> bytes:
            body = write_body(handled)  # First, since it may change the headers.
            return (
                write_headers(handled)
                + (part.separator or (self._line_end if part.changes() else b""))
                + body
            )

        return write

    def _headers(self, part: Part, *, structure: bool = True) -> Writer:
        entries: list[tuple[re.Match[bytes], str, NewValue | None]] = []
        for header in part.headers:
            name = header[1].decode()
            if structure and name.lower() in STRUCTURE:
                if b"(" in header[2]:
                    # Comments in these headers are dropped, by writing them anew.
                    self._values.flag(
                        " ".join(re.findall(r"\(([^()]*)", decode_header(header[2], self._decoding))), name
                    )
                    part.rewritten.add(name.title())
                entries.append((header, name, None))
            elif new_value := read_header(self._values, name, decode_header(header[2], self._decoding)):
                entries.append((header, name, new_value))
            elif self._members.rewrite:
                self._values.job.count("signature and tracking headers removed")

        def write(handled: Handled) -> bytes:
            lines, changes, line_end = [], part.changes(), self._line_end.decode()
            for header, name, new_value in entries:
                value = new_value(handled) if new_value else changes.pop(name.title(), None)
                lines.append(
                    header[0] if value is None else folded(name, value, line_end) * bool(value or new_value)
                )
            return b"".join(
                lines + [folded(name, value, line_end) for name, value in changes.items() if value]
            )

        return write

    def _body(self, part: Part, depth: int) -> Writer:
        name = decode_words(part.disposition_parameters.get("filename") or part.parameters.get("name") or "")
        boundary = part.parameters.get("boundary", "").rstrip()
        self._clean_parameters(part, name)
        if part.type.startswith("multipart/"):
            if marks := _marks(part.body, boundary):
                return self._multipart(part, marks, depth)
            part.type = "text/plain"  # As mail programs show a body in which no part begins.
        try:
            data = decode_body(part.body, part.encoding)
        except InputError as error:
            if not depth:
                raise
            self._members.drop(str(error))
            return self._removed(part)
        if part.type in ("message/rfc822", "message/global"):
            return self._enclosed(part, name, data, depth)
        if part.type in _HEADER_BLOCKS:
            self._name(part, name)
            return self._encoded(part, data, self._header_blocks(data))
        if part.type in ("text/plain", "text/html") and not name and part.disposition != "attachment":
            return self._encoded(part, data, self._text(part, data))
        return self._attachment(part, name, data)

    def _enclosed(self, part: Part, name: str, data: bytes, depth: int) -> Writer:
        """A bounce often returns the original cut short, which does not spoil the message around it."""
        segments_before = len(self._values.segments)
        try:
            write = self.read(data, depth + 1)
        except InputError as error:
            if self._is_past_limits or isinstance(error, DetectorError):
                raise
            if self._members.rewrite:
                del self._values.segments[segments_before:]
            self._members.drop(f"an enclosed message: {error}")
            return self._removed(part)
        self._name(part, name)
        return self._encoded(part, data, write)

    def _removed(self, part: Part) -> Writer:
        part.type, part.parameters, part.encoding, part.disposition = "text/plain", {}, "7bit", None
        return lambda _: REMOVED_NOTICE + self._line_end

    def _clean_parameters(self, part: Part, name: str) -> None:
        """Beside names they hold dates, sizes and ids, none of which is needed to read the part."""
        for parameters in (part.parameters, part.disposition_parameters):
            for key, value in list(parameters.items()):
                if key not in _KEPT_PARAMETERS or not re.fullmatch(r"[\w./+-]*", value):
                    del parameters[key]
                    if decode_words(value) != name and not _OWN_BOUNDARY.fullmatch(value):
                        self._values.flag(value, "parameter")

    def _name(self, part: Part, name: str) -> None:
        if name:
            new_name = self._members.rename(re.split(r"[/\\]", name)[-1])
            if part.described.get_param("name") is not None or not part.disposition:
                part.parameters["name"] = new_name
            if part.disposition:
                part.disposition_parameters["filename"] = new_name

    def _multipart(self, part: Part, marks: list[re.Match[bytes]], depth: int) -> Writer:
        is_closed = bool(marks[-1][1])
        if not is_closed:
            self._values.job.warn(
                "a message lacks its closing boundary; if it was cut short, a name cut in half may be missed"
            )
        ends = [mark.start() for mark in marks[1:]] + [len(part.body)] * (not is_closed)
        default_type = "message/rfc822" if part.type == "multipart/digest" else "text/plain"
        # Boundaries often hold a host's name or the time of sending.
        own = f"=_part_{self._parts}_"
        preamble = self._loose_text(part.body[: marks[0].start()])
        children = [
            self.read(re.sub(rb"\A\r?\n", b"", part.body[mark.end() : end]), depth + 1, default_type)
            for mark, end in zip(marks, ends, strict=False)
        ]
        epilogue = self._loose_text(part.body[marks[-1].end() :] if is_closed else self._line_end)

        def write(handled: Handled) -> bytes:
            before, written, after = (
                preamble(handled),
                [child(handled) for child in children],
                epilogue(handled),
            )
            taken = re.findall(re.escape(own.encode()) + rb"_*", b"\n".join([before, *written, after]))
            part.parameters["boundary"] = max(taken, key=len).decode() + "_" if taken else own
            end = self._line_end
            mark = b"--" + part.parameters["boundary"].encode()
            return b"".join(
                [before and before + end, *(mark + end + w + end for w in written), mark, b"--", after]
            )

        return write

    def _loose_text(self, data: bytes) -> Writer:
        text, encoding = self._decoded(data, None)
        draft = Draft(text, self._values.segments)
        if not re.fullmatch(r"\s*This is a multi-?part message in MIME format\.\s*", text):
            # Where a boundary is wrong, whole parts lie here, still in their transfer encoding.
            read_plain_body(self._values, draft, joined=False)
        return lambda handled: draft.output(handled).encode(encoding, "replace")

    def _header_blocks(self, data: bytes) -> Writer:
        writers: list[Writer] = []
        for block in re.split(rb"(?<=\n\n)|(?<=\n\r\n)", data):
            part = split_part(block)
            writers += self._headers(part, structure=False), self._loose_text(part.separator + part.body)
        return lambda handled: b"".join(write(handled) for write in writers)

    def _text(self, part: Part, data: bytes) -> Writer:
        is_html = part.type == "text/html"
        charset = part.parameters.get("charset") or (declared_charset(data) if is_html else None)
        text, encoding = self._decoded(data, charset)
        if _ARMOURED.search(text):
            raise InputError(
                "holds an encrypted or uuencoded block; decode it, and attach the result instead"
            )
        draft = Draft(text, self._values.segments)
        if is_html:
            with self._values.nested():
                read_html(self._values, draft, "html")
        elif data.strip() != REMOVED_NOTICE:
            read_plain_body(self._values, draft, joined=part.parameters.get("delsp", "").lower() == "yes")

        def write(handled: Handled) -> bytes:
            if (output := draft.output(handled)) == text:
                return data
            try:
                return output.encode(encoding, "xmlcharrefreplace" if is_html else "strict")
            except UnicodeEncodeError:
                part.parameters["charset"] = "utf-8"
                return output.encode(errors="replace")

        return write

    def _decoded(self, data: bytes, charset: str | None) -> tuple[str, str]:
        """A gateway or a list's footer can leave a few bytes of another character set in a part."""
        self._text_bytes += len(data) - sum(map(len, _ENCODED.findall(data)))
        if self._text_bytes > MAX_TEXT_BYTES:
            self._is_past_limits = True
            raise InputError(
                f"has more text than the limit of {MAX_TEXT_BYTES >> 20} MB; attach it as a file"
            )
        with contextlib.suppress(InputError):
            return decode(data, self._decoding, charset)
        decoded = decode(data, self._decoding, charset, strays=3 + len(data) // 100)
        self._values.job.warn("a part holds a few bytes that do not fit its character set; see --encoding")
        return decoded

    def _attachment(self, part: Part, name: str, data: bytes) -> Writer:
        scanned = None
        if part.type.endswith("-signature"):
            self._members.drop("a signature, which cannot be scanned")
        else:
            known_as = name if "." in name else (name or "attachment") + extension_for(part.type)
            scanned = self._values.read_file(known_as, self._as_utf8(part, data))
        if scanned is None:
            return self._removed(part)
        self._name(part, name)
        return self._encoded(part, data, lambda _: scanned)

    def _as_utf8(self, part: Part, data: bytes) -> bytes:
        """An attachment's own format never sees the character set that the message declares for it."""
        charset = part.parameters.get("charset", "")
        is_html, is_xml = part.type == "text/html", part.type.endswith("xml")
        if charset and (not declared_charset(data) if is_xml else part.type.startswith("text/")):
            with contextlib.suppress(InputError):
                text, encoding = decode(data, self._decoding, charset)
                is_settled = self._decoding.given or text.startswith("\ufeff")
                if encoding not in ("ascii", "utf-8") and not is_settled:
                    part.parameters["charset"] = "utf-8"
                    # The mark overrules whatever the page itself declares.
                    return text.encode("utf-8-sig" if is_html else "utf-8", "replace")
        return data

    def _encoded(self, part: Part, data: bytes, write: Writer) -> Writer:
        def encode(handled: Handled) -> bytes:
            if (output := write(handled)) == data:
                return part.body
            if not part.type.startswith("message/"):
                part.encoding = fitting_encoding(output, part.encoding)
            return encode_body(output, part.encoding, self._line_end, is_text=part.type.startswith("text/"))

        return encode
