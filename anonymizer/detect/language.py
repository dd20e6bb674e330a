"""Tells text that is evidently not English, where the bundled model misses far more."""

import re

from anonymizer.detect.text import Text
from anonymizer.language import ENGLISH
from anonymizer.language.cues import words

WARNING = (
    "some text is evidently not English, and the bundled model misses many names in other languages; "
    "add a model for that language with --model"
)
_FOREIGN = words(
    """el los las del una por para que con está fue años se su y le les des est une dans pour avec sur pas qui été
    au et du il elle der das und ist nicht mit ein eine auf für wurde von dem den im bei di che non della sono è
    gli nel het een niet voor zijn met ik uma não com os foi em ao och att är på som ikke jeg og się nie jest na że
    ve bir için ile bu yang dan dengan și în este của và là ja oli"""
)
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u3040-\ud7ff]")
_SAMPLE = 5000


def is_foreign(text: Text) -> bool:
    foreign = len(_FOREIGN & text.vocabulary)
    if foreign >= 3 and foreign > 1.5 * len(ENGLISH.common_words & text.vocabulary):
        return True
    sample = text.text[:_SAMPLE]
    return not sample.isascii() and len(_OTHER_SCRIPT.findall(sample)) > max(10, len(sample) * 0.4)
