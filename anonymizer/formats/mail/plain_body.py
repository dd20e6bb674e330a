"""A plain-text body. A bounce or a pasted original quotes another message there, encodings and all."""

import base64
import binascii
import re

from anonymizer.core.encoding import decode
from anonymizer.core.errors import InputError
from anonymizer.formats.common.runs import Draft, Run, gap
from anonymizer.formats.mail.headers import ENCODED_WORDS, decode_words
from anonymizer.formats.markup.values import Values, encoded_file

_LINE = r"(?:[> \t]*+(?![A-Z]?[a-z]+\r?$)[A-Za-z0-9+/]{%d,}+={0,2}(?:\r?\n|\Z))"
# Full lines and a last one, or a single line. A word such as "Thanks" below them is none of theirs.
_BASE64_LINES = re.compile(rf"^(?=([> \t]*+))(?:{_LINE % 60}++{_LINE % 1}?|{_LINE % 16})", re.MULTILINE)
_QUOTES_PRINTABLE = re.compile(r"content-transfer-encoding:\s*+quoted-printable", re.IGNORECASE)
_QUOTATION = r"(?P<quotation>\r?\n>[> ]*+)"
_FLOWED_BREAK = r" \r?\n>*+ ?"
# Only what an encoder escapes, since the same body may hold "zip=60201".
_PRINTABLE = r"=\r?\n(?:>[> ]*+)?|(?P<escaped>(?:=[C-F][0-9A-F](?:=[89AB][0-9A-F])*+)++|=3D|=20(?=\r?\n))"


def read_plain_body(values: Values, draft: Draft, *, joined: bool) -> None:
    """`joined` says that the text is flowed, with soft line breaks that may split a word."""
    text = draft.source
    marks = [f"(?P<words>{ENCODED_WORDS.pattern})", _QUOTATION]
    marks += [_FLOWED_BREAK] * joined + [_PRINTABLE] * bool(_QUOTES_PRINTABLE.search(text))
    pattern = re.compile("|".join(marks))
    runs: list[Run] = []
    position = 0
    for block in _BASE64_LINES.finditer(text):
        if _read_as_file(values, draft, block):
            runs += *_runs(text, position, block.start(), pattern), gap(block.start(), "\n")
            position = block.end()
    draft.add(runs + _runs(text, position, len(text), pattern), "body")


def _read_as_file(values: Values, draft: Draft, block: re.Match[str]) -> bool:
    encoded = re.sub(r"[>\s]", "", block[0])
    # A server cuts the message that it returns anywhere, and one letter alone is no byte.
    data = encoded_file(encoded[:-1] if len(encoded) % 4 == 1 else encoded)
    if data is None:
        return False
    if (scanned := values.read_file("encoded data", data)) != data:
        line_end = "\r\n" if "\r" in block[0] else "\n"
        lines = base64.encodebytes(scanned or b"").decode().split()
        draft.replace(*block.span(), "".join(block[1] + line + line_end for line in lines))
    return True


def _runs(text: str, start: int, end: int, pattern: re.Pattern[str]) -> list[Run]:
    runs: list[Run] = []
    for mark in pattern.finditer(text, start, end):
        runs += Run(start, mark.start(), text[start : mark.start()]), _run_of(mark)
        start = mark.end()
    return [*runs, Run(start, end, text[start:end])]


def _run_of(mark: re.Match[str]) -> Run:
    if mark.lastgroup == "escaped":
        data = binascii.a2b_qp(mark[0]).replace(b"\0", b" ")
        return Run(*mark.span(), decode(b" " + data)[0][1:], whole=True)
    if mark.lastgroup == "words":
        try:
            return Run(*mark.span(), decode_words(mark[0]), whole=True)
        except InputError:
            if "?b?" not in mark[0].lower():
                return Run(*mark.span(), mark[0])
            raise InputError("quotes a header in an encoding that cannot be read; remove that line") from None
    return Run(*mark.span(), mark[0].replace(">", " ") if mark.lastgroup else "", None)
