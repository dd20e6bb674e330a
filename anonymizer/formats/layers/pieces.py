"""What a layer makes of a text. A layer is a function from a text to its pieces, and to none where it is absent."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from anonymizer.formats.common.runs import Run

# Detectors pass over our own tags, and a cue such as "token:" does not reach past one.
STAND_IN = "[ID]"


@dataclass(slots=True, repr=False)
class Passage:
    """Text that is edited in place. `details` are fields of `Segment`.

    The `main` passage goes on where the outer text does. It is `raw` if it only leaves other pieces out.
    Its own `layer` comes off before the usual ones, and none comes off one that is `bare` syntax. A value without
    quotes has `quotes`, which gives the mark to put around its new spelling, if that needs any.
    """

    runs: list[Run]
    details: dict[str, Any] = field(default_factory=dict)
    main: bool = False
    raw: bool = False
    layer: "Layer | None" = None
    bare: bool = False
    quotes: Callable[[str], str] | None = None


@dataclass(slots=True, repr=False)
class Sealed:
    """`source[start:end]` reads as `text`, and is written anew as a whole.

    With `could_be_token`, its outer spelling is scanned too. What is `unwanted` is written anew in any case.
    """

    start: int
    end: int
    text: str
    encode: Callable[[str], str]
    details: dict[str, Any] = field(default_factory=dict)
    could_be_token: bool = False
    unwanted: bool = False


@dataclass(slots=True, repr=False)
class Packed:
    """`source[start:end]` is a file."""

    start: int
    end: int
    name: str
    data: bytes
    encode: Callable[[bytes], str]


Piece = Passage | Sealed | Packed
Layer = Callable[[str], list[Piece]]


def around(text: str, holes: Iterable[tuple[int, int]]) -> Passage:
    """The text without these stretches, which are in order and apart."""
    runs: list[Run] = []
    position = 0
    for start, end in holes:
        runs += Run(position, start, text[position:start]), Run(start, end, STAND_IN, None)
        position = end
    runs.append(Run(position, len(text), text[position:]))
    return Passage([run for run in runs if run.text], main=True, raw=True)
