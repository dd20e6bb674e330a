"""Decides what the model reads in each language: public corpora and filled templates."""

import random
import re
from collections import defaultdict
from pathlib import Path

from anonymizer.detect.ner.features import Featurizer
from anonymizer.detect.ner.lexicon import load_lexicon
from anonymizer.detect.resolve import coverage
from anonymizer.train.examples import Example, LabelledText
from models.multilingual.corpora import Corpora
from models.multilingual.sources import CORPORA, lexicon_words
from models.multilingual.values import LocalValues, read_slots
from models.ner.mining import Miner
from models.ner.mixture import Mixture
from models.ner.sources import MODELS
from models.ner.templates import read_templates
from models.ner.variation import Change, Variation

# Percent of a language's pieces. English templates hold logs, code and forms, which read alike in any language.
ENGLISH_TEMPLATES = 12
# These few templates are nearly all slots, so they bear being read often.
PLAIN_WORDS = 10
# The share of windows that mining keeps though the model reads them well.
_EASY_WRITTEN, _EASY_PUBLIC = 0.25, 0.35
_SWAP_SHARE = 0.2
# Frequent words such as "bei" and "chez" are the cues that the model must keep.
_CUE_RANKS = 1200


class LocalVariation(Variation):
    def __init__(self, work: Path, generator: random.Random, language: str) -> None:
        self._random = generator
        self._plain = defaultdict(list)
        self._clusters = {}
        months = read_slots(language)["months"].lower().split()
        for spelling, rank, kind, cluster in lexicon_words(work, language):
            if kind == "plain" and rank > _CUE_RANKS and len(spelling) > 3 and spelling.lower() not in months:
                self._plain[cluster].append(spelling)
                self._clusters[spelling.lower()] = cluster

    def changes(self, document: LabelledText) -> list[Change]:
        spans = [span[:2] for span in document.spans + document.open_spans]
        labelled = coverage(len(document.text), spans)
        return [
            (*match.span(), LabelledText(new, []))
            for match in re.finditer(r"\b(?:[^\W\d_]{4,}|\d{2,})\b", document.text)
            if labelled.find(1, *match.span()) < 0 and (new := self._varied(match[0]))
        ]

    def _varied(self, word: str) -> str | None:
        if word.isdigit():
            return super()._varied(word)
        roll = self._random.random()
        if roll < 0.015:
            n = self._random.randrange(1, len(word) - 1)
            return word[:n] + self._random.choice(["", word[n] * 2, word[n + 1] + word[n]]) + word[n + 1 :]
        if roll > _SWAP_SHARE or word.lower() not in self._clusters:
            return None
        alike = self._plain[self._clusters[word.lower()]]
        new = alike[int(len(alike) * self._random.random() ** 2)]
        if roll < 0.03 and len(word) > 7:
            # Compounds and terms of art that no lexicon holds.
            new = new[:-1] + self._random.choice(alike).lower()[-7:]
        return new.upper() if word.isupper() else new.title() if word[0].isupper() else new.lower()


class LocalMixture(Mixture):
    def __init__(self, corpora: Path, work: Path, language: str, seed: int, mined_with: Path | None) -> None:
        self._language = language
        self._random = random.Random(f"{language}{seed}")
        self._values = LocalValues(corpora, work, self._random, language)
        self._variation = LocalVariation(work, self._random, language)
        self._featurizer = Featurizer(work / "vocabulary")
        self._miner = Miner(mined_with, self._random) if mined_with else None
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
