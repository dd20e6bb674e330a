"""Imports of optional dependencies."""

import importlib
from types import ModuleType

from anonymizer.core.errors import AnonymizerError


def require(module: str, extra: str) -> ModuleType:
    """Import a module that belongs to an extra, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise AnonymizerError(
            f"this needs the package {module.partition('.')[0]}; "
            f'in a clone of the project, run: pip install ".[{extra}]"'
        ) from None
