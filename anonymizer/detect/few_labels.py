"""Short cuts for a policy that wants a few labels and no model, where choosing a language costs more than all else."""

from collections.abc import Iterator

from anonymizer.core.spans import Finding
from anonymizer.detect.rules import rules_for, secrets
from anonymizer.detect.text import Text
from anonymizer.language import ENGLISH, LANGUAGES
from anonymizer.policy import Policy

_SHORTEST_CODE, _CHARACTERS_TO_A_SIGN = 200, 60


def needs_language(policy: Policy, text: Text) -> bool:
    """Source code is taken for English, and `foreign_secrets` does without."""
    if not policy.only_labels or "none" not in policy.models or policy.language:
        return True
    signs = sum(map(text.text.count, "(={_"))
    is_code = len(text.text) > _SHORTEST_CODE and signs * _CHARACTERS_TO_A_SIGN > len(text.text)
    return policy.only_labels != ("SECRET",) and not is_code


def foreign_secrets(text: Text) -> Iterator[Finding]:
    """By the cues of every other language."""
    english = {rule.pattern for rule in rules_for(ENGLISH, (secrets.rules,))}
    for language in LANGUAGES.values():
        for rule in rules_for(language, (secrets.rules,)):
            if rule.pattern not in english and text.hits(rule.trigger):
                yield from rule.find(text.read_as(language))
