"""Estimates recall without labels: plants invented identifiers in the user's text and counts those caught."""

import itertools
import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.labels import NAME_LABELS
from anonymizer.core.spans import Finding
from anonymizer.detect.language import language_of
from anonymizer.detect.resolve import coverage
from anonymizer.engine.outcome import Summary
from anonymizer.engine.pipeline import Pipeline
from anonymizer.measure.canary_sample import Passage, draw_sample
from anonymizer.measure.canary_values import Inventor
from anonymizer.measure.mentions import all_hidden, findings_in, telling_words
from anonymizer.measure.shares import Share

_CHARACTERS_A_PLANT = 300
_FEW_PASSAGES = 20
_SENTENCE_START = re.compile(r"\n|(?<=[^\W_]{4}[.!?]) ")
_STAND_IN_SHARE = 0.5
_RECASED = {"lower": 0.08, "upper": 0.05}


@dataclass(frozen=True)
class Plant:
    """Holds invented text only. Without a `wording`, the value stands in for a name that was found."""

    label: str
    value: str
    wording: str | None
    origin: str | None = None  # Of a person's name.


@dataclass(frozen=True)
class _Placed:
    start: int
    end: int
    plant: Plant


@dataclass
class CanaryResult:
    summary: Summary
    passages: int = 0
    available: int = 0
    overall: Share = field(default_factory=Share)
    by_label: dict[str, Share] = field(default_factory=lambda: defaultdict(Share))
    misses: list[Plant] = field(default_factory=list)
    damage: Share = field(default_factory=Share)  # Harmless sentences that lost a word.
    by_origin: dict[str, Share] = field(default_factory=lambda: defaultdict(Share))

    @property
    def origin_gap(self) -> float | None:
        """Recall on the names that are found best, less that on those found worst."""
        recalls = [share.hits / share.trials for share in self.by_origin.values()]
        return max(recalls) - min(recalls) if len(recalls) > 1 else None


def _recased(text: str, case: str | None) -> str:
    return text.lower() if case == "lower" else text.upper() if case == "upper" else text


def _case_of(text: str) -> str | None:
    capitals, small = sum(map(str.isupper, text)), sum(map(str.islower, text))
    return "lower" if small and not capitals else "upper" if capitals > 4 * small else None


def _origin(inventor: Inventor, label: str) -> str | None:
    return inventor.origin if label == "PERSON" else None


