"""Source code. The model reads strings and comments, and firm rules read the rest."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath
from typing import IO, Any

from anonymizer.core.streams import peek
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.runs import Run, gap, text_of
from anonymizer.formats.layers.pieces import Layer, Piece
from anonymizer.formats.machine.literals import string_runs
from anonymizer.formats.machine.reading import (
    Reading,
    Warn,
    as_name,
    needs_no_lexer,
    on_one_line,
    process_whole,
)
from anonymizer.formats.machine.values import details_of, program_words

# In these, a bare word is a value: a host, a path or a password.
_SHELLS = {"Bash", "PowerShell", "Batchfile", "Docker", "Makefile", "Nginx configuration file", "ApacheConf"}
# How many names in a row, with nothing else between them, cannot be code. C has its macros.
_NAMES_IN_PROSE = dict.fromkeys(("Python", "JavaScript", "JSX", "TypeScript", "TSX", "Go", "Java", "S"), 3)
_MOST_NAMES = 5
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
_ASSIGNED = re.compile(r"""([A-Za-z_][\w-]*+)["']?\]?[ \t]*(?:: ?\w+ ?=|=>|:=|<-|[:=])[ \t]*\Z""")
_COMMENT_MARKS = re.compile(
    r"^[ \t]*+(?:<!--|<#|/\*++|\*++(?!/)|//++!?|#++!?|--(?:\[\[)?|(?i:rem)\b|::|;++|%++)|\*/|-->|#>|\]\]|[\r\n]"
    r"|(?<![\w.])@(?:type|typedef|class|param|returns?|throws|template|private|public|internal|link|example)\b",
    re.MULTILINE,
)
_FOR_TOOLS = re.compile(
    r"\s*(?:-\*- )?(?:coding[:=]|(?:type|noqa|pylint|pragma|go|nolint):|(?:istanbul|c8) ignore|shellcheck |eslint"
    r"|prettier-|@ts-)"
)
_WORD = re.compile(r"(?<![\w@./-])[A-Za-z_]\w++(?![@/-])")
_NUMBER = re.compile(r"(?:0|[1-9]\d*)(?:\.\d+)?")
_NOT_CODE = "some lines are not valid in the file's language, so they were scanned as plain text"


@dataclass(slots=True)
class _Token:
    kind: str
    start: int
    end: int


@lru_cache(maxsize=256)
def lexer_for(language: str) -> Any:
    """By a language's name, or by a file's. None where Pygments knows neither."""
    from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
    from pygments.util import ClassNotFound

    for find, name in ((get_lexer_by_name, language), (get_lexer_for_filename, language)):
        try:
            return find(name)
        except ClassNotFound:
            continue
    return None


@lru_cache(maxsize=512)
def _kind(token_type: Any) -> str:
    name = str(token_type).removeprefix("Token.")
    return next((kind for prefix, kind in _KINDS if name.startswith(prefix)), "code")


def _tokens(text: str, lexer: Any) -> Iterator[_Token]:
    """The parts of one string come as one token. Positions are counted, since some lexers restart theirs."""
    last, position = _Token("code", 0, 0), 0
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
            last = _Token(kind, min(position, end), end)
        position += len(value)
    yield last
    if position < len(text):
        yield _Token("text", position, len(text))


def as_number(text: str) -> str:
    return text if not text or _NUMBER.fullmatch(text) else json.dumps(text)


def _as_shell_word(text: str) -> str:
    return re.sub(r"[^\w@%+=:,./\[\]-]", r"\\\g<0>", on_one_line(text))


def in_comment(text: str) -> str:
    return re.sub(r"\*(?=/|\Z)|\A/|\\\Z", "x", on_one_line(text))


