"""What a first pass over a release has learnt, for the second."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from anonymizer.generalize.rare import CommonWords
    from anonymizer.generalize.table import TablePlan

ROWS_DROPPED = "rows dropped, since too few people are like them"


@dataclass(frozen=True)
class Generalization:
    """What `--quasi` did. A loss is a normalized certainty penalty, in which a dropped row counts as 1."""

    rows: int
    dropped_rows: int
    groups: int
    counts_people: bool
    loss: float
    loss_by_column: dict[str, float]


class Learnt(NamedTuple):
    table: "TablePlan | None" = None
    words: "CommonWords | None" = None
