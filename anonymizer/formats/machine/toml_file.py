"""TOML. `tomllib` gives no positions, so it vouches for the text, and a pattern then finds the tokens."""

import json
import re
import tomllib
from typing import IO

from anonymizer.formats.common.job import Job
from anonymizer.formats.common.runs import Run
from anonymizer.formats.layers.pieces import Piece
from anonymizer.formats.machine import settings
from anonymizer.formats.machine.reading import Broken, Reading, lenient, on_one_line, process_whole
from anonymizer.formats.machine.values import backslash_runs

_TOKEN = re.compile(
    r'''#(?P<comment>[^\r\n]*+)|"""(?P<long>(?:[^"\\]++|\\.|"(?!"")|"(?="""))*+)"""|"(?P<basic>(?:[^"\\]++|\\.)*+)"'''
    r"""|'''(?P<long_literal>(?:[^']++|'(?!'')|'(?='''))*+)'''|'(?P<literal>[^']*+)'"""
    r"|(?P<bare>(?:\d{4}-\d\d-\d\d (?=\d))?[\w+:.-]++)|(?P<mark>[\[\]{}=,\n])",
    re.DOTALL,
)


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _literal(text: str) -> str:
    return on_one_line(text).replace("'", "’")


def _quotes_for_value(new: str) -> str:
    try:
        tomllib.loads(f"key = {new}")
    except tomllib.TOMLDecodeError:
        return '"'
    return '"' if new.startswith("[") else ""


def _quotes_for_key(new: str) -> str:
    return "" if re.fullmatch(r"[\w-]+", new, re.ASCII) else '"'


def pieces(text: str) -> list[Piece]:
    try:
        tomllib.loads(text)
    except (ValueError, RecursionError):
        raise Broken from None
    reading = Reading(text)
    table: str | None = None
    key: str | None = None
    opened: list[tuple[str, str | None]] = []  # The bracket and the key of each array or inline table.
    in_value = False
    for token in _TOKEN.finditer(text):
        kind = str(token.lastgroup)
        spelt, (start, end) = token[kind], token.span(kind)
        if kind == "comment":
            settings.read_comment(reading, start, end)
        elif kind != "mark":
            runs = [Run(start, end, spelt, _literal if "literal" in kind else _escaped)]
            runs = backslash_runs(text, start, end, _escaped) if kind in ("long", "basic") else runs
            if in_value:
                settings.read_value(reading, runs, key, quotes=_quotes_for_value if kind == "bare" else None)
                continue
            key = settings.key_within(opened[-1][1] if opened else table, spelt)
            if kind != "bare":
                settings.read_key(reading, runs)
            for part in re.finditer(r"[^.]+", spelt) if kind == "bare" else ():
                run = Run(start + part.start(), start + part.end(), part[0], _escaped)
                settings.read_key(reading, [run], quotes=_quotes_for_key)
        elif spelt == "=":
            in_value = True
        elif spelt in "[{" and in_value:
            opened.append((spelt, key))
            in_value = spelt == "["
        elif spelt in "]}" and opened:
            key, in_value = opened.pop()[1], True
        elif spelt == "]":
            table = key
        elif spelt in ",\n":
            in_value = bool(opened) and opened[-1][0] == "["
    return reading.pieces()


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    process_whole(source, sink, job, lenient(pieces, "TOML", job.warn))
