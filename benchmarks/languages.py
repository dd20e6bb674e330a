"""The six-language model: on the development suites, on held-out public text, and its speed beside Presidio.

python -m benchmarks.languages CORPORA SCORER [--pipelines FOLDER]

FOLDER holds spaCy's pipelines for the six languages. Without it, speed is not measured.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from anonymizer import Anonymizer
from benchmarks.accuracy import our_findings, row, scored
from benchmarks.peer import Presidio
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


def print_speed(corpora: Path, pipelines: Path) -> None:
    tool = Anonymizer()
    row("Words per CPU second", "Presidio", "anonymizer", "Ratio")
    for code in LANGUAGES:
        texts = [record["text"] for record in json_lines(corpora / f"dev/notes_{code}.jsonl")]
        corpus = next(iter(CORPORA[code]))
        text = " ".join(record["text"] for record in records(corpora, corpus))[:_CHARACTERS]
        texts += [text[start : start + 2000] for start in range(0, len(text), 2000)]
        (pipeline,) = pipelines.glob(f"{code}_core_news_*/{code}_core_news_*")
        theirs = words_per_second(Presidio(str(pipeline), code).spans, texts)
        ours = words_per_second(lambda texts: [tool.detect(text) for text in texts], texts)
        row(code, f"{theirs:,.0f}", f"{ours:,.0f}", f"{ours / theirs:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("--pipelines", type=Path)
    arguments = parser.parse_args()
    row("Suite", "Recall / precision")
    for name in SUITES:
        suite = arguments.corpora / f"dev/{name}.jsonl"
        row(name, scored(arguments.scorer, suite, our_findings(suite)))
    with tempfile.TemporaryDirectory() as folder:
        suite, policy = Path(folder, "suite.jsonl"), Path(folder, "policy.toml")
        policy.write_text(_HIDE_REGIONS, encoding="utf-8")
        for corpus in HELD_OUT:
            write_held_out(arguments.corpora, corpus, suite)
            row(corpus, scored(arguments.scorer, suite, our_findings(suite, "--policy", str(policy))))
    if arguments.pipelines:
        print()
        print_speed(arguments.corpora, arguments.pipelines)


if __name__ == "__main__":
    main()
