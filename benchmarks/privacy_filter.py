"""Recall, precision and damage beside `openai/privacy-filter`, on the classes that it has.

python -m benchmarks.privacy_filter SCORER SUITE... [--words N]
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from anonymizer import Anonymizer
from anonymizer.core.spans import Finding
from anonymizer.detect.hub_model import HubModel

# It has no class for these, so they may be hidden or kept.
UNSOUGHT = ("ORGANIZATION", "LOCATION", "AGE", "USERNAME", "IP", "OTHER")


def sample(suite: Path, words: int) -> list[dict[str, Any]]:
    documents = [json.loads(line) for line in suite.read_bytes().splitlines()]
    random.Random(0).shuffle(documents)
    chosen = []
    while documents and words > 0:
        chosen.append(document := documents.pop())
        words -= len(document["text"].split())
        for span in document["spans"]:
            span["optional"] = span.get("optional") or span["label"].startswith(UNSOUGHT)
    return chosen


def scored(scorer: Path, documents: list[dict[str, Any]], find: Callable[[str], Sequence[Finding]]) -> str:
    findings = "".join(
        json.dumps({"record": record, "start": found.start, "end": found.end, "label": found.label}) + "\n"
        for record, document in enumerate(documents, 1)
        for found in find(document["text"])
    )
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as suite:
        print(*map(json.dumps, documents), sep="\n", file=suite, flush=True)
        result = json.loads(
            subprocess.check_output([sys.executable, scorer, suite.name], input=findings, text=True)
        )
    shares = f"{result['recall']:.3f} / {result['precision'] or 0:.3f} / " if result["mentions"] else ""
    return f"{shares}{result['damage']} ({result['mentions']} mentions)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("suites", type=Path, nargs="+")
    parser.add_argument("--words", type=int, default=5000, help="The size of each suite's sample.")
    arguments = parser.parse_args()
    peer, tool = HubModel("openai/privacy-filter"), Anonymizer()
    print("| Suite | anonymizer | openai/privacy-filter |")
    for suite in arguments.suites:
        documents = sample(suite, arguments.words)
        ours = scored(arguments.scorer, documents, tool.detect)
        theirs = scored(arguments.scorer, documents, lambda text: peer.find(text, peer.threshold))
        print(f"| {suite.stem} | {ours} | {theirs} |", flush=True)


if __name__ == "__main__":
    main()
