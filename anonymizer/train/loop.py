"""The training loop, shared by the bundled model's recipe and by users' own models."""

import os
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from anonymizer.core.errors import AnonymizerError
from anonymizer.detect.ner.features import CLUSTER, COLUMNS, GAP, PIECE, TERMS
from anonymizer.detect.ner.model import NEIGHBOURS
from anonymizer.train.examples import Example
from anonymizer.train.network import Network

CHECKPOINT_SECONDS = 30
# Shares of a window that the back layers read in training. In use the share varies, so it does here.
BACK_SHARES = (0.2, 0.3, 0.4, 0.7)
_LEXICON_DROPOUT, _TERMS_DROPOUT, _PIECE_DROPOUT = 0.08, 0.2, 0.04

OnStep = Callable[[int, int, float], None]
"""Receives the steps done, the steps in all, and the loss per piece."""
Learn = Callable[[Network, Sequence[Example], float, float], float]
"""Does what `add_gradient` does, for a loss of its own."""


@dataclass(frozen=True)
class Schedule:
    learning_rate: float = 2e-4
    batch_pieces: int = 1536
    warm_up: float = 0.04
    decay: float = 0.7  # The last share of the steps, over which the rate falls to zero.
    seed: int = 0

    def factor(self, done: float) -> float:
        return min(1.0, done / self.warm_up, (1 - done) / self.decay)


def make_batches(examples: Sequence[Example], schedule: Schedule) -> list[list[Example]]:
    """Group windows of like length, so that little is spent on padding."""
    generator = random.Random(schedule.seed)
    batches: list[list[Example]] = [[]]
    for example in sorted(examples, key=lambda item: (len(item.rows), generator.random())):
        if (len(batches[-1]) + 1) * len(example.rows) > schedule.batch_pieces:
            batches.append([])
        batches[-1].append(example)
    generator.shuffle(batches)
    return batches


def stack(batch: Sequence[Example]) -> tuple[Tensor, Tensor, Tensor]:
    """Give rows, allowed tags, and which positions are not padding."""
    lengths = np.array([len(example.rows) for example in batch])
    present = np.arange(lengths.max()) < lengths[:, None]
    rows, allowed = np.zeros((*present.shape, COLUMNS), np.int64), np.zeros(present.shape, np.int64)
    rows[present] = np.concatenate([example.rows for example in batch])
    allowed[present] = np.concatenate([example.allowed for example in batch])
    return torch.from_numpy(rows), torch.from_numpy(allowed), torch.from_numpy(present)


def _word_losses(logits: Tensor, allowed: Tensor) -> Tensor:
    barred = (allowed[..., None] >> torch.arange(logits.shape[-1])) & 1 == 0
    return (logits.logsumexp(-1) - logits.masked_fill(barred, -1e4).logsumexp(-1)) * (allowed > 0)


@torch.no_grad()
def most_doubtful(front_logits: Tensor, rows: Tensor, present: Tensor, share: float) -> Tensor:
    """The positions, as many in each window, that the back layers are to read."""
    doubt = (1 - front_logits.softmax(-1).amax(-1)) * (rows[..., GAP] > 0)
    doubt = functional.max_pool1d(doubt[:, None], 2 * NEIGHBOURS + 1, 1, NEIGHBOURS)[:, 0] + doubt * 0.01
    doubt[:, 0] = 2
    doubt[torch.arange(len(doubt)), present.sum(1) - 1] = 2
    count = min(rows.shape[1], max(12, round(rows.shape[1] * share)))
    return doubt.masked_fill(~present, -1).topk(count).indices.sort().values


def at_positions(values: Tensor, positions: Tensor) -> Tensor:
    return values.gather(1, positions[..., None].expand(-1, -1, values.shape[-1]))


def window_losses(
    network: Network, rows: Tensor, allowed: Tensor, present: Tensor, back_share: float
) -> Tensor:
    """The summed loss of each window, over both stages."""
    states, front_logits = network.read_front(rows, present)
    chosen = most_doubtful(front_logits, rows, present, back_share)
    back_logits = network.read_back(at_positions(states, chosen), present.gather(1, chosen))
    return _word_losses(front_logits, allowed).sum(1) + _word_losses(
        back_logits, allowed.gather(1, chosen)
    ).sum(1)


