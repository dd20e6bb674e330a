"""Corrects a model's chances by what one window cannot show. Rows are words, and tag 0 is "outside"."""

from collections import defaultdict

import numpy as np

from anonymizer.detect.ner.features import Encoded, Floats, Mask

# A doubtful proper name gets these odds in its favour: such words leak the most, and few of them are harmless.
PROPER_ODDS = 4
# The odds against a plain word that would lengthen a capitalized name, as in "the respected Orlane Trust".
_RUN_ON_ODDS = 4
_SURE, _TINY = 0.75, 1e-5


def favour(probabilities: Floats, words: Mask, odds: float) -> None:
    if len(chosen := probabilities[words]):
        chosen[:, 0] /= odds
        probabilities[words] = chosen / chosen.sum(axis=1, keepdims=True)


def blended(main: Floats, second: Floats, share: float) -> Floats:
    """Two networks err on different words. Their odds are averaged on a log scale."""
    outside = (main[:, :1] + _TINY) ** (1 - share) * (second[:, :1] + _TINY) ** share
    inside = (1 - main[:, :1] + _TINY) ** (1 - share) * (1 - second[:, :1] + _TINY) ** share
    tags = main[:, 1:] * (1 - share) + second[:, 1:] * share + _TINY**2
    result = np.concatenate((outside, tags * inside / tags.sum(axis=1, keepdims=True)), axis=1)
    # A sure finding stands: a lower score would keep it from spreading, and another label could get it dropped.
    return np.where(main[:, :1] < 1 - _SURE, main, result / (outside + inside)).astype(np.float32)


def pool_mentions(encoded: Encoded, probabilities: Floats, least: float) -> None:
    """No mention of a name scores below their mean, since hiding it only here and there hides nothing.

    A word that the lexicon lacks is left alone: in technical text it is mostly the project that is being discussed.
    """
    names = encoded.known_names().nonzero()[0]
    if len(names) < 2 or probabilities[names, 0].min() > 1 - least:
        return
    mentions = defaultdict(list)
    for word in names.tolist():
        mentions[encoded.spaced_words[word].lstrip().lower()].append(word)
    outside = probabilities[:, 0].tolist()
    for words in mentions.values():
        if len(words) > 1 and (mean := sum(outside[word] for word in words) / len(words)) < 1 - least:
            # A mention that is found by itself keeps its own label.
            doubted = [word for word in words if outside[word] > max(mean, 0.5)]
            probabilities[doubted] = probabilities[words].mean(axis=0)


def check_run_ons(encoded: Encoded, probabilities: Floats) -> None:
    found = probabilities[:, 0] < 0.5
    if (named := found & encoded.capitalized()).any():
        edge = np.convolve(named, (1, 0, 1))[1:-1] > 0
        edge[1:-1] &= ~(found[:-2] & found[2:])
        favour(probabilities, edge & encoded.plain_words(), 1 / _RUN_ON_ODDS)
