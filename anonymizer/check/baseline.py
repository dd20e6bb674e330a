"""Findings that were reviewed and accepted. Each is a keyed digest of its file, label and value.

`paths` holds the path of each file, encrypted, so that one which has gone can be told from one that was not
named. A baseline without it still applies, but follows no renaming.
"""

import json
import os
import unicodedata
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from anonymizer.audit.anchors import keyed_digest
from anonymizer.audit.report import key_id
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.keys import Key
from anonymizer.engine.output import atomic_file
from anonymizer.engine.sources import STDIN

VERSION = 1
MAX_BYTES = 1 << 28
_PADDED_TO, _MOST_GONE = 32, 200
NOT_APPLIED = "the baseline was not applied, since there is no key; accepted findings are listed again"
_NOT_A_BASELINE = "--baseline is not a baseline, or is damaged; restore it, or name a new file"


class Baseline:
    """Paths count from the baseline's own folder, so it works from any other. Without a key it accepts nothing."""

    def __init__(self, path: Path, key: Key | None, *, update: bool = False) -> None:
        self.path, self.updating = path, update
        self._key = key.derive_for_checks("baseline") if key and not key.throwaway else None
        if update and self._key is None:
            raise AnonymizerError("--update-baseline needs a key; make one with `keygen`, and add --key-file")
        self._cipher = AESSIV(key.derive_for_checks("baseline/paths")) if key and self._key else None
        self._sealed: dict[str, str] = {}
        self._paths: dict[str, str] = {}  # Of the files that were entered.
        self._heirs: dict[
            tuple[str, str], str
        ] = {}  # For a finding of a file that has gone, the file with it now.
        self._accepted = {} if update and not path.exists() else self._read()
        self._seen: dict[str, dict[str, str]] = {}

    @property
    def applied(self) -> bool:
        return self._key is not None

    def _read(self) -> dict[str, dict[str, str]]:
        try:
            if self.path.stat().st_size > MAX_BYTES:
                raise AnonymizerError(
                    "--baseline is larger than the limit of 256 MiB; use --allow or --manifest"
                )
            content = json.loads(self.path.read_bytes())
            if content["baseline_version"] > VERSION:
                raise AnonymizerError("--baseline was written by a later release; upgrade anonymizer")
            if self._key and content["key_id"] != key_id(self._key):
                raise AnonymizerError(
                    "--baseline was made with another key; give that key, or name a new file"
                )
            self._sealed = dict(content.get("paths", {}).items())
            return {file: dict(findings.items()) for file, findings in content["files"].items()}
        except FileNotFoundError:
            raise AnonymizerError("--baseline does not exist; create it with --update-baseline") from None
        except OSError as error:
            raise AnonymizerError(f"--baseline: {error.strerror}; check the path") from None
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise AnonymizerError(_NOT_A_BASELINE) from None

    def enter(self, path: Path) -> str:
        """Begin on a file or folder, whose earlier findings an update replaces. Gives what stands for its path."""
        relative = (
            "-"
            if path == STDIN
            else os.path.relpath(path.parent.resolve() / path.name, self.path.parent.resolve())
        )
        file = keyed_digest(self._key or b"", "file", unicodedata.normalize("NFC", Path(relative).as_posix()))
        self._paths[file] = Path(relative).as_posix()
        if self.updating:
            self._seen.setdefault(file, {})
        return file

    def accepts(self, file: str, label: str, value: str) -> bool:
        if self._key is None:
            return False
        # A value that was wrapped onto another line is still the same value.
        tidy = unicodedata.normalize("NFC", " ".join(value.split()))
        digest = keyed_digest(self._key, "finding", file, label, tidy)
        is_accepted = digest in self._accepted.get(file, ()) or self._inherits(file, label, tidy)
        if self.updating:
            self._seen[file][digest] = label
        return self.updating or is_accepted

    def _inherits(self, file: str, label: str, value: str) -> bool:
        """Whether a file that has gone had this finding. It passes to one file only, so a copy is new."""
        assert self._key
        namesakes, others = self._gone
        for old in (*namesakes.get(os.path.basename(self._paths[file]), ()), *others):
            digest = keyed_digest(self._key, "finding", old, label, value)
            if digest in self._accepted[old] and self._heirs.setdefault((old, digest), file) == file:
                return True
        return False

    @cached_property
    def _gone(self) -> tuple[dict[str, list[str]], list[str]]:
        """The files that are no longer there: by their names, and as many as any finding is tried against."""
        assert self._cipher
        by_name = defaultdict(list)
        for file in sorted(self._sealed.keys() & self._accepted.keys()):
            try:
                path = os.fsdecode(
                    self._cipher.decrypt(bytes.fromhex(self._sealed[file]), None).rstrip(b"\0")
                )
            except (InvalidTag, ValueError, TypeError):
                raise AnonymizerError(_NOT_A_BASELINE) from None
            if path != "-" and not os.path.lexists(self.path.parent.resolve() / path):
                by_name[os.path.basename(path)].append(file)
        return by_name, [file for files in by_name.values() for file in files][:_MOST_GONE]

    def _seal(self, path: str) -> str:
        """The same path always gives the same text, so that an update changes few lines."""
        assert self._cipher
        data = os.fsencode(path)
        return self._cipher.encrypt(data + bytes(-len(data) % _PADDED_TO), None).hex()

    def write(self) -> None:
        assert self._key
        for old, digest in self._heirs:
            del self._accepted[old][digest]
        files = {file: findings for file, findings in (self._accepted | self._seen).items() if findings}
        content = {"baseline_version": VERSION, "key_id": key_id(self._key), "files": files}
        sealed = self._sealed | {
            file: self._seal(path) for file, path in self._paths.items() if file in files
        }
        content["paths"] = {file: path for file, path in sealed.items() if file in files}
        with atomic_file(self.path) as sink:
            sink.write(f"{json.dumps(content, indent=1, sort_keys=True)}\n".encode("ascii"))
