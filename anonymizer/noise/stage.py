"""The noise stage of the pipeline: text between replacements in, randomized text out."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from anonymizer.core.errors import InputError
from anonymizer.language.evidence import markers
from anonymizer.noise import layout, randomness
from anonymizer.noise.arrays import Indices
from anonymizer.noise.mechanisms import build_mechanism
from anonymizer.noise.vocabulary import Vocabulary
from anonymizer.noise.words import STOP_WORDS, normalize, normalized_words, split
from anonymizer.policy.noise import NoiseSettings

_COMMONEST = 500


class Noise:
    """Rewrites text word by word, each with a fresh draw.

    >>> stretches, spent = Noise(NoiseSettings("tem", epsilon=3.5)).rewrite(["Call ", " about the invoice."])
    >>> len(stretches), spent
    (2, 4)
    """

    def __init__(self, settings: NoiseSettings, vocabulary: Vocabulary | None = None) -> None:
        self.settings = settings
        self.mechanism = build_mechanism(settings, vocabulary)
        self.vocabulary = self.mechanism.vocabulary

    def check_languages(self, languages: set[str]) -> None:
        """English vectors know no word of another language, and would put an English one in the place of each."""
        if (others := languages - {"en"}) and self._is_english:
            raise InputError(
                f"holds text in another language ({', '.join(sorted(others))}), which the English vectors of --noise "
                "would turn into English words; give --vectors for it, or --language en if it is English"
            )

    @cached_property
    def _is_english(self) -> bool:
        commonest = self.vocabulary.words[:_COMMONEST]
        return len(STOP_WORDS.intersection(commonest)) > len(markers().intersection(commonest))

    def rewrite(self, stretches: Sequence[str]) -> tuple[list[str], int]:
        """Rewrites the pieces of one segment that lie between its replacements.

        Also returns the privacy units spent. That count never depends on how a draw came out.
        """
        return self.rewrite_many([stretches])[0]

    def rewrite_many(self, segments: Sequence[Sequence[str]]) -> list[tuple[list[str], int]]:
        """`rewrite` for several segments. Short ones go several times faster when they are drawn together."""
        select = self._select_bag if self.settings.document_level else self._select_running_words
        assemble = self._assemble_bag if self.settings.document_level else self._assemble_running_text
        selected = [select(stretches) for stretches in segments]
        if not selected:
            return []
        spellings = self.vocabulary.words
        drawn = [spellings[row] for row in self.mechanism.draw(np.concatenate(selected)).tolist()]
        results, start = [], 0
        for stretches, rows in zip(segments, selected, strict=True):
            rewritten = assemble(stretches, drawn[start : start + len(rows)]) if stretches else []
            results.append((rewritten, len(rows)))
            start += len(rows)
        return results

    def _select_running_words(self, stretches: Sequence[str]) -> Indices:
        words = [word for stretch in stretches for word in normalized_words(stretch)]
        if self.settings.keep_stop_words:
            words = [word for word in words if word not in STOP_WORDS]
        return self.vocabulary.look_up(words)

    def _select_bag(self, stretches: Sequence[str]) -> Indices:
        rows, size = self._select_running_words(stretches), self.settings.fixed_bag_size
        if size is None or not len(rows):
            return rows
        if self.settings.mechanism == "syntf":
            return rows[randomness.below(len(rows), size)]
        # Sampling, as SynTF does, would trade the Earth Mover's bound for one on the farthest move.
        padding = np.full(max(size - len(rows), 0), self.vocabulary.unknown)
        return np.concatenate([rows[:size], padding])

    def _assemble_running_text(self, stretches: Sequence[str], drawn: list[str]) -> list[str]:
        rewritten, remaining = [], iter(drawn)
        for position, stretch in enumerate(stretches):
            originals, gaps = split(stretch)
            if self.settings.keep_stop_words:
                words = [w if w in STOP_WORDS else next(remaining) for w in map(normalize, originals)]
            else:
                words = [next(remaining) for _ in originals]
            if self.settings.keep_case:
                words = list(map(layout.match_case, words, originals))
            text = layout.join(
                self._after_dropout(words),
                gaps,
                keep_punctuation=self.settings.keep_punctuation,
                after_replacement=position > 0,
                before_replacement=position < len(stretches) - 1,
            )
            rewritten.append(text)
        return rewritten

    def _assemble_bag(self, stretches: Sequence[str], drawn: list[str]) -> list[str]:
        return layout.join_bag([word for word in self._after_dropout(drawn) if word], stretches)

    def _after_dropout(self, words: list[str]) -> Sequence[str | None]:
        if not self.settings.dropout:
            return words
        dropped = randomness.uniform(len(words)) < self.settings.dropout
        return [None if drop else word for word, drop in zip(words, dropped.tolist(), strict=True)]
