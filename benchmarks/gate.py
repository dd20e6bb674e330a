"""The speed of `check --policy secrets` on Python's standard library, and its findings outside the tests.

python -m benchmarks.gate [FOLDER] [--policy secrets]
"""

import argparse
import json
import resource
import subprocess
import sys
import sysconfig
from pathlib import Path

LEFT_OUT = "site-packages", "test", "tests", "idle_test"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(sysconfig.get_paths()["stdlib"]))
    parser.add_argument("--policy", default="secrets")
    options = parser.parse_args()
    paths = [
        p
        for p in options.folder.rglob("*.py")
        if not set(p.relative_to(options.folder).parts) & set(LEFT_OUT)
    ]
    megabytes = sum(path.stat().st_size for path in paths) / 1e6
    lines = sum(path.read_bytes().count(b"\n") for path in paths)
    command = [sys.executable, "-m", "anonymizer", "check", str(options.folder), "--policy", options.policy]
    command += [
        "--include=*.py",
        *(f"--exclude={name}" for name in LEFT_OUT),
        "--jobs=1",
        "--output-format=json",
    ]
    result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds, found = usage.ru_utime + usage.ru_stime, len(result["findings"])
    if result["summary"]["files_scanned"] != len(paths):
        sys.exit(f"only {result['summary']['files_scanned']:,} of {len(paths):,} files were scanned")
    print(f"{len(paths):,} files, {megabytes:.1f} MB, {lines:,} lines")
    print(f"{seconds:.1f} CPU seconds with start-up: {megabytes / seconds:.1f} MB a second")
    print(f"{found:,} findings" + (f": one in {lines // found:,} lines" if found else ""))
    for finding in result["findings"][:30]:
        print(f"  {finding['path']}:{finding['line']} {finding['rule']}")


if __name__ == "__main__":
    main()
