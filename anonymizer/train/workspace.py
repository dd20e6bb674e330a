"""The owner-only folder beside the output that holds a run's checkpoint, until the model is finished."""

import hmac
import json
import os
import secrets
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from anonymizer.core.errors import AnonymizerError
from anonymizer.engine.output import check_destinations

FORMAT_VERSION = 1
SUFFIX = ".checkpoint"
_STATE = "run.json"
_MANIFEST = "model.json"


def check_output(gold: Sequence[Path], output: Path, bases: Iterable[Path], overwrite: bool) -> None:
    if output.exists() and not output.is_dir():
        raise AnonymizerError("-o is a file, but a model is a folder; choose another path")
    if any(output.resolve().is_relative_to(base.resolve()) for base in bases):
        raise AnonymizerError(
            "-o is the base or the bundled model, which stay as they are; choose another path"
        )
    check_destinations(
        [path for path in gold if path.exists()] or [Path(os.devnull)], output, [], [], overwrite
    )
    if output.is_dir() and any(output.iterdir()) and not (output / "front.onnx").exists():
        raise AnonymizerError("-o holds files but no model, so it is not overwritten; choose another path")


def move_model(folder: Path, output: Path) -> None:
    """The manifest goes last, so that a half-moved folder does not load."""
    output.mkdir(exist_ok=True)
    (output / _MANIFEST).unlink(missing_ok=True)
    for path in sorted(folder.iterdir(), key=lambda path: path.name == _MANIFEST):
        shutil.move(path, output / path.name)


class Workspace:
    """`identity` is everything that the weights depend on. A checkpoint with another identity is refused."""

    def __init__(self, output: Path, identity: Iterable[bytes], *, resume: bool) -> None:
        self._output = output.resolve()
        self._folder = self._output.with_name(self._output.name + SUFFIX)
        self.checkpoint, self.model = self._folder / "weights.pt", self._folder / "model"
        self._check_is_ours()
        if self._folder.exists() and not (resume and self.checkpoint.exists()):
            self.remove()
        saved = self._saved_state() if self._folder.exists() else None
        # Keys the surrogates and the canaries, so that a resumed run reads the same text.
        self.secret = saved[0] if saved else secrets.token_bytes(32)
        digest = hmac.new(self.secret, digestmod="sha256")
        for part in identity:
            digest.update(len(part).to_bytes(8) + part)
        if saved and saved[1] != digest.hexdigest():
            raise AnonymizerError(
                f"the {SUFFIX} folder beside -o comes from other data or settings; "
                "repeat the earlier command, or add --restart to discard it"
            )
        if not saved:
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            self._folder.mkdir(0o700)
            state = {"format_version": FORMAT_VERSION, "secret": self.secret.hex(), "run": digest.hexdigest()}
            (self._folder / _STATE).touch(0o600)
            (self._folder / _STATE).write_text(json.dumps(state), encoding="ascii")
        self._folder.chmod(0o700)
        self.model.mkdir(exist_ok=True)

    def _check_is_ours(self) -> None:
        folder, ours = self._folder, {_STATE, "weights.pt", "weights.partial", "model"}
        if not os.path.lexists(folder):
            return
        names = {path.name for path in folder.iterdir()} if folder.is_dir() else None
        if folder.is_symlink() or names is None or (names and not (_STATE in names and names <= ours)):
            raise AnonymizerError(
                f"the path of -o with {SUFFIX} added is taken by something else; move that, or change -o"
            )

    def _saved_state(self) -> tuple[bytes, str]:
        try:
            state = json.loads((self._folder / _STATE).read_bytes())
            if state["format_version"] > FORMAT_VERSION:
                raise AnonymizerError("the checkpoint comes from a newer release; upgrade, or add --restart")
            return bytes.fromhex(state["secret"]), state["run"]
        except (ValueError, KeyError, TypeError):
            raise AnonymizerError("the checkpoint is damaged; delete it, or add --restart") from None

    def publish(self) -> None:
        move_model(self.model, self._output)
        self.remove()

    def remove(self) -> None:
        shutil.rmtree(self._folder)
