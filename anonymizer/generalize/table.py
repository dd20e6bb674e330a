"""Gathers a table's quasi-identifiers in a first pass, and rewrites its rows by the plan in the second."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from anonymizer.core.documents import Document, Handled, Notice, Segment
from anonymizer.core.errors import AnonymizerError, InputError
from anonymizer.generalize.columns import Column, built_in, from_hierarchy
from anonymizer.generalize.echoes import Echoes
from anonymizer.generalize.edits import edit, is_prose
from anonymizer.generalize.ladders import ANY, UNKNOWN, Categories
from anonymizer.generalize.learnt import Generalization
from anonymizer.generalize.mondrian import Alike, Need, partition
from anonymizer.generalize.thresholds import Cells, RowReader, Thresholds, listed, person_of, rows_in, tidy
from anonymizer.generalize.twins import Twins
from anonymizer.policy import Policy

LABEL = "QUASI_IDENTIFIER"
_ECHOED = Notice("cells of free text that repeated a generalized value, and were edited", counted=True)
_EMPTIED = Notice(
    "cells of --quasi that were emptied, since they or others of their group are unknown", counted=True
)
_LETTER = re.compile(r"[^\W\d_]")  # A bare number that equals the age is another column's own.
_MOST_SHOWN = 100_000
Key = tuple[str, ...]
Cell = tuple[str | None, str]  # A field and a text.


def _key(cells: Cells, columns: Sequence[str]) -> Key:
    if max(map(len, cells.values())) > 1:
        raise InputError("a record has several values in one column of --quasi; name a column with one")
    return tuple([own[0].text.strip().casefold() if (own := cells.get(name)) else "" for name in columns])


class TablePlan:
    """What stands for each combination of values. None stands for a row that is dropped."""

    def __init__(self, columns: Sequence[str], covers: dict[Key, Key | None], clean: set[Cell]) -> None:
        self._columns, self._covers, self._reader = columns, covers, RowReader(columns)
        self._drops_any, self._clean = None in covers.values(), clean

    def spare_scanned(self, document: Document) -> None:
        """The first pass has scanned each distinct value, and the second need not do so in every row."""
        for segment in document.segments:
            if (segment.field, segment.text) in self._clean:
                segment.scan = False

    def _cover(self, cells: Cells) -> Key | None:
        try:
            return self._covers[_key(cells, self._columns)]
        except KeyError:
            raise InputError("it changed between the two passes of --quasi; run again") from None

    def drops(self, document: Document) -> bool:
        rows = rows_in(document).values() if self._drops_any else ()
        return any((cells := self._reader.cells(row)) and self._cover(cells) is None for row in rows)

    def apply(self, handled: Handled) -> Handled:
        results, notices = dict(handled.results), handled.notices
        for row in rows_in(handled.document).values():
            if not (cells := self._reader.cells(row)):
                continue
            if (cover := self._cover(cells)) is None:
                raise InputError("a row that must be dropped cannot be left out of it; save the table as CSV")
            changed, own = [], set()
            for name, new in zip(self._columns, cover, strict=True):
                for cell in cells.get(name, ()):
                    own.add(cell)
                    edits = (edit(0, len(cell.text), new, LABEL),) if new != cell.text else ()
                    if edits or results[cell].edits:
                        results[cell] = results[cell]._replace(edits=edits)
                    if new.casefold() != cell.text.strip().casefold():
                        changed.append((cell, new))
                        notices += (_EMPTIED,) * (new == UNKNOWN)
            texts = (
                [s for s in row if is_prose(s) and s not in own and _LETTER.search(s.text)] if changed else []
            )
            echoes = Echoes(changed) if texts else None
            for segment in texts:
                if echoes and (result := echoes.hide(results[segment])) is not results[segment]:
                    results[segment], notices = result, (*notices, _ECHOED)
        return replace(handled, results=results, notices=notices)


class TableSurvey:
    """`shown` gives a cell as the policy would let it be seen. The distinct values are held in memory."""

    def __init__(self, policy: Policy, thresholds: Thresholds, shown: Callable[[Segment], str]) -> None:
        self._policy, self._thresholds, self._shown = policy, thresholds, lru_cache(_MOST_SHOWN)(shown)
        self._columns, self._sensitive = thresholds.columns, tidy(thresholds.sensitive or "")
        self._need = Need(thresholds.min_k or 1, thresholds.min_l or 0)
        self._reader = RowReader(thresholds.given)
        self._hierarchies = self._hierarchy_files()
        self._one_level = [self._number_of(name, "--one-level") for name in listed(policy.one_level)]
        self._alike: dict[Key, Alike] = {}
        self._samples: list[dict[str, Segment]] = [{} for _ in self._columns]
        self._secrets: dict[str, str] = {}
        self._twins = Twins(lambda cell: self._reader.cells([cell]).keys() - {self._sensitive})
        self.found: set[str] = set()
        self.rows = 0

    def _number_of(self, name: str, option: str) -> int:
        if tidy(name) not in self._columns:
            raise AnonymizerError(f"{option} names a column that is not in --quasi; add it there")
        return self._columns.index(tidy(name))

    def _hierarchy_files(self) -> dict[int, Path]:
        return {self._number_of(name, "--hierarchy"): path for name, path in self._policy.hierarchies.items()}

    def add(self, document: Document) -> bool:
        """Whether it held a row with any of the quasi-identifiers."""
        has_any, person = False, person_of(document)
        for row in rows_in(document).values():
            cells = self._reader.cells(row)
            if not cells.keys() - {self._sensitive}:
                continue
            has_any, self.rows = True, self.rows + 1
            self.found.update(cells)
            secret = cells.pop(self._sensitive, None)
            if (alike := self._alike.get(key := _key(cells, self._columns))) is None:
                alike = self._alike[key] = Alike(())
                for samples, name, value in zip(self._samples, self._columns, key, strict=True):
                    if value:
                        samples.setdefault(value, cells[name][0])
            alike.rows += 1
            self._twins.add([cell for cell in row if cell.text != person] if person else row, key)
            if person is None:
                alike.strangers += 1
            elif len(alike.people) < self._need.people and person not in alike.people:
                alike.people += (person,)
            if secret and len(alike.secrets) < self._need.secrets:
                if (text := secret[0].text) not in self._secrets:
                    self._secrets[text] = self._shown(secret[0]).casefold()
                alike.secrets = tuple({*alike.secrets, self._secrets[text]})
        return has_any

    def twins(self) -> Iterator[tuple[str, str]]:
        """The other fields that will show a quasi-identifier's exact value, each with the name of that one."""
        for cell, n in self._twins.found():
            if cell.field and self._shown(cell) == cell.text.strip():
                yield cell.field, self._thresholds.given[self._columns[n]]

    def _column(self, n: int) -> Column:
        cells = list(self._samples[n].values())
        if not cells:
            return Categories([ANY]), []
        if n in self._hierarchies:
            return from_hierarchy(cells, self._hierarchies[n], self._shown)
        holders: dict[str, list[Alike]] = {value: [] for value in self._samples[n]}
        for key, alike in self._alike.items():
            holders.get(key[n], []).append(alike)
        rows = [sum(alike.rows for alike in own) for own in holders.values()]
        is_common = list(map(Need(self._need.people, 0).is_met, holders.values()))
        return built_in(cells, rows, is_common, self._policy, self._shown)

    def plan(self) -> tuple[TablePlan, Generalization]:
        table = list(self._alike.values())
        if not Need(self._need.people, 0).is_met(table):
            raise AnonymizerError(
                "--min-k cannot be reached: the table holds fewer people than that; lower it"
            )
        if not self._need.is_met(table):
            raise AnonymizerError(
                "--min-l cannot be reached: the --sensitive column shows fewer values than that; lower it"
            )
        ladders, numbers = zip(*map(self._column, range(len(self._columns))), strict=True)
        number_of = [dict(zip(*pair, strict=True)) for pair in zip(self._samples, numbers, strict=True)]
        for key, alike in self._alike.items():
            alike.values = tuple(map(dict.get, number_of, key))
        covers: dict[Alike, Key] = {}
        kept, losses = 0, [0.0] * len(ladders)
        for group, cover in partition(table, ladders, self._need, self._one_level):
            covers |= dict.fromkeys(group, tuple(name for name, _ in cover))
            kept += (size := sum(alike.rows for alike in group))
            losses = [total + size * loss for total, (_, loss) in zip(losses, cover, strict=True)]
        rows = self.rows
        names = [self._thresholds.given[name] for name in self._columns]
        losses = [(loss + rows - kept) / rows for loss in losses]
        cells = (cell for samples in self._samples for cell in samples.values())
        clean = {(cell.field, cell.text) for cell in cells if self._shown(cell) == cell.text}
        by_key = {key: covers.get(own) for key, own in self._alike.items()}
        return TablePlan(self._columns, by_key, clean), Generalization(
            rows,
            rows - kept,
            len(set(covers.values())),
            any(alike.people for alike in table),
            sum(losses) / len(losses),
            dict(zip(names, losses, strict=True)),
        )
