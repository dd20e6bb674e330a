"""Picks each column's ladder: the user's hierarchy, or a built-in one for ages, dates, postcodes and numbers."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any
from unicodedata import normalize

from anonymizer.core.documents import Segment
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.lists import rows_of
from anonymizer.detect.hints import speaks_of_birth, spelled_out, tidy_field_name
from anonymizer.generalize.amounts import read_amounts
from anonymizer.generalize.ladders import ANY, Categories, Ladder, Numbers, Tree
from anonymizer.policy import Policy
from anonymizer.replace.dates import OLDEST_AGE_SHOWN, this_year
from anonymizer.replace.generalize import zip3
from anonymizer.replace.written_date import read_date

_IN_YEARS = re.compile(r"(?i) ?(?:y|yo|y/o|yrs?|years?)(?: old)?$")
_IN_A_YEAR = {"year": 1, "month": 12, "week": 52, "days": 365}
_YEAR = re.compile(r"(?<!\d)(?:1[89]|2[01])\d\d(?=\d{4}\b|\D|$)")
_AGE = re.compile(r"\b(?:age|alter|edad|et[aà]|leeftijd|idade|âge)\b")
_POSTCODE = re.compile(r"\b(?:zip|zipcode|post ?code|postal|plz|postleitzahl|cep)\d?\b")
_KEPT_OF_A_POSTCODE = 3
_BRITISH_INWARD = re.compile(r"(?<=^[A-Z]\d)\d[A-Z]{2}$")  # Of M1 1AE, three characters would be too many.
_MOST = 0.8  # The share of a column's cells that a built-in ladder must read. The rest count as unknown.

# The ladder, and for each distinct cell the number of its value there, or None where it is unknown.
Column = tuple[Ladder, list[int | None]]


def read_hierarchy(path: Path) -> dict[str, tuple[str, ...]]:
    """ARX's form: no header, and a row for each value, which ever broader terms follow."""
    rows = [cells for _, cells in rows_of(path, "--hierarchy", lambda row: 0)]
    if len(set(map(len, rows))) != 1 or len(rows[0]) < 2:
        raise AnonymizerError("--hierarchy needs rows of one length: a value, and then its broader terms")
    paths: dict[str, tuple[str, ...]] = {}
    for row in rows:
        if paths.setdefault(row[0].casefold(), (*row, ANY))[1:] != (*row[1:], ANY):
            raise AnonymizerError("--hierarchy lists one value twice, with different terms; keep one row")
    return paths


def from_hierarchy(cells: Sequence[Segment], path: Path, shown: Callable[[Segment], str]) -> Column:
    known, paths = read_hierarchy(path), []
    for cell in cells:
        if (own := known.get(cell.text.strip().casefold())) is None:
            raise AnonymizerError(f"--hierarchy lacks the value that row {cell.record} has; add a row for it")
        # Where the policy hides the value itself, the ladder starts a rung higher.
        paths.append(own if shown(cell) == cell.text.strip() else (own[1], *own[1:]))
    return Tree(paths), list(range(len(cells)))


