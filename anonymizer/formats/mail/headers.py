"""The headers of a message. One in which nothing is found keeps its bytes."""

import base64
import binascii
import email.header
import itertools
import re
import textwrap
from collections.abc import Callable

from anonymizer.core.documents import Handled, HandledSegment, Segment
from anonymizer.core.encoding import UNTOLD, Decoding, decode
from anonymizer.core.errors import InputError
from anonymizer.formats.common.context import is_telling, label_for
from anonymizer.formats.common.runs import Draft, Run
from anonymizer.formats.markup.values import PLACEHOLDER_DOMAIN, Values

# Gives the header's new value once the segments are handled, or None if it stays as it is.
NewValue = Callable[[Handled], str | None]

_ADDRESSES = re.compile(
    r"(?:resent-|x-|x-original-|x-envelope-|original-)?(?:from|to|cc|bcc|sender|reply-to)|return-path|x-beenthere"
    r"|(?:delivered|envelope|errors|apparently|mail-followup|mail-reply|disposition-notification|return-receipt)-to"
)
_IDS = re.compile(r"(?:[\w-]+-)?message-id|in-reply-to|references|content-id|supersedes")
_ROUTES = re.compile(r"(?:x-)?received|[\w-]+-(?:ip|mta|host|hostname|server|helo)|list-id|x-forwarded-for")
# A login follows no pattern. The name of a mail store, as in jdoe.nsf, is its owner's.
_LOGINS = re.compile(
    r"x-(?:[\w-]+-)?(?:auth(?:enticated|ed)?-?(?:user|id|sender|as)|sasl-?(?:user|username|sender)|login|user"
    r"|user-?(?:name|id)|sender-id|owner|account|mailbox|file-?name|origin|message-sender-via)|x-auth(?:enticated)?"
)
_LOGIN = re.compile(r"(?i)(?P<login>.+?)(?:\.(?:nsf|pst|ost|mbo?x))?")
_LOGIN_WITHIN = {
    "x-folder": re.compile(r"\\(?:ExMerge - )?(?P<login>[^\\]+)\\"),
    "x-authentication-warning": re.compile(r"\S+: (?P<login>\S+) "),
}
# Signatures and digests would confirm a guess at the original, and the rest are encoded or no longer true.
_REMOVED = re.compile(
    r"[\w-]*(?:signature|authentication-results|antispam)[\w-]*|arc-[\w-]+|received-spf|autocrypt[\w-]*|(?:x-)?face"
    r"|thread-index|content-(?:md5|length)|lines|x-(?:ms|gm|google)-[\w-]+|x-r?spam[\w-]*"
)
_TECHNICAL = re.compile(r"[\d. ]{1,5}(?:\(\w+\))?")
_OPAQUE = re.compile(r"(?<![A-Za-z\d+/])(?=[A-Za-z+/]{0,40}\d)[A-Za-z\d+/]{32}")
_WORD = r"=\?([^?\s*]{1,40})(?:\*[\w-]+)?\?([bBqQ])\?([^?]*+)\?="
_ENCODED_WORD = re.compile(_WORD)
ENCODED_WORDS = re.compile(rf"{_WORD}(?:\s*+{_WORD})*+")
_ADDRESS_TOKEN = re.compile(
    rf"""(?P<word>{_WORD})|"(?P<quoted>(?:[^"\\]|\\.)*+)"?(?P<domain>@[^\s,;<>]+)?|<(?P<address>[^>]*+)>?"""
    r"""|\((?P<comment>[^)]*+)\)?|(?P<end>[,;:])|(?:\[[^\]\[]*+\]|[^\s"<(,;:])++|\s++"""
)
_DAY = re.compile(r"(?:[A-Za-z]{3},\s*)?\d\d?\s+[A-Za-z]{3}\s+\d{2,4}\b")
_STARTS_WITH_DAY = re.compile(rf"{_DAY.pattern}|\[DATE_TIME")
_ROUTE_TOKEN = re.compile(rf"(?P<day>{_DAY.pattern})|\[[A-Z][A-Z_]+(?:_[\w-]+)?\]|[^\s()<>\[\];,=\"]++")
_ROUTE_WORDS = re.compile(
    r"from|by|via|with|id|for|using|dns|helo|ehlo|unknown|localhost|version|cipher|bits|postfix|exim|microsoft|server"
    r"|(?:utf8)?[el]?[sl]?mtps?a?|https?|mapi|tls[\w.]*|ecdhe[\w-]+|envelope-from|authenticated|sender:|userid"
    r"|\d\d:\d\d(?::\d\d)?|[+-]\d{4}|utc|gmt|[ecmp][sd]t|cest|cet|\d{1,3}(?:/\d+)?|\W+",
    re.IGNORECASE,
)


