import json
import random
from pathlib import Path

import numpy as np
import pytest

from anonymizer.embed.erasure import Moments
from anonymizer.measure.attack_probes import linear_guesses, nonlinear_guesses, reversed_guesses
from anonymizer.policy import load_policy


@pytest.fixture
def corpus(cli):
    """The label shows in the letter z, and the task in the letter q."""
    draw = random.Random(0)
    with open("corpus.jsonl", "w") as file:
        for n in range(600):
            letters = "abcdefghijklmnop" + "z" * 6 * (n % 2) + "q" * 6 * (n % 3 == 0)
            text = " ".join("".join(draw.choices(letters, k=5)) for _ in range(8))
            print(json.dumps({"text": text, "label": n % 2, "topic": n % 3 == 0}), file=file)
    return "corpus.jsonl"


def test_identifiers_and_the_label_are_read_from_raw_vectors_alone(cli, corpus, encoder, monkeypatch):
    monkeypatch.setattr(
        "anonymizer.measure.attack_vectors.load_policy", lambda: load_policy(models=("none",))
    )
    monkeypatch.setattr("anonymizer.measure.attack_patterns.PLANTED", 900)
    report = json.loads(cli("attack", corpus, "--encoder", encoder, "--task-field", "topic", "--json").stdout)
    raw, ours = (report["patterns"][name] for name in ("original", "de-identified"))
    assert raw[1]["recovered"]["low"] > 2 * raw[1]["chance"]
    assert raw[3]["recovered"]["low"] > 2 * raw[3]["chance"]
    assert [part for part in ours if part["recovered"]["low"] > part["chance"] + 0.01] == []
    results = {result["protection"]: result for result in report["results"]}
    assert results["de-identified"]["linear"]["value"] > 0.95
    assert results["erased"]["linear"]["value"] < 0.6
    assert results["erased"]["task"]["value"] > 0.95
    assert results["erased"]["neighbours"] < results["original"]["neighbours"] == 1


def test_given_vectors_keep_their_documents_in_a_sample(cli, corpus):
    np.save("given.npy", np.eye(2)[np.arange(600) % 2])
    done = cli("attack", corpus, "--embeddings", "given.npy", "--limit", 100)
    assert "given    1.00 [" in done.stdout
    assert "formal guarantee" in done.stdout


def test_each_probe_finds_what_erasure_leaves_for_it():
    draw, labels = np.random.default_rng(0), np.arange(300) % 2

    def accuracy(guess, vectors):
        moments = Moments(vectors.shape[1])
        moments.add(vectors, labels[:, None].tolist())
        erased = moments.fit().apply(vectors)
        return np.mean(guess(erased[:240], labels[:240], erased[240:]) == labels[240:])

    spread = draw.normal(size=(300, 8)) * (1 + 3 * labels[:, None])
    assert accuracy(linear_guesses, spread) < 0.6 < 0.85 < accuracy(nonlinear_guesses, spread)
    assert accuracy(reversed_guesses, draw.normal(size=(300, 150))) > 0.75


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--embeddings", "short.npy"], "600 documents"),
        (["--embeddings", "corpus.jsonl"], "cannot read it"),
        (["--embeddings", "words.npy"], "cannot read it"),
        (["--embeddings", "short.npy", "--test", "corpus.jsonl"], "drop --encoder and --test"),
        (["--embeddings", "short.npy", "--task-field", "ward"], "line 1"),
        (["--encoder", "default", "--no-deidentify"], "are for text"),
        (["--task-field", "topic"], "is for vectors"),
    ],
)
def test_bad_input_is_explained(cli, corpus, arguments, message):
    np.save(Path("short.npy"), np.ones((599, 4)))
    np.save(Path("words.npy"), np.full((600, 4), "a"))
    done = cli("attack", corpus, *arguments)
    assert done.status == 2
    assert message in done.stderr
