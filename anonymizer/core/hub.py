"""Fetches a model that the user asked for. Nothing else in the package reaches the network."""

from collections.abc import Sequence
from pathlib import Path

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.extras import require
from anonymizer.core.offline import disable_network_defaults

ONNX_FILES = ["model.onnx", "onnx/model.onnx"]


def fetch(model_id: str, files: Sequence[str], option: str, revision: str | None = None) -> Path:
    """The folder in the hub's cache that holds the files matching these globs."""
    disable_network_defaults()
    hub = require("huggingface_hub", "hub")
    require("huggingface_hub.utils", "hub").disable_progress_bars()
    try:
        return Path(hub.snapshot_download(model_id, allow_patterns=list(files), revision=revision))
    except Exception:  # The hub client raises errors of several HTTP libraries.
        raise AnonymizerError(
            f"{option}: cannot fetch that model; check its id and the network, or give a folder"
        ) from None
