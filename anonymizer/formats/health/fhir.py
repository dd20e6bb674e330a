"""A FHIR resource or bundle in JSON. It stays valid, and its references still resolve."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from urllib.parse import unquote

from anonymizer.core.documents import Document, Handled, HandledSegment
from anonymizer.core.errors import InputError
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.members import Members
from anonymizer.formats.common.runs import Draft, Run, gap
from anonymizer.formats.health import fhir_elements as elements
from anonymizer.formats.markup.links import read_link
from anonymizer.formats.markup.xml_scanner import Xml
from anonymizer.formats.records import shapes
from anonymizer.formats.records.columns import Columns
from anonymizer.formats.records.json_record import JsonRecord, Place, walk
from anonymizer.formats.records.json_syntax import NUMBER, Node, Piece
from anonymizer.formats.records.readers import HARMLESS, read_age, read_any
from anonymizer.formats.records.typed_values import NewText, read_attachment, year_in_place_of

_TYPE = re.compile(r"[A-Z][A-Za-z]{2,40}")
_DATE = re.compile(r"\d{4}-[01]\d(?:-[0-3]\d(?P<clock>T\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?)?)?")
_NEW_YEAR = "-01-01T00:00:00Z"  # An instant cannot stop at the year.
_SERVER = "https://example.org/fhir/"
_REFERENCE = re.compile(
    rf"(?P<lead>#|urn:uuid:)(?P<local>.*)|(?P<server>https?://[^?]*?/)?(?P<type>{_TYPE.pattern})"
    r"(?:/(?P<id>[^/?]+)(?P<version>/_history/\d{1,6})?|\?identifier=(?:(?P<system>[^|&]*)\|)?(?P<value>[^&]+))?"
)
# A version 8 UUID, whose opening zeros tell `check` that it is one of ours.
_PSEUDONYM = re.compile(r"00000000-[0-9a-f]{4}-8[0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12}")
_INLINE_TAGS = frozenset("a abbr b big cite code em i q small span strong sub sup tt u".split())
_PATIENT = re.compile(r'"(?:subject|patient|beneficiary)"\s*:\s*\{[^{}]*?"reference"\s*:\s*"[^"]*?([^"/:]+)"')


def is_resource(node: Node) -> bool:
    """Other services have a "resourceType" too, so it must name one of FHIR's."""
    return node.kind == "object" and bool(elements.RESOURCE_TYPE.fullmatch(node.string("resourceType")))


def _nothing(handled: Handled) -> str:
    return ""


def _read_type(value: str) -> str | None:
    return HARMLESS if _TYPE.fullmatch(value) else None


