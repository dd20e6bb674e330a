"""Shifts and generalizes the dates of one document."""

import re
from collections.abc import Callable, Iterable
from datetime import date, timedelta

from anonymizer.core.documents import Segment
from anonymizer.core.spans import Finding
from anonymizer.policy import CustomPattern, Policy
from anonymizer.policy.actions import action_named
from anonymizer.replace.keyed import Keyed
from anonymizer.replace.spelling import ordinal_suffix
from anonymizer.replace.words import cased_like
from anonymizer.replace.written_date import WrittenDate

OLDEST_AGE_SHOWN = 89
_MONTH_FIRST_COUNTRIES = ("US", "PH", "JP", "CN", "TW", "KR", "HU")
_BIRTH = re.compile(r"(?i)(?<![a-z])(?:d\.?o\.?b|born|na[cs]c?i|nat[oa]\b|naiss|geb|née?\b)|bi?rth")
# A cue speaks of the date after it, and not of one in the next sentence or line.
_EARLIER_DATE = re.compile(r"(?s).*(?:\d[/.-]\d+|\d{4})(?=.*(?:\n|[^\W\d]{3}))")
# Seconds since 1970, up to 2030. Digits that begin with 19 may be a date and an hour.
_EPOCH = re.compile(r"(?P<seconds>1[0-8]\d{8})(?P<fraction>(?:\d{3}){0,3}(?:\.\d+)?)")
_SECONDS_IN_A_DAY = 86_400
_LONE_DAY = re.compile(r"(?i)(the )?(\d\d?)(st|nd|rd|th)")
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_TO = "and|to|al|y|bis|und|au|et|tot|t/m|en|a|e"
_RANGE = re.compile(rf"(?i)(?<![\d:/.-])({_DAY})(\.? ?(?:[-–&]|{_TO}) ?)({_DAY})(?![\w:/-]|\.\d)")
_MONTH_NAME = re.compile(r"[^\W\d]{3}")
_NUMERIC = re.compile(r"\d\d?[/. -]\d\d?(?!\d)")
_DAY_AND_MONTH = re.compile(r"\s*(\d\d?)([/.-])(\d\d?)\2\d\d")
_ORDER_IN_HINT = re.compile(r"(?i)(?<![a-z/.-])(?:(?P<day_first>dd[/.-]?mm)|mm[/.-]?dd)")
_LONG_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_PIECES = re.compile(rf"(?i)(\d{{3,}}|{_DAY})")
# A two-digit year is read as lying ahead, as an expiry date may, by at most this much.
_YEARS_AHEAD = 3


def shift_in_days(keyed: Keyed, whole_weeks: bool) -> int:
    """Never zero, and short of a full year, which would leave a date without a year as it was."""
    unit, most = (7, 52) if whole_weeks else (1, 364)
    steps = keyed.below(2 * most, "date shift") - most
    return unit * (steps + (steps >= 0))


def this_year(policy: Policy) -> int:
    return policy.reference_year or date.today().year


def old_birth_years(policy: Policy) -> tuple[CustomPattern, ...]:
    """Bare years are kept. Where dates stay readable, "born in 1931" must still not show an age over 89."""
    if action_named(policy.action_for("DATE_TIME")).looks != "date":
        return ()
    decade, last = divmod(this_year(policy) - OLDEST_AGE_SHOWN - 1, 10)
    years = rf"(?:{'|'.join(map(str, range(180, decade)))})\d|{decade}[0-{last}]"
    cue = (
        r"\b(?:born|b\.|dob|yob|birth(?: ?year)?|geb\.|geboren|jahrgang|née?|nas?cid[oa]|nació|nasceu|nat[oa])"
        r"""(?: (?:in|was|is|en|em|nel))?[ :="']{1,4}"""
    )
    return (CustomPattern("old-birth-year", "DATE_TIME", rf"(?i){cue}(?P<value>{years})(?![\w/]|[.-]\d)"),)


def with_date_order(hint: str, sample: Iterable[str]) -> str:
    """A column's name, led by the order that its dates show. Rows are handled apart, and only the hint goes along."""
    pairs = [(int(found[1]), int(found[3])) for found in map(_DAY_AND_MONTH.match, sample) if found]
    lead = sum((first > 12) - (second > 12) for first, second in pairs)
    return f"({'dd/mm' if lead > 0 else 'mm/dd'}) {hint}" if lead else hint


