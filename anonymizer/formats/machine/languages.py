"""Which layer reads a stretch of a text that names its language: a fenced block, a cell, or a file in a diff."""

import functools
import re
from pathlib import PurePath

from anonymizer.formats.common.runs import Run
from anonymizer.formats.layers.pieces import Layer, Passage, Piece
from anonymizer.formats.machine import SOURCE_EXTENSIONS, ini_file, yaml_file
from anonymizer.formats.machine.code import code_layer
from anonymizer.formats.machine.lexing import lexer_for
from anonymizer.formats.machine.reading import Broken, lenient

_OTHER_CODE = frozenset("docker make console pycon sql postgresql mysql tsql nginx apacheconf toml".split())


def _silently(message: str) -> None:
    """An excerpt need not be valid."""


def _yaml_excerpt(text: str) -> list[Piece]:
    """A hunk often begins deeper than it ends. Each of its lines still has its key."""
    try:
        return yaml_file.pieces(text)
    except Broken:
        layer = lenient(yaml_file.pieces, "", _silently)
        return [Passage([Run(*line.span(), line[0])], layer=layer) for line in re.finditer(r"[^\r\n]+", text)]


_SETTINGS: dict[str, Layer] = {
    "yaml": _yaml_excerpt,
    "ini": functools.partial(ini_file.pieces, is_env=False, warn=_silently),
    "env": functools.partial(ini_file.pieces, is_env=True, warn=_silently),
}


@functools.lru_cache(maxsize=256)
def layer_for(language: str) -> Layer | None:
    """`language` is a name such as "python", or the name of a file. None stands for plain text.

    Pygments has lexers for prose and data too, and those must not be taken for code.
    """
    if language in ("env", "dotenv", ".env", "file.env"):
        return _SETTINGS["env"]
    lexer = lexer_for(language.replace("ipython3", "python")) or lexer_for(f"file.{language}")
    if lexer is None or not lexer.aliases:
        return None
    if settings := _SETTINGS.get(lexer.aliases[0]):
        return settings
    is_source = any(PurePath(name).suffix in SOURCE_EXTENSIONS for name in lexer.filenames)
    return code_layer(lexer) if is_source or lexer.aliases[0] in _OTHER_CODE else None
