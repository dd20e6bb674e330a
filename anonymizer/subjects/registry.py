"""Which ids are one person. It lies on disk, so that memory stays small, and workers share it.

Only what ties ids together is stored: an id that stands alone is its own person. The file holds keyed digests and
encrypted values, under a secret that is in memory only, so one that a killed run leaves behind says nothing.
"""

import contextlib
import hashlib
import json
import os
import secrets
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from anonymizer.core.errors import AnonymizerError

if TYPE_CHECKING:
    import sqlite3

_NONCE, _CACHED = 12, 20_000
_MOST_STEPS = 4


class Scratch:
    """A temporary SQLite file that every process of a run can write. It goes with the object that made it."""

    def __init__(self, schema: str) -> None:
        folder = tempfile.mkdtemp(prefix="anonymizer-")
        self._start(os.path.join(folder, "scratch"), secrets.token_bytes(32))
        self.close = weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self._connection.executescript(f"PRAGMA journal_mode = WAL; {schema}")

    def _start(self, path: str, secret: bytes) -> None:
        import sqlite3

        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        self._path, self._secret, self._cipher = path, secret, AESGCM(secret)
        self._connection = sqlite3.connect(path, timeout=600, isolation_level=None, check_same_thread=False)
        self._connection.execute("PRAGMA synchronous = OFF")
        self._lock = threading.RLock()

    def __getstate__(self) -> tuple[str, bytes]:
        return self._path, self._secret

    def __setstate__(self, state: tuple[str, bytes]) -> None:
        self._start(*state)

    def digest(self, *parts: str) -> bytes:
        text = "\0".join(parts).encode("utf-8", "surrogatepass")
        return hashlib.blake2b(text, key=self._secret, digest_size=12).digest()

    def seal(self, value: Any) -> bytes:
        nonce = os.urandom(_NONCE)
        return nonce + self._cipher.encrypt(nonce, json.dumps(value).encode(), None)

    def unseal(self, data: bytes) -> Any:
        return json.loads(self._cipher.decrypt(data[:_NONCE], data[_NONCE:], None))

    def execute(self, statement: str, *values: Any) -> "sqlite3.Cursor":
        try:
            return self._connection.execute(statement, values)
        except self._connection.OperationalError:
            raise AnonymizerError("the temporary folder is full or cannot be written; set TMPDIR") from None

    def value(self, statement: str, *values: Any) -> Any:
        row = self.execute(statement, *values).fetchone()
        return row and row[0]

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """One writer at a time, among all processes."""
        with self._lock:
            self.execute("BEGIN IMMEDIATE")
            try:
                yield
            finally:
                self.execute("COMMIT")


@dataclass(frozen=True, repr=False)
class Person:
    """`subject` is the id that stands for them: the one of lowest rank and, among those, the oldest-looking."""

    rank: int
    subject: str
    study_id: str | None = None
    shift_days: int | None = None
    # Where the user's map and the crosswalk list them. Neither may list one person twice.
    in_map: str | None = None
    in_crosswalk: str | None = None
    contradiction: str | None = None

    def joined(self, other: "Person", place: str) -> "Person":
        first, second = sorted((self, other), key=lambda p: (p.rank, len(p.subject), p.subject))
        given = [
            a if a is not None else b for a, b in zip(astuple(first)[2:], astuple(second)[2:], strict=True)
        ]
        person = Person(first.rank, first.subject, *given)
        for one, another in (self.in_map, other.in_map), (self.in_crosswalk, other.in_crosswalk):
            if one and another and one != another:
                return person.contradicted(f"{place} makes one person of those at {one} and {another}")
        if self.study_id and other.study_id and self.study_id != other.study_id:
            places = " and ".join(sorted(str(p.in_map or p.in_crosswalk) for p in (self, other)))
            return person.contradicted(f"{places} give one person two study ids")
        return person

    def contradicted(self, message: str) -> "Person":
        return replace(self, contradiction=self.contradiction or message)


