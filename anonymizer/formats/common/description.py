"""What the registry knows of a format without importing it."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

from anonymizer.formats.common.job import Job


@dataclass(frozen=True)
class Format:
    """`module` lies below `anonymizer.formats`.

    `signature` matches the first bytes of a file and overrides its extension. `looks_like` matches its first
    characters, and counts only where the extension says nothing. `--field` is refused without `has_fields`.
    """

    name: str
    module: str
    extensions: tuple[str, ...] = ()
    signature: bytes | None = None
    looks_like: str | None = None
    has_fields: bool = False
    paged: bool = False  # Whether its records are pages, whose text is laid out afresh in the output.
    recognizes: Callable[[str], bool] | None = None  # As `looks_like`, where a pattern cannot tell.
    saved_as_text: bool = False  # Whether `looks_like` counts in a .txt file too.
    file_names: str | None = None  # Matches a whole name, and counts where the first characters say nothing.
    in_place: bool = False  # Whether the file is one text, whose edits have their positions in it.

    @property
    def process(self) -> Callable[[IO[bytes], IO[bytes] | None, Job], None]:
        return importlib.import_module(f"anonymizer.formats.{self.module}").process  # type: ignore[no-any-return]
