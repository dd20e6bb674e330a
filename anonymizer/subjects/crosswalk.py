"""Random study ids for people and for other keys, kept in a CSV file that later runs extend.

A row is `kind,original,study_id,version`. Each is appended in one write before its study id is used, so a killed run
leaves no output that the file cannot explain. The ids of one person share a study id.
"""

import contextlib
import csv
import io
import os
import secrets
import sys
from collections.abc import Iterator
from pathlib import Path

from anonymizer.core.errors import AnonymizerError
from anonymizer.subjects.ids import normal
from anonymizer.subjects.registry import Person, Registry

FORMAT_VERSION = "1"
_HEADER = ["kind", "original", "study_id", "version"]
# Ten digits that fit the 32-bit integer columns of OMOP and most databases.
_LEAST, _COUNT = 10**9, 2**31 - 10**9
_GUARDED = ("=", "+", "-", "@", "'")
_PINNED = -1


class Crosswalk:
    def __init__(self, path: Path, registry: Registry) -> None:
        self._path, self._registry, self._delimiter = path, registry, ","
        self._file: io.FileIO | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_file": None}

    def _opened(self) -> io.FileIO:
        if self._file is None:
            try:
                self._file = io.FileIO(
                    self._path, "a+", opener=lambda name, flags: os.open(name, flags, 0o600)
                )
            except OSError as error:
                raise AnonymizerError(f"--crosswalk: {error.strerror}; check the path") from None
        return self._file

    def close(self) -> None:
        if self._file:
            with self._file:
                os.fsync(self._file.fileno())
            self._file = None

    def load(self) -> None:
        """Read the file, and keep other runs from it until `close`."""
        file = self._opened()
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise AnonymizerError("--crosswalk is in use by another run; wait for it to end") from None
        if not file.seek(0, os.SEEK_END):
            self._append(_HEADER)
        file.seek(0)
        header = file.read(100).removeprefix(b"\xef\xbb\xbf").replace(b'"', b"").decode("latin-1")
        self._delimiter = header[4:5]
        if not header.startswith(self._delimiter.join(_HEADER)):
            raise AnonymizerError(
                "--crosswalk is not a crosswalk in UTF-8; name a new file, or save it as it was"
            )
        with contextlib.suppress(OSError):
            os.chmod(self._path, 0o600)
        self._mend_end(file)
        for line, kind, value, study_id in self._rows():
            self._remember(kind, value, study_id, f"--crosswalk, line {line}")

    def _mend_end(self, file: io.FileIO) -> None:
        """A row that a crash cut short was never used. One that only lacks its line end was saved so by an editor."""
        start = file.seek(max(0, file.seek(0, os.SEEK_END) - 4096))
        before, _, last = (file.read() or b"").rpartition(b"\n")
        cells = next(csv.reader([last.decode("latin-1")], delimiter=self._delimiter), [])
        if len(cells) == len(_HEADER) and cells[-1]:
            file.write(b"\n")
        elif last and before:
            file.truncate(start + len(before) + 1)

    def _rows(self) -> Iterator[tuple[int, str, str, str]]:
        with self._path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            rows = csv.reader(file, delimiter=self._delimiter)
            next(rows)
            yield from (self._row(rows.line_num, cells) for cells in rows if any(cells))

    def _row(self, line: int, cells: list[str]) -> tuple[int, str, str, str]:
        kind, original, study_id, version = [*cells, "", "", ""][:4]
        if version.isdecimal() and version != FORMAT_VERSION:
            raise AnonymizerError("--crosswalk was written by a later release; upgrade anonymizer")
        if kind not in ("person", "key") or not (version and study_id and (value := normal(original))):
            raise AnonymizerError(
                f"--crosswalk, line {line}: the row is damaged; bring it back from a backup"
            )
        return line, kind, value, study_id

    def _remember(self, kind: str, value: str, study_id: str, place: str) -> None:
        store = self._registry.store
        earlier = store.value("SELECT sealed FROM codes WHERE code = ?", store.digest(study_id))
        first_kind, first, _, first_place = (
            store.unseal(earlier) if earlier else (kind, value, study_id, place)
        )
        if not earlier:
            row = (
                store.digest(kind, value),
                store.digest(study_id),
                store.seal([kind, value, study_id, place]),
            )
            if not store.execute("INSERT OR IGNORE INTO codes VALUES (?, ?, ?)", *row).rowcount:
                raise AnonymizerError(
                    f"{place}: an earlier row gives this original another study id; remove one"
                )
        if kind == first_kind == "person":
            self._registry.tie(
                [first, value], Person(_PINNED, first, study_id, in_crosswalk=first_place), place
            )
            store.execute(
                "INSERT OR IGNORE INTO codes VALUES (?, NULL, ?)", store.digest(kind, value), earlier
            )
        elif (kind, value) != (first_kind, first):
            raise AnonymizerError(f"{place}: its study id is that of {first_place} too; remove one")

    def _append(self, row: list[str]) -> None:
        csv.writer(line := io.StringIO(), delimiter=self._delimiter, lineterminator="\n").writerow(row)
        data, file = line.getvalue().encode("utf-8", "backslashreplace"), self._opened()
        while data:
            data = data[file.write(data) :]

    def _write(self, kind: str, original: str, study_id: str) -> None:
        original = " ".join(original.split("\n")).strip()
        self._append([kind, "'" * original.startswith(_GUARDED) + original, study_id, FORMAT_VERSION])

    def code(self, kind: str, value: str, original: str) -> str:
        """The study id of a key, or of the person whom `value` stands for. It is drawn on first use."""
        store = self._registry.store
        find = "SELECT sealed FROM codes WHERE key = ?", store.digest(kind, value)
        if not (sealed := store.value(*find)):
            with store.writing():
                while not (sealed := store.value(*find)):
                    study_id = str(_LEAST + secrets.randbelow(_COUNT))
                    if not store.value("SELECT 1 FROM codes WHERE code = ?", store.digest(study_id)):
                        self._write(kind, original, study_id)
                        row = (
                            find[1],
                            store.digest(study_id),
                            store.seal([kind, value, study_id, "--crosswalk"]),
                        )
                        store.execute("INSERT INTO codes VALUES (?, ?, ?)", *row)
        return str(store.unseal(sealed)[2])

    def add_alias(self, value: str, original: str, study_id: str) -> None:
        """List a further id of a person, so that next month's files find them by it even without the tie."""
        store, alias = self._registry.store, self._registry.store.digest("person", value)
        if not store.value("SELECT 1 FROM codes WHERE key = ?", alias):
            with store.writing():
                row = alias, store.seal(["person", value, study_id, "--crosswalk"])
                if store.execute("INSERT OR IGNORE INTO codes VALUES (?, NULL, ?)", *row).rowcount:
                    self._write("person", original, study_id)
