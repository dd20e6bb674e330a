"""Source code. The model reads strings and comments, and firm rules read the rest."""

import json
import re
from pathlib import PurePath
from typing import IO, Any

from anonymizer.core.streams import peek
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.runs import Run, gap, text_of
from anonymizer.formats.layers.pieces import Layer, Piece
from anonymizer.formats.machine.lexing import Token, lexer_for, tokens_of
from anonymizer.formats.machine.literals import string_runs
from anonymizer.formats.machine.reading import (
    Reading,
    Warn,
    as_name,
    needs_no_lexer,
    on_one_line,
    process_whole,
)
from anonymizer.formats.machine.values import AS_SYNTAX, details_of, program_words

# In these, a bare word is a value: a host, a path or a password.
_SHELLS = {"Bash", "PowerShell", "Batchfile", "Docker", "Makefile", "Nginx configuration file", "ApacheConf"}
# How many names in a row, with nothing else between them, cannot be code. C has its macros.
_NAMES_IN_PROSE = dict.fromkeys(("Python", "JavaScript", "JSX", "TypeScript", "TSX", "Go", "Java", "S"), 3)
_MOST_NAMES = 5
# What names a string: an assignment, a directive, a setter, or the first argument of a call that takes a key.
_ASSIGNED = re.compile(
    r"""(?:([A-Za-z_][\w-]*+)["']?\]?[ \t]*(?:: ?\w+ ?=|=>|:=|<-|[:=])|(?:define|ENV) +(\w+)|\b(?:set|with)_?(\w+)\("""
    r"""|\b(?:define|put|get|getenv|env|set|setdefault|[gs]etProperty)\( ?["']([\w.-]+)["'],)[ \t]*\Z"""
)
_COMMENT_MARKS = re.compile(
    r"^[ \t]*+(?:<!--|<#|/\*++|\*++(?!/)|//++!?|#++!?|--(?:\[\[)?|(?i:rem)\b|::|;++|%++)|\*/|-->|#>|\]\]|[\r\n]"
    r"|(?<![\w.])@(?:type|typedef|class|param|returns?|throws|template|private|public|internal|link|example"
    r"|overload|override|deprecated|since|see|brief|raise|yield|option|note|todo|version|file|code)(?![\w.-])"
    r"|@(?=author )",
    re.MULTILINE,
)
_FOR_TOOLS = re.compile(
    r"\s*(?:-\*- )?(?:coding[:=]|(?:type|noqa|pylint|pragma|go|nolint):|(?:istanbul|c8) ignore|shellcheck |eslint"
    r"|prettier-|@ts-)"
)
_IMPORTED = re.compile(r"\b(?:from|import|require)[ (]*\Z")
_MODULE = re.compile(r"[@a-z][\w./~-]*")
_WORD = re.compile(r"(?<![\w@./-])[A-Za-z_]\w++(?![@/-])")
_NUMBER = re.compile(r"(?:0|[1-9]\d*)(?:\.\d+)?")
_NOT_CODE = "some lines are not valid in the file's language, so they were scanned as plain text"


def as_number(text: str) -> str:
    return text if not text or _NUMBER.fullmatch(text) else json.dumps(text)


def _as_shell_word(text: str) -> str:
    return re.sub(r"[^\w@%+=:,./\[\]-]", r"\\\g<0>", on_one_line(text))


def _as_shell_words(text: str) -> str:
    return " ".join(map(_as_shell_word, text.split(" ")))


def in_comment(text: str) -> str:
    return re.sub(r"\*(?=/|\Z)|\A/|\\\Z", "x", on_one_line(text))


class _Source:
    def __init__(self, text: str, lexer: Any) -> None:
        self._text, self._language = text, lexer.name
        self._is_shell = lexer.name in _SHELLS or "Session" in lexer.name
        self._tokens = tokens_of(text, lexer)
        self._names = {text[token.start : token.end] for token in self._tokens if token.kind == "name"} | {
            lexer.name
        }
        self._reading = Reading(text, _as_shell_word if self._is_shell else as_name)
        self._comment: list[Run] = []
        self._last_keyword = ""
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
            elif kind == "interpreter":
                reading.add(
                    [Run(start + 2, end, text[start + 2 : end], in_comment)], {"ruled": True, "prose": False}
                )
            elif kind == "text" or index in loose:
                prose += [gap(start, "\n")] * bool(prose and prose[-1].end < start)
                prose.append(Run(start, end, text[start:end], _as_shell_words if self._is_shell else str))
            elif kind == "keyword" and not self._is_shell:
                self._last_keyword = text[start:end]
                reading.spell(start, end, lambda _, keyword=text[start:end]: keyword)  # type: ignore[misc]
            elif kind == "number" and not self._is_shell:
                reading.spell(start, end, as_number)
                if text[start - 1 : start] == "+":  # An operator, and no country's code.
                    reading.skip(start - 1, start)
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
        for index, token in enumerate([*self._tokens, Token("end", 0, 0)]):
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
        value, before = text_of(runs), self._text[max(start - 60, 0) : start]
        # Go lists its imports in brackets.
        is_import = self._last_keyword == "import" if self._language == "Go" else _IMPORTED.search(before)
        if is_import and _MODULE.fullmatch(value):
            self._reading.add(runs, AS_SYNTAX)
        elif sum(map(str.isalnum, value[:1000])) > 1 or len(value) > 1000:
            assigned = _ASSIGNED.search(before)
            details = details_of(value, assigned and assigned[assigned.lastindex or 0])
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
