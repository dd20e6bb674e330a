"""The vault file: SQLite, in which every entry is encrypted and found by a keyed digest."""

import contextlib
import hmac
import json
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.keys import Key

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"AnVt")
_NONCE, _DIGEST = 12, 16
_SECONDS_TO_WAIT = 120
_DAMAGED = "the vault is damaged; bring it back from a backup"
_NOT_A_VAULT = "--vault is not a vault, or is damaged; check the path, or bring it back from a backup"


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        remedy = "check its permissions and the free space"
        messages = {
            sqlite3.SQLITE_NOTADB: _NOT_A_VAULT,
            sqlite3.SQLITE_BUSY: f"another run kept the vault locked for {_SECONDS_TO_WAIT} s; try again",
            sqlite3.SQLITE_CANTOPEN: "cannot open the vault; check the path and its permissions",
            sqlite3.SQLITE_READONLY: f"cannot write to the vault; {remedy}",
            sqlite3.SQLITE_FULL: f"cannot write to the vault; {remedy}",
            sqlite3.SQLITE_IOERR: f"cannot read or write the vault; {remedy}",
        }
        raise AnonymizerError(messages.get(code, _DAMAGED)) from None
    except UnicodeDecodeError:
        raise AnonymizerError(_DAMAGED) from None


class Vault:
    """An entry's id is the digest of its kind and name, then of its content.

    So entries are only ever added, adding one twice changes nothing, and runs need no order among them.
    """

    def __init__(self, path: Path, key: Key, *, create: bool = False) -> None:
        if key.throwaway:
            raise AnonymizerError("a vault needs its key; pass --key-file, or set ANONYMIZER_KEY")
        self._index_key, self._cipher = key.derive("vault/index"), AESGCM(key.derive("vault/content"))
        self._pending: dict[bytes, tuple[str, bytes]] = {}
        self.pending_bytes = 0
        if create:
            _create_private(path)
        elif not path.is_file():
            raise AnonymizerError("--vault: no such file; check the path")
        with _explained():
            self._database = sqlite3.connect(path.absolute(), _SECONDS_TO_WAIT, isolation_level=None)
        try:
            self._open(create)
        except BaseException:
            self._database.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def _pragma(self, name: str) -> Any:
        return self._database.execute(f"PRAGMA {name}").fetchone()[0]

    def _open(self, create: bool) -> None:
        database = self._database
        with _explained(), database:
            database.execute("BEGIN IMMEDIATE" if create else "BEGIN")
            if create and not self._pragma("schema_version"):
                database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                database.execute("CREATE TABLE entries (id BLOB PRIMARY KEY, kind TEXT, sealed BLOB)")
                database.execute("CREATE TABLE owner (key_check BLOB)")
                database.execute("INSERT INTO owner VALUES (?)", [self._digest(b"owner")])
            if self._pragma("application_id") != _APPLICATION_ID:
                raise AnonymizerError(_NOT_A_VAULT)
            if self._pragma("user_version") > FORMAT_VERSION:
                raise AnonymizerError("the vault was written by a later release; upgrade anonymizer")
            if database.execute("SELECT key_check FROM owner").fetchall() != [(self._digest(b"owner"),)]:
                raise AnonymizerError("this key does not open the vault; pass the key that made it")

    def check_structure(self) -> None:
        with _explained():
            if self._pragma("integrity_check(1)") != "ok":
                raise AnonymizerError(_DAMAGED)

    def _digest(self, data: bytes) -> bytes:
        return hmac.digest(self._index_key, data, "sha256")[:_DIGEST]

    def add(self, kind: str, name: str, content: Any) -> None:
        """Held in memory until `commit`."""
        data = json.dumps(content, separators=(",", ":")).encode()
        heading = self._digest(f"{kind}:{name}".encode())
        self._pending[heading + self._digest(heading + data)] = kind, data
        self.pending_bytes += len(data) + 4 * _DIGEST

    def commit(self) -> None:
        rows = []
        for entry, (kind, data) in sorted(self._pending.items()):
            nonce = os.urandom(_NONCE)
            rows.append((entry, kind, nonce + self._cipher.encrypt(nonce, data, entry + kind.encode())))
        if rows:
            with _explained(), self._database:
                self._database.execute("BEGIN IMMEDIATE")
                self._database.executemany("INSERT OR IGNORE INTO entries VALUES (?, ?, ?)", rows)
        self._pending.clear()
        self.pending_bytes = 0

    def _opened(self, entry: bytes, kind: str, sealed: bytes) -> bytes:
        try:
            return self._cipher.decrypt(sealed[:_NONCE], sealed[_NONCE:], entry + kind.encode())
        except (InvalidTag, ValueError, TypeError, AttributeError):
            raise AnonymizerError(_DAMAGED) from None

    def find(self, kind: str, name: str, most: int = 2) -> list[Any]:
        """The entries under a name. Two are enough to tell that it is ambiguous."""
        heading = self._digest(f"{kind}:{name}".encode())
        query = "SELECT id, kind, sealed FROM entries WHERE id BETWEEN ? AND ? LIMIT ?"
        with _explained():
            rows = self._database.execute(query, [heading, heading + b"\xff" * _DIGEST, most]).fetchall()
        return [json.loads(self._opened(*row)) for row in rows]

    def only(self, kind: str, name: str) -> Any:
        """An entry that another refers to."""
        if len(found := self.find(kind, name)) != 1:
            raise AnonymizerError(_DAMAGED)
        return found[0]

    def every(self, kind: str) -> Iterator[Any]:
        """The entries of a kind. All others are authenticated on the way, so that damage shows at once."""
        last = 0
        while True:
            # In short reads, since a run cannot commit while one is under way.
            query = "SELECT rowid, id, kind, sealed FROM entries WHERE rowid > ? ORDER BY rowid LIMIT 200"
            with _explained():
                rows = self._database.execute(query, [last]).fetchall()
            if not rows:
                return
            last = rows[-1][0]
            opened = [(row[2], self._opened(*row[1:])) for row in rows]
            yield from (json.loads(data) for its_kind, data in opened if its_kind == kind)


def _create_private(path: Path) -> None:
    """SQLite would create the file readable by all. It gives its journal the permissions of the file."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError):
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
        if not path.is_file():
            raise AnonymizerError("--vault is not a regular file; name a file")
        if not path.stat().st_size:
            path.chmod(0o600)
    except OSError as error:
        raise AnonymizerError(f"cannot create the vault: {error.strerror}; check the folder") from None
