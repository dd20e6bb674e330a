"""Mark in the six-language lexicon the words of drugs, organisms, conditions, eponyms and abbreviations.

python -m models.multilingual.terms CORPORA WORK
"""

import argparse
import re
from pathlib import Path

import numpy as np

from anonymizer.detect.ner.lexicon import ABBREVIATION, DRUG, EPONYM, Entry, word_hash
from anonymizer.language.cues import bundled_list
from models.multilingual.lexicon import write_lexicon
from models.multilingual.sources import LANGUAGES, lexicon_words
from models.ner.sources import own_list, public_list
from models.ner.terms import term_flags

# A word of lower rank than this is an everyday one, whatever it means in English medicine.
_EVERYDAY = 4000
_SHORTEST_GENERIC = 8


def local_drugs(corpora: Path) -> set[str]:
    """International names differ mostly in their ending: omeprazole, Omeprazol, omeprazolo."""
    generic = {drug.lower() for drug in public_list(corpora, "drugs_generic") if drug.isalpha()}
    stems = {drug.removesuffix("e") for drug in generic if len(drug) >= _SHORTEST_GENERIC}
    stems |= {stem.replace("ph", "f").replace("th", "t").replace("y", "i") for stem in stems}
    brands = own_list("european_drugs") + [
        drug for language in LANGUAGES for drug in bundled_list(f"drugs_{language}")
    ]
    return {stem + ending for stem in stems for ending in ("", "e", "a", "o")} | set(
        re.findall(r"[^\W\d]{4,}", " ".join(brands))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpora", "work"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    with np.load(arguments.work / "vocabulary/lexicon.npz") as arrays:
        hashes = np.cumsum(arrays["hash_steps"], dtype=np.uint32).tolist()
        columns = [arrays[name].tolist() for name in Entry._fields if name != "terms"]
    entries = {key: Entry(*row) for key, *row in zip(hashes, *columns, strict=True) if any(row)}
    flags = term_flags(arguments.corpora)
    for drug in local_drugs(arguments.corpora):
        flags[word_hash(drug)] = flags.get(word_hash(drug), 0) | DRUG
    everyday = {
        word_hash(spelling)
        for language in LANGUAGES
        for spelling, rank, *_ in lexicon_words(arguments.work, language)[:_EVERYDAY]
        if rank < _EVERYDAY
    }
    for key, terms in flags.items():
        entry = entries.get(key, Entry())
        # A listed name must not pass for a drug, as Allegra would.
        kept = terms & (EPONYM | ABBREVIATION) if entry.lists else terms
        if kept and key not in everyday:
            entries[key] = entry._replace(terms=kept)
    write_lexicon(entries, arguments.work)


if __name__ == "__main__":
    main()
