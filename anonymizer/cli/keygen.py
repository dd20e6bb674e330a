"""`anonymizer keygen`."""

from pathlib import Path
from typing import Annotated

import typer

from anonymizer.cli import options as shared
from anonymizer.cli.messages import say
from anonymizer.core.errors import AnonymizerError

EXAMPLES = """Examples:

anonymizer keygen project.key

anonymizer keygen ci.key --check-only --key-file project.key
"""


def keygen(
    file: Annotated[Path, typer.Argument(help="Where to write the key.", metavar="FILE", show_default=False)],
    check_only: Annotated[
        bool,
        typer.Option(
            "--check-only", help="Export the part of an existing key that `check` needs, and no more."
        ),
    ] = False,
    key_file: shared.KeyFileOption = None,
) -> None:
    """Make a key, so that pseudonyms match from one run to the next."""
    from anonymizer.core.keys import Key

    if not check_only:
        if key_file:
            raise AnonymizerError("--key-file is only read with --check-only; add that, or drop it")
        Key.generate().write(file)
        say("Key written. Whoever holds it can confirm or reverse pseudonyms: keep it apart from the data.")
        return
    if (key := Key.find(key_file)) is None:
        raise AnonymizerError("--check-only exports part of an existing key; name that key with --key-file")
    key.check_part().write(file)
    say("Check-only key written. It verifies manifests and baselines, and cannot reverse a pseudonym.")
