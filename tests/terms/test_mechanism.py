import math
import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anonymizer.terms.mechanism import MOST_PROPOSED, ONE_PERSON, UNIT, Mechanism, summed, weight


def epsilon_of(rho, delta):
    """Canonne, Kamath and Steinke 2020, corollary 13, at the best of many orders."""
    orders = (1 + 1.001**n / 100 for n in range(12_000))
    return min(a * rho + (-math.log(delta) - math.log(a)) / (a - 1) + math.log(1 - 1 / a) for a in orders)


@pytest.mark.parametrize("epsilon, delta", [(0.1, 1e-10), (3.0, 1e-7), (20.0, 1e-5)])
def test_the_four_steps_add_up_to_the_promise(mechanism, epsilon, delta):
    own = mechanism(epsilon, delta)
    choices = [own.choose_words.map(ONE_PERSON), own.choose_phrases.map(ONE_PERSON)]
    rho = sum(rho for rho, _ in choices) + own.estimate_size(5000).map(1) + own.add_noise.map(UNIT)
    assert 0.99 * epsilon < epsilon_of(rho, delta - sum(spent for _, spent in choices)) <= epsilon


def test_the_noise_is_as_wide_as_the_accounts_say_and_is_not_seeded(mechanism):
    add_noise = mechanism(3.0, 1e-7).add_noise
    draws = add_noise([0] * 5000)
    assert statistics.pstdev(draws) == pytest.approx(UNIT / math.sqrt(2 * add_noise.map(UNIT)), rel=0.07)
    assert Mechanism(3.0, 1e-7).add_noise([0] * 5) != draws[:5]


@given(st.integers(1, 10**10))
def test_no_weight_is_rounded_up(terms):
    assert terms * weight(terms) ** 2 <= UNIT**2


def test_a_person_with_many_words_in_many_categories_stays_within_the_sensitivity(mechanism, monkeypatch):
    own, seen = mechanism(20.0, 1e-7), []
    words = [f"w{n}" for n in range(900)]
    giant = {category: [" ".join(words)] * 3 for category in "abc"}
    crowd = [{"a": ["w1 w2 w3"]}] * 50

    def choose(totals):
        seen.append(totals)
        return [*words, *(f"w{n} w{n + 1}" for n in range(500))]

    def count(totals):
        seen.append(dict(enumerate(totals)))
        return totals

    monkeypatch.setattr(own, "choose_words", choose)
    monkeypatch.setattr(own, "choose_phrases", choose)
    monkeypatch.setattr(own, "estimate_size", lambda most: lambda sizes: 5)
    monkeypatch.setattr(own, "add_noise", count)
    own.release(crowd, "abc")
    own.release([giant, *crowd], "abc")
    for step, (without, including) in enumerate(zip(seen[:3], seen[3:], strict=True)):
        change = [added for key, total in including.items() if (added := total - without.get(key, 0))]
        assert 0.9 * UNIT**2 < sum(added**2 for added in change) <= UNIT**2
        assert step == 2 or len(change) == MOST_PROPOSED


def test_one_persons_word_is_never_chosen(mechanism):
    choose = mechanism(3.0, 1e-7).choose_words
    totals = dict(summed([["zebra"], *[["fever"]] * 60]))
    assert {frozenset(choose(totals)) for _ in range(1000)} == {frozenset(["fever"])}


def test_repeating_a_word_or_phrase_gains_nothing(mechanism, monkeypatch):
    people = [{"": ["chest pain"]}] * 80 + [{"": ["zebra whom pain chest"] * 1000}]
    own = mechanism(20.0, 1e-7)
    # Among so few people the private estimate is now and then far too high, which widens the noise.
    monkeypatch.setattr(own, "estimate_size", lambda most: lambda sizes: 3)
    counts, noise = own.release(people, [""])
    assert {term for term, _ in counts} == {"chest", "pain", "chest pain"}
    assert abs(counts["chest", ""] - 81) < 6 * noise + 1 < 20
