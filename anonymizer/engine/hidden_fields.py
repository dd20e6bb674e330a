"""Remembers the keys and headers that a file's output hides, so that no message shows them in a field's path."""

import re

from anonymizer.core.documents import Handled, HandledSegment

_BETWEEN_KEYS = re.compile(r"(\.|!|\[\])")
_MOST_HELD = 10_000


class HiddenFields:
    """The first ones stay, since the summary lists the first fields. Of the rest, only recent ones are needed."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}
        self._recent: dict[str, str] = {}
        self._most_parts = 0

    def learn(self, handled: Handled) -> None:
        if len(self._recent) > _MOST_HELD:
            self._recent = dict(list(self._recent.items())[-_MOST_HELD // 2 :])
        for result in handled:
            if result.findings and not result.segment.prose and _is_field_name(result):
                name = result.text
                for finding in reversed(result.findings):
                    name = name[: finding.start] + finding.label + name[finding.end :]
                (self._first if len(self._first) < _MOST_HELD else self._recent)[result.text] = name
                self._most_parts = max(self._most_parts, len(_BETWEEN_KEYS.split(result.text)))

    def concealed(self, path: str) -> str:
        """A key may hold the very marks that part keys, so each run of parts is looked up, longest first."""
        if not self._first:
            return path
        parts, start = _BETWEEN_KEYS.split(path), 0
        while start < len(parts):
            for end in range(min(len(parts), start + self._most_parts), start, -2):
                key = "".join(parts[start:end])
                if name := self._first.get(key) or self._recent.get(key):
                    parts[start:end] = [name]
                    break
            start += 2
        return "".join(parts)


def _is_field_name(result: HandledSegment) -> bool:
    """A header has no field, and a key ends its own."""
    return result.segment.field is None or result.segment.field.endswith(result.text)
