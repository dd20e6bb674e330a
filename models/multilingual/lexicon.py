"""Derive the model's lexicon from the word vectors of spaCy's pipelines for the six languages.

python -m models.multilingual.lexicon PIPELINES CORPORA WORK
"""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import spacy
from numpy.typing import NDArray
from sklearn.cluster import MiniBatchKMeans
from sklearn.linear_model import LogisticRegression

from anonymizer.detect.ner.lexicon import CITY, CLUSTERS, FIRST_NAME, PROPER_CASING, Entry, fold, word_hash
from models.multilingual.sources import CORPORA, LANGUAGES, faker_names, faker_towns, records
from models.ner.lexicon import casing, name_lists
from models.ner.sources import own_list

KINDS = ("plain", "first", "surname", "place", "organization")
# The chance of each kind of name is stored in five steps.
KIND_EDGES = [0.08, 0.25, 0.5, 0.8]
_CLUSTERS_EACH = CLUSTERS // len(LANGUAGES)
# Beyond this rank only names and German nouns are kept, since their capital misleads.
_PLAIN_RANKS = 200_000


class Word(NamedTuple):
    spelling: str  # The most frequent one.
    rank: int
    kind: str  # Empty where that is unsure.
    entry: Entry


def _known_kinds(corpora: Path, language: str, lists: dict[str, int]) -> dict[str, int]:
    """Words of which lists and corpora give one kind only."""
    women, men, surnames = faker_names(language)
    plain = (corpora / "lists/drugs_generic.txt").read_text("utf-8").split("\n")
    organizations = own_list("companies")
    places = faker_towns(language) + [word for word, flags in lists.items() if flags == CITY]
    for corpus in CORPORA[language]:
        for record in records(corpora, corpus):
            text = record["text"]
            for span in record["spans"]:
                start, end = span["start"], span["end"]
                if text[start].isupper() and span["label"] in ("ORGANIZATION", "LOCATION"):
                    (places if span["label"] == "LOCATION" else organizations).append(text[start:end])
                text = text[:start] + " " * (end - start) + text[end:]
            if corpus in ("germeval_de", "uner_pud_de"):
                plain += re.findall(r"\b[A-ZÄÖÜ]\w+", text)
    first = women + men + [word for word, flags in lists.items() if flags & FIRST_NAME]
    kinds: dict[str, int] = {}
    for kind, words in enumerate((plain, first, surnames, places, organizations)):
        for word in set(map(fold, words)):
            kinds[word] = -1 if word in kinds else kind
    return kinds


def _words(pipeline: Path, corpora: Path, language: str, lists: dict[str, int]) -> Iterator[Word]:
    vocab = spacy.vocab.Vocab().from_disk(pipeline / "vocab")
    vectors = np.asarray(vocab.vectors.data)
    vectors = vectors - vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    lower: dict[str, tuple[int, int]] = {}
    capital: dict[str, tuple[int, int]] = {}
    commonest: dict[str, tuple[str, int, int]] = {}
    for rank, (key, row) in enumerate(vocab.vectors.key2row.items(), 2):
        word = vocab.strings[key]
        if word.isalpha() and (folded := fold(word)).isascii():
            (lower if word.islower() else capital).setdefault(folded, (rank, row))
            commonest.setdefault(folded, (word, rank, row))
    casings = {word: casing(lower.get(word, (0,))[0], capital.get(word, (0,))[0]) for word in commonest}
    known = _known_kinds(corpora, language, lists)
    taught = [(row, 0) for word, (rank, row) in capital.items() if casings[word] <= 3 and rank < 150_000]
    taught += [
        (row, known[word])
        for word, (_, row) in capital.items()
        if casings[word] > PROPER_CASING and known.get(word, -1) >= 0
    ]
    rows, kinds = np.array(taught).T
    classifier = LogisticRegression(C=5, class_weight="balanced", max_iter=200).fit(vectors[rows], kinds)
    chances = classifier.predict_proba(vectors)
    codes = 1 + np.searchsorted(KIND_EDGES, chances[:, 1:]) @ 5 ** np.arange(4)
    fitted = MiniBatchKMeans(_CLUSTERS_EACH, random_state=0, n_init=1).fit(vectors[:150_000])
    clusters = fitted.predict(vectors) + 1 + LANGUAGES.index(language) * _CLUSTERS_EACH
    likeliest, surest = chances.argmax(axis=1).tolist(), chances.max(axis=1).tolist()
    for word, (spelling, rank, row) in commonest.items():
        named_row = capital.get(word, (0, row))[1]
        usage, is_plain = casings[word], likeliest[named_row] == 0 or casings[word] <= 3
        if is_plain and rank > _PLAIN_RANKS and (language != "de" or spelling.islower()):
            continue
        if is_plain and language == "de":
            usage = min(usage, PROPER_CASING - 1)
        kind = KINDS[likeliest[named_row]] if surest[named_row] > 0.6 else ""
        if usage <= 3 or (kind != "plain" and usage <= PROPER_CASING):
            kind = "plain" if usage <= 3 else ""
        entry = Entry(int(clusters[row]), int(codes[named_row]), usage, lists.get(word, 0))
        yield Word(spelling, rank, kind, entry)


def kind_levels() -> NDArray[np.float32]:
    """For each code in the column of residuals, how strongly it speaks for each kind of name."""
    levels = np.arange(CLUSTERS)[:, None] // 5 ** np.arange(4) % 5
    return np.column_stack([levels / 4, 1 - levels.max(axis=1) / 4]).astype(np.float32)


def write_lexicon(entries: dict[int, Entry], work: Path) -> None:
    hashes = sorted(entries)
    table = np.array([entries[key] for key in hashes], np.uint16).T
    columns = dict(zip(Entry._fields, [*table[:2], *table[2:].astype(np.uint8)], strict=True))
    steps = np.diff(hashes, prepend=0).astype(np.uint32)
    np.savez_compressed(work / "vocabulary/lexicon.npz", allow_pickle=False, hash_steps=steps, **columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("pipelines", "corpora", "work"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    lists = name_lists(arguments.corpora)
    best: dict[int, Word] = {}
    (arguments.work / "vocabulary").mkdir(parents=True, exist_ok=True)
    for language in LANGUAGES:
        (pipeline,) = arguments.pipelines.glob(f"{language}_core_news_*/{language}_core_news_*")
        words = list(_words(pipeline, arguments.corpora, language, lists))
        listed = [(word.spelling, word.rank, word.kind, word.entry.cluster) for word in words]
        (arguments.work / f"words_{language}.json").write_text(json.dumps(listed), encoding="utf-8")
        for word in words:
            # Of the languages that share a word, the one that uses it most describes it.
            key = word_hash(word.spelling)
            if key not in best or word.rank < best[key].rank:
                best[key] = word
    write_lexicon({key: word.entry for key, word in best.items()}, arguments.work)


if __name__ == "__main__":
    main()
