"""`anonymizer train`."""

import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from anonymizer.cli import figures
from anonymizer.cli import options as shared
from anonymizer.cli.messages import plural, say
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.labels import LABEL_NAME, canonical_label
from anonymizer.policy.settings import check_choice

if TYPE_CHECKING:
    from anonymizer.measure.gold.document import GoldDocument
    from anonymizer.train.corpus import Corpus
    from anonymizer.train.leakage import Exposure, Membership
    from anonymizer.train.run import Outcome
    from anonymizer.train.settings import Settings

EXAMPLES = """Examples:

anonymizer train labelled.jsonl -o our-model

anonymizer train notas/ -o modelo --locale es_ES --epsilon 8 --membership-test

anonymizer run notes/ -o out/ --model our-model
"""
_DATA, _MODEL, _PRIVACY = "The labels", "The model", "Privacy"
_FEW_FOR_PRIVACY = 200


def _option(panel: str, name: str, metavar: str | None, text: str) -> Any:
    return typer.Option(name, help=text, metavar=metavar, rich_help_panel=panel)


def train(
    gold: Annotated[
        list[Path],
        typer.Argument(
            help="Labelled files or folders, as `evaluate` reads them.", metavar="GOLD", readable=False
        ),
    ],
    output: Annotated[Path, typer.Option("-o", "--output", help="The model's folder.", metavar="FOLDER")],
    overwrite: shared.OverwriteOption = False,
    resume: Annotated[
        bool, typer.Option("--resume/--restart", help="Go on from an interrupted run, or discard it.")
    ] = True,
    format: Annotated[
        str | None,
        _option(_DATA, "--format", "NAME", "jsonl, brat, i2b2 or conll, where the file does not show it."),
    ] = None,
    encoding: Annotated[
        str | None, _option(_DATA, "--encoding", "NAME", "The files' encoding. By default, it is inferred.")
    ] = None,
    locale: Annotated[
        str | None, _option(_DATA, "--locale", "NAME", "The documents' language and country, such as es_ES.")
    ] = None,
    optional: Annotated[
        list[str] | None,
        _option(_DATA, "--optional", "LABEL", "A label whose spans may be hidden or kept. Repeatable."),
    ] = None,
    judge: Annotated[
        str | None,
        _option(_DATA, "--judge", "all|names|none", "What the labels cover: everything, names, or a part."),
    ] = None,
    holdout: Annotated[
        float, _option(_DATA, "--holdout", "SHARE", "The share of documents kept back for scoring.")
    ] = 0.1,
    base: Annotated[
        str,
        _option(_MODEL, "--base", "NAME", "default, a model folder, or a BERT encoder's hub id or folder."),
    ] = "default",
    name: Annotated[str | None, _option(_MODEL, "--name", "TEXT", "The model's name, for its card.")] = None,
    epochs: Annotated[
        int | None, _option(_MODEL, "--epochs", "N", "Readings of the data. By default 2 to 30, by its size.")
    ] = None,
    learning_rate: Annotated[
        float | None, _option(_MODEL, "--learning-rate", "RATE", "By default, one that suits the base.")
    ] = None,
    real: Annotated[
        list[str] | None,
        _option(_PRIVACY, "--real", "LABEL|all", "Train on this label's real values, unswapped. Repeatable."),
    ] = None,
    epsilon: Annotated[
        float | None, _option(_PRIVACY, "--epsilon", "E", "Train with DP-SGD. The unit is one document.")
    ] = None,
    delta: Annotated[
        float | None, _option(_PRIVACY, "--delta", "D", "With --epsilon. By default 1e-5.")
    ] = None,
    label: Annotated[
        list[str] | None,
        _option(_PRIVACY, "--label", "LABEL", "Declare a new label, for --epsilon or `merge`. Repeatable."),
    ] = None,
    membership_test: Annotated[
        bool,
        _option(_PRIVACY, "--membership-test", None, "Test whether the model shows which documents it read."),
    ] = False,
    exposure_test: Annotated[
        bool,
        _option(
            _PRIVACY, "--exposure-test", None, "Plant made-up names, and test whether they are remembered."
        ),
    ] = False,
    ledger: shared.LedgerOption = None,
    budget: shared.BudgetOption = None,
    show_values: shared.ShowValuesOption = False,
) -> None:
    """Train a model on your own labelled documents, for --model."""
    from anonymizer.audit.ledger import Ledger
    from anonymizer.core.extras import require
    from anonymizer.detect.ner.lexicon import BUNDLED_MODEL, MULTILINGUAL_MODEL
    from anonymizer.engine.names import NameScanner, printable
    from anonymizer.measure.gold import JUDGES, read_gold
    from anonymizer.replace.pools import known_locale
    from anonymizer.train.corpus import prepare
    from anonymizer.train.origin import find_origin
    from anonymizer.train.progress import Progress
    from anonymizer.train.settings import DEFAULT_DELTA, Settings
    from anonymizer.train.workspace import check_output

    check_choice("--judge", judge, JUDGES)
    settings = Settings(
        base=base,
        name=name,
        locale=known_locale(locale or "en_US"),
        holdout=holdout,
        epochs=epochs,
        learning_rate=learning_rate,
        labels=_labels("--label", label),
        optional=_labels("--optional", optional),
        real=_labels("--real", real),
        judge=judge,
        epsilon=epsilon,
        delta=delta,
        canaries=exposure_test,
    )
    check_output(
        gold,
        output,
        [BUNDLED_MODEL, MULTILINGUAL_MODEL, *([] if base == "default" else [Path(base)])],
        overwrite,
    )
    if ledger and not settings.private:
        raise AnonymizerError("--ledger sums the epsilon of private releases; add --epsilon")
    cost = {"command": "train", "unit": "one document", "epsilon": epsilon, "delta": delta or DEFAULT_DELTA}
    account = Ledger.open(ledger, budget, [*gold, output], **cost)
    shown = printable if show_values else NameScanner(shared.pipeline_from()).shown
    documents = read_gold(gold, shown, format=format, encoding=shared.policy_from(encoding=encoding).encoding)
    if locale is None:
        settings = _in_language_of(documents, settings)
    origin = find_origin(base, settings.locale)
    corpus = prepare(documents, origin.labels, settings)
    for package in ("torch", "onnx", "safetensors"):
        require(package, "train")
    from anonymizer.train.run import TrainingRun

    run = TrainingRun(corpus, origin, settings, output, resume=resume)
    _introduce(corpus, corpus.labels[len(origin.labels) :], settings)
    if run.resumes:
        say("resuming from the checkpoint")
    try:
        outcome = run.finish(say, Progress(), test_membership=membership_test, ledger=account)
    except KeyboardInterrupt:
        raise AnonymizerError(
            "interrupted; repeat the command to resume, or delete the .checkpoint folder beside -o"
        ) from None
    _print_scores(outcome)
    if outcome.membership:
        _print_membership(outcome.membership)
    if outcome.exposure:
        _print_exposure(outcome.exposure)
    say(f"done; use the model with --model {shown(str(output))}")


