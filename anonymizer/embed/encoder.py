"""Turns text into vectors with a sentence encoder in ONNX. No code from the model runs."""

import hashlib
import json
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Encoding, Tokenizer

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.hub import ONNX_FILES, fetch
from anonymizer.detect.ner.features import Floats
from anonymizer.detect.ner.model import open_session
from anonymizer.engine.output import file_digest
from anonymizer.engine.pool import available_cores

# Pinned, since next month's vectors must be comparable with this month's.
_DEFAULT, _REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
_TOKENIZER, _LIMITS, _POOLING = "tokenizer.json", "sentence_bert_config.json", "1_Pooling/config.json"
_FILES = [_TOKENIZER, _LIMITS, _POOLING, *(f"{name}*" for name in ONNX_FILES)]
_WINDOW = 256
# The tokenizer holds some hundred bytes for each piece, so it is given a long text in parts.
_PART = re.compile(r".{1,50000}(?:\s|\Z)|.{50000}", re.DOTALL)


def _folder(name: str) -> Path:
    if name == "default":
        return fetch(_DEFAULT, _FILES, "--encoder", _REVISION)
    if Path(name).is_dir():
        return Path(name)
    # A mistyped path must not go out to the hub as a model's id.
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) and not Path(name).parent.is_dir():
        return fetch(name, _FILES, "--encoder")
    raise AnonymizerError("--encoder: no such model; give default, a folder, or a hub id as owner/name")


def _settings(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def unit_length(vectors: Floats) -> Floats:
    """A row of zeros stays so."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)


class Encoder:
    """Reads each text alone and unpadded, so that its vector never depends on its neighbours."""

    def __init__(self, name: str = "default", jobs: int | None = None) -> None:
        folder, self._jobs = _folder(name), jobs or available_cores()
        weights = next((folder / file for file in ONNX_FILES if (folder / file).is_file()), None)
        if weights is None or not (folder / _TOKENIZER).is_file():
            raise AnonymizerError(f"--encoder needs {_TOKENIZER} and model.onnx; export the model to ONNX")
        self._files = [folder / _TOKENIZER, folder / _POOLING, *sorted(weights.parent.glob("model.onnx*"))]
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
            self._tokenizer.no_padding()
            self._tokenizer.no_truncation()
            window = min(_WINDOW, _settings(folder / _LIMITS).get("max_seq_length") or _WINDOW)
            self._window = window - self._tokenizer.num_special_tokens_to_add(False)
            self._first_only = bool(_settings(folder / _POOLING).get("pooling_mode_cls_token"))
            self._session = open_session(weights, optimize=True)
            self._inputs = [node.name for node in self._session.get_inputs()]
            outputs = [node.name for node in self._session.get_outputs()]
            self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
            self.width = len(self._pooled(self._tokenizer.encode("a")))
        except Exception:  # onnxruntime and tokenizers raise plain exceptions for damaged files.
            raise AnonymizerError("--encoder: cannot run that model; it is damaged, or no encoder") from None
        if self._output == "logits":
            raise AnonymizerError("--encoder: that model is a classifier; choose a sentence encoder")

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(" ".join(file_digest(file) or "" for file in self._files).encode()).hexdigest()

    def encode(self, texts: Sequence[str]) -> Floats:
        """Shape (texts, width), each of length 1, or 0 for an empty text."""
        return unit_length(self.totals(texts))

    def totals(self, texts: Sequence[str]) -> Floats:
        """Each window's vector times its pieces, summed, so that the parts of a text can be added up."""
        with ThreadPoolExecutor(self._jobs) as threads:
            return np.array([*threads.map(self._total, texts)], np.float32).reshape(-1, self.width)

    def _total(self, text: str) -> Floats:
        total = np.zeros(self.width, np.float32)
        # JSON can spell half a surrogate pair, which the tokenizer refuses.
        for part in _PART.finditer(text.encode(errors="replace").decode()):
            pieces = self._tokenizer.encode(part[0], add_special_tokens=False)
            if not len(pieces):
                continue
            # Windows of one size, since a last one of a few pieces would be read without context.
            windows = -(-len(pieces) // self._window)
            pieces.truncate(-(-len(pieces) // windows))
            for window in [pieces, *pieces.overflowing]:
                total += len(window) * self._pooled(self._tokenizer.post_process(window))
        return total

    def _pooled(self, window: Encoding) -> Floats:
        ids = np.array([window.ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors: Floats = self._session.run([self._output], {n: given[n] for n in self._inputs})[0][0]
        return vectors if vectors.ndim == 1 else vectors[0] if self._first_only else vectors.mean(axis=0)
