"""Scripts, JSON and style sheets inside markup. Strings are read unescaped, and replacements are escaped."""

import json
import re
from typing import TYPE_CHECKING

from anonymizer.formats.common.context import hint_within, is_telling, label_for
from anonymizer.formats.common.runs import Draft, Run, decoded_runs, gap
from anonymizer.formats.markup.links import is_stock_name, word_runs

if TYPE_CHECKING:
    from anonymizer.formats.markup.values import Values

# A string that is never closed runs to the end of its line, so that no stretch is searched twice.
_STRING = r""""(?P<double>(?:[^"\\\n]++|\\.)*+)"?|'(?P<single>(?:[^'\\\n]++|\\.)*+)'?"""
_BLOCK_COMMENT = r"/\*(?P<comment>.*?)(?:\*/|\Z)"
_SCRIPT_TOKEN = re.compile(
    rf"{_STRING}|`(?P<template>(?:[^`\\]++|\\.)*+)`?|{_BLOCK_COMMENT}|(?<![:\\])//(?P<line>[^\r\n]*+)"
    r"|(?P<word>[^\W\d][\w$]*+)|(?P<number>-?\d[\w.]*+)|(?P<mark>[,;{}\[\]()])",
    re.DOTALL,
)
_ASSIGNS = re.compile(r"\s*+\]?\s*+(?::|=(?!=))")
_SCRIPT_ESCAPE = re.compile(
    r"\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|\\u[\da-fA-F]{4}|\\x[\da-fA-F]{2}"
    r"|\\u\{[\da-fA-F]{1,5}\}|\\.",
    re.DOTALL,
)
_LINKED_DATA_KEYS = {"@context", "@type", "@id", "@graph", "@value", "@language", "@vocab", "@list"}
_LITERALS = {"true", "false", "null"}
_STYLE_TOKEN = re.compile(
    rf"{_BLOCK_COMMENT}|(?<![\w-])(?:mso-[\w-]*?)?font(?:-family)?\s*:[^;{{}}/]*+|{_STRING}"
    r"|url\(\s*+(?P<url>[^\"'][^)]*+)|(?<![\w-])mso-(?:bookmark|comment-author):\s*+(?P<office>[^;\"']++)"
    r"|[.#](?![\da-f]{3,8}\b)(?P<selector>(?!\d)(?:[\w-]|\\[\da-f]{1,6} ?|\\.)++)",
    re.DOTALL | re.IGNORECASE,
)
_STYLE_ESCAPE = re.compile(r"\\0?[\da-fA-F]{1,5}\s?|\\.", re.DOTALL)


def _unescape_script(escape: str) -> str:
    if escape[1] in "xu" and len(escape) > 2:
        if len(escape) == 12:
            return str(json.loads(f'"{escape}"'))
        code = int(escape[2:].strip("{}"), 16)
        return "\ufffd" if 0xD800 <= code <= 0xDFFF else chr(code)
    return {"n": "\n", "r": "\r", "t": "\t", "b": " ", "f": " ", "v": " "}.get(escape[1], escape[1])


def _escape_script(text: str) -> str:
    """Safe between any kind of quotes, in JSON too, and inside a script element."""
    return re.sub(r"[<>&'`$]", lambda mark: f"\\u{ord(mark[0]):04x}", json.dumps(text)[1:-1])


def _escape_comment(text: str) -> str:
    return re.sub(r"[\r\n\u2028\u2029</]", " ", text).replace("*", "x")


def _escape_number(text: str) -> str:
    return text if re.fullmatch(r"-?(?:0|[1-9]\d*)(?:\.\d+)?", text) else f'"{_escape_script(text)}"'


def read_script(values: "Values", draft: Draft, field: str) -> None:
    """JSON is read as the script that it is. A value's hint is the key or variable that it is given to."""
    source, position = draft.source, 0
    keys: list[str | None] = [None, None]  # The current key of each open object.
    code: list[Run] = []
    for token in _SCRIPT_TOKEN.finditer(source):
        kind = str(token.lastgroup)
        start, end = token.span(kind)
        is_key = kind != "mark" and bool(_ASSIGNS.match(source, token.end()))
        if kind == "mark":
            if token[0] == "{":
                keys.append(None)
            elif token[0] == "}" and len(keys) > 2:
                keys.pop()
            elif token[0] in ";()":
                keys[-1] = None
        elif kind != "word":
            code += Run(position, token.start(), source[position : token.start()], _escape_script), gap(end)
            position = token.end()
        if kind in ("comment", "line"):
            draft.add([Run(start, end, token[kind], _escape_comment)], field, prose=False)
        elif kind in ("double", "single", "template", "number"):
            hint = hint_within(keys[-2], keys[-1]) if keys[-1] and not is_key else None
            hint = None if hint in _LINKED_DATA_KEYS else hint
            if kind != "number":
                runs = decoded_runs(source, start, end, _SCRIPT_ESCAPE, _unescape_script, _escape_script)
                if token[kind] not in _LINKED_DATA_KEYS:
                    values.read(draft, runs, field, hint)
            elif len(token[0]) > 6 or (hint and is_telling(hint)):
                number = Run(start, end, token[0], _escape_number, whole=True)
                draft.add([number], field, hint=hint, label=label_for(hint, token[0]), prose=False)
        if is_key:
            keys[-1] = token[kind][:100]
    code.append(Run(position, len(source), source[position:], _escape_script))
    # A quote inside a regular expression can make a string look like code, so the code is read as well.
    if any(set(re.findall(r"[^\W\d]+", run.text)) - _LITERALS for run in code):
        draft.add(code, field, prose=False)


def _unescape_style(escape: str) -> str:
    if not re.match(r"\\[\da-fA-F]", escape):
        return escape[1]
    code = int(escape[1:], 16)
    return "\ufffd" if 0xD800 <= code <= 0xDFFF else chr(code)


def _escape_style(text: str) -> str:
    return re.sub(r"[^\w%/.:,;=+@-]", lambda mark: f"\\{ord(mark[0]):x} ", text)


def _escape_selector(text: str) -> str:
    return re.sub(r"[^\w-]", lambda mark: f"\\{ord(mark[0]):x} ", text)


def read_style(values: "Values", draft: Draft, field: str) -> None:
    """Reads comments, strings, links and selectors. Fonts, colours and lengths hold no text."""
    source = draft.source
    for token in _STYLE_TOKEN.finditer(source):
        if (kind := token.lastgroup) is None:
            continue
        start, end = token.span(kind)
        if kind == "comment":
            draft.add([Run(start, end, token[kind], _escape_comment)], field, prose=False)
            continue
        escape = _escape_selector if kind in ("selector", "office") else _escape_style
        runs = decoded_runs(source, start, end, _STYLE_ESCAPE, _unescape_style, escape)
        if kind in ("selector", "office"):
            name = draft.inner(runs)
            if not is_stock_name(name.source):
                name.add(word_runs(name.source, escape=str), field, prose=False)
        elif kind == "url" or source[max(0, start - 12) : start - 1].rstrip().lower().endswith("url("):
            values.read_link(draft, runs, field)
        else:
            values.read(draft, runs, field)
