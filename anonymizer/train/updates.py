"""A site's part in a merge, in fixed point. Masked or not, the same integers are added, so the sums are equal."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anonymizer.core.errors import AnonymizerError
from anonymizer.train.base import from_folder
from anonymizer.train.export import VOCABULARY
from anonymizer.train.floats import FLOATS, Weights
from anonymizer.train.rounds import Site

# A sum has 64 bits: the sign, 8 for a parameter, 20 for WEIGHT_RANGE, 7 for MOST_SITES and 28 for the fraction.
_LARGEST_PARAMETER, _ONE = 256, 2.0**28
# Summed like the parameters: the site's weight, and a zero that stays one only if all masks cancel.
_TOTALS = "totals"
# What all sites of a round must have in common, and what to say of one that differs.
_TERMS = {
    "base": "was trained from another base, or in another round; all sites must give `train` the same --base",
    "labels": "has other labels; all sites must give `train` a --label for each that any of them adds",
    "dimensions": "has another shape; all sites must give `train` the same --base",
    "parameters": "was trained by another release; all sites must use the same",
    "tables": "has another vocabulary, or is damaged; copy it again",
    "rounds": "names other earlier rounds; all sites must give `train` the same --base, unedited",
    "weighted": "differs in having a --weight; all sites must give one, or none",
}


@dataclass(repr=False)
class Update:
    sites: list[Site]
    terms: dict[str, Any]
    tables: dict[
        str, NDArray[Any]
    ]  # The base's vocabulary and embeddings, which training leaves as they are.
    sums: dict[str, NDArray[np.uint64]]  # Each parameter times the weight, modulo 2**64.

    def added_to(self, total: "Update | None") -> "Update":
        if total is None:
            return self
        for term, complaint in _TERMS.items():
            if self.terms[term] != total.terms[term]:
                raise AnonymizerError(f"compared with MODEL 1, it {complaint}")
        total.sites += self.sites
        for name, values in total.sums.items():
            values += self.sums[name]
        return total

    def mean(self) -> Weights:
        weight, zero = self.sums[_TOTALS].view(np.int64)
        if zero or weight <= 0:
            raise AnonymizerError("the masks do not cancel; have each site mask its model and send it again")
        return {
            name: (values.view(np.int64) / weight).astype(np.float32)
            for name, values in self.sums.items()
            if name != _TOTALS
        }


def description_of(folder: Path) -> dict[str, Any]:
    """The manifest of a folder that can be merged."""
    if not (folder / "model.json").is_file():
        raise AnonymizerError("no such model; give a folder that `train` wrote")
    description: dict[str, Any] = json.loads((folder / "model.json").read_bytes())
    if "training" not in description:
        raise AnonymizerError("it is a merged or bundled model; give a folder that `train` wrote from it")
    if "floats" not in description:
        raise AnonymizerError("an earlier release trained it, and kept no floats; train it again")
    if not (folder / FLOATS).is_file():
        raise AnonymizerError(f"it lacks {FLOATS}; copy the whole folder")
    return description


def read_update(folder: Path, description: dict[str, Any], weight: float | None) -> Update:
    """Without a weight, all sites count alike."""
    tables = {name: np.fromfile(folder / name, np.uint8) for name in VOCABULARY}
    sums = {_TOTALS: _fixed_point(np.array([1, 0]), weight or 1)}
    for name, parameter in from_folder(folder).named_parameters():
        if parameter.requires_grad:
            sums[name] = _fixed_point(parameter.detach().numpy(), weight or 1)
        else:
            tables[name] = parameter.numpy()
    training = description["training"]
    terms = {
        "base": training["base_sha256"],
        "labels": description["labels"],
        "dimensions": description["dimensions"],
        "parameters": {name: values.size for name, values in sums.items()},
        "tables": {name: hashlib.sha256(values.tobytes()).hexdigest() for name, values in tables.items()},
        "rounds": description.get("rounds", []),
        # One site's 500 beside the others' 1 would make the sum that site's model.
        "weighted": weight is not None,
    }
    return Update([Site.parse({"privacy": None} | description | training)], terms, tables, sums)


def _fixed_point(values: NDArray[Any], weight: float) -> NDArray[np.uint64]:
    if not np.all(np.abs(values) < _LARGEST_PARAMETER):
        raise AnonymizerError("its training has diverged; train it again with a lower --learning-rate")
    scaled: NDArray[np.int64] = np.rint(values.astype(np.float64) * (weight * _ONE)).astype(np.int64)
    return scaled.view(np.uint64)
