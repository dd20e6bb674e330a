"""Runs a model folder with onnxruntime."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.spans import Finding
from anonymizer.detect.ner import odds
from anonymizer.detect.ner.features import GAP, NEW_LINE, RESIDUAL, Encoded, Featurizer, Floats, Ints, Mask
from anonymizer.detect.ner.first_reader import (
    FRONT_CERTAINTY,
    READ_WHOLE,
    READER_SHARE,
    FirstReader,
    abridged,
    doubtful_words,
    with_context,
)

FORMAT_VERSION = 2
FIRST_READER = "first.onnx"
# The back layers re-read a word whose likeliest tag leaves this much doubt, with this many pieces each side.
DOUBT = 0.1
NEIGHBOURS = 3
NEAR_MISS = 0.04
# Next to a found word, this share of the threshold is enough.
ADJOINING = 0.3
_NO_KIND = 1
_REACH = np.ones(2 * NEIGHBOURS + 1)


class NerModel:
    """Tag 0 is "outside". Label n has tag 2n + 1 for its first word and 2n + 2 for the rest."""

    def __init__(self, folder: Path) -> None:
        try:
            description = json.loads((folder / "model.json").read_text(encoding="utf-8"))
            if description["format_version"] > FORMAT_VERSION:
                raise AnonymizerError("the model folder comes from a newer release; upgrade anonymizer")
            self.name: str = description["name"]
            self.language: str = description["language"]
            self.labels: list[str] = description["labels"]
            self.threshold: float = description["threshold"]
            # The odds against a word that the six-language lexicon likens to no kind of name.
            self._plain_odds: float = description.get("plain_odds", 1)
            self._featurizer = Featurizer(folder)
            self._front, self._back = open_session(folder / "front.onnx"), open_session(folder / "back.onnx")
            # Format 1 has no column for clinical terms.
            self._columns: int = self._front.get_inputs()[0].shape[-1]
            has_reader = description.get("first_reader")
            self._first = FirstReader(open_session(folder / FIRST_READER)) if has_reader else None
        except AnonymizerError:
            raise
        except Exception:  # onnxruntime and tokenizers raise plain exceptions for damaged files.
            raise AnonymizerError("the model folder is incomplete or damaged; copy it again") from None

    def find(self, text: str, threshold: float) -> list[Finding]:
        """Report each word whose chance of lying in an identifier reaches the threshold, then the near misses."""
        encoded = self._featurizer.encode(text)
        if not encoded.spaced_words:
            return []
        probabilities = self._word_chances(encoded, threshold)
        if probabilities[:, 0].min() > 1 - min(NEAR_MISS, threshold) / odds.PROPER_ODDS:
            return []
        odds.favour(probabilities, encoded.proper_names(), odds.PROPER_ODDS)
        if self._plain_odds != 1:
            no_kind = encoded.rows[encoded.first_piece, RESIDUAL] == _NO_KIND
            odds.favour(probabilities, no_kind, 1 / self._plain_odds)
        if self._first:  # Other folders keep the reading by which their threshold was chosen.
            odds.pool_mentions(encoded, probabilities, NEAR_MISS)
            odds.check_run_ons(encoded, probabilities)
        return self._decode(encoded, probabilities, threshold) + self._near_misses(
            encoded, probabilities, threshold
        )

    def _word_chances(self, encoded: Encoded, threshold: float) -> Floats:
        if self._first is None:
            return self._read_windows(encoded.rows, encoded.rows[:, GAP] > 0)
        probabilities = self._first.read(encoded.rows)[encoded.first_piece]
        doubtful = doubtful_words(encoded, probabilities, threshold)
        if doubtful.any():
            read = with_context(doubtful) | (len(encoded.rows) <= READ_WHOLE)
            rows = abridged(encoded, read)
            asked = rows[:, GAP] > 0
            asked[asked.copy()] = doubtful[read]
            answers = self._read_windows(rows, asked)
            probabilities[doubtful] = odds.blended(answers, probabilities[doubtful], READER_SHARE)
        return probabilities

    def _read_windows(self, rows: Ints, asked: Mask) -> Floats:
        """The chance of each tag for each piece that is asked about."""
        parts = []
        for window in self._featurizer.windows(rows):
            kept = slice(window.keep_start - window.start, window.keep_end - window.start)
            own = asked[window.start : window.end].copy()
            if self._first:
                own[: kept.start] = own[kept.stop :] = False
            parts.append(self.read(rows[window.start : window.end], own)[kept])
        return np.concatenate(parts)[asked]

    def read(self, rows: Ints, asked: Mask | None = None) -> Floats:
        """The chance of each tag for each piece of one window. Only doubts about `asked` get a second reading."""
        # One window at a time: int8 scales come from the whole input, so a batch would let texts affect each other.
        framed = self._featurizer.framed(rows)
        probabilities, states = self._front.run(None, {"rows": framed[None, :, : self._columns]})
        result: Floats = probabilities[0]
        if asked is None:
            asked = rows[:, GAP] > 0
        # Folders without a first reader keep the test by which their threshold was chosen.
        doubtful = FRONT_CERTAINTY.doubts(result) if self._first else result.max(axis=1) < 1 - DOUBT
        doubtful[1:-1] &= asked
        doubtful[0] = doubtful[-1] = False
        if doubtful.any():
            chosen = np.convolve(doubtful, _REACH)[NEIGHBOURS:-NEIGHBOURS] > 0
            chosen[0] = chosen[-1] = True
            result[chosen] = self._back.run(None, {"states": states[:, chosen]})[0][0]
        return result[1:-1]

    def _decode(self, encoded: Encoded, probabilities: Floats, threshold: float) -> list[Finding]:
        words = _found_words(1 - probabilities[:, 0], threshold)
        found = probabilities[words]
        begins, continues = found[:, 1::2], found[:, 2::2]
        by_label = begins + continues
        labels = by_label.argmax(axis=1)
        opens = begins.sum(axis=1) > continues.sum(axis=1)
        apart = (np.diff(words, prepend=-2) > 1) | (encoded.rows[encoded.first_piece[words], GAP] >= NEW_LINE)
        changes = np.diff(labels, prepend=-1) != 0
        # Within one label, "begins" must be near certain, or a doubtful middle name would split a person in two.
        starts = (apart | (opens & (changes | (begins.sum(axis=1) > 0.8)))).nonzero()[0].tolist()
        findings = []
        for first, stop in zip(starts, [*starts[1:], len(words)], strict=False):
            label = self.labels[int(by_label[first:stop].sum(axis=0).argmax())]
            score = round(1 - float(found[first:stop, 0].min()), 3)
            start, end = encoded.start(words[first]), int(encoded.ends[words[stop - 1]])
            findings.append(Finding(start, end, label, score, "model"))
        return findings

    def _near_misses(self, encoded: Encoded, probabilities: Floats, threshold: float) -> list[Finding]:
        scores = 1 - probabilities[:, 0]
        return [
            Finding(
                encoded.start(word),
                int(encoded.ends[word]),
                self.labels[int(probabilities[word, 1:].argmax()) // 2],
                int(scores[word] * 1000) / 1000,
                "model",
            )
            for word in ((scores >= NEAR_MISS) & (scores < threshold)).nonzero()[0].tolist()
            if encoded.spaced_words[word][-1].isalnum()
        ]


def _found_words(scores: Floats, threshold: float) -> NDArray[np.intp]:
    """Words that reach the threshold, and doubtful ones that adjoin them: half a name is still a leak."""
    doubtful = scores >= threshold * ADJOINING
    stretch = (~doubtful).cumsum()
    found = np.zeros(stretch[-1] + 1, bool)
    found[stretch[scores >= threshold]] = True
    return np.flatnonzero(doubtful & found[stretch])


def open_session(path: Path, *, optimize: bool = False) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    if not optimize:
        # Our inputs are small and differ in length, so a pool or a plan for each length only costs memory.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        # Our graphs are fused already, so optimizing them again only slows start-up.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
