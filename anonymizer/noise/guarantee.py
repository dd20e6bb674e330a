"""States what a run's noise promises and what it leaves exposed. It sees parameters only, never text."""

import math
from typing import Any

import numpy as np

from anonymizer.noise.mechanisms import Mechanism, build_mechanism
from anonymizer.policy.noise import NoiseSettings

_COMMON_WORDS = 5_000


def describe(settings: NoiseSettings, longest_document_words: int) -> dict[str, Any]:
    """The `noise` section of the audit report."""
    mechanism = build_mechanism(settings)
    vocabulary = mechanism.vocabulary
    per_word = settings.epsilon * mechanism.diameter() + mechanism.additive_loss
    typical = settings.epsilon * _typical_distance(mechanism) + mechanism.additive_loss
    return {
        "mechanism": settings.mechanism,
        "metric": mechanism.metric,
        "epsilon": settings.epsilon,
        "unit": _unit(settings),
        "parameters": {**mechanism.parameters(), "dropout": settings.dropout, **_bag_parameters(settings)},
        "vocabulary": {
            "name": vocabulary.name,
            "fingerprint": vocabulary.fingerprint,
            "dimensions": vocabulary.dimensions,
            "words_read": len(vocabulary.words),
            "words_written": vocabulary.output_count,
        },
        "randomness": "operating system",
        "composed_bound": {
            "statement": _statement(settings),
            "longest_document_words": longest_document_words,
            "epsilon_per_typical_word": _round_up(typical),
            "epsilon_per_word_at_most": _round_up(per_word),
            "epsilon_per_document_at_most": _round_up(per_word * longest_document_words),
            "conditions": "Texts are compared after replacement and agree in everything listed as disclosed "
            "or exposed. Each further release of a text adds its bound again. Dropout is given no credit. "
            "Bounds hold up to floating-point rounding.",
        },
        "disclosed": _disclosed(settings),
        "exposed": _exposed(settings),
        "plain_words": _plain_words(settings, typical),
    }


def _typical_distance(mechanism: Mechanism) -> float:
    """The median over a fixed pairing of common words."""
    common = np.arange(min(_COMMON_WORDS, mechanism.vocabulary.output_count))
    return float(np.median(mechanism.distance(common, np.roll(common, len(common) // 2))))


def _round_up(loss: float) -> float:
    """Rounding to the nearest value could promise more than holds."""
    return math.ceil(loss * 100) / 100


def _bag_parameters(settings: NoiseSettings) -> dict[str, int | None]:
    return {"bag_size": settings.fixed_bag_size} if settings.document_level else {}


def _unit(settings: NoiseSettings) -> str:
    if settings.mechanism == "syntf":
        return "one released word, between any two documents"
    if settings.mechanism == "bag":
        return "one word of the bag, per unit of distance moved"
    return "one word, per unit of distance"


def _statement(settings: NoiseSettings) -> str:
    if settings.mechanism == "syntf":
        return "P[output | text] <= exp(epsilon * words released) * P[output | any other text]"
    if settings.mechanism == "bag":
        return "P[output | bag] <= exp(epsilon * N * Earth Mover's distance) * P[output | other bag of N]"
    if settings.mechanism == "santext-plus":
        return (
            "P[output | text] <= exp(sum over words of (epsilon * distance + ln(1/redraw_probability))) * "
            "P[output | other text], for redrawn words only; kept words have no bound"
        )
    return "P[output | text] <= exp(epsilon * sum of word-by-word distances) * P[output | other text]"


def _disclosed(settings: NoiseSettings) -> list[str]:
    """What the user's choices release with no noise at all."""
    choices = {
        "stop words, and where they stand": settings.keep_stop_words,
        "case: whether each word was lower, Title or UPPER": settings.keep_case,
        "punctuation and spacing": settings.keep_punctuation,
        "common words that santext-plus kept": settings.mechanism == "santext-plus"
        and settings.sensitive_share < 1
        and settings.redraw_probability < 1,
    }
    return [what for what, chosen in choices.items() if chosen]


def _exposed(settings: NoiseSettings) -> list[str]:
    if not settings.document_level:
        shape = ["the number of words, and their order", "line breaks", "where each replacement stands"]
    elif settings.fixed_bag_size is None:
        shape = ["the number of words", "a final line break"]
    else:
        shape = ["whether a text has any words", "a final line break"]
    return [
        *shape,
        "tags and surrogates: their kind, their order and which of them repeat",
        "file structure, file names and fields that were not rewritten",
    ]


def _plain_words(settings: NoiseSettings, typical: float) -> str:
    if settings.document_level:
        action = "Each text was replaced by a sorted list of words, drawn at random to resemble its own."
    else:
        action = "Words were redrawn at random: any word shown may be the original or a substitute."
    odds = f"{math.exp(typical):,.1f}" if typical < 9 else f"about 10^{typical / math.log(10):.0f}"
    return (
        f"{action} One word of output can shift the odds between two typical original words by a factor of "
        f"up to {odds} (1 would reveal nothing), and such factors multiply over a document. Noise makes "
        "exact wording deniable; the topic and the author may still be recognized."
    )
