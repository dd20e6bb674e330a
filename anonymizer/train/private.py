"""DP-SGD (Abadi et al. 2016) with one whole document as the unit. Opacus clips, adds noise and accounts.

The sampling rate, the number of steps and the noise are fixed before the data is seen, and gradients are summed,
not averaged. So not even the number of documents reaches the weights except through the noise.
"""

import math
import random
import secrets
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from anonymizer.core.extras import require
from anonymizer.train.examples import Example
from anonymizer.train.loop import BACK_SHARES, OnStep, Schedule, add_gradient, make_optimizer, run_steps
from anonymizer.train.network import Network

SAMPLE_RATE = 1 / 8
CLIP_NORM = 1.0
# Clipping gives a long document no more weight than a short one, so reading all of it would only cost time.
_MOST_WINDOWS = 3
# Where the 624 words of a CPU generator's Mersenne Twister lie in its state, eight bytes each.
_TWISTER = slice(24, 24 + 624 * 8)

Reader = Callable[[random.Random], Sequence[Example]]
"""Gives the windows of one document."""


@dataclass(frozen=True)
class Guarantee:
    epsilon: float
    delta: float
    noise_multiplier: float
    steps: int
    sample_rate: float = SAMPLE_RATE
    clip_norm: float = CLIP_NORM
    unit: str = "one document"
    accountant: str = "Rényi DP, by Opacus"


def plan(epsilon: float, delta: float, epochs: int) -> Guarantee:
    """The least noise that keeps the loss of privacy at or below epsilon."""
    steps = round(epochs / SAMPLE_RATE)
    with warnings.catch_warnings():
        # The search passes through values at which the accountant warns that its bound is loose.
        warnings.simplefilter("ignore")
        noise = require("opacus.accountants.utils", "train").get_noise_multiplier(
            target_epsilon=epsilon, target_delta=delta, sample_rate=SAMPLE_RATE, steps=steps, accountant="rdp"
        )
    return Guarantee(epsilon, delta, math.ceil(noise * 1000) / 1000, steps)


def unpredictable_generator() -> torch.Generator:
    """A seed sets only 32 bits of torch's generator, few enough to try them all. This fills its whole state."""
    generator = torch.Generator().manual_seed(secrets.randbits(32))
    state = generator.get_state()
    words = state[_TWISTER].view(torch.int64)
    if words[0] != generator.initial_seed():
        raise RuntimeError("this release of torch lays out its generator in another way")
    words.copy_(torch.tensor([secrets.randbits(32) for _ in words]))
    return generator.set_state(state)


def fit_privately(
    network: Network,
    documents: Sequence[Reader],
    guarantee: Guarantee,
    schedule: Schedule,
    checkpoint: Path,
    on_step: OnStep,
) -> None:
    """Steps that an interruption lost are taken anew. Nothing of them was kept, so they cost no privacy."""
    optimizer = require("opacus.optimizers", "train").DPOptimizer(
        make_optimizer(network, schedule),
        noise_multiplier=guarantee.noise_multiplier,
        max_grad_norm=guarantee.clip_norm,
        expected_batch_size=None,
        loss_reduction="sum",
        secure_mode=True,
    )
    chance = secrets.SystemRandom()

    def hand_over(*, last: bool) -> None:
        """Pass the present gradient to Opacus as that of one sample. After the last, it adds noise and steps."""
        for parameter in optimizer.params:
            gradient = torch.zeros_like(parameter) if parameter.grad is None else parameter.grad
            parameter.grad_sample = gradient[None]
        optimizer.signal_skip_step(not last)
        optimizer.step()
        optimizer.zero_grad(set_to_none=True)

    def take_step(_: int) -> float:
        for read in documents:
            if chance.random() < guarantee.sample_rate and (windows := read(chance)):
                batch = chance.sample(windows, min(len(windows), _MOST_WINDOWS))
                # For dropout, so that no document's draws depend on those before it.
                torch.manual_seed(secrets.randbits(32))
                add_gradient(network, batch, chance.choice(BACK_SHARES), 1.0)
                hand_over(last=False)
        # A closing sample of zeros changes no sum, and makes a step that drew no document like any other.
        optimizer.generator = unpredictable_generator()
        hand_over(last=True)
        return math.nan  # The loss is not protected by the noise.

    run_steps(
        network,
        optimizer,
        schedule,
        steps=guarantee.steps,
        take_step=take_step,
        checkpoint=checkpoint,
        on_step=on_step,
    )
