"""Privacy-utility curves of every mechanism, as a table, JSON and a plot.

    python benchmarks/noise_curves.py TASKS --json curves.json --plot docs/noise-curves.png
    python benchmarks/noise_curves.py TASKS --mechanism tem --archive OTHER/vocabulary.npz

TASKS holds spooky_authors, sst2 and trec6 as NAME.train.jsonl and NAME.test.jsonl, and federalist.all.jsonl.
Noise is applied to the raw text, so that the curves do not move with the detector.
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from anonymizer.measure.attack import Attacker
from anonymizer.measure.attack_corpus import Example, read_examples, shuffled
from anonymizer.noise.stage import Noise
from anonymizer.noise.tagged import rewrite_tagged
from anonymizer.noise.vocabulary import bundled_vocabulary, read_archive
from anonymizer.policy.noise import NoiseSettings

EPSILONS = {
    "tem": (2.4, 2.9, 3.3, 3.8, 4.6),
    "exponential": (2.4, 2.9, 3.3, 3.8, 4.6),
    "santext-plus": (1, 3, 4.5),
    "laplace": (6, 9, 12, 16),
    "mahalanobis": (6, 9, 12, 16),
    "vickrey": (6, 10, 15, 30),
    "binary": (0.5, 0.75, 1.0, 1.3),
    "hyperbolic": (3, 4.5, 6, 9),
    "bag": (6, 9, 12, 16),
    "syntf": (15, 25, 40, 80),
}
TITLES = {
    "spooky_authors": "author of a sentence (Poe, Lovecraft, Shelley)",
    "federalist": "author of an essay (Federalist Papers)",
    "sst2": "sentiment (SST-2)",
    "trec6": "question type (TREC-6)",
}
PANELS = (("spooky_authors", "sst2"), ("spooky_authors", "trec6"), ("federalist", "sst2"))
ESSAY_WORDS = 800


def load_attackers(folder: Path, train_limit: int, test_limit: int) -> dict[str, Attacker]:
    attackers = {
        task: Attacker(
            shuffled(read_examples(folder / f"{task}.train.jsonl"), train_limit),
            shuffled(read_examples(folder / f"{task}.test.jsonl"), test_limit),
        )
        for task in ("spooky_authors", "sst2", "trec6")
    }
    essays = shuffled(read_examples(folder / "federalist.all.jsonl"))
    openings = [Example(" ".join(essay.text.split()[:ESSAY_WORDS]), essay.label) for essay in essays]
    return attackers | {"federalist": Attacker(openings)}


def measure(attackers: dict[str, Attacker], noise: Noise | None) -> dict[str, Any]:
    scores = {}
    for task, attacker in attackers.items():
        static, adaptive = attacker.classify(
            rewrite_tagged(noise, attacker.texts) if noise else attacker.texts
        )
        scores[task] = {"static": asdict(static), "adaptive": asdict(adaptive)}
    label = f"{noise.settings.mechanism} {noise.settings.epsilon:g}" if noise else "original"
    cells = (f"{task} {s['static']['value']:.3f}/{s['adaptive']['value']:.3f}" for task, s in scores.items())
    print(f"{label:18}", *cells, sep="  ", flush=True)
    return scores


def best(scores: dict[str, Any], task: str) -> dict[str, float]:
    """Attacker and analyst alike would use whichever classifier does better."""
    estimates: list[dict[str, float]] = list(scores[task].values())
    return max(estimates, key=lambda estimate: estimate["value"])


def plot(results: dict[str, Any], path: Path) -> None:
    figure = Figure(figsize=(15, 5.6), layout="constrained")
    for axes, (private, useful) in zip(figure.subplots(1, len(PANELS)), PANELS, strict=True):
        for (mechanism, points), marker in zip(results["curves"].items(), "osD^v<>PX*", strict=False):
            leak, utility = ([best(point, task)["value"] for point in points] for task in (private, useful))
            axes.plot(leak, utility, marker=marker, label=mechanism, linewidth=3 if mechanism == "tem" else 1)
        x, y = (best(results["original"], task) for task in (private, useful))
        x_error, y_error = (np.abs([[e["low"] - e["value"]], [e["high"] - e["value"]]]) for e in (x, y))
        axes.errorbar(x["value"], y["value"], y_error, x_error, "ko", label="no noise, 95% interval")
        axes.axvline(results["majority"][private], color="grey", linestyle=":", label="majority baseline")
        axes.axhline(results["majority"][useful], color="grey", linestyle=":")
        axes.set(
            xlabel=f"Leak: accuracy on {TITLES[private]}", ylabel=f"Utility: accuracy on {TITLES[useful]}"
        )
        axes.grid(alpha=0.25)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=6)
    figure.suptitle("Privacy against utility as epsilon rises. Up and to the left is better.")
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--mechanism", action="append", choices=list(EPSILONS), help="default: all")
    parser.add_argument("--epsilon", action="append", type=float, help="default: a range for each mechanism")
    parser.add_argument("--archive", type=Path, help="a vocabulary.npz to try in place of the bundled one")
    parser.add_argument("--train", type=int, default=2500, help="training documents for each task")
    parser.add_argument("--test", type=int, default=1000, help="test documents for each task")
    parser.add_argument("--json", type=Path)
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()

    vocabulary = read_archive(arguments.archive, "trial") if arguments.archive else bundled_vocabulary()
    attackers = load_attackers(arguments.tasks, arguments.train, arguments.test)
    majority = {task: attacker.majority().value for task, attacker in attackers.items()}
    print("majority", majority, "\naccuracy, static/adaptive:")
    results: dict[str, Any] = {"majority": majority, "original": measure(attackers, None), "curves": {}}
    for mechanism in arguments.mechanism or EPSILONS:
        results["curves"][mechanism] = [
            {"epsilon": epsilon, **measure(attackers, Noise(NoiseSettings(mechanism, epsilon), vocabulary))}
            for epsilon in arguments.epsilon or EPSILONS[mechanism]
        ]
    if arguments.json:
        arguments.json.write_text(json.dumps(results, indent=1), encoding="utf-8")
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
