"""The list of commands. Loading all of them would double the time to start, so only the one in use is loaded."""

import importlib
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

# By purpose. Each is a function in the module of its name, whose docstring opens with this line.
GROUPS = {
    "De-identify": {
        "run": "De-identify files, folders or standard input.",
        "keygen": "Make a key, so that pseudonyms match from one run to the next.",
        "restore": "Put the originals back in place of tags, fakes and encrypted values. Noise is not reversible.",
        "embed": "De-identify each record, and write its vector for search and clustering.",
        "terms": "List the words and phrases that many people use, with counts, under differential privacy.",
    },
    "Inspect": {
        "detect": "Print one JSON line for each identifier found, and change nothing.",
        "check": "Gate a release: exit 0 if nothing is found, 1 on findings, 2 if anything went unscanned.",
        "audit": "Add the results of check, canary and risk to a run's report, or look up a file that it numbers.",
        "find": "List where a person is in a release. Reads names, addresses or ids from standard input, one a line.",
    },
    "Measure": {
        "evaluate": "Measure recall, precision and damage on labelled documents.",
        "canary": "Estimate how much is missed in your own data, without labels. Changes no file.",
        "risk": "Measure what still gives a person away: linkage to other text, and sentences that disclose.",
        "attack": "Measure how well a label, keywords and the words themselves can be recovered after protection.",
    },
    "Tune": {
        "calibrate": "Show what each epsilon does to words, to help you choose one.",
        "train": "Train a model on your own labelled documents, for --model.",
        "merge": "Average the models that several sites trained, without pooling their documents.",
    },
}
SUMMARIES = {name: summary for group in GROUPS.values() for name, summary in group.items()}


def load_command(name: str) -> Any:
    module = importlib.import_module(f"anonymizer.cli.{name}")
    holder = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode="rich")
    holder.command(name, epilog=module.EXAMPLES)(getattr(module, name))
    return typer.main.get_command(holder)


class LazyGroup(TyperGroup):
    """Lists the commands by name and summary alone, and loads the one that the command line names."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for purpose, group in GROUPS.items():
            for name, summary in group.items():
                self.add_command(TyperCommand(name, short_help=summary, rich_help_panel=purpose))

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        return name, load_command(name) if name else None, rest
