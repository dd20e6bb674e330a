"""Average the weights of models that share an ancestor. The mean is steadier on unseen text than any of them.

python -m models.ner.blend OUTPUT FOLDER=SHARE...

The vocabulary, the labels and the threshold are those of the first folder.
"""

import argparse
import json
from pathlib import Path

from anonymizer.train.base import from_folder
from anonymizer.train.export import export


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("parts", nargs="+", metavar="FOLDER=SHARE")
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


if __name__ == "__main__":
    main()
