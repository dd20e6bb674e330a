"""Restores text that is still being written, such as a language model's answer."""

from collections.abc import Iterable, Iterator

from anonymizer.core.documents import Segment
from anonymizer.core.spans import apply_edits
from anonymizer.vault.json_depth import JsonDepth
from anonymizer.vault.restorer import Restorer

_CONTEXT = 12


class RestoredStream:
    """Iterate over it. Where chunks come by callback or `async for`, call `feed` and `finish` instead."""

    def __init__(self, restorer: Restorer, chunks: Iterable[str] = ()) -> None:
        self._restorer, self._chunks = restorer, chunks
        self._held = Segment("")
        self._json = JsonDepth()

    @property
    def restored(self) -> int:
        return self._restorer.restored

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self._restorer.notes)

    def __iter__(self) -> Iterator[str]:
        yield from filter(None, map(self.feed, self._chunks))
        if rest := self.finish():
            yield rest

    def feed(self, chunk: str) -> str:
        """All that can be passed on. What may be the start of a tag or a fake waits for the next chunk."""
        held = self._held
        held.text += chunk
        return self._pass_on(
            self._restorer.settled(held.before + held.text, len(held.before)) - len(held.before)
        )

    def finish(self) -> str:
        """What was held back."""
        return self._pass_on(len(self._held.text))

    def _pass_on(self, length: int) -> str:
        if length <= 0:
            return ""
        segment = self._held
        segment.text, segment.after = segment.text[:length], segment.text[length:]
        result = self._restorer.look_up(segment, self._json)
        text, last_line = result.text, result.text.rpartition("\n")
        self._held = Segment(
            result.segment.after,
            line=segment.line + text.count("\n"),
            column=len(last_line[2]) + (1 if last_line[1] else segment.column),
            before=(segment.before + text)[-_CONTEXT:],
        )
        return apply_edits(text, result.edits)
