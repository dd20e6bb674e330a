"""Finds the labelled files, tells their formats apart, and puts the file's name on each error."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import IO

from anonymizer.core.encoding import Decoding, TextReader
from anonymizer.core.errors import AnonymizerError, InputError
from anonymizer.engine.sources import STDIN, find_sources
from anonymizer.measure.gold import brat, conll, i2b2, jsonl
from anonymizer.measure.gold.document import GoldDocument, check_offsets
from anonymizer.policy.settings import check_choice

GOLD_FORMATS = ("jsonl", "brat", "i2b2", "conll")
MAX_CHARACTERS = 200_000_000
_BY_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".ann": "brat", ".xml": "i2b2"}
_BY_SUFFIX |= dict.fromkeys((".conll", ".iob", ".iob2", ".bio"), "conll")
# What lies beside the labels in a corpus's folder.
_NOT_DATA = re.compile(r"\..*|.*\.(?:conf|dtd)|(?:readme|licen[cs]e)(?:\.md|\.txt)?", re.IGNORECASE)


def read_gold(
    paths: Sequence[Path],
    shown: Callable[[str], str],
    *,
    format: str | None = None,
    encoding: str | None = None,
    allow_overlaps: bool = False,
) -> list[GoldDocument]:
    """Read files and folders. `shown` de-identifies a path for messages, as `NameScanner.shown` does.

    Labels come back under our names, and spans in order. Optional spans may always overlap.
    """
    check_choice("--format", format, GOLD_FORMATS)
    documents: list[GoldDocument] = []
    seen: set[Path] = set()
    for source in find_sources(paths):
        path = source.path
        if source.skipped or (path not in paths and _NOT_DATA.fullmatch(path.name)):
            continue
        if path.suffix.lower() == ".txt" and format in (None, "brat"):
            path = _beside(path, ".ann") or path
        if path in seen:
            continue
        seen.add(path)
        name = "standard input" if path == STDIN else shown(str(path))
        try:
            if source.problem:
                raise InputError(source.problem)
            for document in _read_file(path, format, Decoding(encoding)):
                document.source = name
                document.spans.sort(key=lambda span: (span.start, span.end))
                check_offsets(document, allow_overlaps=allow_overlaps)
                documents.append(document)
        except InputError as error:
            raise AnonymizerError(f"{name}{',' if str(error).startswith('line ') else ':'} {error}") from None
        except OSError as error:
            raise AnonymizerError(f"{name}: {error.strerror}; check the path and its permissions") from None
    if not documents:
        raise AnonymizerError("no labelled document was found; check the path")
    return documents


def _beside(path: Path, suffix: str) -> Path | None:
    return next(
        (p for p in (path.with_suffix(suffix), path.with_suffix(suffix.upper())) if p.is_file()), None
    )


def _decoded(file: IO[bytes], decoding: Decoding) -> str:
    parts, length = [], 0
    for chunk in TextReader(file, decoding).chunks():
        parts.append(chunk)
        if (length := length + len(chunk)) > MAX_CHARACTERS:
            raise InputError(f"longer than the limit of {MAX_CHARACTERS:,} characters; split it")
    return "".join(parts)


def _content(path: Path, decoding: Decoding) -> str:
    if path == STDIN:
        return _decoded(sys.stdin.buffer, decoding)
    with path.open("rb") as file:
        return _decoded(file, decoding)


def _format_of(content: str) -> str:
    if re.match(r'\s*\{\s*"', content):
        return "jsonl"
    if re.match(r"\s*<[?!\w]", content):
        return "i2b2"
    if conll.columns(content):
        return "conll"
    raise InputError(
        "line 1: unknown format; labels are read from JSON Lines, brat (.txt with .ann), i2b2 XML and CoNLL"
    )


def _read_file(path: Path, format: str | None, decoding: Decoding) -> Iterable[GoldDocument]:
    content = _content(path, decoding)
    if "\n" not in content:
        content = content.replace("\r", "\n")
    match format or _BY_SUFFIX.get(path.suffix.lower()) or _format_of(content):
        case "jsonl":
            return jsonl.read(content)
        case "i2b2":
            return i2b2.read(content)
        case "conll":
            return conll.read(content)
    if (text := _beside(path, ".txt")) in (None, path):
        raise InputError("brat needs an .ann file and a .txt file of the same name; add the missing one")
    return [brat.read(content, _content(text or path, decoding))]
