import importlib.util

import pytest
import spacy

from anonymizer import Anonymizer, AnonymizerError
from anonymizer.core.labels import canonical_label


@pytest.fixture
def spacy_folder(tmp_path):
    pipeline = spacy.blank("en")
    patterns = [{"label": "GPE", "pattern": "puddle"}, {"label": "CARDINAL", "pattern": "two"}]
    pipeline.add_pipe("entity_ruler").add_patterns(patterns)
    pipeline.to_disk(tmp_path / "pipeline")
    return tmp_path / "pipeline"


@pytest.fixture
def classifier(need, tmp_path):
    """A real BERT without layers, whose weights call the piece "zed" a person."""
    need(importlib.util.find_spec("transformers"), "the extra hub")
    import torch
    import transformers

    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "zed", "##ka", "met"]
    config = transformers.BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=2,
        num_hidden_layers=0,
        num_attention_heads=1,
        max_position_embeddings=34,
        id2label={0: "O", 1: "B-PER"},
    )
    model = transformers.BertForTokenClassification(config).requires_grad_(False)
    embeddings = model.bert.embeddings
    embeddings.position_embeddings.weight.zero_()
    embeddings.token_type_embeddings.weight.zero_()
    embeddings.word_embeddings.weight[:] = torch.tensor([1.0, 0.0])
    embeddings.word_embeddings.weight[5] = torch.tensor([0.0, 1.0])
    model.classifier.weight[:] = torch.eye(2) * 5
    model.save_pretrained(tmp_path / "bert")
    transformers.BertTokenizer({piece: n for n, piece in enumerate(vocabulary)}).save_pretrained(
        tmp_path / "bert"
    )
    return tmp_path / "bert"


def test_a_spacy_pipeline_joins_the_default_model_in_an_ensemble(spacy_folder):
    tool = Anonymizer(models=["default", f"spacy:{spacy_folder}"])
    assert tool.anonymize("Henrietta Okonkwo saw two ducks in a puddle.").text == (
        "[PERSON_1] saw two ducks in a [LOCATION_1]."
    )


def test_a_token_classifier_hides_whole_words_in_every_window(classifier):
    result = Anonymizer(models=[str(classifier)]).anonymize("met " * 100 + "zedka met")
    assert result.text == "met " * 100 + "[PERSON_1] met"


def test_pickled_weights_are_refused(classifier):
    (classifier / "model.safetensors").rename(classifier / "pytorch_model.bin")
    with pytest.raises(AnonymizerError, match="pickled"):
        Anonymizer(models=[str(classifier)])


@pytest.mark.parametrize("name", ["defualt", "./missing/model", "spacy:no_such_pipeline"])
def test_an_unknown_model_is_a_clear_error(cli, name):
    result = cli("run", "--model", name, stdin="x")
    assert (result.status, result.stdout) == (2, "")
    assert result.stderr.startswith("error: --model")


@pytest.mark.parametrize(("theirs", "ours"), [("private_person", "PERSON"), ("private_url", "URL")])
def test_the_labels_of_privacy_filter_map_to_ours(theirs, ours):
    assert canonical_label(theirs) == ours
