"""Speed and memory beside Presidio and the first release, in eight minutes or more. It needs two idle cores.

python -m benchmarks.speed CORPORA EN_CORE_WEB_LG [--scale 1] [--release-only]
"""

import argparse
import itertools
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks import release

# Both tools are measured on one thread. The numerical libraries read this as they load.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")

SUITES = {"legal suite": "dev/legal.jsonl", "clinical notes": "text/aci_bench_notes.jsonl"}
# Long enough that the start counts for little. No text comes twice, so no cache of words helps.
LONG_TEXTS = {
    "court judgments": ["train/tab.jsonl", "dev/legal.jsonl"],
    "clinical notes": ["text/aci_bench_notes.jsonl", "text/mts_dialog_notes.jsonl"],
}
SENTENCE = "Maria Lopez flew to Denver on 3 March 2021.\n"
WORDS_BESIDE_PEER, WORDS_FOR_JOBS = 30_000, 2_000_000
ROUNDS = 3
OURS = [sys.executable, "-m", "anonymizer"]


@dataclass
class Measured:
    seconds: float
    cpu_seconds: float
    megabytes: float  # The largest peak among the process and its workers.


def measure(command: Sequence[str | Path], stdin: str = "", tree: Path | None = None) -> Measured:
    """Runs the package in `tree`. The caller must be small: a new process starts out with its parent's peak."""
    began = time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, cwd=tree, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, text=True
    ) as process:
        assert process.stdin
        process.stdin.write(stdin)
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Measured(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes)


def median_seconds(command: Sequence[str | Path], stdin: str = "", times: int = ROUNDS) -> float:
    return statistics.median(measure(command, stdin).seconds for _ in range(times))


def texts_of(paths: Sequence[Path]) -> Iterator[str]:
    for path in paths:
        with path.open(encoding="utf-8") as lines:
            yield from (json.loads(line)["text"] for line in lines)


def first_words(texts: Iterator[str], words: float) -> Iterator[str]:
    for text in texts:
        yield text
        if (words := words - len(text.split())) <= 0:
            return


def row(what: str, target: str, figure: str, met: bool) -> str:
    return f"| {what} | {target} | {figure} | {'yes' if met else 'no'} |"


def throughput(corpora: Path, pipeline: str, scale: float) -> Iterator[str]:
    from anonymizer import Anonymizer
    from benchmarks.peer import Presidio

    def ours(model: str) -> Callable[[Sequence[str]], object]:
        tool = Anonymizer(models=[model])
        return lambda texts: [tool.detect(text) for text in texts]

    tools = {"peer": Presidio(pipeline).spans, "default": ours("default"), "none": ours("none")}
    for suite, path in SUITES.items():
        warm_up, *texts = first_words(texts_of([corpora / path]), WORDS_BESIDE_PEER * scale + 2000)
        seconds = dict.fromkeys(tools, 0.0)
        for tool in tools.values():
            tool([warm_up])
        # The tools take turns, so a slow spell of the machine falls on all. No text is read twice.
        for part, (name, tool) in itertools.product(range(ROUNDS), tools.items()):
            began = time.process_time()
            tool(texts[part::ROUNDS])
            seconds[name] += time.process_time() - began
        words = sum(len(text.split()) for text in texts)
        for name, what, target in (("default", "Default detector", 4), ("none", "`--model none`", 30)):
            ratio = seconds["peer"] / seconds[name]
            figure = f"{ratio:.1f} × ({words / seconds[name]:,.0f} against {words / seconds['peer']:,.0f})"
            yield row(
                f"{what}, words per CPU second, {suite}", f"{target} × Presidio", figure, ratio >= target
            )


def whole_commands(corpora: Path, pipeline: str) -> Iterator[str]:
    for suite, name in SUITES.items():
        path = corpora / name
        ours = measure([*OURS, "detect", path, "--field", "text", "--jobs", "1"]).cpu_seconds
        peer = measure([sys.executable, "-m", "benchmarks.peer", pipeline, path]).cpu_seconds
        figure = f"{peer / ours:.1f} × ({ours:.1f} CPU seconds against {peer:.1f})"
        yield row(
            f"`detect` on the whole file, start included, {suite}", "4 × Presidio", figure, peer >= 4 * ours
        )


