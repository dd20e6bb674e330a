"""A Hugging Face token classifier as a detector. Weights are safetensors or ONNX; no code from the model runs."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.extras import require
from anonymizer.core.hub import ONNX_FILES, fetch
from anonymizer.core.labels import canonical_label
from anonymizer.core.spans import Finding
from anonymizer.detect.ner.features import Floats
from anonymizer.detect.ner.model import open_session
from anonymizer.detect.text import UNSPACED_LETTER

_WINDOW, _OVERLAP = 256, 32
_TOKENIZER_FILES = [
    "config.json",
    "tokenizer*.json",
    "special_tokens_map.json",
    "vocab.*",
    "merges.txt",
    "*.model",
]


def _download(model_id: str) -> Path:
    folder = fetch(model_id, [*_TOKENIZER_FILES, "model*.safetensors*"], "--model")
    return folder if any(folder.glob("*.safetensors")) else fetch(model_id, ONNX_FILES, "--model")


def _runner(folder: Path, transformers: Any) -> Callable[[dict[str, Any]], Floats]:
    """A function from the tokenizer's arrays for one window to its logits."""
    if any(folder.glob("*.safetensors")):
        torch = require("torch", "hub")
        model = transformers.AutoModelForTokenClassification.from_pretrained(
            folder, use_safetensors=True, trust_remote_code=False
        ).requires_grad_(False)
        return lambda inputs: (
            model(**{k: torch.from_numpy(v) for k, v in inputs.items()}).logits[0].float().numpy()
        )
    for name in ONNX_FILES:
        if (folder / name).is_file():
            session = open_session(folder / name, optimize=True)
            names = [node.name for node in session.get_inputs()]
            return lambda inputs: session.run(
                None, {n: inputs.get(n, inputs["input_ids"] * 0) for n in names}
            )[0][0]
    raise AnonymizerError(
        "--model: found no safetensors or ONNX weights; pickled weights can run code, so convert them"
    )


def _is_spaced(letter: str) -> bool:
    """In a script without spaces, a run of letters is a clause and not a word."""
    return letter.isalnum() and not UNSPACED_LETTER.begins(letter)


class HubModel:
    threshold, language = 0.5, ""

    def __init__(self, name: str) -> None:
        transformers = require("transformers", "hub")
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = Path(name) if Path(name).is_dir() else _download(name)
        self.name = "folder" if Path(name).is_dir() else name
        try:
            config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
            if not any(kind.endswith("ForTokenClassification") for kind in config.architectures or ()):
                raise AnonymizerError(
                    "--model: that model is not a token classifier; choose one trained for NER"
                )
            self._run = _runner(folder, transformers)
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        except AnonymizerError:
            raise
        except Exception:  # transformers raises many kinds for a damaged or unknown model.
            raise AnonymizerError(
                "--model: cannot load that model; it is damaged, or needs remote code"
            ) from None
        self._window = min(_WINDOW, config.max_position_embeddings - 2)
        self._tags: list[str] = [config.id2label[n] for n in range(len(config.id2label))]
        self._tag_labels = [canonical_label(re.sub(r"^[BIESLU]-", "", tag)) for tag in self._tags]
        if "B-private_person" in self._tags:
            # Elsewhere this name may be a user's own label, so it is no general alias.
            self._tag_labels = [label.replace("ACCOUNT_NUMBER", "ID") for label in self._tag_labels]
        self._wanted = np.array([label not in ("O", "MISC") for label in self._tag_labels])
        self.labels = sorted(set(self._tag_labels) - {"O", "MISC"})

    def find(self, text: str, threshold: float) -> list[Finding]:
        windows = self._tokenizer(
            text,
            max_length=self._window,
            stride=min(_OVERLAP, self._window // 4),
            truncation=True,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        findings = []
        for number, offsets in enumerate(windows["offset_mapping"]):
            logits = self._run(
                {name: np.array([windows[name][number]]) for name in self._tokenizer.model_input_names}
            )
            chances = np.exp(logits - logits.max(axis=1, keepdims=True))
            findings += self._decode(
                text, offsets, chances / chances.sum(axis=1, keepdims=True) * self._wanted, threshold
            )
        return findings

    def _decode(
        self, text: str, offsets: list[tuple[int, int]], chances: Floats, threshold: float
    ) -> list[Finding]:
        findings: list[Finding] = []
        for (start, end), row in zip(offsets, chances, strict=True):
            if row.sum() < threshold or start == end or (findings and end <= findings[-1].end):
                continue
            # A piece of a word stands for the whole word.
            while _is_spaced(text[start]) and _is_spaced(text[max(0, start - 1) : start]):
                start -= 1
            while _is_spaced(text[end - 1]) and _is_spaced(text[end : end + 1]):
                end += 1
            tag = int(row.argmax())
            label, last = self._tag_labels[tag], findings[-1] if findings else None
            if (
                last
                and last.label == label
                and self._tags[tag][:2] != "B-"
                and text[last.end : start] in ("", " ")
            ):
                findings[-1] = last.at(last.start, end)
            else:
                findings.append(
                    Finding(start, end, label, round(min(1.0, float(row.sum())), 3), f"hub:{self.name}")
                )
        return findings
