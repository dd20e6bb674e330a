"""Reads HTML as a browser's tokenizer does, joining the text that only inline tags part."""

import html
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from anonymizer.core.errors import InputError
from anonymizer.formats.common.context import caption_for, is_telling
from anonymizer.formats.common.runs import Draft, Escape, Run, decoded_runs, gap, text_of
from anonymizer.formats.common.table_cells import Grid, count_in
from anonymizer.formats.layers.tags import INLINE as INLINE
from anonymizer.formats.markup import scripts
from anonymizer.formats.markup.attributes import read_attribute
from anonymizer.formats.markup.seams import parted_inline

if TYPE_CHECKING:
    from anonymizer.formats.markup.values import Values

_BLOCKS = frozenset(
    """address article aside audio blockquote body button caption center col dd details dialog div dl dt fieldset
    figure footer form h1 h2 h3 h4 h5 h6 head header hr html iframe img input label li link main meta nav ol option
    p pre script section select style svg table tbody td textarea th thead title tr ul video""".split()
)
_FLAGS = frozenset(
    """allowfullscreen async autofocus autoplay checked controls crossorigin defer disabled download hidden itemscope
    loop multiple muted nomodule noshade novalidate nowrap open readonly required reversed selected""".split()
)
_RAW_TEXT = {
    name: re.compile(rf"</{name}[\s/>]", re.IGNORECASE) for name in ("script", "style", "textarea", "title")
}
_ATTRIBUTES = re.compile(
    r"""[\s/]*+([^\s/>][^\s/>=]*+)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|([^\s>]*+)))?"""
)
_TOKEN = re.compile(
    r"<!--(?:-?>|(?P<comment>.*?)(?:--!?>|\Z))|<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)|<[!?](?P<other>[^>]*+)>?"
    r"""|<(?P<slash>/?)(?P<name>[A-Za-z][^\s/>]*+)"""
    r"""(?:[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?)*+[\s/]*+(?P<close>>?)""",
    re.DOTALL,
)
_LONGEST_BLOCK = 100_000
_LINE_OR_SENTENCE = re.compile(r"\n|[a-z]{4}\. ")
_ELEMENT_NAME = re.compile(r"[a-z][a-z\d:_-]*")
_BOILERPLATE = re.compile(
    r"""doctype\s+html(?:\s+public\s+"-//(?:W3C|IETF)//[\w ./]*"(?:\s+"https?://www\.w3\.org/[\w./-]*")?)?\s*"""
    r"""|\[(?:if [!\w ]{1,30}|endif)\](?:--)?|xml(?:\s+(?:version|encoding|standalone)=["'][\w.-]*["'])*\s*\?""",
    re.IGNORECASE,
)
_TECHNICAL_META = {
    "viewport",
    "content-type",
    "x-ua-compatible",
    "generator",
    "progid",
    "robots",
    "originator",
}
# Settings, and the names and versions of common programs. Anything else in those elements is scanned.
_STOCK_META = re.compile(
    r"(?:[\s,;()]|(?:width|height|[a-z]+-scale|user-scalable|viewport-fit|shrink-to-fit|charset|ie|chrome)=[\w.-]++"
    r"|(?:text/html|(?:no)?(?:index|follow|archive)|microsoft|word(?:press|\.document)?|excel(?:\.sheet)?|exchange"
    r"|server|filtered|medium|mshtml|(?:libre|open)office|linux|windows|macosx|pandoc|hugo|jekyll|drupal"
    r"|v?\d\d?(?:\.\d++){0,3})(?![^\s,;()]))*+",
    re.IGNORECASE,
)
_REFERENCE = re.compile(r"&(?:#\d{1,9};?|#[xX][\da-fA-F]{1,8};?|[A-Za-z][A-Za-z\d]{1,31};?)")
_REFERENCE_OR_SPACE = re.compile(rf"{_REFERENCE.pattern}|\s{{2,}}+|[\r\n\t]")
_REFERENCE_IN_VALUE = re.compile(r"&(?:#\d{1,9};?|#[xX][\da-fA-F]{1,8};?|[A-Za-z][A-Za-z\d]{1,31};)")


def _escape_text(text: str) -> str:
    return html.escape(text, quote=False)


def _escape_unquoted(text: str) -> str:
    return re.sub(r"[\s=`]", lambda mark: f"&#{ord(mark[0])};", html.escape(text))


