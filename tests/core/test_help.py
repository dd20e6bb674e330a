import subprocess
import sys

import pytest

from anonymizer.cli.commands import GROUPS, SUMMARIES, load_command

LOADED_BY = "import sys; from anonymizer.cli.app import invoke; invoke(sys.argv[1:]); print(*sys.modules)"


def loaded_by(*arguments):
    done = subprocess.run(
        [sys.executable, "-c", LOADED_BY, *arguments], capture_output=True, text=True, check=True
    )
    return set(done.stdout.splitlines()[-1].split())


@pytest.fixture
def shown(cli, monkeypatch):
    """The help on lines so wide that nothing wraps."""
    monkeypatch.setattr("typer.rich_utils.MAX_WIDTH", 500)
    monkeypatch.setattr("typer.rich_utils.FORCE_TERMINAL", False)
    return lambda *arguments: " ".join(cli(*arguments).stdout.split())


def test_commands_are_listed_by_purpose(shown):
    listed = shown("--help")
    assert shown() == listed
    parts = [
        part
        for purpose, group in GROUPS.items()
        for part in (f"─ {purpose} ─", *map(" ".join, group.items()))
    ]
    assert sorted(parts, key=listed.index) == parts


@pytest.mark.parametrize("name", SUMMARIES)
def test_help_shows_every_text_whole(shown, name):
    """Rich takes [name] for markup and drops it, unless a backslash comes first."""
    own, command = shown(name, "-h"), load_command(name)
    assert own.startswith(f"Usage: anonymizer {name} [OPTIONS]")
    texts = [SUMMARIES[name], command.help, command.epilog, *(p.help or "" for p in command.params)]
    assert [text for text in texts if " ".join(text.replace("\\[", "[").split()) not in own] == []


def test_help_loads_only_the_command_that_it_is_about():
    commands = {f"anonymizer.cli.{name}" for name in SUMMARIES}
    heavy = {"numpy", "onnxruntime", "faker", "spacy"}
    assert loaded_by("--help") & (commands | heavy) == set()
    assert loaded_by("run", "--help") & (commands | heavy) == {"anonymizer.cli.run"}


def test_a_misspelt_command_gets_a_suggestion(cli):
    result = cli("detcet")
    assert result.status == 2
    assert "'detect'" in result.stderr
