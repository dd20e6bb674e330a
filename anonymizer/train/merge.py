"""Federated averaging (McMahan et al. 2017) over files: a site masks its model, and anyone merges the round."""

import contextlib
import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import zip_longest
from pathlib import Path
from typing import Any

import torch

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.keys import Key
from anonymizer.core.version import __version__
from anonymizer.engine.output import atomic_file
from anonymizer.train import masks
from anonymizer.train.card import merged_card
from anonymizer.train.export import VOCABULARY, complete, export
from anonymizer.train.network import Dimensions, Network
from anonymizer.train.rounds import Site, account, composed
from anonymizer.train.scoring import FIXED_THRESHOLD
from anonymizer.train.sites import public_key, read_sites, record_round
from anonymizer.train.updates import Update, description_of, read_update
from anonymizer.train.workspace import move_model

# What one site taught is diluted by the others, so its scores fall. Noisy steps leave a model unsure enough already.
_DILUTED_THRESHOLD = 0.05


@contextlib.contextmanager
def _reading(number: int) -> Iterator[None]:
    """Errors name a model by its place in the command, since a path could hold a name."""
    try:
        yield
    except AnonymizerError as error:
        raise AnonymizerError(f"MODEL {number}: {error}") from None
    except (MemoryError, PermissionError):
        raise
    except Exception:  # zipfile, numpy, onnx and torch each raise their own.
        raise AnonymizerError(
            f"MODEL {number}: it is damaged, or neither a folder from `train` nor a masked file; copy it again"
        ) from None


def mask_model(
    folder: Path, weight: float | None, output: Path, *, sites: Path, key_file: Path, round_name: str
) -> None:
    key = Key.read(key_file)
    envelope = masks.Envelope(round_name, read_sites(sites, key), public_key(key))
    with _reading(1):
        description = description_of(folder)
        update = read_update(folder, description, weight)
    masks.add_masks(update, envelope, key)
    masking = f"{envelope.context(update)}, weight {weight}"
    record_round(key_file, round_name, model=description["floats"]["sha256"], masking=masking)
    with atomic_file(output) as file:
        masks.write_masked(file, update, envelope)


def sum_of_folders(folders: Sequence[Path], weights: Sequence[float]) -> Update:
    total, seen = None, []
    for number, (folder, weight) in enumerate(zip_longest(folders, weights), 1):
        with _reading(number):
            description = description_of(folder)
            if description["floats"] in seen:
                raise AnonymizerError("it was given twice; to make it count more, use --weight")
            seen.append(description["floats"])
            total = read_update(folder, description, weight).added_to(total)
    assert total is not None
    return total


def sum_of_masked(files: Sequence[Path]) -> Update:
    envelopes: list[masks.Envelope] = []
    total = None
    for number, path in enumerate(files, 1):
        with _reading(number):
            update, envelope = masks.read_masked(path)
            masks.check_joins(envelope, envelopes)
            envelopes.append(envelope)
            total = update.added_to(total)
    masks.check_complete(envelopes)
    assert total is not None
    return total


def write_merged(total: Update, output: Path, *, masked: bool) -> dict[str, Any]:
    """Gives the manifest. The order of the sites makes no difference to any file."""
    state = total.mean() | {name: table for name, table in total.tables.items() if name not in VOCABULARY}
    with _reading(1):
        network = Network(Dimensions(**total.terms["dimensions"]))
        # A feature that is newer than the sites' release stays at zero.
        network.load_state_dict({name: torch.from_numpy(v) for name, v in state.items()}, strict=False)
        description = _description(total, masked)
    output = output.resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent, prefix=".merging-") as staging:
        folder = Path(staging)
        for name in VOCABULARY:
            total.tables[name].tofile(folder / name)
        export(network, folder, vocabulary_folder=folder, description=description)
        complete(network, folder, {}, merged_card)
        move_model(folder, output)
    return description


def _description(total: Update, masked: bool) -> dict[str, Any]:
    latest = {"masked": masked, "sites": sorted(map(asdict, total.sites), key=json.dumps)}
    history: list[dict[str, Any]] = [*total.terms["rounds"], latest]
    rounds = [[Site.parse(site) for site in merge["sites"]] for merge in history]
    languages = {site.language for sites in rounds for site in sites}
    return {
        "name": f"merged-{len(rounds)}",
        "language": languages.pop() if len(languages) == 1 else "",
        "labels": total.terms["labels"],
        # A site's own threshold comes from its documents, and suits its own weights.
        "threshold": FIXED_THRESHOLD if any(site.privacy for site in total.sites) else _DILUTED_THRESHOLD,
        "merging": {
            "release": __version__,
            "base": rounds[0][0].base,
            "sites": account(rounds),
            "privacy": composed(rounds),
        },
        "rounds": history,
    }
