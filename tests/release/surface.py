"""What programs can rely on, as one fact on each line.

surface.txt is what this script printed at the released commit. After a release, add that release's lines.
"""

import contextlib
import dataclasses
import importlib
import inspect
import io
import re
import tempfile
import typing
from pathlib import Path

import typer
from spacy.language import Language

import anonymizer
from anonymizer.cli.app import app, invoke
from anonymizer.policy import Policy

INTEGRATIONS = {
    "pandas": ["anonymize_frame"],
    "presidio": ["AnonymizerOperator", "AnonymizerRecognizer"],
    "spacy": [],
    "spark": ["anonymize_frame"],
}
# What the entries of `Summary.failed` tell a caller. Their other fields serve the engine.
OF_A_FILE = "source status reason output format dropped_records counts events fields warnings".split()


def of_command(name, command):
    yield f"{name}: exists"
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    for parameter in command.params:
        if parameter in arguments:
            called = f"argument {arguments.index(parameter) + 1}"
        else:
            called = max(parameter.opts, key=len)
            yield from (f"{name}: {s} spells {called}" for s in parameter.opts + parameter.secondary_opts)
        yield f"{name}: {called} takes {'no' if getattr(parameter, 'is_flag', False) else 'a'} value"
        if parameter.multiple or parameter.nargs == -1:
            yield f"{name}: {called} repeats"
        if parameter.required:
            yield f"{name}: requires {called}"


def of_commands():
    root = typer.main.get_command(app)
    context = root.make_context("anonymizer", [])
    yield from of_command("anonymizer", root)
    yield from (f"anonymizer: {spelling} spells --help" for spelling in context.help_option_names)
    for name in root.list_commands(context):
        yield from of_command(f"anonymizer {name}", root.resolve_command(context, [name])[1])


def of_choices():
    """Read from the errors that list them, wherever they are defined."""
    with tempfile.TemporaryDirectory() as folder:
        (policy := Path(folder, "policy.toml")).write_text('labels.URL.action = "?"')
        asked = {
            flag: ["run", flag, "?"] for flag in ("--policy", "--mode", "--format", "--on-error", "--locale")
        }
        asked["--noise"] = ["run", "--noise", "?", "--epsilon", "1"]
        asked["--output-format"] = ["check", "-", "--output-format", "?"]
        asked["action"] = ["run", "--policy", str(policy)]
        for name, arguments in asked.items():
            with contextlib.redirect_stderr(io.StringIO()) as said:
                invoke([*arguments, "--model", "none"])
            choices = re.search(r"choose (?:from|one of) (.*)", said.getvalue())[1]
            yield from (f"{name}: may be {choice}" for choice in choices.split(", "))


def of_policy(kind=Policy, place=""):
    if not dataclasses.is_dataclass(kind):
        for inner in typing.get_args(kind):
            yield from of_policy(inner, place)
        return
    for key, inner in typing.get_type_hints(kind).items():
        yield f"policy: has {place}{key}"
        yield from of_policy(inner, f"{place}{key}.")


def of_signature(name, function):
    yield f"{name}: exists"
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for position, p in enumerate(parameters, 1):
        if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            yield f"{name}: takes {p.kind.description} arguments"
            continue
        if p.kind != p.POSITIONAL_ONLY:
            yield f"{name}: takes {p.name}="
        if p.kind != p.KEYWORD_ONLY:
            yield f"{name}: takes {p.name} in place {position}"
        if p.default is p.empty:
            yield f"{name}: requires {p.name}"


def attributes(kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("anonymizer.")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    return {name for name in names if not name.startswith("_")}


def of_value(name, value):
    if not inspect.isclass(value):
        yield from of_signature(name, value)
        return
    yield from [f"{name}: exists"] if issubclass(value, Exception) else of_signature(name, value)
    yield from (
        f"{name}: is {b.__name__}" for b in value.__mro__[1:-1] if not b.__module__.startswith("anonymizer.")
    )
    for attribute in attributes(value):
        yield f"{name}: has {attribute}"
        if inspect.isfunction(member := getattr(value, attribute, None)):
            yield from of_signature(f"{name}.{attribute}", member)


def of_library():
    for name in {*anonymizer.__all__, "__version__"}:
        value = getattr(anonymizer, name)
        yield from of_value(name, value) if callable(value) else [f"{name}: exists"]
    key_file = Path(__file__).parent / "version_1" / "full.key"
    restored = type(anonymizer.Anonymizer(models=["none"], key_file=key_file).restore("text"))
    yield from (f"the result of restore: has {name}" for name in attributes(restored))
    (outcome,) = typing.get_args(typing.get_type_hints(anonymizer.Summary)["failed"])
    yield from (f"a file in a Summary: has {name}" for name in attributes(outcome) if name in OF_A_FILE)
    for home, names in INTEGRATIONS.items():
        module = importlib.import_module(f"anonymizer.integrations.{home}")
        for name in names:
            yield from of_value(f"integrations.{home}.{name}", getattr(module, name))
    factory = Language.get_factory_meta("anonymizer")
    yield from (f"the spaCy factory: takes {name}" for name in factory.default_config)
    yield from (f"the spaCy factory: assigns {name}" for name in factory.assigns)


def facts():
    return {*of_commands(), *of_choices(), *of_policy(), *of_library()}


if __name__ == "__main__":
    print(*sorted(facts()), sep="\n")
