"""Watches a run, and files each place under the identifiers that were found there.

A place is `[file, record, person, name]`. `person` tells subjects apart, and `name` has an initial and a short keyed
digest for each word of the fullest name that the document gives.
"""

import itertools
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from anonymizer.core.documents import Handled
from anonymizer.core.keys import Key
from anonymizer.core.labels import KEPT_BY_DEFAULT
from anonymizer.engine.observers import Observer, Place
from anonymizer.engine.output import atomic_file
from anonymizer.index.store import Cipher, blocks, filler, padded, write_index
from anonymizer.index.terms import name_terms, near_terms, value_term, word_mark, words_of
from anonymizer.subjects.registry import Scratch

# Many share these, so they find nobody.
_NOT_FILED = KEPT_BY_DEFAULT | {"DATE_TIME", "AGE", "LOCATION", "SECRET"}
_MOST_HELD = 20_000


class IndexWriter:
    """Workers get a copy, which shares its scratch file."""

    def __init__(self, key: Key) -> None:
        self.cipher = Cipher(key)
        self.scratch = Scratch(
            """CREATE TABLE places (token BLOB, file INTEGER, sealed BLOB);
            CREATE TABLE files (file INTEGER PRIMARY KEY, sealed BLOB);
            CREATE TABLE blocks (block BLOB);"""
        )

    def for_a_file(self) -> "FileIndexer":
        return FileIndexer(self)

    def write(self, path: Path) -> None:
        """Only files that were finished are listed."""
        scratch = self.scratch
        with scratch.writing():
            numbers: dict[int, int] = {}
            for file, sealed in scratch.execute("SELECT * FROM files").fetchall():
                numbers[file] = len(numbers)
                self._add(self.cipher.token(f"file {numbers[file]}"), iter([scratch.unseal(sealed)]))
            rows = scratch.execute(
                "SELECT token, file, places.sealed FROM places JOIN files USING (file) ORDER BY token"
            )
            for _, group in itertools.groupby(rows, lambda row: row[0]):
                lists = ((numbers[file], scratch.unseal(sealed)) for _, file, sealed in group)
                every = itertools.chain([first := next(lists)], lists)
                places = ([number, *place] for number, (_, own) in every for place in own)
                self._add(bytes.fromhex(first[1][0]), places)
            count = scratch.value("SELECT count(*) FROM blocks")
            for _ in range(padded(count) - count):
                scratch.execute("INSERT INTO blocks VALUES (?)", filler())
        with atomic_file(path) as sink:
            os.chmod(sink.name, 0o600)
            ordered = (block for (block,) in scratch.execute("SELECT block FROM blocks ORDER BY block"))
            write_index(sink, self.cipher, padded(count), ordered)

    def _add(self, token: bytes, items: Iterator[Any]) -> None:
        for block in blocks(token, items):
            self.scratch.execute("INSERT INTO blocks VALUES (?)", block)


class FileIndexer(Observer):
    def __init__(self, writer: IndexWriter) -> None:
        self._cipher, self._scratch = writer.cipher, writer.scratch
        self._file = int.from_bytes(os.urandom(7))
        self._held: dict[str, list[Any]] = defaultdict(list)
        self._count = 0

    def observe(self, place: Place, handled: Handled) -> None:
        filed = set()
        for record, subject, term, name in _entries(handled):
            person = self._cipher.token(f"subject {subject}")[:5].hex() if subject else None
            record = None if record is None or place.members else record - place.records_left_out
            filed.add((term, record, person, tuple(word_mark(self._cipher, word) for word in name)))
        for term, *where in filed:
            self._held[term].append(where)
        self._count += len(filed)
        if self._count > _MOST_HELD:
            self._flush()

    def _flush(self) -> None:
        scratch = self._scratch
        with scratch.writing():
            for term, places in self._held.items():
                sealed = scratch.seal([self._cipher.token(term).hex(), places])
                scratch.execute(
                    "INSERT INTO places VALUES (?, ?, ?)", scratch.digest(term), self._file, sealed
                )
        self._held.clear()
        self._count = 0

    def finish(self, output: str) -> None:
        self._flush()
        with self._scratch.writing():
            self._scratch.execute("INSERT INTO files VALUES (?, ?)", self._file, self._scratch.seal(output))


def _entries(handled: Handled) -> Iterator[tuple[int | None, str | None, str, list[str]]]:
    """The record, its subject, a term, and the words of the name that the term is part of."""
    document = handled.document
    handled = handled.inner or handled
    people: list[tuple[int | None, str | None, int, list[str]]] = []
    joins, filed = False, set()
    for result in handled:
        segment = result.segment
        subject = (segment.whose and segment.whose.subject) or document.subject
        if subject and (subject, segment.record) not in filed:
            filed.add((subject, segment.record))
            yield segment.record, subject, value_term(subject), []
        for finding in result.findings:
            value = result.text[finding.start : finding.end]
            if finding.label == "PERSON":
                words = words_of(value)
                # Fields side by side, such as a first and a last name, make one name.
                is_part = segment.label == "PERSON" and len(words) == 1
                if is_part and joins:
                    people[-1][3].extend(words)
                else:
                    people.append((segment.record, subject, finding.entity, words))
                joins = is_part
            elif finding.label not in _NOT_FILED:
                joins = False
                yield from (
                    (segment.record, subject, term, []) for term in (value_term(value), *near_terms(value))
                )
    fullest = {entity: words for _, _, entity, words in sorted(people, key=lambda p: len("".join(p[3])))}
    for record, subject, entity, words in people:
        name = words if len(name_terms(words)) > 1 else fullest[entity]
        yield from ((record, subject, term, name) for term in name_terms(name))
