"""Worker processes. Each builds its own pipeline, and talks to the run through its standard streams.

They are plain subprocesses, not a `multiprocessing` pool: that would import a library user's script again, could
not say which file a dead worker had, and would outlive a run that is killed.
"""

import contextlib
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self, TypeVar

from anonymizer.core.documents import Document, Handled
from anonymizer.core.errors import AnonymizerError, InputError
from anonymizer.engine.names import NameScanner
from anonymizer.engine.pipeline import DocumentState, Pipeline

# About as many bytes as a worker gets through in the time that it takes to start.
WORK_PER_WORKER = 100_000
_RULES_ALONE_FASTER = 4
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")

Item = TypeVar("Item")
# Runs in a worker, so it must be importable by name. Whatever it yields is sent back at once.
Task = Callable[[NameScanner, Any], Iterable[Any]]
# The handler, in a form that a worker can bind to its own pipeline: `Pipeline.detect` or `Pipeline.rewrite`.
Method = Callable[[Pipeline, Document, DocumentState], Handled]


class WorkerDiedError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "a worker process died; if memory ran out, lower --jobs, and run again with --resume"
        )


def available_cores() -> int:
    """A container sees all of its host's cores, whatever share of them it may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):
        quota, period = map(int, _CPU_QUOTA.read_text(encoding="ascii").split())
        cores = min(cores, math.ceil(quota / period))
    return cores


def others_can_read(path: Path) -> bool:
    """A pipe can be read only once, and /dev/fd/3 is another file in each process."""
    own = ("/dev/fd/", "/dev/stdin", "/proc/")
    return os.path.isfile(path) and not os.path.abspath(path).startswith(own)


def batched(items: Iterable[Item], weigh: Callable[[Item], int], limit: int) -> Iterator[list[Item]]:
    """An error from `items` comes after the items that preceded it."""
    batch: list[Item] = []
    weight = 0
    try:
        for item in items:
            batch.append(item)
            if (weight := weight + weigh(item)) >= limit:
                yield batch
                batch, weight = [], 0
    except Exception:
        if batch:
            yield batch
        raise
    if batch:
        yield batch


def ahead(items: Iterable[Item], count: int) -> Iterator[Item]:
    """Take `count` items before they are needed, which starts the work that they stand for."""
    taken: deque[Item] = deque()
    try:
        for item in items:
            taken.append(item)
            if len(taken) > count:
                yield taken.popleft()
    except Exception:
        yield from taken
        raise
    yield from taken


class _Process:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "anonymizer.engine.worker_main"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # A library's complaint could quote the text.
            env={"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
            | dict(os.environ, PYTHONPATH=os.pathsep.join(map(str, sys.path))),
            start_new_session=True,  # Ctrl-C reaches the run alone, which then ends its workers.
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: object) -> Iterator[Any]:
        try:
            pickle.dump(request, self._requests)
            self._requests.flush()
            while (reply := pickle.load(self._replies))[0] == "item":
                yield reply[1]
        except (OSError, EOFError, pickle.UnpicklingError):
            self.kill()
            raise WorkerDiedError from None
        if reply[0] == "error":
            raise reply[1]

    def kill(self) -> None:
        if self.is_alive and sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)  # With any OCR program that it started.
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        for stream in (self._requests, self._replies):
            with contextlib.suppress(OSError):
                stream.close()


class Workers:
    """A thread for each process, started when first needed. `count` is 0 until enough work is in sight."""

    def __init__(self, pipeline: Pipeline, jobs: int | None, method: Method) -> None:
        self._pipeline, self.method = pipeline, method
        can_be_rebuilt = not pipeline.holds_code and all(map(others_can_read, pipeline.policy.files))
        self.most = (jobs or available_cores()) if can_be_rebuilt and sys.executable else 1
        self.count = 0
        self._threads = ThreadPoolExecutor(self.most)
        self._turns = threading.Semaphore(0)
        self._lock = threading.Lock()
        self._all: list[_Process] = []
        self._idle: list[_Process] = []
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
        for process in self._all:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._all:
            process.close()

    def expect(self, size: int) -> bool:
        """Allow as many workers as this many bytes repay, and say whether there are any."""
        share = WORK_PER_WORKER * (1 if self._pipeline.detector.models else _RULES_ALONE_FASTER)
        if (wanted := min(self.most, size // share)) > max(1, self.count):
            self._turns.release(wanted - self.count)
            self.count = wanted
        return self.count > 0

    def submit(self, function: Callable[[], Item]) -> Future[Item]:
        """Run a function that uses `ask`."""
        return self._threads.submit(function)

    def ask(self, task: Task, argument: Any) -> Iterator[Any]:
        with self._turns:
            process = self._take()
            try:
                yield from process.ask((task, argument))
            except BaseException:
                # It may be in the middle of its reply.
                process.kill()
                process.close()
                raise
            self._idle.append(process)

    def _take(self) -> _Process:
        with self._lock:
            if self._closed:
                raise AnonymizerError("the run has ended")
            while self._idle:
                if (process := self._idle.pop()).is_alive:
                    return process
            self._all.append(process := _Process())
        pipeline = self._pipeline
        try:
            list(
                process.ask(
                    (pipeline.policy, pipeline.key, pipeline.link_key, pipeline.people, pipeline.learnt)
                )
            )
        except WorkerDiedError:
            raise AnonymizerError(
                "a worker process died as it started; lower --jobs, and run again with --resume"
            ) from None
        return process
