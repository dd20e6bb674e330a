"""Link targets, in which percent signs and joining characters hide words from detectors."""

import re
from collections.abc import Sequence
from urllib.parse import quote, unquote

from anonymizer.formats.common.context import label_for
from anonymizer.formats.common.runs import Draft, Escape, Run, decoded_runs, gap
from anonymizer.policy import Policy

_ENCODED = re.compile(
    r"(?:\[|%5B)[A-Z][A-Z0-9_]{1,40}?(?:_[\w-]+)?(?:\]|%5D)|(?<![\w.+-])[\w.+-]++(?:@|%40)[\w.-]++"
    r"|(?:%(?!5B)[0-9A-Fa-f]{2})++|%5B|[_+]|(?<=[A-Za-z])-(?=[A-Za-z])"
)
_ENCODED_IN_ADDRESS = re.compile(r"(?:%[0-9A-Fa-f]{2})++")
_VOCABULARY = re.compile(
    r"https?://(?:www\.)?(?:w3\.org|schema\.org|purl\.org/dc|(?:terminology\.)?hl7\.org|loinc\.org|snomed\.info"
    r"|unitsofmeasure\.org|ns\.adobe\.com|ogp\.me|schemas\.(?:microsoft\.com|openxmlformats\.org|xmlsoap\.org))"
    r"(?:/[\w./#-]*)?"
)
# Names that office programs give to anchors, shapes and classes.
_STOCK_NAME = re.compile(
    r"#?(?:_(?:Toc|Ref|Hlk|GoBack|ftn|ftnref|edn|ednref)\d*|__Ref\w+?__[\d_]+|sd(?:foot|end)note\d*(?:anc|sym)?"
    r"|(?:Picture|Image|Text Box|Frame|Shape|Rectangle|Chart|(?:Word)?Section) ?\d*|Mso[A-Z]\w+|gmail_[a-z]+)"
)
_WEB = re.compile(r"\s*(?:(?:https?|ftps?|wss?):)?//\S|\s*www\.", re.IGNORECASE)
# Such as /patients/4471913/chart. The year in /visits/2024/03/05 stays with the rest of its date.
_RECORD_IN_PATH = re.compile(r"(?<![^/])([A-Za-z]{2,20}?)s?/(?!\d{4}/\d\d?/\d\d?\b)([A-Za-z-]{0,4}\d[\w-]*+)")
_CONTACT = re.compile(r"\s*(?:(mailto)|tel|sms|fax|callto):([^?]*)\??", re.IGNORECASE)


def _escape(text: str) -> str:
    return quote(text, safe="/:@?=&#*+,;!$", errors="replace")


def _escape_whole(text: str) -> str:
    """A web address is read as it is spelt, so one that `restore` puts back is encoded already."""
    return text if _WEB.match(text) else _escape(text)


def is_vocabulary(text: str) -> bool:
    """Whether this is the address of a public standard, which names a syntax and not a person."""
    return bool(_VOCABULARY.fullmatch(text))


def is_stock_name(text: str) -> bool:
    return bool(_STOCK_NAME.fullmatch(text))


def read_link(draft: Draft, runs: Sequence[Run], field: str, policy: Policy | None = None) -> None:
    """Read a URL, a path or a `mailto:` link. What replaces a part of it is percent-encoded."""
    link = draft.inner(runs)
    source, start = link.source, 0
    if is_vocabulary(source) or is_stock_name(source):
        return
    if _WEB.match(source) and not (policy and policy.action_for("URL") == "keep"):
        link.add([Run(0, len(source), source, _escape_whole)], field, label="URL", prose=False)
        return
    if contact := _CONTACT.match(source):
        address = decoded_runs(source, *contact.span(2), _ENCODED_IN_ADDRESS, unquote, _escape)
        link.add(address, field, label="EMAIL_ADDRESS" if contact[1] else "PHONE_NUMBER", prose=False)
        start = contact.end()
    escape = _escape if "?" in source else _escape_whole
    words: list[Run] = []
    for record in _RECORD_IN_PATH.finditer(source, start):
        if label := label_for(f"{record[1]} id", record[2]):
            link.add([Run(*record.span(2), record[2], escape)], field, label=label, prose=False)
            words += (
                *decoded_runs(source, start, record.start(2), _ENCODED, _decode, escape),
                gap(record.end()),
            )
            start = record.end()
    link.add(words + word_runs(source, start, escape), field, prose=False)


def word_runs(source: str, start: int = 0, escape: Escape = _escape) -> list[Run]:
    """Reads `Jane_Doe`, `jane-doe` and `Jane%20Doe` as two words. Addresses and our own tags stay whole."""
    return decoded_runs(source, start, len(source), _ENCODED, _decode, escape)


def _decode(part: str) -> str:
    return " " if len(part) == 1 else unquote(part)
