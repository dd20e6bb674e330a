"""The library's front door."""

import copy
import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from anonymizer.batch.run import rewrite_paths
from anonymizer.core.documents import Segment
from anonymizer.core.keys import Key
from anonymizer.core.spans import Edit, Finding
from anonymizer.engine.outcome import Summary
from anonymizer.engine.pipeline import DocumentState, Pipeline
from anonymizer.formats.common.text import handle_blocks
from anonymizer.formats.registry import FORMATS
from anonymizer.policy import Policy, load_policy
from anonymizer.policy.noise import NoiseSettings
from anonymizer.policy.settings import LabelRule, OperatorRule, check_choice
from anonymizer.vault.recorder import record_text
from anonymizer.vault.restorer import Restored, restore_text

PathName = str | PathLike[str]


@dataclass(frozen=True)
class Result:
    """The de-identified text, and the edits that made it."""

    text: str = field(repr=False)
    edits: tuple[Edit, ...]


class Anonymizer:
    """Finds and replaces identifiers.

    >>> Anonymizer().anonymize("Write to jo@example.org").text
    'Write to [EMAIL_ADDRESS_1]'

    `policy` is a preset's name or a TOML file, and the other arguments override it. `known` and `allow` are
    values. `recognizers` are Presidio `EntityRecognizer` objects. The key comes from `key_file` or from
    ANONYMIZER_KEY; without either, a fresh one lasts as long as this object. `vault` is the file that keeps
    the way back. `operators` gives names to functions from text to text, or to Presidio `Operator` objects,
    and `actions` picks an action or an operator for a label, as in {"CREDIT_CARD": "last4"}.
    """

    def __init__(
        self,
        policy: str | Path | Policy = "default",
        *,
        mode: str | None = None,
        models: Sequence[str] = (),
        threshold: float | None = None,
        known: Iterable[str] = (),
        allow: Iterable[str] = (),
        locale: str | None = None,
        noise: str | None = None,
        epsilon: float | None = None,
        key_file: PathName | None = None,
        vault: PathName | None = None,
        recognizers: Sequence[Any] = (),
        actions: Mapping[str, str] | None = None,
        operators: Mapping[str, Any] | None = None,
    ) -> None:
        base = load_policy(policy)
        settings = load_policy(
            base,
            labels=base.labels
            | {
                label: replace(base.labels.get(label, LabelRule()), action=action)
                for label, action in (actions or {}).items()
            },
            operators=dict.fromkeys(operators or (), OperatorRule()) | base.operators,
            vault=None if vault is None else Path(vault),
            mode=mode,
            models=_strings(models),
            threshold=threshold,
            known_values=_strings(known),
            allow_values=_strings(allow),
            locale=locale,
            noise=None
            if noise is None and epsilon is None
            else NoiseSettings(noise or "tem", epsilon or 0.0),
        )
        check_choice("--format", settings.format, FORMATS)
        self._own_files = [Path(path) for path in (key_file, policy) if isinstance(path, str | PathLike)]
        self._own_files = [path for path in self._own_files if path.is_file()]
        self._pipeline = Pipeline(
            settings, Key.find(Path(key_file) if key_file else None), recognizers, operators
        )

    def _blocks(self, text: str, subject: str | None, *, rewrite: bool) -> Iterator[Segment]:
        handle = functools.partial(self._pipeline.handle, state=DocumentState(), rewrite=rewrite)
        return handle_blocks((text[n : n + 65536] for n in range(0, len(text), 65536)), handle, subject)

    def detect(self, text: str, *, subject: str | None = None) -> list[Finding]:
        """The identifiers in a text, in order and without overlaps."""
        return [
            finding.at(block.offset + finding.start, block.offset + finding.end)
            for block in self._blocks(text, subject, rewrite=False)
            for finding in block.findings
        ]

    def anonymize(self, text: str, *, subject: str | None = None) -> Result:
        """De-identify a text. `subject` says whose record it is."""
        parts: list[str] = []
        edits: list[Edit] = []
        for block in self._blocks(text, subject, rewrite=True):
            parts.append(block.output)
            edits += (_in_whole_text(edit, block) for edit in block.edits)
        result = Result("".join(parts), tuple(edits))
        if vault := self._pipeline.policy.vault:
            record_text(vault, self._pipeline.key, text, result.text, result.edits)
        return result

    def restore(self, text: str) -> Restored:
        """Put the originals back, in an output or in new text about one. `notes` says what was left."""
        return restore_text(text, self._pipeline.key, self._pipeline.policy.vault)

    def run(
        self,
        inputs: PathName | Sequence[PathName],
        output: PathName | None = None,
        *,
        reports: Sequence[PathName] = (),
        overwrite: bool = False,
        resume: bool = False,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        jobs: int | None = None,
        show_values: bool = False,
    ) -> Summary:
        """De-identify files and folders, as `anonymizer run` does. Check `ok`: a failed file does not raise."""
        pipeline = copy.copy(self._pipeline)
        pipeline.policy = load_policy(
            pipeline.policy, include=_strings(include), exclude=_strings(exclude), jobs=jobs
        )
        return rewrite_paths(
            pipeline,
            [Path(inputs)] if isinstance(inputs, str | PathLike) else list(map(Path, inputs)),
            None if output is None else Path(output),
            reports=list(map(Path, reports)),
            protected=self._own_files,
            overwrite=overwrite,
            resume=resume,
            show_values=show_values,
        )


def _strings(values: Iterable[str]) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)


def _in_whole_text(edit: Edit, block: Segment) -> Edit:
    if not block.offset:
        return edit
    start, end = block.offset + edit.start, block.offset + edit.end
    finding = edit.finding and edit.finding.at(start, end)
    return replace(
        edit, start=start, end=end, output_start=block.output_offset + edit.output_start, finding=finding
    )
