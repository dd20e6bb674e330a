"""One release of terms: refuse early, read, add noise, pay, write."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from anonymizer.audit.ledger import Ledger
from anonymizer.core.csv_syntax import becomes_formula
from anonymizer.core.errors import AnonymizerError
from anonymizer.engine.output import atomic_file, check_destinations, is_stream, lies_within, sole_writer
from anonymizer.engine.pipeline import Pipeline
from anonymizer.engine.sources import STDIN
from anonymizer.terms.mechanism import DEFAULT_DELTA, Mechanism
from anonymizer.terms.reading import folded, gather

_MOST_CATEGORIES = 100


@dataclass(frozen=True)
class Terms:
    """The guarantee covers all of this but the warnings."""

    columns: tuple[str, ...]
    rows: list[tuple[str | int, ...]] = field(repr=False)
    epsilon: float
    delta: float
    noise: float  # The standard deviation of a count.
    balance: str | None
    warnings: list[str]

    def csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(self.columns)
        for row in self.rows:
            writer.writerow(f"'{cell}" if becomes_formula(str(cell), "") else cell for cell in row)
        return text.getvalue()


def release_terms(
    pipeline: Pipeline,
    inputs: Sequence[Path],
    output: Path | None,
    *,
    epsilon: float,
    delta: float | None,
    category_field: str | None,
    categories: Sequence[str],
    ledger: Path | None,
    budget: float | None,
    protected: Sequence[Path],
    overwrite: bool,
) -> Terms:
    if not (pipeline.policy.subject_fields or pipeline.policy.subject_pattern):
        raise AnonymizerError(
            "the guarantee is for each person, so add --subject-field NAME, or a policy's subject_pattern"
        )
    _check_categories(category_field, categories)
    epsilon, delta = float(epsilon), DEFAULT_DELTA if delta is None else float(delta)
    mechanism, files = Mechanism(epsilon, delta), [path for path in inputs if path != STDIN]
    if output:
        _check_output(files, output, protected, overwrite)
    account = Ledger.open(
        ledger, budget, [*files, output], command="terms", unit="one person", epsilon=epsilon, delta=delta
    )
    people, warnings = gather(pipeline, inputs, category_field, categories or [""])
    counts, noise = mechanism.release(people, categories or [""])
    balance = account.charge() if account else None
    # The order must owe nothing to that of the input, or to a true count.
    rows = sorted(
        ((term, count, category) for (term, category), count in counts.items()),
        key=lambda row: (row[2], -row[1], row[0]),
    )
    columns = ("term", "count", "category")[: 3 if categories else 2]
    terms = Terms(columns, [row[: len(columns)] for row in rows], epsilon, delta, noise, balance, warnings)
    if output:
        text = terms.csv()
        with atomic_file(output) as file:
            # Excel takes a file without the mark for a local code page.
            file.write(text.encode("ascii" if text.isascii() else "utf-8-sig"))
    return terms


def _check_categories(category_field: str | None, categories: Sequence[str]) -> None:
    if bool(category_field) != bool(categories):
        raise AnonymizerError(
            "--category-field and --category go together: a value taken from the data could give someone away"
        )
    if len(set(map(folded, categories))) < len(categories):
        raise AnonymizerError("two values of --category differ at most in letter case; give each once")
    if len(categories) > _MOST_CATEGORIES:
        raise AnonymizerError(f"--category takes up to {_MOST_CATEGORIES} values; merge some")


def _check_output(inputs: Sequence[Path], output: Path, protected: Sequence[Path], overwrite: bool) -> None:
    """An output that fails after the ledger is charged would waste the budget."""
    if output.is_dir():
        raise AnonymizerError("-o is a folder, but the terms are one CSV; name a file")
    if any(lies_within(output, path) for path in inputs):
        raise AnonymizerError("-o overlaps the input, which is never overwritten; choose a path outside it")
    check_destinations([], output, [], protected, overwrite)
    if not is_stream(output):
        with sole_writer(output, "-o"):
            pass
