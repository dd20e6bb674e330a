"""The audit reports. The JSON one is written as the run goes, so memory does not grow with the findings."""

import contextlib
import dataclasses
import datetime
import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from anonymizer.audit.anchors import keyed_digest
from anonymizer.audit.entry import LISTS, EntryHead, manifest_key
from anonymizer.audit.inventory import Inventory
from anonymizer.audit.people import Headcount, describe_shifts
from anonymizer.audit.release import detection_stamp, digest_of_files
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.version import __version__
from anonymizer.engine.outcome import FileOutcome, Summary
from anonymizer.engine.output import atomic_file
from anonymizer.engine.pipeline import Pipeline
from anonymizer.policy import Policy
from anonymizer.policy.noise import NoiseSettings

SCHEMA_VERSION = 1
NOTICE = "Internal. Positions tell fakes from misses, so do not release this report with the data."


def describe_policy(pipeline: Pipeline) -> dict[str, Any]:
    """Lists, patterns and field names can hold identifiers, so they are only counted."""
    policy = pipeline.policy
    return {
        "name": policy.name,
        "mode": policy.mode,
        "threshold": policy.threshold,
        "label_thresholds": {label: r.threshold for label, r in policy.labels.items() if r.threshold},
        "locale": policy.locale,
        "language": policy.language,
        "actions": {label: policy.action_for(label) for label in sorted(pipeline.detector.labels)},
        "keep_timestamps": policy.keep_timestamps,
        "known_lists": len(policy.known) + bool(policy.known_values),
        "allow_lists": len(policy.allow) + bool(policy.allow_values),
        "custom_patterns": len(policy.patterns),
        "recognizer_files": len(policy.recognizers),
        "safe_harbor": policy.forbid_derived_values,
        "rare": policy.rare,
        "neutral_gender": policy.neutral_gender,
        "reviewed": policy.decisions is not None,
        "detection_stamp": detection_stamp(policy),
    }


def _describe_noise(noise: NoiseSettings, most_words: int) -> dict[str, Any]:
    from anonymizer.noise.guarantee import describe

    return describe(noise, most_words)


def _describe_generalization(policy: Policy, summary: Summary) -> dict[str, Any] | None:
    if (done := summary.generalization) is None:
        return None
    return {
        "columns": len(done.loss_by_column),
        "min_k": policy.min_k,
        "min_l": policy.min_l,
        "max_t": policy.max_t,
        "rows": done.rows,
        "dropped_rows": done.dropped_rows,
        "loss": done.loss,
    }


def key_id(key: bytes) -> str:
    """Tells a wrong key from a damaged file."""
    return keyed_digest(key, "id", length=16)


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(4096)
    return NOTICE.encode() in head or b"<title>De-identification report</title>" in head


def seal_report(key: bytes, hash_of_seals: str) -> str:
    return keyed_digest(key, "report", SCHEMA_VERSION, hash_of_seals, length=64)


def numbered_outcome(head: EntryHead) -> FileOutcome:
    """As the page names a file."""
    outcome, number = head.outcome, head.values.get("number")
    return dataclasses.replace(outcome, source=f"#{number} {outcome.source}") if number else outcome


