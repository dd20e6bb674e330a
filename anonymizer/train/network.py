"""The token classifier: a BERT encoder in two stages.

The front layers read every piece and decide most of them. The back layers read only the pieces that the
front is unsure of, with their neighbours, so that depth is paid for only where it helps.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from anonymizer.detect.ner.features import FEATURE_SIZES, PIECE

POSITIONS = 96


@dataclass(frozen=True)
class Dimensions:
    vocabulary: int
    hidden: int
    inner: int
    heads: int
    front_layers: int
    back_layers: int
    tags: int
    # What is left of a front layer's heads and inner units after pruning. None stands for all of them.
    front_heads: int | None = None
    front_inner: int | None = None

    @property
    def head_width(self) -> int:
        return self.hidden // self.heads


class Layer(nn.Module):
    def __init__(self, size: Dimensions, heads: int | None = None, inner: int | None = None) -> None:
        super().__init__()
        self.heads, inner = heads or size.heads, inner or size.inner
        self.qkv = nn.Linear(size.hidden, 3 * self.heads * size.head_width)
        self.mix = nn.Linear(self.heads * size.head_width, size.hidden)
        self.mix_norm = nn.LayerNorm(size.hidden, eps=1e-12)
        self.up = nn.Linear(size.hidden, inner)
        self.down = nn.Linear(inner, size.hidden)
        self.down_norm = nn.LayerNorm(size.hidden, eps=1e-12)

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        batch, length, _ = states.shape
        query, key, value = self.qkv(states).view(batch, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        # Written out, because torch's fused attention is several times slower to train on a CPU.
        scores = (query * query.shape[-1] ** -0.5) @ key.transpose(2, 3)
        attended = (scores + (~present[:, None, None, :]).to(scores.dtype) * -1e4).softmax(dim=-1) @ value
        states = self.mix_norm(states + self.mix(attended.transpose(1, 2).reshape(batch, length, -1)))
        result: Tensor = self.down_norm(states + self.down(functional.gelu(self.up(states))))
        return result


class Network(nn.Module):
    def __init__(self, size: Dimensions) -> None:
        super().__init__()
        self.size = size
        self.pieces = nn.Embedding(size.vocabulary, size.hidden).requires_grad_(False)
        self.positions = nn.Embedding(POSITIONS, size.hidden).requires_grad_(False)
        self.features = nn.ModuleList(
            nn.Embedding.from_pretrained(torch.zeros(rows, size.hidden), freeze=False)  # type: ignore[no-untyped-call]
            for rows in FEATURE_SIZES.values()
        )
        self.norm = nn.LayerNorm(size.hidden, eps=1e-12)
        self.front = nn.ModuleList(
            Layer(size, size.front_heads, size.front_inner) for _ in range(size.front_layers)
        )
        self.front_head = nn.Linear(size.hidden, size.tags)
        self.back = nn.ModuleList(Layer(size) for _ in range(size.back_layers))
        self.back_head = nn.Linear(size.hidden, size.tags)

    def read_front(self, rows: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """From rows (batch, length, COLUMNS), give the states and the tag logits of every piece."""
        states = self.pieces(rows[..., PIECE]) + self.positions.weight[: rows.shape[1]]
        for column, table in zip(FEATURE_SIZES, self.features, strict=True):
            states = states + table(rows[..., column])
        states = functional.dropout(self.norm(states), 0.1, self.training)
        for layer in self.front:
            states = layer(states, present)
        return states, self.front_head(states).float()

    def read_back(self, states: Tensor, present: Tensor) -> Tensor:
        for layer in self.back:
            states = layer(states, present)
        logits: Tensor = self.back_head(states).float()
        return logits
