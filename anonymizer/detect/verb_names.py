"""First names that open a sentence as verbs: "Chase the payment", "Will the lift be working?"."""

import re
from functools import cache

from anonymizer.core.spans import Finding
from anonymizer.detect.phrases import bundled_list
from anonymizer.detect.rules.rule import words
from anonymizer.detect.text import Text

_VERBS = words("bill carry chase chuck don drew grant hope jack mark may nick page pat rob skip sue will")
_SENTENCE_START = re.compile(r"(?:\A|[.?!]\s|\n)\W*\Z")
_OBJECT = re.compile(r" (?:the|an?|this|these|those|all|each|every|any|your)((?: [\w'-]+){1,5})")
# In "Mark the plumber came", the name is the subject after all.
_VERB_OF_SUBJECT = re.compile(
    r"(?<! as)(?<! be)(?<! that)(?<! which) "
    r"(?:is|was|has|had|does|did|can|will|would|says|said|came|went|told|rang|took|gave|left|wants|\w{3,}ed)\b"
)
_ROLES = words("boss colleague friend guy lad landlord manager neighbor neighbour owner son temp tenant")
_SURE = 0.95


@cache
def _people() -> frozenset[str]:
    return _ROLES.union(name.lower() for name in bundled_list("professions"))


def is_verb(text: Text, finding: Finding) -> bool:
    start, end = finding.start, finding.end
    if finding.score >= _SURE or text.lower[start:end] not in _VERBS:
        return False
    phrase = _OBJECT.match(text.text, end)
    return bool(
        phrase
        and _SENTENCE_START.search(text.text[max(0, start - 40) : start])
        and not _VERB_OF_SUBJECT.search(phrase[1])
        and _people().isdisjoint(phrase[1].lower().split()[:2])
    )
