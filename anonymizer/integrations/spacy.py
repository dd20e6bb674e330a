"""The spaCy pipeline component "anonymizer".

spaCy imports this module for every pipeline, whether it uses the component or not, so the rest of the
package is imported only when a component is made.
"""

import warnings
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

__all__: list[str] = []


class _Component:
    def __init__(self, spans_key: str, settings: dict[str, Any]) -> None:
        from anonymizer.api import Anonymizer

        self._spans_key, self._settings = spans_key, settings
        self._anonymizer = Anonymizer(**settings)
        for message in self._anonymizer.warnings:
            warnings.warn(message, stacklevel=1)
        for name in ("anonymized", "anonymizer_subject"):
            if not Doc.has_extension(name):
                Doc.set_extension(name, default=None)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled pipeline holds the settings, and neither key nor model."""
        return _Component, (self._spans_key, self._settings)

    def __call__(self, doc: Doc) -> Doc:
        subject = doc._.anonymizer_subject
        result = self._anonymizer.anonymize(doc.text, subject=None if subject is None else str(subject))
        group = SpanGroup(doc, name=self._spans_key, attrs={"scores": []})
        for finding in (edit.finding for edit in result.edits if edit.finding):
            # An identifier can lie inside a token, as in "MRN#4417023", and a span cannot.
            if span := doc.char_span(finding.start, finding.end, finding.label, alignment_mode="expand"):
                group.append(span)
                group.attrs["scores"].append(finding.score)
        doc.spans[self._spans_key] = group
        doc._.anonymized = result.text
        return doc


# spaCy saves the config with the pipeline, so there is no setting here that holds a key or a known value.
@Language.factory(
    "anonymizer",
    default_config={
        "policy": "default",
        "mode": None,
        "models": [],
        "key_file": None,
        "spans_key": "identifiers",
    },
    assigns=["doc.spans", "doc._.anonymized"],
)
def make_component(
    nlp: Language,
    name: str,
    policy: str,
    mode: str | None,
    models: list[str],
    key_file: str | None,
    spans_key: str,
) -> _Component:
    return _Component(spans_key, {"policy": policy, "mode": mode, "models": models, "key_file": key_file})
