"""The options that several commands share, and the flags that stand for a policy's keys."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from anonymizer.core.errors import AnonymizerError
from anonymizer.policy import MODES, PRESETS, Policy, load_policy
from anonymizer.policy.settings import check_choice

if TYPE_CHECKING:
    from anonymizer.api import Anonymizer
    from anonymizer.engine.pipeline import Pipeline

Command = TypeVar("Command", bound=Callable[..., None])

Inputs = Annotated[
    list[Path] | None,
    typer.Argument(
        help="Files or folders. Without any, or with -, standard input.",
        metavar="INPUT",
        show_default=False,
        readable=False,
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
LedgerOption = Annotated[
    Path | None,
    typer.Option(
        "--ledger", help="Add --epsilon to this file's sum, and refuse to overspend.", metavar="FILE"
    ),
]
BudgetOption = Annotated[
    float | None, typer.Option("--budget", help="The total epsilon of a new --ledger.", metavar="E")
]


def _flag(names: str, kind: Any, text: str, **details: Any) -> dict[str, Any]:
    """`names` is as the help shows it, such as "--jobs -j N"."""
    flags = [name for name in names.split() if name.startswith("-")]
    metavar = None if kind is bool else names.split()[-1]
    return {"flags": flags, "kind": kind, "help": text, "metavar": metavar, **details}


# Each flag stands under its policy key, but for --policy itself.
_PANELS = {
    "What to write": {
        "mode": _flag(
            "--mode MODE", str, f"{', '.join(MODES)}. The default is tag.", autocompletion=lambda: MODES
        ),
        "locale": _flag("--locale NAME", str, "The locale of surrogates, such as en_GB, or auto."),
        "vault": _flag("--vault FILE", Path, "Keep the way back, encrypted, for `restore`. Needs a key."),
        "decisions": _flag("--decisions FILE", Path, "Apply what was decided on the review page."),
        "crosswalk": _flag(
            "--crosswalk FILE", Path, "Draw random study ids, and keep them in this CSV for later runs."
        ),
        "index": _flag("--index FILE", Path, "Write an encrypted index for `find`. Needs a key."),
        "drop_subjects": _flag(
            "--drop-subjects FILE", Path, "Leave out the records of the people with these ids."
        ),
    },
    "What to find": {
        "policy": _flag(
            "--policy NAME|FILE",
            str,
            f"A preset ({', '.join(PRESETS)}) or a TOML file.",
            autocompletion=lambda: PRESETS,
        ),
        "only_labels": _flag(
            "--only LABEL,...", list[str], "Look for these labels alone, such as SECRET,EMAIL_ADDRESS."
        ),
        "models": _flag(
            "--model NAME",
            list[str],
            "default, none, a folder, a hub id or spacy:NAME. Repeat it for an ensemble.",
        ),
        "language": _flag(
            "--language CODE",
            str,
            "en, de, es, fr, it, nl or pt. By default, each paragraph or cell has its own.",
        ),
        "threshold": _flag(
            "--threshold SCORE", float, "From 0 to 1. Lower misses less and hides more harmless words."
        ),
        "known": _flag("--known FILE", list[Path], "Values to hide always: a list, or a roster CSV."),
        "keep_person": _flag(
            "--keep-person FILE", Path, "Hide everyone but the person with these names and contacts."
        ),
        "allow": _flag("--allow FILE", list[Path], "Values never to hide, one a line. * is a wildcard."),
    },
    "Files and records": {
        "format": _flag("--format NAME", str, "The format, where extension and content do not settle it."),
        "encoding": _flag(
            "--encoding NAME",
            str,
            "The input's encoding, such as windows-1250. By default, declared or inferred.",
        ),
        "only_fields": _flag(
            "--field NAME",
            list[str],
            "Handle only this column or key, and copy the rest unscanned. Repeatable.",
        ),
        "subject_field": _flag(
            "--subject-field NAME", list[str], "A column or key that says whose record this is. Repeatable."
        ),
        "by_subject": _flag(
            "--by-subject", bool, "Work out whose each record is, and give each person one date shift."
        ),
        "subjects": _flag(
            "--subjects FILE", Path, "Your map of people: a CSV with a column for each kind of id."
        ),
        "on_error": _flag("--on-error fail|skip", str, "fail, or skip to drop a malformed record and go on."),
        "include": _flag(
            "--include GLOB", list[str], "Take only the files that match, such as '*.txt'. Repeatable."
        ),
        "exclude": _flag(
            "--exclude GLOB",
            list[str],
            "Leave out the files and folders that match, such as '*.png'. Repeatable.",
        ),
        "jobs": _flag("--jobs -j N", int, "How many worker processes. By default, one for each core."),
        "line_buffered": _flag(
            "--line-buffered",
            bool,
            "Pass on each line of text or JSON Lines at once, without the context of later lines.",
        ),
    },
    "What still gives a person away": {
        "quasi": _flag(
            "--quasi COL,COL", list[str], "Generalize these columns, which an outsider could know."
        ),
        "min_k": _flag("--min-k K", int, "How many people must share their values."),
        "sensitive": _flag("--sensitive COL", str, "The column that must not be given away."),
        "min_l": _flag("--min-l L", int, "How many distinct values of it such people need."),
        "hierarchies": _flag(
            "--hierarchy COL=FILE", list[str], "A column's broader terms, as ARX's CSV. Repeatable."
        ),
        "one_level": _flag(
            "--one-level COL,COL",
            list[str],
            "Use one level throughout these. Up to 1% of rows may be dropped.",
        ),
        "rare": _flag("--rare K", int, "Give words that fewer than K subjects use a broader term, or a tag."),
        "word_list": _flag(
            "--word-list FILE", Path, "The common words of --rare: read if the file exists, and else saved."
        ),
    },
    "The summary": {
        "dry_run": _flag(
            "--dry-run", bool, "Show how each column is judged and what would change. Write nothing."
        ),
        "write_policy": _flag(
            "--write-policy FILE", Path, "Save how each column was judged, as a policy to edit."
        ),
        "quiet": _flag("--quiet -q", bool, "Print only errors."),
    },
    "In a repository": {
        "git": _flag("--git", bool, "Scan only the files that Git tracks."),
        "git_diff": _flag(
            "--git-diff REV", str, "Scan only the tracked files that changed since this commit."
        ),
        "inline_allow": _flag("--inline-allow", bool, "Accept each line that holds anonymizer:allow."),
    },
    "A language model's answer": {
        "stream": _flag(
            "--stream", bool, "Pass text on as it comes, holding back only what may begin a tag."
        ),
    },
}
WRITING, FINDING, READING, GENERALIZING, SUMMING_UP, REPOSITORY, STREAMING = map(tuple, _PANELS.values())


def policy_flags(*keys: str, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Gives a command these flags, which it takes as `**flags` and passes to `anonymizer_from`."""

    def parameter(key: str, panel: str, flags: list[str], kind: Any, **details: Any) -> inspect.Parameter:
        option = Annotated[kind | None, typer.Option(*flags, rich_help_panel=panel, **details)]
        return inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)

    def decorate(command: Command) -> Command:
        own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
        added = [
            parameter(key, panel, **flag)
            for panel, flags in _PANELS.items()
            for key, flag in flags.items()
            if key in keys and key not in without
        ]
        command.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        return command

    return decorate


def policy_from(policy: str | None = None, **flags: Any) -> Policy:
    """The policy with the flags laid over it."""
    from anonymizer.formats.registry import FORMATS

    if pairs := [pair.partition("=") for pair in flags.get("hierarchies") or ()]:
        if not all(column and path for column, _, path in pairs):
            raise AnonymizerError("--hierarchy takes a column and a file, as in job=jobs.csv")
        flags["hierarchies"] = {column: Path(path) for column, _, path in pairs}
    settings = load_policy(
        "default" if policy is None else policy,
        **{k: tuple(v) if isinstance(v, list) else v for k, v in flags.items()},
    )
    check_choice("--format", settings.format, FORMATS)
    return settings


def anonymizer_from(key_file: Path | None = None, **flags: Any) -> "Anonymizer":
    policy = policy_from(**flags)
    from anonymizer.api import Anonymizer

    return Anonymizer(policy, key_file=key_file)


def pipeline_from(**flags: Any) -> "Pipeline":
    policy = policy_from(**flags)
    from anonymizer.engine.pipeline import Pipeline

    return Pipeline(policy)
