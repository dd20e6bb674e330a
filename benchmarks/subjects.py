"""What working by subject costs: CPU time beside a plain run, the first pass's memory, and the time of `find`.

python -m benchmarks.subjects [FOLDER] [--people 100000] [--records 100000]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.tables import write_table

FIRST_PASS = """
import sys
from anonymizer.core.whose import PersonId, Whose
from anonymizer.policy import Policy
from anonymizer.subjects.people import People
people = People(Policy(by_subject=True), rewriting=True)
with people.registry.store.writing():
    for n in range(int(sys.argv[1])):
        people.learn(Whose([PersonId(f"p{n}", "key"), PersonId(str(10**8 + n), "number")]), "a record")
assert people.subject("p7") == str(10**8 + 7)
"""


def measured(*arguments: object, stdin: Path | None = None) -> tuple[float, float, float]:
    """CPU seconds, seconds by the clock, and peak MB."""
    start = time.perf_counter()
    with open(stdin or os.devnull, "rb") as source:
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            stdin=source,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, arguments))[:200]}")
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="exports to run with and without --by-subject")
    parser.add_argument("--people", type=int, default=100_000)
    parser.add_argument("--records", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        measured("-m", "anonymizer", "keygen", work / "key")
        run = (
            "-m",
            "anonymizer",
            "run",
            "--mode",
            "surrogate",
            "--key-file",
            work / "key",
            "-j",
            1,
            "--overwrite",
        )
        if options.folder:
            plain, by_subject = (
                measured(
                    *run, options.folder, "-o", work / f"out{len(flags)}", "--exclude", "README.md", *flags
                )[0]
                for flags in ((), ("--by-subject",))
            )
            print(
                f"--by-subject: {by_subject:.1f} CPU s against {plain:.1f}, a ratio of {by_subject / plain:.2f}"
            )
        for people in (options.people, 10 * options.people) if options.people else ():
            cpu, _, peak = measured("-c", FIRST_PASS, people)
            print(f"tying two ids for each of {people:,} people: {cpu:.0f} CPU s, {peak:.0f} MB")
        if options.records:
            write_table(table := work / "people.csv", options.records)
            measured(
                *run, table, "-o", work / "out.csv", "--model", "none", "--index", (index := work / "index")
            )
            with table.open() as rows:
                (work / "query").write_text(" ".join([next(rows), next(rows)][1].split(",")[1:3]))
            seconds = measured(
                "-m", "anonymizer", "find", "--index", index, "--key-file", work / "key", stdin=work / "query"
            )[1]
            print(
                f"find in {options.records:,} records ({index.stat().st_size >> 20} MB of index): {seconds:.2f} s"
            )


if __name__ == "__main__":
    main()
