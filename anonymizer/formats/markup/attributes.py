"""Reads an attribute of HTML or XML by what its name says it holds."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from anonymizer.formats.common.runs import Draft, Run, decoded_runs, text_of
from anonymizer.formats.markup import scripts
from anonymizer.formats.markup.links import is_stock_name, is_vocabulary, word_runs

if TYPE_CHECKING:
    from anonymizer.formats.markup.values import Values

_LINKS = set("href src action formaction poster cite background longdesc ping manifest originalsrc".split())
_WORDS = {"class", "id", "for", "download", "headers", "aria-labelledby", "aria-describedby"}
_GEOMETRY = set(
    """width height colspan rowspan cellpadding cellspacing border size tabindex coords d points viewbox transform
    x y x1 x2 y1 y2 cx cy r rx ry dx dy offset opacity stroke-width""".split()
)
# In any vocabulary, these would pass for IP addresses.
_DOTTED, _DOTTED_NUMBER = {"version", "codesystem"}, re.compile(r"\d\d?(?:\.\d+)*")
_NUMBERS = re.compile(r"(?:[\d\s.,%()+-]|px|pt|em|matrix|translate|scale|rotate|[a-zA-Z](?![a-zA-Z]{2}))*+")
_KEYWORDS = set(
    """align valign charset lang dir type subtype format rel method media http-equiv color bgcolor link
    vlink alink fill stroke""".split()
)
_KEYWORD = re.compile(
    r"#[\da-fA-F]{3,8}|[a-z_]+(?:[/+-][a-z\d]+)*|[a-z]{2}-[A-Z]{2}|UTF-8|Content-Type|PAGE|RANDOM"
)
_CITATION_STYLE = re.compile(
    r"[/\\]?(?:APA|MLA|IEEE|ISO|GOST|GB|SIST|Chicago|Harvard|Turabian)", re.IGNORECASE
)
_JOINED = re.compile(r"[^\W\d_]+(?:[_-][^\W\d_]+)+")
_SOURCE = re.compile(r"[^\s,]\S*[^\s,]")
_PUNCTUATION = re.compile(r"%5B\w+%5D|%[\dA-F]{2}|[\W_]")


def read_attribute(
    values: "Values",
    draft: Draft,
    runs: Sequence[Run],
    field: str,
    name: str,
    hint: str | None,
    *,
    on_page: bool = True,
) -> None:
    """Only `on_page`, as in HTML and SVG, does a name such as `size` or `type` stand for layout."""
    local, text = name.rpartition(":")[2].lower(), text_of(runs)
    if (on_page and _is_layout(local, text)) or (local in _DOTTED and _DOTTED_NUMBER.fullmatch(text)):
        return
    if is_stock_name(text) or (name in ("SelectedStyle", "StyleName") and _CITATION_STYLE.match(text)):
        return
    if name.partition(":")[0] == "xmlns" or local.endswith("schemalocation"):
        read_vocabulary(draft, runs, field)
    elif local in _LINKS:
        values.read_link(draft, runs, field)
    elif local == "srcset":
        inner = draft.inner(runs)
        for source in _SOURCE.finditer(text):
            values.read_link(inner, [Run(*source.span(), source[0])], field)
    elif local == "style":
        with values.nested():
            scripts.read_style(values, draft.inner(runs), field)
    elif local.startswith("on") and "(" in text:
        with values.nested():
            scripts.read_script(values, draft.inner(runs), field)
    elif local == "srcdoc":
        values.read_html(draft, runs, field)
    elif (local in _WORDS and hint is None) or (local in _KEYWORDS | {"target"} and _JOINED.fullmatch(text)):
        inner = draft.inner(runs)
        inner.add(word_runs(text, escape=str), field, prose=False)
    elif local != "face" or not on_page:
        values.read(draft, runs, field, hint, prose=local in ("alt", "title"))


def _is_layout(local: str, text: str) -> bool:
    if local in _GEOMETRY:
        return bool(_NUMBERS.fullmatch(text)) and not re.fullmatch(r"\d+(?:-\d+){2,}", text)
    if local == "target":
        return text in ("_blank", "_self", "_parent", "_top")
    return local in _KEYWORDS and bool(_KEYWORD.fullmatch(text))


def read_vocabulary(draft: Draft, runs: Sequence[Run], field: str) -> None:
    """A namespace is a URL that programs depend on, so only the words in it are looked at."""
    inner = draft.inner(runs)
    if not is_vocabulary(inner.source) and not inner.source.startswith(
        ("urn:schemas-", "urn:hl7-", "urn:oasis:")
    ):
        words = decoded_runs(inner.source, 0, len(inner.source), _PUNCTUATION, _as_word, _as_uri)
        inner.add(words, field, prose=False)


def _as_word(mark: str) -> str:
    return unquote(mark) if len(mark) > 1 else " "


def _as_uri(text: str) -> str:
    return quote(text, errors="replace")
