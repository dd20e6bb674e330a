"""Names the data that a report or a result is about, so that they can be matched with each other."""

import contextlib
import hashlib
import json
import os
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

from anonymizer.core.labels import ALL_LABELS
from anonymizer.engine.output import file_digest, is_stream
from anonymizer.engine.sources import EVERYTHING, STDIN, Globs, find_sources
from anonymizer.policy import Policy


def digest_of_files(files: Mapping[str, str]) -> str | None:
    """The SHA-256 of what `sha256sum` prints for these paths and digests. A lone file's name is left out."""
    listing = hashlib.sha256()
    named = ((unicodedata.normalize("NFC", path) if len(files) > 1 else "-", d) for path, d in files.items())
    for path, digest in sorted((os.fsencode(path), digest) for path, digest in named):
        listing.update(b"%s  %s\n" % (digest.encode(), path))
    return listing.hexdigest() if files else None


def release_digest(paths: Sequence[Path], globs: Globs = EVERYTHING) -> str | None:
    """The digest of the files that these paths and globs select. None for a pipe, or if one cannot be read."""
    if _has_pipe(paths):
        return None
    files: dict[str, str] = {}
    for source in find_sources(paths, globs, thorough=True):
        if source.is_empty_folder:
            continue
        name = "/".join(source.parts)
        if source.problem or name in files or not (digest := file_digest(source.path)):
            return None
        files[name] = digest
    return digest_of_files(files)


def detection_stamp(policy: Policy) -> str:
    """Stands for the settings that decide what is looked for. Lists and fields can hold names, so are not named."""
    sought = {
        label: policy.threshold_for(label)
        for label in sorted(ALL_LABELS)
        if policy.action_for(label) != "keep"
    }
    narrowed = bool(policy.only_fields), bool(policy.allow or policy.allow_values)
    settings = [Path(name).name for name in policy.models], policy.language, sought, narrowed
    return hashlib.sha256(json.dumps(settings).encode()).hexdigest()


def input_stamp(paths: Sequence[Path], policy: Policy) -> str | None:
    """Stands for these originals, read by these detectors. None for a pipe.

    A digest of the content would confirm a guess at it, so this one is of sizes and times of change.
    """
    if _has_pipe(paths):
        return None
    stamps = []
    for source in find_sources(paths):
        with contextlib.suppress(OSError):
            if not source.skipped:
                status = source.path.stat()
                stamps.append((status.st_size, status.st_mtime_ns))
    return hashlib.sha256(json.dumps([sorted(stamps), detection_stamp(policy)]).encode()).hexdigest()


def _has_pipe(paths: Sequence[Path]) -> bool:
    return not paths or any(path == STDIN or is_stream(path) for path in paths)
