"""SQL outside the cells of rows. The model reads comments and strings, and firm rules read the rest."""

import re
from collections.abc import Container, Sequence
from itertools import accumulate
from typing import Any

from anonymizer.detect.rules.accounts import SHARED_ACCOUNTS
from anonymizer.formats.common.runs import Run, gap, text_of
from anonymizer.formats.layers.pieces import Sealed
from anonymizer.formats.machine.code import as_number, code_layer, in_comment
from anonymizer.formats.machine.lexing import lexer_for
from anonymizer.formats.machine.reading import Reading, on_one_line
from anonymizer.formats.machine.sql.literals import content_runs
from anonymizer.formats.machine.sql.schema import unquoted
from anonymizer.formats.machine.sql.tokens import Token
from anonymizer.formats.machine.values import AS_SYNTAX, details_of, program_words

# What the tools write above each object. It repeats names from the schema.
_HEADING = re.compile(
    r"-- (?:(?:Data for )?Name: .*; Type: [A-Z ]+; Schema: \S+; Owner: (?P<owner>[^\s;]*)(?:; Tablespace: \w*)?"
    r"|(?:Table structure|Dumping (?:data|routines|events)|\w+ (?:view|table) structure) for \w+ \S+"
    r"|(?:PostgreSQL database|MySQL|MariaDB) dump.*|Dumped (?:from|by) \w+ version .*|Server version\s.*)"
)
_OWNER = re.compile(r"""\b(?:OWNER TO |DEFINER ?= ?)(?P<owner>(?!CURRENT_USER)[\w`"'.@%-]+)""")
_KEY_BEFORE = re.compile(r"""(?i)(\w+)[`"\]]?\s*(?:=|<>|!=|i?like\b|\bin ?\((?:'[^']*', ?)*)\s*\Z""")
_PASSWORD_BEFORE = re.compile(r"(?i)\b(?:password|identified (?:with \S+ )?(?:by|as))[ =(]*\Z")
_DECLARES = ("create", "alter")


def _is_personal(account: str) -> bool:
    return unquoted(account.partition("@")[0]).lower() not in SHARED_ACCOUNTS | {"-", ""}


def _details(value: str, before: str, declares: bool) -> dict[str, Any]:
    if _PASSWORD_BEFORE.search(before):
        return details_of(value, "password", labels=True)
    # A default, a bound or a choice of the schema must still hold for the rows. A connection or a host is none.
    if declares and value.count(" ") < 3 and not re.search("://|=", value) and not before.endswith("@"):
        return AS_SYNTAX
    key = _KEY_BEFORE.search(before)
    return details_of(value, key and key[1], labels=not declares)


def read_statements(reading: Reading, tokens: Sequence[Token], taken: Container[int], mysql: bool) -> None:
    """`taken` holds the indexes of the tokens that were read as cells."""
    text, verb, previous = reading.text, "", ""
    plain: list[Run] = []
    owned = {found.start("owner"): found for found in _OWNER.finditer(text)} if not taken else {}
    owned_until = 0
    for index, (token, end) in enumerate(zip(tokens, accumulate(len(t.text) for t in tokens), strict=True)):
        kind, start = token.kind, end - len(token.text)
        if kind == "space" or index in taken or start < owned_until:
            continue
        if (owner := owned.get(start)) and _is_personal(owner["owner"]):
            # No other name would be an account on the server that loads the dump.
            details = {"label": "USERNAME", "prose": False}
            reading.seal(
                Sealed(start, owned_until := owner.end(), owner["owner"], lambda _: "CURRENT_USER", details)
            )
        elif kind == "plain":
            plain += Run(start, end, token.text), gap(end, "\n" * (token.text[-1:] != "\n"))
        elif kind == "comment":
            _comment(reading, start, token.text)
        elif kind == "command" and not token.text.startswith(("\\restrict", "\\unrestrict")):
            reading.add([Run(start, end, token.text, on_one_line)], {"ruled": True, "prose": False})
        elif kind == "body" and verb in (*_DECLARES, "do"):
            reading.add(content_runs(text, start, token, mysql), layer=code_layer(lexer_for("sql")))
        elif kind in ("string", "body") or (mysql and token.text[0] == '"' and kind == "quoted"):
            runs = content_runs(text, start, token, mysql)
            declares = verb in _DECLARES and previous != "comment"
            reading.add(runs, _details(text_of(runs), text[max(start - 80, 0) : start], declares))
        elif kind == "number":
            reading.spell(start, end, lambda new: as_number(new).replace('"', "'"))
        if kind == "word":
            previous = token.text.lower()
        verb = "" if token.text == ";" else verb or (previous if kind == "word" else "")
    reading.add([run for run in plain if run.text])


def _comment(reading: Reading, start: int, comment: str) -> None:
    if heading := _HEADING.fullmatch(comment):
        if heading["owner"] and _is_personal(heading["owner"]):
            run = Run(
                start + heading.start("owner"), start + heading.end("owner"), heading["owner"], in_comment
            )
            reading.add([run], {"label": "USERNAME", "prose": False})
    elif any(map(str.isalnum, comment)):
        first, last = 1 + (comment[0] != "#"), len(comment) - 2 * comment.startswith("/*")
        run = Run(start + first, start + last, comment[first:last], in_comment)
        reading.add([run], {"code_names": program_words(comment)})
