"""YAML. PyYAML's events say where each scalar stands, so comments, anchors and layout stay as they are."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

import yaml

from anonymizer.formats.common.job import Job
from anonymizer.formats.common.runs import Run, decoded_runs
from anonymizer.formats.layers.pieces import Piece, Sealed
from anonymizer.formats.machine import settings
from anonymizer.formats.machine.code import code_layer
from anonymizer.formats.machine.lexing import lexer_for
from anonymizer.formats.machine.reading import Broken, Reading, lenient, on_one_line, process_whole
from anonymizer.formats.machine.values import backslash_runs, details_of
from anonymizer.formats.records.shapes import TAG

_MAX_DEPTH = 200
_COMMENT = re.compile(r"(?<!\S)#([^\r\n]*)")
_PROPERTIES = re.compile(r"(?:[&!]\S*+(?:\s++|#[^\n]*+)*+)*+")
# A template's placeholder, and a tag that an earlier run left without quotes, would read as collections.
_LOOKS_LIKE_FLOW = re.compile(rf"{TAG.pattern}|\{{\{{[^{{}}\n\"']{{1,200}}\}}\}}")
_NOT_PLAIN = re.compile(r"""\A(?:[\[\]{}#&*!|>'"%@`,\s]|[-?:]\s)|:(?:\s|\Z)|\s#|\s\Z|\A\Z|\\|''|"\Z""")
# Compose lists an environment as `- DB_USER=imke`, and secrets by the names that it declares at its end.
_VARIABLE, _TAIL = re.compile(r"([A-Z][A-Z\d_]{0,100})="), 2000
_SCRIPTS = {"run", "script", "before_script", "after_script", "shell", "command"}


@dataclass(slots=True, repr=False)
class _Open:
    """A mapping or a sequence."""

    is_mapping: bool
    is_flow: bool
    parent: str | None
    key: str | None = None
    awaits_value: bool = False
    name: str | None = None  # Its `name`, which says what its `value` is.


def _in_double_quotes(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _in_single_quotes(text: str) -> str:
    return on_one_line(text).replace("'", "''")


def _in_plain(text: str) -> str:
    return re.sub(r"(?<!\S)#|:(?!\S)", "", on_one_line(text))


def _quotes(mark: str, old: str, in_flow: bool) -> Callable[[str], str]:
    def needed(new: str) -> str:
        is_unsafe = _NOT_PLAIN.search(new) or (in_flow and re.search(r"[\[\]{},?]", new))
        return mark if is_unsafe or _type_of(new) not in (_type_of(old), _type_of("text")) else ""

    return needed


def _type_of(plain: str) -> str:
    return str(yaml.resolver.Resolver().resolve(yaml.ScalarNode, plain, (True, False)))  # type: ignore[no-untyped-call]


def _scalar(reading: Reading, event: yaml.ScalarEvent, start: int, end: int, within: _Open) -> None:
    text, style = reading.text, event.style
    is_key = within.is_mapping and not within.awaits_value
    key = None if is_key else within.key
    quotes = None
    if style == '"':
        runs = backslash_runs(text, start + 1, end - 1, _in_double_quotes)
    elif style == "'":
        runs = decoded_runs(text, start + 1, end - 1, re.compile("''"), lambda _: "'", _in_single_quotes)
    elif style:
        body = text.find("\n", start, end) + 1 or end
        _comments(reading, start, body)
        if key in _SCRIPTS:
            layer = code_layer(lexer_for("bash"))
            return reading.add([Run(body, end, text[body:end], _indented(text, body))], layer=layer)
        runs = [Run(body, end, text[body:end], _indented(text, body))]
    elif re.search(r'["\\]', spelt := text[start:end]) and "'" in spelt:
        return reading.seal(Sealed(start, end, event.value, json.dumps, details_of(event.value, key)))
    else:
        mark = "'" if re.search(r'["\\]', spelt) else '"'
        runs = [Run(start, end, spelt, _in_double_quotes if mark == '"' else _in_single_quotes)]
        quotes = _quotes(mark, spelt, within.is_flow)
    if is_key:
        return settings.read_key(reading, runs, quotes=quotes)
    is_item = bool(runs) and not within.is_mapping and not (quotes and within.is_flow)
    if is_item and (variable := _VARIABLE.match(runs[0].text)):
        first, key, cut = runs[0], variable[1], variable.end()
        runs[0] = Run(first.start + cut, first.end, first.text[cut:], _in_plain if quotes else first.escape)
        quotes = None
    elif is_item and str(key).endswith("secrets") and f" {event.value}:" in text[-_TAIL:]:
        key = None
    settings.read_value(reading, runs, key, quotes=quotes)


def _indented(text: str, body: int) -> Callable[[str], str]:
    """New lines of a block scalar, such as those of rewritten base64, stay inside it."""
    first = re.compile(r"[\r\n]*+( *+)").match(text, body)
    return lambda new: re.sub(r"\n[ \t]*", "\n" + (first[1] if first else ""), new)


def _comments(reading: Reading, start: int, end: int) -> None:
    for comment in _COMMENT.finditer(reading.text, start, end):
        settings.read_comment(reading, *comment.span(1))


def pieces(text: str) -> list[Piece]:
    reading, position = Reading(text), 0
    stack = [_Open(False, False, None)]
    masked = _LOOKS_LIKE_FLOW.sub(lambda found: re.sub(r"\W", "_", found[0]), text)
    try:
        for event in yaml.parse(masked, yaml.SafeLoader):
            within = stack[-1]
            if isinstance(event, yaml.CollectionStartEvent):
                is_mapping = isinstance(event, yaml.MappingStartEvent)
                stack.append(
                    _Open(is_mapping, bool(event.flow_style), within.key, None if is_mapping else within.key)
                )
                if len(stack) > _MAX_DEPTH:
                    raise Broken
                continue
            if isinstance(event, yaml.CollectionEndEvent):
                stack.pop()
            elif isinstance(event, yaml.ScalarEvent):
                start, end = event.start_mark.index, event.end_mark.index  # type: ignore[union-attr]
                start = _PROPERTIES.match(text, start, end).end()  # type: ignore[union-attr]
                _comments(reading, position, start)
                position = end
                # !Ref, !Sub and !secret name another value.
                if event.tag and not event.tag.startswith("tag:") and within.awaits_value:
                    within.key = None
                if start < end:
                    _scalar(reading, event, start, end, within)
                if within.is_mapping and not within.awaits_value:
                    is_value = event.value == "value" and within.name
                    within.key = settings.key_within(
                        within.parent, within.name or "" if is_value else event.value
                    )
                elif within.key == "name":
                    within.name = event.value
            elif not isinstance(event, yaml.AliasEvent):
                continue
            stack[-1].awaits_value = stack[-1].is_mapping and not stack[-1].awaits_value
    except (yaml.YAMLError, ValueError):
        raise Broken from None
    _comments(reading, position, len(text))
    return reading.pieces()


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    process_whole(source, sink, job, lenient(pieces, "YAML", job.warn))
