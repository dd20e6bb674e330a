"""The path of one document: detect, replace, add noise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from anonymizer.core.documents import Document, Segment
from anonymizer.core.keys import Key
from anonymizer.core.spans import Edit
from anonymizer.detect.detector import Detector, DocumentMemory
from anonymizer.policy import Policy
from anonymizer.replace.dates import old_birth_years
from anonymizer.replace.replacer import Numbering, Replacer

if TYPE_CHECKING:
    from anonymizer.noise.stage import Noise


@dataclass
class DocumentState:
    """What the blocks of one document share."""

    memory: DocumentMemory = field(default_factory=DocumentMemory)
    numbering: Numbering = field(default_factory=Numbering)
    noised_words: int = 0


class Pipeline:
    """Holds no state between documents, so a document's result never depends on its neighbours."""

    def __init__(
        self,
        policy: Policy,
        key: Key | None = None,
        presidio_recognizers: Sequence[Any] = (),
        operators: Mapping[str, Any] | None = None,
        *,
        link_key: Key | None = None,
    ) -> None:
        self.policy = policy
        self.key = key or Key.generate(throwaway=True)
        # Makes the codes that link messages and resources. Under a key that nobody keeps, none can be traced.
        self.link_key = link_key or (
            Key.generate(throwaway=True) if policy.forbid_derived_values else self.key
        )
        # A caller's own objects can be neither sent to a worker nor compared with an earlier run's.
        self.holds_code = bool(presidio_recognizers or operators)
        self._operators = operators
        patterns = policy.patterns + old_birth_years(policy)
        self.detector = Detector(replace(policy, patterns=patterns), presidio_recognizers)

    @cached_property
    def replacer(self) -> Replacer:
        return Replacer(self.policy, self.key, self._operators)

    @cached_property
    def _noise(self) -> "Noise | None":
        if self.policy.noise is None:
            return None
        from anonymizer.noise.stage import Noise

        return Noise(self.policy.noise)

    def prepare_to_rewrite(self) -> list[str]:
        """Load what rewriting needs, so that a bad setting fails before any output. Gives warnings."""
        _ = self.replacer, self._noise
        if self.key.throwaway and self.policy.needs_key:
            return [
                "no key was given, so a fresh one is used and no later run will match this one; see `keygen`"
            ]
        return []

    def handle(self, document: Document, state: DocumentState, *, rewrite: bool) -> None:
        self.detector.scan(document, state.memory)
        if not rewrite:
            return
        self.replacer.replace(document, state.numbering)
        if self._noise:
            document.noised_words = sum(
                _add_noise(s, self._noise) for s in document.segments if s.prose and s.scan
            )


def _add_noise(segment: Segment, noise: "Noise") -> int:
    """Rewrite each stretch between replacements as one edit, so that edits do not show which words changed."""
    starts = [0, *(edit.end for edit in segment.edits)]
    ends = [*(edit.start for edit in segment.edits), len(segment.text)]
    stretches, words = noise.rewrite(
        [segment.text[start:end] for start, end in zip(starts, ends, strict=True)]
    )
    edits, position = [], 0
    for start, end, stretch, following in zip(starts, ends, stretches, [*segment.edits, None], strict=True):
        if start < end or stretch:
            edits.append(Edit(start, end, stretch, position))
        position += len(stretch)
        if following:
            edits.append(replace(following, output_start=position))
            position += len(following.replacement)
    segment.edits = edits
    return words
