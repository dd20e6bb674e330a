"""Counts the people of a run across files and workers, without keeping their ids."""

import hashlib
from collections.abc import Iterable
from typing import Any

from anonymizer.core.documents import Document
from anonymizer.core.keys import Key
from anonymizer.policy import Policy
from anonymizer.replace.words import whole_number
from anonymizer.subjects.user_map import read_map

_MOST_KEPT = 50_000
_LONGEST_DRAWN_SHIFT = 364


class Headcount:
    """Exact up to a limit. Past it, only digests that end in `_zeros` zero bits are kept, as a sample."""

    def __init__(self, key: Key) -> None:
        self._key = key.derive_for_checks("headcount")
        self._digests: set[int] = set()
        self._zeros = self._records = self._without_subject = 0
        self._last: set[str] = set()
        self._is_mixed = False

    def _digest(self, text: str) -> int:
        content = text.encode("utf-8", "surrogatepass")
        return int.from_bytes(hashlib.blake2b(content, key=self._key, digest_size=7).digest())

    def count(self, document: Document) -> None:
        subjects = {s.whose.subject for s in document.segments if s.whose and s.whose.subject}
        subjects |= {document.subject} if document.subject else set()
        if subjects != self._last:
            self._last = subjects
            self._add(self._digest(whole_number(subject.strip().casefold())) for subject in subjects)
        # A table's header is a document too, but no record.
        if not document.continues and any(s.text and (s.record or s.prose) for s in document.segments):
            self._records += 1
            self._without_subject += not subjects

    def _add(self, digests: Iterable[int]) -> None:
        self._digests.update(digest for digest in digests if not digest % (1 << self._zeros))
        while len(self._digests) > _MOST_KEPT:
            self._thin(self._zeros + 1)

    def _thin(self, zeros: int) -> None:
        self._zeros, self._digests = zeros, {digest for digest in self._digests if not digest % (1 << zeros)}

    def share(self) -> list[Any]:
        """For `join`. It must not reach a report, where it would tie one person's files together."""
        return [self._digest(""), self._zeros, sorted(self._digests), self._records, self._without_subject]

    def join(self, share: list[Any] | None) -> None:
        """A resumed run may bring shares from under another key, or none."""
        if share is None:
            self._is_mixed = True
            return
        key_id, zeros, digests, records, without_subject = share
        self._is_mixed |= bool(digests) and key_id != self._digest("")
        if zeros > self._zeros:
            self._thin(zeros)
        self._add(digests)
        self._records += records
        self._without_subject += without_subject

    def describe(self) -> dict[str, Any]:
        return {
            "count": None if self._is_mixed else len(self._digests) << self._zeros,
            "is_estimate": self._zeros > 0,
            "records": self._records,
            "records_without_subject": self._without_subject,
        }


def describe_shifts(policy: Policy) -> dict[str, Any]:
    """The range that shifts lie in. The least and the greatest that were used would each be somebody's."""
    given = (listed.shift_days or 0 for listed in read_map(policy.subjects)) if policy.subjects else ()
    longest = max(map(abs, given), default=0)
    most = _LONGEST_DRAWN_SHIFT if longest <= _LONGEST_DRAWN_SHIFT else 10 ** len(str(longest))
    return {"most_days": most, "whole_weeks": policy.whole_weeks, "from_map": longest > 0}
