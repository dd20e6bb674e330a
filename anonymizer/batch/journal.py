"""The record that `--resume` reads: which files are done, and their parts of the report.

While a folder is being written the journal lies in it, and marks it as unfinished. It then moves to the user's
state folder. Its first line is JSON, with the format's version and keyed digests of the key and the policy.
Every other line is encrypted: a piece of a report entry, or the record that closes a file's pieces.
"""

import base64
import contextlib
import dataclasses
import hmac
import json
import os
import shutil
import sys
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.keys import Key
from anonymizer.core.version import __version__
from anonymizer.engine.output import atomic_file, file_digest, is_locked_elsewhere
from anonymizer.engine.pipeline import Pipeline
from anonymizer.engine.sources import UNFINISHED
from anonymizer.policy import FieldRule, LabelRule, Policy

FORMAT_VERSION = 1
_PIECE, _NONCE = 1 << 18, 12
_MOST_KEPT = 200
_LARGEST_HASHED = 64 << 20
_NO_BEARING_ON_A_FILE = ("jobs", "include", "exclude", "index", "source", "write_policy", "quiet")
_FOR_THE_REPORT = ("title", "purpose", "recipient")
_KEYS_OF_VERSION_1 = frozenset(
    """name models threshold known allow known_values allow_values patterns recognizers keep_timestamps mode labels
    forbid_derived_values operators locale scheme scope whole_weeks date_order reference_year vault noise format
    only_fields subject_field subject_pattern on_error fields line_buffered action label""".split()
)
_FIRST_BUNDLED_MODEL = "anonymizer-en-1"
_START_AGAIN = "or start again with --overwrite"


@dataclass(frozen=True, repr=False)
class Done:
    """A finished file. `input` and `output` are SHA-256 digests, which are stored only encrypted."""

    name: str
    input: str
    output: str
    has_positions: bool
    links: str | None  # Tells which key made the file's links, if it has any.


def _state_folder() -> Path:
    """A run writes nothing in the home folder unasked. Unlike /tmp, /var/tmp outlasts a restart."""
    if chosen := os.environ.get("ANONYMIZER_STATE"):
        return Path(chosen)
    if sys.platform == "win32":
        return Path(tempfile.gettempdir()) / "anonymizer"
    return (
        Path("/var/tmp" if os.access("/var/tmp", os.W_OK) else tempfile.gettempdir())
        / f"anonymizer-{os.getuid()}"
    )


def _is_private(folder: Path) -> bool:
    """In a shared place, another user could have made the folder first."""
    status = folder.lstat()
    return sys.platform == "win32" or (status.st_uid == os.getuid() and not status.st_mode & 0o022)


def _user_key() -> Key | None:
    """Protects the journals of runs without a key, and makes no pseudonym. None where nothing can be kept."""
    try:
        path = _state_folder() / "resume.key"
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not _is_private(path.parent):
            return None
        with contextlib.suppress(AnonymizerError):
            Key.generate().write(path)
        return Key.read(path)
    except (OSError, RuntimeError, AnonymizerError):
        return None


def _content(path: Path) -> Any:
    """Stands for a list, a model or vectors. A pipe could hold anything, so it never matches."""
    if path.is_dir():
        return [(child.name, _content(child)) for child in sorted(path.iterdir()) if child.is_file()]
    if not path.is_file():
        return os.urandom(16).hex()
    status = path.stat()
    return file_digest(path) if status.st_size <= _LARGEST_HASHED else (status.st_size, status.st_mtime_ns)


def _recorded(value: Any) -> Any:
    """As `dataclasses.asdict`. A later key is left out while it has its default, so earlier records still match."""
    if dataclasses.is_dataclass(value):
        return {
            field.name: _recorded(setting)
            for field in dataclasses.fields(value)
            if (setting := getattr(value, field.name)) not in (field.default, {})
            or _is_of_version_1(value, field.name)
        }
    if isinstance(value, dict):
        return {name: _recorded(inner) for name, inner in value.items()}
    return list(map(_recorded, value)) if isinstance(value, tuple | list) else value


def _is_of_version_1(settings: object, key: str) -> bool:
    return not isinstance(settings, Policy | LabelRule | FieldRule) or key in _KEYS_OF_VERSION_1


