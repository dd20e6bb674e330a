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
from anonymizer.disclosure.scorer import CATEGORIES, WEIGHTS, category_shares, evidence
from anonymizer.language.cues import bundled_list
from anonymizer.noise.arrays import Floats
from anonymizer.noise.words import WORD

_TELLING = ("DEMOGRAPHIC", "OTHER")
_NONE = len(CATEGORIES)
_PLAIN_WORDS_KEPT = 0.15
_WEIGHT_OF_INVENTED = 4
_SENTENCES_OF_A_KIND = 1200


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
        if re.fullmatch(r"\[[a-z ]+\]", line):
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


def with_terms(lines: list[str], terms: set[str], draw: random.Random) -> list[Example]:
    """Sentences of unlabelled text, in which these terms count as telling unless they are asked about or denied."""
    texts = [json.loads(line)["text"] for line in draw.sample(lines, min(len(lines), 300))]
    found = [text[start:end] for text in texts for start, end in sentences(text)]
    examples = []
    for sentence in draw.sample(found, _SENTENCES_OF_A_KIND):
        own = example(sentence, [word.span() for word in WORD.finditer(sentence) if word[0].lower() in terms])
        examples.append(own._replace(marked=[False] * len(own.marked)) if any(own.words.cues[1:]) else own)
    return [own for own in examples if own.marked]


def listed(terms: list[str], category: str) -> Example:
    text = " ".join(term for term in terms if term.isalpha())
    return example(text, [(0, len(text))], CATEGORIES.index(category))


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
    words = [
        (row, one.category if marked else _NONE)
        for one in own
        for row, marked in zip(one.words.vectors, one.marked, strict=True)
        if row.any()
    ]
    taken = {row.tobytes() for row, category in words if category != _NONE}
    distinct = {key: row for one in plain for row in one.words.vectors if (key := row.tobytes()) not in taken}
    words += [(row, _NONE) for row in distinct.values()]
    draw.shuffle(words)
    return fitted("category", [row for row, _ in words], [category for _, category in words], 0.1, 20)


def main(corpora: Path) -> None:
    def read(name: str) -> list[str]:
        return (corpora / name).read_text(encoding="utf-8").splitlines()

    draw, own = random.Random(0), list(invented())
    judgments = [list(labelled(line, tagged=n % 4 < 2)) for n, line in enumerate(read("train/tab.jsonl"))]
    web = [
        one
        for n, line in enumerate(read("train/uner_ewt.jsonl")[::5])
        for one in labelled(line, tagged=n % 2 == 0)
    ]
    conditions = [term for term in read("lists/conditions.txt") if term.isalpha()]
    drugs = [term for term in read("lists/drugs_generic.txt") if term.isalpha()]
    terms = {term.lower() for term in [*conditions, *bundled_list("drugs")]}
    lists = [
        listed([*draw.sample(conditions, 300), *draw.sample(drugs, 300)], "health"),
        listed([*bundled_list("professions")], "job"),
        listed([*bundled_list("nationalities")], "origin"),
    ]
    chats = with_terms(read("text/sgd_service_chats.jsonl"), set(), draw)
    weights = category_network(own * _WEIGHT_OF_INVENTED + lists, web + chats, draw)
    clinical = [
        one
        for kind in ("notes", "dialogues")
        for one in with_terms(read(f"text/aci_bench_{kind}.jsonl"), terms, draw)
    ]
    # Nobody labelled these. A sentence counts as plain only if no word of it seems to have a category.
    weak = [
        one
        for one in web + chats + clinical
        if any(one.marked) or any(one.words.cues[1:]) or category_shares(weights, one.words).max() < 0.5
    ]
    halves = [[one for judgment in judgments[n::2] for one in judgment] + weak[n::2] for n in range(2)]
    # The last model must see word scores as they are on new text, so each half is scored by the other's network.
    rows, examples = [], []
    for n in range(2):
        others = weights | telling_network(halves[1 - n] + own[1 - n :: 2] * _WEIGHT_OF_INVENTED, draw)
        examples += (held_out := halves[n] + own[n::2] * _WEIGHT_OF_INVENTED)
        rows += [evidence(others, one.words)[0] for one in held_out]
    labels = [any(one.marked) for one in examples]
    last = LogisticRegression(class_weight={False: 1, True: 5}, max_iter=500).fit(rows, labels)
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
