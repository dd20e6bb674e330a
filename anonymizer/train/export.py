"""Writes a network as a model folder: two fused int8 ONNX graphs, which load without torch."""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import nn

from anonymizer.detect.ner.features import COLUMNS, FEATURE_SIZES, PIECE
from anonymizer.detect.ner.model import FORMAT_VERSION
from anonymizer.train.card import CARD
from anonymizer.train.floats import write_floats
from anonymizer.train.network import Network

VOCABULARY = ("tokenizer.json", "lexicon.npz")
_FUSED = "com.microsoft"
# With 7-bit weights, the 16-bit sums of processors without VNNI cannot saturate, so all machines agree.
_MATRIX_LEVELS = 63
_TABLE_LEVELS = 127


class Graph:
    """Initializers keep the names of the torch parameters, so that a folder can be trained further."""

    def __init__(self, network: nn.Module) -> None:
        self._weights = {name: value.detach().float().numpy() for name, value in network.state_dict().items()}
        self._nodes: list[onnx.NodeProto] = []
        self._initializers: list[onnx.TensorProto] = []

    def constant(self, name: str, value: NDArray[Any] | None = None) -> str:
        array = self._weights[name] if value is None else value
        self._initializers.append(numpy_helper.from_array(np.asarray(array, order="C"), name))
        return name

    def node(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"v{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def _quantized(self, name: str, levels: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
        weight = self._weights[name]
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-8) / levels
        return np.round(weight / scale[:, None]).astype(np.int8), scale.astype(np.float32)

    def _matrix(self, name: str) -> tuple[str, str]:
        values, scale = self._quantized(f"{name}.weight", _MATRIX_LEVELS)
        return self.constant(f"{name}.weight", values.T), self.constant(f"{name}.scale", scale)

    def lookup(self, name: str, column: int) -> str:
        values, scale = self._quantized(f"{name}.weight", _TABLE_LEVELS)
        index = self.node("Gather", "rows", self.constant(f"{name}.column", np.array(column)), axis=2)
        found = self.node("Gather", self.constant(f"{name}.weight", values), index)
        scales = self.node("Gather", self.constant(f"{name}.scale", scale[:, None]), index)
        return self.node("Mul", self.node("Cast", found, to=TensorProto.FLOAT), scales)

    def _linear(self, name: str, states: str) -> str:
        inputs = states, *self._matrix(name), "", self.constant(f"{name}.bias")
        return self.node("DynamicQuantizeMatMul", *inputs, domain=_FUSED)

    def add_and_norm(self, name: str, first: str, second: str) -> str:
        # Two plain operators are several times as fast as the fused SkipLayerNormalization.
        parameters = self.constant(f"{name}.weight"), self.constant(f"{name}.bias")
        return self.node("LayerNormalization", self.node("Add", first, second), *parameters, epsilon=1e-12)

    def layer(self, name: str, states: str, head_width: int) -> str:
        values, scale, zero = (f"{name}.input.{part}" for part in ("values", "scale", "zero"))
        self._nodes.append(helper.make_node("DynamicQuantizeLinear", [states], [values, scale, zero]))
        weight, weight_scale = self._matrix(f"{name}.qkv")
        inputs = values, weight, self.constant(f"{name}.qkv.bias"), scale, weight_scale, "", zero
        heads = self._weights[f"{name}.mix.weight"].shape[1] // head_width
        attended = self.node("QAttention", *inputs, num_heads=heads, domain=_FUSED)
        mixed = self._linear(f"{name}.mix", attended)
        states = self.add_and_norm(f"{name}.mix_norm", mixed, states)
        inner = self._linear(f"{name}.up", states)
        inner = self.node("Gelu", inner, domain=_FUSED)
        outer = self._linear(f"{name}.down", inner)
        return self.add_and_norm(f"{name}.down_norm", outer, states)

    def head(self, name: str, states: str) -> None:
        weight = self.constant(f"{name}.weight", self._weights[f"{name}.weight"].T)
        logits = self.node("Add", self.node("MatMul", states, weight), self.constant(f"{name}.bias"))
        self.node("Softmax", logits, output="probabilities", axis=-1)

    def save(self, path: Path, source: onnx.ValueInfoProto, outputs: Sequence[str]) -> None:
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, path.stem, [source], results, self._initializers)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)


def _write_front(network: Network, path: Path) -> None:
    graph = Graph(network)
    tables = {"pieces": PIECE} | {f"features.{n}": column for n, column in enumerate(FEATURE_SIZES)}
    embedded = graph.node("Sum", *[graph.lookup(name, column) for name, column in tables.items()])
    length = graph.node("Shape", "rows", start=1, end=2)
    positions = graph.node(
        "Slice", graph.constant("positions.weight"), graph.constant("zero", np.array([0])), length
    )
    states = graph.add_and_norm("norm", embedded, graph.node("Unsqueeze", positions, "zero"))
    for number in range(network.size.front_layers):
        states = graph.layer(f"front.{number}", states, network.size.head_width)
    graph.node("Identity", states, output="states")
    graph.head("front_head", states)
    source = helper.make_tensor_value_info("rows", TensorProto.INT32, [1, "length", COLUMNS])
    graph.save(path, source, ["probabilities", "states"])


def _write_back(network: Network, path: Path) -> None:
    graph = Graph(network)
    states = "states"
    for number in range(network.size.back_layers):
        states = graph.layer(f"back.{number}", states, network.size.head_width)
    graph.head("back_head", states)
    source = helper.make_tensor_value_info("states", TensorProto.FLOAT, [1, "length", network.size.hidden])
    graph.save(path, source, ["probabilities"])


def export(network: Network, folder: Path, *, vocabulary_folder: Path, description: dict[str, Any]) -> None:
    """`description` holds at least the name, language, labels and threshold."""
    folder.mkdir(parents=True, exist_ok=True)
    _write_front(network, folder / "front.onnx")
    _write_back(network, folder / "back.onnx")
    if vocabulary_folder.resolve() != folder.resolve():
        for name in VOCABULARY:
            shutil.copyfile(vocabulary_folder / name, folder / name)
    manifest = {"format_version": FORMAT_VERSION, **description, "dimensions": vars(network.size)}
    _write_manifest(folder, manifest)


def complete(
    network: Network, folder: Path, additions: dict[str, Any], card: Callable[[dict[str, Any]], str]
) -> None:
    """Give an exported folder what a user's model has besides: floats, a version and a card."""
    graphs = hashlib.sha256((folder / "front.onnx").read_bytes() + (folder / "back.onnx").read_bytes())
    trained = {name: p.detach().numpy() for name, p in network.named_parameters() if p.requires_grad}
    manifest = json.loads((folder / "model.json").read_bytes())
    manifest |= {"version": graphs.hexdigest()[:12], "floats": write_floats(folder, trained), **additions}
    _write_manifest(folder, manifest)
    (folder / CARD).write_text(card(manifest), encoding="utf-8")


def _write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    (folder / "model.json").write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
