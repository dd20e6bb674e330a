import pytest

from anonymizer.core.documents import Document, Handled, HandledSegment, Segment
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
        results = {}
        for entity, (label, value) in enumerate(mentions):
            segment = Segment(value, hint=hint)
            results[segment] = HandledSegment(segment, (Finding(0, len(value), label, 1.0, "test", entity),))
        return replacers[name].replace(Handled(Document(list(results), subject), results), Numbering())

    return run


@pytest.fixture(scope="session")
def fakes(rewrite):
    def run(label, *values, **settings):
        return [segment.output for segment in rewrite(*((label, v) for v in values), **settings)]

    return run


@pytest.fixture(scope="session")
def fake(fakes):
    return lambda label, value, **settings: fakes(label, value, **settings)[0]
