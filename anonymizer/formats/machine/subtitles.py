"""SRT and WebVTT. The cues are read as one text, and their numbers and timings stay."""

import html
import re
from typing import IO

from anonymizer.formats.common.job import Job
from anonymizer.formats.common.runs import Escape, Run, gap
from anonymizer.formats.layers.escapes import entity_runs
from anonymizer.formats.layers.pieces import Piece
from anonymizer.formats.machine.reading import Broken, Reading, lenient, on_one_line, process_whole

_TIME = r"(?:\d+:)?\d\d?:\d\d(?:[.,]\d{1,3})?"
_SETTING = r"(?:vertical|line|position|size|align|[XY][12]):[\w%.,-]+"
_TIMING = re.compile(rf"[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}(?:[ \t]+{_SETTING})*")
_LINE = re.compile(r"[^\r\n]++")
# A number, or the id of Teams.
_COUNTER = re.compile(r"\s*(?:\d{1,6}|[\da-f-]{36}(?:/\d+)?(?:-\d+)?)\s*")
_NEW_TURN = re.compile(r"<v[ .]|NOTE\b|[-–>\[(]|[^:.,]{1,40}:\s")
_MARKUP = re.compile(
    rf"<v(?:\.[\w.-]+)?[ \t]+(?P<voice>[^<>]+)>|</?(?:[biuv]|c(?:\.[\w.-]+)?|ruby|rt|lang(?: [\w-]+)?)>|<{_TIME}>"
    r"""|</?font(?: (?:color|size)=["'#\w]+)*>|\{\\[a-z]+\d*\}|\A(?:WEBVTT|NOTE|STYLE|REGION)\b"""
)


def _in_srt(text: str) -> str:
    """An identifier that runs on into another line is replaced in the first. An empty line would end its cue."""
    return on_one_line(text).replace("-->", "->") or "..."


def _in_vtt(text: str) -> str:
    return html.escape(_in_srt(text), quote=False)


def pieces(text: str) -> list[Piece]:
    reading, is_vtt = Reading(text), text.startswith("WEBVTT")
    escape: Escape = _in_vtt if is_vtt else _in_srt
    lines = list(_LINE.finditer(text))
    timings = [_TIMING.match(text, *line.span()) for line in lines]
    if text.strip() and not is_vtt and not any(timings):
        raise Broken
    spoken: list[Run] = []
    for line, timing, next_timing in zip(lines, timings, [*timings[1:], None], strict=False):
        start, end = line.start(), line.start() + len(line[0].rstrip())
        if timing or (next_timing and _COUNTER.fullmatch(line[0])):
            reading.skip(start, start := timing.end() if timing else end)
        if not text[start:end].strip():
            continue
        goes_on = spoken and spoken[-1].text[-1:] not in ".?!" and not _NEW_TURN.match(text, start, end)
        spoken += [gap(start, " " if goes_on else "\n")] * bool(spoken)
        for mark in _MARKUP.finditer(text[(first := start) : end]):
            spoken += entity_runs(text, start, first + mark.start(), escape)
            start = first + mark.end()
            if mark["voice"]:
                voice = entity_runs(text, first + mark.start("voice"), start - 1, escape)
                is_numbered = re.fullmatch(r"(?i)speaker[ _]?\w{1,2}|\[\w+\]", mark["voice"])
                reading.add(voice, {"label": None if is_numbered else "PERSON", "prose": False})
        spoken += entity_runs(text, start, end, escape)
    reading.add(spoken)
    return reading.pieces()


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    process_whole(source, sink, job, lenient(pieces, "SRT or WebVTT", job.warn))
