"""Finds a replacement again when the output is read anew, in any format.

Field paths will not serve: they repeat within a record, and keys are themselves replaced. Offsets into a file
will not either, once it is packed or encoded. So a text is known by its member, its record, its first
characters, and how many texts there began alike. Within it, only letters and digits are counted, since
formats fold headers, change line ends, guard cells with an apostrophe and lay out pages afresh.
"""

import hmac
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from anonymizer.core.documents import Handled, HandledSegment, Segment
from anonymizer.engine.observers import Place

WORD = re.compile(r"[^\W_]+")
_HEAD = 200
_MOST_HEADS = 200_000


def squeezed(text: str) -> str:
    return "".join(WORD.findall(text))


def keyed_digest(key: bytes, *parts: object, length: int = 32) -> str:
    message = "\0".join(map(str, parts)).encode("utf-8", "surrogatepass")
    return hmac.digest(key, message, "sha256").hex()[:length]


@dataclass(frozen=True, slots=True, repr=False)
class Located:
    """A segment in the output. `offset` counts what earlier blocks of the same text held."""

    result: HandledSegment
    text: str
    identity: tuple[int, int | None, str, int]
    offset: int

    @property
    def segment(self) -> Segment:
        return self.result.segment

    def place(self, key: bytes) -> str:
        return keyed_digest(key, "place", *self.identity, length=16)

    def counted(self, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        """Turn spans of the text, in order and apart, into counts of letters and digits."""
        position, count = 0, self.offset
        for start, end in spans:
            first = count + len(squeezed(self.text[position:start]))
            position, count = end, first + len(squeezed(self.text[start:end]))
            yield first, count


class Locator:
    """Follows one file. It must see every document, whether or not anything was found there."""

    def __init__(self) -> None:
        self._record: tuple[int, int | None] = (0, None)
        self._rows: dict[
            int, tuple[int, int]
        ] = {}  # By member: the last record's number, and how many so far.
        self._heads: Counter[str] = Counter()
        self._last: Located | None = None

    def locate(self, place: Place, handled: Handled) -> Iterator[Located]:
        for result in handled:
            segment, text, last = result.segment, result.output, self._last
            if segment.offset and last:
                located = Located(result, text, last.identity, last.offset + len(squeezed(last.text)))
            else:
                located = Located(result, text, self._identify(place, segment, text), 0)
            self._last = located
            yield located

    def _identify(self, place: Place, segment: Segment, text: str) -> tuple[int, int | None, str, int]:
        member, number = place.member_number, segment.record
        if number is not None and place.format.has_fields:
            # Rows that were dropped are not in the output, so those that remain are counted afresh.
            last, count = self._rows.get(member, (None, 0))
            self._rows[member] = number, count + (number != last)
            number = self._rows[member][1]
        record = member, number
        if record != self._record or len(self._heads) >= _MOST_HEADS:
            self._record = record
            self._heads.clear()
        head = squeezed(text[: 20 * _HEAD])[:_HEAD]
        self._heads[head] += 1
        return *record, head, self._heads[head]


def mark(key: bytes, replacement: str) -> str:
    """Confirms that what stands at a position is the replacement, should a format have moved the text."""
    return keyed_digest(key, "mark", squeezed(replacement), length=8)
