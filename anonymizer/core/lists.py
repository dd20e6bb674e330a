"""Reads the user's own lists of people, however a spreadsheet saved them, a row at a time."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from anonymizer.core.csv_syntax import MAX_ROW, SEPARATOR_LINE, NameCount, sniff
from anonymizer.core.encoding import TextReader
from anonymizer.core.errors import AnonymizerError, InputError

_SNIFFED_LINES = 200


def rows_of(path: Path, option: str, count_names: NameCount) -> Iterator[tuple[int, list[str]]]:
    """The line and cells of each row that is not empty. Errors name the option, since a path can hold a name."""
    try:
        with path.open("rb") as file:
            lines = TextReader(file).lines(MAX_ROW, any_ending=True)
            first = list(itertools.islice(lines, _SNIFFED_LINES))
            declared = SEPARATOR_LINE.fullmatch(first[0]) if first else None
            first = first[bool(declared) :]
            dialect = sniff(first, declared[1] if declared else None, ",", count_names)
            for row in dialect.rows(itertools.chain(first, lines), 1 + bool(declared)):
                if row.problem:
                    raise AnonymizerError(f"{option}, line {row.line}: {row.problem}; mend the file")
                if any(cells := [cell.strip() for cell in row.cells]):
                    yield row.line, cells
    except OSError as error:
        raise AnonymizerError(f"{option}: {error.strerror}; check the path") from None
    except InputError as error:
        raise AnonymizerError(f"{option}: {str(error).partition(';')[0]}; save it as UTF-8") from None
