"""Emails, links, network addresses and phones."""

import ipaddress
import re

from anonymizer.detect.ner.lexicon import load_lexicon
from anonymizer.detect.rules.context import is_quantity, is_version
from anonymizer.detect.rules.rule import NUMBER_END, NUMBER_START, Rule
from anonymizer.detect.text import Text
from anonymizer.language import Language
from anonymizer.language.cues import one_of, words

# Endings that seldom end a file name or an attribute. Others, such as .py, .sh and .id, need a scheme or "www".
_SAFE_DOMAINS = words(
    "com org net edu gov mil io biz uk de fr nl ca au nz ie eu ch se dk fi es br jp cn ru za mx"
)
# These count where a path follows.
_DOMAINS_WITH_PATH = words("ai cloud co dev fm gg gl gle ly me online shop site so tv us xyz")
_SPOKEN_DOMAINS = one_of(_SAFE_DOMAINS | words("co us info me in it"))
_LINK_TAIL = r"""(?:[^\s<>"'`()\[\]{}|\\^,.;:!?*]++|[,.;:!?*']++(?=[^\s<>"'`)\]}\\])|\([^\s()]{0,80}\))*+"""
_WRAP = r" ?\r?\n[> ]{0,4}"
_EXTENSION = r"(?:,? ?(?i:x|ext\.?|extension) ?\d{1,6})?"
_DIGITS = re.compile(r"\d[\d ().-]{5,}")


def _is_spelled_email(text: Text, match: re.Match[str]) -> bool:
    """ "look at example.com" is a link in a sentence. With a bare "at", something more must point to mail."""
    spelled = match[0].lower()
    if re.fullmatch(r"[\w.+-]+@(?:[\w-]+\.)+[a-z]+", spelled):
        return False  # Nothing is spelled, and the plain rule places its edges.
    if " at " not in spelled:
        return True
    local = spelled.partition(" at ")[0]
    return not load_lexicon()[local].is_ordinary_word or bool(
        " dot " in spelled and re.search(r"mail|reach|contact|write|address", text.preceding(match.start()))
    )


def _is_domain(text: Text, match: re.Match[str]) -> bool:
    code = re.match(r"(?:java|javax|self|this|os|sys|system|scipy|asp|ado|vb|socket|tf)\.", match[0].lower())
    return not code and not re.search(r"(?:import|package|using) $", text.preceding(match.start()))


def _is_ipv4(text: Text, match: re.Match[str]) -> bool:
    parts = [int(part) for part in match[0].split(".")]
    # No host has an address in 0.0.0.0/8 (RFC 1122), but many a program has such a version.
    return max(parts) < 256 and parts[0] > 0 and not is_version(text, match)


def _is_ipv6(text: Text, match: re.Match[str]) -> bool:
    try:
        ipaddress.IPv6Address(match[0])
    except ValueError:
        return False
    # Short forms such as a[1::2] and Face::add are code.
    return bool(
        re.search(r"\d", match[0]) and re.search(r"\w{3}", match[0]) and re.search(r"\w:+\w", match[0])
    )


def _has_phone_length(text: Text, match: re.Match[str]) -> bool:
    return 8 <= sum(map(str.isdigit, match[0])) <= 20 and not is_quantity(text, match)


def _is_national_phone(text: Text, match: re.Match[str]) -> bool:
    is_date = re.match(r"\d\d[.-]\d\d[.-]\d\d(?:\d\d)?(?![\d.-])", match[0])
    clock_times = re.fullmatch(r"(?:[0-2]\d[0-5][05][ -]?)+", match[0])
    return 9 <= sum(map(str.isdigit, match[0])) <= 13 and not (
        is_date or clock_times or is_quantity(text, match)
    )


def _is_cued_phone(text: Text, match: re.Match[str]) -> bool:
    value = match["value"]
    is_date = re.match(r"\d{4}-\d\d-\d\d|\d\d?[.-]\d\d?[.-](?:19|20)\d\d", value)
    return sum(map(str.isdigit, value)) >= 7 and not is_date and not is_quantity(text, match)


