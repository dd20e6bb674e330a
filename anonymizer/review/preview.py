"""What `run` will put in place of each finding, as far as that can be known before it runs."""

from anonymizer.core.documents import Handled, Segment
from anonymizer.core.spans import Finding
from anonymizer.engine.pipeline import Pipeline
from anonymizer.policy.actions import LINK, action_named
from anonymizer.replace.replacer import Numbering

# The page numbers tags itself, since each decision changes the numbers after it.
NUMBERED_TAG = None


class Preview:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._policy = pipeline, pipeline.policy
        self._numbering = Numbering()
        self._made: dict[tuple[Segment, int], str | None] = {}

    def of_action(self, action: str) -> str | None:
        if action not in ("tag", "keep"):
            return f"({action_named(action).wording})"
        return "(replaced by a keyed tag)" if self._policy.vault else NUMBERED_TAG

    def of_label(self, label: str) -> str | None:
        return self.of_action(self._policy.action_for(label))

    def study(self, handled: Handled) -> None:
        """A keyed replacement depends on the key and on the other decisions, so it is only described."""
        if self._policy.needs_key:
            return
        if not handled.document.continues:
            self._numbering = Numbering()
        self._made = {
            (result.segment, edit.start): NUMBERED_TAG if edit.action == "tag" else edit.replacement
            for result in self._pipeline.replacer.replace(handled, self._numbering)
            for edit in result.edits
        }

    def _code_in(self, segment: Segment) -> str | None:
        if segment.link:
            return f"({LINK.wording})"
        if segment.key_of and (self._policy.crosswalk or self._policy.subjects):
            return "(replaced, by a study id if it has one)"
        return None

    def of_finding(self, segment: Segment, finding: Finding) -> str | None:
        if code := self._code_in(segment):
            return code
        action = segment.action or self._policy.action_for(finding.label)
        if action != "tag" and (taken := segment.action_taken(action)) != action:
            return self.of_action(taken)
        return self._made.get((segment, finding.start), self.of_action(action))

    def of_text(self, segment: Segment) -> dict[str, str | None]:
        """What a field's own action or type makes of any mark in it."""
        if code := self._code_in(segment):
            return {"becomes": code}
        own = {"becomes": segment.action, "inPlaceOfTag": segment.in_place_of_tag}
        return {name: self.of_action(action) for name, action in own.items() if action}
