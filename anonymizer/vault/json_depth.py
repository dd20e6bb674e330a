"""Follows a text as it comes, to tell inside how many JSON strings its end lies."""

import json
import re

_OUTSIDE_STRINGS = re.compile(r"[\s\d,:.+\-eEtrufalsn]")
_UNESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_MOST_LEVELS = 8


class JsonDepth:
    """An object or array begins with its bracket, and ends at the first character that JSON could not have."""

    def __init__(self, levels: int = _MOST_LEVELS) -> None:
        self._levels = levels
        self._brackets = 0
        self._inner: JsonDepth | None = None  # Set inside a string, whose text may be JSON again.
        self._is_escaped = False

    def escaped(self, value: str) -> str:
        """The value as it must be spelt here."""
        return json.dumps(self._inner.escaped(value), ensure_ascii=False)[1:-1] if self._inner else value

    def read(self, text: str) -> None:
        if self._brackets or (self._levels and ("{" in text or "[" in text)):
            for character in text:
                self._read(character)

    def _read(self, character: str) -> None:
        if self._inner is None:
            if character in "{[":
                self._brackets += 1
            elif not self._brackets:
                return
            elif character in "}]":
                self._brackets -= 1
            elif character == '"':
                self._inner = JsonDepth(self._levels - 1)
            elif not _OUTSIDE_STRINGS.match(character):
                self._brackets = 0
        elif self._is_escaped:
            self._is_escaped = False
            self._inner.read(_UNESCAPED.get(character, character))
        elif character == "\\":
            self._is_escaped = True
        elif character == '"':
            self._inner = None
        elif character == "\n":
            self._inner, self._brackets = None, 0
        else:
            self._inner.read(character)