def rules(language: Language) -> list[Rule]:
    at, dot = language.spoken_at, language.spoken_dot
    any_at = rf"(?: ?[\[({{<] ?{at} ?[\])}}>] ?| {at} | ?@ ?|_{at}_)"
    any_dot = rf"(?: ?[\[({{<] ?(?:{dot}|\.) ?[\])}}>] ?| {dot} |\.|_{dot}_)"
    return [
        Rule(
            "email",
            "EMAIL_ADDRESS",
            # OCR can glue the cue to the address.
            r"(?<![\w%+])(?:(?:Contact|E-?mail)(?=[a-z]{2,20}[._]))?"
            r"(?P<value>\w[\w.%+'-]{0,80}+@(?:\w[\w-]{0,62}+\.){1,8}[^\W\d_]{2,24}+)",
            re.compile("@"),
            (82, 200),
            0.99,
        ),
        Rule(
            "email-spelled",
            "EMAIL_ADDRESS",
            rf"(?i)(?<![\w.])\w[\w+-]{{0,40}}+(?:(?:{any_dot}| underscore )[\w-]{{1,30}}+){{0,3}}{any_at}"
            rf"(?:[\w-]{{1,40}}+{any_dot}){{1,4}}{_SPOKEN_DOMAINS}\b",
            re.compile(rf"{dot}[ _\])}}>]|{at} ?[\])}}>]|@ |\.(?:com|org|net|edu)\b|\[\.\]"),
            (100, 60),
            0.9,
            _is_spelled_email,
        ),
        Rule(
            "url",
            "URL",
            rf"(?i)\b(?!file:)[a-z][a-z0-9+]{{1,20}}://(?:\[[\da-f:]++\]|[\w%]){_LINK_TAIL}",
            re.compile("://"),
            (22, 50),
            0.95,
        ),
        Rule(
            "url-defanged",
            "URL",
            r"(?i)(?<![\w.@\]-])(?:h[xt]{2}ps?(?:://|\[:\]//|\[://\]))?"
            rf"(?:[\w-]{{1,63}}+(?:\.|\[\.\])){{1,8}}[a-z]{{2}}{_LINK_TAIL}",
            re.compile(r"\[(?:\.|:|://)\]"),
            (120, 50),
            0.95,
            lambda text, match: bool(re.match(r"[\w:/.-]+\[(?:\.\]\w|:(?://)?\][\w/])", match[0])),
        ),
        Rule("url-www", "URL", rf"(?i)\bwww\d?\.\w{_LINK_TAIL}", words("www"), (0, 8), 0.95),
        Rule(
            "url-domain",
            "URL",
            rf"(?<![\w.@/\\-])(?:[^\W_][\w-]{{0,62}}+\.){{1,6}}{one_of(_SAFE_DOMAINS)}(?![\w(]|\.\w)"
            rf"(?:[/?]\w{_LINK_TAIL})?",
            re.compile(rf"\.{one_of(_SAFE_DOMAINS)}\b"),
            (120, 4),
            0.7,
            _is_domain,
        ),
        Rule(
            "url-path",
            "URL",
            rf"(?<![\w.@/\\-])(?:[a-z\d][a-z\d-]{{1,62}}+\.){{1,4}}{one_of(_DOMAINS_WITH_PATH)}/\w{_LINK_TAIL}",
            re.compile(rf"\.{one_of(_DOMAINS_WITH_PATH)}/"),
            (120, 4),
            0.7,
            _is_domain,
        ),
        Rule(
            "ipv4",
            "IP_ADDRESS",
            r"(?<![^\W_])(?<!\d\.)\d{1,3}(?:\.\d{1,3}){3}(?![^\W_]|\.\d)",
            re.compile(r"\.\d{1,3}\.\d{1,3}\.\d"),
            (4, 8),
            0.95,
            _is_ipv4,
        ),
        Rule(
            "ipv6",
            "IP_ADDRESS",
            r"(?i)(?<![^\W_])(?:[\da-f]{1,4}|:(?=:))(?::[\da-f]{0,4}){1,7}(?:(?<=[\da-f])|(?<=::))"
            r"(?:(?:\.\d{1,3}){3})?(?![^\W_])",
            re.compile(r"::|:[\da-f]{1,4}:[\da-f]{1,4}:[\da-f]"),
            (36, 48),
            0.95,
            _is_ipv6,
        ),
        Rule(
            "mac",
            "MAC_ADDRESS",
            r"(?i)(?<![^\W_])(?:[\da-f]{2}([:-])(?:[\da-f]{2}\1){4}[\da-f]{2}|(?:[\da-f]{4}\.){2}[\da-f]{4})(?![^\W_])",
            re.compile(r"[:.-][\da-f]{2,4}[:.-][\da-f]{2}"),
            (6, 16),
            0.95,
        ),
        Rule(
            "phone-north-america",
            "PHONE_NUMBER",
            rf"{NUMBER_START}(?:\+?1[ .-]?|001-)?(?:\(\d{{3}}\)(?:{_WRAP}|[ -])?|\d{{3}}(?:-{_WRAP}|[ ./-]))"
            rf"\d{{3}}(?:-{_WRAP}|[ .-])\d{{4}}{_EXTENSION}{NUMBER_END}",
            _DIGITS,
            (14, 20),
            0.9,
            _has_phone_length,
        ),
        Rule(
            "phone-international",
            "PHONE_NUMBER",
            rf"(?<![\w+])(?:\+\+?|\(\+)[1-9]\d{{0,2}}\)?(?:[ .-]?(?:\(\d{{1,4}}\)|\d{{1,10}}+)){{1,6}}+"
            rf"{_EXTENSION}(?!\w)",
            _DIGITS,
            (3, 20),
            0.9,
            _has_phone_length,
        ),
        Rule(
            "phone-national",
            "PHONE_NUMBER",
            rf"{NUMBER_START}(?<!:)(?:\(0\d{{1,4}}\) ?|0[1-9]\d{{0,3}}[ .-])\d{{2,8}}+"
            rf"(?:[ .-]\d{{2,6}}+){{0,3}}{NUMBER_END}",
            _DIGITS,
            (3, 20),
            0.75,
            _is_national_phone,
        ),
        Rule(
            "phone-cued",
            "PHONE_NUMBER",
            rf"(?i)(?<![a-z]){language.phone}[ .:#=\"']{{1,5}}"
            rf"(?P<value>\+?\(?\d{{2,12}}+\)?(?:[ .-]?\d{{2,8}}+){{0,4}}){NUMBER_END}",
            _DIGITS,
            (36, 4),
            0.85,
            _is_cued_phone,
        ),
        Rule(
            "phone-extension",
            "PHONE_NUMBER",
            rf"(?i)\b{language.extension}[ :#.]{{0,3}}"
            rf"(?P<value>\d{{3,6}}){NUMBER_END}",
            language.extension.trigger,
            (0, 16),
            0.8,
        ),
        # Slack's and Discord's. As ids they get one fake in a mention, in a message and in the list of users.
    ]
