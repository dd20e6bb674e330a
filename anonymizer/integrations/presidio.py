"""Our detector as a Presidio recognizer, and our replacements as a Presidio operator."""

import warnings
from collections.abc import Sequence
from typing import Any

from presidio_analyzer import AnalysisExplanation, EntityRecognizer, RecognizerResult
from presidio_anonymizer.entities import InvalidParamError
from presidio_anonymizer.operators import Operator, OperatorType

from anonymizer.api import Anonymizer
from anonymizer.core.documents import Document, Segment
from anonymizer.core.spans import Finding
from anonymizer.replace.replacer import Numbering
from anonymizer.vault.recorder import record_text

__all__ = ["AnonymizerOperator", "AnonymizerRecognizer"]


class AnonymizerRecognizer(EntityRecognizer):  # type: ignore[misc]
    """Reports what the `Anonymizer` would hide. It needs nothing from Presidio's own language model."""

    def __init__(self, anonymizer: Anonymizer | None = None, *, supported_language: str = "en") -> None:
        self._anonymizer = anonymizer or Anonymizer()
        pipeline = self._anonymizer._pipeline
        hidden = [label for label in pipeline.detector.labels if pipeline.policy.action_for(label) != "keep"]
        super().__init__(sorted(hidden), supported_language=supported_language)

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
        if not text:
            return text
        pipeline, label = params["anonymizer"]._pipeline, params["entity_type"]
        segment = Segment(text, findings=[Finding(0, len(text), label, 1.0, "presidio", entity=1)])
        subject = params.get("subject")
        document = Document([segment], None if subject is None else str(subject))
        messages = pipeline.prepare_to_rewrite()
        pipeline.replacer.replace(document, Numbering())
        for message in messages + document.warnings:
            warnings.warn(message, stacklevel=1)
        if vault := pipeline.policy.vault:
            record_text(vault, pipeline.key, text, segment.output, segment.edits)
        elif segment.edits[0].action == "tag":
            # Values come one at a time, so counting would make everybody number 1.
            return f"[{label}]"
        return segment.output
