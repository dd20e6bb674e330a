"""De-identify text, offline. Only the names in `__all__` are public."""

import importlib
from typing import TYPE_CHECKING, Any

from anonymizer.core.version import __version__ as __version__

if TYPE_CHECKING:
    from anonymizer.api import Anonymizer, Result
    from anonymizer.core.errors import AnonymizerError
    from anonymizer.core.spans import Edit, Finding
    from anonymizer.engine.outcome import Summary

__all__ = ["Anonymizer", "AnonymizerError", "Edit", "Finding", "Result", "Summary"]

# Imported on first use, so that `anonymizer --help` need not load the model's libraries.
_HOMES = {
    "Anonymizer": "api",
    "Result": "api",
    "Summary": "engine.outcome",
    "AnonymizerError": "core.errors",
    "Edit": "core.spans",
    "Finding": "core.spans",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
