"""What the words of a sentence say about its language. models/languages derives the table that this reads."""

import gzip
import re
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path

from anonymizer.language.cues import Cue

TABLE = Path(__file__).parents[1] / "data" / "languages" / "words.txt.gz"
# The languages that the bundled models read.
BUNDLED = ("en", "de", "es", "fr", "it", "nl", "pt")
# Text in another alphabet is named by the script, or by the one language that is written in it.
SCRIPTS = {
    "el": "\u0370-\u03ff\u1f00-\u1fff",
    "und-Cyrl": "\u0400-\u052f",
    "hy": "\u0530-\u058f",
    "he": "\u0590-\u05ff",
    "und-Arab": "\u0600-\u06ff\u0750-\u077f",
    "und-Deva": "\u0900-\u097f",
    "th": "\u0e00-\u0e7f",
    "ka": "\u10a0-\u10ff",
    "ja": "\u3041-\u30ff",
    "zh": "\u3400-\u9fff",
    "ko": "\uac00-\ud7af",
    "und": "\u0700-\u074f\u0780-\u08ff\u0980-\u0dff\u0e80-\u109f\u1200-\u18af",
}
# The languages that a code of ours may stand for.
WRITTEN_IN = {
    "und-Cyrl": "be bg kk ky mk mn ru sr tt uk",
    "und-Arab": "ar fa ps ur",
    "und-Deva": "hi mr ne sa",
    "und": "am bn bo gu km kn lo ml my pa si ta te ti",
    "sh": "bs hr sr",
    "nb": "nn no",
    "id": "ms",
    "fil": "tl",
}
OTHER_SCRIPT = Cue(f"[{''.join(SCRIPTS.values())}]{{2}}")
_SCRIPT_RUN = Cue("|".join(f"([{letters}]{{2,}})" for letters in SCRIPTS.values()))
_SCRIPT_CODES = tuple(SCRIPTS)
_FOR_A_LETTER = {"zh": 1.5, "ja": 1.5, "ko": 1.5}
_FOR_ANOTHER_LETTER = 0.6

# A word of prose, and no part of a path, address, code or identifier.
_WORD = re.compile(
    r"(?<![\w@/\\.=<$#&%{-])[a-zA-ZÀ-ÖØ-öø-ɏḀ-ỿ]++(?:'(?:[stdm]|ll|ve|re)\b)?+(?![\w@/\\=({>]|\.\w)"
)
# These stand in names, whatever the language around them.
_PARTICLES = frozenset(
    "da das de del della den der des di do dos du el la las le los ten ter van von".split()
)
_PROSE_WORDS = 3
_CACHED_WORDS = 10_000
_LINE_BITS = 0xFFFF
_WITH_A_CAPITAL, _IN_A_NAME = 0.4, 0.3

# For each language, how many powers of ten likelier the words are than rare ones. WEIGHT counts all but names.
Evidence = dict[str, float]
WEIGHT = ""
# A word that the table lacks still speaks through an accented letter, which is listed behind this mark.
ACCENT = "~"


@cache
def markers() -> frozenset[str]:
    """Words that are frequent in some language and rare in English. Text without them needs no closer look."""
    with gzip.open(TABLE, "rt", encoding="utf-8") as table:
        return frozenset(table.readline().split())


@cache
def _table() -> tuple[Sequence[int], list[str]]:
    """Each word's hash with its line in the lowest bits, sorted, and each line's scores. A dictionary takes 22 MB."""
    import numpy as np

    keys, scores = array("q"), list[str]()
    with gzip.open(TABLE, "rt", encoding="utf-8") as table:
        for number, line in enumerate(islice(table, 1, None)):
            own, _, words = line.partition("\t")
            keys.extend([hash(word) & ~_LINE_BITS | number for word in words.split()])
            scores.append(own)
    np.frombuffer(keys, np.int64).sort()
    return keys, scores


@lru_cache(_CACHED_WORDS)
def _scores(word: str) -> str | None:
    keys, scores = _table()
    row = bisect_left(keys, key := hash(word) & ~_LINE_BITS)
    return scores[keys[row] & _LINE_BITS] if row < len(keys) and keys[row] & ~_LINE_BITS == key else None


@cache
def _parsed(scores: str) -> list[tuple[str, float]]:
    return [(code, float(score)) for code, _, score in (item.partition("=") for item in scores.split())]


def is_common(word: str) -> bool:
    return _scores(word.casefold()) is not None


def weigh(sentence: str, earlier: set[str]) -> Evidence:
    """`earlier` gathers the document's words. Outside prose each counts once, or a log's every line would add up."""
    evidence = {WEIGHT: 0.0}
    words = _WORD.findall(sentence.lower() if sentence.isupper() and sentence.count(" ") > 2 else sentence)
    is_prose = len({word for word in words if word.islower() and _scores(word) is not None}) >= _PROSE_WORDS
    seen = set() if is_prose else earlier
    for position, (word, following) in enumerate(zip(words, [*words[1:], ""], strict=False)):
        lower = word.casefold()
        weight = 1.0 if word.islower() or (position == 0 and word.istitle()) else _WITH_A_CAPITAL
        if lower in _PARTICLES and (following.istitle() or following in _PARTICLES):
            weight *= _IN_A_NAME
        if word.islower() or _scores(lower) is not None:
            evidence[WEIGHT] += weight
        if lower not in seen:
            seen.add(lower)
            scores = _scores(lower) or (_scores(ACCENT + max(word)) if word.islower() else None)
            for code, score in _parsed(scores or ""):
                evidence[code] = evidence.get(code, 0) + weight * score
    if not sentence.isascii():
        for run in _SCRIPT_RUN.regex.finditer(sentence):
            code = _SCRIPT_CODES[(run.lastindex or 1) - 1]
            evidence[code] = evidence.get(code, 0) + len(run[0]) * _FOR_A_LETTER.get(
                code, _FOR_ANOTHER_LETTER
            )
        if "ja" in evidence:
            evidence["ja"] += evidence.pop("zh", 0)
    return evidence
