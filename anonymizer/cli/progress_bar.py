"""A progress bar with the time left, on a terminal's stderr."""

import contextlib
import sys
import threading
from collections.abc import Iterator
from typing import TextIO, cast

from anonymizer.batch.progress import Progress, Watcher
from anonymizer.cli.messages import say

# A short run shows no bar, and does not load the library that draws it.
_SECONDS_BEFORE, _SECONDS_BETWEEN = 0.5, 0.2
_SECONDS_BETWEEN_LINES = 30


def _log(progress: Progress, ended: threading.Event) -> None:
    """A log has no place for a bar, and CI ends a job that stays silent."""
    while not ended.wait(_SECONDS_BETWEEN_LINES):
        share = min(1, (progress.work + progress.within_file) / progress.total_work)
        say(f"{share:.0%} done; {progress.files:,} of {progress.total_files:,} files")


class _AboveTheBar:
    def __init__(self, stream: TextIO) -> None:
        self._stream, self._is_at_start = stream, True

    def write(self, text: str) -> None:
        """Wipes the bar from the line first. It is drawn anew below."""
        self._stream.write("\r\x1b[2K" * self._is_at_start + text)
        self._is_at_start = text.endswith("\n")


def above_the_bar(stream: TextIO) -> TextIO:
    return cast("TextIO", _AboveTheBar(stream)) if stream.isatty() and sys.stderr.isatty() else stream


def _draw(progress: Progress, ended: threading.Event) -> None:
    if ended.wait(_SECONDS_BEFORE):
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.SpinnerColumn("line"),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TextColumn("{task.description}"),
        bars.TimeRemainingColumn(),
        bars.TextColumn("left"),
    )
    with bars.Progress(
        *columns,
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        speed_estimate_period=120,
    ) as bar:
        task = bar.add_task("", total=progress.total_work)
        while not ended.is_set():
            bar.update(
                task,
                description=f"{progress.files:,} of {progress.total_files:,} files",
                total=progress.total_work,
                completed=progress.work + progress.within_file,
                refresh=True,
            )
            ended.wait(_SECONDS_BETWEEN)


@contextlib.contextmanager
def progress_bar(*, shown: bool, in_logs: bool = False) -> Iterator[Watcher | None]:
    ended = threading.Event()
    with contextlib.ExitStack() as stack:

        def watch(progress: Progress) -> None:
            if progress.has_total:
                show = _draw if sys.stderr.isatty() else _log
                thread = threading.Thread(target=show, args=(progress, ended), daemon=True)
                thread.start()
                stack.callback(thread.join)
                stack.callback(ended.set)

        yield watch if shown and (in_logs or sys.stderr.isatty()) else None
