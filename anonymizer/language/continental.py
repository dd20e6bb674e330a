"""What German, Spanish, French, Italian, Dutch and Portuguese are described with alike."""

import unicodedata

from anonymizer.language.base import Filter
from anonymizer.language.calendars import CALENDARS
from anonymizer.language.cues import Cue, Words, words

NAME = r"[A-ZÀ-ÖØ-Þ][^\W\d_]{1,30}+"
HOUSE_NUMBER = (
    r"\d{1,4}+(?: ?[a-dA-D](?![\w'/]| [a-zà-ÿ])|[a-zA-Z])?(?:[/-]\d{1,3}+|/[A-Za-z]){0,2}(?!\w|[.,:]\d)"
)


def street_name(particles: str) -> str:
    """What follows the kind of street, as in: de la Croix-Rousse."""
    part = (
        rf"(?:{particles})?(?:(?:[A-Z]|Dr|Dra|Prof|St|Sta|Gral)\. ?)?{NAME}(?:['-][^\W\d_]{{1,30}}+){{0,4}}"
    )
    return rf"{part}(?: {part}){{0,3}}"


def months(code: str, others: str = "") -> Words:
    """People leave out accents."""
    names = " ".join((*CALENDARS[code][:2], others)).lower()
    return words(f"{names} {unicodedata.normalize('NFD', names).encode('ascii', 'ignore').decode()}")


def filters(
    *,
    relative: str,
    relative_example: str,
    before_eponym: str,
    eponym_example: str,
    plain: str,
    plain_example: str,
) -> tuple[Filter, ...]:
    return (
        Filter(
            "relative-date",
            "DATE_TIME",
            relative_example,
            value=Cue(rf"(?:\b(?:{relative}|\d\d?:\d\d)\b\W*+)++"),
        ),
        Filter(
            "eponym",
            "PERSON LOCATION ORGANIZATION",
            eponym_example,
            value=Cue(r"\S+"),
            before=Cue(rf"\b(?:{before_eponym}) ?"),
        ),
        Filter("role-or-greeting", "PERSON LOCATION ORGANIZATION", plain_example, value=Cue(plain)),
    )
