"""Jupyter notebooks. Each cell is read in its own language, and the structure that nbformat lays down stays."""

import json
import re
from collections.abc import Iterator
from typing import IO

from anonymizer.formats.common.job import Job
from anonymizer.formats.common.runs import Run, text_of
from anonymizer.formats.layers.pieces import Layer, Piece
from anonymizer.formats.machine import settings
from anonymizer.formats.machine.languages import layer_for
from anonymizer.formats.machine.markdown import fenced_blocks
from anonymizer.formats.machine.printed import printed
from anonymizer.formats.machine.reading import Broken, Reading, lenient, process_whole
from anonymizer.formats.machine.values import details_of, program_words
from anonymizer.formats.records.json_syntax import NUMBER, MalformedError, Node, parse, string_runs

# Firm rules and known values are all that these need.
_STRUCTURE = frozenset(
    """nbformat nbformat_minor cell_type output_type execution_count prompt_number ename kernelspec language_info
    collapsed scrolled""".split()
)
_IDS = frozenset({"id", "model_id", "outputId", "_uuid", "_cell_guid", "cell_id"})
_MADE_UP_ID = re.compile(r"[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}|(?=.*\d)(?=.*[A-Za-z])[\w-]{8,12}")
_MAGIC = re.compile(r"%%(\w+)")
_TIMED = {"time", "timeit", "capture", "prun"}


def _joined(text: str, node: Node) -> list[Run]:
    """A text of several lines is a string, or a list of them."""
    strings = node.children if node.kind == "array" else [node]
    return [run for string in strings for run in string_runs(text, string)]


def _is_text(node: Node) -> bool:
    return node.kind == "string" or (node.kind == "array" and all(c.kind == "string" for c in node.children))


def _cell_layer(cell: Node, source: str, language: str) -> Layer | None:
    if cell.string("cell_type") != "code":
        return fenced_blocks
    magic = _MAGIC.match(source)
    return layer_for(magic[1] if magic and magic[1] not in _TIMED else language)


def _language(root: Node) -> str:
    metadata = root.member("metadata")
    for part, key in (("language_info", "name"), ("kernelspec", "language")):
        if metadata and (node := metadata.member(part)) and node.string(key):
            return node.string(key).lower()
    return "python"


def _nodes(parent: Node, above: str | None, in_data: bool) -> Iterator[tuple[Node, Node, str | None]]:
    """Each text or value with its container and its hint. What a cell showed is data, whatever its keys."""
    for node in parent.children:
        is_stream = node.name == "name" and node.text in ("stdout", "stderr")
        if not in_data and (node.name in _STRUCTURE or is_stream):
            continue
        hint = settings.key_within(above, node.name) if node.key else above
        yield node, parent, hint
        if node.children and not _is_lines(node, parent):
            yield from _nodes(node, hint, in_data or node.name == "data")


def _is_lines(node: Node, parent: Node) -> bool:
    is_named = node.name in ("source", "input", "text") or (parent.name == "data" and "json" not in node.name)
    return (is_named or node.name.startswith("image/")) and _is_text(node)


def _quotes(new: str) -> str:
    return "" if NUMBER.fullmatch(new) else '"'


def pieces(text: str) -> list[Piece]:
    try:
        root = parse(text)
    except MalformedError:
        raise Broken from None
    if not (root.member("cells") or root.member("worksheets")):
        raise Broken
    reading, language = Reading(text), _language(root)
    for node, parent, hint in _nodes(root, None, False):
        if node.key and not re.fullmatch(r"[a-z]+/[\w.+-]+|[\da-f]{32}", node.name):
            settings.read_key(reading, string_runs(text, node.key))
        if _is_lines(node, parent):
            runs = _joined(text, node)
            if parent.member("cell_type"):
                source = text_of(runs)
                names = {"code_names": program_words(source) | {language.title()}}
                reading.add(runs, names, layer=_cell_layer(parent, source, language))
            elif node.name.startswith("image/") or node.name == "application/pdf":
                reading.add(runs, {"ruled": True, "prose": False})
            elif "javascript" in node.name:
                reading.add(runs, layer=layer_for("js"))
            else:
                reading.add(runs, layer=printed if node.name in ("text", "text/plain") else None)
        elif node.kind == "string" and node.name in _IDS and _MADE_UP_ID.fullmatch(node.text):
            reading.skip(node.start, node.end)
        elif node.kind == "string" and parent.name == "traceback":
            reading.add(string_runs(text, node), {"prose": False}, layer=printed)
        elif node.kind == "string":
            reading.add(string_runs(text, node), details_of(node.text, hint, labels=True))
        elif node.kind == "number":
            run = Run(node.start, node.end, node.text, lambda new: json.dumps(new)[1:-1])
            reading.add([run], details_of(node.text, hint, labels=True), quotes=_quotes)
    return reading.pieces()


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    process_whole(source, sink, job, lenient(pieces, "as a notebook", job.warn))
