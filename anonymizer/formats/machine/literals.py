"""String literals: what they say, and how new text is spelt in them."""

import re
import unicodedata
from functools import lru_cache

from anonymizer.formats.common.runs import Escape, Run
from anonymizer.formats.machine.values import backslash_runs

_OPENING = re.compile(r"""(?P<prefix>[A-Za-z@$]{0,3}#{0,4})(?P<quote>\"\"\"|'''|["'`])""")
# As in Perl's qw(a b) and Ruby's %w[a b].
_DELIMITED = re.compile(r"(?:q[qwx]?|%[qQwWx]?)[({\[</|!]")
_RAW_IN_SINGLE_QUOTES = {"Bash", "PowerShell", "Docker", "Makefile", "Bash Session"}
_DOUBLES_QUOTES = re.compile(r"SQL|SAS|PowerShell|VB")
_INTERPOLATES = re.compile(r"Bash|Docker|Makefile|PHP|Perl|Kotlin|Groovy|Dart|Julia")
_HEREDOC = re.compile(r"<<[<~-]?[ \t]*[\"']?(\w+)[\"']?")
# In a part of a string, between two of its interpolations, it is not known which quotes stand around it.
_ANY_QUOTE = r"""["'`]"""
_FIELD = r"\$\{[\w.]*+\}?|\$\w++|\$\(|#?\{+[\w.]*+(?:![rsa])?\}*|\}+|%\(\w+\)\w|%[sdr](?!\w)|![rsa](?=[:}])"


@lru_cache(maxsize=256)
def _escape(language: str, prefix: str, quote: str, is_raw: bool) -> Escape:
    def escape(text: str) -> str:
        if "b" in prefix:
            text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
        if len(quote) < 3:
            text = re.sub(r"\r\n?|\n", " " if is_raw else "\n", text)
        if "f" in prefix:
            text = text.replace("{", "{{").replace("}", "}}")
        if not quote:
            return re.sub(r"[\\{}$`\"]", "", text).replace("'", "’").replace("\n", " ")
        if _DOUBLES_QUOTES.search(language) or "@" in prefix:
            return text.replace(quote[0], 2 * quote[0])
        if is_raw:
            return text.replace(quote[0], "").rstrip("\\")
        signs = (
            "\\" + quote[0] + "$" * (quote == "`" or (quote == '"' and bool(_INTERPOLATES.search(language))))
        )
        text = "".join(f"\\{sign}" if sign in signs else sign for sign in text)
        return text.replace("\n", "\\n") if len(quote) < 3 else text

    return escape


@lru_cache(maxsize=64)
def _syntax(quote: str, word: str, is_raw: bool) -> re.Pattern[str]:
    """What no replacement may touch. In a raw string a backslash still keeps a quote from ending it."""
    quotes = re.escape(quote) if quote else _ANY_QUOTE
    ending = rf"|(?<!\w){word}(?!\w)" if word else ""
    raw = r"\\[\\\"'\n]|" if is_raw else ""
    return re.compile(rf"{raw}(?P<escape>\\N\{{[^}}]*+\}}|\\.)|{quotes}|{_FIELD}{ending}", re.DOTALL)


def string_runs(source: str, start: int, end: int, language: str) -> list[Run]:
    """For the tokens of a string, quotes included. Placeholders such as `{name}` are read, and stay."""
    if language in ("Perl", "Ruby") and (delimited := _DELIMITED.match(source, start, end)):
        first, last = delimited.end(), end - (source[end - 1] in ")}]>/|!")
        return string_runs(source, first, last, "") if first < last else []
    opening = _OPENING.match(source, start, end)
    # After an interpolation, the first quote is the closing one.
    if opening and (source[start - 1 : start] == "}" or opening.end() == end) and start:
        opening = None
    prefix, quote = (opening["prefix"].lower(), opening["quote"]) if opening else ("", "")
    is_raw = (
        "r" in prefix
        or "@" in prefix
        or (quote == "'" and language in _RAW_IN_SINGLE_QUOTES)
        or (quote == "`" and language == "Go")
        or bool(_DOUBLES_QUOTES.search(language) and language != "MySQL")
    )
    escape = _escape(language, prefix, quote, is_raw)
    heredoc = _HEREDOC.match(source, start, end)
    position = opening.end() if opening else start
    runs = [Run(start, position, "", None)]

    def text_until(stop: int) -> list[Run]:
        if is_raw:
            return [Run(position, stop, source[position:stop], escape)]
        return backslash_runs(source, position, stop, escape)

    for mark in _syntax(quote, heredoc[1] if heredoc else "", is_raw).finditer(source, position, end):
        # A word in braces is a placeholder only where the string says so; elsewhere it could be a name.
        if mark["escape"] or (
            mark[0][0] in "{#" and not mark[0].islower() and mark[0].strip("#{}0123456789")
        ):
            continue
        runs += text_until(mark.start())
        is_edge = mark.end() == end and mark[0][-1] in "\"'`"
        runs.append(Run(*mark.span(), "" if is_edge else mark[0], None))
        position = mark.end()
    return [run for run in (*runs, *text_until(end)) if run.start < run.end]
