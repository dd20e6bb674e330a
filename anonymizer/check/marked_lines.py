"""Lines that are marked `anonymizer:allow`, for `--inline-allow`."""

from functools import cached_property

from anonymizer.core.documents import Segment
from anonymizer.core.encoding import Decoding, TextReader
from anonymizer.core.errors import InputError
from anonymizer.engine.observers import Place
from anonymizer.engine.sources import Source

MARK = "anonymizer:allow"


def _marked(text: str, first_line: int) -> set[int]:
    return (
        {n for n, line in enumerate(text.split("\n"), first_line) if MARK in line} if MARK in text else set()
    )


class MarkedLines:
    """Those of one file. A comment is often no part of the value beside it, so the file itself is read again."""

    def __init__(self, source: Source, encoding: str | None) -> None:
        self._source, self._encoding = source, encoding
        self._segment: Segment | None = None
        self._in_segment: set[int] = set()
        self.used: set[tuple[int, int]] = set()  # By member and line.

    def accepts(self, place: Place, segment: Segment, line: int) -> bool:
        if segment is not self._segment:
            is_running_text = segment.field is None and not place.format.paged
            self._segment = segment
            self._in_segment = _marked(segment.text, segment.line) if is_running_text else set()
        if is_marked := line in self._in_segment or (not place.members and line in self._in_file):
            self.used.add((place.member_number, line))
        return is_marked

    @cached_property
    def _in_file(self) -> set[int]:
        lines: set[int] = set()
        if not self._source.size:  # A pipe cannot be read again.
            return lines
        number, rest = 1, ""
        try:
            with self._source.path.open("rb") as file:
                for chunk in TextReader(file, Decoding(self._encoding)).chunks():
                    lines |= _marked(rest + chunk, number)
                    number += chunk.count("\n")
                    rest = (rest + chunk)[-len(MARK) :].rpartition("\n")[2]
        except InputError:  # A file that is no text has no lines.
            return set()
        return lines
