"""Finds and checks what `--base` names. Weights are safetensors or ONNX; no code from the model runs."""

import hashlib
import json
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tokenizers import BertWordPieceTokenizer

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.extras import require
from anonymizer.detect.ner.lexicon import BUNDLED_MODEL, MULTILINGUAL_MODEL
from anonymizer.detect.ner.model import NerModel
from anonymizer.engine.output import file_digest
from anonymizer.language.evidence import BUNDLED
from anonymizer.train.floats import FLOATS

_HUB_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "vocab.txt", "model*.safetensors"]
_NEEDED_PIECES = {"[UNK]", "[CLS]", "[SEP]", ".", "?", "!"}
DAMAGED = "--base: the model's files are incomplete or damaged; copy them again"


@dataclass(frozen=True, repr=False)
class Origin:
    folder: Path
    name: str  # For the card, so never a path, which could hold a name.
    labels: list[str]
    encoder_layers: int = 0  # Set for a BERT encoder, which has no labels yet.
    rounds: list[Any] = field(
        default_factory=list
    )  # The merges that led to it, which the next one accounts for.

    def files(self) -> list[Path]:
        patterns = _HUB_FILES if self.encoder_layers else ["*.onnx", "*.json", "*.npz", "*.safetensors"]
        return sorted(path for pattern in patterns for path in self.folder.glob(pattern))

    def weights_digest(self) -> str:
        """Alike at all sites that start from the same weights, wherever they keep them."""
        patterns = ["model*.safetensors"] if self.encoder_layers else ["front.onnx", "back.onnx", FLOATS]
        paths = sorted(path for pattern in patterns for path in self.folder.glob(pattern))
        return hashlib.sha256(json.dumps([file_digest(path) for path in paths]).encode()).hexdigest()

    def write_vocabulary(self, folder: Path) -> None:
        """The base's word pieces as they are. Nothing is added, so no word of the user's data can enter."""
        shutil.copyfile(
            (BUNDLED_MODEL if self.encoder_layers else self.folder) / "lexicon.npz", folder / "lexicon.npz"
        )
        (folder / "tokenizer.json").write_bytes(_tokenizer(self.folder))


def find_origin(name: str, locale: str = "en_US") -> Origin:
    fitting = MULTILINGUAL_MODEL if locale.partition("_")[0] in BUNDLED[1:] else BUNDLED_MODEL
    folder = fitting if name == "default" else Path(name)
    if (folder / "model.json").is_file():
        model = NerModel(folder)
        rounds = json.loads((folder / "model.json").read_bytes()).get("rounds", [])
        return Origin(folder, model.name, model.labels, rounds=rounds)
    if (folder / "config.json").is_file():
        return _encoder(folder, "a BERT encoder from a local folder")
    # A mistyped path must not go out to the hub as a model's id.
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) and not folder.parent.is_dir():
        folder = _download(name)
        return _encoder(folder, f"{name}, revision {folder.name}")
    raise AnonymizerError("--base: no such model; give default, a model folder, or a hub id as owner/name")


def _download(model_id: str) -> Path:
    hub = require("huggingface_hub", "train")
    require("huggingface_hub.utils", "train").disable_progress_bars()
    try:
        return Path(hub.snapshot_download(model_id, allow_patterns=_HUB_FILES))
    except Exception:  # The hub client raises errors of several HTTP libraries.
        raise AnonymizerError(
            "--base: cannot fetch that model; check its id and the network, or give a folder"
        ) from None


def _tokenizer(folder: Path) -> bytes:
    if (folder / "tokenizer.json").is_file():
        return (folder / "tokenizer.json").read_bytes()
    options = folder / "tokenizer_config.json"
    settings = json.loads(options.read_bytes()) if options.is_file() else {}
    tokenizer = BertWordPieceTokenizer(
        str(folder / "vocab.txt"),
        lowercase=settings.get("do_lower_case", True),
        strip_accents=settings.get("strip_accents"),
    )
    return str(tokenizer.to_str()).encode()


def _encoder(folder: Path, name: str) -> Origin:
    unsuited = AnonymizerError(
        "--base: only BERT and DistilBERT encoders with a WordPiece vocabulary can be trained; "
        "try google-bert/bert-base-multilingual-cased"
    )
    try:
        config = json.loads((folder / "config.json").read_bytes())
        layers = int(config.get("num_hidden_layers") or config.get("n_layers") or 0)
        if (
            config.get("model_type") not in ("bert", "distilbert")
            or config.get("hidden_act", config.get("activation")) != "gelu"
            or config.get("position_embedding_type", "absolute") != "absolute"
            or layers < 2
        ):
            raise unsuited
        vocabulary = json.loads(_tokenizer(folder))["model"]
        # Older files leave out the type. Only WordPiece has this limit.
        if "max_input_chars_per_word" not in vocabulary or not _NEEDED_PIECES.issubset(vocabulary["vocab"]):
            raise unsuited
    except AnonymizerError:
        raise
    except Exception:  # tokenizers raises plain exceptions.
        raise AnonymizerError(DAMAGED) from None
    if not any(folder.glob("model*.safetensors")):
        raise AnonymizerError(
            "--base: found no model.safetensors; pickled weights can run code, so convert them"
        )
    return Origin(folder, name, [], layers)
