"""The files that Git tracks, or that differ from a commit."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from anonymizer.core.errors import AnonymizerError
from anonymizer.engine.sources import STDIN, Globs, Source

SUBMODULES = "submodules were not scanned; check each as a repository of its own"


def _git(folder: Path, problem: str, *arguments: str) -> bytes:
    """Git's own messages quote paths, so they are not passed on."""
    try:
        command = ["git", "--literal-pathspecs", "-C", os.fspath(folder), *arguments]
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout
    except FileNotFoundError:
        raise AnonymizerError("--git and --git-diff need the program git; install it") from None
    except subprocess.CalledProcessError:
        raise AnonymizerError(problem) from None


def _listed(folder: Path, name: str, since: str | None) -> list[str]:
    problem = "the path is in no Git repository, or in another user's; check it, or drop --git and --git-diff"
    listing = _git(folder, problem, "ls-files", "-z", "--", name)
    if since is not None:
        problem = "--git-diff: no such commit; check its name, and fetch it if the clone is shallow"
        options = "--name-only", "-z", "--relative", "--no-renames", "--end-of-options"
        listing = _git(folder, problem, "diff", *options, since, "--", name)
    return sorted({os.fsdecode(path) for path in listing.split(b"\0") if path})


def tracked_sources(given: Path, since: str | None, globs: Globs, warnings: list[str]) -> Iterator[Source]:
    """As they are in the work tree. Of a link, Git holds only where it leads."""
    if given == STDIN or not given.exists():
        raise AnonymizerError("--git and --git-diff take a file or folder in a repository; check the path")
    folder, name = (given, ".") if given.is_dir() else (given.parent, given.name)
    for listed in _listed(folder, name, since):
        path, parts = folder / listed, tuple(listed.split("/"))
        if path.is_symlink() or not os.path.lexists(path) or not globs.selects(path, parts):
            continue
        if path.is_dir():
            warnings.append(SUBMODULES)
        else:
            yield Source(path, parts, problem=None if path.is_file() else "not a regular file; remove it")
