"""What `check` and `run` ask of a table, and how both read its rows, so that they cannot disagree."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from anonymizer.core.documents import Document, Segment
from anonymizer.core.errors import AnonymizerError
from anonymizer.policy import Policy

TAG = re.compile(r"\[[A-Z][A-Z0-9_]*\]")
_NUMBERED_TAG = re.compile(r"\[[A-Z_]+?(?:_\d{1,3})?\]")
_MOST_FIELDS = 10_000

Cells = dict[str, list[Segment]]  # By the tidy name of their column.


def tidy(name: str) -> str:
    return name.strip().casefold().removeprefix("[].")


def listed(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for given in names for name in given.split(",") if name.strip())


@dataclass(frozen=True, repr=False)
class Thresholds:
    quasi: tuple[str, ...]
    min_k: int | None = None
    sensitive: str | None = None
    min_l: int | None = None
    max_t: float | None = None

    def __post_init__(self) -> None:
        if not self.quasi:
            raise AnonymizerError(
                "--min-k and --min-l need the columns that an outsider could know; add --quasi"
            )
        if (self.sensitive is None) != (self.min_l is None and self.max_t is None):
            raise AnonymizerError("--sensitive and --min-l (or --max-t) go together; give both, or neither")
        if self.min_k is None and self.sensitive is None:
            raise AnonymizerError("--quasi needs a threshold; add --min-k, such as --min-k 5")
        if any(limit is not None and limit < 2 for limit in (self.min_k, self.min_l)):
            raise AnonymizerError("every table meets a --min-k or --min-l below 2; give 2 or more")
        if self.max_t is not None and not 0 <= self.max_t < 1:
            raise AnonymizerError("--max-t must be at least 0 and below 1")
        if self.sensitive is not None and tidy(self.sensitive) in map(tidy, self.quasi):
            raise AnonymizerError("the --sensitive column is also in --quasi; take it out there")

    @classmethod
    def of(cls, policy: Policy) -> "Thresholds | None":
        limits = policy.min_k, policy.sensitive, policy.min_l, policy.max_t
        if not policy.quasi and all(limit is None for limit in limits):
            return None
        return cls(listed(policy.quasi), *limits)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(map(tidy, self.quasi)))

    @property
    def given(self) -> dict[str, str]:
        """Each column as the user wrote it, by its tidy name."""
        return {tidy(name): name.strip() for name in (*self.quasi, self.sensitive) if name}


class RowReader:
    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._by_field: dict[tuple[str | None, str | None], set[str]] = {}

    def cells(self, row: Sequence[Segment]) -> Cells:
        """An empty cell leaves its column with an empty list."""
        cells: Cells = {}
        for segment in row:
            if (names := self._by_field.get(place := (segment.field, segment.hint))) is None:
                names = {tidy(segment.field or ""), tidy(segment.hint or "")} & self._names
                if len(self._by_field) < _MOST_FIELDS:
                    self._by_field[place] = names
            for name in names:
                own = cells.setdefault(name, [])
                if segment.text.strip() and not is_key(segment):
                    own.append(segment)
        return cells


def rows_in(document: Document) -> dict[int, list[Segment]]:
    """By number. An empty row is none."""
    rows: dict[int, list[Segment]] = {}
    for segment in document.segments:
        if segment.record and segment.field is not None:
            rows.setdefault(segment.record, []).append(segment)
    return {number: row for number, row in rows.items() if any(segment.text.strip() for segment in row)}


def is_key(segment: Segment) -> bool:
    """A JSON key is a segment too, with the same path as its value."""
    return segment.hint is None and not segment.prose and f".{segment.field}".endswith(f".{segment.text}")


def person_of(document: Document) -> str | None:
    """A tag is numbered within its row, so it tells nobody apart."""
    return None if not document.subject or _NUMBERED_TAG.fullmatch(document.subject) else document.subject