def _labels(flag: str, names: list[str] | None) -> tuple[str, ...]:
    labels = tuple(sorted({canonical_label(name) for name in names or []}))
    if not all(map(LABEL_NAME.fullmatch, labels)):
        raise AnonymizerError(f"{flag} takes a label such as BADGE_NUMBER, of at most 40 letters")
    return labels


def _in_language_of(documents: list["GoldDocument"], settings: "Settings") -> "Settings":
    from anonymizer.detect.language import language_of
    from anonymizer.language.evidence import BUNDLED
    from anonymizer.replace.pools import known_locale

    code = language_of(document.text[:2000] for document in documents[:20])
    # A private model may owe nothing to the documents but through its noised steps.
    if code in BUNDLED[1:] and not settings.private:
        settings = replace(settings, locale=known_locale(code))
        say(f"note: going by the documents' language, the locale is {settings.locale}; --locale changes that")
    elif code != "en":
        say("warning: the documents do not look English, but the surrogates will be; add --locale")
    return settings


def _introduce(corpus: "Corpus", new_labels: list[str], settings: "Settings") -> None:
    from anonymizer.core.labels import ALL_LABELS

    say(f"training on {plural(len(corpus.training), 'document')}, with {len(corpus.held_out):,} held out")
    if own := [label for label in new_labels if label not in ALL_LABELS]:
        say(f"new labels: {', '.join(own)}")
    if swapped := [label for label in own if settings.swaps(label)]:
        say(
            f"note: values of {', '.join(swapped)} are swapped too, so only their shape and context are learnt; "
            "for a category such as sex or kinship, add --real LABEL"
        )
    if settings.private and len(corpus.training) < _FEW_FOR_PRIVACY:
        say(
            f"warning: with fewer than {_FEW_FOR_PRIVACY} documents, the noise of --epsilon leaves little to learn"
        )


