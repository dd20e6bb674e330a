"""What a record says of whose it is."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

PERSON = "person"  # The `key_of` a segment that holds a person's id.


class PersonId(NamedTuple):
    """A "number" is a record number, a "key" is what one system's records call the person, and "other" is the rest."""

    value: str
    kind: Literal["number", "key", "other"]
    issuer: str = ""

    def __repr__(self) -> str:
        return f"PersonId({self.kind})"


@dataclass(slots=True, repr=False, eq=False)
class Whose:
    ids: list[PersonId] = field(default_factory=list)  # All of one person.
    keys: list[str] = field(default_factory=list)  # What other records call this one, such as "visit/17".
    refers: list[str] = field(default_factory=list)  # The keys of the records that this one belongs to.
    subject: str | None = None  # What the engine makes of it.
