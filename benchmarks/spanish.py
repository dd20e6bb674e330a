"""Trains on MEDDOCAN and scores on its development split, through the command. Prints a Markdown table.

python -m benchmarks.spanish CORPORA WORK --scorer SCORE.py [--run 50] [--run 500] [--run private]

The models stay in WORK, and one that is there already is only scored. Threads are limited to one.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

from anonymizer.detect.ner.lexicon import BUNDLED_MODEL

COMMAND = [sys.executable, "-m", "anonymizer"]
FLAGS = ["--locale", "es_ES", "--optional", "DEMOGRAPHIC", "--optional", "OTHER"]
PRIVATE = ["--epsilon", "8", "--label", "PROFESSION"]


def output_of(command: list[str | Path], stdin: bytes = b"") -> bytes:
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, env=environment, check=True).stdout


def train(corpus: Path, run: str, model: Path, base: str) -> tuple[float, float]:
    """Gives the minutes of CPU time and of wall time."""
    lines = corpus.read_bytes().splitlines(keepends=True)
    gold = model.with_suffix(".jsonl")
    gold.write_bytes(b"".join(lines if run == "private" else random.Random(0).sample(lines, int(run))))
    flags = [*FLAGS, *(PRIVATE if run == "private" else []), "--membership-test", "--exposure-test"]
    began, used = time.monotonic(), sum(os.times()[2:4])
    printed = output_of([*COMMAND, "train", gold, "-o", model, "--base", base, *flags])
    model.with_suffix(".txt").write_bytes(printed)
    return (sum(os.times()[2:4]) - used) / 60, (time.monotonic() - began) / 60


def scores(suite: Path, scorer: Path, model: str | Path) -> str:
    findings = output_of([*COMMAND, "detect", suite, "--field", "text", "--model", model])
    result = json.loads(output_of([sys.executable, scorer, suite], findings))
    return f"{result['recall']:.3f} | {result['precision']:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--scorer", type=Path, required=True)
    parser.add_argument("--base", default=str(BUNDLED_MODEL))
    parser.add_argument("--run", action="append", help="a number of documents, 0 for the base, or private")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    suite = options.corpora / "dev" / "spanish.jsonl"
    print("| Run | Recall | Precision | CPU minutes | Wall minutes |\n|---|---|---|---|---|")
    for run in options.run or ("0", "50", "500", "private"):
        model, times = options.base if run == "0" else options.work / f"es-{run}", "- | -"
        if run != "0" and not model.exists():
            cpu, wall = train(options.corpora / "train" / "meddocan_es.jsonl", run, model, options.base)
            times = f"{cpu:.1f} | {wall:.1f}"
        print(f"| {run} | {scores(suite, options.scorer, model)} | {times} |", flush=True)


if __name__ == "__main__":
    main()