def _as_shown(part: str) -> str:
    return html.unescape(part) if part[0] == "&" else " "


def read_html(
    values: "Values", draft: Draft, field: str = "", between: Callable[[], None] = lambda: None
) -> None:
    """`between` is called wherever the segments read so far may be handled."""
    _Reader(values, draft, field, between).read()


class _Reader:
    def __init__(self, values: "Values", draft: Draft, field: str, between: Callable[[], None]) -> None:
        self._between = between
        self._values, self._draft, self._source = values, draft, draft.source
        self._prefix = f"{field}." if field else ""
        self._runs: list[Run] = []
        self._block = "text"
        self._hint: str | None = None
        self._term: str | None = None  # The last <dt> or <label>, which names what follows it.
        self._before = ""  # The text of the last block, unless a cell has begun since.
        self._tables: list[Grid] = []
        self._preformatted = False

    def read(self) -> None:
        position = 0
        while token := _TOKEN.search(self._source, position):
            self._text(position, token.start())
            position = token.end()
            if token["name"]:
                position = self._tag(token)
            elif (kind := token.lastgroup) == "comment":
                self._comment(*token.span(kind))
            elif kind == "cdata":
                self._text(*token.span(kind))
            elif kind and not _BOILERPLATE.fullmatch(token[kind]):
                runs = self._decoded(*token.span(kind), _REFERENCE, _escape_text)
                self._draft.add(runs, f"{self._prefix}declaration", prose=False)
        self._text(position, len(self._source))
        self._end_block("text")

    def _decoded(self, start: int, end: int, pattern: re.Pattern[str], escape: Escape) -> list[Run]:
        return decoded_runs(self._source, start, end, pattern, _as_shown, escape)

    def _text(self, start: int, end: int) -> None:
        pattern = _REFERENCE if self._preformatted else _REFERENCE_OR_SPACE
        while start < end:
            stop = end
            if end - start > _LONGEST_BLOCK and (
                cut := _LINE_OR_SENTENCE.search(self._source, start + _LONGEST_BLOCK, end)
            ):
                stop = cut.end()
            self._runs += self._decoded(start, stop, pattern, _escape_text)
            if (start := stop) < end:
                self._end_block(self._block)

    def _end_long_block(self, position: int, longest: int) -> None:
        """A log in one <pre>, or in lines that only <br> parts, would be one segment of any length."""
        if self._runs and position - self._runs[0].start > longest:
            self._end_block(self._block)

    def _comment(self, start: int, end: int) -> None:
        """Comments hold old markup, and Office's properties, as often as remarks."""
        text = self._source[start:end].replace("<!--", "<!  ")
        self._values.read_html(self._draft, [Run(start, end, text)], f"{self._prefix}comment")

    def _end_block(self, following: str) -> None:
        runs, self._runs = parted_inline(self._runs, self._source), []
        if (text := text_of(runs)).strip():
            field, hint, table = self._prefix + self._block, self._hint, self._tables[-1:]
            nearby, label = table[0].hint_and_label(text) if table else (None, None)
            nearby, self._before = nearby or caption_for(self._before, text), text
            if nearby and not hint:
                self._draft.add(runs, field, hint=nearby, label=label)
            elif "<" in text:
                self._draft.add(runs, field, hint=hint)
            else:
                self._values.read(self._draft, runs, field, hint, prose=True)
            self._term = text.strip() if self._block in ("dt", "label") else None
        self._block, self._hint = following, None
        self._between()

    def _tag(self, token: re.Match[str]) -> int:
        """Gives the position at which reading goes on."""
        name = token["name"].lower()
        if not token["close"] and not self._values.depth:
            line = self._draft.place(token.start())[0]
            raise InputError(
                f"line {line}: a tag is never closed, so the file is cut short; get a fresh copy"
            )
        if not token["close"] or _is_stray(name, token):
            self._text(*token.span())
            return token.end()
        self._end_long_block(token.start(), _LONGEST_BLOCK * (1 if name == "br" else 5))
        attributes = self._attributes(token)
        named = {key.lower(): text_of(runs) for key, runs in attributes}
        if name in ("br", "img"):
            self._runs.append(gap(token.start(), "\n" if name == "br" else " "))
        elif name not in INLINE and not name.startswith("st1:"):
            self._start_block(name, named, closing=bool(token["slash"]))
        elif name == "ins" and self._source.endswith("</del>", 0, token.start()):
            self._runs.append(gap(token.start()))
        if not token["slash"] and len(self._runs) < 4 and not text_of(self._runs).strip():
            self._hint = _named_by(named, "itemprop", "class", "id", "name") or self._hint
        for key, runs in attributes:
            self._attribute(name, key, runs, named)
        if name in _RAW_TEXT and not token["slash"] and not token[0].endswith("/>"):
            closing = _RAW_TEXT[name].search(self._source, token.end())
            end = closing.start() if closing else len(self._source)
            self._raw_text(name, named.get("type", ""), token.end(), end)
            return end
        return token.end()

    def _start_block(self, name: str, named: dict[str, str], *, closing: bool) -> None:
        self._end_block("text" if closing else name)
        self._preformatted = not closing if name == "pre" else self._preformatted
        if name == "table":
            self._tables[-1:] = [] if closing else [*self._tables[-1:], Grid()]
        elif closing:
            return
        elif name == "tr" and self._tables:
            self._tables[-1].start_row()
        elif name in ("td", "th") and self._tables:
            self._tables[-1].start_cell(*(count_in(named.get(span, "")) for span in ("colspan", "rowspan")))
            self._before = ""
        elif name == "dd":
            self._hint = self._term
        elif name not in _BLOCKS and is_telling(local := name.rpartition(":")[2].replace("last", "last ")):
            self._hint = local

    def _attributes(self, token: re.Match[str]) -> list[tuple[str, list[Run]]]:
        attributes: list[tuple[str, list[Run]]] = []
        position = token.end("name")
        while match := _ATTRIBUTES.match(self._source, position, token.end() - 1):
            position = match.end()
            if (group := match.lastindex or 1) > 1:
                escape = _escape_unquoted if group == 4 else html.escape
                attributes.append((match[1], self._decoded(*match.span(group), _REFERENCE_IN_VALUE, escape)))
            elif match[1].lower() not in _FLAGS:
                # Such as the surname in alt=Jane Doe, which is read with the value in front of it.
                word = Run(*match.span(1), match[1], _escape_unquoted)
                if attributes and attributes[-1][0].lower() in ("alt", "title", "value", "content", "text"):
                    attributes[-1][1].extend([gap(match.start()), word])
                else:
                    attributes.append(("text", [word]))
        return attributes

    def _attribute(self, element: str, key: str, runs: list[Run], named: dict[str, str]) -> None:
        key, hint = key.lower(), None
        if key in ("value", "content"):
            name = named.get("name") or named.get("property") or named.get("http-equiv") or ""
            if element == "meta" and name.lower() in _TECHNICAL_META and _STOCK_META.fullmatch(text_of(runs)):
                return
            if named.get("type") not in ("submit", "button", "reset", "radio", "checkbox"):
                hint = (
                    _named_by(named, "name", "property", "itemprop", "id", "autocomplete", "type")
                    or self._term
                )
        elif key.startswith("data-") or key == "datetime":
            hint = key.removeprefix("data-")
        elif key == "name" and element == "a":
            key = "id"
        read_attribute(self._values, self._draft, runs, f"{self._prefix}{element}.{key}", key, hint)

    def _raw_text(self, name: str, kind: str, start: int, end: int) -> None:
        runs, field = [Run(start, end, self._source[start:end])], self._prefix + name
        if name in ("textarea", "title"):
            self._runs += self._decoded(start, end, _REFERENCE, _escape_text)
        elif name == "script" and re.search("html|template|xml|plain", kind):
            self._values.read_html(self._draft, runs, field)
        else:
            read = scripts.read_style if name == "style" else scripts.read_script
            with self._values.nested():
                read(self._values, self._draft.inner(runs), field)


def _named_by(attributes: dict[str, str], *keys: str) -> str | None:
    names = (attributes.get(key, "").rpartition(":")[2] for key in keys)
    return next((name for name in names if is_telling(name)), None)


def _is_stray(name: str, token: re.Match[str]) -> bool:
    """Text that was never escaped, such as <jane@example.org> or <Jane Doe>."""
    if name in INLINE or name in _BLOCKS or name == "br":
        return False
    if not _ELEMENT_NAME.fullmatch(name):
        return True
    return (
        "=" not in token[0]
        and ":" not in name
        and (len(token[0].rstrip("/> ").split()) > 1 or token["name"].istitle())
    )
