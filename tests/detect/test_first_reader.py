"""The first reader spares the transformer most words, and must not cost a name."""

import json
import shutil

import numpy as np
import pytest

from anonymizer.core.errors import AnonymizerError
from anonymizer.detect.ner import first_reader
from anonymizer.detect.ner.features import BLANK_LINE, GAP, PIECE, Featurizer
from anonymizer.detect.ner.first_reader import Certainty, FirstReader, abridged, doubtful_words, with_context
from anonymizer.detect.ner.lexicon import BUNDLED_MODEL
from anonymizer.detect.ner.model import FIRST_READER, NerModel, open_session

PLAIN = "The wound was cleaned and closed, and she will come back if the pain gets worse. " * 30
NAMED = PLAIN + "We then went over the results with Sunny and her brother. " + PLAIN


def found(model, text):
    return [text[f.start : f.end] for f in model.find(text, model.threshold) if f.score >= model.threshold]


def test_the_transformer_reads_a_small_part_of_plain_prose(monkeypatch):
    model, lengths = NerModel(BUNDLED_MODEL), []
    read = model.read
    monkeypatch.setattr(model, "read", lambda rows, asked: lengths.append(len(rows)) or read(rows, asked))
    assert found(model, NAMED) == ["Sunny"]
    assert sum(lengths) < len(NAMED.split()) / 4


def test_blocks_change_no_answer(monkeypatch):
    reader = FirstReader(open_session(BUNDLED_MODEL / FIRST_READER))
    rows = Featurizer(BUNDLED_MODEL).encode(NAMED).rows
    monkeypatch.setattr(first_reader, "_BLOCK", len(rows))
    whole = reader.read(rows)
    monkeypatch.setattr(first_reader, "_BLOCK", 37)
    np.testing.assert_allclose(reader.read(rows), whole, atol=1e-5)


def test_only_a_sure_answer_stands_and_a_low_threshold_asks_for_more():
    certainty = Certainty(unlikely=0.01, likely=0.95, clear=0.7)
    chances = np.array(
        [
            [0.995, 0.005, 0, 0, 0],  # Harmless.
            [0.9, 0.1, 0, 0, 0],
            [0.01, 0.5, 0.49, 0, 0],  # One label, though it may begin here or earlier.
            [0.01, 0.5, 0, 0.49, 0],  # Two labels.
        ],
        np.float32,
    )
    assert certainty.below(0.3).doubts(chances).tolist() == [False, True, False, True]
    assert certainty.below(0.01).doubts(chances)[0]


@pytest.mark.parametrize(
    ("text", "doubted"), [("The Okonjo garden", [False, True, False]), ("the okonjo garden", [True] * 3)]
)
def test_a_faint_chance_is_doubted_where_a_word_could_be_a_name(text, doubted):
    chances = np.array([[0.999, 0.001, 0]] * 3, np.float32)
    assert doubtful_words(Featurizer(BUNDLED_MODEL).encode(text), chances, 0.3).tolist() == doubted


def test_a_gap_in_an_abridged_text_reads_as_a_blank_line():
    encoded = Featurizer(BUNDLED_MODEL).encode("one two three four five")
    rows = abridged(encoded, np.array([True, False, False, True, True]))
    assert rows[:, PIECE].tolist() == encoded.rows[[0, 3, 4], PIECE].tolist()
    assert (rows[1:, GAP] == BLANK_LINE).tolist() == [True, False]


@pytest.mark.parametrize("place", [0, 20, 39])
def test_a_doubtful_word_is_read_with_its_context_even_at_an_edge(place):
    words = np.arange(40)
    assert with_context(words == place)[abs(words - place) <= first_reader.CONTEXT].all()


def test_a_folder_that_lost_its_reader_is_refused_unless_it_declares_none(tmp_path):
    folder = shutil.copytree(BUNDLED_MODEL, tmp_path / "model", ignore=shutil.ignore_patterns(FIRST_READER))
    with pytest.raises(AnonymizerError, match="incomplete"):
        NerModel(folder)
    description = json.loads((folder / "model.json").read_bytes())
    (folder / "model.json").write_text(json.dumps(description | {"first_reader": False}))
    assert found(NerModel(folder), NAMED) == ["Sunny"]
