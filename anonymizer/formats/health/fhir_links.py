"""The ids, identifiers, addresses and references of FHIR. Each is replaced so that what led to it still does."""

import re
from collections.abc import Callable
from typing import Literal
from urllib.parse import unquote

from anonymizer.core.documents import Handled, Segment
from anonymizer.core.whose import PERSON
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.questions import is_public_oid
from anonymizer.formats.health import pseudonyms, terms
from anonymizer.formats.health.fhir_elements import is_resource_type
from anonymizer.policy.actions import LINK

Text = Callable[[Handled], str]
_SERVER = "https://example.org/fhir/"
_EXAMPLE = re.compile(r"https?://(?:[\w-]+\.)*example\.(?:org|com|net)(?:/[\w./|#-]*)?")
_SEARCH = r"identifier=(?:(?P<system>[^|&]*?)(?:\||%7[Cc]))?(?P<value>[^&]+)"
REFERENCE = re.compile(
    r"(?P<lead>#|urn:uuid:)(?P<local>.*)|(?P<server>https?://[^?]*?/)?(?P<type>[A-Z][A-Za-z]{2,40})"
    rf"(?:/(?P<id>[^/?]+)(?P<version>/_history/\d{{1,6}})?|\?{_SEARCH})?"
)
_LONGEST = 2000


def _nothing(handled: Handled) -> str:
    return ""


class Links:
    """Reads one value. `add` puts a text into the record under a label, or unscanned if the text is a blank."""

    def __init__(self, add: Callable[[str, str], Segment], job: Job) -> None:
        self._add, self._job = add, job

    def _coded(self, value: str, kind: Literal["uuid", "oid"] = "uuid", label: str = "ID") -> Segment:
        """One of our own codes is handed over too, unscanned, so that `restore` can turn it back."""
        segment = self._add(value, label)
        segment.label, segment.prose, segment.coded, segment.link = label, False, False, kind
        segment.scan = not pseudonyms.is_ours(value)
        return segment

    def _output(self, segment: Segment) -> Text:
        def output(handled: Handled) -> str:
            result = handled[segment]
            if (
                self._job.policy.forbid_derived_values
                and result.edits
                and result.edits[0].action == LINK.name
            ):
                self._job.warn(
                    "FHIR ids became digests under a key that nobody keeps, so that references resolve"
                    + "; Safe Harbor bars derived codes, so add --crosswalk"
                    * (not self._job.policy.crosswalk)
                )
            return result.output

        return output

    def _unless_kept(self, value: str, label: str, new: Callable[[], str]) -> Text:
        segment = self._add(value, label)
        segment.label, segment.scan, segment.prose, segment.coded = label, True, False, False
        return lambda handled: new() if handled[segment].edits else value

    def _new(self, value: str) -> str:
        return pseudonyms.new_uuid(value, self._job)

    def key(self, value: str, *, is_persons: bool = False) -> Text:
        segment = self._coded(value)
        segment.key_of = PERSON if is_persons else None
        return self._output(segment)

    def _uuid(self, value: str) -> Text:
        """After "urn:uuid:", a study id must have the shape of one too."""
        key = self.key(value)
        return lambda handled: new if (new := key(handled)) == value else pseudonyms.as_uuid(new)

    def uid(self, value: str) -> Text:
        """One study has one stand-in, whether or not "urn:oid:" stands in front."""
        oid = value.removeprefix("urn:oid:")
        if is_public_oid(oid):
            return lambda _: value
        new = self._output(self._coded(oid, "oid"))
        return lambda handled: value.removesuffix(oid) + new(handled)

    def _opaque(self, uri: str, start: str = "urn:uuid:") -> Text:
        return self._unless_kept(uri, "URL", lambda: start + self._new(uri))

    def system(self, uri: str, start: str = "urn:uuid:") -> Text:
        """The name of a code system, a kind of identifier or an extension. A local one can name its site."""
        is_shared = (
            terms.is_public_uri(uri) or _EXAMPLE.fullmatch(uri) or re.fullmatch(r"urn:oid:[\d.]+", uri)
        )
        if is_shared or pseudonyms.is_ours(uri.removeprefix("urn:uuid:")):
            return lambda _: uri
        return self._opaque(uri, start)

    def extension(self, url: str) -> Text:
        """Its name must be a URL, and not a URN."""
        return self.system(url, f"{_SERVER}StructureDefinition/")

    def uri(self, uri: str) -> Text:
        if uri.startswith("urn:oid:"):
            return self.uid(uri)
        if uri.startswith(("#", "urn:uuid:")) or is_resource_type(uri.partition("/")[0]):
            return self.reference(uri)
        return self.system(uri)

    def identifier(self, value: str, system: str) -> Text:
        """Resources refer to one another by identifier too, and a tag would make all of them alike."""
        if value.startswith("urn:oid:"):
            return self.uid(value)
        bare = value.removeprefix("urn:uuid:")
        if system == "urn:ietf:rfc:3986" and bare == value and not pseudonyms.is_ours(bare):
            return self._opaque(value)
        if bare != value:
            new = self._uuid(bare)
            return lambda handled: f"urn:uuid:{new(handled)}"
        if pseudonyms.is_ours(value):
            return self.key(value)
        segment = self._add(
            value, label := "US_SSN" if system.endswith(("us-ssn", "2.16.840.1.113883.4.1")) else "ID"
        )
        policy = self._job.policy
        if (
            (segment.action or policy.action_for(label)) == "tag"
            and not policy.forbid_derived_values
            and segment.label
        ):
            segment.link = "uuid"
        return lambda handled: handled[segment].output

    def search(self, query: str) -> Text:
        """As in a conditional create: "identifier=system|value"."""
        match = re.fullmatch(_SEARCH, query)
        return (
            self._search(match)
            if match
            else self._unless_kept(query, "ID", lambda: f"_id={self._new(query)}")
        )

    def _search(self, match: re.Match[str]) -> Text:
        system = unquote(match["system"] or "")
        uri = self.system(system) if system else _nothing
        value = self.identifier(unquote(match["value"]), system)
        return lambda handled: f"identifier={uri(handled)}{'|' * bool(system)}{value(handled)}"

    def reference(self, text: str) -> Text:
        match = REFERENCE.fullmatch(text) if len(text) < _LONGEST else None
        if match is None or not (match["lead"] or match["id"] or is_resource_type(match["type"])):
            return self.uid(text) if text.startswith("urn:oid:") else self._opaque(text)
        if match["lead"]:
            local = (
                (self.key if match["lead"] == "#" else self._uuid)(match["local"])
                if match["local"]
                else _nothing
            )
            return lambda handled: match["lead"] + local(handled)
        if not is_resource_type(match["type"]) and (match["server"] or self._job.policy.format != "fhir"):
            return self._opaque(text)
        server = match["server"] or ""
        host: Text = lambda _: server  # noqa: E731
        if server not in ("", _SERVER):
            host = self._unless_kept(server, "URL", lambda: _SERVER)
        if match["id"]:
            name = self.key(match["id"], is_persons=match["type"] == "Patient")
            return lambda handled: f"{host(handled)}{match['type']}/{name(handled)}{match['version'] or ''}"
        query = self._search(match) if match["value"] else None
        return lambda handled: host(handled) + match["type"] + (f"?{query(handled)}" if query else "")
