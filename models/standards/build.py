"""Writes the tables in anonymizer/data/standards. README.md says where the sources come from."""

import argparse
import json
from collections.abc import Mapping
from pathlib import Path

from models.standards import cda, fhir, hl7


def write(table: Mapping[str, object], path: Path) -> None:
    """One type to a line, so that a change to a recipe can be read in the diff."""
    lines = (f'"{name}":{json.dumps(table[name], separators=(",", ":"))}' for name in sorted(table))
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--cda", type=Path, help="the folder of the CDA schema with the SDTC extensions")
    parser.add_argument("--fhir", type=Path, nargs="+", help="a package for each release, as .tgz")
    arguments = parser.parse_args()
    write(hl7.table(), arguments.output / "hl7.json")
    if arguments.cda:
        write(cda.table(arguments.cda), arguments.output / "cda.json")
    if arguments.fhir:
        write(fhir.table(arguments.fhir), arguments.output / "fhir.json")


if __name__ == "__main__":
    main()
