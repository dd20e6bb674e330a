"""`anonymizer audit`."""

from pathlib import Path
from typing import Annotated

import typer

from anonymizer.cli import options as shared
from anonymizer.core.errors import AnonymizerError

EXAMPLES = """Examples:

anonymizer audit audit.json -o signed.html --result check.json --result canary.json

anonymizer audit --number 17 notes/
"""


def audit(
    paths: Annotated[
        list[Path],
        typer.Argument(
            help="The JSON report of a run. With --number, the inputs of that run.",
            metavar="PATH",
            show_default=False,
            readable=False,
        ),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The page to write.", metavar="FILE.html")
    ] = None,
    result: Annotated[
        list[Path] | None,
        typer.Option(help="The JSON of check, canary or risk for the same data. Repeatable.", metavar="FILE"),
    ] = None,
    number: Annotated[
        list[int] | None,
        typer.Option(
            min=1, help="Print the true path of the file with this number. Repeatable.", metavar="N"
        ),
    ] = None,
    overwrite: shared.OverwriteOption = False,
) -> None:
    """Add the results of check, canary and risk to a run's report, or look up a file that it numbers."""
    if number:
        from anonymizer.audit.inventory import look_up
        from anonymizer.engine.names import printable

        if output or result:
            raise AnonymizerError("--number only prints paths; drop -o and --result")
        for found, path in look_up(paths, number).items():
            print(f"#{found} {printable(str(path))}")
        return
    from anonymizer.audit.reissue import write_page

    if output is None or len(paths) > 1:
        raise AnonymizerError("give one JSON report and -o FILE.html, or the run's inputs and --number")
    write_page(paths[0], output, result or [], overwrite=overwrite)
