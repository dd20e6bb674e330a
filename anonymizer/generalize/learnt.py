"""What a first pass over a release has learnt, for the second."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from anonymizer.generalize.rare import CommonWords
    from anonymizer.generalize.table import TablePlan

ROWS_DROPPED = "rows dropped, since too few people are like them"


class Learnt(NamedTuple):
    table: "TablePlan | None" = None
    words: "CommonWords | None" = None
