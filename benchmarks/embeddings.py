"""The figures of docs/embeddings.md: python -m benchmarks.embeddings CORPORA [--limit N]"""

import argparse
from pathlib import Path

import numpy as np

from anonymizer.cli.app import invoke
from anonymizer.embed.encoder import Encoder
from anonymizer.embed.erasure import Moments
from anonymizer.measure.attack_corpus import read_examples, shuffled
from anonymizer.measure.attack_probes import linear_guesses

_TASK_DOCUMENTS = 2000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--limit", type=int, default=20_000, help="sentences of each file of authors")
    options = parser.parse_args()
    tasks, encoder = options.corpora / "tasks", Encoder()
    train, test = (str(tasks / f"spooky_authors.{split}.jsonl") for split in ("train", "test"))
    if invoke(["attack", train, "--test", test, "--encoder", "default", "--limit", str(options.limit)]):
        raise SystemExit(2)

    def embedded(name: str, limit: int) -> tuple[np.ndarray, np.ndarray]:
        examples = shuffled(read_examples(tasks / f"{name}.jsonl"), limit)
        return encoder.encode([own.text for own in examples]), np.array([own.label for own in examples])

    vectors, authors = embedded("spooky_authors.train", options.limit)
    moments = Moments(encoder.width)
    moments.add(vectors, authors[:, None].tolist())
    erase = moments.fit().apply
    print("\nAccuracy on another task, before and after the authors' map:")
    for task in "sst2", "trec6":
        (known, labels), (seen, truth) = (embedded(f"{task}.{s}", _TASK_DOCUMENTS) for s in ("train", "test"))
        before = np.mean(linear_guesses(known, labels, seen) == truth)
        after = np.mean(linear_guesses(erase(known), labels, erase(seen)) == truth)
        print(f"{task}: {before:.3f}, {after:.3f}")


if __name__ == "__main__":
    main()
