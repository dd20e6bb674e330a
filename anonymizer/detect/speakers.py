"""In a chat, a nickname may be any word. It shows by taking turns with someone who was recognized."""

import re
from collections import Counter
from collections.abc import Iterable

from anonymizer.core.spans import Finding
from anonymizer.detect.filters import is_dropped
from anonymizer.detect.text import Text

_TURN = re.compile(
    r"^(?:\[?\d[\d:./, -]{3,22}+\]? ?)?(?P<irc><[ @+]?)?(?P<who>[^\W\d][\w.-]{1,24}+)(?(irc)>(?! [<\[])| ?:) ",
    re.MULTILINE,
)
_SCORE = 0.6


def find_speakers(text: Text, findings: Iterable[Finding]) -> list[Finding]:
    """Only for a language whose roles are listed, since "caller" takes turns too."""
    named = {finding.start for finding in findings if finding.label in ("PERSON", "USERNAME")}
    if not (roles := text.language.roles) or len(named) < 2:
        return []
    turns = list(_TURN.finditer(text.text))
    if sum(turn.start("who") in named for turn in turns) < 2:
        return []
    counts = Counter(who for turn in turns if (who := turn["who"]).islower() and who not in roles)
    others = (turn for turn in turns if counts[turn["who"]] > 1 and turn.start("who") not in named)
    speakers = (Finding(*turn.span("who"), "PERSON", _SCORE, "speaker") for turn in others)
    return [speaker for speaker in speakers if not is_dropped(text, speaker)]
