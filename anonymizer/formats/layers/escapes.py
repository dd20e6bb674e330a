"""Characters in another spelling: HTML entities, percent-encoding and Markdown's backslashes."""

import functools
import html
import html.entities
import re
from collections.abc import Callable, Iterator
from urllib.parse import quote, unquote

from anonymizer.formats.common.runs import Escape, Run, decoded_runs
from anonymizer.formats.layers.pieces import Passage, Piece

WEB_ADDRESS = re.compile(r"(?:https?|ftps?|wss?)://|www\.", re.IGNORECASE)
# Text that has been through many programs has its ampersands and percent signs escaped as many times.
_ENTITY = re.compile(r"&(?:(?:amp;)++|#\d{1,7};|#[xX][\da-fA-F]{1,6};|[A-Za-z][A-Za-z\d]{1,30};)")
_ENTITY_WORD = re.compile(r"(?<!\S)[^\s&]*+&\S*+")
_WORD_ENDS = r"""\s"'<>"""
_FOLLOWER = "%[89ab][0-9a-f]"
_PERCENT_ESCAPE = (
    rf"%(?:25)++|%[2-7][0-9a-f]|%0[9ad]|%[cd][0-9a-f]{_FOLLOWER}|%e[0-9a-f](?:{_FOLLOWER}){{2}}"
    rf"|%f[0-4](?:{_FOLLOWER}){{3}}"
)
_PERCENT = re.compile(rf"{_PERCENT_ESCAPE}|(?<=[^\W_])\+(?![\w.+-]{{0,64}}(?:@|%40))", re.IGNORECASE)
# Every sign of the word must begin an escape, or SQL's '%555-0100%' and a path's "\.ssh" would be misread.
_PERCENT_WORD = re.compile(
    rf"(?<![^{_WORD_ENDS}])[^{_WORD_ENDS}%]*+(?:(?:{_PERCENT_ESCAPE})[^{_WORD_ENDS}%]*+)++(?!%)",
    re.IGNORECASE,
)
_MARKDOWN = re.compile(r"\\[-_*.\[\]()#+@~!]")
_MARKDOWN_WORD = re.compile(rf"(?<!\S)[^\s\\]*+(?:{_MARKDOWN.pattern}[^\s\\]*+)++(?!\\)")
_MEANS_EMPHASIS = re.compile(r"[*\\`]|(?<![^\W_])_|_(?![^\W_])")


def escape_html(text: str) -> str:
    return html.escape(text, quote=False)


def entity_runs(source: str, start: int, end: int, escape: Escape) -> list[Run]:
    runs = []
    for entity in _ENTITY.finditer(source, start, end):
        if character := _character(entity[0]):
            if start < entity.start():
                runs.append(Run(start, entity.start(), source[start : entity.start()], escape))
            runs.append(Run(*entity.span(), character, escape, whole=True))
            start = entity.end()
    return [*runs, Run(start, end, source[start:end], escape)] if start < end else runs


def _character(entity: str) -> str:
    if entity.startswith("&amp;"):
        return "&"
    return (html.unescape(entity) if entity[1] == "#" else html.entities.html5.get(entity[1:], ""))[:1]


def _words_near(sign: str, word: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """As `word.finditer`, which is slow, but only on the lines that hold the sign."""
    end = 0
    while (found := text.find(sign, end)) >= 0:
        start, end = text.rfind("\n", 0, found) + 1, text.find("\n", found) + 1 or len(text)
        yield from word.finditer(text, start, end)


def entities(text: str) -> list[Piece]:
    """A web address is read as it is spelt, here and below, so that it keeps the fake that it always had."""
    if "&" not in text or not any(_character(entity[0]) for entity in _ENTITY.finditer(text)):
        return []
    return _in_words(
        text,
        (word for word in _words_near("&", _ENTITY_WORD, text) if not WEB_ADDRESS.search(word[0])),
        lambda word: entity_runs(text, *word.span(), escape_html),
    )


def percent(text: str, *, in_links: bool = False) -> list[Piece]:
    if "%" not in text:
        return []

    def runs(word: re.Match[str]) -> list[Run]:
        # The signs that the word leaves bare stay bare, but for those that part a query.
        safe = "".join(sign for sign in "/:@," if sign in word[0])
        escape = functools.partial(quote, safe=safe, errors="replace")
        return decoded_runs(text, *word.span(), _PERCENT, _unquoted, escape)

    words = (
        word for word in _words_near("%", _PERCENT_WORD, text) if in_links or not WEB_ADDRESS.search(word[0])
    )
    return _in_words(text, words, runs)


def _unquoted(escape: str) -> str:
    return " " if escape == "+" else unquote(escape)[0]


def markdown(text: str) -> list[Piece]:
    if "\\" not in text:
        return []
    return _in_words(
        text,
        _words_near("\\", _MARKDOWN_WORD, text),
        lambda word: decoded_runs(text, *word.span(), _MARKDOWN, lambda mark: mark[1], _escape_markdown),
    )


def _escape_markdown(text: str) -> str:
    return _MEANS_EMPHASIS.sub(r"\\\g<0>", text)


def _in_words(
    text: str, words: Iterator[re.Match[str]], read: Callable[[re.Match[str]], list[Run]]
) -> list[Piece]:
    """Only a replacement that begins in one of these words is escaped."""
    runs: list[Run] = []
    position = 0
    for word in words:
        decoded = read(word)
        if any(run.whole for run in decoded):
            runs += Run(position, word.start(), text[position : word.start()]), *decoded
            position = word.end()
    if not runs:
        return []
    runs.append(Run(position, len(text), text[position:]))
    return [Passage([run for run in runs if run.text], main=True)]
