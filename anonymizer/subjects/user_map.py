"""`--subjects`: the user's own map, with a row for each person and a column for each kind of id."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.labels import ID_LABELS
from anonymizer.core.lists import rows_of
from anonymizer.detect.hints import meaning_of_field, tidy_field_name
from anonymizer.detect.known import Owned
from anonymizer.subjects.ids import normal

_STUDY_ID, _SHIFT, _ID = "study id", "shift days", "id"
_ID_HEADER = re.compile(r"(?:.* )?(?:id|mrn|subject|patient|person|number|no|key|uuid|identifier)")
# What every format can hold in place of an id. FHIR is the strictest.
_FITS_EVERYWHERE = re.compile(r"[A-Za-z0-9][A-Za-z0-9.-]{0,63}")
_LONGEST_SHIFT, _TITLE_ROWS = 36_500, 20


class Listed(NamedTuple):
    place: str
    ids: list[str]
    study_id: str | None
    shift_days: int | None
    known: list[tuple[str, str | None]]  # Their names and contacts, each with its label.


def _holds(header: str) -> str | None:
    """One of our columns, or the label of a value to hide, or None for a column such as `sex`."""
    if (name := tidy_field_name(header)) in (_STUDY_ID, _SHIFT):
        return name
    meaning = meaning_of_field(header)
    if meaning is None:
        return _ID if name else None
    is_id = meaning.kind in ID_LABELS or (not meaning.sure and _ID_HEADER.fullmatch(name))
    return _ID if is_id else meaning.kind if meaning.sure and meaning.kind.isupper() else None


def _count_headers(row: list[str]) -> int:
    return sum(bool(meaning_of_field(cell) or _ID_HEADER.fullmatch(tidy_field_name(cell))) for cell in row)


def read_map(path: Path) -> Iterator[Listed]:
    rows = rows_of(path, "--subjects", _count_headers)
    top = list(itertools.islice(rows, _TITLE_ROWS))
    widest = max((sum(map(bool, cells)) for _, cells in top), default=0)
    start = next((n for n, (_, cells) in enumerate(top) if sum(map(bool, cells)) == widest), 0)
    columns = list(map(_holds, top[start][1])) if top and _count_headers(top[start][1]) else []
    if _ID not in columns:
        raise AnonymizerError(
            "--subjects needs a header with a column for each kind of id, such as mrn; add one"
        )
    for line, cells in itertools.chain(top[start + 1 :], rows):
        place, row = (
            f"--subjects, line {line}",
            [pair for pair in zip(columns, cells, strict=False) if all(pair)],
        )
        given = dict(row)
        ids = [value for holds, cell in row if holds == _ID and (value := normal(cell))]
        if not ids or any(cells[len(columns) :]):
            raise AnonymizerError(f"{place}: the row has no id, or more cells than the header; mend it")
        if _STUDY_ID in given and not _FITS_EVERYWHERE.fullmatch(given[_STUDY_ID]):
            raise AnonymizerError(
                f"{place}: a study_id takes up to 64 letters, digits, hyphens and full stops"
            )
        known = [(cell, holds) for holds, cell in row if str(holds).isupper()]
        yield Listed(place, ids, given.get(_STUDY_ID), _shift(given.get(_SHIFT), place), known)


def _shift(cell: str | None, place: str) -> int | None:
    if cell is None:
        return None
    days = re.fullmatch(r"([+-]?\d{1,5})(?:[.,]0+)?", cell.replace("−", "-"))
    if not days or not 0 < abs(int(days[1])) <= _LONGEST_SHIFT:
        raise AnonymizerError(
            f"{place}: shift_days must be a whole number of days, and not 0, which hides nothing"
        )
    return int(days[1])


def known_values(path: Path) -> Iterator[Owned]:
    """Where the map is a roster too: each person's first id, and their names and contacts."""
    return ((listed.ids[0], listed.known) for listed in read_map(path) if listed.known)
