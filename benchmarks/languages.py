"""The six-language model: on the development suites, on held-out public text, and its speed beside Presidio.

python -m benchmarks.languages CORPORA SCORER [--pipelines FOLDER] [--costs]

FOLDER holds spaCy's pipelines for the six languages. Without it, Presidio and speed are not measured. `--costs`
measures only speed, memory and the size of the wheel.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from anonymizer import Anonymizer
from benchmarks.accuracy import our_findings, peer_findings, row, scored
from benchmarks.peer import Presidio
from benchmarks.speed import OURS, measure
from models.multilingual.sources import CORPORA, LANGUAGES, records
from models.ner.sources import json_lines

SUITES = [*(f"notes_{code}" for code in LANGUAGES), "clinical_de", "clinical_fr", "spanish"]
# People labelled these, but for the two silver corpora, which are the only news in their languages.
HELD_OUT = (
    "germeval_de winer_fr uner_bosque_pt lener_pt openboek_nl ud_silver_es ud_silver_it ud_silver_nl".split()
)
_CHARACTERS = 200_000
_NAMES = ("PERSON", "LOCATION", "ORGANIZATION")
# The corpora label countries and states, which the default policy keeps.
_HIDE_REGIONS = '[labels]\nREGION = { action = "hide" }\n'


def write_held_out(corpora: Path, corpus: str, suite: Path) -> None:
    language = next(code for code in LANGUAGES if corpus in CORPORA[code])
    with suite.open("w", encoding="utf-8") as file:
        for record in records(corpora, corpus, held_out=True):
            spans = [span | {"optional": span["label"] not in _NAMES} for span in record["spans"]]
            print(json.dumps(record | {"spans": spans, "judge": "names", "language": language}), file=file)


def words_per_second(read: Callable[[list[str]], object], texts: list[str]) -> float:
    read(texts[:2])
    began = time.process_time()
    read(texts[2:])
    return sum(len(text.split()) for text in texts[2:]) / (time.process_time() - began)


def peer_for(pipelines: Path, code: str) -> Presidio:
    (pipeline,) = pipelines.glob(f"{code}_core_news_*/{code}_core_news_*")
    return Presidio(str(pipeline), code)


def print_sizes(corpora: Path, work: Path) -> None:
    mixed = work / "mixed.jsonl"
    mixed.write_bytes(b"".join(path.read_bytes() for path in corpora.glob("dev/notes*.jsonl")))
    peak = measure([*OURS, "run", mixed, "--field", "text", "--jobs", "1"]).megabytes
    row("Peak memory on notes in all seven languages", f"{peak:.0f} MB")
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", str(work), "."]
    subprocess.run(build, check=True)
    row("Wheel", f"{next(work.glob('*.whl')).stat().st_size / 1e6:.1f} MB")


def print_speed(corpora: Path, pipelines: Path) -> None:
    tool = Anonymizer()
    row("Words per CPU second", "Presidio", "anonymizer", "Ratio")
    for code in LANGUAGES:
        texts = [record["text"] for record in json_lines(corpora / f"dev/notes_{code}.jsonl")]
        corpus = next(iter(CORPORA[code]))
        text = " ".join(record["text"] for record in records(corpora, corpus))[:_CHARACTERS]
        texts += [text[start : start + 2000] for start in range(0, len(text), 2000)]
        theirs = words_per_second(peer_for(pipelines, code).spans, texts)
        ours = words_per_second(lambda texts: [tool.detect(text) for text in texts], texts)
        row(code, f"{theirs:,.0f}", f"{ours:,.0f}", f"{ours / theirs:.1f}")


def print_accuracy(corpora: Path, scorer: Path, pipelines: Path | None, work: Path) -> None:
    row("Suite", "anonymizer", "Presidio")
    for name in SUITES:
        suite = corpora / f"dev/{name}.jsonl"
        findings = [our_findings(suite)]
        if pipelines:
            findings.append(peer_findings(peer_for(pipelines, name.partition("_")[2] or "es"), suite))
        row(name, *(scored(scorer, suite, found) for found in findings))
    suite, policy = work / "suite.jsonl", work / "policy.toml"
    policy.write_text(_HIDE_REGIONS, encoding="utf-8")
    for corpus in HELD_OUT:
        write_held_out(corpora, corpus, suite)
        row(corpus, scored(scorer, suite, our_findings(suite, "--policy", str(policy))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("--pipelines", type=Path)
    parser.add_argument("--costs", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # First, while this process is small: a new one starts out with its parent's peak.
        print_sizes(arguments.corpora, Path(folder))
        if not arguments.costs:
            print_accuracy(arguments.corpora, arguments.scorer, arguments.pipelines, Path(folder))
    if arguments.pipelines:
        print_speed(arguments.corpora, arguments.pipelines)


if __name__ == "__main__":
    main()