def beside_release(corpora: Path, work: Path) -> Iterator[str]:
    trees = release.checked_out(release.RELEASED, work / "released"), release.compiled(release.ROOT)

    def fastest(texts: Iterable[str]) -> list[Measured]:
        path = work / "texts.jsonl"
        path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts), encoding="utf-8")
        command: list[str | Path] = [*OURS, "detect", path, "--field", "text", "--jobs", "1"]
        runs = [measure(command, tree=tree) for tree in trees * ROUNDS]
        return [min(runs[side::2], key=lambda run: run.cpu_seconds) for side in (0, 1)]

    def compared(what: str, theirs: Measured, ours: Measured, target: int) -> str:
        ratio = theirs.cpu_seconds / ours.cpu_seconds
        figure = f"{ratio:.2f} × ({ours.cpu_seconds:.2f} CPU seconds against {theirs.cpu_seconds:.2f}"
        figure += f"; {ours.megabytes:.0f} MB against {theirs.megabytes:.0f})"
        return row(what, f"{target} × the first release", figure, ratio >= target)

    their_start, our_start = fastest([SENTENCE])
    yield compared("`detect` on one sentence", their_start, our_start, 1)
    for kind, names in LONG_TEXTS.items():
        theirs, ours = fastest(texts_of([corpora / name for name in names]))
        yield compared(f"`detect` on {kind}, start included", theirs, ours, 2)
        theirs.cpu_seconds -= their_start.cpu_seconds
        ours.cpu_seconds -= our_start.cpu_seconds
        yield compared(f"`detect` on {kind}, less the start", theirs, ours, 2)


def write_records(path: Path, corpora: Path, words: float) -> None:
    texts = texts_of([corpora / suite for suite in reversed(SUITES.values())])
    with path.open("w", encoding="utf-8") as file:
        for text in first_words(itertools.cycle(texts), words):
            file.write(json.dumps({"text": text}) + "\n")


def content(path: Path) -> dict[Path, bytes]:
    return {file.relative_to(path): file.read_bytes() for file in (path, *path.rglob("*")) if file.is_file()}


def jobs_and_memory(corpora: Path, work: Path, scale: float) -> Iterator[str]:
    folder, records, tenth = work / "folder", work / "records.jsonl", work / "tenth.jsonl"
    write_records(records, corpora, WORDS_FOR_JOBS * scale)
    write_records(tenth, corpora, WORDS_FOR_JOBS * scale / 10)
    folder.mkdir()
    for number, text in enumerate(texts_of([records])):
        (folder / f"{number}.txt").write_text(text, encoding="utf-8")

    def run(source: Path, jobs: int) -> tuple[Measured, dict[Path, bytes]]:
        output = work / f"{jobs}-{source.name}"
        measured = measure([*OURS, "run", source, "-o", output, "--jobs", str(jobs), "--overwrite"])
        return measured, content(output)

    for source, what in ((folder, "a directory"), (records, "one JSON Lines file")):
        # A shared machine has slow spells, so each side runs twice, in turns, and its faster run counts.
        runs = [run(source, jobs) for jobs in (1, 2, 1, 2)]
        (one, first), (two, second) = (min(runs[n::2], key=lambda done: done[0].seconds) for n in (0, 1))
        ratio, same = one.seconds / two.seconds, first == second
        figure = f"{ratio:.2f} × ({two.seconds:.1f} s against {one.seconds:.1f} s), {'same' if same else 'OTHER'} bytes"
        yield row(f"`--jobs 2` on {what}", "1.7 × one job, same bytes", figure, ratio >= 1.7 and same)
    small, large = run(tenth, 2)[0].megabytes, two.megabytes
    figure = f"{small:.0f} MB, and {large:.0f} MB for ten times the input"
    yield row("Peak memory of a worker", "350 MB, and flat", figure, large <= min(350, 1.15 * small))


def start_up(pipeline: str) -> Iterator[str]:
    ours = median_seconds([*OURS, "run"], SENTENCE)
    peer = median_seconds([sys.executable, "-m", "benchmarks.peer", pipeline], SENTENCE)
    figure = f"{ours / peer:.2f} ({ours:.2f} s against {peer:.2f} s)"
    yield row("First result for one sentence on stdin", "0.25 of Presidio's time", figure, ours <= peer / 4)
    seconds = median_seconds([*OURS, "--help"], times=7)
    yield row("`--help`", "0.5 s", f"{seconds:.2f} s", seconds <= 0.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("pipeline")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the amount of text")
    parser.add_argument("--release-only", action="store_true", help="only the rows beside the first release")
    arguments = parser.parse_args()
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Measure | Target | Measured | Met |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as work:
        os.environ["ANONYMIZER_STATE"] = work
        for line in beside_release(arguments.corpora, Path(work)):
            print(line, flush=True)
        if arguments.release_only:
            return
        # Presidio is loaded into this process last, when no more memory is to be measured.
        for line in itertools.chain(
            jobs_and_memory(arguments.corpora, Path(work), arguments.scale),
            start_up(arguments.pipeline),
            whole_commands(arguments.corpora, arguments.pipeline),
            throughput(arguments.corpora, arguments.pipeline, arguments.scale),
        ):
            print(line, flush=True)


if __name__ == "__main__":
    main()
