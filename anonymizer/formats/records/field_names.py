"""Headers, keys and sheet names, which can be identifiers too."""

import re
from collections.abc import Sequence
from functools import lru_cache

from anonymizer.core.documents import Segment
from anonymizer.detect.hints import meaning_of_field, tidy_field_name
from anonymizer.detect.ner.lexicon import FIRST_NAME, PROPER_CASING, load_lexicon
from anonymizer.formats.common.context import is_plain_name
from anonymizer.formats.records import shapes
from anonymizer.formats.records.headings import words_of
from anonymizer.formats.records.readers import CODED, HARMLESS, read_code

_VARIABLE = re.compile(r"(?!.*\d{4})[A-Za-z_][A-Za-z0-9_]{0,63}")
# A long number, or the sentence of a questionnaire.
_MORE_THAN_A_NAME = re.compile(r"\d{5}|\d/\d|(?:\S+ ){6}")


@lru_cache(maxsize=4096)
def _is_variable(name: str) -> bool:
    """Such as `chol_b` or `apgarScore5`, whatever its words, unless they are a full name."""
    words = tidy_field_name(name)
    return (
        bool(_VARIABLE.fullmatch(name))
        and " " in words.rstrip("0123456789 ")
        and not shapes.names_someone(words)
    )


def is_schema_name(name: str) -> bool:
    """Whether no detector of ours would be asked about this header or key."""
    return (
        is_plain_name(name)
        or _is_variable(name)
        or (name.isalpha() and _is_variable(words_of(name).replace(" ", "_")))
    )


def _is_proper_name(name: str) -> bool:
    words = name.replace(",", " ").split()
    return (
        name.istitle()
        and all(word.isalpha() and load_lexicon()[word].casing >= PROPER_CASING for word in words)
        and not (meaning_of_field(name) or shapes.is_region(name) or name.lower() in shapes.CALENDAR)
    )


def header_segments(names: Sequence[str], line: int, *, is_known: bool = False) -> list[Segment]:
    """Headers are schema. They change on firm evidence: a full name, an email, or several people across the top."""
    segments = [name_segment(name, None, None, line, n) for n, name in enumerate(names, 1)]
    doubtful = [segment for segment in segments if segment.scan and not segment.label]
    proper = {segment for segment in doubtful if _is_proper_name(segment.text.strip())}
    given = sum(shapes.is_evidently(segment.text.strip(), FIRST_NAME) for segment in proper)
    listed = sum(shapes.is_evidently(segment.text.strip()) for segment in proper)
    lists_people = (
        not is_known and (given > 1 or (listed and len(proper) > 2)) and 3 * len(proper) >= len(doubtful)
    )
    for segment in doubtful:
        name = segment.text.strip()
        if lists_people and segment in proper:
            segment.label = None if shapes.is_city(name) and not given else "PERSON"
        elif not _MORE_THAN_A_NAME.search(name):
            is_name = " " in name and name.istitle() and shapes.could_be_name(name)
            segment.coded = not is_name and read_code(name) in (HARMLESS, CODED)
    return segments


def name_segment(name: str, field: str | None, record: int | None, line: int = 1, column: int = 1) -> Segment:
    segment = Segment(name, record, field, prose=False, line=line, column=column)
    if is_plain_name(name):
        segment.scan = False
    elif (
        "_" in name and shapes.is_evidently(spaced := name.replace("_", " ")) and shapes.is_full_name(spaced)
    ):
        segment.label = "PERSON"
    else:
        segment.coded = _is_variable(name)
    return segment


def distinct_name(name: str, taken: set[str]) -> str:
    """Keep a replaced name apart from its siblings. `taken` holds theirs, case-folded."""
    distinct = name
    while distinct.casefold() in taken or not distinct:
        distinct = f"{distinct if distinct != name else name}~{len(taken) + 1}"
    taken.add(distinct.casefold())
    return distinct
