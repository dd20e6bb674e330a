"""Reads the words of a fastText `.bin` model. The file is mapped, since published ones take gigabytes."""

import mmap
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from anonymizer.core.errors import AnonymizerError
from anonymizer.noise.arrays import Floats

MAGIC = struct.pack("<i", 793712314)

_TRAINING_ARGUMENTS = struct.Struct("<8x i 28x 3i 12x")  # dimensions, buckets, shortest and longest n-gram
_DICTIONARY_HEADER = struct.Struct("<2i 12x q")  # entries, words, size of the pruning index
_ENTRY_TRAILER_BYTES = 10  # the word's terminator, its count and its type
_MATRIX_HEADER = struct.Struct("<?2q")  # quantized, rows, columns


def entries(path: Path) -> Iterator[tuple[str, Floats]]:
    """Each word with the mean of its own row and its character n-grams' rows, as fastText defines it."""
    with path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    try:
        dimensions, buckets, shortest, longest = _TRAINING_ARGUMENTS.unpack_from(data)
        spellings, offset = _dictionary(data)
        quantized, rows, columns = _MATRIX_HEADER.unpack_from(data, offset)
        if quantized or columns != dimensions or rows != len(spellings) + buckets:
            raise ValueError
        matrix = np.frombuffer(data, "<f4", rows * columns, offset + _MATRIX_HEADER.size).reshape(rows, -1)
    except (struct.error, ValueError):
        raise AnonymizerError(
            "--vectors: this fastText model is quantized or damaged; give its .vec file"
        ) from None
    for row, spelling in enumerate(spellings):
        word = spelling.decode(errors="replace")
        ngrams = _ngrams(f"<{word}>", shortest, longest) if buckets else []
        ngram_rows = [len(spellings) + _hash(ngram) % buckets for ngram in ngrams]
        yield word, matrix[[row, *ngram_rows]].mean(axis=0)


def _dictionary(data: mmap.mmap) -> tuple[list[bytes], int]:
    """The words, without a classifier's labels, and the offset at which the dictionary ends."""
    entry_count, word_count, pruned = _DICTIONARY_HEADER.unpack_from(data, _TRAINING_ARGUMENTS.size)
    offset = _TRAINING_ARGUMENTS.size + _DICTIONARY_HEADER.size
    spellings = []
    for _ in range(entry_count):
        end = data.find(b"\0", offset)
        if end < 0:
            raise ValueError
        spellings.append(data[offset:end])
        offset = end + _ENTRY_TRAILER_BYTES
    return spellings[:word_count], offset + 8 * max(pruned, 0)


def _ngrams(marked: str, shortest: int, longest: int) -> list[str]:
    return [
        marked[start : start + length]
        for length in range(max(shortest, 1), min(longest, len(marked)) + 1)
        for start in range(len(marked) - length + 1)
        if length > 1 or 0 < start < len(marked) - 1
    ]


def _hash(ngram: str) -> int:
    """FNV-1a over signed bytes, which is how fastText has it."""
    value = 2166136261
    for byte in memoryview(ngram.encode()).cast("b"):
        value = ((value ^ byte) * 16777619) & 0xFFFFFFFF
    return value
