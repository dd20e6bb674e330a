"""What YAML, TOML, INI and .env share: a value is read under its key, and references to other values stay."""

import re
from collections.abc import Iterator
from typing import Any

from anonymizer.formats.common.context import hint_within
from anonymizer.formats.common.runs import Run, gap, text_of
from anonymizer.formats.machine.reading import Reading
from anonymizer.formats.machine.values import AS_SYNTAX, details_of
from anonymizer.formats.records.field_names import is_schema_name

# With a default, as in ${DB_PASSWORD:-hunter2} or Spring's ${db.password:hunter2}, only the name is left out.
_REFERENCE = re.compile(
    r"\$?\{\{[\w\s.|()\[\]-]{1,200}\}\}|\$\{(?:(?:env|self|opt|sys|oc\.env|AWS:):)?[\w.]{1,100}\}"
    r"|\$\{[\w.]{1,100}(?::?[-=]|:)(?P<default>[^{}]{0,200})\}|\$\(\w{1,100}\)"
    r"|(?<![\w$])\$[A-Z_][A-Z\d_]++(?![\w$])|%\(\w{1,100}\)s"
)
_PEOPLE = re.compile(r"(?:author|committer|contributor|developer|maintainer|member|owner|reviewer|user)s")
# The groups of Kubernetes' API, and the prefixes of its usual labels, are spelt as hosts.
_API_NAME = re.compile(
    r"(?:[a-z\d-]+\.){0,5}(?:(?:k8s|x-k8s|kubernetes|prometheus|cert-manager|istio|argoproj|fluxcd|openshift)\.io"
    r"|helm\.sh|coreos\.com)/[\w.-]+"
)
_LONGEST_KEY = 100


def key_within(parent: str | None, key: str) -> str:
    """Of `spring.datasource.password`, the last two parts say what the value is."""
    *above, last = key[-_LONGEST_KEY:].split(".")
    parent = above[-1] if above else parent
    return "author" if last == "name" and _PEOPLE.fullmatch(parent or "") else hint_within(parent, last)


def _without_references(run: Run, reads_as: str) -> Iterator[Run]:
    position = 0
    for found in _REFERENCE.finditer(run.text) if not run.whole else ():
        start, end = found.span()
        kept = found.span("default") if found["default"] else None
        yield Run(run.start + position, run.start + start, run.text[position:start], run.escape)
        if kept:
            yield Run(run.start + kept[0], run.start + kept[1], found["default"], run.escape)
        else:
            yield gap(run.start + start, reads_as)
        position = end
    yield Run(run.start + position, run.end, run.text[position:], run.escape) if position else run


def read_value(reading: Reading, runs: list[Run], key: str | None, **options: Any) -> None:
    """`options` are fields of `Passage`."""
    # A link must read as one, though a reference stands for a part of it.
    reads_as = "x" if any("://" in run.text for run in runs) else " "
    parts = [part for run in runs for part in _without_references(run, reads_as)]
    if any(sign.isalnum() for part in parts if part.escape for sign in part.text):
        is_whole = all(part.escape for part in parts)
        value = text_of(parts)
        details = AS_SYNTAX if _API_NAME.fullmatch(value) else details_of(value, key, labels=is_whole)
        reading.add(parts, details, **options)


def read_key(reading: Reading, runs: list[Run], **options: Any) -> None:
    """A key can be a person or an address. Others are left to the syntax."""
    if (key := text_of(runs)) and not is_schema_name(key) and not _API_NAME.fullmatch(key):
        reading.add(runs, details_of(key, None) | {"prose": False}, **options)


def read_comment(reading: Reading, start: int, end: int) -> None:
    """A setting that was commented out still has its key."""
    text = reading.text
    setting = re.compile(r"[ \t#;]*(?:export )?([\w.-]+) ?(?:=|: ) *[\"']?(\S*?)[\"']?\s*").fullmatch(
        text, start, end
    )
    if setting and not is_schema_name(setting[1]):
        setting = None
    start, end = setting.span(2) if setting else (start, end)
    runs = [Run(start, end, text[start:end], lambda new: " ".join(new.splitlines()))]
    if setting:
        read_value(reading, runs, key_within(None, setting[1]))
    elif any(map(str.isalnum, runs[0].text)):
        reading.add(runs, {"hint": None})
