"""Turns templates and labelled documents into varied training windows, in any language."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from anonymizer.detect.ner.features import WINDOW, Featurizer
from anonymizer.detect.normalize import View
from anonymizer.train.examples import Example, LabelledText, Span, examples
from models.ner.mining import Miner
from models.ner.templates import LABELS, Filler
from models.ner.values import Values
from models.ner.variation import Variation
from models.ner.wear import glued, misread, wrapped

T = TypeVar("T")

_SWAPS = {"LOCATION": "«city»", "ORGANIZATION": "««org»|«ORG=«knowncompany»»|«ORG=«brand»»|«ORG=«acronym»»»"}
_WEAR = ((wrapped, 0.025), (misread, 0.012), (glued, 0.01))


def splice(document: LabelledText, changes: list[tuple[int, int, LabelledText]]) -> LabelledText:
    """Put labelled text in place of stretches of a document, dropping the labels that those held."""
    result, position = LabelledText("", []), 0
    for start, end, new in [
        *sorted(changes, key=lambda change: change[0]),
        (len(document.text), 0, LabelledText("", [])),
    ]:
        if start < position:
            continue
        for source, low, high in ((document, position, start), (new, 0, len(new.text))):
            shift = len(result.text) - low
            for spans, target in ((source.spans, result.spans), (source.open_spans, result.open_spans)):
                target += [
                    Span(max(s.start, low) + shift, min(s.end, high) + shift, s.label)
                    for s in spans
                    if s.start < high and s.end > low
                ]
            result.text += source.text[low:high]
        position = end
    return result


class Sampler:
    def __init__(
        self, values: Values, variation: Variation, featurizer: Featurizer, miner: Miner | None
    ) -> None:
        self._values, self._random, self._variation = values, values.random, variation
        self._featurizer, self._miner = featurizer, miner

    def _take(
        self, sources: list[T], prepare: Callable[[T], LabelledText], pieces: float, easy_share: float
    ) -> list[Example]:
        taken = []
        while True:
            self._random.shuffle(sources)
            for source in sources:
                windows = self._windows(prepare(source))
                for example in self._miner.hardest(windows, easy_share) if self._miner else windows:
                    taken.append(example)
                    pieces -= len(example.rows)
                if pieces <= 0:
                    return taken

    def _windows(self, document: LabelledText) -> Iterator[Example]:
        roll = self._random.random()
        if roll > 0.965:
            document = self._tagged(document)
        for wear, share in _WEAR:
            if self._random.random() < share:
                document = wear(document, self._random)
        # Detection reads the view, in which dashes and quotation marks are plain.
        plain = View(document.text).text
        plain = plain if len(plain) == len(document.text) else document.text
        recased = plain.lower() if roll < 0.21 else plain.upper() if roll < 0.25 else plain
        if len(recased) == len(document.text):
            document = LabelledText(recased, document.spans, document.open_spans)
        # A first window of random length moves every later cut.
        first_size = self._random.randint(40, WINDOW) if len(document.text) > 450 else WINDOW
        return examples(document, LABELS, self._featurizer, first_size)

    def _filled(self, template: str) -> LabelledText:
        lines = template.split("\n")
        roll = self._random.random()
        if roll < 0.1:
            lines = (
                [self._random.choice([line for line in lines if line.strip()])] if "«" in template else lines
            )
        joined = (" " if 0.1 < roll < 0.16 else "\n").join(lines)
        try:
            document = Filler(self._values).fill(joined)
        except ValueError:  # The chosen line ends inside a bracket.
            document = Filler(self._values).fill(template)
        return splice(document, self._variation.changes(document))

    def _tagged(self, document: LabelledText) -> LabelledText:
        """Our own output, which `check` reads: neither a tag nor the words around it are identifiers."""
        masked = self._random.random() < 0.15
        changes = [
            (
                start,
                end,
                LabelledText(
                    "*" * (end - start) if masked else f"[{label}_{self._random.randint(1, 9)}]", []
                ),
            )
            for start, end, label in document.spans
            if self._random.random() < 0.8
        ]
        return splice(document, changes)

    def _swapped(self, document: LabelledText) -> LabelledText:
        """Swap some names for fresh ones, so that a second reading teaches context and not the names."""
        changes = []
        for start, end, label in document.spans:
            old = document.text[start:end]
            markup = _SWAPS.get(label)
            if label == "PERSON":
                markup = "«name»" if " " in old else "««first»|«last»»"
            if markup and self._random.random() < (0.2 if label == "LOCATION" else 0.35):
                new = Filler(self._values).fill(markup)
                if old.islower() and len(new.text.lower()) == len(new.text):
                    new.text = new.text.lower()
                changes.append((start, end, new))
        if self._random.random() < 0.3:
            changes += self._variation.changes(document)
        return splice(document, changes)
