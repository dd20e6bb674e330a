"""Source code as strings, comments and the rest, by the lexers of Pygments."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

_KINDS = (
    ("Comment.Preproc", "code"),
    ("Comment.PreprocFile", "code"),
    ("Comment", "comment"),
    ("Literal.String.Char", "code"),
    ("Literal.String.Regex", "code"),
    ("Literal.String.Symbol", "code"),
    ("Literal.String", "string"),
    ("Literal.Number", "number"),
    ("Keyword", "keyword"),
    ("Operator.Word", "keyword"),
    ("Name", "name"),
    ("Other", "text"),
    ("Generic.Output", "text"),
    ("Generic.Traceback", "text"),
    ("Error", "error"),
)
# Extensions that several languages claim.
_LANGUAGES = {"file.pl": "perl", "file.pm": "perl", "file.r": "r", "file.h": "cpp"}
# Text and values that the lexers take for code. A group is named for the kind that it is.
_OVERLOOKED = {
    r"C|C\+\+|C#": r"""^[ \t]*+#[^"'\r\n]*+(?P<string>"(?:[^"\\\r\n]|\\.)*+")""",
    "JavaScript|JSX|TSX": r"(?<=[\w\"'}/]>)(?P<text>[^<>{}()=;\"`]{3,2000}+)(?=</|<(?:a|b|br|em|i|span|strong)[ />])",
    "Ruby": r"^__END__\r?\n(?P<text>(?s:.)+)",
    "SAS": r"(?i:\b(?:datalines|cards)4?;(?P<text>[^;]++)|\b(?:user|password|pwd?)=(?P<string>\w[^\s;)]*+))",
    "Docker": r"^ENV +\w+ +(?P<string>\w[^\s\"'\\]*+)",
    "Bash|Batchfile|PowerShell": r"\b(?:echo|Write-Host) +(?P<text>[^\W\d][\w .,:]{0,500}\w)(?![^\s;])",
}


@dataclass(slots=True)
class Token:
    kind: str
    start: int
    end: int


@lru_cache(maxsize=256)
def lexer_for(language: str) -> Any:
    """By a language's name, or by a file's. None where Pygments knows neither."""
    from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
    from pygments.util import ClassNotFound

    for find in (get_lexer_by_name, get_lexer_for_filename):
        try:
            return find(_LANGUAGES.get(language, language))
        except ClassNotFound:
            continue
    return None


@lru_cache(maxsize=512)
def _kind(token_type: Any) -> str:
    name = str(token_type).removeprefix("Token.")
    return next((kind for prefix, kind in _KINDS if name.startswith(prefix)), "code")


def _lexed(text: str, lexer: Any) -> Iterator[Token]:
    """The parts of one string come as one token. Positions are counted, since some lexers restart theirs."""
    last, position = Token("code", 0, 0), 0
    # Lexers expect Unix line ends. A space in front of one would undo a backslash, so it goes behind.
    lexed = re.sub(r"(?<!\\)\r\n", " \n", text).replace("\r\n", "\n ").replace("\r", "\n") + "\n"
    for _, token_type, value in lexer.get_tokens_unprocessed(lexed):
        if not value:
            continue
        if not lexed.startswith(value, position):
            break
        kind, end = _kind(token_type), min(position + len(value), len(text))
        if kind == last.kind and kind in ("string", "comment", "code", "text"):
            last.end = end
        else:
            yield last
            last = Token(kind, min(position, end), end)
        position += len(value)
    yield last
    if position < len(text):
        yield Token("text", position, len(text))


def _overlaid(tokens: Iterable[Token], spans: Iterable[Token]) -> Iterator[Token]:
    """A span takes the place of what it covers, unless it begins inside a string or comment."""
    pending, position = deque(spans), 0
    for token in tokens:
        position = max(position, token.start)
        while pending and pending[0].start < token.end:
            span = pending.popleft()
            if token.kind not in ("string", "comment") or span.kind == "interpreter":
                if position < span.start:
                    yield Token(token.kind, position, span.start)
                yield span
                position = span.end
        if position < token.end:
            yield token if position == token.start else Token(token.kind, position, token.end)


def tokens_of(text: str, lexer: Any) -> list[Token]:
    patterns = (pattern for names, pattern in _OVERLOOKED.items() if re.fullmatch(names, lexer.name))
    pattern = re.compile("|".join([r"\A(?P<interpreter>#! ?/[^\r\n]*)", *patterns]), re.MULTILINE)
    spans = (Token(str(m.lastgroup), *m.span(str(m.lastgroup))) for m in pattern.finditer(text))
    return list(_overlaid(_lexed(text, lexer), spans))