def decode_header(raw: bytes, decoding: Decoding = UNTOLD) -> str:
    """Unfold a value. Its encoded words are left to `decode_words`."""
    return re.sub(r"\r?\n", "", decode(b" " + raw, decoding)[0]).strip()


def decode_words(value: str) -> str:
    def decoded(words: re.Match[str]) -> str:
        # A character may be split between two words, so neighbours are joined as bytes.
        by_charset = itertools.groupby(_ENCODED_WORD.finditer(words[0]), lambda word: word[1].lower())
        return "".join(
            decode(b"".join(map(_bytes_of, group)), declared=name)[0] for name, group in by_charset
        )

    return ENCODED_WORDS.sub(decoded, value)


def _bytes_of(word: re.Match[str]) -> bytes:
    try:
        data = word[3].encode()
        return base64.b64decode(data + b"==") if word[2] in "bB" else binascii.a2b_qp(data, header=True)
    except binascii.Error:
        raise InputError("a header's encoding is damaged; export the message again") from None


def _encoded(text: str) -> str:
    """A value that no replacement can break out of."""
    text = re.sub(r"[\x00-\x1f\x7f\x85\u2028\u2029]", " ", text)
    if text.isascii() and "=?" not in text:
        return text
    return email.header.Header(text, "utf-8").encode(maxlinelen=60, linesep="")


def folded(name: str, value: str, line_end: str) -> bytes:
    lines = textwrap.wrap(f"{name}: {value}", 78, break_long_words=False, break_on_hyphens=False)
    if len(lines) > 1 and lines[0] == f"{name}:":
        lines[:2] = [" ".join(lines[:2])]
    return (f"{line_end} ".join(lines) + line_end).encode()


def read_header(values: Values, name: str, value: str) -> NewValue | None:
    """None for a header that is left out."""
    key = name.lower()
    if _IDS.fullmatch(key):
        ids = re.findall(r"<([^<>]*)>", value) or value.split()
        values.flag(re.sub(r"<[^<>]*>", "", value) if "<" in value else "", name)
        linked = " ".join(f"<{values.linked_id(''.join(one.split()), name)}>" for one in ids)
        return lambda _: linked
    if _ADDRESSES.fullmatch(key):
        return _read_addresses(values, name, value)
    text = decode_words(value)
    is_prose = key in ("subject", "thread-topic", "comments", "content-description")
    is_route = bool(_ROUTES.fullmatch(key) or (key.endswith("date") and _STARTS_WITH_DAY.match(text)))
    if _REMOVED.fullmatch(key) or (
        not is_prose and not is_route and _OPAQUE.search(re.sub(r"\[.*?\]", "", text[:2000]))
    ):
        values.flag(text, name, "ID")
        return None
    hint = None if is_prose else key.removeprefix("x-")
    is_named = bool(hint and is_telling(hint))
    draft = Draft(text, values.segments)
    if is_route:
        _read_route(draft, name)
    elif login := _login_in(key, text):
        start, end = login
        label = "EMAIL_ADDRESS" if re.fullmatch(r"\S+@[\w.-]+", text[start:end]) else "USERNAME"
        for low, high, known in (0, start, None), (start, end, label), (end, len(text), None):
            if low < high and (known or key in _LOGIN_WITHIN):
                draft.add([Run(low, high, text[low:high])], name, label=known, prose=False)
    elif key != "mime-version" and (is_named or not _TECHNICAL.fullmatch(text)):
        draft.add([Run(0, len(text), text)], name, hint=hint, label=label_for(hint, text), prose=is_prose)
    return lambda handled: _encoded(output) if (output := draft.output(handled)) != text else None