def built_in(
    cells: Sequence[Segment],
    rows: Sequence[int],
    is_common: Sequence[bool],
    policy: Policy,
    shown: Callable[[Segment], str],
) -> Column:
    """No rung shows what the policy hides, but for a year, a decade and the start of a postcode."""
    field = cells[0].hint or cells[0].field or ""
    name, texts = (
        spelled_out(tidy_field_name(field)),
        [normalize("NFKC", cell.text).strip() for cell in cells],
    )

    def mostly(fits: Sequence[object]) -> bool:
        return sum(n for n, fit in zip(rows, fits, strict=True) if fit is not None) >= _MOST * sum(rows)

    if _POSTCODE.search(name):
        whole = policy.keep_postcodes or policy.action_for("ADDRESS") == "keep"
        return _postcodes(texts, whole=whole, is_zip="zip" in name)
    hides_old = policy.action_for("AGE") != "keep"
    numbers, form = read_amounts([_IN_YEARS.sub("", text) for text in texts], rows)
    if _AGE.search(name) and mostly(numbers):
        in_a_year = next((n for unit, n in _IN_A_YEAR.items() if unit in f"{name} {form}".lower()), 1)
        top = (OLDEST_AGE_SHOWN + 1) * in_a_year if hides_old else None
        return _numbers(numbers, top=top, in_decades=policy.action_for("AGE_UNDER_90") != "keep", form=form)
    is_birth = speaks_of_birth(field)
    days = [_day(text, policy) for text in texts]
    is_date = is_birth or mostly([cell.label == "DATE_TIME" or None for cell in cells])
    if mostly(days) and (is_date or not any(numbers)):
        if policy.action_for("DATE_TIME") == "keep" and mostly([day and day[1] for day in days]):
            return _calendar(days)
        years = [None if day is None else Decimal(day[0]) for day in days]
        oldest = this_year(policy) - OLDEST_AGE_SHOWN - 1
        bottom = oldest if is_birth and hides_old else None
        return _numbers(years, bottom=bottom, in_decades=policy.action_for("YEAR") != "keep")
    names = [shown(cell) for cell in cells]
    numbers, form = read_amounts([normalize("NFKC", text) for text in names], rows)
    if mostly(numbers) and not any(cell.coded and re.match(r"0\d", cell.text) for cell in cells):
        return _numbers(numbers, form=form)
    # To list a value that few people have would say in which group they are.
    return Categories(
        [
            own if common or own != text else ANY
            for own, text, common in zip(names, texts, is_common, strict=True)
        ]
    ), list(range(len(cells)))


def _day(text: str, policy: Policy) -> tuple[int, int | None, int | None] | None:
    """The year, month and day. A year of two digits is the latest that is not in the future."""
    date = read_date(re.sub(r"[T ]\d\d?:\d\d.*", "", text), "en", policy.date_order == "day-first")
    if date is None or (year := date.get("year")) is None:
        return None
    if not _YEAR.search(text) and year < 100:
        year = this_year(policy) - (this_year(policy) - year) % 100
    return year, date.get("month"), date.get("day")


def _numbered(values: Sequence[object]) -> list[int | None]:
    numbers = iter(range(len(values)))
    return [None if value is None else next(numbers) for value in values]


def _numbers(numbers: Sequence[Decimal | None], **options: Any) -> Column:
    return Numbers([number for number in numbers if number is not None], **options), _numbered(numbers)


def _calendar(days: Sequence[tuple[int, int | None, int | None] | None]) -> Column:
    paths = []
    for year, month, day in filter(None, days):
        in_month = f"{year}-{month:02}" if month else str(year)
        bands = (f"{year // n * n}-{year // n * n + n - 1}" for n in (5, 10, 20))
        paths.append((f"{in_month}-{day:02}" if day else in_month, in_month, str(year), *bands, ANY))
    return Tree(paths), _numbered(days)


def _postcodes(texts: Sequence[str], *, whole: bool, is_zip: bool) -> Column:
    codes = [re.sub(r"\W", "", text.removesuffix(".0")).upper() for text in texts]
    if is_zip and any(len(code) >= 5 and code.isdecimal() for code in codes):
        # A spreadsheet drops leading zeros, and ZIP+4 is as exact as an address.
        codes = [code.zfill(5 if len(code) < 6 else 9)[:5] if code.isdecimal() else code for code in codes]
    known = [code if re.search(r"\d", code) else None for code in codes]
    if not any(known):
        return Categories([ANY]), _numbered(known)
    width = max(len(code) for code in known if code)
    longest = width if whole else min(_KEPT_OF_A_POSTCODE, width)
    paths = []
    for code in filter(None, known):
        kept = code if whole else "" if zip3(code) == "000" else _BRITISH_INWARD.sub("", code)
        rungs = (kept[:n].ljust(width, "*") if kept else ANY for n in range(longest, 0, -1))
        paths.append((*rungs, ANY))
    return Tree(paths), _numbered(known)
