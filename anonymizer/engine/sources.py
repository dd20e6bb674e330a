"""Finds the files that the inputs stand for."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import translate
from functools import cache, cached_property
from pathlib import Path

from anonymizer.core.errors import AnonymizerError
from anonymizer.policy import Policy

NOTHING_SELECTED = "no file matches; check --include and --exclude"
STDIN = Path("-")
PARTIAL_SUFFIX = ".anonymizer-partial"
UNFINISHED = ".anonymizer-unfinished"
# Their content is packed, so reading them file by file would say nothing about what they hold.
_HISTORY_FOLDERS = (".git", ".hg", ".svn")
_WORK_PER_FILE = 500


@dataclass(frozen=True, repr=False)
class Source:
    """`parts` is its path below the input. A source with a `problem` fails, and one with `skipped` is only listed."""

    path: Path
    parts: tuple[str, ...]
    problem: str | None = None
    skipped: str | None = None
    is_empty_folder: bool = False
    alone: bool = False  # Whether it is all that the run reads.

    @cached_property
    def size(self) -> int:
        try:
            return 0 if self.path == STDIN or self.problem or self.skipped else self.path.stat().st_size
        except OSError:
            return 0

    @property
    def work(self) -> int:
        """Its size, with the bytes that take as long as naming, opening and recording a file."""
        return self.size + _WORK_PER_FILE


@dataclass(frozen=True, repr=False)
class Globs:
    """`--include` and `--exclude`. A glob stands for a file, or for a folder with all that it holds.

    It is tried, in any letter case, on each run of names in the path below the input, and on the start of the
    path, whether absolute or not. So `*.png`, `drafts` and `release/drafts/*` all work. `*` also matches `/`.
    """

    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    # Those of `exclude` that have left something out.
    matched: set[str] = field(default_factory=set, compare=False)

    def __bool__(self) -> bool:
        return bool(self.include or self.exclude)

    def excludes(self, path: Path, parts: tuple[str, ...]) -> bool:
        self.matched.update(matching := _matching(self.exclude, path, parts))
        return bool(matching)

    def selects(self, path: Path, parts: tuple[str, ...]) -> bool:
        return not self.excludes(path, parts) and (
            not self.include or bool(_matching(self.include, path, parts))
        )


EVERYTHING = Globs()


def _spellings(path: Path, parts: tuple[str, ...]) -> list[str]:
    ends = range(1, len(parts) + 1)
    below = ["/".join(parts[start:end]) for end in ends for start in range(end)]
    below += ["/" + "/".join(parts[:end]) for end in ends]
    whole, here = Path(os.path.abspath(path)), os.getcwd()
    paths = {path, whole, whole.relative_to(here) if whole.is_relative_to(here) else whole}
    return below + [given.as_posix() for spelt in paths for given in (spelt, *spelt.parents) if given.name]


@cache
def _compiled(glob: str) -> tuple[bool, re.Pattern[str]]:
    tidy = glob.lower().replace("\\", "/").removeprefix("./").removeprefix("**/").rstrip("/")
    readings = rf"{re.escape(tidy)}\Z", translate(tidy), translate(tidy.replace("/**/", "/"))
    return "/" in tidy, re.compile("|".join(readings))


def _matching(globs: Sequence[str], path: Path, parts: tuple[str, ...]) -> set[str]:
    paths = _spellings(path, parts) if any("/" in glob or "\\" in glob for glob in globs) else []
    matching = set()
    for glob in globs:
        has_slash, pattern = _compiled(glob)
        # A glob without a slash speaks of one name, and must not match the folders above the input.
        if any(map(pattern.match, map(str.lower, paths if has_slash else parts))):
            matching.add(glob)
    return matching


def find_sources(
    inputs: Sequence[Path], globs: Globs = EVERYTHING, *, thorough: bool = False
) -> Iterator[Source]:
    """Yield files in an order that depends only on their names. What the globs leave out is not yielded.

    `thorough` also enters dot-folders and yields empty folders, since a release would carry both along.
    """
    for path in inputs or [STDIN]:
        if path != STDIN and os.path.isdir(path):
            top = (path.resolve().name,) if len(inputs) > 1 else ()
            yield from _walk(path, top, path.resolve(), globs, thorough)
        elif path == STDIN or not os.path.lexists(path) or globs.selects(path, (path.name,)):
            yield Source(path, (path.name,), alone=len(inputs) < 2)


def subject_in_path(policy: Policy, path: Path) -> str | None:
    if policy.subject_pattern is None:
        return None
    import regex

    try:
        match = regex.search(policy.subject_pattern, path.as_posix(), timeout=1)
    except (regex.error, TimeoutError):
        raise AnonymizerError("policy: subject_pattern is invalid or too slow; simplify it") from None
    return str(match[1 if match.re.groups else 0]) if match else None


def _leads_to_left_out(link: Path, root: Path, globs: Globs) -> bool:
    target = Path(os.path.realpath(link))
    parts = target.relative_to(root).parts
    return globs.excludes(target, parts) or any(folder.startswith(".") for folder in parts[:-1])


def _walk(folder: Path, parts: tuple[str, ...], root: Path, globs: Globs, thorough: bool) -> Iterator[Source]:
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        yield Source(
            folder, parts or (folder.name,), problem=f"{error.strerror}; check the folder's permissions"
        )
        return
    if thorough and not entries:
        yield Source(folder, parts, is_empty_folder=True)
    for entry in entries:
        path, below = Path(entry.path), (*parts, entry.name)
        is_folder = os.path.isdir(path)
        if globs.excludes(path, below) if is_folder else not globs.selects(path, below):
            continue
        if entry.name == UNFINISHED or entry.name.endswith(PARTIAL_SUFFIX):
            yield Source(path, below, problem="left by a run that has not finished; finish it with --resume")
        elif is_folder and thorough and entry.name in _HISTORY_FOLDERS:
            yield Source(path, below, problem=f"history cannot be scanned; add --exclude {entry.name}")
        elif is_folder and not thorough and entry.name.startswith("."):
            yield Source(path, below, skipped="a dot-folder, never copied")
        elif entry.is_symlink() and (is_folder or not Path(os.path.realpath(path)).is_relative_to(root)):
            yield Source(
                path, below, problem="a link to a folder or out of the tree, not followed; copy its target in"
            )
        elif entry.is_symlink() and not thorough and _leads_to_left_out(path, root, globs):
            yield Source(path, below, skipped="a link to a file that is left out")
        elif is_folder:
            yield from _walk(path, below, root, globs, thorough)
        elif os.path.isfile(path):
            yield Source(path, below)
        else:
            yield Source(path, below, problem="not a regular file; remove it")
