"""Makes the HTML report anew from the JSON one, with results that only exist after the run."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from anonymizer.audit.entry import EntryHead
from anonymizer.audit.html_report import render_page
from anonymizer.audit.report import SCHEMA_VERSION, is_report, numbered_outcome
from anonymizer.audit.results import read_results
from anonymizer.core.errors import AnonymizerError
from anonymizer.engine.outcome import Summary
from anonymizer.engine.output import atomic_file

_MAX_BYTES = 1 << 30


def write_page(report: Path, page: Path, results: Sequence[Path], *, overwrite: bool) -> None:
    if page.suffix.lower() not in (".html", ".htm"):
        raise AnonymizerError("-o must end in .html")
    if page.exists() and not (overwrite and page.is_file() and is_report(page)):
        raise AnonymizerError("-o exists; choose another path, or add --overwrite to replace a report")
    try:
        if report.stat().st_size > _MAX_BYTES:
            raise AnonymizerError("the report is larger than the limit of 1 GiB; release the data in parts")
        saved = json.loads(report.read_bytes(), object_hook=_without_positions)
        if saved["schema_version"] > SCHEMA_VERSION:
            raise AnonymizerError("the report was written by a later release; upgrade anonymizer")
        summary = Summary()
        for entry in saved["files"]:
            summary.add(numbered_outcome(EntryHead(entry, [])))
        content = render_page(saved, summary, read_results(results, saved))
    except OSError as error:
        raise AnonymizerError(f"the report: {error.strerror}; check the path") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise AnonymizerError(
            "that is no JSON report, or is damaged; give what `run --report` wrote"
        ) from None
    with atomic_file(page) as file:
        file.write(content.encode("utf-8", "backslashreplace"))


def _without_positions(item: dict[str, Any]) -> dict[str, Any] | None:
    return None if "anchor" in item and "output_start" in item else item
