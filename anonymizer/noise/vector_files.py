"""Reads a user's word vectors: GloVe, word2vec, fastText or a spaCy pipeline's."""

import gzip
import itertools
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from io import BufferedIOBase
from pathlib import Path

import numpy as np

from anonymizer.core.errors import AnonymizerError
from anonymizer.noise import fasttext_model
from anonymizer.noise.arrays import Floats
from anonymizer.noise.vocabulary import ASSETS, Vocabulary, bundled_vocabulary
from anonymizer.noise.words import PLAIN_WORD, normalize
from anonymizer.policy.noise import NoiseSettings

Entry = tuple[str, Floats]

_FORMATS = "give a GloVe, word2vec or fastText file, a spaCy pipeline's folder, or spacy:NAME"
_LONGEST_LINE = 1 << 20
# Squared distances must stay finite in float32.
_LARGEST_COORDINATE = 1e12


def vocabulary_for(settings: NoiseSettings) -> Vocabulary:
    """The vocabulary that the settings name, read once in each process."""
    if settings.vectors is None:
        return bundled_vocabulary()
    return _load(settings.vectors, settings.vocabulary_size)


def spacy_entries(pipeline: str) -> Iterator[Entry]:
    """A pipeline's vectors in key order, which is the order of frequency; row order is not."""
    import spacy

    try:
        vocab = spacy.load(pipeline).vocab
    except (OSError, ValueError, ImportError):
        raise AnonymizerError(
            "--vectors: spaCy cannot load this pipeline; install it, or give the folder with its config.cfg"
        ) from None
    if vocab.vectors.mode != "default" or not vocab.vectors.key2row:
        raise AnonymizerError("--vectors: this pipeline has no table of word vectors; try en_core_web_lg")
    table = np.asarray(vocab.vectors.data)
    for key, row in vocab.vectors.key2row.items():
        if key in vocab.strings:
            yield vocab.strings[key], table[row]


@lru_cache(maxsize=1)
def _load(source: str, size: int) -> Vocabulary:
    if source.startswith("spacy:") or Path(source).is_dir():
        return _select("user's spaCy pipeline", spacy_entries(source.removeprefix("spacy:")), size)
    try:
        return _select("user's vector file", _file_entries(Path(source)), size)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise AnonymizerError(f"--vectors: the file is damaged or cut short; {_FORMATS}") from None
    except OSError:
        raise AnonymizerError(f"--vectors: cannot read the file; check the path, and {_FORMATS}") from None


def _select(name: str, entries: Iterable[Entry], size: int) -> Vocabulary:
    """Takes the first `size` lower-case words. Names and slurs among them are read but never written."""
    found: dict[str, Floats] = {}
    for spelling, vector in entries:
        word = normalize(spelling)
        if spelling.islower() and PLAIN_WORD.fullmatch(word):
            found.setdefault(word, vector)
            if len(found) == size:
                break
    never_written = set(gzip.decompress((ASSETS / "never_written.txt.gz").read_bytes()).decode().split())
    blocked = [word for word in found if word.removesuffix("'s") in never_written]
    outputs = [word for word in found if word.removesuffix("'s") not in never_written]
    if len(outputs) < 2:
        raise AnonymizerError(f"--vectors: fewer than two lower-case words that are not names; {_FORMATS}")
    vectors = np.array([found[word] for word in outputs + blocked])
    if not (np.abs(vectors) < _LARGEST_COORDINATE).all():
        raise AnonymizerError("--vectors: some values are not finite, or far too large; export them again")
    return Vocabulary.from_vectors(name, outputs + blocked, vectors, len(outputs))


def _file_entries(path: Path) -> Iterator[Entry]:
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == fasttext_model.MAGIC:
        yield from fasttext_model.entries(path)
        return
    with gzip.open(path) if magic.startswith(b"\x1f\x8b") else path.open("rb") as stream:
        first = stream.readline(_LONGEST_LINE).removeprefix(b"\xef\xbb\xbf")
        if first.startswith(fasttext_model.MAGIC):
            raise AnonymizerError("--vectors: a fastText model cannot be read compressed; gunzip it first")
        header = first.split()
        if len(header) != 2 or not all(part.isdigit() and len(part) < 10 for part in header):
            yield from _text_entries(itertools.chain([first], stream), len(header) - 1, first_line=1)
            return
        count, dimensions = map(int, header)
        start = stream.tell()
        is_text = _looks_like_text(stream.readline(_LONGEST_LINE))
        stream.seek(start)
        if is_text:
            yield from _text_entries(stream, dimensions, first_line=2)
        else:
            yield from _binary_entries(stream, count, dimensions)


def _looks_like_text(line: bytes) -> bool:
    numbers = line.partition(b" ")[2]
    return len(numbers) > 2 and not numbers.translate(None, b"0123456789+-.eEnaifNI \t\r\n")


def _text_entries(lines: Iterable[bytes], dimensions: int, first_line: int) -> Iterator[Entry]:
    for number, line in enumerate(lines, first_line):
        if line.isspace():
            continue
        # Split from the right: some published GloVe files have keys with spaces in them.
        parts = line.rsplit(maxsplit=max(dimensions, 1))
        try:
            vector = np.array(parts[1:], dtype=np.float64)
        except ValueError:
            vector = np.empty(0)
        if not vector.size or vector.size != dimensions:
            raise AnonymizerError(
                f"--vectors, line {number}: expected a word and as many numbers as on every line; {_FORMATS}"
            )
        yield parts[0].decode(errors="replace"), vector


def _binary_entries(stream: BufferedIOBase, count: int, dimensions: int) -> Iterator[Entry]:
    for _ in range(count):
        spelling = bytearray()
        while (byte := stream.read(1)) not in (b" ", b""):
            spelling += byte
        values = stream.read(4 * dimensions)
        if not values or len(values) != 4 * dimensions:
            raise EOFError
        yield spelling.strip().decode(errors="replace"), np.frombuffer(values, dtype="<f4")
