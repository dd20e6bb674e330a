"""Decides what the model reads in each language: public corpora and filled templates."""

import random
import re
from collections import defaultdict
from pathlib import Path

from anonymizer.detect.ner.features import Featurizer
from anonymizer.detect.ner.lexicon import load_lexicon
from anonymizer.train.examples import Example, LabelledText
from models.multilingual.corpora import Corpora
from models.multilingual.sources import CORPORA, lexicon_words
from models.multilingual.values import LocalValues, read_slots
from models.ner.mining import Miner
from models.ner.sampler import Sampler, splice
from models.ner.sources import MODELS
from models.ner.templates import Filler, read_templates
from models.ner.variation import Variation

# Percent of a language's pieces. English templates hold logs, code and forms, which read alike in any language.
ENGLISH_TEMPLATES = 9
# These few templates are nearly all slots, so they bear being read often.
PLAIN_WORDS = 6
# Clauses strung together at random.
COMPOSED = 22
# The share of windows that mining keeps though the model reads them well.
_EASY_WRITTEN, _EASY_PUBLIC = 0.25, 0.35
_COINED_SHARE = 0.08
# The share of swaps that bring in an ordinary word which is also somebody's name, and how frequent it must be.
_NAMELIKE_SHARE, _NAMELIKE_RANKS = 0.3, 25_000
# Frequent words such as "bei" and "chez" are the cues that the model must keep.
_CUE_RANKS = 1200


class LocalVariation(Variation):
    swap_share = 0.185

    def __init__(self, work: Path, generator: random.Random, language: str) -> None:
        super().__init__(generator)
        self._plain: dict[int, list[str]] = defaultdict(list)
        self._clusters: dict[str, int] = {}
        self._namelike: dict[int, list[str]] = defaultdict(list)
        lexicon = load_lexicon(work / "vocabulary")
        months = read_slots(language)["months"].lower().split()
        for spelling, rank, kind, cluster in lexicon_words(work, language):
            word = spelling.lower()
            if rank <= _CUE_RANKS or len(word) <= 3 or word in months:
                continue
            if kind == "plain":
                self._plain[cluster].append(word)
                self._clusters[word] = cluster
            if rank < _NAMELIKE_RANKS and (kind == "plain" or spelling.islower()) and lexicon[word].lists:
                self._namelike[cluster].append(word)

    def _is_ordinary(self, word: str) -> bool:
        return True

    def _alike(self, word: str) -> list[str]:
        cluster = self._clusters.get(word.lower(), 0)
        if len(namelike := self._namelike[cluster]) > 2 and self._random.random() < _NAMELIKE_SHARE:
            return [self._random.choice(namelike)]
        alike = self._plain[cluster]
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

    def _composed(self, template: str) -> LabelledText:
        """A slot that is written with a capital opens a sentence, and one in capitals is filled in capitals."""
        document = LabelledText("", [])
        filler = Filler(self._values)
        for part in re.split("(«[A-Z][A-Za-z]+»)", template):
            is_slot = re.fullmatch("«[A-Z][A-Za-z]+»", part)
            new = filler.fill(part.lower() if is_slot else part)
            recased = new.text.upper() if part.isupper() else new.text[:1].upper() + new.text[1:]
            if is_slot and len(recased) == len(new.text):
                new.text = recased
            document = splice(document, [(len(document.text), len(document.text), new)])
        return splice(document, self._variation.changes(document))

    def draw(self, pieces: int) -> list[Example]:
        shares, percent = CORPORA[self._language], pieces / 100
        own, composed, english = (
            read_templates(MODELS / "documents" / folder) for folder in (self._language, "composed", "")
        )
        rest = 100 - PLAIN_WORDS - COMPOSED - ENGLISH_TEMPLATES - sum(shares.values())
        drawn = []
        for genres, fill, share in (
            ([own.pop("plain_words")], self._filled, PLAIN_WORDS),
            (own.values(), self._filled, rest),
            (composed.values(), self._composed, COMPOSED),
            (english.values(), self._filled, ENGLISH_TEMPLATES),
        ):
            templates = [template for genre in genres for template in genre]
            drawn += self._take(templates, fill, share * percent, _EASY_WRITTEN)
        for corpus, share in shares.items():
            drawn += self._take(self._labelled[corpus], self._swapped, share * percent, _EASY_PUBLIC)
        return drawn
