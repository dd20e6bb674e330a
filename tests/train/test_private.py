import json
import re
from dataclasses import replace

import numpy as np
import pytest

from anonymizer.train.examples import Example

PRIVATE = "--epsilon", 8, "--label", "PERSON", "--label", "BED", "--label", "DATE", "--holdout", 0.3


@pytest.fixture
def released(torch, encoder, tmp_path, monkeypatch):
    """Runs DP-SGD, and gives the gradient that each step hands to the optimizer."""
    from anonymizer.train import private
    from anonymizer.train.base import from_bert
    from anonymizer.train.loop import Schedule

    def run(documents, **changes):
        network, gradients = from_bert(encoder, 3, 1, 1), []
        trained = [p for p in network.parameters() if p.requires_grad]
        optimizer = torch.optim.SGD([{"params": trained, "peak": 0.0}])
        optimizer.register_step_pre_hook(
            lambda *_: gradients.append(torch.cat([p.grad.flatten() for p in trained]))
        )
        monkeypatch.setattr(private, "make_optimizer", lambda *_: optimizer)
        guarantee = replace(private.Guarantee(8, 1e-5, 0.0, 1, 1.0), **changes)
        (tmp_path / "weights.pt").unlink(missing_ok=True)
        torch.manual_seed(0)
        private.fit_privately(
            network, documents, guarantee, Schedule(), tmp_path / "weights.pt", lambda *_: None
        )
        return gradients

    return run


def long_document(_generator):
    from anonymizer.detect.ner.features import COLUMNS

    return [Example(np.ones((40, COLUMNS), np.int32), np.full(40, 2))] * 9


def test_a_whole_document_is_clipped_as_one(released):
    assert float(released([long_document])[0].norm()) == pytest.approx(1, abs=1e-3)
    assert 2 < float(released([long_document] * 3)[0].norm()) <= 3.001


def test_noise_has_the_stated_size_and_never_repeats(released):
    first, second = released([], noise_multiplier=1.5, steps=2)
    (again,) = released([], noise_multiplier=1.5)
    assert float(first.std()) == pytest.approx(1.5, rel=0.03)
    for other in (second, again):
        assert abs(np.corrcoef(first, other)[0, 1]) < 0.03


def test_documents_are_sampled_independently_and_afresh(released):
    def drawn():
        numbers = []
        released([lambda _, n=n: numbers.append(n) for n in range(8000)], sample_rate=0.125)
        return set(numbers)

    first, second = drawn(), drawn()
    assert 800 < len(first) < 1200
    assert 50 < len(first & second) < 200


def test_the_noise_generator_is_not_determined_by_its_seed(torch):
    from anonymizer.train.private import unpredictable_generator

    generator = unpredictable_generator()
    seeded = torch.Generator().manual_seed(generator.initial_seed())
    assert not torch.equal(torch.rand(4, generator=generator), torch.rand(4, generator=seeded))


def test_only_the_weights_depend_on_the_data(train, records, write_gold, tmp_path):
    from opacus.accountants import PRVAccountant

    folders = []
    for part in (records, records[5:]):
        assert train(write_gold(part), *PRIVATE, "--overwrite").status == 0
        paths = [p for p in (tmp_path / "model").iterdir() if p.suffix not in (".onnx", ".safetensors")]
        files = {p.name: p.read_bytes() for p in paths}
        manifest = json.loads(files["model.json"])
        digests = f"{manifest['version']}|{manifest['floats']['sha256']}".encode()
        folders.append({name: re.sub(digests, b"", data) for name, data in files.items()})
    assert folders[0] == folders[1]
    assert b"**epsilon 8, delta 1e-05**.\nThe unit protected is **one document**" in files["README.md"]
    # Another accountant than the one that set the noise.
    accountant, privacy = PRVAccountant(), manifest["privacy"]
    accountant.history = [(privacy["noise_multiplier"], privacy["sample_rate"], privacy["steps"])]
    assert 6 < accountant.get_epsilon(1e-5, eps_error=0.1) <= 8


def test_training_pays_into_the_ledger_and_an_overspend_reads_nothing(train, gold, tmp_path):
    assert "add --epsilon" in train(gold, "--ledger", "ledger.json", "--budget", 10).stderr
    assert "spent epsilon 8 of 10" in train(gold, *PRIVATE, "--ledger", "ledger.json", "--budget", 10).stderr
    (entry,) = json.loads((tmp_path / "ledger.json").read_text())["releases"]
    assert (entry["epsilon"], entry["delta"], entry["unit"]) == (8, 1e-5, "one document")
    refused = train("missing.jsonl", *PRIVATE, "--ledger", "ledger.json", "--overwrite")
    assert refused.status == 2 and "has epsilon 2 left" in refused.stderr
