"""Teaches pruned front layers to answer as the whole ones did, and to hand the back layers the same states."""

from collections.abc import Sequence

from torch import Tensor

from anonymizer.detect.ner.features import GAP
from anonymizer.detect.ner.model import DOUBT
from anonymizer.train.examples import Example
from anonymizer.train.loop import at_positions, blur, fastest_precision, most_doubtful, stack
from anonymizer.train.network import Network

# Softened chances also show how near a word came to being found, which is what carries over to unseen text.
_TEMPERATURE = 2.0
_STATE_WEIGHT = 0.5
# The back layers cost more than all the rest, and the states' own loss covers what they skip.
_BACK_SHARE = 0.2


def keep_back_layers(student: Network) -> None:
    student.back.requires_grad_(False)
    student.back_head.requires_grad_(False)


def _divergence(student: Tensor, teacher: Tensor, counted: Tensor) -> Tensor:
    ours, theirs = (student / _TEMPERATURE).log_softmax(-1), (teacher / _TEMPERATURE).log_softmax(-1)
    return ((theirs.exp() * (theirs - ours)).sum(-1) * counted).sum() * _TEMPERATURE**2


class Teacher:
    def __init__(self, network: Network) -> None:
        self._network = network.eval().requires_grad_(False)

    def teach(self, student: Network, batch: Sequence[Example], _back_share: float, divisor: float) -> float:
        """Add the gradient of the student's distance from the teacher. The examples' labels are not used."""
        rows, _, present = stack(batch)
        blur(rows)
        # Both must read the same, so the student goes without dropout.
        student.eval()
        with fastest_precision():
            loss = self._distance(student, rows, present) / divisor
        loss.backward()  # type: ignore[no-untyped-call]
        return loss.item()

    def _distance(self, student: Network, rows: Tensor, present: Tensor) -> Tensor:
        words = rows[..., GAP] > 0
        states, logits = student.read_front(rows, present)
        wanted_states, wanted_logits = self._network.read_front(rows, present)
        distance = _divergence(logits, wanted_logits, words)
        distance += _STATE_WEIGHT * ((states - wanted_states).square().mean(-1) * present).sum()
        passed_on = ((logits.softmax(-1).amax(-1) < 1 - DOUBT) & words).any(1)
        if not passed_on.any():
            return distance
        chosen = most_doubtful(logits, rows, present, _BACK_SHARE)[passed_on]
        read = present[passed_on].gather(1, chosen)
        answer, wanted = (
            network.read_back(at_positions(front[passed_on], chosen), read)
            for network, front in ((student, states), (self._network, wanted_states))
        )
        return distance + _divergence(answer, wanted, words[passed_on].gather(1, chosen))
