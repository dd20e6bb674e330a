"""Decides what the model reads: public corpora, filled templates, and identifiers planted in clinical text."""

import random
import re
from collections import Counter
from pathlib import Path

from anonymizer.detect.ner.features import Featurizer
from anonymizer.detect.ner.lexicon import BUNDLED_MODEL, load_lexicon
from anonymizer.detect.phrases import bundled_list
from anonymizer.train.examples import Example, LabelledText
from models.ner.clinical import Shorthand, read_clinical
from models.ner.corpora import read_corpus, read_unlabelled
from models.ner.mining import Miner
from models.ner.sampler import Sampler, splice
from models.ner.sources import public_list
from models.ner.technical import jargon, read_technical
from models.ner.templates import Filler, read_templates
from models.ner.terms import eponyms
from models.ner.values import Values
from models.ner.variation import EnglishVariation

# Percent of all pieces.
LABELLED = {
    "uner_ewt": 11,
    "tab": 5,
    "btc": 2.5,
    "wnut17": 2,
    "gum_open": 3,
    "crossner": 2.5,
    "multiconer2_en": 3,
    "wikigold": 1.5,
    "uner_pud": 1,
    "litbank": 0.5,
    "multileg_en": 0.7,
    "restaurants8k": 0.3,
}
PLANTED = {
    "aci_bench_notes": 1,
    "mts_dialog_notes": 1.5,
    "primock57_notes": 0.5,
    "aci_bench_dialogues": 0.5,
    "mts_dialog_dialogues": 0.5,
    "sgd_service_chats": 0.5,
}
CLINICAL = {
    "medqa": 1.5,
    "medmcqa": 2.5,
    "medec": 0.3,
    "medquad": 0.5,
    "pubmedqa": 0.7,
    "bc5cdr": 0.7,
    "ncbi_disease": 0.3,
}
TEMPLATES, CELLS, SHORTHAND, TECHNICAL = 39.5, 0.5, 11, 5
# The share of windows that mining keeps though the model reads them well. Where labels are noisy, the hard
# windows are the wrongly labelled ones, so most of the rest stay too.
_EASY_PLAIN, _EASY_WRITTEN, _EASY_NOISY = 0.03, 0.2, 0.5
_PROSE_FOR_SHORTHAND = ("aci_bench_notes", "mts_dialog_notes", "primock57_notes", "medqa", "medec")
# How many times more than the rest these genres are read.
_STRESSED = {
    "faint_cues": 8,
    "general_practice": 2,
    "hard_identifiers": 2,
    "operative_and_specialty": 2,
    "places_in_passing": 12,
    "program_names": 12,
    "technical_text": 2,
    "terms_and_twins": 12,
}
_PATIENT = re.compile(r"\b(?:[Tt]he patient|[Pp]t|She|He)\b(?= )")
_PLANTS: list[tuple[re.Pattern[str], str]] = [
    (_PATIENT, "««name»|«first»|«first»|«Mr.|Mrs.|Ms.|Mr|Ms» «last»»"),
    (re.compile(r"(?<=\bMr\. |\bMs\. |\bDr\. )(?:[XYZ]+|ABC?)\b"), "«last»"),
    (
        re.compile(r"\b(?:yesterday|today|last (?:week|month|night))\b"),
        "«on |on |»««date»|«shortdate»|«monthday»»",
    ),
    (re.compile(r"\bthe (?:hospital|clinic|emergency (?:room|department)|ER|office)\b"), "«hospital»"),
    (
        re.compile(r"(?<=\b(?:her|his) )(?:mother|father|wife|husband|son|daughter|sister|brother)\b"),
        "@«|,» «first»",
    ),
    (
        re.compile(r"\b(?:her|his|the|my|your) (?:doctor|physician|surgeon|PCP|GP)\b"),
        "«Dr.|Dr» ««last»|«name»»",
    ),
    (re.compile(r"\bat (?:home|work)\b"), "«at «street»|in «city»|at «company»»"),
    (re.compile(r"(?m)^(?:Doctor|Patient|USER|SYSTEM)(?=:)"), "««first»|«name»|«last»»"),
]


