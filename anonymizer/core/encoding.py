"""Reads text in the encoding it came in, and writes it back in the same one."""

import codecs
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from anonymizer.core.errors import AnonymizerError, InputError

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
]
_READ_SIZE = 1 << 16
# The first line with a byte outside ASCII settles the encoding, or this much of that line.
_EVIDENCE = 4096
_HIGH_BYTE = re.compile(rb"[\x80-\xff]")
_CONTROL = re.compile(r"[\x00\x02\x03\x05\x06\x10-\x19]")
# Signs, in text read as Windows-1252, that it is partly UTF-8 or in another script's code page.
_MISREAD = re.compile(r"[ÂÃ][\xa0-\xbf]|â€|[À-ÿ]{5}|(?:[‚ƒ„ˆ‰Š‹Œ][^ ]){3}")
_LINE_FEED = re.compile(r"(\n)")
# A carriage return that ends a chunk waits, since its line feed may begin the next.
_ANY_ENDING = re.compile(r"(\r?\n|\r(?!\Z))")
_REMEDY = "save it as UTF-8"


class TextReader:
    """Decodes UTF-8, UTF-16, UTF-32 and Windows-1252 from a stream, leaving line ends as they are."""

    def __init__(self, source: IO[bytes]) -> None:
        self._source = source
        self._read = getattr(source, "read1", source.read)
        self.mark = b""
        self.encoding: str | None = None  # None while everything read has been ASCII.
        self._line = 1

    def chunks(self) -> Iterator[str]:
        """Yield text as soon as it arrives."""
        data = self._start()
        while data and self.encoding is None:
            high = _HIGH_BYTE.search(data)
            if high is None:
                yield self._checked(data.decode("ascii"))
                data = self._read(_READ_SIZE)
            else:
                data = self._settle(data, high.start())
        decoder = codecs.getincrementaldecoder(self.encoding or "ascii")()
        tail = ""
        while True:
            try:
                text = decoder.decode(data, final=not data)
            except UnicodeDecodeError as error:
                line = self._line + error.object[: error.start].count(b"\n")
                raise InputError(
                    f"line {line}: bytes that are not valid {self.encoding}; {_REMEDY}"
                ) from None
            if self.encoding == "cp1252" and _MISREAD.search(tail + text):
                raise InputError(f"its encoding is mixed, or is neither UTF-8 nor Windows-1252; {_REMEDY}")
            tail = (tail + text)[-5:]
            if text:
                yield self._checked(text)
            if not data:
                return
            data = self._read(_READ_SIZE)

    def lines(self, limit: int, *, any_ending: bool = False) -> Iterator[str]:
        """Yield lines with their ends. One of more than `limit` characters is an error.

        With `any_ending`, a carriage return alone ends a line too.
        """
        pending: list[str] = []
        length = 0
        for chunk in self.chunks():
            if any_ending and length and pending[-1].endswith("\r"):
                chunk = "\r" + chunk
                pending[-1] = pending[-1][:-1]
            *whole, rest = (_ANY_ENDING if any_ending else _LINE_FEED).split(chunk)
            for part, ending in zip(whole[::2], whole[1::2], strict=True):
                yield "".join([*pending, part, ending])
                pending, length = [], 0
            pending.append(rest)
            length += len(rest)
            if length > limit:
                raise InputError(
                    f"line {self._line}: longer than the limit of {limit:,} characters; split it"
                )
        if length:
            yield "".join(pending)

    def _start(self) -> bytes:
        data = b""
        while len(data) < 4 and not data.endswith(b"\n") and (more := self._read(_READ_SIZE)):
            data += more
        for mark, encoding in _MARKS:
            if data.startswith(mark):
                self.mark, self.encoding = mark, encoding
                return data[len(mark) :] or self._read(_READ_SIZE)
        if re.match(rb"(?:[\t\n\r -\xff]\0){2}", data):
            self.encoding = "utf-16-le"
        elif re.match(rb"(?:\0[\t\n\r -\xff]){2}", data):
            self.encoding = "utf-16-be"
        return data

    def _settle(self, data: bytes, first_high: int) -> bytes:
        while (
            len(data) < first_high + _EVIDENCE
            and b"\n" not in data[first_high:]
            and (more := self._read(_READ_SIZE))
        ):
            data += more
        evidence = data[first_high : first_high + _EVIDENCE].partition(b"\n")
        try:
            codecs.getincrementaldecoder("utf-8")().decode(evidence[0], final=len(evidence[0]) < _EVIDENCE)
            self.encoding = "utf-8"
        except UnicodeDecodeError:
            self.encoding = "cp1252"
            self._checked(data.decode("latin-1"), count=False)
        return data

    def _checked(self, text: str, count: bool = True) -> str:
        if "\0" in text or len(_CONTROL.findall(text)) > 4 + len(text) // 100:
            raise InputError("holds binary data, not text; convert it, or leave it out")
        self._line += text.count("\n") if count else 0
        return text


class TextWriter:
    """Writes in a reader's encoding, with its byte order mark."""

    def __init__(self, sink: IO[bytes], reader: TextReader) -> None:
        self._sink, self._reader = sink, reader
        self._started = False

    def write(self, text: str) -> None:
        if not self._started:
            self._sink.write(self._reader.mark)
            self._started = True
        if self._reader.encoding is None and not text.isascii():
            # A replacement came before any evidence. The rest of the input must now agree with this choice.
            self._reader.encoding = "utf-8"
        encoding = self._reader.encoding or "ascii"
        try:
            self._sink.write(text.encode(encoding))
        except UnicodeEncodeError:
            # One character for one, so that reported positions hold.
            plain = (c if c.encode(encoding, "ignore") else unicodedata.normalize("NFD", c)[0] for c in text)
            self._sink.write("".join(plain).encode(encoding, "replace"))

    def flush(self) -> None:
        self.write("")
        self._sink.flush()


def read_settings_file(path: Path, option: str) -> str:
    """The text of a policy, list or roster. Errors name the option, since a path can hold a name."""
    try:
        with path.open("rb") as file:
            return "".join(TextReader(file).chunks())
    except OSError as error:
        raise AnonymizerError(f"{option}: {error.strerror}; check the path") from None
    except InputError as error:
        raise AnonymizerError(f"{option}: {error}") from None