class _Planter:
    def __init__(self, pipeline: Pipeline, generator: random.Random, warnings: list[str]) -> None:
        self._pipeline, self._random, self._warnings = pipeline, generator, warnings
        self._inventors = cache(partial(Inventor, generator))
        self._found: dict[Passage, list[Finding]] = {}

    def _inventor(self, passage: Passage) -> Inventor:
        """Plants speak the language of their passage, or they would be read by another model than its own words."""
        return self._inventors(self._pipeline.policy.language or language_of([passage.text]))

    def harmless(self, passages: list[Passage]) -> list[tuple[Passage, str]]:
        """Each harmless sentence once, with a passage in its language."""
        by_inventor = defaultdict(list)
        for passage in passages:
            by_inventor[self._inventor(passage)].append(passage)
        pairs: list[tuple[Passage, str]] = []
        for inventor, own in by_inventor.items():
            self._random.shuffle(inventor.harmless)
            pairs += zip(itertools.cycle(own), inventor.harmless)
        return pairs

    def labels(self, count: int) -> list[str]:
        """Each label that the policy hides, in proportion to its weight, in random order."""
        action_for = self._pipeline.policy.action_for
        weights = {
            label: w for label, w in self._inventors("en").weights.items() if action_for(label) != "keep"
        }
        deck = [label for label, weight in weights.items() for _ in range(weight)]
        if not deck:
            raise AnonymizerError("the policy keeps every label that canary can plant; choose another policy")
        labels = [deck[n * len(deck) // count] for n in range(count)]
        self._random.shuffle(labels)
        return labels

    def trial(self, passage: Passage, labels: list[str]) -> list[tuple[Plant, bool]]:
        """Plant one identifier for each label, and say which were caught."""
        text, position, spans = "", 0, []
        for placed in self._placed(passage, labels):
            plant = placed.plant
            text += passage.text[position : placed.start]
            before, _, after = (plant.wording or "{}").partition("{}")
            if plant.wording:
                before = before if not text or text[-1].isspace() else f" {before}"
                after += "\n" if text.endswith("\n") else " "
            spans.append((len(text + before), len(text + before + plant.value), plant))
            text, position = text + before + plant.value + after, placed.end
        text += passage.text[position:]
        hidden = coverage(len(text), ((f.start, f.end) for f in self._findings(text, passage)))
        return [
            (plant, all_hidden(hidden, telling_words(text, start, end, plant.label) or [(start, end)]))
            for start, end, plant in spans
        ]

    def damages(self, passage: Passage, harmless: str) -> bool:
        """Whether a sentence without identifiers loses anything when it follows the passage."""
        text = f"{passage.text.rstrip()}\n{_recased(harmless, _case_of(passage.text))}"
        return any(found.end > len(text) - len(harmless) for found in self._findings(text, passage))

    def _findings(self, text: str, passage: Passage) -> list[Finding]:
        return findings_in(self._pipeline, text, self._warnings, passage.hint, passage.subject)

    def _placed(self, passage: Passage, labels: list[str]) -> list[_Placed]:
        text, inventor = passage.text, self._inventor(passage)
        if passage not in self._found:
            self._found[passage] = self._findings(text, passage)
        found = list(self._found[passage])
        taken = coverage(len(text), ((f.start, f.end) for f in found))
        gaps = [
            0,
            len(text),
            *(gap.end() for gap in _SENTENCE_START.finditer(text) if not taken[gap.start()]),
        ]
        placed = []
        for label in labels:
            names = [f for f in found if f.label == label and label in NAME_LABELS]
            if names and self._random.random() < _STAND_IN_SHARE:
                found.remove(name := self._random.choice(names))
                placed.append(
                    _Placed(
                        name.start, name.end, self._stand_in(inventor, text[name.start : name.end], label)
                    )
                )
            else:
                gap = self._random.choice(gaps)
                placed.append(_Placed(gap, gap, self._inserted(inventor, label, _case_of(text))))
        return sorted(placed, key=lambda entry: (entry.start, entry.end))

    def _stand_in(self, inventor: Inventor, original: str, label: str) -> Plant:
        if label == "PERSON" and len(original.split()) == 1:
            value = inventor.filled(self._random.choice(["{first}", "{last}"]))
        else:
            value = inventor.value(label)
        return Plant(label, _recased(value, _case_of(original)), None, _origin(inventor, label))

    def _inserted(self, inventor: Inventor, label: str, case: str | None) -> Plant:
        value, wording = inventor.value(label), inventor.wording(label)
        if case is None and label in NAME_LABELS:
            case = self._random.choices([*_RECASED, None], [*_RECASED.values(), 1 - sum(_RECASED.values())])[
                0
            ]
        return Plant(label, _recased(value, case), _recased(wording, case), _origin(inventor, label))


def run_canary(
    pipeline: Pipeline, inputs: Sequence[Path], *, count: int, seed: int = 0, show_values: bool = False
) -> CanaryResult:
    """Plant `count` identifiers in copies held in memory. Where the files hold no text, nothing is planted."""
    generator = random.Random(seed)
    sample = draw_sample(pipeline, inputs, count, generator, show_values=show_values)
    result = CanaryResult(sample.summary, available=sample.available)
    warnings = sample.summary.warnings
    planter = _Planter(pipeline, generator, warnings)
    labels = planter.labels(count)
    outcomes: dict[int, list[tuple[Plant, bool]]] = defaultdict(list)
    for index, passage in itertools.cycle(enumerate(sample.passages)):
        if not labels:
            break
        room = max(1, len(passage.text) // _CHARACTERS_A_PLANT)
        outcomes[index] += planter.trial(passage, labels[-room:])
        del labels[-room:]
    for trials in outcomes.values():
        caught = Counter(plant.label for plant, hit in trials if hit)
        result.overall.add_document(caught.total(), len(trials))
        for label, planted in Counter(plant.label for plant, _ in trials).items():
            result.by_label[label].add_document(caught[label], planted)
        for origin in sorted({plant.origin for plant, _ in trials if plant.origin}):
            hits = [hit for plant, hit in trials if plant.origin == origin]
            result.by_origin[origin].add_document(sum(hits), len(hits))
        result.misses += (plant for plant, hit in trials if not hit)
    for passage, sentence in planter.harmless(sample.passages):
        result.damage.add_document(planter.damages(passage, sentence), 1)
    result.passages = len(outcomes)
    if outcomes and not sample.running_text:
        warnings.append("the files hold only short values, so the estimate says little about them")
    elif 0 < sample.available < _FEW_PASSAGES:
        warnings.append(
            "there is little text, so the estimate says more about canary's wordings than your data"
        )
    return result
