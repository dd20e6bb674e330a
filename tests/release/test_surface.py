"""A program written against the release keeps working. Anything may be added, as long as it is optional."""

from pathlib import Path

import pytest

from tests.release import surface

RELEASED = set(Path(__file__).with_name("surface.txt").read_text().splitlines())


@pytest.fixture(scope="module")
def facts():
    return surface.facts()


def test_nothing_released_is_lost(facts):
    assert sorted(fact for fact in RELEASED - facts if ": requires " not in fact) == []


def test_nothing_released_requires_more_than_it_did(facts):
    demands = [fact for fact in facts - RELEASED if ": requires " in fact]
    assert [fact for fact in demands if f"{fact.partition(':')[0]}: exists" in RELEASED] == []
