"""The stuff that a language is described in: sets of words, and patterns over lower-case text."""

import re
from functools import cache, cached_property
from pathlib import Path

Words = frozenset[str]
_NOTHING = "(?!)"


def words(listing: str) -> Words:
    return frozenset(listing.split())


def one_of(options: Words) -> str:
    longest_first = sorted(map(re.escape, options), key=lambda option: (-len(option), option))
    return f"(?:{'|'.join(longest_first) or _NOTHING})"


@cache
def bundled_list(name: str) -> tuple[str, ...]:
    return tuple((Path(__file__).parents[1] / f"data/lists/{name}.txt").read_text("utf-8").splitlines())


class Cue:
    """A pattern, which formats as a group. Empty, it never fits.

    A rule tries it only near its `trigger` words or, where those are the ends of compounds, near `search`.
    """

    def __init__(self, pattern: str = "", trigger: str = "", *, search: str = "") -> None:
        self.search = re.compile(search) if search else None
        self._pattern, self.trigger = pattern, words(trigger)

    def __bool__(self) -> bool:
        return bool(self._pattern)

    def __str__(self) -> str:
        return f"(?:{self._pattern or _NOTHING})"

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(str(self))

    @cached_property
    def _at_end(self) -> re.Pattern[str]:
        return re.compile(f"{self}$")

    def ends(self, text: str) -> bool:
        return bool(self._at_end.search(text))

    def begins(self, text: str, position: int = 0) -> bool:
        return bool(self.regex.match(text, position))
