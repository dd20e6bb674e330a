import pytest

from anonymizer.core.keys import Key


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def key(tmp_path):
    """The options for a fixed key, so that surrogates are the same in every run. `ci.key` is its check-only part."""
    fixed = Key(bytes(range(32)))
    fixed.write(tmp_path / "project.key")
    fixed.check_part().write(tmp_path / "ci.key")
    return "--key-file", "project.key"


@pytest.fixture
def check(cli):
    return lambda *arguments, **more: cli("check", "--model", "none", *arguments, **more)


@pytest.fixture
def release(cli, key):
    """Writes `in` to `out` with surrogates, and gives the arguments that check it against its manifest."""

    def run(*options, status=0):
        common = "--model", "none", "--mode", "surrogate", "--report", "audit.json"
        result = cli("run", "in", "-o", "out", *common, *key, *options)
        assert result.status == status, result.stderr
        return "out", "--manifest", "audit.json", "--key-file", "ci.key"

    return run