def _settings(pipeline: Pipeline, model_names: list[str]) -> str:
    policy = pipeline.policy
    settings = {
        k: v for k, v in _recorded(policy).items() if k not in _NO_BEARING_ON_A_FILE + _FOR_THE_REPORT
    }
    settings["models"] = [Path(name) if os.path.isdir(name) else name for name in policy.models]
    if policy.crosswalk:
        settings["crosswalk"] = os.path.realpath(policy.crosswalk)
    settings["files"] = policy.files
    settings["vault"] = policy.vault and os.path.realpath(policy.vault)
    return json.dumps(
        [__version__, model_names, pipeline.holds_code, settings],
        default=lambda value: _content(value) if isinstance(value, Path) else str(value),
    )


class Journal:
    """Use `open_journal`."""

    def __init__(self, pipeline: Pipeline, key: Key, live: Path, kept: Path | None) -> None:
        self._pipeline, self._live, self._kept = pipeline, live, kept
        self._index_key, self._cipher = key.derive("resume/index"), AESGCM(key.derive("resume/content"))
        self._header = {
            "anonymizer_resume": FORMAT_VERSION,
            "key": self.digest("" if pipeline.key.throwaway else pipeline.key.secret.hex()),
            "policy": self.digest(_settings(pipeline, [model.name for model in pipeline.detector.models])),
        }
        self.warnings: list[str] = []
        self._earlier: dict[str, tuple[Done, int, int]] = {}
        self._lock = threading.Lock()
        self._is_torn = False
        self._was_there = live.exists()
        self._file = os.fdopen(
            os.open(live, os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o600), "r+b"
        )
        if is_locked_elsewhere(self._file):
            self._file.close()
            raise AnonymizerError("another run is writing to -o; wait for it to end")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # After a full disk the last line cannot be written, and that has been reported.
        with contextlib.suppress(OSError):
            self._file.close()

    def digest(self, *values: object) -> str:
        return hmac.digest(self._index_key, json.dumps(values).encode(), "sha256").hex()[:32]

    @property
    def links(self) -> str:
        return self.digest(self._pipeline.link_key.secret.hex())

    def _seal(self, kind: bytes, data: bytes) -> bytes:
        nonce = os.urandom(_NONCE)
        return kind + base64.b64encode(nonce + self._cipher.encrypt(nonce, data, kind)) + b"\n"

    def _unseal(self, line: bytes) -> bytes | None:
        try:
            sealed = base64.b64decode(line[1:])
            return (
                self._cipher.decrypt(sealed[:_NONCE], sealed[_NONCE:], line[:1]) if line[-1] == 10 else None
            )
        except (InvalidTag, ValueError, IndexError):
            return None

    def start(self) -> None:
        if self._kept:
            self._kept.unlink(missing_ok=True)
        self._file.seek(0)
        self._file.truncate()
        self._file.write(f"{json.dumps(self._header)}\n".encode())
        self._keep_link_key()

    def _keep_link_key(self) -> None:
        """Both halves of an interrupted run must link mail alike. The key is dropped when the run finishes."""
        if self._pipeline.link_key.throwaway:
            self._file.write(self._seal(b"K", self._pipeline.link_key.secret))
        self._file.flush()

    def resume(self) -> None:
        try:
            if not self._file.read(1) and self._kept and self._kept.exists():
                with self._kept.open("rb") as kept:
                    shutil.copyfileobj(kept, self._file)
            self._file.seek(0)
            self._check_header(self._file.readline(1024))
        except BaseException:
            if not self._was_there:
                self._live.unlink()
            raise
        start = position = self._file.tell()
        pieces, has_link_key = 0, False
        # A line that was cut short or damaged ends the journal, and the files after it are done again.
        while (content := self._unseal(line := self._file.readline(2 * _PIECE))) is not None:
            position += len(line)
            if line[:1] == b"P":
                pieces += 1
                continue
            if line[:1] == b"K":
                self._pipeline.link_by(Key(content, throwaway=True))
                has_link_key = True
            else:
                done = Done(*json.loads(content))
                self._earlier[done.name] = done, start, pieces
            start, pieces = position, 0
        self._file.seek(start)
        self._file.truncate()
        if not has_link_key:
            self._keep_link_key()

    def _check_header(self, line: bytes) -> None:
        try:
            header = json.loads(line)
            is_later = header["anonymizer_resume"] > FORMAT_VERSION
        except (ValueError, KeyError, TypeError):
            raise AnonymizerError(
                f"--resume: there is no record of the run that wrote -o; check the path, {_START_AGAIN}"
            ) from None
        if is_later:
            raise AnonymizerError(f"--resume: a later release wrote -o; upgrade anonymizer, {_START_AGAIN}")
        if header.get("key") != self._header["key"]:
            raise AnonymizerError(
                "--resume: the earlier run had a different key, or had none and ran as another user; "
                f"give the same key, {_START_AGAIN}"
            )
        if header.get("policy") == self._header["policy"]:
            return
        models = zip(self._pipeline.policy.models, self._pipeline.detector.models, strict=False)
        earlier = [_FIRST_BUNDLED_MODEL if name == "default" else model.name for name, model in models]
        if header.get("policy") != self.digest(_settings(self._pipeline, earlier)):
            raise AnonymizerError(
                "--resume: the earlier run had a different policy, list, model or release; "
                f"give the same options, {_START_AGAIN}"
            )
        self.warnings.append(
            "the files that are kept were made with an older bundled model; --overwrite redoes them"
        )

    def find(self, name: str) -> Done | None:
        return self._earlier[name][0] if name in self._earlier else None

    def copy_entry(self, name: str, sink: IO[bytes]) -> None:
        _, start, pieces = self._earlier[name]
        with self._lock:
            self._file.seek(start)
            for _piece in range(pieces):
                sink.write(self._unseal(self._file.readline()) or b"")

    def add(self, done: Done, entry: IO[bytes]) -> None:
        entry.seek(0)
        with self._lock:
            if self._is_torn:
                return  # These pieces would be taken for the rest of the last file's.
            self._is_torn = True
            self._file.seek(0, os.SEEK_END)
            while piece := entry.read(_PIECE):
                self._file.write(self._seal(b"P", piece))
            self._file.write(self._seal(b"D", json.dumps(list(vars(done).values())).encode()))
            self._file.flush()
            self._is_torn = False

    def finish(self) -> None:
        """Move out of the output. The run is complete even if the record cannot be kept."""
        with contextlib.suppress(OSError):
            if self._kept:
                self._file.seek(0)
                with atomic_file(self._kept) as kept:
                    kept.writelines(line for line in self._file if line[:1] != b"K")
                journals = sorted(self._kept.parent.glob("*.run*"), key=os.path.getmtime)
                for old in journals[:-_MOST_KEPT]:
                    old.unlink()
        self._file.close()
        self._live.unlink(missing_ok=True)


