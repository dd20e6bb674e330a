"""Cuts a suite of code, configuration, logs and manuals from installed packages, for measuring damage.

python -m benchmarks.technical > technical.jsonl

It reads this Python's packages and a Debian system's manuals and package logs, so each machine gives its own sample.
"""

import json
import random
import re
import subprocess
import sysconfig
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

WORDS_A_KIND, WORDS_A_DOCUMENT = 7500, 150
# Real identifiers, which may be hidden or kept: links, addresses, dates, and lines that give credit.
OPTIONAL = re.compile(
    r"(?m:^AUTHORS?\n(?:[ \t].*\n?|\n)*)"
    r"|\w+://\S+|www\.\S+|\S+@\S+\.\w+|[\w.-]+\.(?:com|org|net|edu|gov|io)\b\S*|\d+(?:\.\d+){3}|[\da-f-]{32,}"
    r"|\d{4}-\d\d-\d\d\S*|(?:\d\d? )?\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\w*\.? \d\d?\w*(?:, \d{4})?"
    r"|(?i:copyright|\(c\)|©|author|maintain|written by|contributed by|thanks).*"
    r"|.*(?:<\S+@\S+>|et al\b|\((?:19|20)\d\d\)|\.\. \[\w+\]|\$Id:).*"
)
# Those that hold lists of names or invented people, and those that the model was trained on.
UNFIT = re.compile(
    "(?i)faker|presidio|anonymizer|test|lang/"
    "|torch|transformers|sympy|networkx|onnx[/-]|pygments|playwright|setuptools|jinja2|huggingface_hub|mypy"
)


def sources() -> dict[str, list[Path]]:
    packages = Path(sysconfig.get_path("purelib"))

    def files(*patterns: str) -> list[Path]:
        found = (path for pattern in patterns for path in packages.rglob(pattern))
        return [path for path in found if not UNFIT.search(str(path))]

    logs = [
        Path("/var/log", name) for name in "dpkg.log alternatives.log fontconfig.log apt/term.log".split()
    ]
    return {
        "code": files("*.py", "*.js", "*.h", "*.sh"),
        "configuration": files(
            "*.toml", "*.cfg", "*.ini", "*.yaml", "*.yml", "*.json", "*.mplstyle", "*.cmake"
        ),
        "logs": [path for path in logs if path.exists()],
        "manuals": [*files("METADATA"), *Path("/usr/share/man").glob("man[1578]/*.gz")],
    }


def family(path: Path) -> str:
    """Drawing by package keeps the largest one from filling the sample."""
    return re.sub(r".*site-packages/([^/]+).*|.*/man\d/(..).*", r"\1\2", str(path))


def excerpts(paths: list[Path], generator: random.Random) -> Iterator[str]:
    families = defaultdict(list)
    for path in sorted(paths):
        families[family(path)].append(path)
    while True:
        path = generator.choice(generator.choice(list(families.values())))
        if path.suffix == ".gz":
            text = subprocess.run(["man", "-l", path], capture_output=True, text=True, check=False).stdout
        else:
            text = path.read_text("utf-8", "replace")
        lines = [line for line in text.splitlines(keepends=True) if len(line) < 300]
        excerpt = ""
        for line in lines[generator.randrange(len(lines) + 1) :]:
            excerpt += line
            if len(re.findall(r"[^\W_]+", excerpt)) >= WORDS_A_DOCUMENT:
                yield excerpt
                break


def main() -> None:
    for kind, paths in sources().items():
        texts = excerpts(paths, random.Random(kind))
        for number in range(WORDS_A_KIND // WORDS_A_DOCUMENT):
            text = next(texts)
            spans = [
                {"start": found.start(), "end": found.end(), "label": "OTHER", "optional": True}
                for found in OPTIONAL.finditer(text)
            ]
            print(json.dumps({"id": f"{kind}-{number}", "text": text, "spans": spans}))


if __name__ == "__main__":
    main()
