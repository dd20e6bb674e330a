"""Our detector as a Presidio recognizer, and our replacements as a Presidio operator."""

import warnings
from collections.abc import Sequence
from typing import Any

from presidio_analyzer import AnalysisExplanation, EntityRecognizer, RecognizerResult
from presidio_anonymizer.entities import InvalidParamError
from presidio_anonymizer.operators import Operator, OperatorType

from anonymizer.api import Anonymizer, Result

__all__ = ["AnonymizerOperator", "AnonymizerRecognizer"]


class AnonymizerRecognizer(EntityRecognizer):  # type: ignore[misc]
    """Reports what the `Anonymizer` would hide. It needs nothing from Presidio's own language model."""

    def __init__(self, anonymizer: Anonymizer | None = None, *, supported_language: str = "en") -> None:
        self._anonymizer = anonymizer or Anonymizer()
        super().__init__(self._anonymizer.labels, supported_language=supported_language)

    def load(self) -> None:
        """The `Anonymizer` has loaded its models already."""

    def analyze(self, text: str, entities: Sequence[str] | None, nlp_artifacts: Any = None) -> list[Any]:
        return [
            RecognizerResult(
                finding.label,
                finding.start,
                finding.end,
                finding.score,
                AnalysisExplanation(self.name, finding.score, pattern_name=finding.rule),
            )
            for finding in self._anonymizer.detect(text)
            if not entities or finding.label in entities
        ]


class AnonymizerOperator(Operator):  # type: ignore[misc]
    """The operator "anonymizer". Its parameters are `anonymizer`, whose policy and key apply, and `subject`."""

    def operator_name(self) -> str:
        return "anonymizer"

    def operator_type(self) -> Any:
        return OperatorType.Anonymize

    def validate(self, params: dict[str, Any]) -> None:
        # Presidio makes a new operator for each value, so the key has to come with the parameters.
        if not isinstance(params.get("anonymizer"), Anonymizer):
            raise InvalidParamError(
                'this operator needs an Anonymizer; pass {"anonymizer": Anonymizer(mode="surrogate")}'
            )
        if unknown := sorted(params.keys() - {"anonymizer", "subject", "entity_type"}):
            raise InvalidParamError(f"unknown parameter {unknown[0]!a}; give settings to the Anonymizer")

    def operate(self, text: str, params: dict[str, Any]) -> str:
        anonymizer, label, subject = params["anonymizer"], params["entity_type"], params.get("subject")
        result: Result = anonymizer.replace(text, label, subject=None if subject is None else str(subject))
        for message in result.warnings:
            warnings.warn(message, stacklevel=1)
        # Values come one at a time, so counting would make everybody number 1.
        is_counted = text and result.edits[0].action == "tag" and not anonymizer.policy.vault
        return f"[{label}]" if is_counted else result.text
