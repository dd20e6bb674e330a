"""Mark in the lexicon the words of drugs, organisms, conditions, eponyms and abbreviations.

python -m models.ner.terms CORPORA
"""

import argparse
import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from anonymizer.detect.ner.lexicon import (
    ABBREVIATION,
    BUNDLED_MODEL,
    CONDITION,
    DRUG,
    EPONYM,
    ORGANISM,
    Entry,
    load_lexicon,
    word_hash,
)
from anonymizer.detect.phrases import bundled_list
from models.ner.sources import own_list, public_list

_LETTERS = re.compile(r"[^\W\d_]{2,}")
# A word of lower rank than two to this power is everyday English, whatever phrase it stands in.
_EVERYDAY = 13


def write_lexicon(entries: dict[int, Entry]) -> None:
    hashes = sorted(entries)
    table = np.array([entries[key] for key in hashes], np.uint16)
    columns = {
        name: table[:, n].astype(np.uint16 if n < 2 else np.uint8) for n, name in enumerate(Entry._fields)
    }
    steps = np.diff(hashes, prepend=0).astype(np.uint32)
    # Unpacking would take a twentieth of the time to a first result, and the wheel is compressed anyway.
    np.savez(BUNDLED_MODEL / "lexicon.npz", allow_pickle=False, hash_steps=steps, **columns)


def eponyms(corpora: Path) -> list[str]:
    return public_list(corpora, "eponyms") + own_list("eponyms")


def eponym_names(corpora: Path) -> list[str]:
    """The people and places that diseases, signs and instruments are named after."""
    words = {word for phrase in eponyms(corpora) for word in _LETTERS.findall(phrase)}
    entries = {word: load_lexicon()[word] for word in words if word.istitle() and len(word) > 2}
    return sorted(word for word, e in entries.items() if e.is_proper_name or (e.lists and e.casing > 2))


def term_flags(corpora: Path) -> dict[int, int]:
    def words(*lists: str) -> set[str]:
        found = {word for name in lists for word in _LETTERS.findall(" ".join(public_list(corpora, name)))}
        return {word for word in found if len(word) > 3 and not 0 < load_lexicon()[word].rarity < _EVERYDAY}

    named = set(eponym_names(corpora))
    conditions = words("conditions", "icd10cm")
    named |= {word for word in conditions if word.istitle() and load_lexicon()[word].lists} - {
        word.title() for word in conditions if word.islower()
    }
    short = public_list(corpora, "abbreviations") + own_list("shorthand")
    flags: dict[int, int] = defaultdict(int)
    for flag, group in (
        (DRUG, words("drugs_generic", "drugs_brand") | set(bundled_list("drugs"))),
        (ORGANISM, words("organisms")),
        (CONDITION, conditions - named),
        (EPONYM, named),
        (ABBREVIATION, {word for word in short if len(word) > 1}),
    ):
        for word in filter(str.isalpha, group):
            flags[word_hash(word)] |= flag
    return flags


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    with np.load(BUNDLED_MODEL / "lexicon.npz") as arrays:
        hashes = np.cumsum(arrays["hash_steps"], dtype=np.uint32).tolist()
        columns = [arrays[name].tolist() for name in Entry._fields if name != "terms"]
    entries = {key: Entry(*row) for key, *row in zip(hashes, *columns, strict=True) if any(row)}
    for key, flags in term_flags(parser.parse_args().corpora).items():
        entries[key] = entries.get(key, Entry())._replace(terms=flags)
    write_lexicon(entries)


if __name__ == "__main__":
    main()