class Mixture(Sampler):
    def __init__(
        self,
        corpora: Path,
        words_file: Path,
        seed: int,
        mined_with: Path | None = None,
        abridged_share: float = 0,
    ) -> None:
        self._corpora = corpora
        self.genres = read_templates()
        generator = random.Random(seed)
        self._words = EnglishVariation(words_file, generator)
        miner = Miner(mined_with, generator, abridged_share) if mined_with else None
        super().__init__(Values(corpora, generator), self._words, Featurizer(BUNDLED_MODEL), miner)
        self._labelled = {corpus: list(read_corpus(corpora, corpus)) for corpus in LABELLED}
        self._values.widen("knowncompany", self._organizations(), 0.35)
        self._values.widen("drug", self._drugs(), 0.3)
        for slot, terms, share in (
            ("drug", public_list(corpora, "drugs_generic") + public_list(corpora, "drugs_brand"), 0.35),
            ("condition", public_list(corpora, "conditions"), 0.4),
            ("eponym", eponyms(corpora), 0.5),
        ):
            short = [term for term in terms if re.fullmatch(r"[\w '.-]{4,36}", term)]
            self._values.widen(slot, short + [term[0].upper() + term[1:] for term in short], share)
        self._code = list(read_technical(self._random))
        self._values.widen("jargon", jargon(self._code), 0.85)

    def _organizations(self) -> list[str]:
        names = {
            document.text[start:end]
            for corpus in ("uner_ewt", "crossner", "wikigold", "uner_pud", "gum_open", "btc")
            for document in self._labelled[corpus]
            for start, end, label in document.spans
            if label == "ORGANIZATION"
        }
        return sorted(name for name in names if re.fullmatch(r"[A-Z][\w &.'-]{2,40}", name))

    def _drugs(self) -> list[str]:
        """Every word of the clusters in which our own list of drugs is dense."""
        clusters = Counter(load_lexicon()[drug].cluster for drug in bundled_list("drugs"))
        dense = [cluster for cluster, count in clusters.items() if cluster and count >= 15]
        words = [word for cluster in dense for word in self._words.unlisted[cluster]]
        return words + [word.title() for word in words]

    def draw(self, pieces: int, public_weight: float = 1) -> list[Example]:
        genres = self.genres
        templates = [template for genre in genres.values() for template in genre]
        templates += [template for genre, more in _STRESSED.items() for template in genres[genre] * more]
        percent = pieces / 100
        drawn = self._take(templates, self._filled, TEMPLATES * percent, _EASY_WRITTEN)
        drawn += self._take(genres["cells"], self._filled, CELLS * percent, _EASY_WRITTEN)
        for corpus, share in LABELLED.items():
            easy = _EASY_WRITTEN if corpus in ("uner_ewt", "tab") else _EASY_NOISY
            drawn += self._take(self._labelled[corpus], self._swapped, share * percent * public_weight, easy)
        notes = {corpus: list(read_unlabelled(self._corpora, corpus)) for corpus in PLANTED}
        for corpus, share in PLANTED.items():
            drawn += self._take(notes[corpus], self._planted, share * percent, _EASY_WRITTEN)
        notes |= {corpus: list(read_clinical(self._corpora, corpus)) for corpus in CLINICAL}
        for corpus, share in CLINICAL.items():
            drawn += self._take(notes[corpus], self._planted, share * percent, _EASY_PLAIN)
        prose = [note for corpus in _PROSE_FOR_SHORTHAND for note in notes[corpus]]
        drawn += self._take(
            prose, Shorthand(self._values, self._random).note, SHORTHAND * percent, _EASY_WRITTEN
        )
        return drawn + self._take(self._code, lambda document: document, TECHNICAL * percent, _EASY_PLAIN)

    def _planted(self, document: LabelledText) -> LabelledText:
        changes = [
            (*match.span(), Filler(self._values).fill(markup.replace("@", match[0])))
            for pattern, markup in _PLANTS
            for match in pattern.finditer(document.text)
            if self._random.random() < 0.3
        ]
        return splice(document, changes)
