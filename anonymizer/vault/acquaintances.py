"""Carries the names in one subject's messages over to the later ones, through the vault."""

import dataclasses
from collections import defaultdict
from functools import lru_cache

from anonymizer.core.documents import Document, Handled
from anonymizer.core.spans import Edit, Finding
from anonymizer.detect.memory import name_parts
from anonymizer.detect.text import Text
from anonymizer.engine.pipeline import DocumentState, Handler
from anonymizer.policy import Policy
from anonymizer.replace.people import name_words
from anonymizer.vault.store import Vault

_MOST_NAMES, _SUBJECTS_HELD = 1_000, 1_000
_SCORE = 0.9


def follows_names(policy: Policy) -> bool:
    """Under the scope of a document, a tag is meant to link nothing."""
    return policy.vault is not None and policy.action_for("PERSON") == "tag" and policy.scope != "document"


def _is_tagged_person(edit: Edit) -> bool:
    return edit.action == "tag" and edit.finding is not None and edit.finding.label == "PERSON"


def _is_short_for(mention: str, name: str) -> bool:
    parts, whole = set(name_parts(mention)), set(name_parts(name))
    initials = {word for word in name_words(mention) if len(word) == 1}
    return bool(parts) and parts < whole and initials <= {word[0] for word in name_words(name)}


class Acquaintances:
    """A handler around the one that rewrites. A part of a name gets the tag of the one earlier name that it fits."""

    def __init__(self, vault: Vault, rewrite: Handler) -> None:
        self._vault, self._rewrite = vault, rewrite
        self._tags = lru_cache(_SUBJECTS_HELD)(self._stored)

    def _stored(self, subject: str) -> dict[str, str]:
        return dict(self._vault.find("person", subject, _MOST_NAMES))

    def __call__(self, document: Document, state: DocumentState) -> Handled:
        if not (subject := (document.subject or "").strip().casefold()):
            return self._rewrite(document, state)
        tags = self._tags(subject)
        for name in () if document.continues else tags:
            state.memory.names.learn(Text(name), [Finding(0, len(name), "PERSON", _SCORE, "vault")])
        handled = self._rewrite(document, state)
        mentions: defaultdict[str, set[str]] = defaultdict(set)
        for result in handled:
            for edit in filter(_is_tagged_person, result.edits):
                mentions[edit.replacement].add(result.text[edit.start : edit.end])
        earlier = {}
        for tag, spellings in mentions.items():
            fullest = max(sorted(spellings), key=lambda spelling: len(name_parts(spelling)))
            fitting = {known for name, known in tags.items() if _is_short_for(fullest, name)}
            if len(fitting) == 1 and tag not in tags.values():
                earlier[tag] = fitting.pop()
            elif len(name_parts(fullest)) > 1 and fullest not in tags and len(tags) < _MOST_NAMES:
                tags[fullest] = tag
                self._vault.add("person", subject, [fullest, tag])
        return _retagged(handled, earlier) if earlier else handled


def _retagged(handled: Handled, new: dict[str, str]) -> Handled:
    """A vault's tags for people are all equally long, so every position holds."""

    def retagged(edit: Edit) -> Edit:
        return dataclasses.replace(edit, replacement=new.get(edit.replacement, edit.replacement))

    results = {
        s: result._replace(edits=tuple(map(retagged, result.edits))) for s, result in handled.results.items()
    }
    return dataclasses.replace(handled, results=results)