class Registry:
    def __init__(self) -> None:
        self.store = Scratch(
            """CREATE TABLE ids (id BLOB PRIMARY KEY, parent BLOB, person BLOB) WITHOUT ROWID;
            CREATE TABLE numbers (owner BLOB, number BLOB, place BLOB, PRIMARY KEY (owner, number)) WITHOUT ROWID;
            CREATE TABLE keys (key BLOB, target BLOB, sealed BLOB, PRIMARY KEY (key, target)) WITHOUT ROWID;
            CREATE TABLE codes (key BLOB PRIMARY KEY, code BLOB UNIQUE, sealed BLOB) WITHOUT ROWID;
            CREATE TABLE withdrawn (subject BLOB PRIMARY KEY, met INTEGER) WITHOUT ROWID;"""
        )
        self.person = lru_cache(_CACHED)(self.root)

    def __getstate__(self) -> Scratch:
        return self.store

    def __setstate__(self, store: Scratch) -> None:
        self.store, self.person = store, lru_cache(_CACHED)(self.root)

    def _root(self, node: bytes) -> tuple[bytes, Person | None]:
        while row := self.store.execute("SELECT parent, person FROM ids WHERE id = ?", node).fetchone():
            if row[0] is None:
                return node, Person(*self.store.unseal(row[1]))
            node = row[0]
        return node, None

    def root(self, value: str) -> Person | None:
        """None for an id that nothing was tied to. `person` is the same, cached, for when all ties are made."""
        return self._root(self.store.digest(value))[1]

    def tie(self, values: Sequence[str], person: Person, place: str) -> None:
        """Make these ids one person, of whom this much is known."""
        roots = dict(self._root(self.store.digest(value)) for value in values)
        # Digests are random, and so this order keeps the trees shallow.
        root = min([node for node in roots if roots[node]] or roots)
        for known in filter(None, roots.values()):
            person = known.joined(person, place)
        for node, earlier in roots.items():
            if node != root or earlier != person:
                row = (None, self.store.seal(astuple(person))) if node == root else (root, None)
                self.store.execute("INSERT OR REPLACE INTO ids VALUES (?, ?, ?)", node, *row)

    def other_number(self, key: str, issuer: str, numbers: Sequence[str], place: str) -> str | None:
        """Note the record numbers that one issuer gave to a key. Gives a place that had others only."""
        store, owner = self.store, self.store.digest(key, issuer)
        earlier = dict(store.execute("SELECT number, place FROM numbers WHERE owner = ?", owner))
        digests = list(map(store.digest, numbers))
        for digest in (digest for digest in digests if digest not in earlier):
            store.execute("INSERT OR IGNORE INTO numbers VALUES (?, ?, ?)", owner, digest, store.seal(place))
        is_other = earlier and earlier.keys().isdisjoint(digests)
        return str(store.unseal(next(iter(earlier.values())))) if is_other else None

    def point(self, key: str, target: str, place: str, *, is_person: bool) -> None:
        """Note that a visit or a claim is a person's, or belongs to another visit."""
        store = self.store
        pair = store.digest(key), store.digest(target, str(is_person))
        store.execute(
            "INSERT OR IGNORE INTO keys VALUES (?, ?, ?)", *pair, store.seal([target, place, is_person])
        )

    def owners(self, keys: Iterable[str]) -> dict[str, str]:
        """The ids of those whom the nearest of these keys belong to, each with the place that says so."""
        for _ in range(_MOST_STEPS):
            onward = []
            for key in keys:
                rows = self.store.execute(
                    "SELECT sealed FROM keys WHERE key = ? LIMIT 50", self.store.digest(key)
                )
                targets = [self.store.unseal(sealed) for (sealed,) in rows]
                if owners := {target: place for target, place, is_person in targets if is_person}:
                    return owners
                onward += sorted(target for target, _, _ in targets)
            keys = onward[:50]
        return {}
