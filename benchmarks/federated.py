"""Compares three rounds of `merge` with training on the pooled documents. Prints a Markdown table.

python -m benchmarks.federated CORPORA WORK [--epochs N]

Three sites with their own language and genre start from the English model, which has read none of their corpora.
`train` picks the epochs. With --epochs N in each round, pooled training gets 3 N, so both read a document as often.
The models stay in WORK, and one that is there already is only scored.
"""

import argparse
import contextlib
import json
import sys
from itertools import accumulate, takewhile
from pathlib import Path

import torch

from anonymizer.cli.app import invoke
from anonymizer.detect.ner.lexicon import BUNDLED_MODEL
from anonymizer.engine.pipeline import Pipeline
from anonymizer.measure.gold import read_gold
from anonymizer.policy import Policy
from anonymizer.train.scoring import FIXED_THRESHOLD, TrainedModel, score

# What each corpus labels throughout.
SITES = {"meddocan_es": "all", "lener_pt": "names", "germeval_de": "names"}
OPTIONAL = ("OTHER", "DEMOGRAPHIC", "PROFESSION")
TRAINING_CHARACTERS, TEST_CHARACTERS = 60_000, 150_000
ROUNDS = 3
# A pooled run has one locale, so surrogates would put it at a disadvantage.
FLAGS = ["--real", "all", "--locale", "en_US"]


def split(corpora: Path, site: str, work: Path) -> None:
    """Training documents come from the start of the corpus, and test documents from its end."""
    records = [json.loads(line) for line in (corpora / "train" / f"{site}.jsonl").read_bytes().splitlines()]
    for record in records:
        record["judge"] = SITES[site]
        for span in record["spans"]:
            span["optional"] = span.get("optional") or span["label"] in OPTIONAL
    for part, ordered, most in (
        ("train", records, TRAINING_CHARACTERS),
        ("test", records[::-1], TEST_CHARACTERS),
    ):
        count = len(list(takewhile(most.__gt__, accumulate(len(record["text"]) for record in ordered))))
        (work / f"{site}.{part}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in ordered[:count]))


def make(model: Path, *command: object) -> Path:
    with contextlib.redirect_stdout(sys.stderr):
        if not model.exists() and invoke([*map(str, command), "-o", str(model)]):
            sys.exit(2)
    return model


def report(title: str, folder: Path, work: Path) -> None:
    """At the folder's own threshold, and at a common one where that is another."""
    model, pipeline = TrainedModel(folder), Pipeline(Policy(models=(str(folder),)))
    model.language = ""  # Each text gets the filters of its own language.
    pipeline.detector.models = [model]
    for threshold in dict.fromkeys([model.threshold, FIXED_THRESHOLD]):
        model.threshold, cells = threshold, []
        for site in SITES:
            result = score(pipeline, read_gold([work / f"{site}.test.jsonl"], str)).overall
            recall, precision = (share.hits / share.trials for share in (result.recall, result.precision))
            cells.append(f"{recall:.3f} / {precision:.3f} ({result.recall.trials:,})")
        print(f"| {title} | {model.threshold} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--base", type=Path, default=BUNDLED_MODEL)
    parser.add_argument("--epochs", type=int, help="in each round")
    options = parser.parse_args()
    torch.set_num_threads(1)
    work, base = options.work, options.base
    work.mkdir(parents=True, exist_ok=True)
    for site in SITES:
        split(options.corpora, site, work)
    gold = {site: work / f"{site}.train.jsonl" for site in SITES}
    print(
        f"| Recall / precision (mentions) | Threshold | {' | '.join(SITES)} |\n{'|---' * (len(SITES) + 2)}|"
    )

    def epochs(rounds: int) -> list[object]:
        return ["--epochs", options.epochs * rounds] if options.epochs else []

    report("The base", base, work)
    for number in range(1, ROUNDS + 1):
        flags = "--base", base, *epochs(1), *FLAGS
        models = [make(work / f"{s}-{number}", "train", gold[s], "--name", s, *flags) for s in SITES]
        base = make(work / f"round-{number}", "merge", *models)
        if number in (1, ROUNDS):
            report(f"Round {number}", base, work)
    flags = "--base", options.base, *epochs(ROUNDS), *FLAGS
    report("Pooled", make(work / "pooled", "train", *gold.values(), *flags), work)


if __name__ == "__main__":
    main()
