"""Which layer reads a stretch of a text that names its language: a fenced block, a cell, or a file in a diff."""

import functools
from pathlib import PurePath

from anonymizer.formats.layers.pieces import Layer
from anonymizer.formats.machine import SOURCE_EXTENSIONS, ini_file, yaml_file
from anonymizer.formats.machine.code import code_layer, lexer_for
from anonymizer.formats.machine.reading import lenient

_OTHER_CODE = frozenset("docker make console pycon sql postgresql mysql tsql nginx apacheconf toml".split())


def _silently(message: str) -> None:
    """An excerpt need not be valid."""


_SETTINGS: dict[str, Layer] = {
    "yaml": yaml_file.pieces,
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
        return lenient(settings, "", _silently)
    is_source = any(PurePath(name).suffix in SOURCE_EXTENSIONS for name in lexer.filenames)
    return code_layer(lexer) if is_source or lexer.aliases[0] in _OTHER_CODE else None