def check_resumable(pipeline: Pipeline) -> None:
    if pipeline.key.throwaway and pipeline.policy.needs_key:
        raise AnonymizerError(
            "--resume needs a key that you keep, or the two parts would not match; "
            "make one with `anonymizer keygen FILE` and pass --key-file to both runs"
        )
    if pipeline.holds_code:
        raise AnonymizerError("a run with your own recognizers or operators cannot be resumed; use overwrite")


def open_journal(pipeline: Pipeline, output: Path, *, resume: bool) -> Journal | None:
    """`output` is a folder that exists, or else a file. None where no record can be kept."""
    user_key = _user_key()
    key = user_key if pipeline.key.throwaway or pipeline.key.check_only else pipeline.key
    kept = None
    if user_key:
        name = hmac.digest(user_key.derive("resume/place"), os.fsencode(os.path.realpath(output)), "sha256")
        kept = _state_folder() / f"{name.hex()[:32]}.run"
    if output.is_dir():
        live: Path | None = output / UNFINISHED
        has_content = any(path.name != UNFINISHED for path in output.iterdir())
    else:
        live = kept.with_suffix(".running") if kept and os.access(kept.parent, os.W_OK) else None
        has_content = output.exists()
    if live is None or (key is None and resume):
        if resume and has_content:
            raise AnonymizerError(
                f"--resume: no record could be kept; set ANONYMIZER_STATE to a folder of yours, {_START_AGAIN}"
            )
        if live is None:
            return None
    # Without any lasting key the journal still locks the folder and marks it as unfinished.
    journal = Journal(pipeline, key or Key.generate(throwaway=True), live, kept)
    with contextlib.ExitStack() as on_failure:
        on_failure.enter_context(journal)
        if resume and has_content:
            journal.resume()
        else:
            journal.start()
        on_failure.pop_all()
    return journal
