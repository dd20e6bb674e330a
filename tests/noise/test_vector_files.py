"""`--vectors`, in each format."""

import gzip
import struct

import numpy as np
import pytest

from anonymizer.core.errors import AnonymizerError
from anonymizer.noise.guarantee import describe
from anonymizer.noise.stage import Noise
from anonymizer.noise.vector_files import vocabulary_for
from anonymizer.policy.noise import NoiseSettings

ENTRIES = {
    "lamp": [1.0, 0.5],
    "jennifer": [9.0, 9.0],
    "Paris": [5.0, 5.0],
    "1984": [4.0, 4.0],
    "jalapeño": [0.0, 2.0],
    "zorblet": [-1.0, 0.25],
}
GLOVE = "".join(f"{word} {x} {y}\n" for word, (x, y) in ENTRIES.items()).encode()
WORD2VEC_BINARY = b"6 2\n" + b"".join(
    word.encode() + b" " + struct.pack("<2f", *vector) + b"\n" for word, vector in ENTRIES.items()
)


def fasttext_model(rows, buckets=0, ngram_length=0):
    arguments = struct.pack("<12id", 2, 5, 1, 1, 5, 1, 1, 1, buckets, ngram_length, ngram_length, 100, 1e-4)
    dictionary = struct.pack("<3i2q", len(ENTRIES), len(ENTRIES), 0, 100, -1)
    dictionary += b"".join(word.encode() + b"\0" + struct.pack("<qb", 1, 0) for word in ENTRIES)
    matrix = struct.pack("<?2q", False, len(rows), 2) + np.array(rows, dtype="<f4").tobytes()
    return struct.pack("<2i", 793712314, 12) + arguments + dictionary + matrix


FILES = {
    "glove": GLOVE,
    "glove with spaces in a key": GLOVE + b". . . 1 2\n",
    "glove from windows": b"\xef\xbb\xbf" + GLOVE.replace(b"\n", b"\r\n") + b"\r\n",
    "fasttext text": b"6 2\n" + GLOVE.replace(b"\n", b" \n"),
    "gzipped text": gzip.compress(b"6 2\n" + GLOVE),
    "word2vec binary": WORD2VEC_BINARY,
    "gzipped binary": gzip.compress(WORD2VEC_BINARY),
    "fasttext binary": fasttext_model(list(ENTRIES.values())),
}


def settings_for(tmp_path, content, **options):
    (tmp_path / "jennifer.vec").write_bytes(content)
    return NoiseSettings("laplace", 1e6, vectors=str(tmp_path / "jennifer.vec"), **options)


def assert_holds_the_entries(vocabulary):
    assert (vocabulary.words, vocabulary.output_count) == (["lamp", "jalapeno", "zorblet", "jennifer"], 3)
    assert vocabulary.vectors[:4].tolist() == [[1, 0.5], [0, 2], [-1, 0.25], [9, 9]]


@pytest.mark.parametrize("kind", FILES)
def test_each_format_gives_the_same_vocabulary(tmp_path, kind):
    assert_holds_the_entries(vocabulary_for(settings_for(tmp_path, FILES[kind])))


def test_fasttext_words_are_averaged_with_their_ngrams(tmp_path):
    # "<lamp>" has three 4-grams, and a single bucket takes them all.
    model = fasttext_model([*ENTRIES.values(), [5, 0.5]], buckets=1, ngram_length=4)
    assert vocabulary_for(settings_for(tmp_path, model)).vectors[0].tolist() == [4, 0.5]


def test_spacy_pipeline(tmp_path):
    import spacy

    pipeline = spacy.blank("en")
    for word, vector in ENTRIES.items():
        pipeline.vocab.set_vector(word, np.array(vector, dtype=np.float32))
    pipeline.to_disk(tmp_path)
    assert_holds_the_entries(vocabulary_for(NoiseSettings("tem", 3, vectors=f"spacy:{tmp_path}")))


def test_names_in_a_users_vectors_are_not_written_and_the_path_is_not_reported(tmp_path):
    settings = settings_for(tmp_path, GLOVE)
    assert Noise(settings).rewrite(["Zorblet Jennifer"])[0] == ["zorblet jalapeno"]
    assert "jennifer" not in str(describe(settings, 2))


def test_vocabulary_size_takes_the_first_words(tmp_path):
    vocabulary = vocabulary_for(settings_for(tmp_path, GLOVE, vocabulary_size=3))
    assert vocabulary.words == ["lamp", "jalapeno", "jennifer"]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "line 1"),
        (b"Dear Jennifer, thank you\n", "line 1"),
        (b"lamp 1 2\njennifer 3\n", "line 2"),
        (b"lamp 1 2\ndesk nan 3\n", "not finite"),
        (b"lamp 1 2\njennifer 3 4\n", "fewer than two"),
        (WORD2VEC_BINARY[:-6], "cut short"),
        (gzip.compress(GLOVE)[:-12], "cut short"),
        (FILES["fasttext binary"][:-6], "damaged"),
        (gzip.compress(FILES["fasttext binary"]), "gunzip"),
    ],
    ids=range(9),
)
def test_bad_files_are_refused_without_quoting_them(tmp_path, content, complaint):
    with pytest.raises(AnonymizerError, match=complaint) as error:
        vocabulary_for(settings_for(tmp_path, content))
    assert "jennifer" not in str(error.value).lower()


@pytest.mark.parametrize("source", ["no/such/file.txt", "spacy:no_such_pipeline"])
def test_a_missing_source_is_refused(source):
    with pytest.raises(AnonymizerError, match=r"--vectors: .*cannot"):
        vocabulary_for(NoiseSettings("tem", 3, vectors=source))
