import json
import random
import re
import shutil
import stat
import subprocess
import sys

import numpy as np
import pytest

from anonymizer.detect.ner.features import Featurizer
from anonymizer.detect.ner.lexicon import BUNDLED_MODEL
from anonymizer.detect.ner.model import open_session

FILES = set("README.md back.onnx floats.safetensors front.onnx lexicon.npz model.json tokenizer.json".split())
WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from anonymizer.cli.app import main; main()"


@pytest.fixture
def interrupted(train, monkeypatch):
    def run(*arguments):
        def stop(_self, done, _total, _loss):
            if done == 2:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch:
            patch.setattr("anonymizer.train.loop.CHECKPOINT_SECONDS", 0)
            patch.setattr("anonymizer.train.progress.Progress.__call__", stop)
            result = train(*arguments)
        assert (result.status, "repeat the command to resume" in result.stderr) == (2, True)

    return run


def test_the_bundled_model_learns_a_new_label(torch, cli, gold, records, tmp_path):
    result = cli("train", gold, "-o", "model", "--epochs", 10)
    assert result.status == 0
    assert re.search(r"before +[\d.]+ \[.*\nafter +1.000 \[", result.stdout)
    assert {path.name for path in tmp_path.iterdir()} == {gold, "model"}
    folder = tmp_path / "model"
    assert {path.name for path in folder.iterdir()} == FILES
    for name in ("tokenizer.json", "lexicon.npz"):
        assert (folder / name).read_bytes() == (BUNDLED_MODEL / name).read_bytes()
    said = (
        result.stdout + result.stderr + "".join((folder / n).read_text() for n in ("README.md", "model.json"))
    )
    assert not any(r["text"][s["start"] : s["end"]] in said for r in records for s in r["spans"])
    used = subprocess.run(
        [sys.executable, "-c", WITHOUT_TORCH, "run", "--model", folder],
        cwd=BUNDLED_MODEL.parents[2],
        input="Move Alice Johnson to M3/east today.",
        capture_output=True,
        text=True,
    )
    assert used.stdout == "Move [PERSON_1] to [BED_1] today."


def test_the_bundled_graphs_come_back_as_the_same_network(torch):
    from anonymizer.train.base import add_labels, from_folder

    featurizer = Featurizer(BUNDLED_MODEL)
    rows = featurizer.framed(featurizer.encode("Alice Johnson moved to Boston on 3 May 2021.").rows)[None]
    session = open_session(BUNDLED_MODEL / "front.onnx")
    front, states = session.run(None, {"rows": rows[..., : session.get_inputs()[0].shape[-1]]})
    (back,) = open_session(BUNDLED_MODEL / "back.onnx").run(None, {"states": states})
    network, present = from_folder(BUNDLED_MODEL).eval(), torch.ones(rows.shape[:2], dtype=torch.bool)
    add_labels(network, json.loads((BUNDLED_MODEL / "model.json").read_text())["labels"], ["BED"])
    with torch.no_grad():
        states, logits = network.read_front(torch.tensor(rows).long(), present)
        for ours, theirs in ((logits, front), (network.read_back(states, present), back)):
            assert np.abs(ours[..., :-2].softmax(-1).numpy() - theirs).max() < 0.1


def test_the_model_never_reads_a_labelled_value(train, gold, records, monkeypatch):
    from anonymizer.train import lessons

    texts, real = [], lessons.examples
    monkeypatch.setattr(lessons, "examples", lambda text, *rest: texts.append(text.text) or real(text, *rest))
    names = [r["text"][s["start"] : s["end"]] for r in records for s in r["spans"] if s["label"] == "PERSON"]
    assert train(gold).status == 0
    assert len(texts) == 21
    assert not any(name in text for name in names for text in texts)
    assert train(gold, "--real", "all", "--overwrite").status == 0
    assert sum(name in text for name in names for text in texts) == 21


def test_a_resumed_run_ends_with_the_same_weights(train, interrupted, gold, tmp_path, monkeypatch):
    monkeypatch.setattr("secrets.token_bytes", bytes)
    assert train(gold).status == 0
    unbroken = (tmp_path / "model" / "front.onnx").read_bytes()
    shutil.rmtree(tmp_path / "model")
    interrupted(gold)
    checkpoint = tmp_path / "model.checkpoint"
    assert not (tmp_path / "model").exists()
    if sys.platform != "win32":
        for path in (checkpoint, checkpoint / "run.json", checkpoint / "weights.pt"):
            assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
    result = train(gold)
    assert "resuming from the checkpoint\nstep 3 of" in result.stderr
    assert (tmp_path / "model" / "front.onnx").read_bytes() == unbroken
    assert not checkpoint.exists()


def test_a_checkpoint_of_another_run_is_refused(train, interrupted, gold, records, write_gold, tmp_path):
    interrupted(gold)
    records[0]["spans"].pop()
    for result in (train(write_gold(records, "other.jsonl")), train(gold, "--real", "all")):
        assert (result.status, "other data or settings" in result.stderr) == (2, True)
    (tmp_path / "model.checkpoint" / "weights.pt").write_bytes(b"cut short")
    assert "checkpoint is damaged" in train(gold).stderr
    assert train(gold, "--restart").status == 0


def test_a_strangers_folder_is_not_taken_for_a_checkpoint(train, gold, tmp_path):
    (tmp_path / "model.checkpoint").mkdir()
    (tmp_path / "model.checkpoint" / "thesis.txt").touch()
    assert "taken by something else" in train(gold, "--restart").stderr
    assert (tmp_path / "model.checkpoint" / "thesis.txt").exists()


def test_a_hub_encoder_and_then_its_result_are_bases(cli, encoder, gold, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: str(encoder))
    for base, output, named in (
        ("owner/small", "first", f"owner/small, revision {encoder.name}"),
        ("first", "second", "ward-1"),
    ):
        assert cli("train", gold, "-o", output, "--base", base, "--name", "ward-1", "--epochs", 1).status == 0
        assert json.loads((tmp_path / output / "model.json").read_text())["training"]["base"] == named


def test_the_leak_tests_catch_a_model_that_read_real_values(train, gold, monkeypatch, tmp_path):
    from anonymizer.train import leakage
    from anonymizer.train.scoring import TrainedModel

    monkeypatch.setattr("secrets.token_bytes", bytes)
    monkeypatch.setattr(leakage, "CANDIDATES", 256)
    result = train(gold, "--exposure-test", "--membership-test", "--real", "all", epochs=20)
    assert float(re.search(r"labelled +8 +([\d.]+)", result.stdout)[1]) > 2.5
    assert float(re.search(r"21 trained-on against 3 (?s:.*)identifiers +([\d.]+)", result.stdout)[1]) > 0.7
    generator = random.Random(0)
    unplanted = [canary for _ in range(15) for canary in leakage.make_canaries(generator)]
    for group in leakage.measure_exposure(TrainedModel(tmp_path / "model"), unplanted, generator):
        assert group.mean_bits == pytest.approx(leakage.CHANCE_BITS, abs=0.6)
