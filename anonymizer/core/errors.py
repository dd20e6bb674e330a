"""The errors that users see."""


class AnonymizerError(Exception):
    """A fault the user can mend. The message is one line, names the place and the remedy, and quotes no content."""


class InputError(AnonymizerError):
    """One input cannot be handled. The message leaves out the file's name, which the caller de-identifies and adds."""


class DetectorError(InputError):
    """A detector failed or ran out of time, so the document was not fully scanned."""


class StopReading(BaseException):
    """An observer has seen enough. It is no error, so no format catches it on its way to the driver."""
