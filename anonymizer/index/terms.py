"""What a value is filed and looked up under. These spellings are part of the index's format."""

import re
from collections.abc import Iterator, Sequence

from anonymizer.index.store import Cipher
from anonymizer.replace.people import name_words
from anonymizer.replace.words import plain
from anonymizer.subjects.ids import normal

_STREET = re.compile(r"(\d+\w?)\W+([^\W\d_]{2,})|([^\W\d_]{4,})\W+(\d{1,4}\w?)\b")
_PHONE_END = 9


def value_term(value: str) -> str:
    return f"value {plain(normal(value) or '')}"


def near_terms(value: str) -> Iterator[str]:
    """What survives another way of writing a phone number or an address."""
    if (digits := plain(value)).isdecimal() and len(digits) >= _PHONE_END:
        yield f"phone {digits[-_PHONE_END:]}"
    elif "@" not in value and " " in value.strip() and (street := _STREET.search(value)):
        yield f"street {plain(street[1] or street[4])} {plain(street[2] or street[3])}"


def name_terms(words: Sequence[str]) -> list[str]:
    return [f"name {word}" for word in words if len(word) > 1]


def words_of(name: str) -> list[str]:
    return name_words(name)[:8]


def word_mark(cipher: Cipher, word: str) -> str:
    """Enough to compare two names by, and not to read either."""
    return word if len(word) == 1 else word[0] + cipher.token(f"word {word}")[:3].hex()
