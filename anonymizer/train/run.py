"""A user's training run, from checked documents to a finished model folder."""

import hashlib
import json
import random
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import torch

from anonymizer.audit.ledger import Ledger
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.keys import Key
from anonymizer.core.version import __version__
from anonymizer.detect.ner.features import Featurizer
from anonymizer.engine.pipeline import Pipeline
from anonymizer.measure.evaluate import Evaluation
from anonymizer.measure.gold import GoldDocument
from anonymizer.policy import Policy
from anonymizer.train import leakage, private, scoring
from anonymizer.train.base import add_labels, from_bert, from_folder
from anonymizer.train.card import card
from anonymizer.train.corpus import Corpus, completed
from anonymizer.train.export import complete, export
from anonymizer.train.lessons import Lessons
from anonymizer.train.loop import OnStep, Schedule, fit
from anonymizer.train.network import Network
from anonymizer.train.origin import DAMAGED, Origin
from anonymizer.train.settings import DEFAULT_DELTA, Settings
from anonymizer.train.swap import Swapper
from anonymizer.train.workspace import Workspace

_LEARNING_RATE, _PRIVATE_LEARNING_RATE = 3e-4, 2e-3
# An encoder wider than the bundled model's needs smaller steps.
_USUAL_WIDTH = 384
_PRIVATE_EPOCHS = 4
# Without --epochs, a small corpus is read more often, until about this many pieces have been read.
_ENOUGH_PIECES, _EPOCH_RANGE = 300_000, (2, 30)
_ENOUGH_STEPS, _BATCH_RANGE = 200, (192, 1024)


@dataclass(repr=False)
class Outcome:
    before: Evaluation
    after: Evaluation
    threshold: float
    guarantee: private.Guarantee | None
    membership: leakage.Membership | None = None
    exposure: list[leakage.Exposure] = field(default_factory=list)


