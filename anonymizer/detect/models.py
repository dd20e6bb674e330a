"""Loads what `--model` names."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Protocol

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.spans import Finding
from anonymizer.detect.ner.lexicon import BUNDLED_MODEL, MULTILINGUAL_MODEL
from anonymizer.language.evidence import BUNDLED, SCRIPTS, WRITTEN_IN
from anonymizer.policy import Policy


class Model(Protocol):
    name: str
    threshold: float
    language: str  # Its filters judge the findings. Empty where the model does not say.

    @property
    def labels(self) -> Sequence[str]: ...

    def find(self, text: str, threshold: float) -> list[Finding]:
        """Findings that reach the threshold. A model may add near misses, which score below it."""


@cache
def _bundled(folder: Path) -> Model:
    from anonymizer.detect.ner.model import NerModel

    return NerModel(folder)


def load_model(name: str) -> Model:
    if name == "default":
        return _bundled(BUNDLED_MODEL)
    if name.startswith("spacy:"):
        from anonymizer.detect.spacy_model import SpacyModel

        return SpacyModel(name.removeprefix("spacy:"))
    if (Path(name) / "model.json").is_file():
        from anonymizer.detect.ner.model import NerModel

        return NerModel(Path(name))
    # A mistyped path must not go out to the hub as a model's id.
    is_hub_id = re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) and not Path(name).parent.is_dir()
    if (Path(name) / "config.json").is_file() or is_hub_id:
        from anonymizer.detect.hub_model import HubModel

        return HubModel(name)
    raise AnonymizerError(
        "--model: no such model; give default, none, a model folder, owner/name, or spacy:NAME"
    )


class Readers:
    """The models of a policy, and which of them read which language."""

    def __init__(self, policy: Policy) -> None:
        self.models = [load_model(name) for name in policy.models if name != "none"]
        self._default = _bundled(BUNDLED_MODEL) if "default" in policy.models else None
        self._settled = policy.language is not None
        if self.models == [self._default] and policy.language not in (None, *BUNDLED):
            raise AnonymizerError(
                f"--language: the bundled models read {', '.join(BUNDLED)}; for another, add --model"
            )

    def of(self, language: str) -> list[Model]:
        """The second bundled model loads when first needed. It is the better guess for any Latin alphabet."""
        if language == "en" or language in SCRIPTS:
            return self.models
        return [_bundled(MULTILINGUAL_MODEL) if model is self._default else model for model in self.models]

    def can_read(self, language: str) -> bool:
        """Whoever names the language, or goes without a model, has decided. So has a model that names none."""
        if self._settled or not self.models or (self._default and language in BUNDLED):
            return True
        codes = ("", language, *WRITTEN_IN.get(language, "").split())
        return any(model.language in codes for model in self.models)
