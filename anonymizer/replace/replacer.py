"""Applies the policy's action to each finding. The result depends on key, policy and document alone."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, Protocol, cast

from anonymizer.core.documents import Handled, Notice, Segment
from anonymizer.core.errors import AnonymizerError, InputError
from anonymizer.core.keys import Key
from anonymizer.core.spans import Edit, Finding
from anonymizer.policy import Policy
from anonymizer.policy.actions import LINK, STUDY_ID, action_named
from anonymizer.replace import generalize
from anonymizer.replace.dates import Calendar, shift_in_days, this_year
from anonymizer.replace.encryption import Encryption
from anonymizer.replace.fakes import Provider
from anonymizer.replace.keyed import Keyed, utf8
from anonymizer.replace.links import link_code
from anonymizer.replace.locales import AUTO, USUAL, Locales
from anonymizer.replace.operators import load_operator
from anonymizer.replace.people import Cast
from anonymizer.replace.pools import Pools, known_locale
from anonymizer.replace.surrogates import Surrogates
from anonymizer.replace.tags import CountedTags, KeyedTags, keyed_hash
from anonymizer.replace.words import whole_number
from anonymizer.replace.written_date import read_date

ONE_SHIFT = Notice(
    "dates without a subject all move by the same number of days, so one known date reveals them all; "
    "add --by-subject, or name the subject with --subject-field or subject_pattern"
)
NOBODYS = Notice("dates that belong to nobody", counted=True)
ONE_SHIFT_LEFT = Notice(
    "dates that belong to nobody all move by the same number of days; "
    'give their files a subject, or set dates_without_subject = "tag" in the policy'
)
NO_SUBJECT = Notice(
    'scope = "subject" met documents without a subject, and gave each its own fakes; check --subject-field'
)
CLASH = Notice("names tagged because their fake clashed with another person in the document", counted=True)
UNREAD_DATE = Notice("dates tagged because they could not be read", counted=True)
OLD_DATE = Notice("dates tagged because they could show an age over 89", counted=True)
GUESSED_ORDER = Notice(
    "dates in fields whose day-month order came from the locale (date_order in the policy sets it)",
    counted=True,
)


class People(Protocol):
    """What is known of a release's people."""

    def shift(self, subject: str) -> int | str: ...
    def study_id(self, segment: Segment, label: str, given: str, subject: str | None) -> str | None: ...


class Numbering(CountedTags):
    """What replacement carries from one block of a document to the next."""

    def __init__(self) -> None:
        super().__init__()
        self.context: _Context | None = None


class _Context:
    """The keys of one document's scope, and what has been learnt of its people and dates."""

    def __init__(self, replacer: "Replacer", handled: Handled) -> None:
        self._replacer, policy = replacer, replacer.policy
        subject = whole_number((handled.document.subject or "").strip().casefold())
        self.subject, self._subject = subject, f"subject {subject}" if subject else ""
        self.of_names = handled.document.of_names
        if policy.scope == "key":
            self._scope = ""
        elif policy.scope == "subject" and subject:
            self._scope = self._subject
        else:
            content = "\0".join([subject, *(result.text for result in handled)])
            self._scope = f"document {hashlib.sha256(utf8(content)).hexdigest()}"
        self.lacks_subject = policy.scope == "subject" and not subject
        self.shares_shift = not self._subject and not self._scope
        self.calendar = Calendar(policy, replacer.locale, replacer.year, replacer.read_date)
        self.cast = Cast()
        self._surrogates: dict[str, Surrogates] = {}
        self.locales = Locales() if policy.locale == AUTO else None
        self.shifts_unowned = policy.dates_without_subject == "shift"
        self.counts_unowned = replacer.people is not None or not self.shifts_unowned
        self.names_subjects = bool(policy.subject_fields or policy.subject_pattern)

    @cached_property
    def keyed(self) -> Keyed:
        return self._replacer.keyed.within(self._scope)

    @cached_property
    def shift(self) -> int:
        if self.subject and self._replacer.people:
            given = self._replacer.people.shift(self.subject)
            return given if isinstance(given, int) else self._replacer.shift(f"subject {given}")
        return self._replacer.shift(self._subject or self._scope)

    def surrogates(self, locale: str) -> Surrogates:
        if locale not in self._surrogates:
            self._surrogates[locale] = self._replacer.surrogates(self._scope, locale)
        return self._surrogates[locale]

    @cached_property
    def tags(self) -> KeyedTags:
        return KeyedTags(self.keyed)


