"""`anonymizer attack`: what protection does to privacy and to utility."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from anonymizer.cli import figures
from anonymizer.cli import noise_options as options
from anonymizer.core.errors import AnonymizerError

if TYPE_CHECKING:
    from anonymizer.measure.attack import AttackReport
    from anonymizer.measure.attack_classifier import Estimate
    from anonymizer.measure.attack_vectors import VectorReport

EXAMPLES = """Examples:

anonymizer attack tickets.jsonl --label-field topic

anonymizer attack authors.jsonl --noise tem --epsilon 3 --epsilon 4

anonymizer attack notes.jsonl --encoder default --label-field sex --task-field ward
"""

_LEGEND = """
static, adaptive  accuracy on the label [95% interval], trained on original and on protected text.
                  A leak if the label is an author or a private attribute; utility if it is your task.
keywords          how well the text shows that the original held a keyword (ROC area; 0.5 is guessing).
verbatim, near    content words found as they were, or among a released word's 5 nearest (by chance).
linked            released texts matched to their own original. A stronger attacker may do better."""

_VECTOR_LEGEND = """
linear, nonlinear  accuracy on the label [95% interval] of a ridge classifier, and of a small network.
reversed           the same for an attacker who knows the labels of part of the batch that was erased.
keywords           how well a vector shows that the original held a keyword (ROC area; 0.5 is guessing).
task, neighbours   what is left of use: accuracy on --task-field; share of the 10 nearest that still are.
erased             fitted to the documents that the attacker knows; one batch: to all; later batch: to others.
A stronger attacker may do better. None of this is a formal guarantee."""


def attack(
    corpus: Annotated[
        Path,
        typer.Argument(metavar="CORPUS", readable=False, help="JSON Lines with a text and a label each."),
    ],
    test: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", readable=False, help="Test on this file. Default: 5-fold cross-validation."
        ),
    ] = None,
    field: Annotated[str, typer.Option(metavar="NAME", help="The key that holds the text.")] = "text",
    label_field: Annotated[str, typer.Option(metavar="NAME", help="The key that holds the label.")] = "label",
    limit: Annotated[
        int | None, typer.Option(min=10, help="Sample this many documents of each file.")
    ] = None,
    keyword: Annotated[
        list[str] | None,
        typer.Option(metavar="WORD", help="Repeatable: a keyword to infer. Default: ten frequent ones."),
    ] = None,
    deidentify: Annotated[bool, typer.Option(help="Replace identifiers with tags before any noise.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of the table.")] = False,
    noise: options.NoiseOption = None,
    epsilon: options.EpsilonsOption = None,
    vectors: options.VectorsOption = None,
    keep_stop_words: options.KeepStopWordsOption = False,
    keep_case: options.KeepCaseOption = False,
    keep_punctuation: options.KeepPunctuationOption = False,
    dropout: options.DropoutOption = None,
    noise_option: options.TuningOption = None,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Attack the vectors of this model: default, a folder or a hub id."),
    ] = None,
    embeddings: Annotated[
        Path | None,
        typer.Option(metavar="FILE.npy", help="Attack these vectors, a row for each document of CORPUS."),
    ] = None,
    task_field: Annotated[
        str | None, typer.Option(metavar="NAME", help="With vectors: the key of a label that should survive.")
    ] = None,
) -> None:
    """Measure how well a label, keywords and the words themselves can be recovered after protection.

    With the author as the label this measures privacy; with your task's label, utility.
    """
    from anonymizer.measure.attack import Attacker
    from anonymizer.measure.attack_corpus import Example, read_examples, shuffled

    noises = options.noise_settings_for_each(
        noise,
        epsilon,
        vectors=vectors,
        keep_stop_words=keep_stop_words,
        keep_case=keep_case,
        keep_punctuation=keep_punctuation,
        dropout=dropout,
        tuning=noise_option,
    )
    of_vectors = encoder is not None or embeddings is not None
    if of_vectors and (noises or not deidentify):
        raise AnonymizerError("--noise and --no-deidentify are for text; drop them to attack vectors")
    if embeddings and (encoder or test):
        raise AnonymizerError("--embeddings holds the vectors of CORPUS alone; drop --encoder and --test")
    if task_field and not of_vectors:
        raise AnonymizerError("--task-field is for vectors; add --encoder or --embeddings")
    if not deidentify and not noises:
        raise AnonymizerError("--no-deidentify leaves no protection to measure; add --noise and --epsilon")

    def read(path: Path, place: str) -> list[Example]:
        return read_examples(
            path, place=place, text_field=field, label_field=label_field, task_field=task_field
        )

    whole = read(corpus, "CORPUS")
    known, tested = shuffled(whole, limit), shuffled(read(test, "--test"), limit) if test else ()
    if not of_vectors:
        report = Attacker(known, tested, keyword or ()).run(noises, deidentify=deidentify)
        print(json.dumps(asdict(report), indent=2)) if as_json else _print_table(report)
        return
    from anonymizer.embed.encoder import Encoder
    from anonymizer.measure.attack_vectors import VectorAttacker, load_vectors

    attacker = VectorAttacker(known, tested, keyword or ())
    if embeddings:
        probed = attacker.run_on(load_vectors(embeddings, len(whole))[[example.row for example in known]])
    else:
        probed = attacker.run(Encoder(encoder or ""))
    print(json.dumps(asdict(probed), indent=2)) if as_json else _print_vector_tables(probed)


def _print_baseline(report: "AttackReport | VectorReport") -> None:
    print(
        f"{report.documents} documents, {report.tested} tested, {report.labels} labels. "
        f"Always guessing the commonest label: {_with_interval(report.majority)}\n"
    )


def _print_vector_tables(report: "VectorReport") -> None:
    _print_baseline(report)
    rows = [["vectors", "linear", "reversed", "nonlinear", "keywords", "task", "neighbours"]]
    for own in report.results:
        probes = map(_with_interval, (own.linear, own.reversed, own.nonlinear))
        shares = own.keyword_auc, own.task and own.task.value, own.neighbours
        rows.append(
            [own.protection, *probes, *("-" if share is None else f"{share:.2f}" for share in shares)]
        )
    figures.print_table(rows)
    if report.patterns:
        print()
        rows = [["planted, and recovered", "chance", *report.patterns]]
        for part in zip(*report.patterns.values(), strict=True):
            rows.append([part[0].part, f"{part[0].chance:.2f}", *(_with_interval(p.recovered) for p in part)])
        figures.print_table(rows)
    print(_VECTOR_LEGEND)


def _print_table(report: "AttackReport") -> None:
    _print_baseline(report)
    print(f"{'text':19} {'static':17} {'adaptive':17} keywords  verbatim  near (chance)  linked")
    for result in report.results:
        name = result.protection if result.epsilon is None else f"{result.protection} {result.epsilon:g}"
        keywords = "-" if result.keyword_auc is None else f"{result.keyword_auc:.2f}"
        words = result.word_recovery
        print(
            f"{name:19} {_with_interval(result.static):17} {_with_interval(result.adaptive):17} "
            f"{keywords:8}  {words.verbatim:<8.2f}  {words.among_nearest:.2f} ({words.by_chance:.2f})    "
            f"{result.linkage.value:.2f}"
        )
    print(_LEGEND)


def _with_interval(estimate: "Estimate") -> str:
    return f"{estimate.value:.2f} [{estimate.low:.2f}-{estimate.high:.2f}]"
