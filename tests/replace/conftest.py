import pytest

from anonymizer.core.documents import Document, Segment
from anonymizer.core.keys import Key
from anonymizer.core.spans import Finding
from anonymizer.policy import LabelRule, Policy
from anonymizer.replace.replacer import Numbering, Replacer


@pytest.fixture(scope="session")
def rewrite():
    """Replaces (label, value) mentions as one document, without detection. Gives the handled document."""
    replacers = {}

    def run(*mentions, key=0, subject=None, hint=None, action=None, **settings):
        labels = {label: LabelRule(action) for label, _ in mentions} if action else {}
        name = repr((key, labels, settings))
        if name not in replacers:
            policy = Policy(**{"mode": "surrogate", "reference_year": 2026, "labels": labels, **settings})
            replacers[name] = Replacer(policy, Key(key.to_bytes(32)))
        segments = [
            Segment(value, hint=hint, findings=[Finding(0, len(value), label, 1.0, "test", entity)])
            for entity, (label, value) in enumerate(mentions)
        ]
        document = Document(segments, subject)
        replacers[name].replace(document, Numbering())
        return document

    return run


@pytest.fixture(scope="session")
def fakes(rewrite):
    def run(label, *values, **settings):
        return [segment.output for segment in rewrite(*((label, v) for v in values), **settings).segments]

    return run


@pytest.fixture(scope="session")
def fake(fakes):
    return lambda label, value, **settings: fakes(label, value, **settings)[0]
