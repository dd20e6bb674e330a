"""What the words of a sentence say about its language. models/languages derives the table that this reads."""

import gzip
import re
from functools import cache
from pathlib import Path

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
OTHER_SCRIPT = re.compile(f"[{''.join(SCRIPTS.values())}]{{2}}")
_SCRIPT_RUN = re.compile("|".join(f"([{letters}]{{2,}})" for letters in SCRIPTS.values()))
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
def _table() -> dict[str, str]:
    table: dict[str, str] = {}
    for line in gzip.decompress(TABLE.read_bytes()).decode().split("\n")[1:]:
        scores, _, words = line.partition("\t")
        table |= dict.fromkeys(words.split(), scores)
    return table


@cache
def _parsed(scores: str) -> list[tuple[str, float]]:
    return [(code, float(score)) for code, _, score in (item.partition("=") for item in scores.split())]


def is_common(word: str) -> bool:
    return word.casefold() in _table()


def weigh(sentence: str, earlier: set[str]) -> Evidence:
    """`earlier` gathers the document's words. Outside prose each counts once, or a log's every line would add up."""
    table = _table()
    evidence = {WEIGHT: 0.0}
    words = _WORD.findall(sentence.lower() if sentence.isupper() and sentence.count(" ") > 2 else sentence)
    is_prose = len({word for word in words if word.islower() and word in table}) >= _PROSE_WORDS
    seen = set() if is_prose else earlier
    for position, (word, following) in enumerate(zip(words, [*words[1:], ""], strict=False)):
        lower = word.casefold()
        weight = 1.0 if word.islower() or (position == 0 and word.istitle()) else _WITH_A_CAPITAL
        if lower in _PARTICLES and (following.istitle() or following in _PARTICLES):
            weight *= _IN_A_NAME
        if word.islower() or lower in table:
            evidence[WEIGHT] += weight
        if lower not in seen:
            seen.add(lower)
            scores = table.get(lower) or (table.get(ACCENT + max(word), "") if word.islower() else "")
            for code, score in _parsed(scores):
                evidence[code] = evidence.get(code, 0) + weight * score
    if not sentence.isascii():
        for run in _SCRIPT_RUN.finditer(sentence):
            code = _SCRIPT_CODES[(run.lastindex or 1) - 1]
            evidence[code] = evidence.get(code, 0) + len(run[0]) * _FOR_A_LETTER.get(
                code, _FOR_ANOTHER_LETTER
            )
        if "ja" in evidence:
            evidence["ja"] += evidence.pop("zh", 0)
    return evidence
