"""Numbers the files of the input, so that a report can point to one without its name."""

import mimetypes
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from anonymizer.audit.release import input_stamp
from anonymizer.core.errors import AnonymizerError
from anonymizer.engine.sources import Globs, find_sources
from anonymizer.formats.registry import FORMATS
from anonymizer.policy import Policy

_MOST_NUMBERS, _MOST_KINDS = 200, 20


class Inventory:
    """Excluded files are numbered too, so that looking one up takes the inputs and no option."""

    def __init__(self, inputs: Sequence[Path], policy: Policy) -> None:
        globs = Globs(policy.include, policy.exclude)
        selected = (source.path for source in find_sources(inputs, globs))
        taken: list[int] = []
        excluded: list[int] = []
        kinds = Counter[str]()
        following = next(selected, None)
        for number, source in enumerate(find_sources(inputs), 1):
            if source.path == following:
                taken.append(number)
                following = next(selected, None)
            else:
                excluded.append(number)
                kinds[_kind(source.path)] += 1
        self.numbers: Iterator[int] = iter(taken)
        self.described: dict[str, Any] = {
            "stamp": input_stamp(inputs, policy),
            "paths": len(taken) + len(excluded),
            "excluded": len(excluded),
            "excluded_by_extension": dict(kinds.most_common(_MOST_KINDS)),
            "excluded_numbers": excluded[:_MOST_NUMBERS],
        }


def _kind(path: Path) -> str:
    """What follows a dot may be a name, so only well-known extensions are shown."""
    extension = path.suffix.lower()
    return extension if extension in _extensions() else "other"


@cache
def _extensions() -> frozenset[str]:
    own = (extension for kind in FORMATS.values() for extension in kind.extensions)
    return frozenset([*own, *mimetypes.MimeTypes().types_map[True]])


def look_up(inputs: Sequence[Path], numbers: Collection[int]) -> dict[int, Path]:
    if missing := [n for n, path in enumerate(inputs, 1) if not path.exists()]:
        raise AnonymizerError(f"input {missing[0]} does not exist; give the inputs of the run, in its order")
    wanted = set(numbers)
    found = {n: source.path for n, source in enumerate(find_sources(inputs), 1) if n in wanted}
    if unknown := wanted - found.keys():
        raise AnonymizerError(
            f"no file has the number {min(unknown)}; give the inputs of the run, in its order"
        )
    return found
