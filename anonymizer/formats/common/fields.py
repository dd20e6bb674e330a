"""Which columns or keys `--field` selects."""

import re
from collections.abc import Sequence

_SHEET = re.compile(r"\Asheet \d+!")
_STEP = re.compile(r"\.|\[")


def field_matches(name: str, path: str) -> bool:
    """A name stands for its field and all that lies below it. Case and outer spaces do not count."""
    name, path = name.strip().casefold(), path.strip().casefold().removeprefix("[].")
    name = name.removeprefix("[].")
    if not name.startswith("sheet "):
        path = _SHEET.sub("", path)
    return path.startswith(name) and (len(path) == len(name) or bool(_STEP.match(path, len(name))))


class FieldSelection:
    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._unmatched = set(names)

    def selects(self, path: str) -> bool:
        matching = [name for name in self._names if field_matches(name, path)]
        self._unmatched.difference_update(matching)
        return bool(matching) or not self._names

    @property
    def unmatched(self) -> list[str]:
        """The names that no field has answered to so far."""
        return [name for name in self._names if name in self._unmatched]
