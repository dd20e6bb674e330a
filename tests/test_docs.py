"""Runs the examples of each page as written, in order, and checks that the pages hang together."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from anonymizer.cli.commands import SUMMARIES, load_command
from anonymizer.policy import load_policy

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TEXT = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
# These commands make an environment, which .ci/run and .ci/check-install exercise.
SETUP = re.compile(r"(?m)^(?:python3 tasks\.py|pip install) .*$")
NEEDS = {
    "training.md": lambda: importlib.util.find_spec("opacus"),
    "pdf-and-scans.md": lambda: shutil.which("tesseract"),
    "documents.md": lambda: shutil.which("tesseract"),
}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


# tests/integrations runs that page's examples, where Spark is already started.
EXAMPLE_PAGES = [page for page in PAGES if blocks(page, "(?:sh|python)") and page.name != "integrations.md"]


@pytest.mark.parametrize("page", EXAMPLE_PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, need):
    need(NEEDS.get(page.name, lambda: True)(), "the extras and programs that this page uses")
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    shell = SETUP.sub("", "\n".join(blocks(page, "sh")))
    for command in (
        ["bash", "-euo", "pipefail", "-c", shell],
        [sys.executable, "-c", "\n".join(blocks(page, "python"))],
    ):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr[-2000:]


@pytest.mark.parametrize(
    "policy", [block for page in PAGES for block in blocks(page, "toml")], ids=lambda _: ""
)
def test_the_example_policies_load(policy, tmp_path):
    (tmp_path / "policy.toml").write_text(policy, encoding="utf-8")
    assert load_policy(tmp_path / "policy.toml").name


def test_the_readme_shows_what_the_tool_prints(cli):
    note = ROOT / "sample_data/notes/discharge.txt"
    shown = (ROOT / "README.md").read_text(encoding="utf-8")
    assert note.read_text(encoding="utf-8") in shown
    assert cli("run", note).stdout in shown


def test_every_command_and_option_is_documented():
    commands = {name: load_command(name) for name in SUMMARIES}
    names = [f"anonymizer {name}" for name in commands]
    names += [
        max(p.opts, key=len)
        for command in commands.values()
        for p in command.params
        if p.opts[0].startswith("-")
    ]
    assert {name for name in names if not re.search(rf"{name}(?![\w-])", TEXT)} - {"--output"} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_the_page(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page == PAGES[0] or f"docs/{page.name}" in PAGES[0].read_text(encoding="utf-8")
