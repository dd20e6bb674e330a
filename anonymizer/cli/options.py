"""The options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from anonymizer.policy import PRESETS, Policy, load_policy
from anonymizer.policy.settings import check_choice

if TYPE_CHECKING:
    from anonymizer.api import Anonymizer
    from anonymizer.engine.pipeline import Pipeline

_DETECTION, _RECORDS = "What to find", "Files and records"

Inputs = Annotated[
    list[Path] | None,
    typer.Argument(
        help="Files or folders. Without any, or with -, standard input.",
        metavar="INPUT",
        show_default=False,
        readable=False,
    ),
]
PolicyOption = Annotated[
    str,
    typer.Option(
        "--policy",
        help=f"A preset ({', '.join(PRESETS)}) or a TOML file.",
        metavar="NAME|FILE",
        rich_help_panel=_DETECTION,
        autocompletion=lambda: list(PRESETS),
    ),
]
ModelOption = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        help="default, none, a folder, a hub id or spacy:NAME. Repeat it for an ensemble.",
        metavar="NAME",
        rich_help_panel=_DETECTION,
    ),
]
ThresholdOption = Annotated[
    float | None,
    typer.Option(
        "--threshold",
        help="From 0 to 1. Lower misses less and hides more harmless words.",
        metavar="SCORE",
        rich_help_panel=_DETECTION,
    ),
]
KnownOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--known",
        help="Values to hide always: a list, or a roster CSV.",
        metavar="FILE",
        rich_help_panel=_DETECTION,
    ),
]
AllowOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--allow", help="Values never to hide, one a line.", metavar="FILE", rich_help_panel=_DETECTION
    ),
]
FormatOption = Annotated[
    str | None,
    typer.Option(
        "--format",
        help="The format, where extension and content do not settle it.",
        metavar="NAME",
        rich_help_panel=_RECORDS,
    ),
]
FieldOption = Annotated[
    list[str] | None,
    typer.Option(
        "--field",
        help="Handle only this column or key, and copy the rest unscanned. Repeatable.",
        metavar="NAME",
        rich_help_panel=_RECORDS,
    ),
]
SubjectFieldOption = Annotated[
    str | None,
    typer.Option(
        "--subject-field",
        help="The column or key that says whose record this is.",
        metavar="NAME",
        rich_help_panel=_RECORDS,
    ),
]
OnErrorOption = Annotated[
    str | None,
    typer.Option(
        "--on-error",
        help="fail, or skip to drop a malformed record and go on.",
        metavar="fail|skip",
        rich_help_panel=_RECORDS,
    ),
]
IncludeOption = Annotated[
    list[str] | None,
    typer.Option(
        "--include",
        help="Take only the files that match, such as '*.txt'. Repeatable.",
        metavar="GLOB",
        rich_help_panel=_RECORDS,
    ),
]
ExcludeOption = Annotated[
    list[str] | None,
    typer.Option(
        "--exclude",
        help="Leave out the files and folders that match, such as '*.png'. Repeatable.",
        metavar="GLOB",
        rich_help_panel=_RECORDS,
    ),
]
JobsOption = Annotated[
    int | None,
    typer.Option(
        "--jobs",
        "-j",
        help="How many worker processes. By default, one for each core.",
        metavar="N",
        rich_help_panel=_RECORDS,
    ),
]
LineBufferedOption = Annotated[
    bool,
    typer.Option(
        "--line-buffered",
        help="Pass on each line of text or JSON Lines at once, without the context of later lines.",
        rich_help_panel=_RECORDS,
    ),
]
KeyFileOption = Annotated[
    Path | None,
    typer.Option("--key-file", help="A key from `keygen`. Or put the key in ANONYMIZER_KEY.", metavar="FILE"),
]
ShowValuesOption = Annotated[
    bool, typer.Option("--show-values", help="Print original values, paths and keys. Keep them out of logs.")
]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier output.")]


def policy_from(source: str, **flags: Any) -> Policy:
    """The policy with the flags laid over it. Flags are named as the policy's settings are."""
    from anonymizer.formats.registry import FORMATS

    policy = load_policy(
        source, **{name: tuple(v) if isinstance(v, list) else v for name, v in flags.items()}
    )
    check_choice("--format", policy.format, FORMATS)
    return policy


def anonymizer_from(source: str, key_file: Path | None = None, **flags: Any) -> "Anonymizer":
    policy = policy_from(source, **flags)
    from anonymizer.api import Anonymizer

    return Anonymizer(policy, key_file=key_file)


def pipeline_from(source: str, key_file: Path | None = None, **flags: Any) -> "Pipeline":
    policy = policy_from(source, **flags)
    from anonymizer.core.keys import Key
    from anonymizer.engine.pipeline import Pipeline

    return Pipeline(policy, Key.find(key_file))
