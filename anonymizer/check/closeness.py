"""t-closeness (Li, Li and Venkatasubramanian 2007): how far a group's sensitive values lie from the table's."""

import math
from bisect import bisect_left
from collections import Counter
from itertools import accumulate


def _number(value: str) -> float | None:
    try:
        return number if math.isfinite(number := float(value)) else None
    except ValueError:
        return None


class Closeness:
    """The Earth Mover's distance. Numbers are a step apart in their order, and other values all equally far."""

    def __init__(self, table: Counter[str]) -> None:
        self._table, self._total = table, table.total()
        numbers = {value: number for value in table if (number := _number(value)) is not None}
        ranks = {number: rank for rank, number in enumerate(sorted(set(numbers.values())))}
        is_ordered = len(numbers) == len(table) and len(ranks) > 1
        self._ranks = {value: ranks[number] for value, number in numbers.items()} if is_ordered else {}
        self._below = list(accumulate(share for _, share in self._shares(table))) if is_ordered else []
        self._sums = [0, *accumulate(self._below)]

    def _shares(self, values: Counter[str]) -> list[tuple[int, float]]:
        by_rank, total = Counter[int](), values.total()
        for value, count in values.items():
            by_rank[self._ranks[value]] += count
        return [(rank, count / total) for rank, count in sorted(by_rank.items())]

    def distance(self, group: Counter[str]) -> float:
        if not self._ranks:
            size = group.total()
            return sum(max(0, n / size - self._table[value] / self._total) for value, n in group.items())
        # Between two of the group's values its cumulative share is level, so each stretch is one sum.
        work, start, level, sums = 0.0, 0, 0.0, self._sums
        for end, share in [*self._shares(group), (len(self._below), 0)]:
            crossing = bisect_left(self._below, level, start, end)
            work += level * (2 * crossing - start - end) + sums[start] + sums[end] - 2 * sums[crossing]
            start, level = end, level + share
        return work / (len(self._below) - 1)