class TrainingRun:
    def __init__(
        self, corpus: Corpus, origin: Origin, settings: Settings, output: Path, *, resume: bool
    ) -> None:
        self._corpus, self._origin, self._settings = corpus, origin, settings
        self._network = _starting_network(origin, corpus.labels)
        self._guarantee = None
        if settings.epsilon is not None:
            delta, epochs = settings.delta or DEFAULT_DELTA, settings.epochs or _PRIVATE_EPOCHS
            self._guarantee = private.plan(settings.epsilon, delta, epochs)
        usual_rate = _PRIVATE_LEARNING_RATE if settings.private else _LEARNING_RATE
        narrowing = min(1, _USUAL_WIDTH / self._network.size.hidden) ** 2
        self._rate = settings.learning_rate or usual_rate * narrowing
        self._workspace = Workspace(output, self._identity(), resume=resume)
        self.resumes = self._workspace.checkpoint.exists()
        self._key = Key(self._workspace.secret)

    def _identity(self) -> Iterator[bytes]:
        yield json.dumps([__version__, asdict(self._settings) | {"base": "", "name": ""}]).encode()
        yield json.dumps(self._corpus.labels).encode()
        for path in self._origin.files():
            with path.open("rb") as file:
                yield hashlib.file_digest(file, "sha256").digest()
        for document in self._corpus.training + self._corpus.held_out:
            spans = [(span.start, span.end, span.label, span.optional) for span in document.spans]
            yield json.dumps([document.text, spans, document.judge, document.hint]).encode()

    def _generator(self, purpose: str) -> random.Random:
        return random.Random(self._key.derive(f"training/{purpose}"))

    def finish(
        self,
        say: Callable[[str], None],
        on_step: OnStep,
        *,
        test_membership: bool,
        ledger: Ledger | None = None,
    ) -> Outcome:
        corpus, settings, folder = self._corpus, self._settings, self._workspace.model
        # A bare encoder finds nothing yet, so the bundled model is the one to beat.
        earlier = Pipeline(Policy(models=("default" if self._origin.encoder_layers else settings.base,)))
        before = scoring.score(earlier, corpus.held_out)
        members = [completed(document, earlier) for document in corpus.training]
        canaries = leakage.make_canaries(self._generator("canaries")) if settings.canaries else []
        self._origin.write_vocabulary(folder)
        epochs = self._fit(members + [canary.document() for canary in canaries], on_step)

        say("scoring the new model")
        description = self._description(epochs)
        export(self._network, folder, vocabulary_folder=folder, description=description)
        model = scoring.TrainedModel(folder)
        threshold, after = scoring.best_threshold(model, corpus.held_out, fixed=settings.private)
        outcome = Outcome(before, after, threshold, self._guarantee)
        if test_membership:
            others = [completed(document, earlier) for document in corpus.held_out]
            outcome.membership = leakage.infer_membership(model, members, others)
        if canaries:
            outcome.exposure = leakage.measure_exposure(model, canaries, self._generator("decoys"))
        self._describe(outcome)
        # Only now does the model leave its private folder, so a run that is resumed pays once.
        if ledger:
            say(f"note: {ledger.charge()}")
        self._workspace.publish()
        return outcome

    def _fit(self, documents: list[GoldDocument], on_step: OnStep) -> int:
        """Gives the number of epochs."""
        swapper = Swapper(self._settings, self._key)
        lessons = Lessons(self._corpus.labels, Featurizer(self._workspace.model), swapper)
        checkpoint = self._workspace.checkpoint
        if self._guarantee:
            readers = [partial(lessons.read, document) for document in documents]
            schedule = Schedule(self._rate, decay=0.5)
            private.fit_privately(self._network, readers, self._guarantee, schedule, checkpoint, on_step)
            return self._settings.epochs or _PRIVATE_EPOCHS
        generator = self._generator("lessons")
        examples = [example for document in documents for example in lessons.read(document, generator)]
        pieces = sum(len(example.rows) for example in examples)
        epochs = self._settings.epochs or _within(_EPOCH_RANGE, _ENOUGH_PIECES / pieces)
        for document in documents * (epochs - 1):
            examples += lessons.read(document, generator)
        schedule = Schedule(self._rate, _within(_BATCH_RANGE, pieces * epochs / _ENOUGH_STEPS))
        fit(self._network, examples, schedule, checkpoint, on_step)
        return epochs

    def _description(self, epochs: int) -> dict[str, Any]:
        """Under DP-SGD, all of this comes from the settings and the base."""
        settings = self._settings
        language = settings.locale.partition("_")[0]
        return {
            "name": settings.name or f"custom-{language}",
            "language": language,
            "labels": self._corpus.labels,
            "threshold": scoring.FIXED_THRESHOLD,
            "training": {
                "release": __version__,
                "base": self._origin.name,
                "base_sha256": self._origin.weights_digest(),
                "locale": settings.locale,
                "epochs": epochs,
                "learning_rate": self._rate,
                "real_values": settings.unswapped,
                "canaries": settings.canaries,
            },
        }

    def _describe(self, outcome: Outcome) -> None:
        additions: dict[str, Any] = {"rounds": self._origin.rounds} if self._origin.rounds else {}
        if self._guarantee:
            additions["privacy"] = asdict(self._guarantee)
        else:
            additions["threshold"] = outcome.threshold
            additions["results"] = {
                "trained_on": len(self._corpus.training),
                "held_out": len(self._corpus.held_out),
                "before": _shares(outcome.before),
                "after": _shares(outcome.after),
            }
        complete(self._network, self._workspace.model, additions, card)


def _starting_network(origin: Origin, labels: list[str]) -> Network:
    torch.manual_seed(0)
    try:
        if layers := origin.encoder_layers:
            front = max(1, layers // 3)
            return from_bert(origin.folder, 2 * len(labels) + 1, front, layers - front)
        network = from_folder(origin.folder)
    except AnonymizerError as error:
        raise AnonymizerError(f"--base: {error}") from None
    except Exception:  # safetensors, onnx and torch each raise their own.
        raise AnonymizerError(DAMAGED) from None
    add_labels(network, origin.labels, labels[len(origin.labels) :])
    return network


def _within(limits: tuple[int, int], value: float) -> int:
    return max(limits[0], min(limits[1], round(value)))


def _shares(result: Evaluation) -> dict[str, float | None]:
    shares = {"recall": result.overall.recall, "precision": result.overall.precision}
    return {name: round(s.hits / s.trials, 4) if s.trials else None for name, s in shares.items()}
