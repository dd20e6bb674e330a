"""What a record says of whose it is."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

PERSON = "person"  # The `key_of` a segment that holds a person's id.
Key = tuple[str, str]  # A kind of record, such as "visit", and its id.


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
    keys: list[Key] = field(default_factory=list)  # What other records call this one.
    refers: list[Key] = field(default_factory=list)  # The records that this one belongs to.
    by_fields: bool = False  # True while the names of its fields have yet to give the above.
    # One document can hold the records of several people. Its own `Whose` lists them, outer ones first.
    parts: list["Whose"] = field(default_factory=list)
    within: "Whose | None" = None
    subject: str | None = None  # What the engine makes of it.