def _login_in(key: str, text: str) -> tuple[int, int] | None:
    if key in _LOGIN_WITHIN:
        match = _LOGIN_WITHIN[key].match(text)
    else:
        match = (
            _LOGIN.fullmatch(text) if _LOGINS.fullmatch(key) and text.lower() not in ("yes", "no") else None
        )
    return match.span("login") if match else None


def _read_route(draft: Draft, name: str) -> None:
    """Host names and queue ids follow no pattern, so everything goes but the words of the protocol."""
    for token in _ROUTE_TOKEN.finditer(draft.source):
        word = token[0]
        if not _ROUTE_WORDS.fullmatch(word):
            if token["day"]:
                label = "DATE_TIME"
            elif re.fullmatch(r"[\d.]{7,15}|(?:IPv6:)?[\da-fA-F]*:[\da-fA-F:.]+", word):
                label = "IP_ADDRESS"
            else:
                label = "EMAIL_ADDRESS" if "@" in word else "URL" if re.search(r"\.[a-z]+\Z", word) else "ID"
            draft.add([Run(*token.span(), word)], name, label=label, prose=False)


def _read_addresses(values: Values, name: str, value: str) -> NewValue:
    entries: list[tuple[Segment, list[Segment], str]] = []
    words: list[str] = []
    addresses: list[str] = []
    for token in [*_ADDRESS_TOKEN.finditer(value), None]:
        if token is None or token["end"]:
            mark = token[0] if token else ""
            display = " ".join(decode_words("".join(words)).split())
            is_stock = re.fullmatch(r"undisclosed[- ]recipients", display, re.IGNORECASE)
            label = None if is_stock or mark == ":" else "EMAIL_ADDRESS" if "@" in display else "PERSON"
            shown = Segment(display, field=name, label=label, scan=not is_stock, prose=False)
            boxes = [
                Segment(_unwrapped(a), field=name, label="EMAIL_ADDRESS", prose=False) for a in addresses
            ]
            values.segments += [segment for segment in [shown, *boxes] if segment.text]
            entries.append((shown, boxes, mark))
            words, addresses = [], []
        elif token["address"] is not None:
            addresses.append(token["address"].strip())
        elif token["domain"] or ("@" in token[0] and token.lastgroup is None):
            addresses.append(token[0])
        elif token["quoted"] is not None:
            words.append(re.sub(r"\\(.)", r"\1", token["quoted"]))
        else:
            words.append(token[0] if token["comment"] is None else f" {token['comment']}")

    def new_value(handled: Handled) -> str | None:
        if not any(handled[segment].edits for shown, boxes, _ in entries for segment in [shown, *boxes]):
            return None
        parts = (
            " ".join(
                filter(
                    None,
                    [_phrase(handled[shown].output), *(f"<{_mailbox(handled[box])}>" for box in boxes[-1:])],
                )
            )
            + mark
            for shown, boxes, mark in entries
        )
        return " ".join(filter(None, parts))

    return new_value


def _unwrapped(address: str) -> str:
    own = re.fullmatch(rf'"(.*)"@{re.escape(PLACEHOLDER_DOMAIN)}', address)
    return own[1] if own else address


def _phrase(text: str) -> str:
    encoded = _encoded(text)
    return (
        encoded if not text or encoded.startswith("=?") else '"' + re.sub(r'(["\\])', r"\\\1", encoded) + '"'
    )


def _mailbox(segment: HandledSegment) -> str:
    """A tag is no address, so it becomes the quoted first half of one that mail programs accept."""
    text = re.sub(r'[\s\x00-\x1f<>"\\]', "", segment.output)
    if not segment.text or re.fullmatch(r"[^@\[\](),;:]+@[\w.-]+", text):
        return text
    return f'"{text}"@{PLACEHOLDER_DOMAIN}'
