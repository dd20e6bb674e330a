"""Chat exports: records or rows that are the turns of one conversation."""

import re
from collections.abc import Iterable, Sequence

from anonymizer.detect.hints import tidy_field_name
from anonymizer.policy import Policy

_SPEAKER = re.compile(r"(?:user|author|sender|from|speaker)(?: ?(?:id|name))?")
_TEXT = frozenset({"text", "content", "message", "utterance"})
# Who spoke, or when. A ticket or a review has a date, a log has its level, and a note has its patient.
_TURN = re.compile(
    r"ts|timestamp(?: ms)?|(?:message|sent) (?:date|at)|date unixtime|reactions|speaker(?: id| name)?"
)
_NOT_A_TURN = re.compile(r"level|severity|logger|subject(?: id)?|title|status|mrn|patient.*")


def _is_turn(names: Iterable[str]) -> bool:
    keys = set(map(tidy_field_name, names))
    return (
        bool(keys & _TEXT)
        and any(map(_SPEAKER.fullmatch, keys))
        and any(map(_TURN.fullmatch, keys))
        and not any(map(_NOT_A_TURN.fullmatch, keys))
    )


def is_conversation(sample: Sequence[Iterable[str]], policy: Policy) -> bool:
    """By the field names of some records. Turns are one document, or every speaker would get the first tag.

    Subjects part them again.
    """
    if policy.subject_fields or policy.works_by_subject or policy.scope != "key":
        return False
    return 2 * sum(map(_is_turn, sample)) > len(sample)
