"""Logs. The fields of a line say who and where, and its message is read as prose."""

import functools
import ipaddress
import re
from collections.abc import Iterator
from typing import IO

from anonymizer.detect.rules.accounts import SHARED_ACCOUNTS
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.runs import Run, gap
from anonymizer.formats.layers.pieces import STAND_IN, Passage, Piece
from anonymizer.formats.machine.openings import ACCESS, LEVEL, MONTH, SYSLOG, SYSLOG_5424
from anonymizer.formats.machine.reading import as_name, on_one_line, process_blocks
from anonymizer.formats.machine.values import program_words
from anonymizer.formats.records.shapes import TAG

# A colour may come first, or the service's name, as Compose prints it.
_LINE_START = r"(?<![^\r\n])(?:\x1b\[[\d;]{0,20}m|[\w.-]{1,60} {1,40}\| ){0,4}+"
_HEADS = [re.compile(_LINE_START + head) for head in (SYSLOG, SYSLOG_5424, ACCESS)]
# Process and thread ids can be told from the message only where a level follows.
_BEFORE_LEVEL = rf"(?: +\d{{1,7}}){{0,2}}(?= +(?:{LEVEL}|[VDIWEF] ))"
_STAMPS = [
    re.compile(rf"{_LINE_START}(?:\[|<\d{{1,3}}>(?:1 )?)?{stamp}")
    for stamp in (
        rf"(?P<date>{MONTH} [ \d]?\d(?: \d{{4}})?|\d{{1,4}}[-/.]\d\d?(?:[-/.]\d{{1,4}})?|20\d{{6}})"
        rf"(?P<clock>[ T-]\d\d?:\d\d?:\d\d?(?:[.,:]\d{{1,9}})?(?:Z|[+-]\d\d:?\d\d)?(?!\d)(?:{_BEFORE_LEVEL})?)",
        rf"(?P<date>\d{{6}})(?P<clock> \d{{6}}{_BEFORE_LEVEL})",
    )
]
_USER = (
    r"(?:(?:remote|src|dst|target|auth|sasl)[_.]?|r|e)?(?:user(?:[_.]?(?:name|id))?|login|logname|acct|usr)"
)
_HOST = (
    r"(?:(?:remote|src|dst|peer|source)[_.]?|r|s|d)?(?:host(?:[_.]?name)?)|client(?:[_.]?(?:ip|addr|host|name))?"
    r"|remote[_.]?(?:addr|ip)|src|dst|peer|helo|relay|workstation|computer(?:name)?"
)
_PAIR = re.compile(
    rf"""(?<![\w.?&/-])(?:(?P<is_user>{_USER})|{_HOST})="""
    r"""(?:"(?P<quoted>[^"\r\n]{1,200})"|['<]?(?P<bare>\w[\w.@:\\$%+-]{0,200}+))""",
    re.IGNORECASE,
)
# How sshd, PAM, sudo, cron and web servers name a user or a client in a message.
_SENTENCES = re.compile(
    r"(?:\b(?:[Ii]nvalid|[Ii]llegal|authenticating|(?:opened|closed) for|[Ss]ession \w+ of|from|for) user +'?"
    r"|\b(?:Accepted|Failed|Postponed) [\w/-]+ for (?!invalid |illegal )|authentication failures for (?!invalid )"
    r"|(?<=sudo: ) *+(?=\S+ : )|(?<=\) by )(?=\S+\(uid)|(?<= by )(?=[\w.-]+\(uid=)|(?<=\]: \()(?=\S+\) CMD))"
    r"(?P<user>\w[\w.@$-]{0,100}+)"
    r"|(?:\[client |\bgetaddrinfo for |\b(?:dis)?connect from )(?P<host>\w[\w.-]{0,200}+)"
)
# The name of a logger or class, as in `INFO org.apache.Worker: started`, or `[main]`.
_LOGGER = re.compile(
    r"\b(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL|CRITICAL|[VDIWE])\]? +(?:\[[a-z]+\] +)?"
    r"(?P<program>[A-Za-z_][\w$]*+(?:\.[A-Za-z_][\w$]*+)++|[A-Z][a-z]+(?:[A-Z][a-z]*+)++)(?=[: ])"
)
_NOBODY = re.compile(
    r"-|unknown|none|null|localhost(?:\.localdomain)?|127\.0\.0\.1|::1|0\.0\.0\.0", re.IGNORECASE
)
_ROLE = re.compile(r"(?:web|www|app|api|db|cache|proxy|mail|worker|node|host|server|srv|lb)[-_]?\d{0,3}")
_NAMING = ("user", "host")
_WEEKDAYS = frozenset("Mon Tue Wed Thu Fri Sat Sun".split())
_PORT = re.compile(r"(?<=[^:]):\d+\Z|[.:]\Z")
Field = tuple[int, int, str]  # Its kind is "date", "clock", "user", "host" or "program".