class _Source:
    def __init__(self, text: str, lexer: Any) -> None:
        self._text, self._language = text, lexer.name
        self._is_shell = lexer.name in _SHELLS or "Session" in lexer.name
        self._tokens = list(_tokens(text, lexer))
        self._names = {text[token.start : token.end] for token in self._tokens if token.kind == "name"} | {
            lexer.name
        }
        self._reading = Reading(text, _as_shell_word if self._is_shell else as_name)
        self._comment: list[Run] = []
        self.has_prose = False

    def pieces(self) -> list[Piece]:
        text, reading = self._text, self._reading
        loose = set() if self._is_shell else self._loose()
        prose: list[Run] = []
        for index, token in enumerate(self._tokens):
            kind, start, end = token.kind, token.start, token.end
            if kind != "comment" and (
                kind != "code" or text[start:end].strip() or text.count("\n", start, end) > 1
            ):
                self._end_comment()
            if kind == "comment":
                self._comment += [*self._without(_COMMENT_MARKS, start, end), gap(end, "\n")]
            elif kind == "string":
                self._string(start, end)
            elif kind == "text" or index in loose:
                prose += [gap(start, "\n")] * bool(prose and prose[-1].end < start)
                prose.append(Run(start, end, text[start:end]))
            elif kind == "keyword" and not self._is_shell:
                reading.spell(start, end, lambda _, keyword=text[start:end]: keyword)  # type: ignore[misc]
            elif kind == "number" and not self._is_shell:
                reading.spell(start, end, as_number)
        self._end_comment()
        reading.add(prose)
        return reading.pieces(ruled=True) if self._is_shell else reading.pieces()

    def _loose(self) -> set[int]:
        """The tokens of lines that cannot be code: a row of names, or a sign that the lexer refuses beside names."""
        loose: set[int] = set()
        most, first, row, longest, has_error = (
            _NAMES_IN_PROSE.get(self._language, _MOST_NAMES),
            0,
            0,
            0,
            False,
        )
        for index, token in enumerate([*self._tokens, _Token("end", 0, 0)]):
            spelt = self._text[token.start : token.end]
            if token.kind == "name":
                row *= self._text[token.start - 1].isspace()
                row += spelt.isalpha() and (most < _MOST_NAMES or not spelt.isupper())
                longest = max(longest, row)
            elif token.kind == "end" or "\n" in spelt:
                if longest >= (2 if has_error else most):
                    loose.update(range(first, index + 1))
                first, row, longest, has_error = index + 1, 0, 0, False
            elif not spelt.isspace():
                row, has_error = 0, has_error or token.kind == "error"
        self.has_prose = bool(loose) and not self._language.endswith("SX")
        return loose

    def _without(self, marks: re.Pattern[str], start: int, end: int) -> list[Run]:
        """A comment without its marks, so that a sentence is read on over its lines."""
        runs, position, comment = [], start, self._text[start:end]
        for mark in marks.finditer(comment):
            runs.append(
                Run(position, start + mark.start(), self._text[position : start + mark.start()], in_comment)
            )
            position = start + mark.end()
            runs.append(Run(start + mark.start(), position, mark[0] * (mark[0] == "\n"), None))
        runs.append(Run(position, end, self._text[position:end], in_comment))
        return [run for run in runs if run.start < run.end]

    def _end_comment(self) -> None:
        runs, self._comment = self._comment, []
        if runs and any(map(str.isalnum, text := text_of(runs))):
            is_for_tools = bool(_FOR_TOOLS.match(text)) and len(text.split()) < 5
            self._reading.add(runs, {"hint": None, "ruled": is_for_tools, "code_names": self._named(text)})

    def _string(self, start: int, end: int) -> None:
        runs = string_runs(self._text, start, end, self._language)
        value = text_of(runs)
        if sum(map(str.isalnum, value[:1000])) > 1 or len(value) > 1000:
            assigned = _ASSIGNED.search(self._text[max(start - 60, 0) : start])
            details = details_of(value, assigned and assigned[1])
            self._reading.add(runs, details | {"code_names": self._named(value)})
        else:
            self._reading.skip(start, end, '""')

    def _named(self, text: str) -> frozenset[str]:
        """The words of a comment or string that are names in the code."""
        return program_words(text) | self._names.intersection(_WORD.findall(text))


def code_layer(lexer: Any, warn: Warn | None = None) -> Layer:
    def layer(text: str) -> list[Piece]:
        source = _Source(text, lexer)
        pieces = source.pieces()
        if warn and source.has_prose:
            warn(_NOT_CODE)
        return pieces

    return layer


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    if needs_no_lexer(sink, job):
        return job.hand_over("text", source, sink)
    head, source = peek(source)
    name = PurePath(job.name)
    program = re.match(rb"#! ?\S*/(?:env +(?:-S +)?)?([a-z]+)", head)
    lexer = lexer_for(f"file{name.suffix.lower()}" if name.suffix else name.name)
    if program and (not name.suffix or not lexer):
        lexer = lexer_for(program[1].decode().replace("node", "js").replace("dash", "sh"))
    if lexer is None or lexer.name == "Text only":
        job.warn("the name of the file does not tell its language, so it was scanned as plain text")
        process_whole(source, sink, job, lambda text: [])
    else:
        process_whole(source, sink, job, code_layer(lexer, job.warn))
