"""Finds the places of a name, an address or an id in an index."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from anonymizer.index.store import Index
from anonymizer.index.terms import name_terms, near_terms, value_term, word_mark, words_of


@dataclass(frozen=True)
class Found:
    """`places` are the lines of `anonymizer find`. `namesakes` counts places where others share part of the name."""

    places: list[dict[str, Any]]
    namesakes: int


def _match(asked: Sequence[str], named: Sequence[str]) -> str | None:
    """Both are marks of words. An initial fits any word that it begins."""
    only_asked, only_named = (
        [word for word in a if word not in b] for a, b in ((asked, named), (named, asked))
    )
    if not only_asked:
        return "full"
    if not only_named:
        return "partial"
    fits = any(a[0] == n[0] and 1 in (len(a), len(n)) for a in only_asked for n in only_named)
    # Beside two words that agree, an initial that fits nothing is a middle one.
    agree = len(asked) - len(only_asked) > 1 and all(len(word) == 1 for word in only_named)
    return "partial" if fits or agree else None


def _hits(index: Index, query: str) -> Iterator[tuple[str | None, int, int | None, str | None]]:
    for match, term in ("full", value_term(query)), *(("partial", term) for term in near_terms(query)):
        yield from ((match, p[0], p[1], p[2]) for p in index.look_up(term) if term != value_term(""))
    if not re.search(r"[\d@]", query):
        asked = [word_mark(index.cipher, word) for word in words_of(query)]
        for term in name_terms(words_of(query)):
            yield from ((_match(asked, p[3]), p[0], p[1], p[2]) for p in index.look_up(term))


def search(index: Index, queries: Sequence[str]) -> Found:
    """People who have the name are numbered by their subjects, so that two of one name stay apart."""
    best: dict[tuple[int, int | None, str | None], str | None] = {}
    for match, file, record, person in (hit for query in queries for hit in _hits(index, query)):
        if best.get((file, record, person)) != "full":
            best[file, record, person] = match or best.get((file, record, person))
    source = cache(lambda file: index.look_up(f"file {file}")[0])
    hits = sorted(
        ((match, source(file), record, person) for (file, record, person), match in best.items() if match),
        key=lambda hit: (hit[0], hit[1], hit[2] or 0),
    )
    numbers = {person: n for n, person in enumerate(dict.fromkeys(hit[3] for hit in hits if hit[3]), 1)}
    places = [
        {"source": file, "record": record, "match": match, "subject": numbers.get(person or "")}
        for match, file, record, person in hits
    ]
    return Found(places, len(best) - len(hits))
