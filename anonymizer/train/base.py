"""Starts a network from a model folder of ours, or from a pretrained BERT encoder."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import numpy_helper
from safetensors.torch import load_file
from torch import Tensor

from anonymizer.core.labels import ID_LABELS
from anonymizer.train.floats import read_floats
from anonymizer.train.network import POSITIONS, Dimensions, Network

_LAYER_PARTS = {
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "down_norm": "output.LayerNorm",
}
# What DistilBERT and the first BERT files call the same things.
_OTHER_NAMES = {
    "transformer.layer": "encoder.layer",
    "q_lin": "self.query",
    "k_lin": "self.key",
    "v_lin": "self.value",
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
    "LayerNorm.gamma": "LayerNorm.weight",
    "LayerNorm.beta": "LayerNorm.bias",
}
_KIN = {"REGION": "LOCATION", "YEAR": "DATE_TIME", "AGE_UNDER_90": "AGE"} | dict.fromkeys(ID_LABELS, "ID")
# A new label starts this far behind the labels that it copies, in logits.
_HANDICAP = 1.0


def _bert_weights(folder: Path) -> dict[str, Tensor]:
    weights = {}
    for path in sorted(folder.glob("model*.safetensors")):
        for name, value in load_file(path).items():
            name = name.removeprefix("bert.").removeprefix("distilbert.")
            for theirs, ours in _OTHER_NAMES.items():
                name = name.replace(theirs, ours)
            weights[name] = value.float()
    return weights


def from_bert(folder: Path, tags: int, front_layers: int, back_layers: int) -> Network:
    """Take the first layers of the encoder in a Hugging Face folder. Heads and features start fresh."""
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    source = _bert_weights(folder)
    pieces = source["embeddings.word_embeddings.weight"]
    network = Network(
        Dimensions(
            len(pieces),
            pieces.shape[1],
            len(source["encoder.layer.0.intermediate.dense.bias"]),
            config.get("num_attention_heads") or config["n_heads"],
            front_layers,
            back_layers,
            tags,
        )
    )
    state = {
        "pieces.weight": pieces,
        "positions.weight": source["embeddings.position_embeddings.weight"][:POSITIONS]
        + source.get("embeddings.token_type_embeddings.weight", torch.zeros(1))[0],
    }
    layers = [f"front.{n}" for n in range(front_layers)] + [f"back.{n}" for n in range(back_layers)]
    for kind in ("weight", "bias"):
        state[f"norm.{kind}"] = source[f"embeddings.LayerNorm.{kind}"]
        for number, layer in enumerate(layers):
            prefix = f"encoder.layer.{number}"
            state[f"{layer}.qkv.{kind}"] = torch.cat(
                [source[f"{prefix}.attention.self.{part}.{kind}"] for part in ("query", "key", "value")]
            )
            for ours, theirs in _LAYER_PARTS.items():
                state[f"{layer}.{ours}.{kind}"] = source[f"{prefix}.{theirs}.{kind}"]
    network.load_state_dict(state, strict=False)
    return network


def from_folder(folder: Path) -> Network:
    """Undo `export`: exactly where the folder has floats, and else up to its rounding."""
    description = json.loads((folder / "model.json").read_text(encoding="utf-8"))
    network = Network(Dimensions(**description["dimensions"]))
    stored: dict[str, Any] = {
        tensor.name: torch.tensor(numpy_helper.to_array(tensor))
        for graph in ("front.onnx", "back.onnx")
        for tensor in onnx.load(folder / graph, load_external_data=False).graph.initializer
    }
    state = {}
    for name, fresh in network.state_dict().items():
        owner, _, kind = name.rpartition(".")
        # A feature that is newer than the folder starts at zero.
        value = stored.get(name, fresh) if name.startswith("features") else stored[name]
        value = value.float()
        if kind == "weight":
            if isinstance(network.get_submodule(owner), torch.nn.Linear):
                value = value.T
            if (scale := stored.get(f"{owner}.scale")) is not None:
                value = value * scale.reshape(-1, 1)
        state[name] = value
    state |= {name: torch.from_numpy(value) for name, value in read_floats(folder, description).items()}
    network.load_state_dict(state)
    return network


def add_labels(network: Network, old: Sequence[str], new: Sequence[str]) -> None:
    """Grow both heads. A new label starts as its nearest kin, or else as the mean of the old labels."""
    for name in ("front_head", "back_head"):
        head: torch.nn.Linear = getattr(network, name)
        rows = torch.cat([head.weight, head.bias[:, None]], dim=1).detach()
        by_label = rows[1:].reshape(len(old), 2, -1)
        for label in new:
            kin = _KIN.get(label, "")
            added = (by_label[old.index(kin)] if kin in old else by_label.mean(0)).clone()
            added[:, -1] -= _HANDICAP
            rows = torch.cat([rows, added])
        grown = torch.nn.Linear(head.in_features, len(rows))
        grown.load_state_dict({"weight": rows[:, :-1], "bias": rows[:, -1]})
        setattr(network, name, grown)
    network.size = replace(network.size, tags=2 * (len(old) + len(new)) + 1)
