"""Reads presets and TOML policy files, checking them against the types of the settings."""

import dataclasses
import tomllib
import types
import typing
from pathlib import Path
from typing import Any

from anonymizer.core.encoding import read_settings_file
from anonymizer.core.errors import AnonymizerError
from anonymizer.policy.settings import Policy, check_choice, suggestion

FORMAT_VERSION = 1
PRESETS = ("default", "hipaa", "hipaa-limited", "strict", "logs", "secrets", "contacts")
_PRESET_FOLDER = Path(__file__).parent / "presets"
_NO_KEYS = ("source", "sample_columns")
_TYPE_NAMES = {str: "text in quotes", Path: "a path in quotes", bool: "true or false", int: "a whole number"}


def load_policy(source: "str | Path | Policy" = "default", **overrides: Any) -> Policy:
    """Start from a preset, a file or a policy. Overrides that are None or empty are ignored.

    Known and allowed values and `exclude` add to the policy's own; any other override replaces its setting.
    """
    policy = source if isinstance(source, Policy) else build_settings(Policy, *_read(source), place="")
    changes = {name: value for name, value in overrides.items() if value is not None and value != ()}
    if not isinstance(source, Policy) and source not in PRESETS:
        changes["source"] = Path(source)
    for name in changes.keys() & {"known", "allow", "known_values", "allow_values", "exclude"}:
        changes[name] = getattr(policy, name) + changes[name]
    return dataclasses.replace(policy, **changes)


def _read(source: str | Path) -> tuple[dict[str, Any], Path]:
    path = _PRESET_FOLDER / f"{source}.toml" if source in PRESETS else Path(source)
    if not path.suffix and not path.exists():
        raise AnonymizerError(f"--policy is neither a preset nor a file; {suggestion(path.name, PRESETS)}")
    try:
        table = tomllib.loads(read_settings_file(path, "--policy"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        # The parser's own words can quote the file, so only the position is passed on.
        position = (
            str(error).rpartition("(at ")[2].rstrip(")") if "(at " in str(error) else "an unknown place"
        )
        raise AnonymizerError(f"policy: invalid TOML at {position}; mend the syntax") from None
    if table.pop("version", FORMAT_VERSION) != FORMAT_VERSION:
        raise AnonymizerError(f"policy: this release reads version = {FORMAT_VERSION}; upgrade anonymizer")
    if source not in PRESETS:
        table.setdefault("name", "custom")
    if (parent := table.pop("extends", None)) is not None:
        check_choice("preset after extends", str(parent), PRESETS)
        table = _merge(_read(parent)[0], table)
    return table, path.parent


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merge(base[key], value)
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in changes.items()
    }


def build_settings(kind: Any, table: dict[str, Any], folder: Path, place: str) -> Any:
    hints = {key: hint for key, hint in typing.get_type_hints(kind).items() if key not in _NO_KEYS}
    for key in table.keys() - hints.keys():
        known = [*hints, "extends", "version"] if kind is Policy else hints
        raise AnonymizerError(f"policy: unknown key {place}{key!a}; {suggestion(key, known)}")
    for field in dataclasses.fields(kind):
        if field.name not in table and field.default is field.default_factory is dataclasses.MISSING:
            raise AnonymizerError(f"policy: {place}{field.name} is missing; add it")
    values = {key: _convert(hints[key], value, folder, place + key) for key, value in table.items()}
    try:
        return kind(**values)
    except AnonymizerError as error:
        raise AnonymizerError(f"policy: {place.rstrip('.')}{': ' if place else ''}{error}") from None


def _convert(kind: Any, value: Any, folder: Path, place: str) -> Any:
    kind = kind.type if isinstance(kind, dataclasses.InitVar) else kind
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        takes_list = isinstance(value, list) and typing.get_origin(arguments[1]) is tuple
        return _convert(arguments[takes_list], value, folder, place)
    if origin is tuple:
        items = value if isinstance(value, list) else [value]
        return tuple(_convert(arguments[0], item, folder, f"{place}[{n}]") for n, item in enumerate(items, 1))
    if origin is dict or dataclasses.is_dataclass(kind):
        if not isinstance(value, dict):
            raise AnonymizerError(f"policy: {place} must be a table, as in [{place}]")
        if origin is dict:
            return {
                key: _convert(arguments[1], item, folder, f"{place}.{key}") for key, item in value.items()
            }
        return build_settings(kind, value, folder, f"{place}.")
    if kind is Path and isinstance(value, str):
        return folder / value
    if kind is Any or type(value) is kind or (kind is float and type(value) is int):
        return value
    raise AnonymizerError(f"policy: {place} must be {_TYPE_NAMES.get(kind, 'a number')}")
