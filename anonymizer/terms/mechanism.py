"""Chooses the terms and counts them. OpenDP draws all noise, from the system's entropy, and does the accounting.

Four steps compose under zero-concentrated DP: choose the words; choose phrases made of those words; estimate how
many of the terms a person uses; count. Choosing is weighted Gaussian set union (Gopi et al. 2020).

In each step, what a person adds depends only on their own text and on what earlier steps released. In the three
Gaussian steps it is a vector of whole numbers, no longer than `UNIT`, so no rounding can raise the sensitivity.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.extras import require
from anonymizer.noise.words import STOP_WORDS

EPSILON_RANGE, DELTA_RANGE, DEFAULT_DELTA = (0.1, 20), (1e-10, 1e-5), 1e-7
UNIT = 2**16
MOST_PROPOSED = 300
ONE_PERSON = (
    MOST_PROPOSED,
    UNIT,
    UNIT,
)  # The most that they add to a choice: terms, length, weight of one term.
_LONGEST_PHRASE = 3
_NEGATIONS = frozenset({"no", "not", "without"})
# They add up to just under 1, which leaves room for rounding in the accounts.
_SHARES = {"words": 0.55, "phrases": 0.17, "size": 0.0399, "counts": 0.24}
_SIZES = sorted({round(1.25**n) for n in range(42)})
_IN_FULL = 0.9  # The share of people who count as a whole person for each of their terms.
_CLEAR_OF_NOISE = 6  # In standard deviations.

# One person's text in each category. Spaces part the words, and line ends part what no phrase may join.
Person = Mapping[str, Collection[str]]
Key = TypeVar("Key", bound=Hashable)


class Counts(NamedTuple):
    by_term_and_category: dict[tuple[str, str], int]
    noise: float  # The standard deviation of a count.


def weight(terms: int) -> int:
    """The most that each of so many terms can get, with the vector no longer than `UNIT`."""
    return math.isqrt(UNIT**2 // terms)


def summed(people: Iterable[Collection[Key]], least_size: int = 1) -> Counter[Key]:
    """Each person gives distinct keys. Those with up to `least_size` give each the same weight."""
    totals = Counter[Key]()
    for keys in people:
        totals.update(dict.fromkeys(keys, weight(max(len(keys), least_size))))
    return totals


def _runs(texts: Iterable[str]) -> Iterator[list[str]]:
    return (run.split() for text in texts for run in text.split("\n"))


def _words(texts: Iterable[str]) -> Iterator[str]:
    return (word for text in texts for word in text.split())


def _telling_words(texts: Iterable[str]) -> Iterator[str]:
    return (word for word in _words(texts) if word not in STOP_WORDS)


def _phrases(texts: Iterable[str], known: Collection[str]) -> Iterator[str]:
    """A phrase such as "of the" would take a share of the weight, and say nothing."""
    for run in _runs(texts):
        for start, first in enumerate(run):
            if first not in known or (first in STOP_WORDS and first not in _NEGATIONS):
                continue
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(run))):
                if run[end] not in known:
                    break
                if run[end] not in STOP_WORDS:
                    yield " ".join(run[start : end + 1])


def _proposed(person: Person, terms_in: Callable[[Iterable[str]], Iterable[str]]) -> list[str]:
    """What one person repeats is the likeliest to be used by others too."""
    own = Counter(term for texts in person.values() for term in terms_in(texts))
    return [term for term, _ in own.most_common(MOST_PROPOSED)]


class Mechanism:
    """All noise is set from epsilon and delta alone, before any text is seen."""

    def __init__(self, epsilon: float, delta: float) -> None:
        for flag, value, (low, high) in (("epsilon", epsilon, EPSILON_RANGE), ("delta", delta, DELTA_RANGE)):
            if not low <= value <= high:
                raise AnonymizerError(f"--{flag} must lie between {low:g} and {high:g}")
        # Its prelude would import every data library that is installed.
        self._dp, self._make, self._domains, self._metrics, self._measures, combine = (
            require(f"opendp.{name}", "terms")
            for name in ("mod", "measurements", "domains", "metrics", "measures", "combinators")
        )
        self._dp.enable_features("contrib")
        self._integers = self._domains.vector_domain(self._domains.atom_domain(T="i64"))

        # Half of delta turns rho into epsilon. A quarter is each choice's chance to show one person's own term.
        def as_epsilon(scale: float) -> float:
            curve = combine.make_zCDP_to_approxDP(self._gaussian(scale))
            return float(combine.make_fix_delta(curve, delta / 2).map(UNIT)[0])

        whole = self._gaussian(self._least_scale(lambda scale: as_epsilon(scale) <= epsilon)).map(UNIT)
        rho = {step: whole * share for step, share in _SHARES.items()}
        self.choose_words = self._chooser(rho["words"], delta / 4)
        self.choose_phrases = self._chooser(rho["phrases"], delta / 4)
        self._size_scale = self._dp.binary_search(
            lambda scale: self._quantile(_SIZES, scale).map(1) <= rho["size"], bounds=(1e-3, 1e9)
        )
        self._count_scale = self._scale_for(rho["counts"])
        self.add_noise = self._gaussian(self._count_scale)

    def _least_scale(self, suffices: Callable[[float], bool]) -> float:
        return float(self._dp.binary_search(suffices, bounds=(UNIT / 10, UNIT * 1e3)))

    def _scale_for(self, rho: float) -> float:
        return self._least_scale(lambda scale: self._gaussian(scale).map(UNIT) <= rho)

    def _gaussian(self, scale: float) -> Any:
        return self._make.make_gaussian(self._integers, self._metrics.l2_distance(T="i64"), scale)

    def _quantile(self, candidates: list[int], scale: float) -> Any:
        metric, measure = self._metrics.symmetric_distance(), self._measures.zero_concentrated_divergence()
        return self._make.make_private_quantile(self._integers, metric, measure, candidates, _IN_FULL, scale)

    def _chooser(self, rho: float, delta: float) -> Any:
        domain = self._domains.map_domain(self._domains.atom_domain(T=str), self._integers.element_domain)
        metric = self._metrics.l02inf_distance(self._metrics.absolute_distance(T="i64"))
        scale = self._scale_for(rho)

        def above(threshold: int) -> Any:
            return self._make.make_gaussian_threshold(domain, metric, scale, threshold)

        def suffices(threshold: int) -> bool:
            return bool(above(threshold).map(ONE_PERSON)[1] <= delta)

        return above(self._dp.binary_search(suffices, bounds=(UNIT + 1, UNIT + round(10 * scale))))

    def estimate_size(self, most: int) -> Any:
        """Nobody has more than `most` terms, so a larger estimate would only add noise."""
        return self._quantile([*(size for size in _SIZES if size < most), most], self._size_scale)

    def release(self, people: Collection[Person], categories: Collection[str]) -> Counts:
        # The list of stop words is public, so they need not be chosen, and nobody spends weight on them.
        proposed = (_proposed(person, _telling_words) for person in people)
        words = STOP_WORDS.union(self.choose_words(dict(summed(proposed))))
        proposed = (_proposed(person, lambda texts: _phrases(texts, words)) for person in people)
        terms = words.union(self.choose_phrases(dict(summed(proposed))))
        # Every pair gets a count, or a missing row would show that nobody in a category uses the term.
        keys = [(term, category) for term in terms for category in categories]

        def used_by(person: Person) -> set[tuple[str, str]]:
            return {
                (term, category)
                for category, texts in person.items()
                for term in terms.intersection((*_words(texts), *_phrases(texts, words)))
            }

        size = self.estimate_size(len(keys))([own for person in people if (own := len(used_by(person)))])
        totals, one = summed(map(used_by, people), size), weight(size)
        noisy = dict(zip(keys, self.add_noise([totals[key] for key in keys]), strict=True))
        least = one + _CLEAR_OF_NOISE * self._count_scale
        shown = {term for (term, _), total in noisy.items() if term not in STOP_WORDS or total > least}
        counts = {key: max(0, round(total / one)) for key, total in noisy.items() if key[0] in shown}
        return Counts(counts, self._count_scale / one)
