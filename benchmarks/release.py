"""Compares this tree with a released commit: are the bytes the same, and what is the ratio of CPU time?

python -m benchmarks.release [FOLDER | SUITE.jsonl ...] [--commands tag,check] [--flags="--model none"]

Both run on this interpreter, over sample_data/ and the inputs named. Of a labelled suite, the field `text` is
read. Output files and their names, standard output and the exit status are compared; standard error is not.
The exit status is 1 if anything differs.
"""

import argparse
import base64
import hashlib
import json
import os
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RELEASED = "26e2449"
KEY = f"anonymizer-key-v1:{base64.urlsafe_b64encode(bytes(range(32))).decode()}"
COMMANDS = {
    "tag": ["run", "-o", "out", "--mode", "tag"],
    "surrogate": ["run", "-o", "out", "--mode", "surrogate"],
    "detect": ["detect"],
    "check": ["check"],
}
MOST_NAMED = 10


@dataclass
class Outcome:
    status: int
    digests: dict[str, str]
    cpu_seconds: float | None = None


def digests(place: Path) -> dict[str, str]:
    files = [place] if place.is_file() else sorted(filter(Path.is_file, place.rglob("*")))
    return {str(file.relative_to(place)): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(tree: Path, arguments: list[str], folder: Path) -> Outcome:
    """Runs the package in `tree`, and leaves what it wrote in `folder`."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    began = cpu_seconds_of_children()
    with tempfile.TemporaryDirectory() as state, (folder / "stdout").open("wb") as stdout:
        # Tags need the key too, since the links between mails are keyed.
        own = {"PYTHONPATH": str(tree), "ANONYMIZER_KEY": KEY, "ANONYMIZER_STATE": state}
        done = subprocess.run(
            [sys.executable, "-m", "anonymizer", *arguments],
            cwd=folder,
            env=os.environ | own | {"OMP_NUM_THREADS": "1"},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
        )
    outcome = Outcome(done.returncode, digests(folder), cpu_seconds_of_children() - began)
    if done.returncode and not any(file.stat().st_size for file in folder.rglob("*") if file.is_file()):
        # Two runs that both fail to start would otherwise count as the same.
        sys.exit(f"{tree} wrote nothing for {shlex.join(arguments)}:\n{done.stderr.decode()}")
    return outcome


def compiled(tree: Path) -> Path:
    """So that neither side is charged for making bytecode."""
    subprocess.run([sys.executable, "-m", "compileall", "-q", tree / "anonymizer"], check=True)
    return tree


def checked_out(commit: str, folder: Path) -> Path:
    if not folder.exists():
        folder.mkdir()
        archive = subprocess.check_output(["git", "archive", commit, "anonymizer"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        compiled(folder)
    return folder


def differences(released: Outcome, ours: Outcome) -> list[str]:
    found = [] if released.status == ours.status else [f"exit status {released.status} became {ours.status}"]
    for name in sorted(released.digests.keys() | ours.digests.keys()):
        before, after = released.digests.get(name), ours.digests.get(name)
        if before != after:
            found.append(f"{name} {'is new' if not before else 'is missing' if not after else 'differs'}")
    return found


def compare(
    source: Path, command: str, options: argparse.Namespace, scratch: Path
) -> tuple[Outcome, Outcome]:
    field = ["--field", "text"] if source.suffix == ".jsonl" else []
    arguments = [*COMMANDS[command], str(source), *field, "--jobs", "1", *shlex.split(options.flags)]
    named_files = [digests(Path(argument)) for argument in arguments if os.path.isabs(argument)]
    identity = hashlib.sha256(json.dumps([options.commit, arguments, named_files]).encode()).hexdigest()
    case = (options.cache or scratch).resolve() / f"{source.stem}-{command}-{identity[:8]}"
    if options.cache and (case / "released.json").exists():
        released = Outcome(**json.loads((case / "released.json").read_text()))
    else:
        released = run(checked_out(options.commit, scratch / "tree"), arguments, case / "released")
        (case / "released.json").write_text(json.dumps(asdict(released) | {"cpu_seconds": None}))
    ours = run(ROOT, arguments, case / "ours")
    found = differences(released, ours)
    verdict = "DIFFERENT" if found else "same"
    print(
        f"{source.name:24}{command:11}{verdict:11}{len(ours.digests) - 1:4} files, exit {ours.status}", end=""
    )
    print(f"  {ratio([(released, ours)])}", flush=True)
    for line in found[:MOST_NAMED]:
        print(f"    {line}")
    if len(found) > MOST_NAMED:
        print(f"    and {len(found) - MOST_NAMED} more")
    if found and options.cache:
        print(f"    diff -r {case}/released {case}/ours")
    return released, ours


def ratio(pairs: list[tuple[Outcome, Outcome]]) -> str:
    """Only times from one run are compared, so a cached side has none."""
    times = [(a.cpu_seconds, b.cpu_seconds) for a, b in pairs if a.cpu_seconds and b.cpu_seconds]
    if not times:
        return "not timed"
    before, after = map(sum, zip(*times, strict=True))
    return f"CPU {after:.1f} s / {before:.1f} s = {after / before:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("inputs", nargs="*", type=Path, help="folders, or labelled JSON Lines suites")
    parser.add_argument("--commit", default=RELEASED)
    parser.add_argument("--commands", default=",".join(COMMANDS), help="some of %(default)s")
    parser.add_argument("--flags", default="", help="for every command, after --jobs 1; give paths in full")
    parser.add_argument(
        "--cache", type=Path, help="keep the outputs here, and reuse the released ones, untimed"
    )
    parser.add_argument("--no-samples", action="store_true", help="leave out sample_data/")
    options = parser.parse_args()
    commands = options.commands.split(",")
    sources = [*([] if options.no_samples else [ROOT / "sample_data"]), *map(Path.resolve, options.inputs)]
    if not set(commands) <= set(COMMANDS) or not sources or not all(map(Path.exists, sources)):
        parser.error(f"name inputs that exist, and commands among {', '.join(COMMANDS)}")
    compiled(ROOT)
    with tempfile.TemporaryDirectory() as scratch:
        pairs = [compare(s, command, options, Path(scratch)) for s in sources for command in commands]
    same = sum(not differences(*pair) for pair in pairs)
    print(f"{same} of {len(pairs)} runs give the bytes of {options.commit}; {ratio(pairs)}")
    sys.exit(same != len(pairs))


if __name__ == "__main__":
    main()
