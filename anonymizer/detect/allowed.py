"""Values that the user never wants hidden, given in full or with wildcards."""

import fnmatch
import re
from collections.abc import Collection, Iterator

from anonymizer.core.encoding import read_settings_file
from anonymizer.core.labels import NAME_LABELS
from anonymizer.core.spans import Finding
from anonymizer.detect.normalize import View
from anonymizer.detect.phrases import Phrases, phrase_key
from anonymizer.detect.resolve import coverage, uncovered
from anonymizer.detect.text import Text
from anonymizer.policy import Policy

# A run of stars is a mask, as in ****1234.
_STAR = re.compile(r"(?<!\*)\*(?!\*)")
_SCHEME = re.compile(r"\A(?:[a-z][a-z\d+]*://)?(?:www\.)?")
_WORD_START = re.compile(r"""[^\s<>"'`()\[\]{},;=]*""")
_LONGEST_WORD, _PLACES_SHOWN = 200, 10


def _host_and_path(value: str) -> tuple[str, str]:
    host, _, path = _SCHEME.sub("", value.strip().casefold()).partition("/")
    return host, path


def _compiled(glob: str) -> re.Pattern[str]:
    parts = (re.sub(r"[*?\[]", r"[\g<0>]", part) for part in _STAR.split(glob))
    return re.compile(fnmatch.translate("*".join(parts)))


class _Wildcard:
    """A star in a host stops at the slash, or `*.example.org` would allow `other.net/a.example.org`."""

    def __init__(self, entry: str) -> None:
        host, path = _host_and_path(entry)
        self._host, self._path = _compiled(host), _compiled(path or "*" * host.endswith("*"))

    def matches(self, host: str, path: str) -> bool:
        return bool(self._host.match(host) and self._path.match(path))


def _entries(policy: Policy) -> Iterator[tuple[str, str]]:
    """Each with its place, since an entry may be a name, and is never printed."""
    for number, value in enumerate(policy.allow_values, 1):
        yield f"allow_values[{number}]", View(value).text
    for index, path in enumerate(policy.allow, 1):
        which = f" of list {index}" if len(policy.allow) > 1 else ""
        for number, line in enumerate(View(read_settings_file(path, "--allow")).text.splitlines(), 1):
            yield f"line {number}{which}", line


def _word_around(text: Text, finding: Finding) -> str:
    before = next(_WORD_START.finditer(text.preceding(finding.start, _LONGEST_WORD)[::-1]))[0][::-1]
    after = next(_WORD_START.finditer(text.following(finding.end, _LONGEST_WORD)))[0]
    return before + text.text[finding.start : finding.end] + after.rstrip(".:!?")


class AllowedValues:
    def __init__(self, policy: Policy) -> None:
        self._wildcards: dict[str, _Wildcard] = {}
        first: dict[str, tuple[str, str]] = {}  # Of the entries that say the same.
        for place, entry in _entries(policy):
            if entry.strip():
                first.setdefault(entry if _STAR.search(entry) else phrase_key(entry), (place, entry))
        for place, entry in first.values():
            if _STAR.search(entry) and phrase_key(entry):
                self._wildcards[place] = _Wildcard(entry)
        self._places = [place for place, _ in first.values()]
        self._phrases = Phrases(("", entry, place) for place, entry in first.values())
        self._used: set[str] = set()
        self._untold: list[str] = []

    def remove_from(self, text: Text, findings: list[Finding]) -> Iterator[Finding]:
        """A place or an organization loses its allowed part. Anything else is allowed whole or not at all.

        Allowing "Mercy" must not expose half of "Mercy Okoro". A known value is hidden even if it is allowed.
        """
        matches = list(self._phrases.find(text))
        allowed, spared = coverage(len(text.text), (match[:2] for match in matches)), []
        for finding in findings:
            if finding.rule != "known" and self._fits_a_wildcard(text, finding):
                continue
            rest = [
                span
                for span in uncovered(allowed, finding.start, finding.end)
                if any(map(str.isalnum, text.text[span[0] : span[1]]))
            ]
            if finding.rule == "known" or (rest and finding.label not in ("LOCATION", "ORGANIZATION")):
                yield finding
                continue
            spared.append((finding.start, finding.end))
            for start, end in rest:
                value = text.text[start:end]
                yield finding.at(end - len(value.lstrip(" ,")), start + len(value.rstrip(" ,")))
        found = coverage(len(text.text), spared)
        for start, end, place in matches:
            if found.find(1, start, end) >= 0:
                self._use(place)

    def _fits_a_wildcard(self, text: Text, finding: Finding) -> bool:
        """A name inside an allowed address stays with it. A token or an email in an allowed link does not."""
        if not self._wildcards:
            return False
        values = [text.text[finding.start : finding.end]]
        if finding.label in NAME_LABELS or finding.label == "USERNAME":
            values.append(_word_around(text, finding))
        parts = list(map(_host_and_path, values))
        fitting = [place for place, glob in self._wildcards.items() if any(glob.matches(*p) for p in parts)]
        for place in fitting:
            self._use(place)
        return bool(fitting)

    def _use(self, place: str) -> None:
        if place not in self._used:
            self._used.add(place)
            self._untold.append(place)

    def newly_used(self) -> list[str]:
        """The places of the entries that have first matched since the last call, which a worker must pass on."""
        untold, self._untold = self._untold, []
        return untold

    def unused(self, used_by_workers: Collection[str]) -> list[str]:
        """A warning, if any entry has spared nothing."""
        places = [place for place in self._places if place not in self._used and place not in used_by_workers]
        if not places:
            return []
        shown = ", ".join(places[:_PLACES_SHOWN]) + " and more" * (len(places) > _PLACES_SHOWN)
        return [f"{len(places):,} of the allowed values matched nothing that was found: {shown}"]
