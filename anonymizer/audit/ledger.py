"""Sums the epsilon and delta of the releases from one body of data, and refuses one that would pass its budget."""

import contextlib
import json
import math
import os
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from anonymizer.core.errors import AnonymizerError
from anonymizer.engine.output import atomic_file, lies_within

FORMAT_VERSION = 1
_KIND = "anonymizer ledger"
_DELTA_BUDGET = 1e-4
_MOST_WAIT = 30
_DAMAGED = "--ledger is damaged, or is no ledger; restore it from a copy, or check the path"


def _amount(entry: dict[str, Any], name: str) -> Fraction:
    """Read as a decimal, so that three times 0.1 fits in 0.3."""
    if (amount := Fraction(str(entry[name]))) <= 0:
        raise ValueError
    return amount


class Ledger:
    """One release's entry. Making this refuses an overspend and charges nothing, so a failed run is free.

    Call `charge` just before the result leaves. A run that is killed then has paid and released nothing, and
    never the other way round.
    """

    def __init__(self, path: Path, budget: float | None, cost: dict[str, Any]) -> None:
        # Replacing a link would leave two ledgers.
        self._path, self._cost = Path(os.path.realpath(path)), cost
        if budget is not None and not 0 < budget < math.inf:
            raise AnonymizerError("--budget must be a number above 0")
        if budget is None and not self._path.exists():
            raise AnonymizerError("--ledger does not exist; check the path, or begin one with --budget E")
        with self._locked():
            new: dict[str, Any] = {"kind": _KIND, "format_version": FORMAT_VERSION, "releases": []}
            new["budget"] = {"epsilon": budget, "delta": _DELTA_BUDGET}
            book = self._read() if self._path.exists() else new
            if budget not in (None, held := book["budget"]["epsilon"]):
                raise AnonymizerError(f"--ledger has a budget of {held}; drop --budget, or edit the file")
            self._with_cost(book)
            self._write(book)  # Also shows, before the work, that it can be written.

    @classmethod
    def open(
        cls, path: Path | None, budget: float | None, apart_from: Sequence[Path | None], **cost: Any
    ) -> "Ledger | None":
        """`cost` is the entry: command, unit, epsilon and delta."""
        if path is None:
            if budget is not None:
                raise AnonymizerError("--budget is that of a ledger; add --ledger FILE")
            return None
        if any(lies_within(path, other) for other in apart_from if other):
            raise AnonymizerError("--ledger lies in an input or the output; keep it apart")
        return cls(path, budget, cost)

    def charge(self) -> str:
        """Checks again, since another run may have spent meanwhile. Gives a line on the balance."""
        with self._locked():
            book = self._with_cost(self._read())
            self._write(book)
        spent = float(sum(_amount(entry, "epsilon") for entry in book["releases"]))
        balance = f"the ledger has spent epsilon {spent:g} of {float(_amount(book['budget'], 'epsilon')):g}"
        if len({entry.get("unit") for entry in book["releases"]}) > 1:
            balance += "; the sum holds for a person only if their text was one document in training"
        return balance

    def _with_cost(self, book: dict[str, Any]) -> dict[str, Any]:
        for name in "epsilon", "delta":
            left = _amount(book["budget"], name) - sum(_amount(entry, name) for entry in book["releases"])
            if _amount(self._cost, name) > left:
                raise AnonymizerError(
                    f"--ledger has {name} {max(float(left), 0):g} left, and this needs {self._cost[name]:g}; "
                    "nothing was released"
                )
        entry = {"time": datetime.now(UTC).isoformat(timespec="seconds"), **self._cost}
        return book | {"releases": [*book["releases"], entry]}

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with FileLock(f"{self._path}.lock", timeout=_MOST_WAIT):
                yield
        except Timeout:
            raise AnonymizerError("another run holds --ledger; wait for it to end") from None
        except OSError as error:
            raise AnonymizerError(f"--ledger: {error.strerror}; check the path and its permissions") from None

    def _read(self) -> dict[str, Any]:
        try:
            book: dict[str, Any] = json.loads(self._path.read_bytes())
            if book["kind"] != _KIND or not isinstance(book["releases"], list):
                raise ValueError
            if book["format_version"] > FORMAT_VERSION:
                raise AnonymizerError("--ledger comes from a later release; upgrade anonymizer")
            for entry in book["budget"], *book["releases"]:
                _amount(entry, "epsilon"), _amount(entry, "delta")
        except (ValueError, KeyError, TypeError, ZeroDivisionError, RecursionError):
            raise AnonymizerError(_DAMAGED) from None
        return book

    def _write(self, book: dict[str, Any]) -> None:
        with atomic_file(self._path) as file:
            file.write(json.dumps(book, indent=2).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