@dataclass(slots=True, repr=False)
class Mention:
    """The functions of the table of actions. None asks for a tag, which is what every action falls back on."""

    replacer: "Replacer"
    context: _Context  # Only made for actions that are keyed or keep dates readable.
    segment: Segment
    finding: Finding
    label: str
    value: str
    action: str
    locale: str

    def tag(self) -> None:
        return None

    def surrogate(self) -> str | None:
        if self.label == "DATE_TIME":
            if not self.context.subject and (wanted := self.replacer.policy.dates_without_subject) != "shift":
                if wanted == "error" and not self.context.of_names:
                    raise InputError(
                        "has a date that belongs to nobody; give it a subject, or tag such dates"
                    )
                return None
            return self.context.calendar.shifted(self.segment, self.finding, self.context.shift)
        return self.context.surrogates(self.locale).fake(self.label, self.value, self.context.cast)

    def mask(self) -> str:
        return generalize.mask(self.value)

    def redact(self) -> str:
        return ""

    def hash(self) -> str:
        return keyed_hash(self.context.keyed, self.label, self.value)

    def encrypt(self) -> str:
        return self.replacer.encryption.encrypt(self.label, self.value, self.context.keyed.digest("salt"))

    def last_four(self) -> str:
        return generalize.last_four(self.value)

    def cut_date(self) -> str | None:
        is_date = self.label in ("DATE_TIME", "YEAR")
        return self.context.calendar.generalized(self.segment, self.finding, self.action) if is_date else None

    def age_band(self) -> str | None:
        return generalize.age_band(self.label, self.value) if self.label.startswith("AGE") else None

    def zip3(self) -> str | None:
        return generalize.zip3(self.value) if self.label == "ADDRESS" else None

    def fake(self) -> str | None:
        return self.replacer.provider(self.action, self.locale).fake(
            self.context.keyed, self.label, self.value
        )

    def operate(self) -> str:
        return self.replacer.operators[self.action](self.label, self.value)


