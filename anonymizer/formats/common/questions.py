"""A code or a question says what its value is: in an observation, a questionnaire or a row of a long table."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from anonymizer.detect.hints import meaning_of_field, speaks_of_birth
from anonymizer.replace.dates import OLDEST_AGE_SHOWN

BIRTH = "BIRTH"  # A date of birth, whose very year can show an age over 89.
_TABLE = Path(__file__).parents[2] / "data" / "standards" / "questions.toml"
_LONGEST_WORDING, _LONGEST_ANSWER, _OLDEST_PERSON = 120, 200, 125
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|['’]s\b")
_LEAD_IN = re.compile(
    r"(?:\d+[a-z]? )?(?:please )?(?:what (?:is|was)|enter|provide|give|state) (?:your |the )?"
)
_NO_LIFETIME = re.compile(r"gestation|fetal|foetal|menstrual|specimen age|sample age|bone age|lung age")
_UNITS_IN_A_YEAR = {
    unit: count
    for units, count in (
        ("a a_j a_g y yr yrs year years", 1),
        ("mo mos month months", 12),
        ("wk wks w week weeks", 365.25 / 7),
        ("d day days", 365.25),
        ("h hr hrs hour hours", 365.25 * 24),
    )
    for unit in units.split()
}
_AGE = re.compile(r"(?i)[<>=~ ]*(\d{1,7}(?:[.,]\d+)?)[ -]?([a-z_]*)(?:[ -]old)?")
_OLD_ENOUGH = OLDEST_AGE_SHOWN + 1
# The three issuing agencies' forms of a device identifier with its production data: GS1, HIBCC and ICCBBA.
_UDI = re.compile(
    r"(?:[({]01[)}]\d{14}[({]\d\d[)}]|01\d{14}(?:1[017]|21)|\+[A-Z]\w{5,22}/[$\d]|=/\w{16}=)\S+"
)
_UID = re.compile(r"(?:urn:oid:)?[12](?:\.(?:0|[1-9]\d*)){5,}|(?:urn:oid:)?2\.25\.\d{20,39}")
_PUBLIC_OID = re.compile(
    r"(?:urn:oid:)?(?:2\.16\.840\.1\.113883\.(?:[124-6]|1[0-2]|3\.(?:26|88))|1\.2\.840\.10008|1\.0"
    r"|1\.3\.6\.1\.4\.1\.19376|2\.16\.840\.1\.114222\.4\.(?:5|11))(?:\.\d+)*"
)


def _digits(least: int) -> re.Pattern[str]:
    return re.compile(rf"(?:\D*+\d){{{least}}}")


# "Cell number" and "IP" are lab tests too, so an answer must be able to be what was asked for.
_FITS = {
    "PERSON": re.compile(r"\W*[^\W\d]"),
    "PHONE_NUMBER": _digits(7),
    "US_SSN": _digits(4),
    "CREDIT_CARD": _digits(4),
    "EMAIL_ADDRESS": re.compile(r".+@"),
    "IP_ADDRESS": re.compile(r"(?:\w*[.:]){3}"),
    "DATE_TIME": re.compile(r"(?!\d{1,5}(?:[.,]\d+)?\Z)\D*\d"),
    "ORGANIZATION": re.compile(r"\W*[^\W\d]"),
    **dict.fromkeys(("ID", "MEDICAL_RECORD", "US_NPI", "UK_NHS"), _digits(2)),
}
_FITS[BIRTH] = _FITS["DATE_TIME"]
_NO_ANSWER = re.compile(
    r"(?i)\W*(?:yes|no|true|false|y|n|n/?a|none|null|unk(?:nown)?|other|refused|declined|pos(?:itive)?"
    r"|neg(?:ative)?|normal|abnormal|not \w+)?\W*|.*\[[A-Z][A-Z0-9_]*_[0-9a-z]+\].*"
)


@cache
def _table() -> tuple[dict[str, str], dict[str, re.Pattern[str]]]:
    table = tomllib.loads(_TABLE.read_text(encoding="utf-8"))
    codes = {code: kind for kind, listed in table["codes"].items() for code in listed}
    return codes, {kind: re.compile(pattern) for kind, pattern in table["wordings"].items()}


@lru_cache(maxsize=4096)
def _asked_in(wording: str) -> str | None:
    words = " ".join(re.findall(r"[^\W_]+", _ASIDE.sub("", wording).replace("#", " number ")))
    if lead := _LEAD_IN.match(words.lower()):
        words = words[lead.end() :]
    kind = next((kind for kind, pattern in _table()[1].items() if pattern.fullmatch(words.lower())), None)
    if (
        not kind
        and (meaning := meaning_of_field(words))
        and (meaning.sure or meaning.kind in ("AGE", "YEAR"))
    ):
        kind = meaning.kind
    if kind in ("DATE_TIME", "YEAR") or re.match("(?i)when .*born", words):
        return BIRTH if speaks_of_birth(words) else kind if kind == "DATE_TIME" else None
    return None if kind == "AGE" and _NO_LIFETIME.search(wording.lower()) else kind


def asked_for(codes: Iterable[str] = (), wordings: Iterable[str] = ()) -> str | None:
    """The label of the answer, `BIRTH`, or "AGE" for an age of any size. None where it is no identifier."""
    by_code = next(filter(None, (_table()[0].get(code.strip()) for code in codes)), None)
    return by_code or next(
        filter(None, (_asked_in(w) for w in wordings if 0 < len(w) <= _LONGEST_WORDING)), None
    )


def shows_great_age(value: str, unit: str = "") -> bool:
    """Whether an age is over 89. Without a unit it is in years, or in days where nobody lives so many years."""
    if not (age := _AGE.fullmatch(value.strip())):
        return False
    amount, unit = float(age[1].replace(",", ".")), (unit or age[2]).strip().lower()
    in_a_year = _UNITS_IN_A_YEAR.get(unit) or (1 if amount <= _OLDEST_PERSON else _UNITS_IN_A_YEAR["d"])
    return amount / in_a_year >= _OLD_ENOUGH


def is_public_oid(value: str) -> bool:
    """Whether an object identifier lies in a standard's own branch, and so names no site, study or person."""
    return bool(_PUBLIC_OID.fullmatch(value))


def is_device_or_study_id(value: str) -> bool:
    """A unique device identifier or a DICOM UID, which is known by its form wherever it stands."""
    return bool(_UDI.fullmatch(value) or (_UID.fullmatch(value) and not is_public_oid(value)))


def label_of_answer(asked: str | None, value: str, unit: str = "") -> str | None:
    """The label of a whole answer, given what `asked_for` said. None where the question does not explain it.

    A bare year of birth is left to the caller, since the policy decides whether it shows a great age.
    """
    value = value.strip()
    if len(value) > _LONGEST_ANSWER or _NO_ANSWER.fullmatch(value):
        return None
    if is_device_or_study_id(value):
        return "ID"
    if asked == "AGE":
        return ("AGE" if shows_great_age(value, unit) else "AGE_UNDER_90") if _AGE.fullmatch(value) else None
    if not asked or (unit and not unit.startswith("{") and re.fullmatch(r"[\d.,]{1,6}", value)):
        return None
    if asked in _FITS and not _FITS[asked].match(value):
        return None
    return "DATE_TIME" if asked == BIRTH else asked
