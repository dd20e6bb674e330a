"""Decides what the model reads in each language: public corpora and filled templates."""

import random
from collections import defaultdict
from pathlib import Path

from anonymizer.detect.ner.features import Featurizer
from anonymizer.detect.ner.lexicon import load_lexicon
from anonymizer.train.examples import Example
from models.multilingual.corpora import Corpora
from models.multilingual.sources import CORPORA, lexicon_words
from models.multilingual.values import LocalValues, read_slots
from models.ner.mining import Miner
from models.ner.sampler import Sampler
from models.ner.sources import MODELS
from models.ner.templates import read_templates
from models.ner.variation import Variation

# Percent of a language's pieces. English templates hold logs, code and forms, which read alike in any language.
ENGLISH_TEMPLATES = 12
# These few templates are nearly all slots, so they bear being read often.
PLAIN_WORDS = 10
# The share of windows that mining keeps though the model reads them well.
_EASY_WRITTEN, _EASY_PUBLIC = 0.25, 0.35
_COINED_SHARE = 0.08
# Frequent words such as "bei" and "chez" are the cues that the model must keep.
_CUE_RANKS = 1200


class LocalVariation(Variation):
    swap_share = 0.185

    def __init__(self, work: Path, generator: random.Random, language: str) -> None:
        super().__init__(generator)
        self._plain: dict[int, list[str]] = defaultdict(list)
        self._clusters: dict[str, int] = {}
        months = read_slots(language)["months"].lower().split()
        for spelling, rank, kind, cluster in lexicon_words(work, language):
            if kind == "plain" and rank > _CUE_RANKS and len(spelling) > 3 and spelling.lower() not in months:
                self._plain[cluster].append(spelling.lower())
                self._clusters[spelling.lower()] = cluster

    def _is_ordinary(self, word: str) -> bool:
        return True

    def _alike(self, word: str) -> list[str]:
        alike = self._plain[self._clusters.get(word.lower(), 0)]
        if alike and len(word) > 7 and self._random.random() < _COINED_SHARE:
            # Compounds and terms of art that no lexicon holds.
            return [self._random.choice(alike)[:-1] + self._random.choice(alike)[-7:]]
        return alike


class LocalMixture(Sampler):
    def __init__(self, corpora: Path, work: Path, language: str, seed: int, mined_with: Path | None) -> None:
        self._language = language
        generator = random.Random(f"{language}{seed}")
        super().__init__(
            LocalValues(corpora, work, generator, language),
            LocalVariation(work, generator, language),
            Featurizer(work / "vocabulary"),
            Miner(mined_with, generator, abridged_share=0) if mined_with else None,
        )
        reader = Corpora(corpora, language, load_lexicon(work / "vocabulary"))
        self._labelled = {corpus: list(reader.read(corpus)) for corpus in CORPORA[language]}

    def draw(self, pieces: int) -> list[Example]:
        shares, percent = CORPORA[self._language], pieces / 100
        own, english = (read_templates(MODELS / "documents" / folder) for folder in (self._language, ""))
        rest = 100 - PLAIN_WORDS - ENGLISH_TEMPLATES - sum(shares.values())
        drawn = []
        for genres, share in (
            ([own.pop("plain_words")], PLAIN_WORDS),
            (own.values(), rest),
            (english.values(), ENGLISH_TEMPLATES),
        ):
            templates = [template for genre in genres for template in genre]
            drawn += self._take(templates, self._filled, share * percent, _EASY_WRITTEN)
        for corpus, share in shares.items():
            drawn += self._take(self._labelled[corpus], self._swapped, share * percent, _EASY_PUBLIC)
        return drawn
