"""How canary's estimate compares with true recall on labelled suites. Prints Markdown tables.

python -m benchmarks.canary CORPORA [--count 1000] [--suite notes]
"""

import argparse
from pathlib import Path

from anonymizer.cli.figures import with_interval
from anonymizer.engine.pipeline import Pipeline
from anonymizer.measure.canary import run_canary
from anonymizer.measure.evaluate import evaluate
from anonymizer.measure.gold import read_gold
from anonymizer.measure.shares import Share
from anonymizer.policy import load_policy

SUITES = ("clinical", "notes", "legal", "forms", "web", "web_lower")
FEWEST_MENTIONS = 50


def row(name: str, true: Share, planted: Share) -> str:
    bias = planted.hits / planted.trials - true.hits / true.trials
    return f"| {name} | {true.hits / true.trials:.3f} | {with_interval(planted.estimate())} | {bias:+.3f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--count", type=int, default=1000, help="identifiers planted in each suite")
    parser.add_argument("--suite", action="append", choices=SUITES)
    options = parser.parse_args()
    pipeline = Pipeline(load_policy("default", only_fields=("text",)))
    true_by_label: dict[str, Share] = {}
    planted_by_label: dict[str, Share] = {}
    print("| Suite | True recall | Canary | Canary minus true |\n|---|---|---|---|")
    for suite in options.suite or SUITES:
        path = options.corpora / "dev" / f"{suite}.jsonl"
        true = evaluate(pipeline, read_gold([path], str, allow_overlaps=True))
        planted = run_canary(pipeline, [path], count=options.count)
        print(row(suite, true.overall.recall, planted.overall), flush=True)
        for label, share in planted.by_label.items():
            if (recall := true.by_label[label].recall).trials:
                true_by_label.setdefault(label, Share()).add_document(recall.hits, recall.trials)
                planted_by_label.setdefault(label, Share()).add_document(share.hits, share.trials)
    print("\n| Label, over the suites | True recall | Canary | Canary minus true |\n|---|---|---|---|")
    for label, recall in sorted(true_by_label.items(), key=lambda entry: -entry[1].trials):
        if recall.trials >= FEWEST_MENTIONS:
            print(row(label, recall, planted_by_label[label]))


if __name__ == "__main__":
    main()
