"""Known schemas: data files that say what each column of a standard's tables holds."""

import tomllib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from pathlib import Path

from anonymizer.core.encoding import read_settings_file
from anonymizer.core.errors import AnonymizerError
from anonymizer.policy import Policy
from anonymizer.policy.load import build_settings
from anonymizer.policy.settings import check_holds

FORMAT_VERSION = 1
_BUNDLED = Path(__file__).parents[2] / "data" / "schemas" / "tables"


def plain(name: str) -> str:
    """Exports differ in case and separators, as `OWNERNAME` and `owner_name` do."""
    return "".join(character for character in name.lower() if character.isalnum() or character == "*")


@dataclass(frozen=True)
class KnownTable:
    """Column names are compared as `plain` gives them."""

    needs: tuple[str, ...] = ()  # The header is this table's if it has these, and half of it is in `columns`.
    columns: dict[str, str] = field(default_factory=dict)
    key: str | None = None
    patient: str | None = None  # The column that says whose row it is.
    links: dict[str, str] = field(default_factory=dict)  # A column, and the table whose key it holds.
    questions: tuple[str, ...] = ()  # The columns that say what this table's answers are.

    def __post_init__(self) -> None:
        for holds in self.columns.values():
            check_holds(holds)


@dataclass(frozen=True)
class Schema:
    name: str
    version: int = FORMAT_VERSION
    tables: dict[str, KnownTable] = field(default_factory=dict)
    # A header with every column of one of these lists belongs to the schema, though it is none of its tables.
    signs: tuple[tuple[str, ...], ...] = ()
    columns: dict[str, str] = field(default_factory=dict)  # Globs that hold in every table.
    patient: tuple[str, ...] = ()  # Where no table matches, the first of these in the header.

    def __post_init__(self) -> None:
        for holds in self.columns.values():
            check_holds(holds)
        for name, table in self.tables.items():
            if not table.needs:
                raise AnonymizerError(f"the table {name!a} has no `needs`; list the columns that identify it")


@dataclass(frozen=True)
class Match:
    """A header, as a schema reads it. Columns are named as in the header."""

    schema: str
    table: str | None
    holds: dict[str, str]
    key: str | None
    patient: str | None
    links: dict[str, str]
    questions: tuple[str, ...]

    @property
    def title(self) -> str:
        return f"{self.schema}, {self.table}" if self.table else self.schema


def load_schema(path: Path) -> Schema:
    try:
        table = tomllib.loads(read_settings_file(path, "policy: schemas"))
    except (tomllib.TOMLDecodeError, RecursionError):
        raise AnonymizerError("policy: a file under `schemas` is not valid TOML; mend its syntax") from None
    if table.get("version") != FORMAT_VERSION:
        raise AnonymizerError(f"policy: a file under `schemas` needs version = {FORMAT_VERSION}")
    schema: Schema = build_settings(Schema, table, path.parent, "schemas.")
    return schema


@cache
def _bundled() -> list[Schema]:
    # Later versions of a standard come first.
    return [load_schema(path) for path in sorted(_BUNDLED.glob("*.toml"), reverse=True)]


@lru_cache(maxsize=64)
def _own(path: Path, modified: int) -> Schema:
    return load_schema(path)


def schemas_of(policy: Policy) -> list[Schema]:
    """The user's own come first, and so win."""
    return [
        _own(path, path.stat().st_mtime_ns if path.exists() else 0) for path in policy.schemas
    ] + _bundled()


_plain = lru_cache(maxsize=4096)(plain)


def _candidates(schema: Schema, names: Collection[str]) -> Iterator[tuple[int, str]]:
    for title, table in schema.tables.items():
        if all(_plain(name) in names for name in table.needs):
            known = sum(_plain(name) in names for name in table.columns)
            if 2 * known >= len(names):
                yield 100 * known - len(table.columns), title


def _fits(glob: str, name: str) -> bool:
    return fnmatchcase(name.strip().lower(), glob.lower())


def recognize(header: Sequence[str], schemas: Sequence[Schema]) -> Match | None:
    names = {plain(name): name for name in header if name}
    found = [
        (schema not in _bundled(), score, -n, title)
        for n, schema in enumerate(schemas)
        for score, title in _candidates(schema, names)
    ]
    if found:
        _, _, place, title = max(found)
        return _match(schemas[-place], title, names)
    for schema in schemas:
        if any(all(any(_fits(glob, name) for name in header) for glob in sign) for sign in schema.signs):
            return _match(schema, None, names)
    return None


def _match(schema: Schema, title: str | None, names: dict[str, str]) -> Match:
    table = schema.tables[title] if title else KnownTable()

    def named(column: str | None) -> str | None:
        return names.get(plain(column or ""))

    # A site's extra columns and tables borrow what the schema's own keys mean.
    borrowed = [t for t in schema.tables.values() if schema.signs]
    links = {own: to for t in (*borrowed, table) for name, to in t.links.items() if (own := named(name))}
    holds = {
        name: kind
        for glob, kind in reversed(schema.columns.items())
        for name in names.values()
        if _fits(glob, name)
    }
    holds |= {own: t.columns[name] for t in borrowed for name in t.links if (own := named(name))}
    holds |= {own: kind for name, kind in table.columns.items() if (own := named(name))}
    patient = named(table.patient) if title else next(filter(None, map(named, schema.patient)), None)
    key = named(table.key)
    links.pop(key or "", None)
    questions = tuple(filter(None, map(named, table.questions)))
    return Match(schema.name, title, holds, key, patient, links, questions)
