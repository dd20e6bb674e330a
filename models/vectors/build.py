"""Derives the noise stage's assets from en_core_web_lg, WordNet and two word lists. See README.md."""

import argparse
import gzip
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from anonymizer.noise.arrays import Floats
from anonymizer.noise.mechanisms.exponential import Exponential
from anonymizer.noise.vector_files import spacy_entries
from anonymizer.noise.vocabulary import ASSETS, Vocabulary
from anonymizer.noise.words import STOP_WORDS
from anonymizer.policy.noise import NoiseSettings
from models.vectors.word_choice import choose_words
from models.vectors.wordnet import WordNet, broader_words

DIMENSIONS = 100
# A power of two, so that coordinates, their differences and therefore the neighbour table are exact.
STEP_SIZE = 1 / 32
_CONTRACTION_RANK = 200


def with_contractions(source: dict[str, Floats]) -> dict[str, Floats]:
    """Adds "isn't" and its kin among the common words, each halfway between the parts the source has."""
    contractions = {}
    for word in sorted(word for word in STOP_WORDS if "'" in word):
        cut = word.index("'") - word.endswith("n't")
        stem = {"wo": "will", "ca": "can"}.get(word[:cut], word[:cut])
        contractions[word] = (source[stem] + source[word[cut:]]) / 2
    return dict(list(source.items())[:_CONTRACTION_RANK]) | contractions | source


def reduce(vectors: Floats, output_count: int, dimensions: int) -> NDArray[np.int8]:
    """The leading principal components in whole steps, and a last row of zeros: the centroid."""
    centred = vectors - vectors[:output_count].mean(axis=0)
    axes = np.linalg.eigh(np.cov(centred[:output_count], rowvar=False)).eigenvectors[:, ::-1][:, :dimensions]
    # An eigenvector's sign is arbitrary, and differs between linear algebra libraries.
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(dimensions)])
    steps = np.clip(np.rint(centred @ axes / STEP_SIZE), -127, 127)
    return np.vstack([steps, np.zeros(dimensions)]).astype(np.int8)


def write_archive(
    path: Path, words: list[str], output_count: int, steps: NDArray[np.int8], broader: list[int]
) -> None:
    vocabulary = Vocabulary("in the making", words, output_count, steps.astype(np.float32) * STEP_SIZE)
    search = Exponential(NoiseSettings("exponential", epsilon=1), vocabulary)
    neighbours = np.sort(search.heaviest(np.arange(len(steps))), axis=1)
    np.savez_compressed(
        path,
        words=np.frombuffer("\n".join(words).encode("ascii"), dtype=np.uint8),
        output_count=output_count,
        steps=steps,
        step_size=np.float32(STEP_SIZE),
        neighbours=neighbours.astype(np.uint16),
        broader=np.array([*broader, len(words)], dtype=np.uint16),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpora", type=Path, help="folder with lists/census1990_*.tsv and text/*_notes.jsonl"
    )
    parser.add_argument("--pipeline", default="en_core_web_lg", help="its name, or its folder")
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    parser.add_argument("--dictionary", type=Path, default=Path("/usr/share/dict/american-english"))
    parser.add_argument("--dimensions", type=int, default=DIMENSIONS)
    parser.add_argument("--output", type=Path, default=ASSETS)
    arguments = parser.parse_args()

    source = with_contractions(dict(spacy_entries(arguments.pipeline)))
    wordnet = WordNet(arguments.wordnet)
    choice = choose_words(list(source), wordnet, arguments.dictionary, arguments.corpora)
    words, output_count = choice.written + choice.read_only, len(choice.written)
    steps = reduce(np.array([source[word] for word in words]), output_count, arguments.dimensions)
    broader = broader_words(wordnet, words, output_count, unranked=set(STOP_WORDS))

    arguments.output.mkdir(parents=True, exist_ok=True)
    write_archive(arguments.output / "vocabulary.npz", words, output_count, steps, broader)
    never_written = "\n".join(sorted(choice.never_written)).encode("ascii")
    (arguments.output / "never_written.txt.gz").write_bytes(gzip.compress(never_written, mtime=0))
    print(f"{output_count} words written, {len(words)} read, {len(choice.never_written)} never written")


if __name__ == "__main__":
    main()
