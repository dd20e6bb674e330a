"""A labelled corpus, and its division into what the attacker trains on and is tested on."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from anonymizer.core.encoding import decode
from anonymizer.core.errors import AnonymizerError, InputError
from anonymizer.measure.attack_classifier import Fold, stratified_folds

_FOLDS = 5
_FEWEST_DOCUMENTS = 10
_SHAPE = 'write one object a line, such as {"text": "...", "label": "..."}'


@dataclass(frozen=True)
class Example:
    text: str = field(repr=False)
    label: str = field(repr=False)
    task: str | None = field(default=None, repr=False)  # A second label, which is meant to survive.
    row: int = field(default=0, compare=False)  # Among the documents of its file.


def read_examples(
    path: Path,
    *,
    place: str = "CORPUS",
    text_field: str = "text",
    label_field: str = "label",
    task_field: str | None = None,
) -> list[Example]:
    """Reads JSON Lines. Errors call the file `place`, since its name may identify someone."""
    try:
        text = decode(path.read_bytes())[0].removeprefix("\ufeff")
    except OSError:
        raise AnonymizerError(f"{place}: cannot read the file; check the path and its permissions") from None
    except InputError:
        raise AnonymizerError(f"{place}: not readable as text; save it as UTF-8") from None
    examples: list[Example] = []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            raise AnonymizerError(f"{place}, line {number}: not valid JSON; {_SHAPE}") from None
        if not isinstance(record, dict) or not isinstance(record.get(text_field), str):
            raise AnonymizerError(f"{place}, line {number}: no text; {_SHAPE}, or name the key with --field")
        if not isinstance(record.get(label_field), str | int):
            raise AnonymizerError(f"{place}, line {number}: no label; {_SHAPE}, or use --label-field")
        if task_field and not isinstance(record.get(task_field), str | int):
            raise AnonymizerError(f"{place}, line {number}: no label for the task; check --task-field")
        task = str(record[task_field]) if task_field else None
        examples.append(Example(record[text_field], str(record[label_field]), task, len(examples)))
    if not examples:
        raise AnonymizerError(f"{place}: the file is empty; {_SHAPE}")
    return examples


def shuffled(examples: Sequence[Example], limit: int | None = None) -> list[Example]:
    """In a fixed order that forgets the file's, so that a sample is fair and repeatable."""
    return [examples[at] for at in np.random.default_rng(0).permutation(len(examples))[:limit]]


def make_folds(examples: Sequence[Example], held_out: int) -> list[Fold]:
    """Tests on the last `held_out` examples or, with none, on every example by cross-validation."""
    labels = np.array([example.label for example in examples])
    everything = np.arange(len(examples))
    if len(examples) - held_out < _FEWEST_DOCUMENTS:
        raise AnonymizerError(f"CORPUS: too small to train on; give at least {_FEWEST_DOCUMENTS} documents")
    folds: list[Fold] = (
        [(everything[:-held_out], everything[-held_out:])] if held_out else stratified_folds(labels, _FOLDS)
    )
    for train, _ in folds:
        if not 2 <= len(set(labels[train])) <= len(train) / 2:
            raise AnonymizerError(
                "CORPUS: needs two or more labels, with several documents each; check the labels"
            )
    return folds
