"""One spelling for the ways in which exports write an id."""

import re
import unicodedata
import uuid

_URN = re.compile(r"\Aurn:(?:uuid|oid):")
_UUID = re.compile(r"\{?[\da-f]{8}(?:-?[\da-f]{4}){4}[\da-f]{8}\}?")
_AS_DECIMAL = re.compile(r"(\d+)[.,]0+")
# Shorter ones stay as they are, since 1-23 and 12-3 are two people in many a study.
_GROUPED = re.compile(r"(?=(?:\D*\d){7})\d+(?:[ .-]\d+)+")
_PREFIXED = re.compile(r"[a-z]{1,3}[ -]?0*(\d{6,})")
_PLACEHOLDER = re.compile(r"|\W+|0|nan?|n/a|nil|null|none|unk(?:nown)?|tbd|x+|9{4,}|123456789")


def normal(value: str) -> str | None:
    """None for what is written where an id is missing."""
    value = _URN.sub("", unicodedata.normalize("NFKC", value).strip().casefold()).lstrip("'")
    if not value.isdecimal():
        if _UUID.fullmatch(value):
            return str(uuid.UUID(value))
        if number := _AS_DECIMAL.fullmatch(value):
            value = number[1]
        elif _GROUPED.fullmatch(value):
            value = re.sub(r"\D", "", value)
    if value.isdecimal():
        value = value.lstrip("0") or "0"
    return None if _PLACEHOLDER.fullmatch(value) else value


def for_shift(subject: str) -> str:
    """E7730412 may be 7730412 or somebody else. Sharing a shift is right in one case, and harmless in the other."""
    return prefixed[1] if (prefixed := _PREFIXED.fullmatch(subject)) else subject


def issuer_of(given: str) -> tuple[str, str]:
    """How an issuer is named, and its name. One issuer can have a name of each kind, so only like ones compare."""
    name = _URN.sub("", given.strip().casefold()).partition("&")[0].rstrip("/")
    return "oid" if re.fullmatch(r"[\d.]+", name) else "uri" if ":" in name else "name", name


def look_alike(first: str, second: str) -> bool:
    """Whether two ids seem to come from one series."""
    return len(first) > 4 and re.sub(r"\d", "0", first) == re.sub(r"\d", "0", second)
