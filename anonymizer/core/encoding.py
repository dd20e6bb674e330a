"""The one decoder. Text is read in the encoding it came in, and written back in the same one."""

import codecs
import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from anonymizer.core.errors import AnonymizerError, InputError

MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
UNICODE = ("utf-8", "utf-16-le", "utf-16-be")
# Offered every encoding that it knows, chardet misreads one Windows-1252 document in forty.
CODE_PAGES = ("cp1252", "cp1250", "iso8859-2", "cp1251", "cp1254", "cp932")
# Programs declare Latin-1 by default, and mean any of these.
_WESTERN = ("utf-8", "cp1252", "iso8859-1")
_SAYS_NOTHING = {"", "ascii", "us-ascii", "unknown-8bit", "x-unknown", "default", "unicode"}
# Labels that stand for another codec than Python's of that name, such as a wider set or one without a mark.
_ALIASES = {"gb2312": "gb18030", "gbk": "gb18030", "euc_kr": "cp949", "shift_jis": "cp932"}
_ALIASES |= {"windows-31j": "cp932", "utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}
_READ_SIZE, _EVIDENCE, _WIDE_EVIDENCE = 1 << 16, 1 << 20, 4096
_TELLING_LINE = re.compile(rb"[^\n\x80-\xff]{0,200}+(?:[\x80-\xff][^\n\x80-\xff]{0,200}+)++")
_HIGH_BYTE = re.compile(rb"[\x80-\xff]")
# chardet would read letters as ISO-8859-2's control codes, and padded words as Chinese in UTF-16.
_RULED_OUT_BY = {"iso8859-2": re.compile(rb"[\x80-\x9f]")} | dict.fromkeys(
    UNICODE[1:], re.compile(rb"[a-z]{4}|\0\0\0")
)
# Words and quotes in UTF-8, which no code page of single bytes spells so.
_UTF8_IN_WORD = re.compile(
    rb"[a-z][\xc2-\xc5][\x80-\xbf]|[\xc3\xc5][\x80-\xbf][a-z]|(?<![A-Z\x80-\xff])\xc3[\x80-\xbf](?![\x80-\xff])"
    rb"|\xe2\x80[\x90-\xa6]|(?:[\xce-\xd9][\x80-\xbf]){3}|(?:[\xe3-\xed][\x80-\xbf]{2}){2}"
)
_STRAY = re.compile("[\udc80-\udcff]")
_STRAYS_READ_AS = {
    0xDC00 + byte: chr(byte) if 0xC0 <= byte < 0xFE else "\u2060" for byte in range(0x80, 0x100)
}
_NOT_TEXT = re.compile(rb"[\x01-\x08\x0e-\x19]")
_CONTROL = re.compile(r"[\x02\x03\x05\x06\x10-\x19]")
_LINE_FEED = re.compile(r"(\n)")
# A carriage return that ends a chunk waits, since its line feed may begin the next.
_ANY_ENDING = re.compile(r"(\r?\n|\r(?!\Z))")
_REMEDY = "name its encoding with --encoding, or save it as UTF-8"
_BINARY = "holds binary data, not text; convert it, or leave it out"
_NULS = "holds binary data or text padded with NUL bytes; strip the NULs, or if it is UTF-16 say so with --encoding"


class Decoding(NamedTuple):
    """What a run tells the decoder. `inferred` hears of each guess that is not UTF-8."""

    given: str | None = None
    by_line: bool = False  # True where no read may wait for a later line.
    inferred: Callable[[str], None] = lambda name: None
    candidates: tuple[str, ...] = (*UNICODE, *CODE_PAGES)


class Encoding(NamedTuple):
    name: str
    mark: bytes = b""
    is_inferred: bool = False


UNTOLD = Decoding()


def codec_name(label: str) -> str | None:
    """Python knows "windows-874" as "cp874", "x-sjis" as "sjis" and "iso-8859-8-i" as "iso-8859-8"."""
    label = re.sub(r"\A(?:x-)+|-[ie]\Z", "", label.strip().lower())
    label = re.sub(r"\A(?:windows|win|dos|cp)-(?=\d+\Z)", "cp", label)
    try:
        name = codecs.lookup(_ALIASES.get(label, label)).name
        "".encode(name)  # Refuses codecs such as base64.
    except (LookupError, ValueError):
        return None
    return None if re.search("escape|idna|punycode", name) else _ALIASES.get(name, name)


def choose_encoding(data: bytes, decoding: Decoding = UNTOLD, declared: str | None = None) -> Encoding | None:
    """`--encoding`, else the mark or the declaration, else chardet. None for ASCII, which settles nothing."""
    mark = next((mark for mark in MARKS if data.startswith(mark)), b"")
    given = decoding.given and codec_name(decoding.given)
    if mark:
        if given and given[:6] != MARKS[mark][:6]:
            raise InputError(
                f"line 1: its byte order mark is that of {MARKS[mark]}; change or drop --encoding"
            )
        return Encoding(MARKS[mark], mark)
    if given:
        return Encoding(given)
    candidates = decoding.candidates
    if declared and declared.lower() not in _SAYS_NOTHING:
        if (name := codec_name(declared)) is None:
            raise InputError(f"declares a character set that is not known; {_REMEDY}")
        if name not in _WESTERN[1:]:
            return Encoding(name)
        candidates = _WESTERN
    if data.isascii() and b"\0" not in data:
        return None
    import chardet

    evidence = _evidence(data)
    possible = [
        name for name in candidates if not (name in _RULED_OUT_BY and _RULED_OUT_BY[name].search(evidence))
    ]
    found = chardet.detect(evidence, include_encodings=possible, prefer_superset=True)["encoding"]
    if found is None:
        raise InputError(_BINARY if _NOT_TEXT.search(data) else _NULS)
    encoding = Encoding(codecs.lookup(found).name, is_inferred=True)
    if encoding.name != "utf-8" and candidates is not _WESTERN and not _utf8_within(evidence, encoding):
        decoding.inferred(found)
    return encoding


def _evidence(data: bytes) -> bytes:
    """chardet weighs only the start of what it gets, so it gets the stretches that are not ASCII."""
    if b"\0" in data:
        return data
    stretches, position, size = [b""], 0, 0
    while size < _READ_SIZE and (high := _HIGH_BYTE.search(data, position)):
        start = max(position, high.start() - 200, data.rfind(b"\n", position, high.start()) + 1)
        stretch = _TELLING_LINE.match(data, start)
        assert stretch
        stretches.append(stretch[0])
        position, size = stretch.end(), size + len(stretch[0])
    # A line end would make an error of a character that the end of `data` cut in two.
    return b"\n".join(stretches) + (b"\n" if len(data) < _READ_SIZE else b"")


def decode(
    data: bytes, decoding: Decoding = UNTOLD, declared: str | None = None, *, strays: int = 0
) -> tuple[str, str]:
    """The text, with any byte order mark, and the encoding that gives those bytes back.

    Up to `strays` bytes that do not fit are read so that they split no word: as a letter, or as nothing visible.
    """
    encoding = choose_encoding(data.rstrip(b"\0") if data.endswith(bytes(4)) else data, decoding, declared)
    name = encoding.name if encoding else "ascii"
    if strays and _utf8_within(data, encoding):
        encoding, name = None, "utf-8"
    try:
        _refuse_mixture(data, encoding)
        text = data.decode(name, "surrogateescape" if strays else "strict")
        if strays and len(_STRAY.findall(text)) > strays:
            data.decode(name)
    except UnicodeDecodeError as error:
        raise _misfit(error, name, 1) from None
    if strays:
        text = text.translate(_STRAYS_READ_AS)
    if "\0" in text.rstrip("\0"):
        raise InputError(_NULS)
    return text, name


def ascii_start(data: bytes) -> str:
    """Enough of a file to tell its format. Without zero bytes and marks, ASCII is the same in any encoding."""
    return data[:4096].replace(b"\0", b"").decode("ascii", "ignore")


def _utf8_within(data: bytes, encoding: Encoding | None) -> re.Match[bytes] | None:
    is_code_page = encoding and encoding.is_inferred and encoding.name not in (*UNICODE, "cp932")
    return _UTF8_IN_WORD.search(data) if is_code_page and not data.isascii() else None


def _refuse_mixture(data: bytes, encoding: Encoding | None) -> None:
    """One stray byte makes UTF-8 pass for a code page, in which none of its accented names would be found."""
    if utf8 := _utf8_within(data, encoding):
        data.decode()  # Where a stray byte is at hand, its place says more.
        raise UnicodeDecodeError("", data, *utf8.span(), "")


def _misfit(error: UnicodeDecodeError, name: str, first_line: int) -> InputError:
    line = first_line + error.object[: error.start].decode(name, "replace").count("\n")
    name = "utf-8" if error.encoding == "utf-8" else name
    return InputError(f"line {line}: bytes that are not valid {name}; {_REMEDY}")


class TextReader:
    """Decodes a stream, leaving line ends as they are."""

    def __init__(self, source: IO[bytes], decoding: Decoding = UNTOLD, declared: str | None = None) -> None:
        self._source, self._decoding, self._declared = source, decoding, declared
        self._read = getattr(source, "read1", source.read)
        self._chosen: Encoding | None = None
        self._line = 1

    @property
    def encoding(self) -> str | None:
        """None while everything read has been ASCII."""
        return self._chosen.name if self._chosen else None

    @property
    def mark(self) -> bytes:
        return self._chosen.mark if self._chosen else b""

    def chunks(self) -> Iterator[str]:
        """Yield text as soon as it arrives."""
        data = self._settle(self._start())
        data = data[len(self.mark) :] or self._read(_READ_SIZE)
        while data and self._chosen is None:
            if data.isascii():
                yield self._checked(data.decode("ascii"))
                data = self._read(_READ_SIZE)
            else:
                data = self._settle(data, at_start=False)
        name = self.encoding or "ascii"
        decoder = codecs.getincrementaldecoder(name)()
        while True:
            try:
                _refuse_mixture(data, self._chosen)
                text = decoder.decode(data, final=not data)
            except UnicodeDecodeError as error:
                raise _misfit(error, name, self._line) from None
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

    def look_ahead(self) -> None:
        """Settle the encoding before the first accent has come. A pipe cannot be read ahead, and gets UTF-8."""
        if self._chosen is None and self._source.seekable():
            position = self._source.tell()
            while (data := self._read(_READ_SIZE)) and data.isascii():
                pass
            self._settle(data, at_start=False)
            self._source.seek(position)
        self._chosen = self._chosen or Encoding("utf-8")

    def _start(self) -> bytes:
        data = b""
        while len(data) < 4 and not data.endswith(b"\n") and (more := self._read(_READ_SIZE)):
            data += more
        return data

    def _settle(self, data: bytes, *, at_start: bool = True) -> bytes:
        """Choose the encoding, on more evidence where it must be inferred. Gives all that was read."""
        is_wide = b"\0" in data
        is_told = self._decoding.given or (at_start and data.startswith(tuple(MARKS)))
        if not is_told and (is_wide or not data.isascii()):
            parts, size = [data], len(data)
            while (
                size < (_WIDE_EVIDENCE if is_wide else _EVIDENCE)
                and not (self._decoding.by_line and not is_wide and parts[-1].endswith(b"\n"))
                and (more := self._read(_READ_SIZE))
            ):
                parts.append(more)
                size += len(more)
            data = b"".join(parts)
        # Further on, bytes that look like a mark are none.
        self._chosen = choose_encoding(data if at_start else b"\n" + data, self._decoding, self._declared)
        return data

    def _checked(self, text: str) -> str:
        if (nul := text.find("\0")) >= 0:
            line = self._line + text.count("\n", 0, nul)
            raise InputError(f"line {line}: {_NULS}" if line > 1 else _NULS)
        if len(_CONTROL.findall(text)) > 4 + len(text) // 100:
            raise InputError(_BINARY)
        self._line += text.count("\n")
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
            self._reader.look_ahead()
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
        raise AnonymizerError(f"{option}: {str(error).partition(';')[0]}; save it as UTF-8") from None