def _fields(text: str) -> Iterator[Field]:
    for pattern in (*_STAMPS, *_HEADS, _SENTENCES, _LOGGER):
        for found in pattern.finditer(text):
            named = (name for name, value in found.groupdict().items() if value)
            yield from ((*found.span(name), name.rstrip("2")) for name in named)
    for pair in _PAIR.finditer(text):
        yield *pair.span("quoted" if pair["quoted"] else "bare"), "user" if pair["is_user"] else "host"


def _label(kind: str, value: str, keeps_times: bool) -> str | None:
    if kind == "date" and not keeps_times:
        return "DATE_TIME"
    if kind not in _NAMING or _NOBODY.fullmatch(value) or TAG.search(value):
        return None
    if "@" in value.strip("@") and "." in value:
        return "EMAIL_ADDRESS"
    if kind == "user":
        is_shared = value.lower() in SHARED_ACCOUNTS or value == "0"
        return None if is_shared else "PERSON" if " " in value else "ID" if value.isdigit() else "USERNAME"
    try:
        ipaddress.ip_address(value)
    except ValueError:
        # Who keeps the times of a log wants to follow it, and `web1` identifies nobody.
        return None if keeps_times and _ROLE.fullmatch(value) else "URL" if "." in value else "ID"
    return "IP_ADDRESS"


def _as_field(text: str) -> str:
    return re.sub(r'[\s"]', "_", text)


def _as_day(text: str) -> str:
    """Syslog pads a day of one digit with a space."""
    day = re.fullmatch(rf"({MONTH}) +(\d\d?)", text)
    return f"{day[1]} {day[2]:>2}" if day else text


def pieces(text: str, *, keeps_times: bool = False) -> list[Piece]:
    fields: list[Piece] = []
    message: list[Run] = []
    programs: list[Run] = []
    position = 0
    for start, end, kind in sorted(_fields(text)):
        value = text[start:end]
        if kind in _NAMING and value.count(":") < 2:
            value = _PORT.sub("", value).rstrip("\\")
            end = start + len(value)
        if start < position or not value:
            continue
        label = _label(kind, value, keeps_times)
        message.append(Run(position, start, text[position:start]))
        position = end
        if label:
            escape = _as_day if kind == "date" else on_one_line if " " in value else _as_field
            fields.append(
                Passage([Run(start, end, value, escape)], {"label": label, "prose": False}, bare=True)
            )
        elif kind not in ("date", "clock"):
            programs += Run(start, end, value, as_name), gap(end, "\n")
        message.append(Run(start, end, "" if kind == "clock" else STAND_IN, None))
    message.append(Run(position, len(text), text[position:]))
    details = {"code_names": program_words(text) | _WEEKDAYS}
    kept = [Passage(programs, {"coded": True, "prose": False}, bare=True)] if programs else []
    return [*fields, Passage([run for run in message if run.text], details, main=True), *kept]


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    process_blocks(source, sink, job, functools.partial(pieces, keeps_times=job.policy.keep_timestamps))
