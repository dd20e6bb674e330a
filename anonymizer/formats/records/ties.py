"""Cells that explain one another within a row: the parts of a date, and a question with its answer."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from anonymizer.core.documents import Segment
from anonymizer.formats.common.questions import BIRTH, asked_for, label_of_answer
from anonymizer.formats.records import shapes
from anonymizer.formats.records.headings import words_of
from anonymizer.formats.records.readers import birth_year_reader
from anonymizer.policy import Policy
from anonymizer.replace.written_date import read_date

_UNITS = {
    word: unit
    for unit, words in (
        ("year", "year yr yyyy yy y"),
        ("month", "month mon mo mm m"),
        ("day", "day dy dd d"),
        ("date", "date datetime dt dttm"),
    )
    for word in words.split()
}
_SHORT_FORMS = {"yob": "year birth", "mob": "month birth", "dob": "birth", "dod": "death", "born": "birth"}
_NUMBER = re.compile(r"(\d{1,4})(?:\.0)?")
_LARGEST = {"year": 2200, "month": 12, "day": 31}

Row = Mapping[str | None, Segment]


class Tie(Protocol):
    def apply(self, row: Row, policy: Policy) -> None:
        """Settle the segments that it concerns."""


@dataclass(frozen=True)
class DateParts:
    """The field of each unit, and of the whole "date" where the table has that too."""

    fields: dict[str, str]

    def _date(self, row: Row) -> dict[str, int]:
        numbers = {}
        whole = row.get(self.fields.get("date", ""))
        if whole and (written := read_date(whole.text.strip(), "en", False)):
            units = ("year",) if written.ambiguous else _LARGEST
            numbers = {unit: n for unit in units if (n := written.get(unit))}
            if written.ambiguous and "month" in self.fields:
                month = row.get(self.fields["month"])
                pair = [written.get("month") or 0, written.get("day") or 0]
                swapped = month and _number(month, "month") == pair[1]
                numbers |= dict(zip(("month", "day"), pair[::-1] if swapped else pair, strict=True))
        for unit in _LARGEST:
            if (part := row.get(self.fields.get(unit, ""))) and (number := _number(part, unit)):
                numbers[unit] = number
        return numbers

    def apply(self, row: Row, policy: Policy) -> None:
        numbers = self._date(row)
        if "month" not in numbers or numbers.get("year", 1000) < 1000:
            return
        # A leap year has every day.
        whole = f"{numbers.get('year', 2000)}-{numbers['month']:02}"
        whole += f"-{numbers['day']:02}" if "day" in numbers else ""
        is_shifted = policy.action_for("DATE_TIME") == "surrogate"
        for unit in _LARGEST:
            part = row.get(self.fields.get(unit, ""))
            if not part or not _number(part, unit):
                continue
            if unit != "year" or (is_shifted and policy.action_for("YEAR") == "keep"):
                part.label, part.scan, part.coded, part.stands_for = "DATE_TIME", True, False, (unit, whole)


def _number(segment: Segment, unit: str) -> int | None:
    number = _NUMBER.fullmatch(segment.text.strip())
    return int(number[1]) if number and 0 < int(number[1]) <= _LARGEST[unit] else None


def _could_be(unit: str, sample: Sequence[str]) -> bool:
    """`month` and `day` may count from the start of a study, and `year` may be one at school."""
    numbers = [float(value) for value in sample if shapes.WHOLE_NUMBER.fullmatch(value) and float(value)]
    least = 1800 if unit == "year" else 1
    return unit == "date" or sum(least <= n <= _LARGEST[unit] for n in numbers) >= 0.8 * len(numbers)


def date_parts(columns: Sequence[tuple[str, str, Sequence[str]]], parent: str) -> Iterator[DateParts]:
    """From each column's field, name and sample. Parts belong together where the rest of their names agree."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for field, name, sample in columns:
        words = [word for word in words_of(name).split() if word not in ("of", "time")]
        words = " ".join(_SHORT_FORMS.get(word, word) for word in words).split()
        units = [_UNITS[word] for word in words if word in _UNITS and (len(word) > 1 or len(words) == 1)]
        stem = " ".join(word for word in words if word not in _UNITS)
        if len(units) == 1 and _could_be(units[0], sample):
            groups[stem].setdefault(units[0], field)
        elif not units and any(map(shapes.SHAPES["DATE_TIME"].fullmatch, sample[:5])):
            groups[stem].setdefault("date", field)
    for stem, fields in groups.items():
        is_lifetime = re.search("birth|death|born|do[bd]", f"{parent.lower()} {stem}")
        if {"year", "month", "day"} <= fields.keys() or (
            len(fields) > 1 and (is_lifetime or (stem and "date" in fields and "month" in fields))
        ):
            yield DateParts(fields)


@dataclass(frozen=True)
class Answers:
    answers: tuple[str, ...]
    questions: tuple[str, ...]
    unit: str | None

    def apply(self, row: Row, policy: Policy) -> None:
        questions = [segment.text.strip() for field in self.questions if (segment := row.get(field))]
        asked = asked_for(questions, questions)
        if not asked:
            return
        unit = segment.text.strip() if self.unit and (segment := row.get(self.unit)) else ""
        for answer in filter(None, map(row.get, self.answers)):
            value = answer.text.strip()
            label = label_of_answer(asked, value, unit)
            if asked == BIRTH and shapes.YEAR.fullmatch(value):
                label = birth_year_reader(lambda year: "YEAR", policy)(value)
            if label:
                answer.label, answer.scan, answer.coded = label, True, False
                answer.hint = "birth" if asked == BIRTH else answer.hint
