"""The project's own rules. tests/detect/test_rules.py holds matches and non-matches for each."""

from collections.abc import Callable
from functools import cache

from anonymizer.detect.rules import (
    accounts,
    contacts,
    courts,
    dates,
    local,
    names,
    national,
    numbers,
    places,
    secrets,
)
from anonymizer.detect.rules.rule import Rule
from anonymizer.language import ENGLISH, Language

Family = Callable[[Language], list[Rule]]
GENERAL: tuple[Family, ...] = (
    contacts.rules,
    accounts.rules,
    numbers.rules,
    courts.rules,
    national.rules,
    dates.rules,
    secrets.rules,
    places.rules,
    local.rules,
)
# A model places the edges of names better than these do, so they run only where no model does.
NAMES: tuple[Family, ...] = (names.rules,)


@cache
def rules_for(language: Language, families: tuple[Family, ...] = GENERAL) -> list[Rule]:
    """English cues turn up in text of every language, so another language adds its wording to theirs."""
    rules = [rule for each in (ENGLISH, language) for family in families for rule in family(each)]
    return list({(rule.pattern, rule.trigger): rule for rule in rules}.values())
