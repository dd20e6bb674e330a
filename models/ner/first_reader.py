"""Teach the first reader to answer as a model's transformer does. It goes into that model's folder.

python -m models.ner.first_reader CORPORA WORK FOLDER --pieces 8000000
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from onnx import TensorProto, helper
from torch import Tensor, nn
from torch.nn import functional

from anonymizer.detect.ner.features import COLUMNS, FEATURE_SIZES, GAP, PIECE
from anonymizer.detect.ner.model import FIRST_READER, NerModel
from anonymizer.train.base import from_folder
from anonymizer.train.examples import Example
from anonymizer.train.export import Graph
from anonymizer.train.loop import Schedule, blur
from anonymizer.train.network import Network
from models.ner.mixture import Mixture
from models.ner.train import loss_printer

WIDTH = 64
DILATIONS = (1, 2, 4)
_BATCH, _LENGTH = 16, 256
# The labels correct the teacher by this share, so that the reader doubts what the teacher misses.
_LABEL_SHARE = 0.5


class Reader(nn.Module):
    def __init__(self, teacher: Network) -> None:
        """The tables start as the teacher's, along the axes in which its word pieces differ most."""
        super().__init__()
        pieces = teacher.pieces.weight.detach()
        tables = [pieces - pieces.mean(0), *(table.weight.detach() for table in teacher.features)]  # type: ignore[operator]
        axes = torch.linalg.eigh(sum(table.T @ table / len(table) for table in tables))[1][:, -WIDTH:]
        scale = 0.4 / (tables[0] @ axes).std()
        self.tables = nn.ModuleList(
            nn.Embedding.from_pretrained(table @ axes * scale, freeze=False)  # type: ignore[no-untyped-call]
            for table in tables
        )
        self.layers = nn.ModuleList(nn.Conv1d(WIDTH, WIDTH, 3, padding=n, dilation=n) for n in DILATIONS)
        self.head = nn.Linear(WIDTH, teacher.size.tags)

    def forward(self, rows: Tensor) -> Tensor:
        columns = zip((PIECE, *FEATURE_SIZES), self.tables, strict=True)
        states = torch.stack([table(rows[..., column]) for column, table in columns]).sum(0).transpose(1, 2)
        for layer in self.layers:
            states = states + functional.relu(layer(states))
        logits: Tensor = self.head(states.transpose(1, 2))
        return logits


def lessons(examples: Sequence[Example], teacher: NerModel) -> tuple[Tensor, Tensor]:
    """Rows and the chances wanted for them, window after window. A row of zeros parts two windows."""
    rows, wanted = [], []
    for example in examples:
        window, allowed = example.rows[1:-1], example.allowed[1:-1]
        chances = teacher.read(window)
        right = (chances + 1e-9) * ((allowed[:, None] >> np.arange(chances.shape[1])) & 1)
        chances += _LABEL_SHARE * (right / np.maximum(right.sum(axis=1, keepdims=True), 1e-12) - chances)
        rows.append(np.pad(window, ((0, 1), (0, 0))))
        wanted.append(np.pad(chances * (window[:, [GAP]] > 0), ((0, 1), (0, 0))).astype(np.float16))
    return torch.from_numpy(np.concatenate(rows)), torch.from_numpy(np.concatenate(wanted))


def teach(reader: Reader, rows: Tensor, wanted: Tensor, epochs: float) -> None:
    schedule, show = Schedule(learning_rate=4e-3), loss_printer()
    optimizer = torch.optim.AdamW(reader.parameters(), weight_decay=0.02, fused=True)
    steps = round(epochs * len(rows) / (_BATCH * _LENGTH))
    for step in range(steps):
        chosen = torch.randint(len(rows) - _LENGTH, (_BATCH, 1)) + torch.arange(_LENGTH)
        batch = rows[chosen].long()
        blur(batch)
        loss = -(reader(batch).log_softmax(-1) * wanted[chosen].float()).sum(-1).mean()
        loss.backward()
        optimizer.param_groups[0]["lr"] = schedule.learning_rate * schedule.factor((step + 0.5) / steps)
        optimizer.step()
        optimizer.zero_grad()
        show(step + 1, steps, loss.item())


def add_to_folder(reader: Reader, folder: Path) -> None:
    graph = Graph(reader)
    looked_up = [graph.lookup(f"tables.{n}", column) for n, column in enumerate((PIECE, *FEATURE_SIZES))]
    states = graph.node("Transpose", graph.node("Sum", *looked_up), perm=[0, 2, 1])
    for number, dilation in enumerate(DILATIONS):
        parameters = (graph.constant(f"layers.{number}.{kind}") for kind in ("weight", "bias"))
        mixed = graph.node("Conv", states, *parameters, dilations=[dilation], pads=[dilation, dilation])
        states = graph.node("Add", states, graph.node("Relu", mixed))
    graph.head("head", graph.node("Transpose", states, perm=[0, 2, 1]))
    source = helper.make_tensor_value_info("rows", TensorProto.INT32, [1, "length", COLUMNS])
    graph.save(folder / FIRST_READER, source, ["probabilities"])
    description = json.loads((folder / "model.json").read_bytes()) | {"first_reader": True}
    (folder / "model.json").write_text(json.dumps(description, indent=2) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpora", "work", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--pieces", type=int, required=True)
    parser.add_argument("--epochs", type=float, default=3)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    examples = Mixture(arguments.corpora, arguments.work / "words.txt", seed=0).draw(arguments.pieces)
    reader = Reader(from_folder(arguments.folder))
    teach(reader, *lessons(examples, NerModel(arguments.folder)), arguments.epochs)
    add_to_folder(reader, arguments.folder)


if __name__ == "__main__":
    main()
