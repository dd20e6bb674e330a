"""Narrow the front layers, which read every word and so take most of a run's time.

The heads and inner units that matter least go, and the weights of the rest are refitted to stand in for them
(Optimal Brain Surgeon, Hassibi and Stork 1993, on whole units). `models.ner.distil` mends what is still lost.

python -m models.ner.prune CORPORA WORK FOLDER OUTPUT --heads 6 --inner 512
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn

from anonymizer.train.base import from_folder
from anonymizer.train.examples import Example
from anonymizer.train.loop import Schedule, make_batches, stack, window_losses
from anonymizer.train.network import Layer, Network
from models.ner.mixture import Mixture
from models.ner.train import save

SAMPLE_PIECES = 120_000
# Added to the inputs' covariance, as a share of its mean variance, so that refitting stays tame.
_DAMPING = 0.003


class Traffic:
    """What enters a linear layer, and in which directions a change of its output would move the loss."""

    def __init__(self, layer: nn.Linear) -> None:
        self.layer = layer
        self._weight = 0.0
        self._sum = torch.zeros(layer.in_features)
        self._products = torch.zeros(layer.in_features, layer.in_features)
        self.sensitivity = torch.zeros(layer.out_features, layer.out_features)
        self.hook = layer.register_forward_hook(self._watch)

    def _watch(self, _: nn.Module, inputs: tuple[Tensor], output: Tensor) -> None:
        output.register_hook(lambda gradient: self._add(inputs[0].detach(), gradient))  # type: ignore[no-untyped-call]

    def _add(self, inputs: Tensor, gradient: Tensor) -> None:
        inputs, gradient = inputs.flatten(0, 1), gradient.flatten(0, 1)
        # Most pieces are plainly no identifier. Those that move the loss count for more, and padding for nothing.
        lengths = gradient.norm(dim=1, keepdim=True)
        weights = lengths.sqrt()
        self._weight += float(weights.sum())
        self._sum += (weights * inputs).sum(0)
        self._products += (weights * inputs).T @ inputs
        self.sensitivity += (gradient / lengths.clamp_min(1e-9)).T @ gradient

    @property
    def mean(self) -> Tensor:
        return self._sum / self._weight

    @property
    def covariance(self) -> Tensor:
        return self._products / self._weight - torch.outer(self.mean, self.mean)


def thinned(traffic: Traffic, group: int, keep: int) -> tuple[Tensor, Tensor, Tensor]:
    """Drop inputs, `group` neighbours at a time, until `keep` groups are left.

    Gives the inputs that are left, their new weights and the new bias.
    """
    covariance, original = traffic.covariance.double(), traffic.layer.weight.detach().double()
    damping = _DAMPING * covariance.diagonal().mean() * torch.eye(len(covariance))
    inverse, weight = torch.linalg.inv(covariance + damping), original.clone()
    # With the sensitivity folded in, a plain sum of squares is the cost in loss.
    values, axes = torch.linalg.eigh(traffic.sensitivity.double())
    felt = (axes * values.clamp_min(0).sqrt()).T @ weight
    left = torch.arange(len(covariance)).view(-1, group)
    while len(left) > keep:
        blocks = torch.linalg.inv(inverse[left[:, :, None], left[:, None, :]])
        parts = felt.T[left]
        cheapest = int((blocks * (parts @ parts.transpose(1, 2))).sum((1, 2)).argmin())
        dropped = left[cheapest]
        stand_in = blocks[cheapest] @ inverse[dropped]
        for matrix in (weight, felt, inverse):
            matrix.addmm_(matrix[:, dropped], stand_in, alpha=-1)
        left = left[torch.arange(len(left)) != cheapest]
    bias = traffic.layer.bias.detach() + (original - weight) @ traffic.mean.double()
    return left.flatten(), weight[:, left.flatten()].float(), bias.float()


def pruned(network: Network, sample: Sequence[Example], heads: int, inner: int) -> Network:
    watched = {
        name: (Traffic(layer.mix), Traffic(layer.down))
        for name, layer in network.front.named_modules(prefix="front")
        if isinstance(layer, Layer)
    }
    network.eval()
    for batch in make_batches(sample, Schedule()):
        window_losses(network, *stack(batch), back_share=0.2).sum().backward()  # type: ignore[no-untyped-call]
    state = network.state_dict()
    for name, (mix, down) in watched.items():
        mix.hook.remove()
        down.hook.remove()
        attended, state[f"{name}.mix.weight"], state[f"{name}.mix.bias"] = thinned(
            mix, network.size.head_width, heads
        )
        units, state[f"{name}.down.weight"], state[f"{name}.down.bias"] = thinned(down, 1, inner)
        query_key_value = torch.cat([attended + part * mix.layer.in_features for part in range(3)])
        for kind in ("weight", "bias"):
            state[f"{name}.qkv.{kind}"] = state[f"{name}.qkv.{kind}"][query_key_value]
            state[f"{name}.up.{kind}"] = state[f"{name}.up.{kind}"][units]
    narrow = Network(replace(network.size, front_heads=heads, front_inner=inner))
    narrow.load_state_dict(state)
    return narrow


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpora", "work", "folder", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--heads", type=int, required=True)
    parser.add_argument("--inner", type=int, required=True)
    arguments = parser.parse_args()
    sample = Mixture(arguments.corpora, arguments.work / "words.txt", seed=0).draw(SAMPLE_PIECES)
    save(pruned(from_folder(arguments.folder), sample, arguments.heads, arguments.inner), arguments.output)


if __name__ == "__main__":
    main()
