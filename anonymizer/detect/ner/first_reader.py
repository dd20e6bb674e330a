"""A tiny network that reads every word, so that the transformer need only read around the doubtful ones."""

from typing import NamedTuple

import numpy as np
import onnxruntime

from anonymizer.detect.ner.features import BLANK_LINE, GAP, Encoded, Floats, Ints, Mask

# The transformer reads this many words on each side of a doubtful one.
CONTEXT = 8
# It does not skip fewer words than this, which would save little and cost context.
_LEAST_SKIPPED = 4
# Abridging a text of so few pieces would save little.
READ_WHOLE = 40
_BLOCK, _MARGIN = 256, 8


class FirstReader:
    def __init__(self, session: onnxruntime.InferenceSession) -> None:
        self._session = session

    def read(self, rows: Ints) -> Floats:
        """The chance of each tag for each piece. No piece sees past the margin, so blocks change nothing."""
        parts = []
        for start in range(0, len(rows), _BLOCK):
            margin = min(start, _MARGIN)
            block = rows[None, start - margin : start + _BLOCK + _MARGIN]
            parts.append(self._session.run(None, {"rows": block})[0][0, margin : margin + _BLOCK])
        return np.concatenate(parts)


class Certainty(NamedTuple):
    """A word's reading stands if it is unlikely to identify, or else likely to, with one clear label."""

    unlikely: float
    likely: float
    clear: float

    def doubts(self, probabilities: Floats) -> Mask:
        doubtful: Mask = probabilities[:, 0] < 1 - self.unlikely
        found = probabilities[doubtful]
        is_clear = (found[:, 1::2] + found[:, 2::2]).max(axis=1) >= self.clear
        doubtful[doubtful] = ~is_clear | (found[:, 0] > 1 - self.likely)
        return doubtful

    def below(self, threshold: float) -> "Certainty":
        """A user who lowers the threshold gets a closer reading too."""
        return self._replace(unlikely=min(self.unlikely, threshold / 10))


READER_CERTAINTY = Certainty(unlikely=0.008, likely=0.99, clear=0.7)
# The reader's misses are nearly all among the words that could be names, so those must be far less likely.
UNLIKELY_NAME = 0.0003
FRONT_CERTAINTY = Certainty(unlikely=0.1, likely=0.8, clear=0.5)
# The reader's share in the answer for a word that the transformer is unsure of.
READER_SHARE = 0.2


def doubtful_words(encoded: Encoded, probabilities: Floats, threshold: float) -> Mask:
    harmless = probabilities[:, 0]
    faint = encoded.possible_names() & (harmless > 0.5) & (harmless < 1 - UNLIKELY_NAME)
    doubtful: Mask = faint | READER_CERTAINTY.below(threshold).doubts(probabilities)
    return doubtful


def widened(words: Mask, reach: int) -> Mask:
    return np.convolve(words, np.ones(2 * reach + 1))[reach:-reach] > 0


def with_context(words: Mask) -> Mask:
    slack = _LEAST_SKIPPED // 2
    return ~widened(~widened(words, CONTEXT + slack), slack)


def abridged(encoded: Encoded, words: Mask) -> Ints:
    """The rows of these words, with a blank line wherever others were left out."""
    pieces = np.repeat(words, np.diff(encoded.first_piece, append=len(encoded.rows)))
    rows = encoded.rows[pieces]
    rows[np.diff(pieces.nonzero()[0], prepend=-1) > 1, GAP] = BLANK_LINE
    return rows
