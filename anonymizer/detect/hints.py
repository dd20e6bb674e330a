"""What the name of a column or key says about its values."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from anonymizer.language import LANGUAGES
from anonymizer.language.base import CATEGORY, PROSE, QUANTITY
from anonymizer.language.english import fields
from anonymizer.language.other_fields import OTHER_FIELDS


class Meaning(NamedTuple):
    """`kind` is a label, or else QUANTITY, CATEGORY or PROSE. Unless `sure`, the values must bear it out."""

    kind: str
    sure: bool


_WORD_BOUNDARY = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|(?<=[A-Za-z])(?=\d)|[\W_]+",
)
_FIELD_WORD = "|".join(sorted(fields.FIELD_WORDS, key=lambda word: (-len(word), word)))
_FIRST_FIELD_WORD = re.compile(rf"({_FIELD_WORD})(?=(?:{_FIELD_WORD}){{0,4}}\Z)")
_REMARK = re.compile(r"\([^()]*\)|\[\]")


@lru_cache(maxsize=4096)
def tidy_field_name(name: str) -> str:
    """ "lastName", "LAST_NAME" and "Last name" all become "last name"."""
    return " ".join(filter(None, _WORD_BOUNDARY.split(name[:100]))).lower()


def _taken_apart(word: str) -> list[str]:
    parts, position = [], 0
    while part := _FIRST_FIELD_WORD.match(word, position):
        parts.append(fields.ABBREVIATIONS.get(part[1], part[1]))
        position = part.end()
    return parts or [word]


def spelled_out(tidy: str) -> str:
    """ "ptfname" becomes "pt fname". A word is split only if all its parts are usual in field names."""
    return " ".join(part for word in tidy.split() for part in _taken_apart(word))


def _plain_words(name: str) -> str:
    name = unicodedata.normalize("NFKD", _REMARK.sub(" ", name[:100]).replace("#", " number "))
    return tidy_field_name("".join(c for c in name if not unicodedata.combining(c))).replace("ß", "ss")


@cache
def _patterns() -> list[tuple[re.Pattern[str], Meaning]]:
    """A header is too short to tell its language by, so all are tried."""
    return [
        (re.compile(rf"(?:{pattern})(?:e?s)?(?: \d{{1,2}})?"), Meaning(kind, sure))
        for sure in (True, False)
        for language in (*LANGUAGES.values(), OTHER_FIELDS)
        for kind, pattern in (language.sure_fields if sure else language.likely_fields).items()
    ]


def _looked_up(tidy: str) -> Meaning | None:
    if tidy in fields.PROSE_NAMES:  # Spares a run over free text the compiling of every pattern.
        return Meaning(PROSE, False)
    if about := fields.ABOUT.match(tidy):
        return Meaning(CATEGORY if about["flag"] else QUANTITY, False)
    meaning = next((meaning for pattern, meaning in _patterns() if pattern.fullmatch(tidy)), None)
    # "num_patient" can be a count, and "numero_patient" cannot.
    is_sure_id = (
        meaning and meaning.sure and meaning.kind in ("ID", "MEDICAL_RECORD") and tidy[:6] == "numero"
    )
    if not is_sure_id and (one := fields.NUMBER_OF_ONE.fullmatch(tidy)):
        thing = _looked_up(one[1])
        is_telling = thing and thing.kind in ("PHONE_NUMBER", "US_SSN", "CREDIT_CARD", QUANTITY)
        return thing if is_telling else Meaning("ID", False)
    return meaning


@lru_cache(maxsize=4096)
def meaning_of_field(name: str) -> Meaning | None:
    tidy = _plain_words(name)
    if meaning := _looked_up(tidy):
        return meaning
    return _looked_up(apart) if (apart := spelled_out(tidy)) != tidy else None


def speaks_of_birth(name: str) -> bool:
    plain = spelled_out(_plain_words(name))
    return "brthdt" in name.lower() or any(
        each.birth_fields.regex.search(plain) for each in LANGUAGES.values()
    )


def speaks_of_position(name: str) -> bool:
    """Whether a decimal under this name is a latitude or a longitude."""
    return bool(fields.POSITION.search(_plain_words(name)))


def label_for_field(name: str) -> str | None:
    """The label of every value under this name, for a caller that has no sample to go by."""
    meaning = meaning_of_field(name)
    return meaning.kind if meaning and meaning.sure else fields.PLAIN.get(tidy_field_name(name))
