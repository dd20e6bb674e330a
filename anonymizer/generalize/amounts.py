"""Reads a column of numbers as people write them: with a unit, groups of thousands, or a decimal comma."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

_AMOUNT = re.compile(
    r"(?P<before>[$€£¥] ?)?"
    r"(?P<digits>-?(?:[0-9]{1,3}(?:[.,' ][0-9]{3}){1,4}|[0-9]{1,15})(?:[.,][0-9]+)?)"
    r"(?P<after> ?(?:%|€|kg|cm)| [A-Za-z]{1,6})?"
)
_DECIMAL_COMMA = re.compile(r",(?:\d\d?|\d{4,})$|\.\d{3}[.,]")
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_BARE = "{}"


def read_amounts(texts: Sequence[str], rows: Sequence[int]) -> tuple[list[Decimal | None], str]:
    """The numbers that have the unit which most rows have, and a format string that holds that unit."""
    found = [_AMOUNT.fullmatch(text) for text in texts]
    forms = [own and f"{own['before'] or ''}{_BARE}{own['after'] or ''}" for own in found]
    counts = Counter({_BARE: 0})
    for form, count in zip(forms, rows, strict=True):
        counts[form or _BARE] += count if form else 0
    usual = max(counts, key=counts.__getitem__)
    digits = [own["digits"] if own and form == usual else "" for own, form in zip(found, forms, strict=True)]
    thousands = "." if _groups_by_points(digits) else ","
    return [_value(own, thousands) for own in digits], usual


def _groups_by_points(numbers: Sequence[str]) -> bool:
    """1.080 is a thousand and eighty beside 71,5 or beside 980, and otherwise a little over one."""
    if any(map(_DECIMAL_COMMA.search, numbers)):
        return True
    pointed = [own for own in numbers if "." in own]
    has_hundreds = any(len(own) == 3 and own.isdecimal() for own in numbers)
    return bool(pointed) and has_hundreds and all(map(_LIKE_THOUSANDS.fullmatch, pointed))


def _value(number: str, thousands: str) -> Decimal | None:
    whole, _, fraction = (
        re.sub(rf"[{thousands}' ](?=\d{{3}}(?!\d))", "", number).replace(",", ".").partition(".")
    )
    # Floating point leaves long tails.
    return Decimal(f"{whole}.{fraction[:6]}") if whole and "." not in fraction else None
