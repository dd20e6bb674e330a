"""A rule is a pattern, a cheap trigger that says where to try it, and an optional check."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from anonymizer.core.spans import Finding
from anonymizer.detect.text import Text, Trigger, opens_with_digit

Check = Callable[[Text, re.Match[str]], bool]

CAPITAL = "A-ZÀ-ÖØ-ÞĀĂĄĆČĎĐĒĖĘĚĞĢĪĮİĶĻĽŁŃŅŇŌŐŘŚŞŠŢŤŪŮŰŲŹŻŽȘȚ"
CAPITALIZED = rf"[{CAPITAL}][^\W\d_]{{1,30}}+"
# Not in the middle of a longer number, code or word.
NUMBER_START = r"(?<![^\W_])(?<!\d[./-])"
NUMBER_END = r"(?![^\W_])(?![./-]\d)"
_STAMP = re.compile(
    r"[^\W\d]{3} +\d\d?,? (?:\d{4} )?\d\d?:\d\d|\d+[/.-]\w+[/.-]\d|(?:\d+ )?\d\d?:\d\d:|\d+ \w{3} \d{4}"
)


def _next_log_line(text: Text, match: re.Match[str]) -> int | None:
    """Where the match runs over a line end into a line that opens with a time."""
    line_end = text.text.find("\n", *match.span())
    return line_end if line_end >= 0 and _STAMP.match(text.text, line_end + 1) else None


@dataclass(frozen=True)
class Rule:
    """The pattern is tried only from `reach[0]` characters before a trigger to `reach[1]` after it.

    If it has a group named `value`, only that group is the finding. To keep time linear, a pattern must
    bound each repeat, or make it possessive and guard its start.
    """

    name: str
    label: str
    pattern: str
    trigger: Trigger
    reach: tuple[int, int] = (16, 40)
    score: float = 0.85
    check: Check | None = None
    reads_unspaced: bool = False  # Others see `Text.set_apart`.

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def _windows(self, hits: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        before, after = self.reach
        low, high = hits[0][0] - before, 0
        for start, end in hits:
            if high and start - before > high:
                yield low, high
                low = start - before
            high = end + after
        yield low, high

    def find(self, text: Text) -> Iterator[Finding]:
        if not (hits := text.hits(self.trigger)):
            return
        text = text if self.reads_unspaced else text.set_apart
        pattern, position = self._compiled, 0
        group = "value" if "value" in pattern.groupindex else 0
        for low, high in self._windows(hits):
            position = max(position, low)
            while near := pattern.search(text.text, position, high):
                # The window's edge may have cut the match short or hidden what follows it.
                match = pattern.match(text.text, near.start())
                if match and self.label != "SECRET" and (entry := _next_log_line(text, match)):
                    match = pattern.match(text.text, near.start(), entry)
                if match and (self.check is None or self.check(text, match)):
                    yield Finding(*match.span(group), self.label, self.score, self.name)
                position = match.end() if match else near.start() + 1


class RuleSet:
    """Runs many rules. In a short text, asking each for its trigger would cost more than the matching."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._rules = list(rules)
        self._by_word: defaultdict[str, list[int]] = defaultdict(list)
        self._by_pattern: defaultdict[Trigger, list[int]] = defaultdict(list)
        for place, rule in enumerate(self._rules):
            if isinstance(rule.trigger, frozenset):
                for word in rule.trigger:
                    self._by_word[word].append(place)
            else:
                self._by_pattern[rule.trigger].append(place)
        self._words = frozenset(self._by_word)
        self._digit_free = [trigger for trigger in self._by_pattern if not opens_with_digit(trigger)]

    def find(self, text: Text) -> list[Finding]:
        """In the order of the rules, which settles ties."""
        words = self._words & text.set_apart.vocabulary if self._words else ()
        places = {place for word in words for place in self._by_word[word]}
        for trigger in self._by_pattern if text.has_digit else self._digit_free:
            if text.hits(trigger):
                places.update(self._by_pattern[trigger])
        return [finding for place in sorted(places) for finding in self._rules[place].find(text)]
