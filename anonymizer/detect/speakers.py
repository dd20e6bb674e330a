"""In a chat, a nickname may be any word. It shows by taking turns with someone who was recognized."""

import re
from collections import Counter
from collections.abc import Iterable

from anonymizer.core.spans import Finding
from anonymizer.detect.filters import is_dropped
from anonymizer.detect.text import Text

_TURN = re.compile(r"^(?:\[?\d[\d:./, -]{3,22}+\]? ?)?([^\W\d][\w.-]{1,24}+) ?: ", re.MULTILINE)
_SCORE = 0.6


def find_speakers(text: Text, findings: Iterable[Finding]) -> list[Finding]:
    """Only for a language whose roles are listed, since "caller" takes turns too."""
    if not (roles := text.language.roles):
        return []
    turns = list(_TURN.finditer(text.text))
    named = {finding.start for finding in findings if finding.label in ("PERSON", "USERNAME")}
    if sum(turn.start(1) in named for turn in turns) < 2:
        return []
    counts = Counter(turn[1] for turn in turns if turn[1].islower() and turn[1] not in roles)
    others = (turn for turn in turns if counts[turn[1]] > 1 and turn.start(1) not in named)
    speakers = (Finding(*turn.span(1), "PERSON", _SCORE, "speaker") for turn in others)
    return [speaker for speaker in speakers if not is_dropped(text, speaker)]