class FhirRecord(JsonRecord):
    def __init__(
        self, piece: Piece, root: Node, number: int, columns: Columns, job: Job, members: Members
    ) -> None:
        super().__init__(piece, root, number, columns, job)
        self._members = members
        self._patient: str | None = None

    def read(self, samples: Mapping[str, Sequence[str]], header: Sequence[str] = ()) -> Document:
        document = super().read(samples, header)
        if not document.subject:
            referred = _PATIENT.search(self.piece.text)
            document.subject = self._patient or (referred[1] if referred else None)
        return document

    def read_value(self, place: Place, samples: Mapping[str, Sequence[str]]) -> None:
        node, parent, path, key, above = place
        assert parent
        rule = self.columns.rule_for(path)
        if (
            rule.label
            or rule.action in ("keep", "drop")
            or not (rule.action or self.job.fields.selects(path))
        ):
            self.edit(node, self.columns.fixed(path, key))
        elif (
            node.kind == "string"
            and node.text
            and (new_text := self._read_special(node, parent, path, key, above))
        ):
            self.rewrite(node, parent, new_text)
        else:
            label, read = elements.element_meaning(node, parent, key, above)
            if elements.is_age(key, above, self._objects_around(parent)):
                label, read = None, read_age
            if label is None and read is read_any and node.kind == "string":
                column = self.columns.get(path, key, [node.text], above)
            else:
                column = self.columns.fixed(path, None if key in ("display", "code") else key, label, read)
            segment = self.segment(node, column)
            self.rewrite(node, parent, lambda handled: self._primitive(node, handled[segment]))

    def remove(self, node: Node, parent: Node) -> None:
        """FHIR has no empty objects or arrays either."""
        super().remove(node, parent)
        if len(self._removed[parent]) == len(parent.children) and (above := self._parents[parent]):
            self.remove(parent, above)

    @cached_property
    def _parents(self) -> dict[Node, Node | None]:
        return {node: parent for node, parent, *_ in walk(self.root) if node.children}

    def _objects_around(self, container: Node | None) -> Iterator[Node]:
        while container:
            if container.kind == "object":
                yield container
            container = self._parents[container]

    def _primitive(self, node: Node, segment: HandledSegment) -> str | None:
        """FHIR has no empty strings, and no strings in place of numbers."""
        text = segment.output
        if segment.edits and (not text.strip() or (node.kind == "number" and not NUMBER.fullmatch(text))):
            self.job.count("values removed, since their type cannot hold the replacement")
            return None
        return text

    def _read_special(self, node: Node, parent: Node, path: str, key: str, above: str) -> NewText | None:
        text = node.text
        if key == "resourceType" or (key == "type" and parent.member("reference")):
            segment = self.segment(node, self.columns.fixed(path, None, read=_read_type))
            return lambda handled: handled[segment].output
        if key == "id" and parent.member("resourceType"):
            if parent.string("resourceType") == "Patient":
                self._patient = self._patient or text
            return self._pseudonym(node, path, text)
        if key in ("reference", "fullUrl") or (
            key in ("url", "location")
            and (above in ("request", "response", "link") or parent.member("contentType"))
        ):
            return self._reference(node, path)
        if key in elements.URI_KEYS and ":" in text and " " not in text:
            return self._uri(node, path, text)
        if key == "value" and (above.lower().endswith("identifier") or above == "requisition"):
            return self._identifier(node, path, text, parent.string("system"))
        if key == "div":
            return self._narrative(node, path)
        if key in ("data", "valueBase64Binary", "blob") and not parent.member("origin"):
            return self._attachment(node, parent, path)
        if key == "hash":
            # The digest of the original would let anyone confirm a guess at it.
            return lambda _: None
        if key in ("birthDate", "bornDate") and shapes.YEAR.fullmatch(text):
            year = self.segment(node, self.columns.get(path, key, [text], above))
            return lambda handled: self._year_alone(handled[year])
        if _DATE.fullmatch(text) and key not in ("code", "value", "version"):
            return self._date(node, parent, path, key)
        return None

    def _digest(self, value: str) -> str:
        if self.job.policy.forbid_derived_values:
            self.job.warn(
                "FHIR ids became keyed digests, so that references resolve; Safe Harbor bars derived codes, "
                "so give no key, or drop id, reference and fullUrl in the policy"
            )
        digits = self.job.pseudonym(value)
        return f"00000000-{digits[:4]}-8{digits[4:7]}-8{digits[7:10]}-{digits[10:22]}"

    def _pseudonym(self, node: Node, path: str, value: str, label: str = "ID") -> Callable[[Handled], str]:
        if _PSEUDONYM.fullmatch(value):
            return lambda _: value
        segment = self.segment(node, self.columns.fixed(path, None, label), value)
        segment.label, segment.scan, segment.prose = label, True, False
        return lambda handled: self._digest(value) if handled[segment].edits else value

    def _uri(self, node: Node, path: str, uri: str) -> Callable[[Handled], str]:
        if elements.STANDARD_URI.fullmatch(uri) or _PSEUDONYM.fullmatch(uri.removeprefix("urn:uuid:")):
            return lambda _: uri
        return self._opaque(node, path, uri)

    def _opaque(self, node: Node, path: str, uri: str) -> Callable[[Handled], str]:
        pseudonym = self._pseudonym(node, path, uri, "URL")
        return lambda handled: uri if (new := pseudonym(handled)) == uri else f"urn:uuid:{new}"

    def _identifier(self, node: Node, path: str, value: str, system: str) -> NewText:
        """Resources refer to one another by identifier too, and a tag would make all of them alike."""
        if _PSEUDONYM.fullmatch(value):
            return lambda _: value
        segment = self.segment(node, self.columns.fixed(path, None, elements.identifier_label(system)), value)

        def output(handled: Handled) -> str | None:
            if (
                handled[segment].edits
                and handled[segment].edits[0].action == "tag"
                and not self.job.policy.forbid_derived_values
            ):
                return self._digest(value)
            return self._primitive(node, handled[segment])

        return output

    def _reference(self, node: Node, path: str) -> NewText:
        match = _REFERENCE.fullmatch(node.text) if len(node.text) < 2000 else None
        if match is None:
            return self._opaque(node, path, node.text)
        if match["lead"]:
            local = self._pseudonym(node, path, match["local"]) if match["local"] else _nothing
            return lambda handled: match["lead"] + local(handled)
        server = match["server"] or ""
        host = self._pseudonym(node, path, server, "URL") if server not in ("", _SERVER) else None

        def start(handled: Handled) -> str:
            return (_SERVER if host and host(handled) != server else server) + match["type"]

        if match["id"]:
            name = self._pseudonym(node, path, match["id"])
            return lambda handled: f"{start(handled)}/{name(handled)}{match['version'] or ''}"
        if match["value"]:
            system = unquote(match["system"] or "")
            uri = self._uri(node, path, system) if system else _nothing
            value = self._identifier(node, path, unquote(match["value"]), system)
            return lambda handled: (
                f"{start(handled)}?identifier={uri(handled)}{'|' * bool(system)}{value(handled) or ''}"
            )
        return start

    def _date(self, node: Node, parent: Node, path: str, key: str) -> NewText:
        text = node.text
        if text[4:] == _NEW_YEAR and self.job.policy.action_for("YEAR") == "keep":
            return lambda _: text
        segment = self.segment(node, self.columns.fixed(path, key, "DATE_TIME"))
        resource = parent.string("resourceType")
        is_instant = "T" in text and (
            key in elements.INSTANT_KEYS or resource in ("Appointment", "Slot", "DocumentReference")
        )
        is_birth = "birth" in f"{key} {parent.string('url')}".lower() or key == "bornDate"
        segment.hint = "birth date" if is_birth else key

        def output(handled: Handled) -> str | None:
            if (new := _DATE.fullmatch(handled[segment].output)) and (new["clock"] or not is_instant):
                return handled[segment].output
            year = year_in_place_of(handled[segment], self.job, birth=is_birth)
            return year and year + (_NEW_YEAR if is_instant else "")

        return output

    def _year_alone(self, segment: HandledSegment) -> str | None:
        if segment.edits:
            self.job.count("dates removed")
        return None if segment.edits else segment.text

    def _attachment(self, node: Node, parent: Node, path: str) -> NewText:
        column = self.columns.fixed(path, None)
        data = read_attachment(
            node.text,
            parent.string("contentType"),
            lambda text: self.segment(node, column, text),
            self._members,
        )

        def output(handled: Handled) -> str | None:
            if (new := data(handled)) != node.text and (size := parent.member("size")):
                self.remove(size, parent)
            return new or None

        return output

    def _narrative(self, node: Node, path: str) -> Callable[[Handled], str]:
        column, segments = self.columns.fixed(path, None), self.document.segments
        first = len(segments)
        draft = Draft(node.text, segments)
        try:
            xml = Xml(draft)
            tokens = list(xml.tokens())
        except InputError:
            # Not XHTML, as it should be. As plain text it is still scanned whole.
            segment = self.segment(node, column)
            return lambda handled: handled[segment].output
        runs: list[Run] = []
        for token in tokens:
            if token.kind in ("text", "cdata"):
                runs += xml.runs(token)
            elif token.kind not in ("start", "end"):
                draft.add(xml.runs(token), path)
            elif token.local not in _INLINE_TAGS and runs:
                runs.append(gap(token.start, " " if token.local in ("td", "th") else "\n"))
            for attribute in xml.attributes(token) if token.kind == "start" else ():
                if xml.source.startswith("data:", attribute.start):
                    draft.replace(attribute.start, attribute.end)
                    self._members.drop("a picture in a narrative")
                elif attribute.local in ("href", "src"):
                    read_link(draft, xml.attribute_runs(attribute), path)
                elif not (
                    attribute.name.startswith("xmlns") and "www.w3.org" in xml.value(token, attribute.local)
                ):
                    draft.add(xml.attribute_runs(attribute), path, prose=False)
        draft.add(runs, path)
        for added in segments[first:]:
            added.record, added.action = self.number, column.action
            added.line, added.column = self.place(node)
        return draft.output
