import functools
import json

import pytest

from anonymizer.terms.mechanism import Mechanism

_built = functools.cache(Mechanism)


@pytest.fixture(autouse=True)
def mechanism(monkeypatch):
    """A mechanism holds no state, and the search for its noise takes longer than any release here."""
    monkeypatch.setattr("anonymizer.terms.release.Mechanism", _built)
    return _built


@pytest.fixture
def write(tmp_path):
    def write(records, name="in.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(record) + "\n" for record in records))
        return tmp_path / name

    return write


@pytest.fixture
def crowd():
    return [{"id": f"p{n}", "text": "Reports chest pain."} for n in range(60)]


@pytest.fixture
def terms(cli):
    def run(*arguments, epsilon=20, **options):
        return cli(
            "terms", "--epsilon", epsilon, "--subject-field", "id", "--model", "none", *arguments, **options
        )

    return run
