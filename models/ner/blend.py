"""Average the weights of models that share an ancestor. The mean is steadier on unseen text than any of them.

python -m models.ner.blend OUTPUT FOLDER=SHARE... [--first-reader FOLDER]

The vocabulary, the labels and the threshold are those of the first folder.
"""

import argparse
import json
import shutil
from pathlib import Path

from anonymizer.detect.ner.model import FIRST_READER
from anonymizer.train.base import from_folder
from anonymizer.train.export import export
from models.ner.first_reader import declare


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("parts", nargs="+", metavar="FOLDER=SHARE")
    parser.add_argument("--first-reader", type=Path, metavar="FOLDER", help="take its first reader")
    arguments = parser.parse_args()
    parts = [part.rpartition("=") for part in arguments.parts]
    networks = [(from_folder(Path(folder)), float(share)) for folder, _, share in parts]
    total = sum(share for _, share in networks)
    mean = networks[0][0]
    mean.load_state_dict(
        {
            name: sum(network.state_dict()[name] * share for network, share in networks) / total
            for name in mean.state_dict()
        }
    )
    first = Path(parts[0][0])
    description = json.loads((first / "model.json").read_bytes())
    description.pop("first_reader", None)
    export(mean, arguments.output, vocabulary_folder=first, description=description)
    if arguments.first_reader:
        shutil.copyfile(arguments.first_reader / FIRST_READER, arguments.output / FIRST_READER)
        declare(arguments.output)


if __name__ == "__main__":
    main()