class Calendar:
    """What a document says about how to read its dates."""

    def __init__(
        self, policy: Policy, locale: str, year: int, read: Callable[[str, str, bool], WrittenDate | None]
    ) -> None:
        self._policy, self.locale = policy, locale
        self._this_year = year
        self._orders: dict[bool | None, int] = {True: 0, False: 0, None: 0}
        self._year: int | None = None  # For dates that give none: the year last mentioned, or else the first.
        self._has_old_age = False
        self._last: date | None = None
        self._by_day: dict[int, date] = {}
        self._read = read
        self.guesses = 0
        self.hid_old_age = False  # Whether that is why the last date was not given.

    def study(self, mentions: list[tuple[str, str]]) -> None:
        for label, value in mentions:
            self._has_old_age |= label == "AGE"
            if label != "DATE_TIME":
                continue
            if self._year is None and (year := _LONG_YEAR.search(value)):
                self._year = int(year[0])
            written = self._read(value, self.locale[:2], False) if _NUMERIC.match(value) else None
            if written and not written.ambiguous:
                self._orders[written.day_first] += 1

    def _written(self, value: str, segment: Segment) -> WrittenDate | None:
        lead = self._orders[True] - self._orders[False]
        if self._policy.date_order:
            return self._read(value, self.locale[:2], self._policy.date_order == "day-first")
        if segment.hint and (stated := _ORDER_IN_HINT.search(segment.hint)):
            return self._read(value, self.locale[:2], bool(stated["day_first"]))
        day_first = lead > 0 if lead else not self.locale.endswith(_MONTH_FIRST_COUNTRIES)
        written = self._read(value, self.locale[:2], day_first)
        self.guesses += bool(written and written.ambiguous and not lead and segment.hint)
        return written

    def _resolved(self, written: WrittenDate, segment: Segment, finding: Finding) -> date | None:
        """None for an impossible date, and for one that could give away an age over 89."""
        lead_in = (segment.before[-24:] + segment.text[max(0, finding.start - 24) : finding.start])[-24:]
        lead_in = _EARLIER_DATE.sub("", lead_in)
        is_birth = bool(_BIRTH.search(f"{segment.hint or ''} {lead_in}"))
        month, day, year = written.get("month"), written.get("day"), written.get("year")
        lacks_century = year is not None and year < 100
        if year is not None and lacks_century:
            latest = self._this_year + (0 if is_birth else _YEARS_AHEAD)
            year = latest - (latest - year) % 100
        if year is not None:
            # An old relative's age says nothing of a birth that is clearly recent.
            may_be_old = lacks_century or self._this_year - year > OLDEST_AGE_SHOWN - _YEARS_AHEAD
            if self._this_year - year > OLDEST_AGE_SHOWN or (is_birth and self._has_old_age and may_be_old):
                self.hid_old_age = True
                return None
            self._year = self._year if is_birth else year
        elif (month, day) == (2, 29):
            year = 2000
        try:
            return date(year or self._year or 2001, 7 if month is None else month, 15 if day is None else day)
        except ValueError:
            return None

    def shifted(self, segment: Segment, finding: Finding, days: int) -> str | None:
        value = segment.text[finding.start : finding.end]
        if segment.stands_for:
            return self._shifted_number(value, segment, finding, days, *segment.stands_for)
        if epoch := _EPOCH.fullmatch(value):
            return f"{int(epoch['seconds']) + days * _SECONDS_IN_A_DAY}{epoch['fraction']}"
        if lone := _LONE_DAY.fullmatch(value):
            return self._shifted_day(lone, days)
        if not (ends := self._range(value)):
            return self._shifted(value, segment, finding, days)
        first, last = (self._shifted(end, segment, finding, days) for end in ends[::2])
        if first is None or last is None:
            return None
        pairs = list(zip(_PIECES.split(first), _PIECES.split(last), strict=True))
        if sum(a != b for a, b in pairs) > 1:
            return first + ends[1].lstrip(".") + last
        return "".join(a if a == b else a + ends[1] + b for a, b in pairs)

    def _shifted_day(self, lone: re.Match[str], days: int) -> str | None:
        """ "The 8th" is an earlier date with that day, or else the 8th nearest to the date before it."""
        if (last := self._last) is None:
            return None
        near = (last + timedelta(step) for step in sorted(range(-31, 32), key=abs))
        old = self._by_day.get(int(lone[2])) or next((day for day in near if day.day == int(lone[2])), None)
        if old is None:
            return None
        new = (old + timedelta(days)).day
        return f"{lone[1] or ''}{new}{cased_like(lone[3], ordinal_suffix(new))}"

    def _shifted_number(
        self, value: str, segment: Segment, finding: Finding, days: int, unit: str, whole: str
    ) -> str | None:
        """A count of days or a part of a date stays a number, with its leading zero and its decimals."""
        number, point, decimals = value.partition(".")
        if unit == "days":
            new = int(number) + days
        elif moved := self._shifted(whole, segment, finding, days):
            new = int(moved.split("-")[("year", "month", "day").index(unit)])
        else:
            return None
        return f"{new:0{len(number) if number[0] == '0' else 1}}{point}{decimals}"

    def _range(self, value: str) -> tuple[str, str, str] | None:
        """ "March 3-5, 2019" as its first date, the dash and its last date."""
        days = _RANGE.search(value) if _MONTH_NAME.search(value) else None
        if days is None:
            return None
        before, after = value[: days.start()], value[days.end() :]
        return before + days[1] + after, days[2], before + days[3] + after

    def _shifted(self, value: str, segment: Segment, finding: Finding, days: int) -> str | None:
        written = self._written(value, segment)
        if (
            not written
            or written.get("month") is None
            or not (old := self._resolved(written, segment, finding))
        ):
            return None
        try:
            new = old + timedelta(days)
            if written.get("day") is None and written.spell(new) == written.spell(old):
                new += timedelta(30 if days > 0 else -30)
        except OverflowError:
            return None
        if written.get("day") and old.year < date.max.year - 1:
            self._last = self._by_day[old.day] = old
        return written.spell(new)

    def generalized(self, segment: Segment, finding: Finding, unit: str) -> str | None:
        """The year, or the year and month as in 2019-03."""
        value = segment.text[finding.start : finding.end]
        written = self._written((self._range(value) or [value])[0], segment)
        if (
            not written
            or written.get("year") is None
            or not (old := self._resolved(written, segment, finding))
        ):
            return None
        return f"{old:%Y-%m}" if unit == "month" and written.get("month") else str(old.year)
