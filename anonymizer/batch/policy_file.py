"""Saves how a run judged each column, with the run's other settings, as a policy to edit."""

import dataclasses
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from anonymizer.core.errors import AnonymizerError
from anonymizer.engine.outcome import Summary
from anonymizer.engine.output import atomic_file
from anonymizer.engine.tally import ColumnSummary
from anonymizer.policy import Policy
from anonymizer.policy.holds import HOLDS
from anonymizer.policy.load import FORMAT_VERSION

_OF_ONE_RUN = ("source", "fields", "dry_run", "write_policy", "quiet", "known_values", "allow_values")
_VALUES_LEFT_OUT = "--write-policy leaves out known_values and allow_values; add them, or list them in files"
_GUIDE = f"""
# `holds` takes a label, such as "PERSON", or one of: {", ".join(HOLDS)}.
# Add action = "keep" to copy a column unscanned, or action = "drop" to leave it out.
[fields]"""


def check_place(path: Path, others: Sequence[Path], overwrite: bool) -> None:
    """`others` are what the run reads and writes."""
    if any(Path(os.path.realpath(path)).is_relative_to(os.path.realpath(other)) for other in others):
        raise AnonymizerError("--write-policy lies in what this run reads or writes; choose another path")
    if path.is_dir() or (path.is_file() and not overwrite):
        raise AnonymizerError("--write-policy exists; choose another path, or add --overwrite")


def _changed(settings: Any) -> dict[str, Any]:
    def default(field: dataclasses.Field[Any]) -> Any:
        return field.default if field.default_factory is dataclasses.MISSING else field.default_factory()

    values = ((field, getattr(settings, field.name)) for field in dataclasses.fields(settings))
    return {field.name: value for field, value in values if value is not None and value != default(field)}


def _toml(value: Any) -> str:
    if dataclasses.is_dataclass(value):
        value = _changed(value)
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_key(key)} = {_toml(item)}' for key, item in value.items())} }}"
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(str(value.absolute()) if isinstance(value, Path) else value, ensure_ascii=False)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def _rules(summary: Summary, policy: Policy) -> Iterator[str]:
    """A name that means different things in different files gets a rule for each file."""
    by_name: dict[str, list[tuple[str, ColumnSummary]]] = defaultdict(list)
    for table in summary.tables:
        for column in table.columns:
            is_open = column.holds and column.scanned and column.reason != "the policy"
            # A rule covers what lies below its field, and a star in it would be a glob.
            if is_open and not column.is_concealed and "*" not in column.name:
                files = (re.split(r"[/\\!]", source)[-1] for source in (table.source, *table.others))
                by_name[column.name.casefold()] += [(file, column) for file in files]
    taken = {name.casefold() for name in policy.fields}
    for uses in by_name.values():
        agree = len({column.holds for _, column in uses}) == 1
        rules: dict[str, list[ColumnSummary]] = defaultdict(list)
        for file, column in uses[:1] if agree else uses:
            rules[column.name if agree else f"{file}!{column.name}"].append(column)
        for name, columns in rules.items():
            if name.casefold() not in taken and len({column.holds for column in columns}) == 1:
                taken.add(name.casefold())
                yield f'{_key(name)} = {{ holds = "{columns[0].holds}" }}  # {" ".join(columns[0].reason.split())}'


def write_policy(path: Path, policy: Policy, summary: Summary) -> None:
    if policy.known_values or policy.allow_values:
        summary.warnings.append(_VALUES_LEFT_OUT)
    settings = {key: value for key, value in _changed(policy).items() if key not in _OF_ONE_RUN}
    lines = [
        f"version = {FORMAT_VERSION}",
        *(f"{key} = {_toml(value)}" for key, value in settings.items()),
        _GUIDE,
        *(f"{_key(name)} = {_toml(rule)}" for name, rule in policy.fields.items()),
        *_rules(summary, policy),
    ]
    with atomic_file(path) as file:
        file.write(("\n".join(lines) + "\n").encode("utf-8", "replace"))
