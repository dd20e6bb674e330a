"""The errors that users see."""

OUT_OF_MEMORY = "ran out of memory; lower --jobs, split the file, or use a machine with more"


class AnonymizerError(Exception):
    """A fault the user can mend. The message is one line, names the place and the remedy, and quotes no content."""


class InputError(AnonymizerError):
    """One input cannot be handled. The message leaves out the file's name, which the caller de-identifies and adds."""


class DetectorError(InputError):
    """A detector failed or ran out of time, so the document was not fully scanned."""


class ReaderLeft(BrokenPipeError):
    """Standard output was closed by its reader after a failure, which the exit status must still show."""

    def __init__(self, failure: str) -> None:
        super().__init__()
        self.failure = failure


class ContradictionError(InputError):
    """Ids say that two people are one, or that one is two."""


class Withdrawn(InputError):
    """The document is that of a person who withdrew. Whatever holds it leaves it out."""

    def __init__(self) -> None:
        super().__init__("holds records of a person who withdrew, which its format cannot drop; remove them")


class StopReading(BaseException):
    """An observer has seen enough. It is no error, so no format catches it on its way to the driver."""
