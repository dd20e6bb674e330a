"""`--keep-person`: hides everyone but the one who asked for their data. A mention that could be another's goes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from anonymizer.core.documents import Handled, HandledSegment, Notice
from anonymizer.core.encoding import read_settings_file
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.spans import Finding
from anonymizer.policy import Policy
from anonymizer.replace.people import name_words
from anonymizer.replace.pools import Pools
from anonymizer.replace.words import plain

KEPT = Notice("mentions of the kept person, left in", counted=True)
DOUBTFUL = Notice("mentions hidden because they could be the kept person or somebody else", counted=True)
_TITLE = re.compile(
    r"(?i)\b(?:(?P<female>mrs|ms|miss|madam|frau|mme|mlle|sra|srta|sig\.ra|mevrouw|mevr)"
    r"|(?P<male>mr|sir|herrn?|monsieur|sr|sig|meneer|dhr))\.?\s+\Z"
)
_PHONE_END, _MOST_RIVALS = 9, 2_000

Name = tuple[str, ...]


def _fits(mention: Name, name: Name) -> bool:
    rest = [word for word in name if word not in mention]
    return all(word in name or (len(word) == 1 and any(r[0] == word for r in rest)) for word in mention)


def _is_full(mention: Name) -> bool:
    return sum(len(word) > 1 for word in mention) > 1


@dataclass(repr=False)
class Company:
    """Who has been named in full so far in a document."""

    has_requester: bool = False
    is_sender: bool = False
    others: set[Name] = field(default_factory=set)


class Requester:
    def __init__(self, policy: Policy) -> None:
        assert policy.keep_person
        lines = [
            line.strip() for line in read_settings_file(policy.keep_person, "--keep-person").splitlines()
        ]
        self._contacts = [plain(line) for line in lines if re.search(r"[\d@]", line)]
        self._names = [
            tuple(name_words(line)) for line in lines if plain(line) and not re.search(r"[\d@]", line)
        ]
        if not any(map(_is_full, self._names)):
            raise AnonymizerError(
                "--keep-person needs the person's full name on a line, and a contact on each other"
            )
        self._pools = Pools("en_US")
        self._words = tuple(dict.fromkeys(word for name in self._names for word in name))

    def spare(self, handled: Handled, company: Company) -> Handled:
        """Take the findings that mean the requester out of the result."""
        mentions = [
            self._name(result, f) for result in handled for f in result.findings if f.label == "PERSON"
        ]
        named = {name for name in mentions if _is_full(name)}
        is_named = any(map(self._is_theirs, named))
        later = {name for name in named if not self._is_theirs(name)}
        results, notices = dict(handled.results), list(handled.notices)
        for segment, result in handled.results.items():
            verdicts = list(self._verdicts(result, company, later, is_named))
            notices += filter(None, verdicts)
            hidden = (f for f, verdict in zip(result.findings, verdicts, strict=True) if verdict is not KEPT)
            results[segment] = result._replace(findings=tuple(hidden))
        return replace(handled, results=results, notices=tuple(notices))

    def _name(self, result: HandledSegment, finding: Finding) -> Name:
        return tuple(name_words(result.text[finding.start : finding.end]))

    def _is_theirs(self, mention: Name) -> bool:
        return bool(mention) and any(_fits(mention, name) for name in self._names)

    def _verdicts(
        self, result: HandledSegment, company: Company, later: set[Name], is_named: bool
    ) -> Iterator[Notice | None]:
        address, is_from = "", (result.segment.field or "").lower() == "from"
        for finding in result.findings:
            value = result.text[finding.start : finding.end]
            if finding.label != "PERSON":
                # A town or a postcode is theirs only as the next part of their address.
                is_part = finding.label in ("ADDRESS", "LOCATION") and plain(value) in address
                address = address if is_part else self._contact(finding.label, value)
                verdict = KEPT if address else None
            elif _is_full(name := self._name(result, finding)):
                verdict, address = (KEPT if self._is_theirs(name) else None), ""
                if not verdict and len(company.others) < _MOST_RIVALS:
                    company.others.add(name)
            else:
                yield self._short(result, finding, name, company, later, is_named)
                continue
            company.has_requester |= verdict is KEPT
            company.is_sender |= verdict is KEPT and is_from
            yield verdict

    def _contact(self, label: str, value: str) -> str:
        """The listed line that a value is, or begins."""
        found = plain(value)
        for contact in self._contacts:
            is_phone = (
                found.isdigit() and len(found) >= _PHONE_END and found[-_PHONE_END:] == contact[-_PHONE_END:]
            )
            is_street = (
                label == "ADDRESS" and not found.isdigit() and len(found) > 6 and contact.startswith(found)
            )
            if found == contact or (is_phone and label == "PHONE_NUMBER") or is_street:
                return contact
        return ""

    def _short(
        self,
        result: HandledSegment,
        finding: Finding,
        name: Name,
        company: Company,
        later: set[Name],
        is_named: bool,
    ) -> Notice | None:
        """People are named in full before they are named in part, so only those named so far are rivals."""
        text, start, end = result.text, finding.start, finding.end
        title = _TITLE.search(text, max(0, start - 12), start)
        if not self._is_theirs(name) or self._contradicts(title, self._words):
            return None
        pool = company.others if company.has_requester else company.others | later
        rivals = [other for other in pool if _fits(name, other) and not self._contradicts(title, other)]
        line = text[text.rfind("\n", 0, start) + 1 : (text + "\n").find("\n", end)]
        is_signature = (
            company.is_sender and line.strip(" \t\r-") == text[start:end] and not text[end:].strip()
        )
        return KEPT if is_signature or (not rivals and (company.has_requester or is_named)) else DOUBTFUL

    def _contradicts(self, title: re.Match[str] | None, name: Name) -> bool:
        """Whether a title rules a name out, as "Ms." does Tom."""
        sexes = {kind.partition("_")[0] for kind in map(self._pools.kind, name[:1]) if kind} & {
            "female",
            "male",
        }
        return bool(title and sexes and title.lastgroup not in sexes)
