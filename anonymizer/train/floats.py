"""The trained weights of a model folder, unrounded. What one round changes can vanish in the graphs' 7 bits."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.extras import require
from anonymizer.engine.output import file_digest

FLOATS = "floats.safetensors"
FORMAT_VERSION = 1

Weights = dict[str, NDArray[np.float32]]


def write_floats(folder: Path, weights: Weights) -> dict[str, Any]:
    """Gives the entry `floats` of the manifest."""
    (folder / FLOATS).write_bytes(require("safetensors.numpy", "train").save(weights))
    return {"format_version": FORMAT_VERSION, "sha256": file_digest(folder / FLOATS)}


def read_floats(folder: Path, description: dict[str, Any]) -> Weights:
    """Empty for a folder that has none. Detection does not need them, so its owner may have deleted them."""
    entry = description.get("floats")
    if entry is None or not (folder / FLOATS).exists():
        return {}
    if entry["format_version"] > FORMAT_VERSION:
        raise AnonymizerError("the model folder comes from a newer release; upgrade anonymizer")
    if entry["sha256"] != file_digest(folder / FLOATS):
        raise AnonymizerError(f"{FLOATS} is damaged, or belongs to another model; copy the folder again")
    return dict(require("safetensors.numpy", "train").load_file(folder / FLOATS))
