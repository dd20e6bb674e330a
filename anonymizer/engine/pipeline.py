"""The path of one document: detect, replace, add noise."""

import copy
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from anonymizer.core.documents import Document, Handled, HandledSegment, Segment
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.keys import Key
from anonymizer.core.spans import Edit
from anonymizer.detect.detector import Detector, DocumentMemory
from anonymizer.engine.decisions import Decisions, text_ids
from anonymizer.generalize.learnt import Learnt
from anonymizer.policy import Policy
from anonymizer.replace.dates import old_birth_years
from anonymizer.replace.replacer import Numbering, Replacer
from anonymizer.subjects.requester import Company, Requester
from anonymizer.subjects.user_map import known_values

if TYPE_CHECKING:
    from anonymizer.noise.stage import Noise
    from anonymizer.subjects.people import People


@dataclass
class DocumentState:
    """What the blocks of one document share."""

    memory: DocumentMemory = field(default_factory=DocumentMemory)
    numbering: Numbering = field(default_factory=Numbering)
    noised_words: int = 0
    company: Company = field(default_factory=Company)
    text_ids: dict[Segment, str] = field(default_factory=dict)  # Of the block in hand, under --decisions.


# Takes a document, and gives a frozen result: `Pipeline.detect`, `Pipeline.rewrite`, `Restorer.restore` or `read_only`.
Handler = Callable[[Document, DocumentState], Handled]


def read_only(document: Document, state: DocumentState) -> Handled:
    return Handled.unchanged(document)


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
        owned = list(known_values(policy.subjects)) if policy.subjects else []
        patterns = policy.patterns + old_birth_years(policy)
        self.detector = Detector(replace(policy, patterns=patterns), presidio_recognizers, owned)
        self.people: People | None = None
        self.learnt = Learnt()
        self._requester = Requester(policy) if policy.keep_person else None
        self.decisions = Decisions(policy.decisions) if policy.decisions else None

    def knowing(self, people: "People") -> "Pipeline":
        """A copy for one release, which knows who is who in it."""
        pipeline = copy.copy(self)
        vars(pipeline).pop("replacer", None)
        pipeline.people, pipeline.detector = people, self.detector.matching(people.subject)
        return pipeline

    def link_by(self, key: Key) -> None:
        """Go on with the throwaway key of an interrupted run."""
        self.link_key = key
        vars(self).pop("replacer", None)

    def subject(self, given: str | None) -> str | None:
        """The id that stands for the person who has this one."""
        return self.people.subject(given) if self.people and given else given

    @cached_property
    def replacer(self) -> Replacer:
        return Replacer(self.policy, self.key, self._operators, link_key=self.link_key, people=self.people)

    @cached_property
    def _noise(self) -> "Noise | None":
        if self.policy.noise is None:
            return None
        from anonymizer.noise.stage import Noise

        return Noise(self.policy.noise)

    def prepare_to_rewrite(self) -> list[str]:
        """Load what rewriting needs, so that a bad setting fails before any output. Gives warnings."""
        _ = self.replacer, self._noise
        if self.policy.rare and self.policy.word_list and self.policy.word_list.exists():
            from anonymizer.generalize.rare import CommonWords

            self.learnt = self.learnt._replace(
                words=CommonWords.read(self.policy.word_list, self.policy.rare)
            )
        if self.key.throwaway and self.policy.needs_key:
            return [
                "no key was given, so a fresh one is used and no later run will match this one; see `keygen`"
            ]
        return []

    def detect(self, document: Document, state: DocumentState) -> Handled:
        return self._by_person(self._detect, document, state)

    def rewrite(self, document: Document, state: DocumentState) -> Handled:
        return self._by_person(self._rewrite, document, state)

    def _by_person(self, handler: Handler, document: Document, state: DocumentState) -> Handled:
        """In a bundle of several people's records, each one's share is a document. Tag numbers run on."""
        if self.decisions:
            state.text_ids = text_ids(document)
        shares: dict[str | None, list[Segment]] = defaultdict(list)
        for segment in document.segments if self.people else ():
            shares[(segment.whose and segment.whose.subject) or document.subject].append(segment)
        if shares.keys() <= {document.subject}:
            return handler(document, state)
        parts = [handler(Document(segments, subject), state) for subject, segments in shares.items()]
        results = {segment: result for part in parts for segment, result in part.results.items()}
        notices = tuple(notice for part in parts for notice in part.notices)
        in_order = {segment: results[segment] for segment in document.segments}
        return Handled(document, in_order, notices, sum(part.noised_words for part in parts))

    def _detect(self, document: Document, state: DocumentState) -> Handled:
        handled = self.detector.scan(document, state.memory)
        if allowed := self.detector.newly_allowed():
            handled = replace(handled, notices=handled.notices + allowed)
        if self._requester:
            handled = self._requester.spare(handled, state.company)
        return self.decisions.apply(handled, state.text_ids) if self.decisions else handled

    def generalized(self, handled: Handled) -> Handled:
        """The step after replacement: neutral words of gender, and no rare words."""
        if self.policy.neutral_gender:
            from anonymizer.generalize.gender import neutralize

            handled = neutralize(handled)
        if not self.policy.rare or handled.document.of_names:
            return handled
        if self.learnt.words is None:
            self.prepare_to_rewrite()
        if self.learnt.words is None:
            raise AnonymizerError(
                "rare cannot count words in one text or record; give a word_list that a run saved"
            )
        return self.learnt.words.rewrite(handled)

    def _rewrite(self, document: Document, state: DocumentState) -> Handled:
        handled = self.replacer.replace(self._detect(document, state), state.numbering)
        if self._noise is None:
            return self.generalized(handled)
        prose = (result for result in handled if result.segment.prose and result.segment.scan)
        self._noise.check_languages(
            {stretch.language for result in prose if not result.segment.label for stretch in result.languages}
        )
        results, total = dict(handled.results), 0
        for segment in document.segments:
            if segment.prose and segment.scan:
                results[segment], words = _with_noise(results[segment], self._noise)
                total += words
        return replace(handled, results=results, noised_words=total)


def _with_noise(segment: HandledSegment, noise: "Noise") -> tuple[HandledSegment, int]:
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
    return segment._replace(edits=tuple(edits)), words
