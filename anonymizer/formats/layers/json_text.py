"""JSON objects in a text, and an array that begins one. Each value is read under its key."""

import json
import re
from collections.abc import Iterator
from typing import Any

from anonymizer.detect.hints import tidy_field_name
from anonymizer.detect.ner.lexicon import load_lexicon
from anonymizer.formats.common.context import hint_within, is_plain_name, is_telling, label_for
from anonymizer.formats.common.runs import decoded_runs, text_of
from anonymizer.formats.layers.pieces import Passage, Piece, Sealed, around

_OPENING = re.compile(r'\{\s*+"')
_OPENING_ARRAY = re.compile(r'\s*+\[\s*+["{\[]')
_NUMBER = re.compile(r"-?(?:0|[1-9]\d*+)(?:\.\d++)?(?:[eE][-+]?\d++)?")
_TOKEN = re.compile(
    r'[\s,]*+(?:"(?P<string>(?:[^"\\]++|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*+)"(?P<is_key>\s*+:)?'
    rf"|(?P<number>{_NUMBER.pattern})|(?P<open>[{{\[])|(?P<close>[}}\]])|true|false|null|NaN|-?Infinity)"
)
_ESCAPE = re.compile(r"\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|\\u[\da-fA-F]{4}|\\.")
_LONG_NUMBER = re.compile(r"\d{9,}")
_LONGEST_HINTED = 200
# A record's own version is a bare count, and a person's name has a capital or a space.
_THEN_VERSION = re.compile(r'\s*+"[^"A-Z ]{1,80}+",\s*+"version"\s*+:\s*+"\d+\.\d')
_PACKAGE = "\0"  # A hint that no key gives.


def json_values(text: str) -> list[Piece]:
    if '"' not in text or not (spans := [span for span in _balanced(text) if _parses(text[slice(*span)])]):
        return []
    return [around(text, spans), *(piece for span in spans for piece in _values(text, *span))]


def _balanced(text: str) -> Iterator[tuple[int, int]]:
    """The outermost stretches that close. No character is read twice, however the text breaks off."""
    position = 0
    while opening := (not position and _OPENING_ARRAY.match(text)) or _OPENING.search(text, position):
        position = opening.start()
        opened: list[int] = []
        closed: list[tuple[int, int]] = []
        while token := _TOKEN.match(text, position):
            position = token.end()
            if token["open"]:
                opened.append(token.start("open"))
            elif token["close"]:
                start = opened.pop()
                while closed and closed[-1][0] > start:
                    closed.pop()
                closed.append((start, position))
                if not opened:
                    break
        yield from closed


def _parses(text: str) -> bool:
    try:
        json.loads(text, parse_int=len, strict=False)
    except (ValueError, RecursionError):
        return False
    return True


def _values(text: str, start: int, end: int) -> Iterator[Piece]:
    hints: list[str | None] = [None, None]  # For each open object or array, that of its current value.
    for token in _TOKEN.finditer(text, start, end):
        hint = hints[-1]
        if token["open"]:
            hints.append(hint)
        elif token["close"]:
            hints.pop()
        elif number := token["number"]:
            if (hint and is_telling(hint)) or _LONG_NUMBER.fullmatch(number):
                yield Sealed(
                    *token.span("number"), number, _as_number, _under(hint, number) | {"prose": False}
                )
        elif token["string"] is not None:
            runs = decoded_runs(text, *token.span("string"), _ESCAPE, _unescaped, _escaped)
            value = text_of(runs)
            if not token["is_key"]:
                yield Passage(runs, _under(hint, value))
                continue
            is_package = value == "name" and _THEN_VERSION.match(text, token.end())
            hints[-1] = _PACKAGE if is_package else hint_within(hints[-2], value)
            if not is_telling(value) and not _is_schema(value):
                yield Passage(runs, {"hint": None, "prose": False})


def _is_schema(key: str) -> bool:
    """Pasted JSON may be keyed by people, so "Mark" and "jdoe" are scanned."""
    if " " in tidy_field_name(key):
        return " " not in key and is_plain_name(key)
    return key.islower() and load_lexicon()[key].is_ordinary_word


def _under(hint: str | None, value: str) -> dict[str, Any]:
    if hint is None:
        return {}
    if hint == _PACKAGE or (hint == "$ref" and "#/" in value and "//" not in value):
        return {"coded": True}
    if len(value) > _LONGEST_HINTED:
        return {"before": f"{hint}: "}
    return {"hint": hint, "label": label_for(hint, value)}


def _unescaped(escape: str) -> str:
    return str(json.loads(f'"{escape}"'))


def _escaped(text: str) -> str:
    return json.dumps(text)[1:-1]


def _as_number(text: str) -> str:
    return text if _NUMBER.fullmatch(text) else json.dumps(text)
