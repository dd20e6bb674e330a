"""The policy's `[fields]` in XML, where a rule names an element or attribute at any depth."""

from collections.abc import Iterable

from anonymizer.core.documents import Segment
from anonymizer.formats.common.fields import NO_RULE, UNUSED_RULE, FieldRules
from anonymizer.formats.common.job import Job
from anonymizer.policy.holds import HOLDS, KEYS, TEXT
from anonymizer.policy.settings import FieldRule

_MOST_HELD = 10_000


class RuledFields:
    """A dropped field is emptied, since a schema may require its element. `check` must see what is there."""

    def __init__(self, job: Job, *, rewriting: bool) -> None:
        self._job, self._rewriting = job, rewriting
        self._rules = FieldRules(job.policy.fields)
        self._found: dict[str, FieldRule] = {}

    def _rule_for(self, field: str) -> FieldRule:
        if field not in self._found:
            if len(self._found) >= _MOST_HELD:
                self._found.clear()
            self._found[field] = rule = self._rules.rule_for(field, self._job.name, at_any_depth=True)
            if rule != NO_RULE:
                said = f"action {rule.action}" if rule.action else f"read as {rule.label or rule.holds}"
                treatment = {"keep": "kept by the policy, unscanned", "drop": "dropped"}.get(
                    rule.action or "", said
                )
                self._job.describe_field(field, treatment, scanned=rule.action != "keep", reason="the policy")
        return self._found[field]

    def apply(self, segments: Iterable[Segment]) -> None:
        for segment in segments if self._rules else ():
            rule = self._rule_for(segment.field or "")
            if rule.holds in HOLDS:
                segment.label, segment.coded = (
                    "ID" if rule.holds == KEYS else None,
                    rule.holds not in (TEXT, KEYS),
                )
            elif rule.holds:
                segment.label = rule.holds
            segment.label = rule.label or segment.label
            if rule.action == "keep":
                segment.scan = False
            elif rule.action == "drop":
                if self._rewriting:
                    segment.label, segment.action = segment.label or "ID", "redact"
            elif rule.action:
                segment.action = rule.action
                # An action on a number can only mean the whole value.
                if not any(map(str.isalpha, segment.text)):
                    segment.label = segment.label or "ID"

    def warn_of_unused_rules(self) -> None:
        for name in sorted(self._rules.unused):
            self._job.warn(UNUSED_RULE.format(self._job.shown_field(name)))