class Replacer:
    def __init__(
        self,
        policy: Policy,
        key: Key,
        operators: Mapping[str, Any] | None = None,
        *,
        link_key: Key | None = None,
        people: People | None = None,
    ) -> None:
        self._link_key, self.people = link_key or key, people
        self.policy, self._key, self._actions = policy, key, policy.actions
        self.locale = USUAL if policy.locale == AUTO else known_locale(policy.locale)
        self.year = this_year(policy)
        taken = [action_named(name) for name in self._actions]
        lasting = ["a vault"] if policy.vault else [a.name for a in taken if a.reversible == "key"]
        if key.throwaway and lasting:
            raise AnonymizerError(
                f"{lasting[0]} needs a key that you keep, or nothing could be restored; "
                "make one with `anonymizer keygen FILE` and pass --key-file"
            )
        if policy.needs_key:
            _ = self.keyed  # A check-only key fails here, before any output.
        self._needs_context = policy.needs_key or any(action.looks == "date" for action in taken)
        self.read_date = lru_cache(maxsize=5_000)(read_date)
        self.surrogates = lru_cache(maxsize=8)(self._surrogates_within)
        self.shift = lru_cache(maxsize=1_000)(self._shift_within)
        self._pools = cache(Pools)
        self._providers = {
            (name, self.locale): Provider(name.removeprefix("fake:"), self.locale)
            for name in sorted(self._actions)
            if name.startswith("fake:")
        }
        self.operators = {
            name: load_operator(name, rule, operators or {})
            for name, rule in policy.operators.items()
            if name in self._actions
        }

    @cached_property
    def keyed(self) -> Keyed:
        return Keyed(self._key.derive(f"surrogates/{self.policy.scheme}"))

    def provider(self, action: str, locale: str) -> Provider:
        if (action, locale) not in self._providers:
            try:
                provider = Provider(action.removeprefix("fake:"), locale)
            except AnonymizerError:  # Some providers, such as "state", exist in few locales.
                provider = self._providers[action, self.locale]
            self._providers[action, locale] = provider
        return self._providers[action, locale]

    @cached_property
    def encryption(self) -> Encryption:
        return Encryption(self._key)

    def _code(self, mention: Mention, subject: str | None) -> tuple[str, str] | None:
        """The action and the code for an id that must still join, where the policy's action would not do that."""
        segment, people = mention.segment, self.people
        study_id = None
        if people and mention.action == self.policy.mode:
            study_id = people.study_id(segment, mention.label, mention.value, subject)
        if segment.link is None:
            return (STUDY_ID.name, study_id) if study_id else None
        if study_id and segment.link == "uuid":
            return STUDY_ID.name, study_id
        # Released runs gave a keyed code, so only a run by subject has the fake that the id gets elsewhere.
        if people and mention.action == "surrogate" and segment.link == "uuid" and mention.surrogate():
            return None
        return LINK.name, link_code(self._link_secret, mention.value, segment.link)

    @cached_property
    def _link_secret(self) -> bytes:
        return self._link_key.derive("links")

    def _shift_within(self, scope: str) -> int:
        return shift_in_days(self.keyed.within(scope), self.policy.whole_weeks)

    def _surrogates_within(self, scope: str, locale: str) -> Surrogates:
        return Surrogates(self.keyed.within(scope), self._pools(locale), locale)

    def replace(self, handled: Handled, numbering: Numbering) -> Handled:
        """Add an edit for each finding."""
        context = self._studied(handled, numbering) if self._needs_context else None
        results, notices = dict(handled.results), list(handled.notices)
        if context and context.lacks_subject and any(result.findings for result in handled):
            notices.append(NO_SUBJECT)
        for given, result in handled.results.items():
            if not result.findings:
                continue
            segment, growth, edits = result.segment, 0, []
            for finding in result.findings:
                action = segment.action or self.policy.action_for(finding.label)
                if action == "surrogate" and finding.score < (self.policy.surrogate_threshold or 0):
                    action = "tag"
                value = segment.text[finding.start : finding.end]
                locale = self.locale
                if context and context.locales:
                    locale = context.calendar.locale = context.locales.of(result, finding)
                mention = Mention(
                    self, cast("_Context", context), segment, finding, finding.label, value, action, locale
                )
                if (self.people or segment.link) and (code := self._code(mention, handled.document.subject)):
                    action, new = code
                else:
                    new = getattr(mention, action_named(action).function)()
                if context:
                    notices += _notices(context, action, finding.label, tagged=new is None)
                if new is None:
                    keyed = context and self.policy.vault and context.tags.tag(finding, value)
                    action, new = "tag", keyed or numbering.tag(finding)
                    if finding.label == "DATE_TIME" and not segment.label:
                        # Of wrapped values, only a date that was to be shifted comes here whole.
                        new += "".join(re.findall(r"\r?\n", value))
                edits.append(Edit(finding.start, finding.end, new, finding.start + growth, finding, action))
                growth += len(new) - len(value)
            results[given] = result._replace(edits=tuple(edits))
        return Handled(handled.document, results, tuple(notices))

    def _studied(self, handled: Handled, numbering: Numbering) -> _Context:
        if numbering.context is None or not handled.document.continues:
            numbering.context = _Context(self, handled)
        context = numbering.context
        if context.locales:
            context.locales.study(handled)
        found = [(f, s.text[f.start : f.end]) for s in handled for f in s.findings]
        context.calendar.study([(finding.label, value) for finding, value in found])
        people = [(finding.entity, value) for finding, value in found if finding.label == "PERSON"]
        if people and "surrogate" in self._actions:
            context.cast.meet({value for _, value in people})
        if people and self.policy.vault:
            context.tags.study(people)
        return context


def _notices(context: _Context, action: str, label: str, *, tagged: bool) -> list[Notice]:
    notices = [GUESSED_ORDER] if context.calendar.guesses and action != "year" else []
    untold = OLD_DATE if context.calendar.hid_old_age else UNREAD_DATE
    context.calendar.guesses, context.calendar.hid_old_age = 0, False
    if action == "surrogate" and label == "DATE_TIME" and not context.subject and context.counts_unowned:
        notices.append(NOBODYS)
        if not context.shifts_unowned:
            return notices
    if action == "surrogate" and tagged and label in ("PERSON", "DATE_TIME"):
        notices.append(CLASH if label == "PERSON" else untold)
    elif action == "surrogate" and label == "DATE_TIME" and context.shares_shift:
        notices.append(ONE_SHIFT_LEFT if context.counts_unowned or context.names_subjects else ONE_SHIFT)
    return notices
