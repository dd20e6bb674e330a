"""Mondrian partitioning (LeFevre, DeWitt and Ramakrishnan 2006), and one level throughout a column."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from anonymizer.generalize.ladders import ANY, UNKNOWN, Ladder

Cover = tuple[str, float]
_MOST_DROPPED = 0.01
_NEARLY_ALL = 0.8


@dataclass(slots=True, repr=False, eq=False)
class Alike:
    """The rows that agree in every quasi-identifier. No more people and secrets are kept than a group needs."""

    values: tuple[int | None, ...]
    rows: int = 0
    strangers: int = 0  # Rows without a subject, each of which counts as a person.
    people: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()


Group = list[Alike]


@dataclass(frozen=True)
class Need:
    people: int
    secrets: int

    def is_met(self, group: Iterable[Alike]) -> bool:
        strangers, people, secrets = 0, set[str](), set[str]()
        for alike in group:
            strangers += alike.strangers
            people.update(alike.people)
            secrets.update(alike.secrets)
            if strangers + len(people) >= self.people and len(secrets) >= self.secrets:
                return True
        return False


def partition(
    table: Group, ladders: Sequence[Ladder], need: Need, one_level: Sequence[int]
) -> Iterator[tuple[Group, list[Cover]]]:
    """Groups that meet the need, each with its cover in every column. Rows that are in none must be dropped."""
    levels, pending = _choose_levels(table, ladders, need, one_level)
    # A column is split sooner, the more it costs to leave two of its values together.
    free = sorted(set(range(len(ladders))).difference(levels), key=lambda n: (-ladders[n].least_loss, n))
    for column in free:
        if not ladders[column].is_ordered:
            pending = [part for group in pending for part in _apart_from_the_usual(group, column, need)]
    while pending:
        group = pending.pop()
        if parts := next(filter(None, (_split(group, n, ladders[n], need) for n in free)), None):
            pending += parts
        else:
            yield group, [_cover(group, n, ladder, levels.get(n)) for n, ladder in enumerate(ladders)]


def _apart_from_the_usual(group: Group, column: int, need: Need) -> list[Group]:
    """Where nearly all share one value, the few others would otherwise blur it in every group."""
    counts = Counter[int | None]()
    for alike in group:
        counts[alike.values[column]] += alike.rows
    usual, rows = counts.most_common(1)[0]
    parts = [[alike for alike in group if (alike.values[column] == usual) is own] for own in (True, False)]
    return parts if rows >= _NEARLY_ALL * counts.total() and all(map(need.is_met, parts)) else [group]


def _known(group: Group, column: int) -> set[int]:
    return {value for alike in group if (value := alike.values[column]) is not None}


def _cover(group: Group, column: int, ladder: Ladder, level: list[Cover] | None) -> Cover:
    """A missing key cannot be written to, so the cells of a group with an unknown one are all emptied."""
    values = _known(group, column)
    if any(alike.values[column] is None for alike in group):
        return UNKNOWN, float(bool(values))
    return level[min(values)] if level else ladder.cover(values)


def _split(group: Group, column: int, ladder: Ladder, need: Need) -> list[Group] | None:
    if len({alike.values[column] for alike in group}) < 2:
        return None
    branches = ladder.branches(_known(group, column))
    parts: dict[Any, Group] = {}
    for alike in group:
        value = alike.values[column]
        parts.setdefault(None if value is None else branches[value], []).append(alike)
    if not ladder.is_ordered or need.is_met(parts.get(None, ())):
        if ladder.is_ordered:
            known = [alike for alike in group if alike.values[column] is not None]
            return [parts[None], known] if need.is_met(known) else None
        return _pooled(list(parts.values()), need)
    unknown = parts.pop(None, [])
    in_order = [parts[key] for key in sorted(parts)]
    in_order[0] += unknown
    return _halved(in_order, need)


def _pooled(parts: list[Group], need: Need) -> list[Group] | None:
    """Each part that can stands alone. The others are pooled, with the smallest of those if need be."""
    alone: list[Group] = []
    pool: Group = []
    for part in sorted(parts, key=lambda part: -sum(alike.rows for alike in part)):
        if need.is_met(part):
            alone.append(part)
        else:
            pool += part
    if pool and alone and not need.is_met(pool):
        pool += alone.pop()
    parts = [*alone, pool] if pool else alone
    return parts if len(parts) > 1 else None


def _halved(parts: list[Group], need: Need) -> list[Group] | None:
    """Cuts as near the median as leaves both sides large enough."""
    flat = [alike for part in parts for alike in part]
    cuts = list(accumulate(map(len, parts)))[:-1]
    rows = [0, *accumulate(alike.rows for alike in flat)]
    # To meet the need is monotone in the cut, so bisection finds the cuts that both sides allow.
    first = bisect_left(cuts, True, key=lambda cut: need.is_met(flat[:cut]))
    last = bisect_left(cuts, True, key=lambda cut: not need.is_met(flat[cut:]))
    if first >= last:
        return None
    cut = min(cuts[first:last], key=lambda cut: abs(2 * rows[cut] - rows[-1]))
    return [flat[:cut], flat[cut:]]


def _choose_levels(
    table: Group, ladders: Sequence[Ladder], need: Need, columns: Sequence[int]
) -> tuple[dict[int, list[Cover]], list[Group]]:
    """As Sweeney's Datafly: the column with the most values climbs a rung, until few rows are left over."""
    heights = dict.fromkeys(columns, 0)
    levels = {column: ladders[column].at_level(0) for column in columns}
    allowed = _MOST_DROPPED * sum(alike.rows for alike in table)
    while True:
        groups: dict[Hashable, Group] = {}
        for alike in table:
            key = [UNKNOWN if (v := alike.values[n]) is None else levels[n][v][0] for n in columns]
            groups.setdefault(tuple(key), []).append(alike)
        left_over = sum(alike.rows for group in groups.values() if not need.is_met(group) for alike in group)
        if left_over <= allowed:
            return levels, list(filter(need.is_met, groups.values()))
        variety = {column: {name for name, _ in levels[column]} for column in columns}
        if not (can_climb := [column for column in columns if variety[column] != {ANY}]):
            return levels, [table]  # Only the empty cells still set rows apart.
        column = max(can_climb, key=lambda column: len(variety[column]))
        heights[column] += 1
        levels[column] = ladders[column].at_level(heights[column])
