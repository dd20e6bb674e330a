"""How true real exports come out: what stays, what goes, and whether keys still resolve.

python -m benchmarks.fidelity EXPORTS SCORER

EXPORTS has a folder for each kind of export. SCORER is a script that takes the input and output folders and prints
its measures as JSON. Each mode's output is also held to `check`. The exit status is 1 if a target is missed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

TARGETS = {"kept": 0.998, "gone": 0.9995, "keys": 0.998, "one_shift": 0.99, "own_shift": 0.75}
# The options of each mode, and the measures that apply. Tags start again in each record, so they join nothing.
MODES = {
    "surrogate": (("--mode", "surrogate"), ("kept", "gone", "keys")),
    "tag": (("--mode", "tag"), ("kept", "gone")),
    "by-subject": (("--mode", "surrogate", "--by-subject"), tuple(TARGETS)),
}


def anonymizer(*arguments: object) -> int:
    command = [sys.executable, "-m", "anonymizer", *map(str, arguments)]
    return subprocess.run(command, check=False).returncode


def measure(exports: Path, scorer: Path, mode: str, jobs: str) -> bool:
    """Prints a row for each kind, and says whether every target holds."""
    flags, measures = MODES[mode]
    with tempfile.TemporaryDirectory() as folder:
        key, output, report = (Path(folder, name) for name in ("key", "out", "report.json"))
        anonymizer("keygen", key)
        shared = "--key-file", key, "--jobs", jobs
        options = *flags, "--exclude", "README.md", "--report", report, "--quiet"
        ran = anonymizer("run", exports, "-o", output, *options, *shared)
        scores = json.loads(subprocess.check_output([sys.executable, scorer, exports, output]))
        checked = anonymizer("check", output, "--manifest", report, *shared)
    holds = ran == checked == 0
    for kind, score in scores.items():
        found = {name: part for name in measures if (part := (score | score["linked"])[name])["of"]}
        holds &= all(part["share"] >= TARGETS[name] for name, part in found.items())
        print(
            mode,
            kind,
            *(f"{name} {part['share']} of {part['of']:,}" for name, part in found.items()),
            sep="  ",
        )
    print(f"{mode}  run exited with {ran}, and check with {checked}")
    return holds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("exports", type=Path)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("--modes", default="surrogate,tag", help=f"of {', '.join(MODES)}")
    parser.add_argument("--jobs", default="1")
    given = parser.parse_args()
    results = [measure(given.exports, given.scorer, mode, given.jobs) for mode in given.modes.split(",")]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
