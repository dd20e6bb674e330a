"""Trains the scorer of `anonymizer risk`: python -m models.disclosure.train CORPORA"""

import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier

from anonymizer.disclosure.features import Words, sentences, words_of
from anonymizer.disclosure.scorer import CATEGORIES, WEIGHTS, evidence
from anonymizer.noise.arrays import Floats

_TELLING = ("DEMOGRAPHIC", "OTHER")
_NONE = len(CATEGORIES)
_PLAIN_WORDS_KEPT = 0.15
_WEIGHT_OF_INVENTED = 4


class Example(NamedTuple):
    words: Words
    marked: list[bool]
    category: int = _NONE


def example(text: str, spans: list[tuple[int, int]], category: int = _NONE) -> Example:
    words = words_of(text)
    return Example(
        words, [any(a < end and start < b for a, b in spans) for start, end in words.spans], category
    )


def invented() -> Iterator[Example]:
    category = _NONE
    for line in Path(__file__).with_name("sentences.txt").read_text(encoding="utf-8").splitlines()[1:]:
        if line.startswith("["):
            category = (*CATEGORIES, "none").index(line.strip("[]"))
        else:
            marks = enumerate(re.finditer(r"\*[^*]+\*", line))
            spans = [(mark.start() - 2 * n, mark.end() - 2 * n - 2) for n, mark in marks]
            yield example(line.replace("*", ""), spans, category)


def labelled(line: str, *, tagged: bool) -> Iterator[Example]:
    """A release has tags or fakes where the identifiers stood, so the scorer sees both tags and names."""
    document = json.loads(line)
    source, text, position, spans = document["text"], "", 0, []
    for span in sorted(document["spans"], key=lambda span: span["start"]):
        if span["start"] >= position:
            text += source[position : span["start"]]
            value, position = source[span["start"] : span["end"]], span["end"]
            if span["label"] in _TELLING:
                spans.append((len(text), len(text) + len(value)))
            text += "[TAG_1]" if tagged and span["label"] not in _TELLING else value
    text += source[position:]
    for start, end in sentences(text):
        own = example(text[start:end], [(a - start, b - start) for a, b in spans if a < end and start < b])
        if own.marked:
            yield own


def fitted(name: str, rows: list[Floats], labels: list[int], alpha: float, passes: int) -> dict[str, Floats]:
    network = MLPClassifier((48,), alpha=alpha, max_iter=passes, learning_rate_init=0.003, random_state=0)
    network.fit(np.array(rows, np.float32), labels)
    layers = {"w": network.coefs_, "b": network.intercepts_}
    return {f"{name}_{kind}{n}": own[n] for kind, own in layers.items() for n in range(2)}


def telling_network(examples: list[Example], draw: random.Random) -> dict[str, Floats]:
    words = (pair for own in examples for pair in zip(own.words.in_context, own.marked, strict=True))
    kept = [(row, marked) for row, marked in words if marked or draw.random() < _PLAIN_WORDS_KEPT]
    return fitted("telling", [row for row, _ in kept], [marked for _, marked in kept], 0.3, 10)


def category_network(own: list[Example], plain: list[Example], draw: random.Random) -> dict[str, Floats]:
    """Words drawn from running text count as no category. A few are wrong, and the marked ones outweigh them."""
    rows = [row for one in own for row in one.words.vectors] * _WEIGHT_OF_INVENTED
    labels = [one.category if marked else _NONE for one in own for marked in one.marked] * _WEIGHT_OF_INVENTED
    distinct = {row.tobytes(): row for one in plain for row in one.words.vectors}
    others = draw.sample(list(distinct.values()), 2500)
    return fitted("category", rows + others, labels + [_NONE] * len(others), 0.1, 30)


def main(corpora: Path) -> None:
    def read(name: str) -> list[str]:
        return (corpora / "train" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()

    draw, own = random.Random(0), list(invented())
    judgments = [list(labelled(line, tagged=n % 4 < 2)) for n, line in enumerate(read("tab"))]
    halves = [[one for judgment in judgments[n::2] for one in judgment] for n in range(2)]
    web = [one for line in read("uner_ewt") for one in labelled(line, tagged=False)][::4]
    weights = category_network(own, web, draw)
    # The last model must see word scores as they are on new text, so each half is scored by the other's network.
    rows, examples = [], []
    for n in range(2):
        others = weights | telling_network(halves[1 - n] + own[1 - n :: 2] * _WEIGHT_OF_INVENTED, draw)
        examples += (held_out := halves[n] + own[n::2] * _WEIGHT_OF_INVENTED)
        rows += [evidence(others, one.words)[0] for one in held_out]
    labels = [any(one.marked) for one in examples]
    last = LogisticRegression(class_weight={False: 1, True: 2}, max_iter=500).fit(rows, labels)
    print(
        f"AUC across halves: {roc_auc_score(labels, last.decision_function(rows)):.3f}", last.coef_.round(2)
    )
    weights |= telling_network(halves[0] + halves[1] + own * _WEIGHT_OF_INVENTED, draw)
    weights |= {"sentence_w": last.coef_[0], "sentence_b": last.intercept_}
    np.savez_compressed(
        WEIGHTS, allow_pickle=False, **{name: w.astype(np.float16) for name, w in weights.items()}
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
