"""`anonymizer merge`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from anonymizer.cli import options as shared
from anonymizer.cli.messages import plural, say
from anonymizer.core.errors import AnonymizerError

EXAMPLES = """Examples:

anonymizer merge north south west -o round-1

anonymizer merge north -o north.masked --sites sites.txt --round 1 --key-file north.key

anonymizer merge north.masked south.masked west.masked -o round-1
"""


def _for_masking(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, help=text, metavar=metavar, rich_help_panel="At a site: mask one model")


def merge(
    models: Annotated[
        list[Path],
        typer.Argument(
            help="Folders that `train` wrote from one base, or all masked files of a round.",
            metavar="MODEL...",
            readable=False,
        ),
    ],
    output: Annotated[
        Path, typer.Option("-o", "--output", help="The merged folder, or the masked file.", metavar="PATH")
    ],
    weight: Annotated[
        list[float] | None,
        typer.Option(
            "--weight", help="One for each folder, in order. By default all count alike.", metavar="N"
        ),
    ] = None,
    overwrite: shared.OverwriteOption = False,
    sites: Annotated[
        Path | None, _for_masking("--sites", "FILE", "The public keys of all sites, one a line.")
    ] = None,
    round_name: Annotated[
        str | None, _for_masking("--round", "NAME", "The same at all sites, and never used twice.")
    ] = None,
    key_file: Annotated[
        Path | None, _for_masking("--key-file", "FILE", "This site's own key, from `keygen`.")
    ] = None,
) -> None:
    """Average the models that several sites trained, without pooling their documents."""
    from anonymizer.train.sites import MOST_SITES, WEIGHT_RANGE

    weights, (lightest, heaviest) = weight or [], WEIGHT_RANGE
    if weights and len(weights) != len(models):
        raise AnonymizerError("give one --weight for each MODEL, in the same order, or none")
    if not all(lightest <= value <= heaviest for value in weights):
        raise AnonymizerError(f"--weight must lie between {lightest} and {heaviest:,}")
    if len(models) > MOST_SITES:
        raise AnonymizerError(f"more than the limit of {MOST_SITES} models")
    for number, path in enumerate(models, 1):
        if not path.is_dir() and not path.is_file():
            raise AnonymizerError(f"MODEL {number}: no such folder or file; check the path")
    if sites is None and round_name is None and key_file is None:
        _merge(models, weights, output, overwrite)
        return
    if not (sites and round_name and key_file) or len(models) > 1 or not models[0].is_dir():
        raise AnonymizerError(
            "to mask, give one folder with --sites, --round and --key-file; to merge, give none of those flags"
        )
    from anonymizer.engine.output import check_destinations
    from anonymizer.train.sites import record_path

    if output.is_dir():
        raise AnonymizerError("-o is a folder, but a masked model is one file; choose another path")
    check_destinations([sites], output, [], [key_file, record_path(key_file)], overwrite)
    if output.resolve().is_relative_to(models[0].resolve()):
        raise AnonymizerError(
            "-o lies in the model's folder, which must not be sent; choose a path outside it"
        )
    _require_extra()
    from anonymizer.train.merge import mask_model

    mask_model(
        models[0], next(iter(weights), None), output, sites=sites, key_file=key_file, round_name=round_name
    )
    say("done; send the masked file, and keep the model's folder and the key here")


def _require_extra() -> None:
    from anonymizer.core.extras import require

    for package in ("torch", "onnx", "safetensors"):
        require(package, "train")


def _merge(models: list[Path], weights: list[float], output: Path, overwrite: bool) -> None:
    from anonymizer.detect.ner.lexicon import BUNDLED_MODEL, MULTILINGUAL_MODEL
    from anonymizer.train.workspace import check_output

    masked = models[0].is_file()
    if any(path.is_file() != masked for path in models):
        raise AnonymizerError(
            "give only model folders or only masked files; a site that merges masks its own too"
        )
    if masked and weights:
        raise AnonymizerError("a masked file holds its weight; give --weight when you mask")
    if not masked and len(models) < 2:
        raise AnonymizerError("give two or more models; to mask one, add --sites, --round and --key-file")
    check_output(models, output, [BUNDLED_MODEL, MULTILINGUAL_MODEL], overwrite)
    _require_extra()
    from anonymizer.train.card import spent
    from anonymizer.train.merge import sum_of_folders, sum_of_masked, write_merged

    total = sum_of_masked(models) if masked else sum_of_folders(models, weights)
    description = write_merged(total, output, masked=masked)
    say(f"round {len(description['rounds'])}: merged {len(models)} {'masked ' if masked else ''}models")
    accounts = description["merging"]["sites"]
    for site in accounts:
        say(f"{site['name']}, in {plural(site['rounds'], 'round')}: {spent(site['privacy'])}")
    if any(site["sites"] > 1 for site in accounts):
        say("note: sites with one name share a line of the card; `train --name` tells them apart")
    if not all(site["privacy"] for site in accounts):
        say("warning: averaging is not privacy; the model may remember text from a site without --epsilon")
    if len(models) == 2:
        say("warning: with two sites, each can work out the other's model from the merged one")
    say("done; use the folder with --model, or start the next round from it with `train --base`")
