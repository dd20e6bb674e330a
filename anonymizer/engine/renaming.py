"""Gives files, folders and members their new names."""

import dataclasses
import os
import re

from anonymizer.core.documents import Handled, Segment
from anonymizer.core.spans import Finding
from anonymizer.detect.phrases import phrase_key
from anonymizer.engine.extensions import extension_of
from anonymizer.engine.names import WORD_START, NameScanner, with_dashed_dates
from anonymizer.engine.pipeline import DocumentState
from anonymizer.policy.actions import action_named

_UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f/\\:*?"<>|]')
_LONGEST_NAME_BYTES = 240


def path_parts(name: str) -> tuple[str, ...]:
    return tuple(part for part in name.replace("\\", "/").split("/") if part not in ("", ".", ".."))


def replaced_spans(old: str, findings: list[Finding], new: str) -> list[tuple[int, int]]:
    """Where the replacements stand in a new name: between the pieces of the old name that were kept."""
    starts, ends = [0, *(f.end for f in findings)], [*(f.start for f in findings), len(old)]
    *kept, last = (old[start:end] for start, end in zip(starts, ends, strict=True))
    if not kept or not new.startswith(kept[0]):
        return []
    # The renamer may have added a counter, and a format may have changed the extension.
    tail, extension = os.path.splitext("_" + last)
    ending = re.search(re.escape(tail[1:]) + r"(?:~\d+)?" + (r"\.\w+\Z" if extension else r"\Z"), new)
    if ending is None:
        return []
    spans, start = [], len(kept[0])
    for piece in kept[1:]:
        # A fake of several words can hold the separator too, so a bare one is taken to lie inside it.
        if any(map(str.isalnum, piece)):
            if (end := new.find(piece, start)) < 0:
                return []
            spans.append((start, end))
            start = end + len(piece)
    return [*spans, (start, ending.start())]


class Renamer:
    """Gives new relative paths that differ from one another, even where a file system ignores case."""

    def __init__(self, scanner: NameScanner) -> None:
        self._scanner = scanner
        self._state = DocumentState()
        self._folders: dict[tuple[str, ...], str] = {(): ""}
        self._taken: dict[str, int] = {}

    def unnamed(self, parts: tuple[str, ...]) -> tuple[str, ...]:
        """The parts of a path that have no new name yet."""
        return tuple(part for n, part in enumerate(parts, 1) if parts[:n] not in self._folders)

    def rename(self, parts: tuple[str, ...], subject: str | None = None) -> str:
        """A date in a name moves as the subject's other dates do."""
        folder = parts[:-1]
        if folder not in self._folders:
            self._folders[folder] = self.rename(folder, subject) + "/"
        name = self._replaced(parts[-1], subject)
        extension = extension_of(name)
        stem = os.fsencode(name.removesuffix(extension))[:_LONGEST_NAME_BYTES].decode(errors="ignore")
        path = plain = self._folders[folder] + stem + extension
        while path.casefold() in self._taken:
            self._taken[plain.casefold()] += 1
            path = f"{self._folders[folder]}{stem}~{self._taken[plain.casefold()]}{extension}"
        self._taken[path.casefold()] = 1
        return path

    def _replaced(self, name: str, subject: str | None) -> str:
        findings = self._scanner.find(name)
        if not findings:
            return name
        pipeline = self._scanner.pipeline
        spaced = with_dashed_dates(name).replace("_", " ")
        entities = self._state.memory.entities.assign(
            [(f.label, phrase_key(WORD_START.sub(" ", name[f.start : f.end]))) for f in findings]
        )
        findings = [dataclasses.replace(f, entity=e) for f, e in zip(findings, entities, strict=True)]
        found = Handled.of_findings(Segment(spaced), findings, subject)
        found.document.of_names = True
        for edit in reversed(pipeline.replacer.replace(found, self._state.numbering).only.edits):
            # Stars and gaps make poor file names, and brackets mean something to a shell.
            new = edit.replacement
            if edit.finding and action_named(edit.action).looks == "opaque":
                new = self._state.numbering.tag(edit.finding)
            new = _UNSAFE_IN_NAMES.sub("-", new.strip("[]"))
            name = name[: edit.start] + (new if " " in name else new.replace(" ", "_")) + name[edit.end :]
        return name
