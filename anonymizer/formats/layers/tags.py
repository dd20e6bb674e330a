"""HTML or XML in a text. Whatever is not plainly a tag, such as <jo@example.org> or a chat's <Mark>, stays text."""

import html
import re
from collections.abc import Iterator

from anonymizer.formats.common.context import is_telling, label_for
from anonymizer.formats.common.runs import Run, parted, text_of
from anonymizer.formats.layers.escapes import entity_runs, escape_html
from anonymizer.formats.layers.pieces import Passage, Piece

INLINE = frozenset(
    """a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q s samp small span strike
    strong sub sup time tt u var wbr o:p""".split()
)
_NEVER_CLOSED = frozenset("br hr img input meta link col wbr p li td th tr dd dt option".split())
_LAYOUT = frozenset(
    """align bgcolor border cellpadding cellspacing charset class clear color colspan dir face height lang rel role
    rowspan size style target type valign width xmlns""".split()
)
_VALUE = r""""([^"<]*+)"|'([^'<]*+)'|([^\s"'<>=`]++)"""
_ATTRIBUTE = re.compile(
    rf"\s++(?:([A-Za-z_][\w:.-]*+)\s*+=\s*+(?:{_VALUE})|checked|disabled|hidden|nowrap|readonly|required|selected)"
)
_TAG = re.compile(rf"<(?P<end>/?)(?P<name>[A-Za-z][\w:-]*+)(?P<attributes>(?:{_ATTRIBUTE.pattern})*+)\s*+/?>")
_CLOSING = re.compile(r"</([A-Za-z][\w:-]*+)\s*+>")


def tags(text: str) -> list[Piece]:
    if "<" not in text:
        return []
    closed = set(_CLOSING.findall(text))
    pieces: list[Piece] = []
    runs: list[Run] = []
    position = 0
    for tag in _TAG.finditer(text):
        name = tag["name"]
        if name not in closed and name.lower() not in _NEVER_CLOSED and not tag["attributes"]:
            continue
        runs += entity_runs(text, position, tag.start(), escape_html)
        runs.append(Run(*tag.span(), _reads_as(tag), None))
        pieces += _attributes(text, tag)
        position = tag.end()
    if not position:
        return []
    runs += entity_runs(text, position, len(text), escape_html)
    return [Passage(parted(runs), main=True), *pieces]


def _reads_as(tag: re.Match[str]) -> str:
    name = tag["name"]
    if name.lower() in INLINE:
        return ""
    if name.lower() in ("td", "th"):
        return "\t" if tag["end"] else ""
    # As in <surname>, an element's name can be the only cue.
    local = name.rpartition(":")[2]
    return f"\n{local}: " if not tag["end"] and is_telling(local) else "\n"


def _attributes(text: str, tag: re.Match[str]) -> Iterator[Passage]:
    for attribute in _ATTRIBUTE.finditer(text, *tag.span("attributes")):
        name, kind = attribute[1], attribute.lastindex
        if kind is None or (name.lower().partition(":")[0] in _LAYOUT and "url(" not in attribute[kind]):
            continue
        runs = entity_runs(text, *attribute.span(kind), _escape_bare if kind == 4 else html.escape)
        hint = name.removeprefix("data-")
        yield Passage(runs, {"hint": hint, "label": label_for(hint, text_of(runs)), "prose": False})


def _escape_bare(text: str) -> str:
    return re.sub(r"[\s=`]", lambda mark: f"&#{ord(mark[0])};", html.escape(text))
