import json
import shutil

import numpy as np
import pytest

from anonymizer.detect.ner.features import Featurizer
from anonymizer.detect.ner.model import open_session

LABELS = ["PERSON"]
TEXTS = [
    f"{name} moved to bed {n} on the {n}th, and rang home." for n, name in enumerate(["Ada", "Bo Lind"] * 8)
]


@pytest.fixture
def wide(train, gold, tmp_path):
    assert train(gold).status == 0
    return tmp_path / "model"


@pytest.fixture
def sample(wide):
    from anonymizer.train.examples import LabelledText, Span, examples

    documents = [LabelledText(text, [Span(0, text.index(" moved"), "PERSON")]) for text in TEXTS]
    return [window for document in documents for window in examples(document, LABELS, Featurizer(wide))]


def front_states(network, sample):
    from anonymizer.train.loop import stack

    rows, _, present = stack(sample)
    return network.eval().read_front(rows, present)[0][present].detach()


def test_pruning_drops_the_units_that_others_can_stand_in_for(torch, wide, sample):
    from anonymizer.train.base import from_folder
    from models.ner.prune import pruned

    network = from_folder(wide)
    layer = network.front[0]
    with torch.no_grad():
        # The second head and the first half of the inner units become copies, which still count in the output.
        for parameter in layer.qkv.parameters():
            by_head = parameter.view(3, 2, 16, -1)
            by_head[:, 1] = by_head[:, 0]
        for parameter in layer.up.parameters():
            parameter[:32] = parameter[32:]
    wanted = front_states(network, sample)
    errors = [
        (front_states(pruned(network, sample, heads=1, inner=inner), sample) - wanted).abs().mean()
        for inner in (32, 4)
    ]
    assert errors[0] < 0.01 < errors[1]


def test_a_pruned_network_learns_from_the_whole_one_and_exports(torch, wide, sample, tmp_path):
    from anonymizer.train.base import from_folder
    from anonymizer.train.export import export
    from anonymizer.train.loop import Schedule, fit, stack
    from models.ner.distil import Teacher, keep_back_layers
    from models.ner.prune import pruned

    whole, student = from_folder(wide), pruned(from_folder(wide), sample, heads=1, inner=2)

    def error():
        return (front_states(student, sample) - front_states(whole, sample)).square().mean()

    before = error()
    keep_back_layers(student)
    schedule = Schedule(learning_rate=0.003, batch_pieces=300)
    fit(student, sample * 60, schedule, tmp_path / "steps.pt", lambda *_: None, learn=Teacher(whole).teach)
    assert error() < before
    assert torch.equal(student.back[0].up.weight, whole.back[0].up.weight)

    export(student, tmp_path / "narrow", vocabulary_folder=wide, description={})
    rows = stack(sample[:1])[0].int().numpy()
    _, states = open_session(tmp_path / "narrow" / "front.onnx").run(None, {"rows": rows})
    for network in student, from_folder(tmp_path / "narrow"):
        assert np.abs(front_states(network, sample[:1]).numpy() - states[0]).max() < 0.1


def test_a_folder_that_does_not_state_its_front_widths_is_a_base(cli, wide, gold, tmp_path):
    folder = shutil.copytree(wide, tmp_path / "earlier")
    description = json.loads((folder / "model.json").read_text())
    del description["dimensions"]["front_heads"], description["dimensions"]["front_inner"]
    (folder / "model.json").write_text(json.dumps(description))
    assert cli("train", gold, "-o", "later", "--base", folder, "--epochs", 1).status == 0
