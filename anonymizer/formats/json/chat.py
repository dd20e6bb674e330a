"""Chat exports: records that are the turns of one conversation, and users' ids."""

import re
from collections.abc import Sequence

from anonymizer.detect.hints import tidy_field_name
from anonymizer.formats.records.json_syntax import Node
from anonymizer.policy import Policy

_SPEAKER = re.compile(r"(?:user|author|sender|from|speaker)(?: ?(?:id|name))?")
_TEXT = frozenset({"text", "content", "message", "utterance"})
# Who spoke, or when. A ticket or a review has a date, and a log has its level.
_TURN = frozenset(
    {"ts", "timestamp", "timestamp ms", "date unixtime", "speaker", "speaker id", "speaker name"}
)
_NOT_A_TURN = frozenset({"level", "severity", "logger", "subject", "title", "status"})


def _is_turn(root: Node) -> bool:
    keys = {tidy_field_name(child.name) for child in root.children if child.key}
    return bool(
        keys & _TEXT and keys & _TURN and not keys & _NOT_A_TURN and any(map(_SPEAKER.fullmatch, keys))
    )


def is_conversation(sample: Sequence[Node], policy: Policy) -> bool:
    """Its turns are then one document, or every speaker would get the first tag. Subjects part them again."""
    if policy.subject_fields or policy.works_by_subject or policy.scope != "key":
        return False
    return 2 * sum(map(_is_turn, sample)) > len(sample)
