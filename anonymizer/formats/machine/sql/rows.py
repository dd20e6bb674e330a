"""Cuts a dump into its rows, and the statements between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from anonymizer.formats.machine.sql.schema import TABLE, Schema, names_in, unquoted
from anonymizer.formats.machine.sql.tokens import MAX_TOKEN, Scanner, Token

_HELD_TOKENS, _LONGEST_HEAD = 100_000, 10_000
_NAMES = r"\s*(?:\((?P<names>[^()]*+)\))?\s*"
_INSERT = re.compile(
    rf"(?:INSERT|REPLACE)\s+(?:(?:OR\s+\w+|IGNORE|DELAYED|\w+_PRIORITY|INTO)\s+)*+{TABLE}{_NAMES}"
    r"(?:OVERRIDING\s+\w+\s+VALUE\s+)?VALUES?",
    re.IGNORECASE,
)
_COPY = re.compile(rf"COPY\s+{TABLE}{_NAMES}FROM\s+stdin\b(?P<options>[^;]*+);", re.IGNORECASE)
_OPENERS = """abort alter analyze attach begin call case checkpoint close cluster comment commit copy create deallocate
    declare delete delimiter desc describe detach do drop else elseif elsif end exec execute exit explain fetch flush
    for go grant if insert leave listen load lock loop merge notify open pragma prepare print raise reassign refresh
    reindex release rename repeat replace reset return revoke rollback savepoint select set show signal start table
    truncate unlock until update use vacuum values when while with"""
_PROSE = re.compile(rf"(?!(?:{'|'.join(_OPENERS.split())})\b)[^\W\d]+[:,]? +[^\s:=(]", re.IGNORECASE)
_IDLE = ("space", "comment")


@dataclass(frozen=True, slots=True, repr=False)
class Table:
    name: str
    columns: tuple[str, ...]


@dataclass(slots=True, repr=False)
class Stretch:
    """With a `table` it is a row, with what led up to it. `cells` lists the indexes of each cell's tokens."""

    tokens: list[Token]
    table: Table | None = None
    cells: list[list[int]] = field(default_factory=list)


class Dump:
    """What breaks the syntax becomes a token of the kind "plain", up to the end of its line."""

    def __init__(self, scanner: Scanner, schema: Schema) -> None:
        self._scanner, self._schema = scanner, schema
        self._held: list[Token] = []
        self._is_cut_short = False

    def stretches(self) -> Iterator[Stretch]:
        opening: int | None = None  # The index of the statement's first token.
        size = 0
        while token := self._token(at_opening=opening is None):
            # SQL Server's scripts need no semicolons.
            if opening is not None and token.text.lower() == "insert" and self._at_line_start():
                self._schema.learn(self._statement(opening))
                opening = None
            if opening is None and token.kind == "word":
                is_data = token.text.lower() in ("insert", "replace", "copy")
                if (is_data and any(held.kind != "space" for held in self._held[1:])) or size > _HELD_TOKENS:
                    yield Stretch(self._taken())
                    size = 0
                opening = len(self._held)
            self._held.append(token)
            size += len(token.text)
            if token.kind == "plain" or (token.text.upper() == "GO" and self._scanner.ahead()[:1] in "\r\n"):
                opening = None
            elif opening is not None and token.text == ";":
                statement, opening = self._statement(opening), None
                self._schema.learn(statement)
                if copy := _COPY.match(statement):
                    yield from self._copied(copy)
            elif opening is not None and (insert := self._insert(token, opening)):
                yield from self._inserted(self._table(insert))
                # A clause such as ON CONFLICT may follow, unless the row was broken.
                goes_on = self._scanner.ahead()[:2].upper() in ("ON", "RE", "AS")
                opening, size = len(self._held) if goes_on else None, 0
            if len(self._held) > _HELD_TOKENS or (opening is None and size > _HELD_TOKENS):
                yield Stretch(self._taken())
                opening, size = opening and 0, 0
        yield Stretch(self._taken())

    def _at_line_start(self) -> bool:
        return bool(self._held) and self._held[-1].text.endswith("\n")

    def _insert(self, token: Token, opening: int) -> re.Match[str] | None:
        is_due = token.text.lower() in ("values", "value") and len(self._held) - opening < _LONGEST_HEAD
        return _INSERT.fullmatch(self._statement(opening)) if is_due else None

    def _taken(self) -> list[Token]:
        held, self._held = self._held, []
        return held

    def _statement(self, opening: int) -> str:
        return "".join(token.text if token.kind != "comment" else " " for token in self._held[opening:])

    def _token(self, *, at_opening: bool = False) -> Token | None:
        scanner = self._scanner
        if self._is_cut_short:
            return Token("plain", line) if (line := scanner.line()) else None
        token = scanner.token()
        if token is None or token.kind in _IDLE:
            return token
        if at_opening and token.text == "\\":
            return Token("command", token.text + scanner.line())
        self._is_cut_short = token.kind == "unclosed"
        # A quote that was not escaped ends its string in the middle of a word.
        runs_on = token.kind == "string" and scanner.ahead()[:1].isalnum()
        is_prose = at_opening and token.kind == "word" and _PROSE.match(token.text + scanner.ahead())
        if runs_on or is_prose or self._is_cut_short:
            scanner.put_back(token.text)
            return Token("plain", scanner.line())
        return token

    def _table(self, head: re.Match[str]) -> Table:
        name = unquoted(head["table"])
        return Table(name, tuple(names_in(head["names"]) if head["names"] else self._schema.names(name)))

    def _inserted(self, table: Table) -> Iterator[Stretch]:
        """Reads on for as long as rows follow."""
        cells: list[list[int]] = []
        depth = size = 0
        while token := self._token():
            index, text = len(self._held), token.text
            if not depth and token.kind not in _IDLE and text not in "(,":
                if token.kind == "plain":
                    self._held.append(token)
                else:
                    self._scanner.put_back(text)
                return
            self._held.append(token)
            size += len(text)
            if token.kind == "plain" or size > MAX_TOKEN or index > 10 * _HELD_TOKENS:
                yield Stretch(self._taken(), table, cells)
                if not text.rstrip().endswith("),"):
                    return
                depth = size = 0
            elif text in "([" and not depth:
                cells, depth = [[]], 1
            elif text == "," and depth == 1:
                cells.append([])
            elif text == ")" and depth == 1:
                yield Stretch(self._taken(), table, cells)
                depth = size = 0
            elif depth and token.kind not in _IDLE:
                depth += (text in "([") - (text in ")]" and depth > 1)
                cells[-1].append(index)

    def _copied(self, copy: re.Match[str]) -> Iterator[Stretch]:
        table, is_default = self._table(copy), not copy["options"].strip()
        rest = self._scanner.line()
        yield Stretch([*self._taken(), Token("plain" if rest.strip() else "space", rest)])
        while (line := self._scanner.line()) and line.rstrip() != "\\.":
            content = line.rstrip("\r\n")
            tokens = [
                token
                for cell in content.split("\t")
                for token in (Token("copied", cell), Token("mark", "\t"))
            ]
            tokens[-1] = Token("space", line[len(content) :])
            cells = [[index] for index in range(0, len(tokens), 2)]
            fits = is_default and len(cells) == (len(table.columns) or len(cells))
            yield Stretch(tokens, table, cells) if fits else Stretch([Token("plain", line)], table)
        self._held.append(Token("space", line))
