"""Source code and manuals from installed packages, which teach that a name in code is nobody's."""

import random
import re
from collections.abc import Iterator
from importlib.metadata import distribution

from anonymizer.detect.ner.lexicon import load_lexicon
from anonymizer.train.examples import LabelledText, Span
from models.ner.corpora import open_unlabelled

# All under permissive licences. Damage in technical text is measured on other packages than these.
PACKAGES = "torch transformers sympy networkx onnx pygments playwright setuptools jinja2 huggingface_hub mypy"
_KINDS = (
    ".py",
    ".pyi",
    ".h",
    ".js",
    ".ts",
    ".md",
    ".rst",
    ".cmake",
    ".yaml",
    ".yml",
    ".css",
    ".html",
    ".proto",
)
_FILES_OF_A_KIND, _LENGTH = 120, 1500
_CREDIT = re.compile(
    r"(?im)^.*(?:copyright|author|\(c\)|©|maintain|contribut|thanks|et al|todo ?\(|\.\. \[|\b(?:19|20)\d\d\b).*$"
)
_OPAQUE = re.compile(
    r"\S*://\S*|[\w.+-]+@[\w-]+\.[\w.]+|\b(?=[a-z]*\d)[\da-f]{12,}\b|\b\d+(?:\.\d+){3}\b|/home/\w+"
)
_WORD = re.compile(r"(?<![\w.])[A-Za-z]{3,}(?![\w(])")
_CODE_NAME = re.compile(r"\W*[A-Za-z_@].*")
_FIRMS = re.compile(
    r"\b(?i:google|microsoft|facebook|meta|nvidia|intel|amd|apple|openai|hugging ?face|amazon)\b"
)


def _labelled(text: str) -> LabelledText:
    lexicon = load_lexicon()
    spans = [span for span in open_unlabelled(text) if not _CODE_NAME.fullmatch(text[span.start : span.end])]
    spans += [Span(*m.span(), "*") for pattern in (_CREDIT, _OPAQUE, _FIRMS) for m in pattern.finditer(text)]
    for match in _WORD.finditer(text):
        entry = lexicon[match[0]]
        if entry.lists and entry.casing > (4 if match[0].istitle() else 6):
            spans.append(Span(*match.span(), "*"))
    return LabelledText(text, [], spans)


def read_technical(generator: random.Random) -> Iterator[LabelledText]:
    for package in PACKAGES.split():
        files = sorted(distribution(package).files or [])
        for kind in (*_KINDS, "METADATA"):
            paths = [path for path in files if path.name.endswith(kind) and "_vendor" not in path.parts]
            for path in generator.sample(paths, min(len(paths), _FILES_OF_A_KIND)):
                text = path.locate().read_text(encoding="utf-8", errors="replace")  # type: ignore[attr-defined]
                for _ in range(min(len(text) // _LENGTH, 2 if len(paths) > 20 else 8)):
                    start = text.find("\n", generator.randrange(len(text) - _LENGTH + 1)) + 1
                    yield _labelled(text[start : start + _LENGTH].rpartition("\n")[0])


def jargon(documents: list[LabelledText]) -> list[str]:
    """Words of code that are neither everyday English nor anybody's name."""
    words = {word for document in documents for word in re.findall(r"\b[a-z]{3,12}\b", document.text)}
    entries = {word: load_lexicon()[word] for word in words}
    return sorted(word for word, entry in entries.items() if not entry.lists and not 0 < entry.rarity < 13)
