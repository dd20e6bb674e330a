"""Points in time. They cannot hold a tag, so one that is not shifted is cut to its year or removed."""

import re
from collections.abc import Callable

from anonymizer.core.documents import Handled, HandledSegment, Segment
from anonymizer.formats.common.job import Job
from anonymizer.formats.records.typed_values import NewText
from anonymizer.replace.dates import OLDEST_AGE_SHOWN, this_year

# The form of HL7 v2 and CDA, with the clocks and zones that senders get wrong.
COMPACT = re.compile(
    r"(?P<year>(?:1[89]|20)\d\d)(?:(?P<month>0[1-9]|1[0-2])(?:(?P<day>0[1-9]|[12]\d|3[01])"
    r"(?P<clock>\d{0,9}(?:\.\d{1,9})?))?)?(?P<zone>Z|[+-]\d{3,4}|(?<=\d{10})[+-]\d\d?(?::\d\d)?)?"
)
# Senders write "never" as a day far ahead or as zeros. Shifted, such a constant would give the shift away.
_NEVER = re.compile(r"(?:(?:2099|2[1-9]\d\d|[3-9]\d{3})-?(?:12-?31|01-?01)|0001-?01-?01|0{4})(?:[\d.:TZ+-]*)")
_YEAR = re.compile(r"(?<!\d)(?:1[89]|20)\d\d")

# Adds a text to the record under a label, and gives its segment.
AddLabelled = Callable[[str, str], Segment]


def means_never(text: str) -> bool:
    return bool(_NEVER.fullmatch(text))


def _shows_great_age(year: str, job: Job) -> bool:
    return this_year(job.policy) - int(year) > OLDEST_AGE_SHOWN and job.policy.action_for("AGE") != "keep"


def settle_year(segment: Segment, job: Job) -> None:
    """Settles whether the year may stay, should the date not be replaced by another."""
    year = _YEAR.search(segment.text)
    may_stay = year and job.policy.action_for("YEAR") == "keep" and not _shows_great_age(year[0], job)
    segment.in_place_of_tag = "year" if may_stay else "redact"


def year_left(result: HandledSegment, job: Job) -> str | None:
    """What may stay of a date that could not be replaced by another. None where even the year must go."""
    year = _YEAR.search(result.text)
    if not year or result.segment.in_place_of_tag != "year" or result.edits[0].action == "redact":
        job.count("dates removed")
        return None
    job.count("dates cut to the year")
    return year[0]


def read_year(text: str, add: AddLabelled, job: Job, *, birth: bool) -> NewText:
    segment = add(text, "YEAR")
    segment.in_place_of_tag = "redact"
    if segment.label and birth and _shows_great_age(text, job):
        segment.label = "AGE"

    def output(handled: Handled) -> str | None:
        if not handled[segment].edits:
            return text
        job.count("dates removed")
        return None

    return output


def read_time(text: str, add: AddLabelled, job: Job, *, birth: bool) -> NewText:
    """A time of HL7 v2 or CDA. A shifted one keeps its precision, its clock and its zone."""
    time = COMPACT.fullmatch(text.strip())
    if means_never(text):
        return lambda _: text
    if time and not time["month"]:
        return read_year(time["year"], add, job, birth=birth)
    parts = [part for part in time.group("year", "month", "day") if part] if time else [text]
    # Six digits alone could be a day, a month and a short year.
    segment = add(("-" if len(parts) == 2 else "").join(parts), "DATE_TIME")
    settle_year(segment, job)
    segment.hint = "birth date" if birth else None

    def output(handled: Handled) -> str | None:
        result = handled[segment]
        if not result.edits or (time and time["clock"] and job.policy.keep_timestamps):
            return text
        if not time:
            return result.output if result.edits[0].action == "surrogate" else year_left(result, job)
        digits, length = result.output.replace("-", ""), len("".join(parts))
        if digits.isdecimal() and len(digits) == length:
            return digits + time.string[length:]
        return digits if result.edits[0].action == "month" else year_left(result, job)

    return output
