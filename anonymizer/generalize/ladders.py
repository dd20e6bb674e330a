"""The ways in which one column can be made coarser. A ladder knows each distinct value by its number."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property

ANY, UNKNOWN = "*", ""
_NARROWEST_BAND, _MOST_BANDS = 5, 8


class Ladder(ABC):
    """A loss runs from 0, for the value itself, to 1: the normalized certainty penalty of Xu et al. 2006."""

    is_ordered = False

    @abstractmethod
    def cover(self, values: Collection[int]) -> tuple[str, float]:
        """What stands for all of these values, and the loss."""

    @abstractmethod
    def branches(self, values: Collection[int]) -> dict[int, Hashable]:
        """For each value, the part that it goes to if these are told apart."""

    @abstractmethod
    def at_level(self, level: int) -> list[tuple[str, float]]:
        """Each value's cover on one rung. A high enough rung has `ANY` for all."""

    @property
    @abstractmethod
    def least_loss(self) -> float:
        """About what it costs to leave two values together."""


class Tree(Ladder):
    """Each value has a path of ever broader terms. Paths are of one length, and end with `ANY`."""

    def __init__(self, paths: Sequence[tuple[str, ...]]) -> None:
        self._paths, self._height = paths, len(paths[0])
        self._leaves: dict[tuple[str, ...], int] = {}
        for path in paths:
            for level in range(self._height):
                self._leaves[path[level:]] = self._leaves.get(path[level:], 0) + 1

    def _meeting(self, values: Collection[int]) -> int:
        return next(n for n in range(self._height) if len({self._paths[v][n:] for v in values}) == 1)

    def _rung(self, value: int, level: int) -> tuple[str, float]:
        path = self._paths[value][min(level, self._height - 1) :]
        leaves = self._leaves[path]
        return path[0], 1.0 if path[0] == ANY else leaves / len(self._paths) if leaves > 1 else 0.0

    def cover(self, values: Collection[int]) -> tuple[str, float]:
        return self._rung(next(iter(values)), self._meeting(values))

    def branches(self, values: Collection[int]) -> dict[int, Hashable]:
        level = max(self._meeting(values) - 1, 0)
        return {value: self._paths[value][level:] for value in values}

    def at_level(self, level: int) -> list[tuple[str, float]]:
        return [self._rung(value, level) for value in range(len(self._paths))]

    @cached_property
    def least_loss(self) -> float:
        return 2 / max(2, len({path[-2:] for path in self._paths}))


class Categories(Tree):
    """Values without an order or a hierarchy are listed, as in `nurse|porter`. One named `ANY` never is."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__([(name, ANY) for name in names])

    def cover(self, values: Collection[int]) -> tuple[str, float]:
        names = {self._paths[value][0] for value in values}
        if len(names) == 1 or ANY in names or len(values) == len(self._paths):
            return super().cover(values)
        listed = "|".join(sorted(names))
        # As below, no cell may start as a formula does.
        return f"one of {listed}" if listed[0] in "=+-@" else listed, len(values) / len(self._paths)


class Numbers(Ladder):
    """Ranges end on round numbers, never on the lowest and highest value of a group.

    Numbers from `top` upward are one value, and so are those up to `bottom`. `form` holds their unit.
    """

    is_ordered = True

    def __init__(
        self,
        numbers: Sequence[Decimal],
        *,
        top: int | None = None,
        bottom: int | None = None,
        in_decades: bool = False,
        form: str = "{}",
    ) -> None:
        self._top, self._bottom, self._form = top, bottom, form
        self._numbers = [n if top is None else min(n, Decimal(top)) for n in numbers]
        self._numbers = [n if bottom is None else max(n, Decimal(bottom)) for n in self._numbers]
        self._unit = Decimal(1).scaleb(min(0, *(int(n.normalize().as_tuple().exponent) for n in numbers)))
        self._finest = Decimal(10) if in_decades else self._unit
        self._lowest, self._highest = min(self._numbers), max(self._numbers)

    def _steps(self) -> Iterator[Decimal]:
        for power in itertools.count():
            steps = (self._unit * 10**power * factor for factor in (_NARROWEST_BAND, 10, 20))
            yield from (step for step in steps if step >= self._finest)

    def _band(self, low: Decimal, high: Decimal, step: Decimal) -> tuple[str, float]:
        low, high = _floor(low, step), _floor(high, step) + step - self._unit
        has_top = self._top is not None and high >= self._top
        has_bottom = self._bottom is not None and low <= self._bottom
        if has_top or has_bottom:
            name = f"{low:f}+" if has_top else f"<={high:f}"
        elif low == high:
            name = f"{low:f}"
        else:
            end = f"<{(high + self._unit).normalize():f}" if self._unit < 1 else f"{high:f}"
            # A cell that starts with a sign gets an apostrophe in some rows, which would tell them apart.
            name = f"from {low.normalize():f} to {end}" if low < 0 else f"{low.normalize():f}-{end}"
        covered = min(high, self._highest) - max(low, self._lowest)
        return self._form.format(name), float(covered / (self._highest - self._lowest)) if covered else 0.0

    def cover(self, values: Collection[int]) -> tuple[str, float]:
        numbers = [self._numbers[value] for value in values]
        low, high = min(numbers), max(numbers)
        if low == high:
            return self._band(low, high, self._finest)
        return self._band(low, high, next(s for s in self._steps() if s * _MOST_BANDS >= high - low))

    def branches(self, values: Collection[int]) -> dict[int, Hashable]:
        """The narrowest bands, so that a cut falls where a range can end; within one band, the numbers."""
        for step in next(self._steps()), self._finest:
            bands: dict[int, Hashable] = {value: _floor(self._numbers[value], step) for value in values}
            if len(set(bands.values())) > 1:
                break
        return bands

    def at_level(self, level: int) -> list[tuple[str, float]]:
        step = next(itertools.islice(self._steps(), level - 1, None)) if level else self._finest
        if level and step > self._highest - self._lowest:
            return [(ANY, 1.0)] * len(self._numbers)
        return [self._band(number, number, step) for number in self._numbers]

    @cached_property
    def least_loss(self) -> float:
        return min(1.0, float(self._unit * _NARROWEST_BAND / (self._highest - self._lowest or 1)))


def _floor(number: Decimal, step: Decimal) -> Decimal:
    return (number / step).to_integral_value("ROUND_FLOOR") * step + 0
