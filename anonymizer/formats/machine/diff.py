"""Unified diffs. A hunk keeps its lines and their signs, and is read in the language of its file."""

import re
from pathlib import PurePosixPath
from typing import IO

from anonymizer.formats.common.job import Job
from anonymizer.formats.common.runs import Run, gap
from anonymizer.formats.layers.pieces import Packed, Piece
from anonymizer.formats.machine.languages import layer_for
from anonymizer.formats.machine.reading import Broken, Reading, lenient, on_one_line, process_whole

_LINE = re.compile(r"((?:[^\r\n]++|\r(?!\n))*+)(?:\r?\n|\Z)")
_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_FIXED = re.compile(
    r"index [\da-f]+\.\.[\da-f]+(?: \d+)?|(?:old|new|new file|deleted file) mode \d+|(?:dis)?similarity index \d+%"
    r"|\\ No newline at end of file|From [\da-f]{40} Mon Sep 17 00:00:00 2001"
    r"|commit [\da-f]{40}|--- ?|[+-]{3} /dev/null"
)
_PATHS = re.compile(
    r"(?:diff --git|diff -\w+|Index:|---|\+\+\+|(?:rename|copy) (?:from|to)|Binary files) "
    r"| (?=\S+ +\| +(?:\d|Bin))| (?:create|delete) mode \d+ "
)
_BINARY = re.compile(r"GIT binary patch\r?\n(?:(?:(?:literal|delta) \d+|[A-Za-z]\S{5,65}|)\r?\n)*+")


def _hunk(reading: Reading, lines: list[re.Match[str]], name: str) -> None:
    """Old and new lines are read as one text, so that a line that both share is changed once."""
    runs: list[Run] = []
    for line in lines:
        start, end = min(line.start() + 1, line.end(1)), line.end(1)
        runs += Run(start, end, line[1][1:], on_one_line), Run(end, line.end(), "\n", None)
    reading.add([run for run in runs if run.text], layer=layer_for(name))


def pieces(text: str) -> list[Piece]:
    reading, name, has_diff = Reading(text), "", False
    prose: list[Run] = []
    hunk: list[re.Match[str]] = []
    old = new = skipped = 0
    for line in _LINE.finditer(text):
        start, end, spelt = line.start(), line.end(1), line[1]
        if start < skipped:
            continue
        if old > 0 or new > 0:
            if line[0] and spelt[:1] in " +-":
                hunk.append(line)
                old, new = old - (spelt[:1] != "+"), new - (spelt[:1] != "-")
                if old <= 0 and new <= 0:
                    _hunk(reading, hunk, name)
                continue
            if spelt[:1] != "\\":
                raise Broken
        if head := _HUNK.match(spelt):
            old, new, hunk, has_diff = int(head[1] or 1), int(head[2] or 1), [], True
            reading.skip(start, start := start + head.end())
            reading.add([Run(start, end, text[start:end], on_one_line)], layer=layer_for(name))
        elif _FIXED.fullmatch(spelt):
            reading.skip(start, end)
        elif binary := _BINARY.match(text, start):
            # No format reads this, so it goes as any embedded file that cannot be scanned.
            reading.pack(Packed(start, skipped := binary.end(), "binary patch", b"\0", lambda _: ""))
        elif paths := _PATHS.match(spelt):
            has_diff |= spelt[0] != " "
            if spelt[0] in "+-" and not spelt.startswith("/dev/null", 4):
                path = PurePosixPath(spelt[4:].partition("\t")[0].strip('" '))
                name = f"file{path.suffix}" if path.suffix else path.name
            runs = [Run(start + paths.end(), end, spelt[paths.end() :], on_one_line)]
            reading.add(runs, {"ruled": True, "prose": False})
        else:
            prose += Run(start, end, spelt, on_one_line), gap(end, "\n")
    if old > 0 or new > 0 or (text.strip() and not has_diff):
        raise Broken
    reading.add([run for run in prose if run.text])
    return reading.pieces()


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    process_whole(source, sink, job, lenient(pieces, "as a unified diff", job.warn))
