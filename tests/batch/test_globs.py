from pathlib import Path

import pytest

RUN = "-o", "out", "--model", "none"


@pytest.fixture(autouse=True)
def _release(cli):
    for name in "in/kept.txt", "in/drafts/a.txt", "in/[old]/b.txt", "in/.private/c.txt":
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("text")


def written():
    return {path.name for path in Path("out").rglob("*.txt")}


@pytest.mark.parametrize("given", ["in", "{}/in"])
@pytest.mark.parametrize("glob", ["in/drafts", "{}/in/drafts", "/drafts"])
def test_a_folder_is_excluded_however_its_path_is_spelt(cli, given, glob):
    here = Path.cwd()
    result = cli("run", given.format(here), *RUN, "--exclude", glob.format(here), "--exclude", "[old]")
    assert written() == {"kept.txt"}
    assert "matched nothing" not in result.stderr


def test_an_exclusion_that_matches_nothing_gets_a_warning(cli):
    assert "1 of the --exclude globs matched nothing" in cli("run", "in", *RUN, "--exclude", "draft").stderr


def test_a_link_brings_in_nothing_that_is_left_out(cli):
    for link, target in ("x.txt", "drafts/a.txt"), ("y.txt", ".private/c.txt"), ("z.txt", "kept.txt"):
        Path("in", link).symlink_to(target)
    cli("run", "in", *RUN, "--exclude", "drafts")
    assert written() == {"kept.txt", "b.txt", "z.txt"}
