from pathlib import Path

import pytest


@pytest.fixture
def run(cli):
    """Runs a command on one file, with rules and a short list in place of the model."""
    Path("known.txt").write_text("Renée Ibáñez\nO'Dwyer\nЗоя Гущина\n山田花子\nWojciech Łęcki", "utf-8")
    cli("keygen", "k")

    def call(content, *flags, name="a.txt", command="run"):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return cli(command, name, "--model", "none", "--known", "known.txt", *flags)

    return call
