"""The view of a text that detectors read, and the way back to the original offsets."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from functools import lru_cache
from urllib.parse import unquote

from anonymizer.detect.ner.lexicon import FIRST_NAME, load_lexicon
from anonymizer.language.cues import Cue

# Escapes that occur inside names and addresses, in links and in JSON within text, and terminal colours.
# Before a small letter, \n and \t more often begin a folder's name.
_ESCAPE = re.compile(
    r"%(?:2[07Cc]|40|[Cc][3-5]%[89ABab][\dA-Fa-f])|\\(?:u[\dA-Fa-f]{4}|[nt](?=[A-Z\d]))|\x1b\[[\d;]{0,20}[mK]"
)
_WRAPPED = re.compile(r"[-\xad‐](?<=[^\W\d_]{2}.)\r?\n[ \t]{0,16}(?=[a-zß-ÿ]{2})")
_UNUSUAL = Cue(
    r"(?=[%\\\x1b\x80-\U0010ffff-])"  # Spares most characters the branches.
    rf"(?:({_ESCAPE.pattern}|{_WRAPPED.pattern})|(?:(?![\xad‐]\r?\n)[^\x00-\x7f])+|[\xad‐])"
)
_COMMON = 14
_LOOK_ALIKES = {"−": "-", "⁃": "-", "‘": "'", "’": "'", "ʼ": "'", "´": "'", "“": '"', "”": '"', "⁄": "/"}
_LOOK_ALIKES |= {"\u2028": "\n", "\u2029": "\n", "\x85": "\n"}
# Invisible, though Unicode does not class them as format characters: variation selectors and fillers.
_INVISIBLE = frozenset(map(chr, [0x034F, 0x115F, 0x1160, 0x3164, 0xFFA0, *range(0xFE00, 0xFE10)]))


@lru_cache(maxsize=8192)
def _plain(character: str) -> str:
    category = unicodedata.category(character)
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    if category == "Cf" or character in _INVISIBLE:
        return ""
    if category == "Pd":
        return "-"
    if category == "Nd":
        return str(unicodedata.digit(character))
    if category == "Cs":
        return "\ufffd"
    if category in ("No", "So", "Sk") and not 0xFF00 < ord(character) < 0xFFF0:
        # Unfolded, a footnote mark or a trade mark sign would become part of the word before it.
        return "*" if category == "No" else character
    return unicodedata.normalize("NFKC", character)


def _is_one_word(text: str, start: int, end: int) -> bool:
    """Whether a hyphen at a line end splits a word, unlike those of "well-known" and "to do- sarah"."""
    head, tail = (
        re.findall(r"\w*\Z", text[max(0, start - 30) : start])[0],
        re.findall(r"\w*", text[end : end + 30])[0],
    )
    entry = load_lexicon()[tail]
    return bool(load_lexicon()[head + tail].casing) or not (
        0 < entry.rarity <= _COMMON or entry.lists & FIRST_NAME
    )


def _unescaped(escape: str) -> str:
    if escape.startswith("%"):
        # A space would end the link that it stands in.
        return unquote(escape).replace(" ", "+")
    if escape.startswith("\\u"):
        character = chr(int(escape[2:], 16))
        return "" if unicodedata.combining(character) else _plain(character)
    return {"\\n": "\n", "\\t": "\t"}.get(escape, "")


class View:
    """`text` has composed accents, ordinary widths, dashes and spaces, whole words, and nothing invisible."""

    def __init__(self, original: str) -> None:
        # Each change of length: the stretch of the view, and the stretch of the original that it stands for.
        self._starts: list[int] = []
        self._changes: list[tuple[int, int, int]] = []
        is_wrapped = ("-\n" in original or "-\r" in original) and _WRAPPED.search(original)
        is_plain = original.isascii() and not is_wrapped and not _ESCAPE.search(original)
        self.text = original if is_plain else self._normalize(original)

    def _normalize(self, original: str) -> str:
        parts: list[str] = []
        position = length = 0
        for run in _UNUSUAL.regex.finditer(original):
            if run[1]:
                if run[1][0] == "-" and not _is_one_word(original, *run.span()):
                    continue
                plain = _unescaped(run[1])
                parts += original[position : run.start()], plain
                length += run.start() - position
                self._starts.append(length)
                length += len(plain)
                self._changes.append((length, *run.span()))
                position = run.end()
                continue
            # The letter before the run comes along, since the run may begin with its accent.
            start = max(run.start() - 1, position)
            parts.append(original[position:start])
            length += start - position
            while start < run.end():
                end = start + 1
                while end < run.end() and unicodedata.combining(original[end]):
                    end += 1
                plain = _plain(original[start])
                if end > start + 1:
                    composed = unicodedata.normalize("NFC", plain + original[start + 1 : min(end, start + 8)])
                    plain = "".join(c for c in composed if not unicodedata.combining(c))
                if len(plain) != 1 or end != start + 1:
                    self._starts.append(length)
                    self._changes.append((length + len(plain), start, end))
                parts.append(plain)
                length += len(plain)
                start = end
            position = run.end()
        return "".join(parts) + original[position:]

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """The smallest stretch of the original that holds `text[start:end]`, accents included."""
        if not self._starts:
            return start, end
        if (index := bisect_right(self._starts, start) - 1) >= 0:
            view_end, original_start, original_end = self._changes[index]
            start = original_start if start < view_end else original_end + start - view_end
        if (index := bisect_left(self._starts, end) - 1) >= 0:
            view_end, _, original_end = self._changes[index]
            end = original_end + max(0, end - view_end)
        return start, end
