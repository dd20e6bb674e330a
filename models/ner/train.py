"""Train one round of the bundled model and export it. A round that was interrupted resumes.

python -m models.ner.train CORPORA WORK --round 1 --pieces 6000000
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import snapshot_download

from anonymizer.detect.ner.features import CLUSTER, FEATURE_SIZES, RESIDUAL
from anonymizer.detect.ner.lexicon import BUNDLED_MODEL
from anonymizer.train.base import from_bert, from_folder
from anonymizer.train.export import export
from anonymizer.train.loop import OnStep, Schedule, add_gradient, fit
from anonymizer.train.network import Network
from models.ner.distil import Teacher, keep_back_layers
from models.ner.mixture import Mixture
from models.ner.templates import LABELS

BASE = "sentence-transformers/all-MiniLM-L6-v2"
THRESHOLD = 0.21


def seed_cluster_features(network: Network, centres: Path) -> None:
    """Start like clusters near one another, so that what is learnt of one carries over."""
    hidden = network.size.hidden
    for column, vectors, length in zip((CLUSTER, RESIDUAL), np.load(centres), (0.3, 0.15), strict=True):
        rotation = torch.nn.init.orthogonal_(torch.empty(vectors.shape[1], hidden))
        table = network.get_parameter(f"features.{list(FEATURE_SIZES).index(column)}.weight")
        table.data[1:] = torch.from_numpy(vectors) @ rotation * length


def fresh_network(work: Path) -> Network:
    base = snapshot_download(BASE, allow_patterns=["config.json", "model.safetensors", "tokenizer.json"])
    network = from_bert(Path(base), 2 * len(LABELS) + 1, front_layers=2, back_layers=4)
    seed_cluster_features(network, work / "centres.npy")
    return network


def save(network: Network, folder: Path) -> None:
    description = {"name": "anonymizer-en-2", "language": "en", "labels": LABELS, "threshold": THRESHOLD}
    export(network, folder, vocabulary_folder=BUNDLED_MODEL, description=description)


def loss_printer() -> OnStep:
    began = time.monotonic()
    losses: list[float] = []

    def show(done: int, total: int, loss: float) -> None:
        losses.append(loss)
        if done % 100 == 0:
            seconds = time.monotonic() - began
            print(f"{done}/{total} loss {np.mean(losses[-100:]):.4f} after {seconds:.0f} s", flush=True)

    return show


def round_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--round", type=int, required=True, help="names the output, and seeds the data")
    parser.add_argument("--pieces", type=int, required=True)
    parser.add_argument("--learning-rate", type=float, default=2.5e-4)
    parser.add_argument("--start", type=Path, help="a model folder to go on from, in place of the base")
    parser.add_argument("--mine", action="store_true", help="favour what the starting model gets wrong")
    return parser


def main() -> None:
    parser = round_parser(__doc__)
    parser.add_argument("--teacher", type=Path, help="a model folder to imitate, in place of the labels")
    parser.add_argument(
        "--abridge", type=float, default=0, help="the share of mined windows to cut to stretches"
    )
    parser.add_argument("--public", type=float, default=1, help="multiplies the pieces of labelled corpora")
    parser.add_argument("--leave-out", nargs="+", default=[], metavar="GENRE", help="templates not to read")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    network = from_folder(arguments.start) if arguments.start else fresh_network(arguments.work)
    mined_with = arguments.start if arguments.mine else None
    mixture = Mixture(
        arguments.corpora, arguments.work / "words.txt", arguments.round, mined_with, arguments.abridge
    )
    for genre in arguments.leave_out:
        mixture.genres[genre].clear()
    examples = mixture.draw(arguments.pieces, arguments.public)
    schedule = Schedule(arguments.learning_rate, seed=arguments.round)
    learn = Teacher(from_folder(arguments.teacher)).teach if arguments.teacher else add_gradient
    checkpoint = arguments.work / f"round{arguments.round}.pt"
    if arguments.teacher:
        keep_back_layers(network)
    fit(network, examples, schedule, checkpoint, loss_printer(), learn=learn)
    save(network, arguments.work / f"round{arguments.round}")


if __name__ == "__main__":
    main()
