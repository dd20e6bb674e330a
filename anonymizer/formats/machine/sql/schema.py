"""What a dump declares of its columns, so that a replacement fits its type and keeps its constraints."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

_NAME = r"""(?:"[^"]++"|`[^`]++`|\[[^\]]++\]|'[^']++'|\w[\w$]*+)"""
TABLE = rf"(?:{_NAME}\.){{0,2}}(?P<table>{_NAME})"
_STATEMENT = re.compile(
    rf"\s*(?:(?P<create>CREATE\s+(?:\w+\s+){{0,2}}TABLE\s+(?:IF\s+NOT\s+EXISTS\s+)?)|ALTER\s+TABLE\s+(?:ONLY\s+)?"
    rf"|(?P<index>CREATE\s+UNIQUE\s+INDEX\s+(?:\S+\s+){{1,4}}?ON\s+)){TABLE}\s*",
    re.IGNORECASE,
)
_PART = re.compile(r"""'[^']*+'|"[^"]*+"|--[^\n]*+|/\*.*?(?:\*/|\Z)|[(),]|[^'"(),/-]++|.""", re.DOTALL)
_CONSTRAINT = re.compile(
    r"(?:CONSTRAINT|PRIMARY\s+KEY|FOREIGN\s+KEY|UNIQUE|CHECK|EXCLUDE|FULLTEXT|SPATIAL|LIKE)\b"
    rf"|(?:KEY|INDEX)\s*(?:{_NAME}\s*)?\((?!\d)",
    re.IGNORECASE,
)
_COLUMN = re.compile(rf"({_NAME})\s*([^\s(]*(?: varying)?)\s*(?:\((\d{{1,9}}))?", re.IGNORECASE)
_UNIQUE = re.compile(r"\b(?:UNIQUE|PRIMARY\s+KEY)\b(?:[^(),]{0,200}\(([^()]*+))?", re.IGNORECASE)
_REFERENCE = re.compile(
    rf"(?:FOREIGN\s+KEY[^(]{{0,200}}\((?P<own>[^()]*+)\)\s*)?REFERENCES\s+{TABLE}\s*(?:\((?P<other>[^()]*+))?",
    re.IGNORECASE,
)
_KINDS = {
    "other": r".*\[\]|json.*",
    "text": r".*(?:char|text|clob|string).*|",
    "integer": r"(?:tiny|small|medium|big)?(?:int|serial)(?:eger|\d)?",
    "number": r"numeric|decimal|number|real|double|float\d?|money|year",
    "date": r"date|(?:small)?datetime\w*|timestamp(?:tz)?",
    "uuid": "uuid|uniqueidentifier",
    "inet": "inet|cidr",
    "choice": "enum|set|bool|boolean|bit",
    "bytes": ".*(?:blob|binary)|bytea",
}
_BITS = {
    "tinyint": 7,
    "smallint": 15,
    "int2": 15,
    "smallserial": 15,
    "mediumint": 23,
    "bigint": 63,
    "int8": 63,
}


@dataclass(slots=True, repr=False)
class Declared:
    """`kind` is a key of `_KINDS`, or "unknown" for a type of the dump's own."""

    kind: str = "text"
    length: int = 0
    bits: int = 63
    is_unsigned: bool = False
    is_required: bool = False
    is_unique: bool = False
    key_of: tuple[str, str] | None = None  # The table and column that a foreign key joins, on both its ends.


def unquoted(name: str) -> str:
    return name.strip().strip("\"`[]'")


def names_in(listing: str) -> list[str]:
    return [unquoted(name[0]) for part in listing.split(",") if (name := re.search(_NAME, part))]


def _definitions(body: str) -> Iterator[str]:
    parts: list[str] = []
    depth = 0
    for part in _PART.findall(body):
        depth += (part == "(") - (part == ")")
        if (part == "," and depth == 1) or (part == ")" and not depth):
            yield "".join(parts).strip()
            parts = []
            if not depth:
                return
        elif depth > (part == "(") and not part.startswith(("--", "/*")):
            parts.append(part)


class Schema:
    def __init__(self) -> None:
        self._columns: dict[tuple[str, str], Declared] = defaultdict(Declared)
        self._names: dict[str, list[str]] = {}

    def column(self, table: str, name: str) -> Declared:
        return self._columns[table.lower(), name.lower()]

    def names(self, table: str) -> list[str]:
        return self._names.get(table.lower(), [])

    def learn(self, statement: str) -> None:
        if not (head := _STATEMENT.match(statement)):
            return
        table, rest = unquoted(head["table"]), statement[head.end() :]
        if not head["create"]:
            self._constrain(table, f"UNIQUE {rest}" if head["index"] else rest, "")
            return
        self._names[table.lower()] = []
        for definition in _definitions(rest):
            column = None if _CONSTRAINT.match(definition) else _COLUMN.match(definition)
            if column:
                self._declare(table, column, definition)
            self._constrain(table, definition, unquoted(column[1]) if column else "")

    def _declare(self, table: str, column: re.Match[str], definition: str) -> None:
        name, spelt = (
            unquoted(column[1]),
            column[2].lower().removeprefix("[").removesuffix("]" * ("[]" not in column[2])),
        )
        self._names[table.lower()].append(name)
        declared = self.column(table, name)
        declared.kind = next(
            (kind for kind, names in _KINDS.items() if re.fullmatch(names, spelt)), "unknown"
        )
        declared.length = int(column[3] or 0)
        declared.is_unsigned = "unsigned" in definition.lower()
        declared.bits = _BITS.get(spelt, 63 if spelt == "bigserial" else 31) + declared.is_unsigned
        declared.is_required = bool(re.search(r"NOT\s+NULL|PRIMARY\s+KEY", definition, re.IGNORECASE))

    def _constrain(self, table: str, text: str, own: str) -> None:
        for unique in _UNIQUE.finditer(text):
            for name in [own] if own else names_in(unique[1] or ""):
                self.column(table, name).is_unique = True
        for reference in _REFERENCE.finditer(text):
            other = unquoted(reference["table"])
            names = zip(names_in(reference["own"] or own), names_in(reference["other"] or "id"), strict=False)
            for name, other_name in names:
                target = self.column(other, other_name)
                self.column(table, name).key_of = target.key_of = target.key_of or (other, other_name)
