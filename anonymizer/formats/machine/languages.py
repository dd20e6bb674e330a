"""Which layer reads a stretch of a text that names its language: a fenced block, a cell, or a file in a diff."""

from anonymizer.formats.layers.pieces import Layer
from anonymizer.formats.machine.code import code_layer, lexer_for
from anonymizer.formats.machine.reading import lenient

# Plain text already reads these well: they hold data and prose, whatever their syntax.
_DATA = frozenset(
    """text json json-ld json5 jsonl html xml markdown md restructuredtext tex diff http output irc email yaml toml
    ini properties docutils groff pot""".split()
)


def layer_for(language: str) -> Layer | None:
    """`language` is a name such as "python", or the name of a file. None stands for plain text."""
    lexer = lexer_for(language) or lexer_for(f"file.{language}")
    if lexer is None or _DATA.intersection(lexer.aliases):
        return None
    return lenient(code_layer(lexer), "code", lambda message: None)
