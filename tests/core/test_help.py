import subprocess
import sys

import pytest

from anonymizer.cli.commands import SUMMARIES

LOADED_BY = "import sys; from anonymizer.cli.app import invoke; invoke(sys.argv[1:]); print(*sys.modules)"


def loaded_by(*arguments):
    done = subprocess.run(
        [sys.executable, "-c", LOADED_BY, *arguments], capture_output=True, text=True, check=True
    )
    return set(done.stdout.splitlines()[-1].split())


@pytest.mark.parametrize("name", SUMMARIES)
def test_the_list_of_commands_says_what_each_command_says_of_itself(cli, name):
    listed, own = (" ".join(cli(*arguments).stdout.split()) for arguments in (["--help"], [name, "-h"]))
    assert f"{name} {SUMMARIES[name]}" in listed
    assert own.startswith(f"Usage: anonymizer {name} [OPTIONS]")
    assert SUMMARIES[name] in own


def test_help_loads_only_the_command_that_it_is_about():
    commands = {f"anonymizer.cli.{name}" for name in SUMMARIES}
    heavy = {"numpy", "onnxruntime", "rich"}
    assert loaded_by("--help") & (commands | heavy) == set()
    assert loaded_by("run", "--help") & (commands | heavy) == {"anonymizer.cli.run"}


def test_a_misspelt_command_gets_a_suggestion(cli):
    result = cli("detcet")
    assert result.status == 2
    assert "'detect'" in result.stderr
