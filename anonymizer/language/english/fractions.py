"""Tells 3/12 the date from 3/12 the three months, and 4/5 the date from 4/5 the score.

Clinicians in Britain and its former colonies write days over 7, weeks over 52 and months over 12. The words
beside a pair speak first. Where they are silent, the way that the document writes its other pairs decides.
"""

import re
from typing import NamedTuple
from weakref import WeakKeyDictionary

from anonymizer.core.spans import Finding
from anonymizer.language.base import Passage
from anonymizer.language.cues import Cue

PAIR = Cue(r"(?P<range>\d\d? ?- ?)?(?P<over>\d\d?)/(?P<under>\d\d?)")
_ANY_PAIR = re.compile(rf"(?<![\d/.]){PAIR}(?![/\d]|\.\d)")
_BEFORE_DURATION = Cue(
    r"(?:[~≈<>≤≥]=?|(?<![a-z])(?:[x×]|last|next|past|first|for|in|over|within|every|another|further|about|approx"
    r"|around|up to|at least|min|max|od|bd|tds|qds|qid|daily|mane|nocte|prn))[ .]{0,2}"
)
_AFTER_DURATION = Cue(
    r" ?(?:hx|history|h/o|course|supply|later|duration|post ?(?:natal|partum|op)|off work)\b"
)
_PERIODS, _SCALES = (7, 12), (2, 3, 4, 5, 6, 10)
# Weeks, weeks of pregnancy and minutes. No date has these, though a card's expiry may.
_ONLY_PERIODS = (52, 40, 60)
# Hours, the coma scale, the mental state examination and eye charts.
_LARGER_SCALES = (15, 18, 20, 24, 30)
_SURE = 0.9


class _Habits(NamedTuple):
    durations: bool
    short_dates: bool


_HABITS: WeakKeyDictionary[Passage, _Habits] = WeakKeyDictionary()


def _is_dated(text: Passage, pair: re.Match[str]) -> bool:
    is_cued = text.language.before_date.ends(text.preceding(pair.start()))
    return is_cued and not text.language.after_fraction.begins(text.lower, pair.end())


def _is_timed(text: Passage, pair: re.Match[str]) -> bool:
    before = text.preceding(pair.start(), 12)
    return bool(
        pair["range"] or _BEFORE_DURATION.ends(before) or _AFTER_DURATION.begins(text.lower, pair.end())
    )


def _habits(text: Passage) -> _Habits:
    if text not in _HABITS:
        durations = dates = 0
        for pair in _ANY_PAIR.finditer(text.lower):
            over, under = int(pair["over"]), int(pair["under"])
            is_ago = text.lower.startswith(" ago", pair.end())
            if under == 52 or (under in _PERIODS and (is_ago or _is_timed(text, pair))):
                # "Booked for 3/12" can be a date, so it takes two such to make a habit.
                durations += 2 if under == 52 or is_ago else 1
            elif 0 < min(over, under) <= 12 and max(over, under) <= 31:
                is_no_measure = max(over, under) > 12 and under not in _PERIODS + _LARGER_SCALES
                dates += is_no_measure or pair[0][0] == "0" or _is_dated(text, pair)
        _HABITS[text] = _Habits(durations > dates + 1, dates > 0 and 2 * dates >= durations)
    return _HABITS[text]


def is_duration_or_score(text: Passage, finding: Finding) -> bool:
    pair = PAIR.regex.match(text.lower, finding.start)
    if not pair or pair[0][0] == "0" or pair["under"][0] == "0":
        return False
    over, under = int(pair["over"]), int(pair["under"])
    if under in _ONLY_PERIODS:
        return "exp" not in text.preceding(finding.start, 16)
    habits = _habits(text)
    if _is_dated(text, pair) and not (pair["range"] and habits.durations):
        return False
    if under in _PERIODS:
        # "For" leads to a date as often as to a duration.
        is_timed = _is_timed(text, pair) and not text.preceding(finding.start).endswith("for ")
        return habits.durations or (is_timed and not habits.short_dates)
    is_score = under in _SCALES and over <= under
    return is_score and not habits.short_dates and (habits.durations or finding.score < _SURE)
