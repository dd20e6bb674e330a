"""The noise options that `run`, `calibrate` and `attack` share."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Any

import typer

from anonymizer.core.errors import AnonymizerError
from anonymizer.policy.noise import MECHANISMS, NoiseSettings

_PANEL = "Word-level noise"
_TUNING: dict[str, type[int] | type[float]] = {
    "bag_size": int,
    "vocabulary_size": int,
    "covariance_weight": float,
    "runner_up_weight": float,
    "sensitive_share": float,
    "redraw_probability": float,
}


def _option(name: str, text: str, **details: Any) -> Any:
    return typer.Option(name, help=text, rich_help_panel=_PANEL, **details)


NoiseOption = Annotated[
    str | None,
    _option(
        "--noise",
        f"Redraw words at random, after replacement: {', '.join(MECHANISMS)}. Start with tem.",
        metavar="MECHANISM",
        autocompletion=lambda: list(MECHANISMS),
    ),
]
EpsilonOption = Annotated[
    float | None,
    _option("--epsilon", "Lower is more private and less readable. Choose it with `anonymizer calibrate`."),
]
EpsilonsOption = Annotated[list[float] | None, _option("--epsilon", "An epsilon to try. Repeatable.")]
VectorsOption = Annotated[
    str | None,
    _option(
        "--vectors",
        "Public word vectors to use: a GloVe, word2vec or fastText file, or spacy:NAME.",
        metavar="SOURCE",
    ),
]
KeepStopWordsOption = Annotated[
    bool, _option("--keep-stop-words", "Leave words like 'the' as they are. Discloses them.")
]
KeepCaseOption = Annotated[bool, _option("--keep-case", "Carry capitals over to new words. Discloses them.")]
KeepPunctuationOption = Annotated[
    bool, _option("--keep-punctuation", "Leave punctuation and spacing. Discloses them.")
]
DropoutOption = Annotated[
    float | None, _option("--dropout", "Also drop each word with this probability.", metavar="SHARE")
]
TuningOption = Annotated[
    list[str] | None,
    _option("--noise-option", f"Repeatable: {', '.join(_TUNING)}.", metavar="NAME=NUMBER"),
]


def noise_settings(
    mechanism: str | None,
    epsilon: float | None,
    *,
    vectors: str | None = None,
    keep_stop_words: bool = False,
    keep_case: bool = False,
    keep_punctuation: bool = False,
    dropout: float | None = None,
    tuning: Sequence[str] | None = None,
    base: NoiseSettings | None = None,
) -> NoiseSettings | None:
    """The flags laid over `base`, which is a policy's noise. None if neither asks for noise."""
    flags: dict[str, Any] = {
        "mechanism": mechanism,
        "epsilon": epsilon,
        "vectors": vectors,
        "keep_stop_words": keep_stop_words or None,
        "keep_case": keep_case or None,
        "keep_punctuation": keep_punctuation or None,
        "dropout": dropout,
        **dict(map(_parse_tuning, tuning or ())),
    }
    given = {name: value for name, value in flags.items() if value is not None}
    if not given:
        return base
    if base is None and mechanism is None:
        raise AnonymizerError("noise options were given without --noise; add `--noise tem`, or remove them")
    inherited = asdict(base) if base else {}
    if base and mechanism not in (None, base.mechanism):
        # Each mechanism has its own scale, so the policy's epsilon would mean something else here.
        del inherited["epsilon"]
    return NoiseSettings(**inherited | given)


def noise_settings_for_each(
    mechanism: str | None, epsilons: Sequence[float] | None, **flags: Any
) -> list[NoiseSettings]:
    """`noise_settings` for a repeated --epsilon. Empty if no noise was asked for."""
    given: Sequence[float | None] = epsilons or [None]
    return [settings for epsilon in given if (settings := noise_settings(mechanism, epsilon, **flags))]


def _parse_tuning(assignment: str) -> tuple[str, float]:
    name, _, value = assignment.partition("=")
    name = name.strip().replace("-", "_")
    if name not in _TUNING:
        raise AnonymizerError(f"--noise-option: write NAME=NUMBER, with one of {', '.join(_TUNING)}")
    try:
        return name, _TUNING[name](value)
    except ValueError:
        kind = "a whole number" if _TUNING[name] is int else "a number"
        raise AnonymizerError(f"--noise-option {name}: give {kind} after the equals sign") from None
