"""Reads the public corpora and the project's own lists."""

import json
from pathlib import Path
from typing import Any

MODELS = Path(__file__).parents[1]


def census_names(corpora: Path, kind: str) -> list[str]:
    """Names in order of frequency."""
    lines = (corpora / f"lists/census1990_{kind}.tsv").read_text(encoding="utf-8").splitlines()
    return [line.split("\t")[0].title() for line in lines[1:]]


def own_list(name: str) -> list[str]:
    return (MODELS / f"lists/{name}.txt").read_text(encoding="utf-8").splitlines()


def public_list(corpora: Path, name: str) -> list[str]:
    return (corpora / f"lists/{name}.txt").read_text(encoding="utf-8").splitlines()


def json_lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]