class Report(contextlib.ExitStack):
    """Joins the entries of all files, which come in the order of `inputs`."""

    def __init__(self, pipeline: Pipeline, paths: Sequence[Path], inputs: Sequence[Path] = ()) -> None:
        super().__init__()
        kinds = {path: path.suffix.lower() for path in paths}
        if not {".json", ".html", ".htm"}.issuperset(kinds.values()):
            raise AnonymizerError("--report must end in .json or .html")
        self._pipeline, self._key = pipeline, manifest_key(pipeline.key)
        self._inventory = Inventory(inputs, pipeline.policy) if paths and inputs else None
        self._digests: dict[str, str] = {}
        self._headcount = Headcount(pipeline.key)
        self._actions: dict[str, Counter[str]] = defaultdict(Counter)
        with contextlib.ExitStack() as opened:
            files = {path: opened.enter_context(atomic_file(path)) for path in kinds}
            self.push(opened.pop_all())
        self._json = [file for path, file in files.items() if kinds[path] == ".json"]
        self._html = [file for path, file in files.items() if kinds[path] != ".json"]
        self._seals, self._entries = hashlib.sha256(), 0
        self._summary, self._formats, self._languages = Summary(), Counter[str](), Counter[str]()
        self._header = {
            "schema_version": SCHEMA_VERSION,
            "classification": "internal",
            "notice": NOTICE,
            "tool": {"name": "anonymizer", "version": __version__},
            "created": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
            "policy": describe_policy(pipeline),
        }
        self._write(json.dumps(self._header, indent=1)[:-2] + ',\n "files": [')

    @property
    def lists_positions(self) -> bool:
        return bool(self._json)

    def _write(self, text: str) -> None:
        for file in self._json:
            file.write(text.encode("ascii"))

    def append(self, entry: IO[bytes], digest: str | None = None) -> FileOutcome:
        """Copy in one entry from an `EntryWriter`, and leave the stream at the start of the next.

        `digest` is the SHA-256 of the file's output.
        """
        head = EntryHead.read(entry)
        people = head.values.pop("people", None)
        head.values["number"] = self._inventory and next(self._inventory.numbers, None)
        self._write(f"{',' if self._entries else ''}\n  {json.dumps(head.values)[:-1]}")
        for name, length in zip(LISTS, head.lengths, strict=True):
            self._write(f',\n   "{name}": [')
            for number in range(length):
                if not (line := entry.readline()).endswith(b"\n"):
                    raise AnonymizerError(
                        "a file's part of the report is cut short; run again with --overwrite"
                    )
                self._write(f"{',' if number else ''}\n    {line[:-1].decode('ascii')}")
            self._write("]")
        self._write("}")
        self._entries += 1
        self._seals.update(str(head.values["seal"]).encode("ascii"))
        self._summary.add(outcome := numbered_outcome(head))
        if outcome.status == "done" and (self._json or self._html):
            if digest:
                self._digests[outcome.output or "-"] = digest
            self._headcount.join(people)
            for label, actions in head.values.get("actions", {}).items():
                self._actions[label].update(actions)
            self._formats[str(outcome.format)] += 1
            self._languages.update(head.values.get("languages", {}))
        return outcome

    def finish(self, summary: Summary) -> None:
        """Totals come from the entries. `summary` adds the warnings that belong to no file."""
        if not self._json and not self._html:
            return
        own, noise, key = self._summary, self._pipeline.policy.noise, self._key
        stale = [f"stale files in the output folder: {len(summary.stale):,}"] if summary.stale else []
        readers = self._pipeline.detector.readers
        models = (model.name for code in self._languages or ["en"] for model in readers.of(code))
        policy, dates = self._pipeline.policy, self._actions.get("DATE_TIME", Counter())
        footer = {
            "release": {
                "digest": digest_of_files(self._digests),
                "title": policy.title,
                "purpose": policy.purpose,
                "recipient": policy.recipient,
            },
            "input": self._inventory and self._inventory.described,
            "generalization": _describe_generalization(policy, summary),
            "people": self._headcount.describe(),
            "shifts": describe_shifts(policy) if dates["surrogate"] else None,
            "models": list(dict.fromkeys(models)),
            "totals": {
                "done": own.done,
                "failed": len(own.failed),
                "skipped": len(own.skipped),
                "incomplete": len(own.incomplete),
                "stale": len(summary.stale),
            },
            "formats": self._formats,
            "languages": self._languages,
            "counts": own.counts,
            "actions": self._actions,
            "events": own.events,
            "warnings": list(dict.fromkeys([*summary.warnings, *own.warnings, *stale])),
            "noise": _describe_noise(noise, own.most_noised_words) if noise else None,
            "manifest": key and {"key_id": key_id(key), "seal": seal_report(key, self._seals.hexdigest())},
        }
        self._write("\n ]," + json.dumps(footer, indent=1)[1:] + "\n")
        if self._html:
            from anonymizer.audit.html_report import render_page

            page = render_page(self._header | footer, own, {}).encode("utf-8", "backslashreplace")
            for file in self._html:
                file.write(page)
