"""What the user already knows: values that are always hidden, and values that never are."""

import copy
import itertools
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from anonymizer.core.encoding import read_settings_file
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.labels import ALL_LABELS, HIDDEN_BY_DEFAULT, LABEL_NAME
from anonymizer.core.lists import rows_of
from anonymizer.core.spans import Finding
from anonymizer.detect.hints import label_for_field, meaning_of_field, tidy_field_name
from anonymizer.detect.memory import is_also_a_word, name_parts
from anonymizer.detect.normalize import View
from anonymizer.detect.phrases import Phrases
from anonymizer.detect.text import Text
from anonymizer.policy import Policy

_HEADER_SEARCH_ROWS = 20
# Marks a name part that we split off ourselves. If it is also a word, such as "will", it needs its capital.
_PART = "part"

Entry = tuple[str, str, str]
# Someone's subject, and their values, each with its label.
Owned = tuple[str, list[tuple[str, str | None]]]
_EVERYONE = "\2"  # The scope of all people's values, for a document that is nobody's.


def subject_key(subject: str) -> str:
    return subject.strip().casefold()


def _guess_label(value: str) -> str:
    if "@" in value:
        return "EMAIL_ADDRESS"
    return "ID" if any(map(str.isdigit, value)) else "PERSON"


def _listed(lines: Iterable[str], labels: Collection[str]) -> Iterator[Entry]:
    """A tab and a label may follow the value. Capitals that are none of `labels` may be a part of it instead."""
    for line in lines:
        value, _, label = (View(part).text for part in line.rpartition("\t"))
        if value and LABEL_NAME.fullmatch(label):
            yield "", value, label if label in labels else _guess_label(value)
        if not value or label not in labels:
            yield "", View(line).text, _guess_label(View(line).text)


def _roster_rows(path: Path) -> Iterator[list[str]]:
    return ([View(cell).text for cell in cells] for _, cells in rows_of(path, "--known", _count_headers))


def _column_label(header: str) -> str | None:
    """In a roster even a vague header, such as "Client", heads identifiers."""
    meaning = meaning_of_field(header)
    return label_for_field(header) or (
        meaning.kind if meaning and meaning.kind in HIDDEN_BY_DEFAULT else None
    )


def _count_headers(row: list[str]) -> int:
    return sum(_column_label(cell) is not None for cell in row)


def _header_position(rows: list[list[str]]) -> int | None:
    """The first row that mostly names identifiers. Only narrower rows, such as a title, may stand above it."""
    for position, row in enumerate(rows):
        if 3 * _count_headers(row) >= sum(map(bool, row)):
            return position if all(sum(map(bool, above)) < len(row) for above in rows[:position]) else None
    return None


class KnownValues:
    def __init__(self, policy: Policy, owned: Iterable[Owned] = ()) -> None:
        self.warnings: list[str] = []
        self._subject_fields = policy.subject_fields
        self._finds_subjects = bool(policy.subject_pattern or policy.works_by_subject)
        self._scopes: dict[str, set[str]] = {}  # For each subject, the spellings under which lists have them.
        own = (entry for subject, cells in owned for entry in self._of_person(subject_key(subject), cells))
        self._phrases = Phrases(itertools.chain(self._entries(policy), own))
        if not self._phrases and (policy.known or policy.known_values):
            raise AnonymizerError("--known holds no values; check the file")

    def matching(self, subject_of: Callable[[str], str]) -> "KnownValues":
        """A copy for documents whose subjects are those that stand for people."""
        known, scopes = copy.copy(self), defaultdict(set)
        for scope in self._scopes:
            scopes[subject_of(scope)].add(scope)
        known._scopes = dict(scopes)
        return known

    def _entries(self, policy: Policy) -> Iterator[Entry]:
        for value in policy.known_values:
            yield "", View(value).text, _guess_label(value)
        labels = ALL_LABELS.union(policy.labels, (pattern.label for pattern in policy.patterns))
        for path in policy.known:
            if path.suffix.lower() in (".csv", ".tsv"):
                yield from self._roster(_roster_rows(path))
            else:
                yield from _listed(read_settings_file(path, "--known").splitlines(), labels)

    def _roster(self, rows: Iterator[list[str]]) -> Iterator[Entry]:
        top = [row for _, row in zip(range(_HEADER_SEARCH_ROWS), rows, strict=False)]
        if (position := _header_position(top)) is None:
            yield from (
                ("", cell, _guess_label(cell)) for part in (top, rows) for row in part for cell in row
            )
            return
        header, *first_rows = top[position:]
        labels = [_column_label(cell) for cell in header]
        subject_names = {"subject", *map(tidy_field_name, self._subject_fields)}
        subject = next((n for n, cell in enumerate(header) if tidy_field_name(cell) in subject_names), None)
        if unused := [str(n + 1) for n, label in enumerate(labels) if label is None and n != subject]:
            self.warnings.append(
                f"--known: column {', '.join(unused)} of the roster was not used, because its header names no "
                "kind of identifier; rename it (name, address, phone, id) to hide its values"
            )
        # Where no record has a subject, a roster by subject would hide nothing.
        scoped = subject if self._subject_fields or self._finds_subjects else None
        for row in (row for part in (first_rows, rows) for row in part):
            scope = subject_key(row[scoped]) if scoped is not None and scoped < len(row) else ""
            # An unquoted comma in the last column, as in "Quill, Anna", makes more cells of its kind.
            cells = list(zip(row, labels + labels[-1:] * (len(row) - len(labels)), strict=False))
            yield from self._of_person(scope, cells)

    def _of_person(self, subject: str, cells: list[tuple[str, str | None]]) -> Iterator[Entry]:
        self._scopes[subject] = {subject}
        for scope in {subject, _EVERYONE if subject and self._finds_subjects else subject}:
            names = [cell for cell, label in cells if label == "PERSON"]
            yield from ((scope, part, _PART) for name in names for part in name_parts(name))
            if " " in (whole := " ".join(names).strip()):
                yield scope, whole, "PERSON"
            for cell, label in cells:
                # A value as short as "7" would be found everywhere.
                if label and label != "PERSON" and len(cell) > 2:
                    yield scope, cell, label

    def find(self, text: Text) -> Iterator[Finding]:
        own = self._scopes.get(subject_key(text.subject), ()) if text.subject else [_EVERYONE]
        for scope in sorted({"", *own}):
            for start, end, label in self._phrases.find(text, scope):
                value = text.text[start:end]
                if label != _PART or not value.islower() or not is_also_a_word(value):
                    yield Finding(start, end, "PERSON" if label == _PART else label, 1.0, "known")
