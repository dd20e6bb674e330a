"""`anonymizer find`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from anonymizer.cli import options as shared
from anonymizer.cli.messages import plural, say
from anonymizer.core.errors import AnonymizerError

EXAMPLES = """Examples:

anonymizer find --index release.index --key-file project.key < request.txt
"""
_LONGEST_REQUEST = 100_000


def find(
    index: Annotated[Path, typer.Option(help="The file that `run --index` wrote.", metavar="FILE")],
    key_file: shared.KeyFileOption = None,
) -> None:
    """List where a person is in a release. Reads names, addresses or ids from standard input, one a line."""
    from anonymizer.core.encoding import decode
    from anonymizer.core.keys import Key
    from anonymizer.index.search import search
    from anonymizer.index.store import Index

    opened = Index(index, Key.find(key_file) or Key.generate(throwaway=True))
    if sys.stdin.isatty():
        say("Type a name, an address or an id on each line, then Ctrl-D.")
    if len(request := sys.stdin.buffer.read(_LONGEST_REQUEST + 1)) > _LONGEST_REQUEST:
        raise AnonymizerError(f"the request is over the limit of {_LONGEST_REQUEST:,} bytes; split it")
    if not (queries := list(filter(str.strip, decode(request)[0].removeprefix("\ufeff").splitlines()))):
        raise AnonymizerError("standard input is empty; give it a name, an address or an id")
    found = search(opened, queries)
    for place in found.places:
        print(json.dumps(place))
    if found.namesakes:
        say(
            f"note: {plural(found.namesakes, 'place')} with others who share part of the name; ask for that part alone"
        )
    say(f"{plural(len(found.places), 'place')} found. The index cannot find what detection missed.")
