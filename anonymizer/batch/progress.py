"""How far a run has come."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from anonymizer.core.documents import Handled
from anonymizer.engine.file_job import FileJob
from anonymizer.engine.observers import Observer, Place
from anonymizer.engine.sources import Source


@dataclass
class Progress:
    """Work is counted as `Source.work` counts it. What an earlier run did comes off the total."""

    total_files: int = 0
    total_work: int = 0
    files: int = 0
    work: int = 0
    within_file: int = 0
    has_total: bool = False  # A pipe has no size.

    @classmethod
    def over(cls, sources: Iterable[Source]) -> "Progress":
        progress = cls()
        for source in sources:
            progress.total_files += 1
            progress.total_work += source.work
            progress.has_total |= source.size > 0
        return progress

    def add(self, source: Source, *, resumed: bool = False) -> None:
        self.files, self.within_file = self.files + 1, 0
        if resumed:
            self.total_work -= source.work
        else:
            self.work += source.work


@dataclass
class ReadingProgress(Observer):
    progress: Progress
    job: FileJob

    def observe(self, place: Place, handled: Handled) -> None:
        self.progress.within_file = self.job.bytes_read


# Is handed the counters once, when the totals are known, and may read them from another thread.
Watcher = Callable[[Progress], None]
