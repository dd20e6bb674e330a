"""Any spaCy pipeline as a detector."""

from pathlib import Path

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.labels import canonical_label
from anonymizer.core.spans import Finding

# spaCy gives no confidence. This is the figure that Presidio assigns.
_SCORE = 0.85
_NOT_IDENTIFIERS = frozenset(
    "CARDINAL ORDINAL QUANTITY PERCENT MONEY TIME PRODUCT EVENT WORK_OF_ART LAW LANGUAGE MISC".split()
)
_CHUNK, _OVERLAP = 50_000, 200


class SpacyModel:
    threshold = 0.5

    def __init__(self, name: str) -> None:
        import spacy

        try:
            self._pipeline = spacy.load(name, exclude=["parser", "tagger", "lemmatizer", "attribute_ruler"])
        except (OSError, ValueError, ImportError):
            raise AnonymizerError(
                "--model spacy: cannot load that pipeline; install it, or give its folder"
            ) from None
        self.name = f"spacy:{self._pipeline.meta.get('name', Path(name).name)}"
        self.language = (self._pipeline.lang or "").replace("xx", "")
        self.labels = sorted(
            {canonical_label(label) for labels in self._pipeline.pipe_labels.values() for label in labels}
            - _NOT_IDENTIFIERS
        )
        if not self.labels:
            raise AnonymizerError(
                "--model spacy: that pipeline finds no entities; choose one with an NER component"
            )

    def find(self, text: str, threshold: float) -> list[Finding]:
        return [
            Finding(offset + entity.start_char, offset + entity.end_char, label, _SCORE, self.name)
            for offset in range(0, len(text), _CHUNK)
            for entity in self._pipeline(text[offset : offset + _CHUNK + _OVERLAP]).ents
            if (label := canonical_label(entity.label_)) in self.labels
        ]
