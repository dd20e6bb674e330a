"""Words, as surrogates see them. Detection has its own, which may improve; these must stay as they are."""

import re
import unicodedata
from collections.abc import Iterator
from typing import cast

import regex

# Letters with their accents and any invisible characters among them. O'Brien is one word, Voss's is not.
_LETTERS = r"\p{L}(?:[\p{L}\p{M}]|\p{Cf}++(?=\p{L}))*+"
WORD = regex.compile(rf"{_LETTERS}(?:['’](?![sS]\b){_LETTERS})*+")
TOKEN = regex.compile(rf"(?P<possessive>(?<=\w)['’][sS]\b)|(?P<word>{WORD.pattern})|(?P<number>\p{{N}}+)")
# The same tokens in ASCII text, which the standard engine finds sooner.
_ASCII_TOKEN = re.compile(
    r"(?P<possessive>(?<=\w)'[sS]\b)|(?P<word>[A-Za-z]++(?:'(?![sS]\b)[A-Za-z]++)*+)|(?P<number>\d+)"
)
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
_STROKES = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "ð": "d", "æ": "ae", "œ": "oe"})


def tokens_in(text: str) -> Iterator[regex.Match[str]]:
    return cast("Iterator[regex.Match[str]]", (_ASCII_TOKEN if text.isascii() else TOKEN).finditer(text))


def plain(text: str) -> str:
    """The letters and digits alone, without case or accents."""
    if text.isascii():
        return (text if text.isalnum() else text.encode().translate(None, _ASCII_MARKS).decode()).lower()
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold())).translate(_STROKES)


def whole_number(value: str) -> str:
    """pandas writes 4417023 as 4417023.0 if its column has a gap. Anything else is given back as it is."""
    return value[:-2] if value.endswith(".0") and value[:-2].isdecimal() else value


def cased_like(model: str, text: str) -> str:
    return text.upper() if model.isupper() else text.lower() if model.islower() else text


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
