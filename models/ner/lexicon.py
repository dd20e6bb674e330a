"""Derive the model's lexicon from spaCy's en_core_web_lg vectors and the public name lists.

python -m models.ner.lexicon EN_CORE_WEB_LG CORPORA WORK
"""

import argparse
import csv
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from spacy.vocab import Vocab

from anonymizer.detect.ner.lexicon import (
    CITY,
    CLUSTERS,
    FIRST_NAME,
    SURNAME,
    Entry,
    fold,
    word_hash,
)
from models.ner.sources import census_names
from models.ner.terms import write_lexicon

# Edges of log2(rank in lower case / rank with a capital), between casings 2 to 8.
CASING_EDGES = [-3.0, -1.5, -0.4, 0.4, 1.2, 2.5]


def cluster(vectors: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
    """Spherical k-means, fitted on samples."""
    random = np.random.default_rng(0)
    centres = vectors[random.choice(len(vectors), CLUSTERS, replace=False)].copy()
    for _ in range(12):
        sample = vectors[random.choice(len(vectors), 80_000, replace=False)]
        sums = centres * 0.01
        np.add.at(sums, (sample @ centres.T).argmax(axis=1), sample)
        centres = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    return centres, np.concatenate(
        [(part @ centres.T).argmax(axis=1) for part in np.array_split(vectors, 20)]
    )


def name_lists(corpora: Path) -> dict[str, int]:
    with (corpora / "lists/geonames_world_cities.csv").open(encoding="utf-8") as file:
        cities = [row["name"] for row in csv.DictReader(file) if row["name"].isalpha()]
    first_names = census_names(corpora, "first_female") + census_names(corpora, "first_male")
    lists: dict[str, int] = {}
    for flag, words in (
        (FIRST_NAME, first_names),
        (SURNAME, census_names(corpora, "surnames")),
        (CITY, cities),
    ):
        for word in map(fold, words):
            lists[word] = lists.get(word, 0) | flag
    return lists


def casing(lower_rank: int, capital_rank: int) -> int:
    if lower_rank and capital_rank:
        return 2 + int(np.searchsorted(CASING_EDGES, math.log2(lower_rank / capital_rank)))
    return 1 if lower_rank else 9 if capital_rank else 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("pipeline", "corpora", "work"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    vocab = Vocab().from_disk(arguments.pipeline / "vocab")
    vectors = np.asarray(vocab.vectors.data)
    vectors = vectors - vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    centres, clusters = cluster(vectors)
    vectors -= centres[clusters] * (vectors * centres[clusters]).sum(axis=1, keepdims=True)
    residual_centres, residuals = cluster(vectors)
    lower: dict[str, tuple[int, int]] = {}
    capital: dict[str, tuple[int, int]] = {}
    for rank, (key, row) in enumerate(vocab.vectors.key2row.items(), 2):
        word = vocab.strings[key]
        if word.isalpha():
            (lower if word.islower() else capital).setdefault(fold(word), (rank, row))
    lists = name_lists(arguments.corpora)
    entries: dict[int, Entry] = {}
    for word in [*lower, *capital, *lists]:
        lower_rank, row = lower.get(word, (0, -1))
        capital_rank, row = capital.get(word, (0, row))
        codes = (int(clusters[row]) + 1, int(residuals[row]) + 1) if row >= 0 else (0, 0)
        rarity = int(math.log2(lower_rank)) if lower_rank else 0
        entry = Entry(*codes, casing(lower_rank, capital_rank), lists.get(word, 0), rarity)
        entries.setdefault(word_hash(word), entry)
    write_lexicon(entries)
    words = (word for word in {**lower, **capital} if word.isascii())
    (arguments.work / "words.txt").write_text("\n".join(words), encoding="utf-8")
    np.save(arguments.work / "centres.npy", np.stack([centres, residual_centres]))


if __name__ == "__main__":
    main()
