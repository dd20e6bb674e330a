"""Whether every file of Python's standard library, its tests included, still compiles after `run`.

python -m benchmarks.stdlib [--sample N] [--seed 0] [any options of `run`, such as --model none]
"""

import argparse
import random
import subprocess
import sys
import sysconfig
import tempfile
import warnings
from pathlib import Path

LIBRARY = Path(sysconfig.get_paths()["stdlib"])


def fault_in(path: Path) -> str | None:
    try:
        compile(path.read_bytes(), "", "exec", dont_inherit=True)
    except (OSError, SyntaxError, ValueError) as error:
        return f"{type(error).__name__}: {error}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--sample", type=int)
    parser.add_argument("--seed", type=int, default=0)
    options, for_run = parser.parse_known_args()
    warnings.simplefilter("ignore")
    paths = sorted(path for path in LIBRARY.rglob("*.py") if "site-packages" not in path.parts)
    if options.sample:
        paths = random.Random(options.seed).sample(paths, options.sample)
    # Some tests are broken on purpose. Numbers serve as names, since `run` may replace a word in one.
    originals = {f"{n}.py": path for n, path in enumerate(paths) if not fault_in(path)}
    with tempfile.TemporaryDirectory() as folder:
        given, written = Path(folder, "in"), Path(folder, "out")
        given.mkdir()
        for name, path in originals.items():
            (given / name).write_bytes(path.read_bytes())
        subprocess.run(
            [sys.executable, "-m", "anonymizer", "run", given, "-o", written, *for_run], check=False
        )
        faults = {name: fault for name in originals if (fault := fault_in(written / name))}
        lines = changed = 0
        for name in originals.keys() - faults.keys():
            before, after = ((side / name).read_bytes().splitlines() for side in (given, written))
            kept = set(after)
            lines, changed = lines + len(before), changed + sum(line not in kept for line in before)
    for name, fault in faults.items():
        print(f"{originals[name].relative_to(LIBRARY)}: {fault}")
    print(f"{len(originals) - len(faults):,} of {len(originals):,} files compile")
    print(f"in those, {changed:,} of {lines:,} lines changed")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
