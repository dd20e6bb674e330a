"""SQL's strings: what they say, and how new text is spelt in them."""

import re

from anonymizer.formats.common.runs import Escape, Run, decoded_runs
from anonymizer.formats.machine.sql.tokens import Token

_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "0": " ", "b": " ", "f": " ", "v": " ", "Z": " "}
_MYSQL = re.compile(r"""\\.|''|\"\"""", re.DOTALL)
_POSTGRES = re.compile(r"\\(?:u[\da-fA-F]{4}|(?:[0-3][0-7]{2})(?:\\[23][0-7]{2})*|.)|''", re.DOTALL)
_STANDARD = re.compile("''")
# SQLite writes a line end as replace('a\nb', '\n', char(10)), or as unistr('a\u000ab').
_SQLITE = re.compile(r"''|\\(?:[nr\\]|01[25]|u[\da-fA-F]{4})")


def _unescaped(escape: str) -> str:
    if escape[0] != "\\":
        return escape[0]
    if len(escape) == 2:
        return _CONTROLS.get(escape[1], escape[1])
    if escape[1] == "u":
        return chr(int(escape[2:], 16)).encode("utf-8", "replace").decode()
    return bytes(int(digits, 8) for digits in escape.split("\\")[1:]).decode("utf-8", "replace")


def _doubled(text: str) -> str:
    return text.replace("'", "''")


def _backslashed(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t")


def _for_mysql(text: str) -> str:
    return re.sub("['\"]", r"\\\g<0>", _backslashed(text))


def _for_postgres(text: str) -> str:
    return _doubled(_backslashed(text))


def escape_for(token: Token, mysql: bool) -> Escape:
    if token.kind == "copied":
        return _backslashed
    if token.kind == "body":
        return str
    return _for_mysql if mysql else _for_postgres if token.text[0] in "Ee" else _doubled


def content_runs(text: str, start: int, token: Token, mysql: bool, *, in_call: bool = False) -> list[Run]:
    """The runs between the quotes of a token that stands at `start`."""
    escape, end = escape_for(token, mysql), start + len(token.text)
    if token.kind == "number":
        return [Run(start, end, token.text, escape)]
    if token.kind == "copied":
        return decoded_runs(
            text, start, end, re.compile(_POSTGRES.pattern[:-3], re.DOTALL), _unescaped, escape
        )
    if token.kind == "body":
        width = token.text.index("$", 1) + 1
        return [Run(start + width, end - width, token.text[width:-width], escape)]
    quote = token.text[-1]
    pattern = _MYSQL if mysql else _POSTGRES if token.text[0] in "Ee" else _SQLITE if in_call else _STANDARD

    def unescaped(found: str) -> str:
        return found if found[0] not in f"\\{quote}" else _unescaped(found)

    return decoded_runs(text, start + token.text.index(quote) + 1, end - 1, pattern, unescaped, escape)
