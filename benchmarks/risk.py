"""The figures and the plot of docs/risk.md: python -m benchmarks.risk CORPORA [PART]...

Needs the extras `measure` and `pandas`, and for the outside check of k, `pip install --no-deps pycanon`.
Times are CPU seconds of whole commands, with one job.
"""

import argparse
import csv
import importlib.util
import json
import random
import resource
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from anonymizer.core.documents import Document, Handled, Segment
from anonymizer.disclosure.scorer import THRESHOLD, scored
from anonymizer.generalize.rare import WordCounter
from anonymizer.generalize.thresholds import TAG
from anonymizer.measure.linkage import link
from anonymizer.noise.words import normalized_words

_QUASI = ["age", "education", "marital-status", "occupation", "sex", "native-country"]
_LIMITS = "--quasi", ",".join(_QUASI), "--min-k", 10, "--jobs", 1
_KS = (2, 5, 10, 20)
_PLOT = Path(__file__).parents[1] / "docs" / "rare-curves.png"


def command(*arguments: object, check: bool = True) -> subprocess.CompletedProcess[str]:
    line = [sys.executable, "-m", "anonymizer", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, check=check)


def timed(*arguments: object) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command(*arguments)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def read(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def write(path: Path, texts: list[str]) -> Path:
    lines = (json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts))
    path.write_text("".join(lines), encoding="utf-8")
    return path


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def halves(corpora: Path) -> tuple[list[str], list[str]]:
    texts = [row["text"] for row in read(corpora / "train" / "tab.jsonl")]
    return [text[: len(text) // 2] for text in texts], [text[len(text) // 2 :] for text in texts]


def without_rare(texts: list[str], k: int, counted: int | None = None) -> list[str]:
    """What `--rare` makes of texts whose identifiers are gone. Only the first `counted` make the word list."""
    documents, counter = [Handled.unchanged(Document([Segment(text)])) for text in texts], WordCounter(k)
    for n, document in enumerate(documents[:counted]):
        counter.add(document, n)
    return [handled.only.output for handled in map(counter.common_words().rewrite, documents)]


def changed(originals: list[str], release: list[str]) -> float:
    """The share of the original words that the release no longer has, names included."""
    before = [Counter(normalized_words(text)) for text in originals]
    after = [Counter(normalized_words(TAG.sub(" ", text))) for text in release]
    gone = sum((old - new).total() for old, new in zip(before, after, strict=True))
    return gone / sum(words.total() for words in before)


def task_accuracy(corpora: Path, task: str, k: int | None) -> float:
    """A classifier learns from the release, and is tested on text that went through the same word list."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    train, test = (read(corpora / "tasks" / f"{task}.{part}.jsonl") for part in ("train", "test"))
    texts, labels, n = (
        [row["text"] for row in train + test],
        [row["label"] for row in train + test],
        len(train),
    )
    texts = without_rare(texts, k, n) if k else texts
    model = make_pipeline(TfidfVectorizer(), LinearSVC(C=0.5)).fit(texts[:n], labels[:n])
    return float(model.score(texts[n:], labels[n:]))


def linkage(corpora: Path, folder: Path) -> None:
    """The judgments go through the command once. Each K then starts from that output, to spare the model."""
    first, second = halves(corpora)
    if not (output := folder / "release.jsonl").exists():
        command("run", write(folder / "first.jsonl", first), "-o", output, "--field", "text", "--jobs", 1)
    release, background = [row["text"] for row in read(output)], {str(n): t for n, t in enumerate(second)}
    print("| Release | Words changed | Linked | Knowing the release | SST-2 | TREC-6 |")
    rows = []
    for name, k, texts in [
        ("Original", None, first),
        ("Default", None, release),
        *((f"`--rare {k}`", k, without_rare(release, k)) for k in _KS),
    ]:
        found = link([(str(n), TAG.sub(" ", text)) for n, text in enumerate(texts)], background)
        share, (low, high) = changed(first, texts), (found.linked.low, found.linked.high)
        accuracy = [task_accuracy(corpora, task, k) for task in ("sst2", "trec6") if texts is not first]
        rows.append((k, found.linked.value, found.knowing_the_release.value, share, *accuracy))
        cells = f"{share:.1%}", f"{rows[-1][1]:.3f} ({low:.2f}-{high:.2f})", f"{rows[-1][2]:.3f}"
        print("", name, *cells, *(f"{value:.3f}" for value in accuracy), "", sep=" | ", flush=True)
    plot(rows[1:])


def plot(rows: list[tuple[Any, ...]]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    ks, linked, knowing, words, sst, trec = zip(*rows, strict=True)
    left.plot(words, knowing, "o:", color="grey", label="knowing the release")
    for axes, values, name in (left, words, "linked"), (right, sst, "SST-2"), (right, trec, "TREC-6"):
        axes.plot(values, linked, "o-", label=name)
        for k, x, y in zip(ks, values, linked, strict=True):
            axes.annotate(f"K={k}" if k else "off", (x, y), xytext=(5, 3), textcoords="offset points", size=8)
        axes.margins(0.12)
        axes.legend()
    left.set(xlabel="Share of the judgments' words changed", ylabel="Share linked", ylim=(0, None))
    right.set(xlabel="Task accuracy at the same K")
    figure.savefig(_PLOT, dpi=90)


def sentences(corpora: Path, folder: Path) -> None:
    from sklearn.metrics import precision_score, recall_score, roc_auc_score

    telling = "DEMOGRAPHIC", "OTHER"
    suites = {
        "judgments": [
            (row["text"], [(span["start"], span["end"]) for span in row["spans"] if span["label"] in telling])
            for row in read(corpora / "dev" / "legal.jsonl")
        ]
    }
    sources = "dev/notes.jsonl", "text/mts_dialog_dialogues.jsonl"
    texts = {row["id"]: row["text"] for source in sources for row in read(corpora / source)}
    for suite, marks in tomllib.loads(Path(__file__).with_name("risk_sentences.toml").read_text()).items():
        suites[suite] = [(texts[name], [(at, at + 1) for at in own]) for name, own in marks.items()]
    print("| Text | Telling sentences | AUC | Length alone | Precision | Recall |")
    for suite, documents in suites.items():
        found = [(own, spans) for text, spans in documents for own in scored(text)]
        labels = [any(start < own.end and own.start < end for start, end in spans) for own, spans in found]
        flags = [own.score >= THRESHOLD for own, _ in found]
        figures = (
            roc_auc_score(labels, [own.score for own, _ in found]),
            roc_auc_score(labels, [own.end - own.start for own, _ in found]),
            precision_score(labels, flags),
            recall_score(labels, flags),
        )
        print("", suite, f"{sum(labels)} of {len(labels)}", *(f"{n:.2f}" for n in figures), "", sep=" | ")


def penalty(originals: list[dict[str, str]], rows: list[dict[str, str]]) -> float:
    """The normalized certainty penalty, from the written file alone. A cell that lacks its true value is an error."""
    total, ages = 0.0, [int(row["age"]) for row in originals]
    lowest, highest = min(ages), max(ages)
    for age, row in zip(ages, rows, strict=True):
        ends = [int(end) for end in row["age"].replace("+", f"-{highest}").split("-")]
        assert ends[0] <= age <= ends[-1]
        total += (min(ends[-1], highest) - max(ends[0], lowest)) / (highest - lowest)
    for name in _QUASI[1:]:
        values = {row[name] for row in originals}
        for original, row in zip(originals, rows, strict=True):
            listed = values if row[name] == "*" else set(row[name].split("|"))
            assert original[name] in listed
            total += len(listed) / len(values) if len(listed) > 1 else 0
    return total / len(rows) / len(_QUASI)


def table(corpora: Path, folder: Path) -> None:
    source, output = corpora / "tasks" / "adult.csv", folder / "adult.csv"
    seconds = timed("run", source, "-o", output, "--overwrite", *_LIMITS)
    originals, rows = read_table(source), read_table(output)
    print(f"Adult: {seconds:.1f} s, {len(originals) - len(rows)} of {len(originals):,} rows dropped")
    print(f"normalized certainty penalty: {penalty(originals, rows):.3f}")
    said = command("check", output, *_LIMITS, "--model", "none", check=False)
    print(f"check: status {said.returncode}, {said.stdout.count('K_ANONYMITY')} groups below k", flush=True)
    if importlib.util.find_spec("pycanon"):
        frame = importlib.import_module("pandas").DataFrame(rows)
        print("k by pycanon:", importlib.import_module("pycanon.anonymity").k_anonymity(frame, _QUASI))
    else:
        print("k by pycanon: not measured, since it is not installed")


def scale(corpora: Path, folder: Path) -> None:
    """Ten times the size. Ages are redrawn and a word in ten is left out, so that the copies are not alike."""
    draw, (first, second) = random.Random(0), halves(corpora)
    rows = read_table(corpora / "tasks" / "adult.csv")

    def varied(text: str) -> str:
        return " ".join(word for word in text.split(" ") if draw.random() < 0.9)

    for times in 1, 10:
        with (large := folder / "large.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(row | {"age": draw.choice(rows)["age"]} for row in rows * times)
        release = write(folder / "large.jsonl", [varied(text) for text in first * times])
        background = write(folder / "held.jsonl", [varied(text) for text in second * times])
        risk = timed("risk", release, "--background", background, "--subject-field", "id")
        rare = timed("run", release, "--field", "text", "--model", "none", "--jobs", 1, "--rare", 10)
        print(f"x{times}: risk {risk:.1f} s, --rare without a model {rare:.1f} s,", end=" ", flush=True)
        print(f"--quasi {timed('run', large, *_LIMITS):.1f} s", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (linkage, sentences, table, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; all by default")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the de-identified judgments")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.parts or parts:
            parts[name](arguments.corpora, arguments.keep or Path(folder))


if __name__ == "__main__":
    main()
