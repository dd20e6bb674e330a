import pytest


@pytest.fixture
def run(cli, tmp_path):
    """Rewrites a text that is saved under a name, by rules alone unless the options name a model."""

    def rewrite(name, text, *options):
        (tmp_path / name).write_bytes(text.encode())
        (tmp_path / "known.txt").write_text("Sean O'Brien\nImke Darrow\n")
        model = () if "--model" in options else ("--model", "none")
        done = cli("run", name, "--jobs", "1", "--known", "known.txt", *model, *options)
        assert done.status == 0, done.stderr
        return done

    return rewrite


@pytest.fixture
def key(cli):
    cli("keygen", "team.key")
    return "--key-file", "team.key"
