"""Builds the names and towns that `canary` plants, from those that the model was not trained on.

python -m models.canary CORPORA

Run it again whenever the training text changes.
"""

import argparse
import csv
import json
import random
import re
from collections.abc import Iterable
from pathlib import Path

from anonymizer.measure.canary_values import DATA
from anonymizer.measure.mentions import GENERIC, WORD
from models.ner.people import held_out, origin_pools
from models.ner.sources import MODELS, json_lines, public_list

_LATIN_NAME = re.compile(r"[A-ZÀ-Ž][A-Za-zÀ-ž' -]{2,18}")
_MOST_NAMES, _FEWEST_NAMES, _MOST_TOWNS = 300, 3, 600
_ENGLISH_SPEAKING = {"Australia", "Canada", "Ireland", "New Zealand", "United Kingdom", "United States"}
_WEIGHTS = {"us_rare": 12, "us_common": 2}


def training_words(corpora: Path) -> set[str]:
    texts = [
        record["text"]
        for folder in ("train", "text")
        for path in (corpora / folder).glob("*.jsonl")
        for record in json_lines(path)
    ]
    # The lists of people's names are left out, since `held_out` already divides them.
    lists = [p for p in MODELS.glob("lists/*.txt") if not p.name.startswith(("names_", "wordlike_"))]
    texts += [path.read_text(encoding="utf-8") for path in (*MODELS.glob("documents/*.txt"), *lists)]
    # These fill templates too, and the names in eponyms stand for people as well.
    texts += [" ".join(public_list(corpora, name)) for name in ("eponyms", "drugs_brand", "conditions")]
    return {word for text in texts for word in WORD.findall(text.lower())}


def unseen(names: Iterable[str], seen: set[str], most: int) -> list[str]:
    fresh = sorted(
        name
        for name in set(names)
        if held_out(name) and _LATIN_NAME.fullmatch(name) and seen.isdisjoint(WORD.findall(name.lower()))
    )
    return sorted(random.Random(0).sample(fresh, min(most, len(fresh))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    corpora = parser.parse_args().corpora
    seen = training_words(corpora) | GENERIC
    people = {}
    names: set[str] = set()
    for origin, pool in origin_pools(corpora).items():
        given = unseen(pool.women + pool.men, seen, _MOST_NAMES)
        surnames = unseen(pool.surnames, seen, _MOST_NAMES)
        if min(len(given), len(surnames)) >= _FEWEST_NAMES:
            people[origin] = {"weight": _WEIGHTS.get(origin, 1), "given": given, "surnames": surnames}
            names.update(given, surnames)
    with (corpora / "lists/geonames_world_cities.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    towns = {
        group: unseen(
            (r["name"] for r in rows if (r["country"] in _ENGLISH_SPEAKING) == near), seen, _MOST_TOWNS
        )
        for group, near in (("english_speaking", True), ("elsewhere", False))
    }
    content = json.dumps({"people": people, "towns": towns}, ensure_ascii=False)
    (DATA / "pools.json").write_text(
        content.replace("], ", "],\n").replace("}, ", "},\n") + "\n", encoding="utf-8"
    )
    print(f"{len(names):,} names of {len(people)} origins, {sum(map(len, towns.values())):,} towns")


if __name__ == "__main__":
    main()
