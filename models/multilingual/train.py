"""Train one round of the six-language model and export it. A round that was interrupted resumes.

python -m models.multilingual.train CORPORA WORK --round 1 --pieces 2000000
"""

from pathlib import Path

import torch

from anonymizer.detect.ner.features import FEATURE_SIZES, RESIDUAL
from anonymizer.train.base import from_bert, from_folder
from anonymizer.train.examples import Example
from anonymizer.train.export import export
from anonymizer.train.loop import Schedule, fit
from anonymizer.train.network import Network
from models.multilingual.lexicon import kind_levels
from models.multilingual.mixture import LocalMixture
from models.multilingual.sources import LANGUAGES
from models.ner.prune import SAMPLE_PIECES, pruned
from models.ner.templates import LABELS
from models.ner.train import loss_printer, round_parser

THRESHOLD, PLAIN_ODDS = 0.22, 4
FRONT_HEADS, FRONT_INNER = 8, 640


def fresh_network(work: Path) -> Network:
    network = from_bert(work / "vocabulary", 2 * len(LABELS) + 1, front_layers=2, back_layers=4)
    # Codes that speak for the same kind of name start near one another.
    levels = torch.from_numpy(kind_levels())
    rotation = torch.nn.init.orthogonal_(torch.empty(levels.shape[1], network.size.hidden))
    table = network.get_parameter(f"features.{list(FEATURE_SIZES).index(RESIDUAL)}.weight")
    table.data[1:] = levels @ rotation * network.pieces.weight.norm(dim=1).mean() * 0.3
    return network


def draw(corpora: Path, work: Path, seed: int, pieces: int, mined_with: Path | None) -> list[Example]:
    return [
        example
        for language in LANGUAGES
        for example in LocalMixture(corpora, work, language, seed, mined_with).draw(pieces // len(LANGUAGES))
    ]


def main() -> None:
    parser = round_parser(__doc__)
    parser.add_argument("--prune", action="store_true", help="narrow the front layers first")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    work = arguments.work
    network = from_folder(arguments.start) if arguments.start else fresh_network(work)
    mined_with = arguments.start if arguments.mine else None
    examples = draw(arguments.corpora, work, arguments.round, arguments.pieces, mined_with)
    if arguments.prune:
        network = pruned(network, examples[:: arguments.pieces // SAMPLE_PIECES], FRONT_HEADS, FRONT_INNER)
        network.zero_grad()
    schedule = Schedule(arguments.learning_rate, seed=arguments.round)
    fit(network, examples, schedule, work / f"round{arguments.round}.pt", loss_printer())
    description = {
        "name": "anonymizer-six-1",
        "language": "",  # The text's own language judges its findings.
        "labels": LABELS,
        "threshold": THRESHOLD,
        "plain_odds": PLAIN_ODDS,
    }
    export(
        network,
        work / f"round{arguments.round}",
        vocabulary_folder=work / "vocabulary",
        description=description,
    )


if __name__ == "__main__":
    main()