def _print_scores(outcome: "Outcome") -> None:
    before, after = outcome.before, outcome.after
    print(f"On {plural(after.documents, 'held-out document')}, with 95% intervals:\n")
    rows: list[list[str | int]] = [["", "recall", "precision"]]
    for when, result in (("before", before), ("after", after)):
        shares = result.overall.recall, result.overall.precision
        rows.append([when, *(figures.with_interval(share.estimate()) for share in shares)])
    figures.print_table(rows)
    print()
    rows = [["label", "mentions", "missed before", "missed after"]]
    for label, scores in sorted(after.by_label.items(), key=lambda item: (-item[1].recall.trials, item[0])):
        if mentions := scores.recall.trials:
            missed = mentions - before.by_label[label].recall.hits, mentions - scores.recall.hits
            rows.append([label, mentions, *missed])
    figures.print_table(rows)
    if guarantee := outcome.guarantee:
        print(
            f"\nDP-SGD at epsilon {guarantee.epsilon:g}, delta {guarantee.delta:g}, for {guarantee.unit}. "
            f"The threshold is fixed at {outcome.threshold}.\n"
            "The guarantee covers the folder, not what is printed here."
        )
    else:
        print(
            f"\nThe threshold, {outcome.threshold}, was picked on these documents, which flatters it a little."
        )
    if after.overall.recall.hits < before.overall.recall.hits:
        say("warning: the new model misses more than the old one; label more documents before you use it")


def _print_membership(result: "Membership") -> None:
    print(
        f"\nMembership inference, {result.members} trained-on against {result.held_out} held-out documents:\n"
    )
    rows: list[list[str | int]] = [["by the loss on", "AUC", ""]]
    for words, area in (("all words", result.by_all_words), ("identifiers", result.by_identifiers)):
        verdict = "members can be told apart" if area.low > 0.5 else "no sign in this test"
        rows.append([words, figures.with_interval(area), verdict])
    figures.print_table(rows)
    print("\n0.5 is guessing and 1 is certainty. A stronger attack may do better.")


def _print_exposure(groups: list["Exposure"]) -> None:
    from anonymizer.train.leakage import CANDIDATES, CHANCE_BITS

    print("\nExposure of planted names, in bits:\n")
    rows: list[list[str | int]] = [["canaries", "repeats", "mean", "highest"]]
    for group in groups:
        kind = "labelled" if group.labelled else "overlooked"
        rows.append([kind, group.repeats, f"{group.mean_bits:.1f}", f"{group.most_bits:.1f}"])
    figures.print_table(rows)
    print(
        f"\nChance gives a mean of {CHANCE_BITS:.1f}, seldom above 3. At {math.log2(CANDIDATES):.0f}, "
        f"the model picks the name out of {CANDIDATES:,}."
    )
