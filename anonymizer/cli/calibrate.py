"""`anonymizer calibrate`: what each epsilon does to words."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from anonymizer.cli import noise_options as options
from anonymizer.cli.messages import say
from anonymizer.core.errors import AnonymizerError

if TYPE_CHECKING:
    from anonymizer.measure.calibrate import CalibrationRow

EXAMPLES = """Examples:

anonymizer calibrate

anonymizer calibrate --noise laplace --plot laplace.png

anonymizer calibrate notes.txt --keep 0.7
"""

_TUNED_ON_INPUT = (
    "warning: an epsilon chosen from these figures depends on INPUT, and no bound covers that. "
    "If INPUT is private, tune on public text of the same kind."
)


def calibrate(
    source: Annotated[
        Path | None,
        typer.Argument(
            metavar="INPUT",
            readable=False,
            help="A file or folder, or - for stdin. Default: a public sample.",
        ),
    ] = None,
    keep: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Find the epsilon that leaves this share unchanged.")
    ] = None,
    field: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Read only this column or key. Repeatable.")
    ] = None,
    words: Annotated[int, typer.Option(min=1, max=10_000, help="Words behind N_w and S_w.")] = 100,
    draws: Annotated[int, typer.Option(min=2, max=10_000, help="Draws for each of those words.")] = 100,
    sentence: Annotated[str | None, typer.Option(help="A sample sentence of your own.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of the table.")] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw a plot: .png, .svg or .pdf.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an existing plot.")] = False,
    noise: options.NoiseOption = "tem",
    epsilon: options.EpsilonsOption = None,
    vectors: options.VectorsOption = None,
    keep_stop_words: options.KeepStopWordsOption = False,
    dropout: options.DropoutOption = None,
    noise_option: options.TuningOption = None,
) -> None:
    """Show what each epsilon does to words, to help you choose one."""
    from anonymizer.measure.calibrate import SAMPLE_SENTENCE, Calibrator
    from anonymizer.measure.calibrate_input import read_sample
    from anonymizer.measure.calibrate_plot import check_plot_target, save_plot

    if keep is not None and epsilon:
        raise AnonymizerError("--keep finds an epsilon and --epsilon gives one; use one of the two")
    if plot:
        check_plot_target(plot, overwrite=overwrite)
    # Where the epsilons are still to be found, any valid one serves for checking the other options.
    settings, *_ = options.noise_settings_for_each(
        noise,
        epsilon or [1.0],
        vectors=vectors,
        keep_stop_words=keep_stop_words,
        dropout=dropout,
        tuning=noise_option,
    )
    calibrator = Calibrator(settings, read_sample(source, field or ()) if source else None)
    found = None if keep is None else calibrator.epsilon_for(keep)
    epsilons = [found] if found else sorted(epsilon or calibrator.useful_range())
    sentence = sentence or SAMPLE_SENTENCE
    rows = [calibrator.row(value, words=words, draws=draws, sentence=sentence) for value in epsilons]

    if plot:
        save_plot(rows, plot, mechanism=settings.mechanism, draws=draws)
    if as_json:
        summary = {"mechanism": settings.mechanism, "keep": keep, "epsilon": found, "draws": draws}
        print(json.dumps({**summary, "rows": list(map(asdict, rows))}, indent=2))
    else:
        _print_table(rows, draws)
        if found:
            flags = f"--noise {settings.mechanism} --epsilon {found:g}"
            print(f"\nTo keep about {keep:.0%} of words, with any other noise options as here: {flags}")
    if source:
        say(_TUNED_ON_INPUT)


def _print_table(rows: Sequence["CalibrationRow"], draws: int) -> None:
    print("epsilon  unchanged  N_w avg  N_w worst  S_w avg  S_w worst  sample")
    for row in rows:
        print(
            f"{row.epsilon:7g}  {row.unchanged:9.0%}  {row.n_w_average:7.2f}  {row.n_w_worst:9.2f}  "
            f"{row.s_w_average:7.1f}  {row.s_w_worst:9}  {' '.join(row.sample.split())}"
        )
    print(
        "\nunchanged: share of running text. N_w: chance that a word survives; lower is more deniable.\n"
        f"S_w: distinct outputs of a word in {draws} draws; higher is more deniable. None is a guarantee."
    )