def make_optimizer(network: Network, schedule: Schedule) -> torch.optim.AdamW:
    pretrained: list[Tensor] = []
    fresh: list[Tensor] = []
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            (fresh if name.startswith("features") or "_head" in name else pretrained).append(parameter)
    rate = schedule.learning_rate
    groups = [{"params": pretrained, "peak": rate}, {"params": fresh, "peak": 2 * rate}]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)


def blur(rows: Tensor) -> None:
    """Now and then a word looks unknown, so that context alone must serve, as it must for a rare name."""
    rows[..., CLUSTER:] *= torch.rand(*rows.shape[:-1], 1) > _LEXICON_DROPOUT
    rows[..., TERMS] *= torch.rand(rows.shape[:-1]) > _TERMS_DROPOUT
    rows[..., PIECE] *= torch.rand(rows.shape[:-1]) > _PIECE_DROPOUT


def fastest_precision() -> torch.autocast:
    """Half precision is about three times as fast on AMD processors that have it, and on Intel's with AMX.

    Elsewhere it is slower, even on an Intel processor that has the instruction.
    """
    # Older releases of torch cannot tell.
    cpu = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    is_fast = cpu.get("amx_bf16") or (cpu.get("avx512_bf16") and "Intel" not in cpu.get("cpu_name", ""))
    return torch.autocast("cpu", torch.bfloat16, enabled=bool(is_fast))


def add_gradient(network: Network, batch: Sequence[Example], back_share: float, divisor: float) -> float:
    """Add the gradient of the batch's loss, divided by `divisor`, to the parameters. Gives that loss."""
    rows, allowed, present = stack(batch)
    blur(rows)
    with fastest_precision():
        losses = window_losses(network, rows, allowed, present, back_share)
    loss = losses.sum() / divisor
    if not loss.isfinite():
        raise AnonymizerError("training has diverged; lower the learning rate and start again")
    loss.backward()  # type: ignore[no-untyped-call]
    return loss.item()


def _restore(checkpoint: Path, network: Network, optimizer: torch.optim.Optimizer) -> int:
    """Gives the number of steps done."""
    if not checkpoint.exists():
        return 0
    try:
        saved = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        return int(saved["done"])
    except Exception:  # torch raises errors of zip, pickle and its own.
        raise AnonymizerError("the checkpoint is damaged; delete it, or add --restart") from None


def _save(checkpoint: Path, network: Network, optimizer: torch.optim.Optimizer, done: int) -> None:
    partial = checkpoint.with_suffix(".partial")
    with open(partial, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        torch.save({"network": network.state_dict(), "optimizer": optimizer.state_dict(), "done": done}, file)
    partial.replace(checkpoint)


def run_steps(
    network: Network,
    optimizer: torch.optim.Optimizer,
    schedule: Schedule,
    *,
    steps: int,
    take_step: Callable[[int], float],
    checkpoint: Path,
    on_step: OnStep,
) -> None:
    """Set the learning rate and call `take_step` for each step that the checkpoint, if any, does not hold."""
    done = _restore(checkpoint, network, optimizer)
    saved_at = time.monotonic()
    network.train()
    for step in range(done, steps):
        for group in optimizer.param_groups:
            group["lr"] = group["peak"] * schedule.factor((step + 0.5) / steps)
        loss = take_step(step)
        if time.monotonic() - saved_at > CHECKPOINT_SECONDS or step + 1 == steps:
            _save(checkpoint, network, optimizer, step + 1)
            saved_at = time.monotonic()
        on_step(step + 1, steps, loss)
    network.eval()


def fit(
    network: Network,
    examples: Sequence[Example],
    schedule: Schedule,
    checkpoint: Path,
    on_step: OnStep,
    *,
    learn: Learn = add_gradient,
) -> None:
    """Make one pass over the examples, resuming from the checkpoint if there is one."""
    batches = make_batches(examples, schedule)
    optimizer = make_optimizer(network, schedule)

    def take_step(step: int) -> float:
        torch.manual_seed(schedule.seed * 1_000_003 + step)
        loss = learn(network, batches[step], BACK_SHARES[step % len(BACK_SHARES)], schedule.batch_pieces)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        return loss

    run_steps(
        network,
        optimizer,
        schedule,
        steps=len(batches),
        take_step=take_step,
        checkpoint=checkpoint,
        on_step=on_step,
    )
