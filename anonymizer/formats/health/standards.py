"""The tables of data types that models/standards derives from HL7 v2, FHIR and CDA."""

import json
from functools import cache
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parents[2] / "data" / "standards"


@cache
def table(standard: str) -> dict[str, Any]:
    loaded: dict[str, Any] = json.loads((_FOLDER / f"{standard}.json").read_bytes())
    return loaded
