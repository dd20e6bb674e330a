"""What watches a file being handled: the report, the vault, the gate and the review page."""

from typing import NamedTuple

from anonymizer.core.documents import Handled
from anonymizer.engine.sources import Source
from anonymizer.formats.common.description import Format


class Place(NamedTuple):
    """The file, and the attachment or archive member in it, that a document came from."""

    source: Source
    shown: str  # The file's path as it may be printed.
    name: str  # The original name of the file or member. It must not reach a message.
    format: Format  # Of the file or member.
    outer_format: str  # Of the file.
    members: tuple[str, ...] = ()  # The names of the open members, as they may be printed.
    concealed_members: tuple[str, ...] = ()  # The same, whether or not the user asked to see values.
    # Members count from 1 as they are opened. One that fails gives its number back, as the output lacks it.
    member_number: int = 0
    records_left_out: int = 0  # How many before this one were those of people who withdrew.

    def __repr__(self) -> str:
        return f"Place({self.format.name})"


class Observer:
    """It may raise `StopReading`. Its file may have been read by a worker, so it never sees the job."""

    def observe(self, place: Place, handled: Handled) -> None:
        """Each document in turn, whether or not anything was found in it."""

    def observe_name(self, place: Place, name: str) -> None:
        """The original name or path of a member."""
