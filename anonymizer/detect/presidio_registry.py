"""Reads a file of Presidio recognizers: its registry's configuration, or a plain list of patterns."""

from pathlib import Path
from typing import Any

import regex
import yaml
from presidio_analyzer.recognizer_registry.recognizers_loader_utils import (
    PredefinedRecognizerNotFoundError,
    RecognizerListLoader,
)

from anonymizer.core.encoding import read_settings_file
from anonymizer.core.errors import AnonymizerError

_PRESIDIO_FLAGS = regex.DOTALL | regex.MULTILINE | regex.IGNORECASE
# The other predefined recognizers load a model or call a service as they are built.
_OFFLINE_PACKAGES = {"generic", "country_specific"}
_FILE = "policy: a file under `recognizers`"


def read_registry(path: Path) -> list[Any]:
    content = read_settings_file(path, "policy: recognizers")
    try:
        registry = yaml.safe_load(content)
        flags = registry.get("global_regex_flags", _PRESIDIO_FLAGS)
        entries = (
            {"name": entry, "type": "predefined"} if isinstance(entry, str) else {"type": "custom", **entry}
            for entry in registry["recognizers"]
        )
        recognizers = [
            recognizer
            for entry in entries
            if entry.get("enabled", True)
            for recognizer in _build(entry, flags, registry.get("supported_countries"))
        ]
        for recognizer in recognizers:
            for pattern in getattr(recognizer, "patterns", ()):
                regex.compile(pattern.regex, flags)
    except PredefinedRecognizerNotFoundError:
        raise AnonymizerError(
            f"{_FILE} names a predefined recognizer that Presidio lacks; check it"
        ) from None
    except (yaml.YAMLError, regex.error, TypeError, ValueError, LookupError, AttributeError, RecursionError):
        raise AnonymizerError(
            f"{_FILE} is not valid Presidio YAML; it needs a list `recognizers`, "
            "each with name, supported_entity, and patterns (name, regex, score) or deny_list"
        ) from None
    return recognizers


def _build(entry: dict[str, Any], flags: int, countries: list[str] | None) -> list[Any]:
    """Presidio makes a recognizer for each language. Here one serves all, with the context words of each."""
    if entry["type"] == "predefined":
        name = RecognizerListLoader.get_recognizer_name(entry)
        package = RecognizerListLoader.get_existing_recognizer_cls(name).__module__.split(".")
        if "nlp_engine_recognizers" in package:
            return []  # It passes on the findings of Presidio's own model, whose place ours takes.
        if _OFFLINE_PACKAGES.isdisjoint(package):
            raise AnonymizerError(
                f"{_FILE} enables {name}, which needs a model or a service; give it `enabled: false`"
            )
    elif entry["type"] != "custom":
        raise ValueError
    listed = entry.get("supported_languages") or [entry.get("supported_language") or "en"]
    languages = [language if isinstance(language, str) else language["language"] for language in listed]
    built = list(RecognizerListLoader.get([entry], languages, flags, countries))
    for recognizer in built[:1]:
        contexts = [entry.get("context"), *(other.context for other in built)]
        recognizer.context = sorted({word for context in contexts for word in context or ()})
        if "global_regex_flags" in entry:
            recognizer.global_regex_flags = entry["global_regex_flags"]
    return built[:1]
