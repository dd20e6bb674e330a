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

anonymizer keygen north.pub --public --key-file north.key
"""


def keygen(
    file: Annotated[Path, typer.Argument(help="Where to write the key.", metavar="FILE", show_default=False)],
    check_only: Annotated[
        bool,
        typer.Option(
            "--check-only", help="Export the part of an existing key that `check` needs, and no more."
        ),
    ] = False,
    public: Annotated[
        bool, typer.Option("--public", help="Export the public key of an existing key, for `merge --sites`.")
    ] = False,
    key_file: shared.KeyFileOption = None,
) -> None:
    """Make a key, so that pseudonyms match from one run to the next."""
    from anonymizer.core.keys import Key, write_key_file

    if check_only and public:
        raise AnonymizerError("--check-only and --public export different keys; choose one")
    if not check_only and not public:
        if key_file:
            raise AnonymizerError(
                "--key-file is only read with --check-only or --public; add one, or drop it"
            )
        Key.generate().write(file)
        say("Key written. Whoever holds it can confirm or reverse pseudonyms: keep it apart from the data.")
        return
    if (key := Key.find(key_file)) is None:
        flag = "--public" if public else "--check-only"
        raise AnonymizerError(f"{flag} exports part of an existing key; name that key with --key-file")
    if public:
        from anonymizer.train.sites import public_key

        write_key_file(file, public_key(key), 0o666)
        say("Public key written. Send it to the other sites; it reveals nothing of the key.")
        return
    key.check_part().write(file)
    say("Check-only key written. It verifies manifests and baselines, and cannot reverse a pseudonym.")
