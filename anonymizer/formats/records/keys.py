"""Keys, which must be treated alike wherever they appear, or no join would hold.

Tables are read apart, so a key's fate can depend only on what it stands for and on its value. The key of a person,
visit or account always goes, and a catalogue's never does. Any other key stays while it has at most three digits.
"""

import re
from collections.abc import Sequence

from anonymizer.detect.hints import meaning_of_field
from anonymizer.formats.records import shapes
from anonymizer.formats.records.readers import CODED, HARMLESS, Reader, has_a_digit, reader_for
from anonymizer.policy import Policy

_LONGEST_STEP = 1000
_ROW_NUMBER = re.compile(r"([A-Za-z_-]{0,12})\d{1,3}(?:\.0)?")
_COUNT = re.compile(r"([A-Za-z_-]{0,12})(\d{1,9})")


def label_of_key(noun: str) -> str | None:
    """The label of a key that always goes."""
    meaning = meaning_of_field(f"{noun} id")
    return meaning.kind if meaning and meaning.sure else None


def key_reader(sample: Sequence[str], policy: Policy) -> Reader:
    """Where replacements join, the value alone decides. Tags join nothing, so there a count of rows stays whole."""
    hide = reader_for("ID", lambda value: has_a_digit(value) or not shapes.is_category(value))

    def read(value: str) -> str | None:
        if number := _ROW_NUMBER.fullmatch(value):
            return CODED if number[1] else HARMLESS
        return hide(value)

    counts_rows = all(_ROW_NUMBER.fullmatch(value) or shapes.TAG.search(value) for value in sample)
    return _counting(read) if counts_rows and not policy.needs_key else read


def _counting(otherwise: Reader) -> Reader:
    """Keeps numbers for as long as they count up. Cells must come in their order."""
    highest = 0

    def read(value: str) -> str | None:
        nonlocal highest
        count = _COUNT.fullmatch(value)
        if not count or int(count[2]) > highest + _LONGEST_STEP:
            return otherwise(value)
        highest = max(highest, int(count[2]))
        return CODED if count[1] else HARMLESS

    return read
