"""A name such as Park/44170.txt says little alone. The start of its file can show that it holds identifiers."""

import re

from anonymizer.core.encoding import Decoding, TextReader
from anonymizer.core.errors import InputError
from anonymizer.core.labels import ID_LABELS
from anonymizer.core.spans import Finding
from anonymizer.detect.ner.lexicon import fold, load_lexicon
from anonymizer.detect.resolve import resolve
from anonymizer.engine.names import NameScanner, without_extension
from anonymizer.engine.sources import Source

_TOKEN = re.compile(r"[^\W\d_][^\W\dA-Z_]{2,}|[A-Z]{3,}(?![a-z])|\d{4,}")
_HEAD, _CONTEXT, _MENTIONS = 32_000, 80, 3


def _could_identify(token: str) -> bool:
    if token.isdigit():
        return not re.fullmatch(r"(?:19|20)\d\d|00\d+", token)
    entry = load_lexicon()[token]
    return entry.is_proper_name or (bool(entry.lists) and entry.casing > 2)


def _head(source: Source, encoding: str | None) -> str:
    """Nothing for a file that is not text."""
    try:
        with source.path.open("rb") as file:
            return next(TextReader(file, Decoding(encoding)).chunks(), "")[:_HEAD]
    except (OSError, InputError):
        return ""


def _label_in(content: str, token: str, names: NameScanner) -> str | None:
    mentions = re.finditer(rf"(?i)(?<![^\W_]){re.escape(token)}(?![^\W_])", content)
    for _, mention in zip(range(_MENTIONS), mentions, strict=False):
        around = content[max(0, mention.start() - _CONTEXT) : mention.end() + _CONTEXT]
        for finding in names.pipeline.detector.find(around):
            is_mentioned = fold(token) in fold(around[finding.start : finding.end])
            if is_mentioned and finding.label in (ID_LABELS if token.isdigit() else ("PERSON",)):
                return finding.label
    return None


def weigh_content(names: NameScanner, source: Source, parts: tuple[str, ...]) -> None:
    """Add to the findings of these names whatever the file's own text shows to be a person or a number."""
    content = None
    for name in parts:
        found = names.find(name)
        added = []
        for token in _TOKEN.finditer(without_extension(name)):
            if any(f.start < token.end() and token.start() < f.end for f in found) or not _could_identify(
                token[0]
            ):
                continue
            if content is None:
                is_readable = source.path.is_file() and not source.problem
                content = _head(source, names.pipeline.policy.encoding) if is_readable else ""
            if label := _label_in(content, token[0], names):
                added.append(Finding(*token.span(), label, 0.9, "name-in-content"))
        if added:
            names.confirm(name, resolve(name, found + added))
