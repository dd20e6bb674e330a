"""Draws a calibration."""

import io
from collections.abc import Sequence
from pathlib import Path

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.extras import require
from anonymizer.measure.calibrate import CalibrationRow

_SUFFIXES = (".png", ".svg", ".pdf")


def check_plot_target(path: Path, *, overwrite: bool) -> None:
    """Refuses, before any work is done, a plot that could not be saved."""
    if path.suffix.lower() not in _SUFFIXES:
        raise AnonymizerError(f"--plot: unknown kind of image; end the name in {', '.join(_SUFFIXES)}")
    if path.exists() and not overwrite:
        raise AnonymizerError("--plot: the file exists; choose another name, or add --overwrite")
    if not path.parent.is_dir():
        raise AnonymizerError("--plot: the folder does not exist; create it first")
    require("matplotlib.figure", "measure")


def save_plot(rows: Sequence[CalibrationRow], path: Path, *, mechanism: str, draws: int) -> None:
    """N_w and S_w against epsilon, side by side."""
    # A bare Figure needs no display and leaves pyplot's global state alone.
    figure = require("matplotlib.figure", "measure").Figure(figsize=(10, 4), layout="constrained")
    survival, variety = figure.subplots(1, 2)
    epsilons = [row.epsilon for row in rows]
    survival.plot(epsilons, [row.n_w_average for row in rows], "o-", label="average word")
    survival.plot(epsilons, [row.n_w_worst for row in rows], "s--", label="worst word")
    survival.plot(epsilons, [row.unchanged for row in rows], "^:", label="running text")
    survival.set(
        title="$N_w$: lower is more deniable", ylabel="chance of staying unchanged", ylim=(-0.03, 1.03)
    )
    variety.plot(epsilons, [row.s_w_average for row in rows], "o-", label="average word")
    variety.plot(epsilons, [row.s_w_worst for row in rows], "s--", label="worst word")
    variety.set(title="$S_w$: higher is more deniable", ylabel=f"distinct outputs in {draws} draws")
    for axes in (survival, variety):
        axes.set_xlabel(f"epsilon ({mechanism})")
        axes.grid(alpha=0.3)
        axes.legend()
    image = io.BytesIO()
    figure.savefig(image, format=path.suffix[1:].lower(), dpi=120)
    try:
        path.write_bytes(image.getvalue())
    except OSError:
        raise AnonymizerError("--plot: cannot write the file; check permissions and free space") from None
