"""`anonymizer risk`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from anonymizer.cli import figures
from anonymizer.cli import options as shared
from anonymizer.cli.messages import plural, show_errors, show_notes
from anonymizer.core.errors import AnonymizerError
from anonymizer.policy.settings import check_choice

if TYPE_CHECKING:
    from anonymizer.measure.risk import Risk

EXAMPLES = """Examples:

anonymizer risk released/

anonymizer risk out.jsonl --background public.jsonl --field text --subject-field id --max-linked 0.1
"""
_CAVEAT = (
    "A low figure means only that this attacker failed. One with other background, or a person or language\n"
    "model that reads the text, can do better. A sentence that is not flagged can still give someone away."
)
_MOST_LISTED = 10


@shared.policy_flags(
    "policy", "language", "format", "encoding", "only_fields", "subject_field", "include", "exclude"
)
def risk(
    paths: Annotated[
        list[Path],
        typer.Argument(help="De-identified files or folders, or -.", metavar="RELEASE", readable=False),
    ],
    background: Annotated[
        list[Path] | None,
        typer.Option(help="Text that an attacker might hold. Repeatable.", metavar="PATH", readable=False),
    ] = None,
    max_linked: Annotated[
        float | None,
        typer.Option(help="Exit with 1 if a larger share of the documents links.", metavar="SHARE"),
    ] = None,
    min_score: Annotated[
        float, typer.Option(min=0, max=1, help="Flag the sentences that score this or more.", metavar="SCORE")
    ] = 0.5,
    output_format: Annotated[str, typer.Option(help="text or json.", metavar="NAME")] = "text",
    show_values: shared.ShowValuesOption = False,
    **flags: Any,
) -> None:
    """Measure what still gives a person away: linkage to other text, and sentences that disclose."""
    from anonymizer.audit.release import release_digest
    from anonymizer.engine.sources import Globs
    from anonymizer.measure.risk import measure_risk

    check_choice("--output-format", output_format, ("text", "json"))
    if max_linked is not None and not (background and 0 <= max_linked <= 1):
        raise AnonymizerError("--max-linked takes a share from 0 to 1, and needs --background")
    pipeline = shared.pipeline_from(**flags)
    result = measure_risk(pipeline, paths, background or (), least_score=min_score, show_values=show_values)
    for summary in result.summaries:
        show_notes(summary)
        show_errors(summary)
    if not all(summary.ok for summary in result.summaries):
        raise typer.Exit(2)
    if not result.documents:
        raise AnonymizerError("there is no text to measure; check the paths and --field")
    if output_format == "json":
        _print_json(result, release_digest(paths, Globs(pipeline.policy.include, pipeline.policy.exclude)))
    else:
        _print_text(result)
    linked = result.linkage.linked.value if result.linkage else 0
    is_over = max_linked is not None and linked > max_linked
    raise typer.Exit(figures.gate_status([f"{linked:.3f} link, above --max-linked {max_linked}"] * is_over))


def _print_json(result: "Risk", digest: str | None) -> None:
    linkage = result.linkage
    report = {
        "format_version": figures.FORMAT_VERSION,
        "release_digest": digest,
        "linked": linkage and linkage.linked.value,
        "interval": linkage and [linkage.linked.low, linkage.linked.high],
        "chance": linkage and 1 / linkage.candidates,
        "attacker": linkage and linkage.attacker,
        "linkage": linkage and asdict(linkage),
        "documents": result.documents,
        "scored_sentences": result.scored_sentences,
        "flagged_documents": len(result.flagged),
        "flagged_sentences": len(result.sentences),
        "categories": result.categories,
        "caveat": _CAVEAT.replace("\n", " "),
        "warnings": [warning for summary in result.summaries for warning in summary.warnings],
        "ranked_documents": [
            {"source": own.source, "record": own.record, "sentences": len(own.sentences)}
            for own in result.flagged
        ],
        "sentences": [
            {key: value for key, value in asdict(own).items() if key != "text" or value}
            for own in result.sentences
        ],
    }
    print(json.dumps(report, indent=2))


def _print_text(result: "Risk") -> None:
    from anonymizer.engine.names import printable

    if linkage := result.linkage:
        print(
            f"linked: {figures.with_interval(linkage.linked)} of {plural(linkage.tried, 'document')}, "
            f"by {linkage.attacker} (95% interval)\n"
            f"chance: {1 / linkage.candidates:.3f}, among {plural(linkage.candidates, 'candidate')}\n"
            "an attacker who also learns from the whole release which words are rare links "
            f"{figures.with_interval(linkage.knowing_the_release)}\n"
        )
    else:
        print("linked: not measured; give --background\n")
    counts = ", ".join(f"{name} {count:,}" for name, count in result.categories.items())
    print(
        f"{len(result.sentences):,} of {plural(result.scored_sentences, 'sentence')} flagged, in "
        f"{len(result.flagged):,} of {plural(result.documents, 'document')}{counts and f' ({counts})'}"
    )
    if result.flagged:
        print("\nThe most telling documents:")
        for document in result.flagged[:_MOST_LISTED]:
            record = f" (record {document.record})" if document.record else ""
            print(f"  {document.source}{record}: {plural(len(document.sentences), 'sentence')}")
        print("\nThe most telling sentences (--output-format json lists all):")
    for own in result.sentences[:_MOST_LISTED]:
        parts = own.record and f"record {own.record}", own.field, f"characters {own.start}-{own.end}"
        place = f"{own.source}:{own.line} ({', '.join(str(part) for part in parts if part)})"
        print(f"  {own.score:.2f} {place}: {', '.join(own.categories)}")
        if own.text:
            print(f"       {printable(' '.join(own.text.split()))}")
    print(f"\n{_CAVEAT}")
