"""The figures of docs/risk.md: python -m benchmarks.risk CORPORA [linkage|sentences|table|scale]...

The judgments are de-identified once, and `--rare` is then run on that output without a model.
"""

import argparse
import csv
import json
import random
import re
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from anonymizer.core.documents import Document, Handled, Segment
from anonymizer.generalize.rare import WordCounter
from anonymizer.noise.words import normalized_words

_QUASI = "age,education,marital-status,occupation,sex,native-country"
_KS = (2, 3, 5, 10, 20)
_PLOT = Path(__file__).parents[1] / "docs" / "rare-curves.png"


def command(*arguments: object) -> subprocess.CompletedProcess[str]:
    line = [sys.executable, "-m", "anonymizer", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, check=True)


def read(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def write(path: Path, texts: list[str]) -> Path:
    lines = (json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts))
    path.write_text("".join(lines), encoding="utf-8")
    return path


def halves(corpora: Path) -> tuple[list[str], list[str]]:
    texts = [row["text"] for row in read(corpora / "train" / "tab.jsonl")]
    return [text[: len(text) // 2] for text in texts], [text[len(text) // 2 :] for text in texts]


def linked(release: Path, background: Path) -> dict[str, Any]:
    options = "--field", "text", "--subject-field", "id", "--output-format", "json"
    return dict(json.loads(command("risk", release, "--background", background, *options).stdout))


def changed(originals: list[str], release: Path) -> float:
    """The share of the original words that the release no longer has, names included."""
    gone = total = 0
    for original, row in zip(originals, read(release), strict=True):
        words = Counter(normalized_words(original))
        gone += (words - Counter(normalized_words(re.sub(r"\[[A-Z_\d]+\]", " ", row["text"])))).total()
        total += words.total()
    return gone / total


def task_accuracy(corpora: Path, task: str, k: int | None) -> float:
    """A classifier learns from the release, and is tested on text that went through the same word list."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    parts = [read(corpora / "tasks" / f"{task}.{part}.jsonl") for part in ("train", "test")]
    texts = [[Handled.unchanged(Document([Segment(row["text"])])) for row in part] for part in parts]
    if k:
        counter = WordCounter(k)
        for n, text in enumerate(texts[0]):
            counter.add(text, n)
        texts = [list(map(counter.common_words().rewrite, part)) for part in texts]
    train, test = ([text.only.output for text in part] for part in texts)
    model = make_pipeline(TfidfVectorizer(), LinearSVC(C=0.5)).fit(train, [row["label"] for row in parts[0]])
    return float(model.score(test, [row["label"] for row in parts[1]]))


def linkage(corpora: Path, folder: Path) -> None:
    first, second = halves(corpora)
    background, release = write(folder / "background.jsonl", second), folder / "release.jsonl"
    if not release.exists():
        command("run", write(folder / "first.jsonl", first), "-o", release, "--field", "text", "--jobs", 1)
    rows = []
    for k in None, *_KS:
        own = folder / f"rare-{k}.jsonl" if k else release
        if k:
            command(
                "run", release, "-o", own, "--overwrite", "--field", "text", "--model", "none", "--rare", k
            )
        found = linked(own, background)
        accuracy = [task_accuracy(corpora, task, k) for task in ("sst2", "trec6")]
        rows.append((k, found["linked"], changed(first, own), *accuracy))
        print(
            *(value and round(value, 3) for value in (*rows[-1], *found["interval"])),
            found["attacker"],
            flush=True,
        )
    plot(rows)


def plot(rows: list[tuple[Any, ...]]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    ks, shares, *others = zip(*rows, strict=True)
    for axes, values, name in zip((left, right, right), others, (None, "SST-2", "TREC-6"), strict=True):
        axes.plot(values, shares, "o-", label=name)
        for k, x, y in zip(ks, values, shares, strict=True):
            axes.annotate(f"K={k}" if k else "off", (x, y), xytext=(5, 3), textcoords="offset points", size=8)
        axes.margins(0.12)
    left.set(
        xlabel="Share of the judgments' words changed", ylabel="Share of judgments linked", ylim=(0, None)
    )
    right.set(xlabel="Task accuracy at the same K")
    right.legend()
    figure.savefig(_PLOT, dpi=90)


def sentences(corpora: Path, folder: Path) -> None:
    from sklearn.metrics import roc_auc_score

    for suite in "legal", "notes":
        path = corpora / "dev" / f"{suite}.jsonl"
        options = "--field", "text", "--min-score", 0, "--output-format", "json"
        found, documents = json.loads(command("risk", path, *options).stdout)["sentences"], read(path)
        labels = [
            any(
                span["label"] in ("DEMOGRAPHIC", "OTHER")
                and span["start"] < own["end"]
                and own["start"] < span["end"]
                for span in documents[own["record"] - 1]["spans"]
            )
            for own in found
        ]
        ours = roc_auc_score(labels, [own["score"] for own in found])
        length = roc_auc_score(labels, [own["end"] - own["start"] for own in found])
        print(f"{suite}: AUC {ours:.3f}, length alone {length:.3f}; {sum(labels)} of {len(labels)} sentences")


def timed(*arguments: object) -> tuple[float, str]:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    said = command(*arguments).stderr
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, said


def generalized(source: Path, output: Path) -> tuple[float, str]:
    return timed("run", source, "-o", output, "--overwrite", "--jobs", 1, "--quasi", _QUASI, "--min-k", 10)


def table(corpora: Path, folder: Path) -> None:
    """Needs pycanon, which checks k from outside."""
    import importlib

    source, output = corpora / "tasks" / "adult.csv", folder / "adult.csv"
    seconds, said = generalized(source, output)
    plain, _ = timed("run", source, "-o", folder / "plain.csv", "--overwrite", "--jobs", 1)
    print(said, f"{seconds:.1f} CPU seconds; {plain:.1f} without --quasi", flush=True)
    print(command("check", output, "--quasi", _QUASI, "--min-k", 10, "--jobs", 1).stderr)
    frame = importlib.import_module("pandas").read_csv(output, dtype=str, keep_default_na=False)
    print("k by pycanon:", importlib.import_module("pycanon.anonymity").k_anonymity(frame, _QUASI.split(",")))


def scale(corpora: Path, folder: Path) -> None:
    """Ten times the size. Ages are redrawn and words shuffled, so that the copies are not alike."""
    draw, (first, second) = random.Random(0), halves(corpora)
    with (corpora / "tasks" / "adult.csv").open(encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    for times in 1, 10:
        with (folder / "large.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *([draw.choice(rows)[0], *row[1:]] for row in rows * times)])
        release, background = (
            write(folder / name, [" ".join(draw.sample(w := text.split(), len(w))) for text in texts * times])
            for name, texts in (("large.jsonl", first), ("held.jsonl", second))
        )
        seconds = {
            "risk": timed("risk", release, "--background", background, "--subject-field", "id")[0],
            "rare": timed("run", release, "--field", "text", "--model", "none", "--jobs", 1, "--rare", 10)[0],
            "quasi": generalized(folder / "large.csv", folder / "large-out.csv")[0],
        }
        print(f"x{times}:", {name: round(value, 1) for name, value in seconds.items()}, flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (linkage, sentences, table, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("parts", nargs="+", choices=list(parts))
    parser.add_argument(
        "--keep", type=Path, help="a folder that keeps the de-identified judgments for next time"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.parts:
            parts[name](arguments.corpora, arguments.keep or Path(folder))


if __name__ == "__main__":
    main()
