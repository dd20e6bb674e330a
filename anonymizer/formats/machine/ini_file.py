"""INI, Java's properties and .env. They have no standard, and their parsers give no positions."""

import functools
import re
from pathlib import PurePath
from typing import IO

from anonymizer.formats.common.job import Job
from anonymizer.formats.common.runs import Run, gap
from anonymizer.formats.layers.pieces import Piece
from anonymizer.formats.machine import settings
from anonymizer.formats.machine.reading import Reading, Warn, on_one_line, process_whole
from anonymizer.formats.machine.values import backslash_runs

_COMMENT = r"[#;!](?P<comment>[^\r\n]*+)"
_QUOTED = r""""(?P<double>(?:[^"\\]++|\\.){0,20000}+)"|'(?P<single>[^']{0,20000}+)'"""
_ENDING = r"[ \t]*+(?:[#;](?P<remark>[^\r\n]*+))?(?![^\r\n])"
_ENV_LINE = re.compile(
    rf"(?P<indent>[ \t]*+)(?:{_COMMENT}|(?:export[ \t]++)?(?P<key>[\w.-]++)[ \t]*+=[ \t]*+"
    rf"(?:{_QUOTED}|(?P<bare>(?:[^\s#]++|(?<!\s)#|[ \t]++(?=[^\s#]))*+)){_ENDING}|(?P<other>[^\r\n]++))",
    re.DOTALL,
)
_INI_LINE = re.compile(
    rf"(?P<indent>[ \t]*+)(?:{_COMMENT}|(?:\[(?P<section>[^\]\r\n]++)\]"
    r"|(?P<key>[^\s=:]++(?: [^\s=:]++){0,3}+)[ \t]*+[=:](?!//|=\d)[ \t]*+"
    r"""(?:"(?P<double>[^"\r\n]*+)"|(?P<bare>(?:\S++|[ \t]++(?=[^\s#;]))*+)))"""
    rf"{_ENDING}|(?P<other>[^\r\n]++))"
)
_STRAY = "some lines are neither settings nor comments, so they were scanned as plain text"


def _in_double_quotes(text: str) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", "\\n")


def _for_a_shell(new: str) -> str:
    return '"' if re.search(r"""[\s#'\\;&|<>()`]""", new) else ""


def _value(reading: Reading, line: re.Match[str], key: str, is_env: bool) -> None:
    kind = next(kind for kind in ("double", "bare", "single") if line[kind] is not None)
    (start, end), spelt = line.span(kind), line[kind]
    runs, quotes = [Run(start, end, spelt, on_one_line)], None
    if kind == "single":
        runs[0].escape = lambda new: new.replace("'", "’")
    elif is_env and kind == "double":
        runs = backslash_runs(reading.text, start, end, _in_double_quotes)
    elif is_env and not re.search(r'["\\]', spelt):
        runs[0].escape, quotes = _in_double_quotes, _for_a_shell
    elif "\\u" in spelt:
        runs = backslash_runs(reading.text, start, end, on_one_line)
    settings.read_value(reading, runs, key, quotes=quotes)


def pieces(text: str, *, is_env: bool, warn: Warn) -> list[Piece]:
    reading = Reading(text)
    section: str | None = None
    key: str | None = None
    strays: list[Run] = []

    def spelt(line: re.Match[str], group: str) -> list[Run]:
        return [Run(*line.span(group), line[group], lambda new: re.sub(r"[\[\]=:\r\n]", "", new))]

    for line in (_ENV_LINE if is_env else _INI_LINE).finditer(text):
        for group in ("comment", "remark"):
            if line[group]:
                settings.read_comment(reading, *line.span(group))
        if line["key"]:
            settings.read_key(reading, spelt(line, "key"))
            _value(reading, line, key := settings.key_within(section, line["key"]), is_env)
        elif not is_env and line["section"]:
            settings.read_key(reading, spelt(line, "section"))
            section, key = line["section"], None
        elif line["other"] and line["indent"] and key and not is_env:
            settings.read_value(reading, [Run(*line.span("other"), line["other"], on_one_line)], key)
        elif line["other"] and re.fullmatch(r"[a-z]+(?:[-_][a-z]+)+\s*", line["other"]):
            settings.read_key(reading, spelt(line, "other"))
        elif line["other"]:
            strays += Run(*line.span("other"), line["other"]), gap(line.end(), "\n")
    if strays:
        warn(_STRAY)
    reading.add(strays)
    return reading.pieces()


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    is_env = job.policy.format == "env" or "env" in PurePath(job.name).name.lower().split(".")
    process_whole(source, sink, job, functools.partial(pieces, is_env=is_env, warn=job.warn))
