"""Hands a long document to the pipeline in blocks, so that only its edits stay in memory."""

from collections.abc import Callable, Iterable, Sequence

from anonymizer.core.documents import Document, Handled, Segment
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.runs import Draft
from anonymizer.formats.common.text import BLOCK

_MOST_SEGMENTS = 5_000


class Blocks:
    """`segments` is the list that the `drafts` add to. The `extra` ones go at the end of the first block.

    `prepare` sees each block's segments before they are handled.
    """

    def __init__(
        self,
        job: Job,
        segments: list[Segment],
        drafts: Callable[[], Iterable[Draft]],
        extra: Sequence[Segment] = (),
        prepare: Callable[[list[Segment]], None] | None = None,
    ) -> None:
        self._job, self._segments, self._drafts, self._extra = job, segments, drafts, extra
        self._counted = self._length = 0
        self._continues, self._prepare = False, prepare

    def may_end(self) -> None:
        """A reader calls this where it has added all the runs that it holds."""
        self._length += sum(len(segment.text) for segment in self._segments[self._counted :])
        self._counted = len(self._segments)
        if self._counted >= _MOST_SEGMENTS or self._length >= BLOCK:
            handled = self.end()
            for draft in self._drafts():
                draft.settle(handled)

    def end(self) -> Handled:
        document = Document([*self._segments, *self._extra], continues=self._continues)
        if self._prepare:
            self._prepare(document.segments)
        self._segments.clear()
        self._extra, self._counted, self._length, self._continues = (), 0, 0, True
        return self._job.handle(document)
