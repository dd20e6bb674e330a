"""`anonymizer restore`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from anonymizer.cli import options as shared
from anonymizer.cli.messages import plural, say
from anonymizer.cli.waiting import hint_at_waiting

EXAMPLES = """Examples:

anonymizer restore released.txt --vault project.vault --key-file project.key

cat answer.txt | anonymizer restore --vault project.vault --key-file project.key

ask-a-model | anonymizer restore --stream --vault project.vault --key-file project.key

anonymizer restore encrypted.csv -o original.csv --key-file project.key
"""


@shared.policy_flags("format", "encoding", *shared.STREAMING)
def restore(
    input: Annotated[
        Path | None,
        typer.Argument(
            help="An output, or new text about one. Without it, or with -, standard input.",
            metavar="INPUT",
            show_default=False,
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A file. Without it, standard output.", metavar="FILE"),
    ] = None,
    vault: Annotated[
        Path | None, typer.Option(help="The vault of the run. `encrypt` needs none.", metavar="FILE")
    ] = None,
    key_file: shared.KeyFileOption = None,
    overwrite: shared.OverwriteOption = False,
    **flags: Any,
) -> None:
    """Put the originals back in place of tags, fakes and encrypted values. Noise is not reversible."""
    anonymizer = shared.anonymizer_from(key_file, models=["none"], vault=vault, **flags)
    if not anonymizer.policy.stream or sys.stdin.isatty():
        hint_at_waiting([input] if input else [])
    restorer = anonymizer.restore_file(
        input or "-", None if output == Path("-") else output, overwrite=overwrite
    )
    for note in restorer.notes:
        say(f"warning: {note}")
    exactly = "; this is the original, byte for byte" if restorer.exact else ""
    say(f"{plural(restorer.restored, 'identifier')} restored{exactly}")
