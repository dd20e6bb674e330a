"""Recall, precision and damage beside Presidio's: on the labelled suites, by threshold, and by name origin and case.

python -m benchmarks.accuracy CORPORA SCORER EN_CORE_WEB_LG [--also SUITE...]
"""

import argparse
import json
import random
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from anonymizer import Anonymizer
from benchmarks.peer import Presidio
from models.ner.people import Pool, held_out, origin_pools
from models.ner.sources import json_lines

SUITES = ["clinical", "notes", "legal", "forms", "web", "web_lower", "clean_gp", "clean_cases"]
SETTINGS = [("--threshold", "0.1"), ("--threshold", "0.5"), ("--model", "none")]
ORIGINS = {
    "US, common": ["us_common"],
    "US, rare": ["us_rare"],
    "Also a word": ["wordlike"],
    "African": ["african", "yo_NG", "zu_ZA", "sw"],
    "Arabic and Turkish": ["arabic", "tr_TR"],
    "East Asian": ["east_asian"],
    "South Asian": ["south_asian", "en_IN"],
    "Southeast Asian": ["southeast_asian", "id_ID"],
    "Indigenous and Pacific": ["indigenous_pacific"],
    "Hispanic and Portuguese": ["es_ES", "es_MX", "es_CO", "pt_BR"],
    "Other European": [
        "cs_CZ",
        "de_DE",
        "fi_FI",
        "fr_FR",
        "hu_HU",
        "it_IT",
        "nl_NL",
        "pl_PL",
        "ro_RO",
        "sv_SE",
    ],
}
# None has a title or a field name before the name, and none is a training template.
SENTENCES = [
    "The keys were left with {first} {last} over the weekend.",
    "Apparently {first} never got the second letter.",
    "{first} {last} disputes the last two entries.",
    "We are still waiting on {last} to sign it off.",
    "Swapped shifts with {first} because of the snow.",
    "That estimate came from {first} {last}, not from us.",
    "Room 4 is booked for {last}, {first} until noon.",
    "Nobody has heard from {first} {last} since the move.",
]
CASES: dict[str, Callable[[str], str]] = {"As written": str, "lower": str.lower, "UPPER": str.upper}
NAMES_PER_CELL = 200

Spans = list[list[tuple[int, int]]]


def scored(scorer: Path, suite: Path, findings: str) -> str:
    done = subprocess.run(
        [sys.executable, scorer, suite], input=findings, capture_output=True, text=True, check=True
    )
    result = json.loads(done.stdout)
    if result["recall"] is None:
        return f"{result['damage']:.1f}, in {result['documents_damaged']:.0%} of documents"
    return f"{result['recall']:.3f} / {result['precision'] or 0:.3f} / {result['damage']:.0f}"


def our_findings(suite: Path, *flags: str) -> str:
    command = [sys.executable, "-m", "anonymizer", "detect", str(suite), "--field", "text", *flags]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def peer_findings(peer: Presidio, suite: Path) -> str:
    found = peer.spans([record["text"] for record in json_lines(suite)])
    return "".join(
        json.dumps({"record": record, "start": start, "end": end, "label": ""}) + "\n"
        for record, spans in enumerate(found, 1)
        for start, end in spans
    )


def named_sentences(pools: Sequence[Pool], recase: Callable[[str], str]) -> list[tuple[str, list[str]]]:
    generator = random.Random(0)
    given = [name for pool in pools for name in pool.women + pool.men if name and held_out(name)]
    surnames = [name for pool in pools for name in pool.surnames if name and held_out(name)]
    sentences = []
    for number in range(NAMES_PER_CELL):
        frame = SENTENCES[number % len(SENTENCES)]
        parts = {"first": generator.choice(given), "last": generator.choice(surnames)}
        used = [recase(name) for slot, name in parts.items() if f"{{{slot}}}" in frame]
        sentences.append((recase(frame.format(**parts)), used))
    return sentences


def name_recall(sentences: list[tuple[str, list[str]]], found: Spans) -> float:
    caught = 0
    for (text, names), spans in zip(sentences, found, strict=True):
        hidden = " ".join(text[start:end] for start, end in spans)
        caught += all(word in hidden for name in names for word in name.split())
    return caught / len(sentences)


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("pipeline")
    parser.add_argument(
        "--also", type=Path, nargs="+", default=[], help="further suites, such as the technical one"
    )
    arguments = parser.parse_args()
    peer, tool = Presidio(arguments.pipeline), Anonymizer()
    row("Suite", "Presidio", "anonymizer", *(f"`{' '.join(flags)}`" for flags in SETTINGS))
    for suite in (*(arguments.corpora / f"dev/{name}.jsonl" for name in SUITES), *arguments.also):
        findings = [peer_findings(peer, suite), *(our_findings(suite, *flags) for flags in [(), *SETTINGS])]
        row(suite.stem, *(scored(arguments.scorer, suite, found) for found in findings))
    print()
    row("Origin (anonymizer / Presidio)", *CASES)
    pools = origin_pools(arguments.corpora)
    for origin, names in ORIGINS.items():
        cells = []
        for recase in CASES.values():
            sentences = named_sentences([pools[name] for name in names], recase)
            ours = [[(finding.start, finding.end) for finding in tool.detect(text)] for text, _ in sentences]
            theirs = peer.spans([text for text, _ in sentences])
            cells.append(f"{name_recall(sentences, ours):.2f} / {name_recall(sentences, theirs):.2f}")
        row(origin, *cells)


if __name__ == "__main__":
    main()
