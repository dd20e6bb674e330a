"""SQL's tokens, from a stream. Lexers such as sqlglot's want a whole text, and a dump can outgrow memory."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from anonymizer.core.errors import InputError

MAX_TOKEN = 50_000_000
_MARGIN = 200  # What must be seen past a token to know that it is whole.
_MYSQL = re.compile(
    r"MySQL|MariaDB|/\*M?!\d|\b(?:ENGINE ?=|AUTO_INCREMENT\b)|(?i:INTO|TABLE|EXISTS) `|\w\\'[A-Za-z]"
)
_STANDARD = re.compile(
    r"\bPRAGMA\b|PostgreSQL database dump|standard_conforming_strings = on|\bBEGIN TRANSACTION"
)
_ESCAPED = r"'(?:[^'\\]++|\\.|'')*+'"


def _pattern(string: str, comment: str, quoted: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?P<space>\s++)|(?P<comment>{comment}[^\r\n]*+|/\*(?!M?!).*?\*/)|(?P<string>[Ee]{_ESCAPED}|[NnXxBb]?{string})"
        r"|(?P<number>0x[\da-fA-F]++|-?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?(?!\w))|(?P<word>\w[\w$]*+)"
        rf"|(?P<quoted>{quoted}|`[^`\n]*+`|\[[A-Za-z][\w ]*+\])|(?P<body>(?P<tag>\$(?:[A-Za-z_]\w*+)?\$).*?(?P=tag))"
        r"""|(?P<unclosed>['"]|/\*(?!M?!)|\$(?:[A-Za-z_]\w*+)?\$)|(?P<mark>.)""",
        re.DOTALL,
    )


_PATTERNS = {
    False: _pattern(r"'(?:[^']++|'')*+'", "--", r'"(?:[^"]++|"")*+"'),
    # $$ is a usual delimiter of MySQL, where it opens no string.
    True: re.compile(
        _pattern(_ESCAPED, "(?:--|#)", r'"(?:[^"\\]++|\\.|"")*+"').pattern.replace(r"\$(?:", r"(?!)(?:"),
        re.DOTALL,
    ),
}
_LINE = re.compile(r"(?P<line>[^\n]*+\n?)")


class Token(NamedTuple):
    kind: str
    text: str

    def __repr__(self) -> str:
        return f"Token({self.kind})"


def is_mysql(start: str) -> bool:
    """There a backslash in a string begins an escape."""
    return bool(_MYSQL.search(start)) and not _STANDARD.search(start)


class Scanner:
    def __init__(self, chunks: Iterable[str], *, mysql: bool) -> None:
        self._chunks, self._pattern = iter(chunks), _PATTERNS[mysql]
        self._text, self._position, self._has_ended = "", 0, False

    def token(self) -> Token | None:
        return self._next(self._pattern)

    def line(self) -> str:
        """The rest of the line, with its end."""
        token = self._next(_LINE)
        return token.text if token else ""

    def ahead(self) -> str:
        """A little of what comes next."""
        while len(self._text) - self._position < _MARGIN and self._more():
            pass
        return self._text[self._position : self._position + _MARGIN]

    def put_back(self, text: str) -> None:
        if self._text.endswith(text, 0, self._position):
            self._position -= len(text)
        else:
            self._text, self._position = text + self._text[self._position :], 0

    def _next(self, pattern: re.Pattern[str]) -> Token | None:
        while True:
            found = pattern.match(self._text, self._position)
            is_whole = found and found.lastgroup != "unclosed" and found.end() + _MARGIN < len(self._text)
            if is_whole or not self._more():
                break
        if not found or not found[0]:
            return None
        self._position = found.end()
        return Token(str(found.lastgroup), found[0])

    def _more(self) -> bool:
        """At least doubles what is pending, so that reading it again costs linear time in all."""
        if self._has_ended:
            return False
        parts, added = [self._text[self._position :]], 0
        if len(parts[0]) > MAX_TOKEN:
            raise InputError(
                f"a value or comment is not closed within {MAX_TOKEN:,} characters; mend or split it"
            )
        for chunk in self._chunks:
            parts.append(chunk)
            if (added := added + len(chunk)) > len(parts[0]):
                break
        self._has_ended = not added
        if added:
            self._text, self._position = "".join(parts), 0
        return bool(added)
