"""The way back: an encrypted record of replacements, and `restore`."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Restored:
    """`exact` says that the text was an untouched output, and is now its original again."""

    text: str = field(repr=False)
    exact: bool
    notes: tuple[str, ...]
