"""The codes of Word's fields, such as HYPERLINK "mailto:jane@example.org" \\o "Write to Jane"."""

import re

from anonymizer.detect.hints import tidy_field_name
from anonymizer.formats.common.context import is_telling
from anonymizer.formats.common.runs import Draft, Run
from anonymizer.formats.markup.links import is_stock_name
from anonymizer.formats.markup.values import Values
from anonymizer.language.english.fields import FIELD_WORDS

_STOCK_TEXT = re.compile(r"Office(?: Theme)?|LibreOffice|\W*(?:\d\W*)?|(?:%\d\W?)+|\d-\d")
_ARGUMENT = re.compile(r'\\[@#*]\s*(?:"[^"]*"|\S+)|\\\w\b|"(?P<quoted>[^"]*)"?|(?P<bare>[^\s"]+)')
_MERGED = re.compile(r'\s*MERGEFIELD\s+(?:"([^"]*)"|(\S+))', re.IGNORECASE)
# Citation managers keep their records so.
_JSON_FOLLOWS = re.compile(r"\s*ADDIN [A-Z_ ]*+(?=\{)")


def is_stock(name: str) -> bool:
    return is_stock_name(name) or bool(_STOCK_TEXT.fullmatch(name))


def merged_column(code: str) -> str | None:
    """The column that a mail merge filled the field from, where its name says what it holds."""
    merged = _MERGED.match(code)
    return name if merged and is_telling(name := merged[1] or merged[2] or "") else None


def read_field_code(values: Values, code: Draft, field: str) -> None:
    source, column = code.source, merged_column(code.source)
    if start := _JSON_FOLLOWS.match(source):
        values.read(code, [Run(start.end(), len(source), source[start.end() :])], field)
        return
    for index, argument in enumerate(_ARGUMENT.finditer(source)):
        kind = argument.lastgroup
        if kind is None or is_stock(argument[kind]) or _is_bare_column(argument[kind], column):
            continue
        if index or not ((argument[kind].isalpha() and argument[kind].isupper()) or _MERGED.match(source)):
            text = [Run(*argument.span(kind), argument[kind], _without_quotes)]
            is_link = " " not in argument[kind] or re.search(r"[/\\]", argument[kind])
            (values.read_link if is_link else values.read)(code, text, field)


def _is_bare_column(argument: str, column: str | None) -> bool:
    """A longer name, such as "Okafor_MRN", may hold a person's."""
    return argument == column and FIELD_WORDS.issuperset(tidy_field_name(argument).split())


def _without_quotes(text: str) -> str:
    return re.sub(r'["\\]', "", text)
