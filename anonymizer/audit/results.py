"""Reads the JSON of `check`, `canary` and `risk`. Only figures are taken, since a result may hold values."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from anonymizer.audit.markup import counted
from anonymizer.core.encoding import read_settings_file
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.labels import LABEL_NAME

COMMANDS = {"check": "Identifiers left", "canary": "Share that is caught", "risk": "Linkage"}
_OTHER_SETTINGS = "It did not look with the run's own models, labels, thresholds, fields or allow lists."


class Result(NamedTuple):
    text: str
    passed: bool = True


def read_results(paths: Sequence[Path], report: dict[str, Any]) -> dict[str, Result]:
    digest, stamp = report.get("release", {}).get("digest"), (report.get("input") or {}).get("stamp")
    detection = report["policy"].get("detection_stamp")
    results: dict[str, Result] = {}
    for number, path in enumerate(paths, 1):
        option = f"--result {number} of {len(paths)}" if len(paths) > 1 else "--result"
        try:
            saved = json.loads(read_settings_file(path, option))
            if "overall" in saved and "passages" in saved:
                name, ours, theirs, read = "canary", stamp, saved.get("input_stamp"), _canary
            elif "linked" in saved:
                name, ours, theirs, read = "risk", digest, saved.get("release_digest"), _risk
            else:
                name, ours, theirs, read = "check", digest, saved["summary"].get("release_digest"), _check
            result = read(saved)
            if name == "check" and saved["summary"].get("detection_stamp") != detection:
                result = result._replace(text=f"{result.text} {_OTHER_SETTINGS}")
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise AnonymizerError(f"{option} is not the JSON of check, canary or risk") from None
        if not ours:
            raise AnonymizerError(
                f"{option}: the report does not say which data it covers; run again, on files, with --report"
            )
        if theirs != ours:
            data = (
                "the run's own input, unchanged, with the policy and the options of the run"
                if name == "canary"
                else "the whole release, unchanged"
            )
            raise AnonymizerError(f"{option} is for other data; run {name} on {data}")
        if name in results:
            raise AnonymizerError(f"{option} is a second result of {name}; give one of each")
        results[name] = result
    return results


def _check(saved: dict[str, Any]) -> Result:
    summary = saved["summary"]
    counts = {label: int(n) for label, n in summary["counts"].items() if LABEL_NAME.fullmatch(label)}
    labels = ", ".join(f"{label} {n:,}" for label, n in counts.items())
    inline = summary.get("lines_allowed_inline", 0)
    parts = [
        f"{counted(summary['files_scanned'], 'file')} scanned",
        counted(sum(counts.values()), "finding") + f" ({labels})" * bool(labels),
        f"{summary['excused_by_manifest']:,} excused as the run's own replacements",
        f"{summary['accepted_by_baseline']:,} accepted by a baseline",
        *[f"{counted(inline, 'line')} allowed in the text"] * bool(inline),
        counted(len(saved["errors"]), "error"),
    ]
    verdict = {0: "Passed", 1: "Failed", 2: "Incomplete"}[summary["exit_status"]]
    return Result(f"{verdict}: {'; '.join(parts)}.", summary["exit_status"] == 0)


def _share(value: float, low: float, high: float) -> str:
    return f"{value:.1%} (95% interval {low:.1%} to {high:.1%})"


def _canary(saved: dict[str, Any]) -> Result:
    overall = saved["overall"]
    return Result(
        f"{_share(**overall['caught'])} of {counted(overall['planted'], 'identifier')} planted in the input. "
        + "Some files could not be read. " * (not saved["complete"])
        + "Planted identifiers tend to be easier than real ones."
    )


def _risk(saved: dict[str, Any]) -> Result:
    flagged = f"{counted(saved['flagged_sentences'], 'sentence')} may disclose something about a person."
    if saved["linked"] is None:
        return Result(f"Linkage was not measured, for want of background text. {flagged}")
    return Result(
        f"{_share(saved['linked'], *saved['interval'])} of documents were linked to their subject, against "
        f"{saved['chance']:.1%} by chance. A low figure means only that this attacker failed. {flagged}"
    )
