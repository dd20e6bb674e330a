"""How the lines of logs begin. The registry tells a log by these too."""

_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d+)?"
# The day may be a tag, in what an earlier run wrote.
_TAG = r"\[DATE_TIME[\w]*\]"
_STAMP = (
    rf"(?:(?:[A-Z][a-z]{{2}} [ \d]?\d|{_TAG})(?: \d{{4}})? {_CLOCK}"
    rf"|(?:\d{{4}}-\d\d-\d\d|{_TAG})T{_CLOCK}(?:Z|[+-][\d:]{{4,5}})?)"
)
MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
LEVEL = r"(?i:trace|debug|info|notice|warn|warning|error|fatal|critical|stdout|stderr)\b"

SYSLOG = (
    rf"(?:<\d{{1,3}}>)?{_STAMP} (?!{LEVEL})(?P<host>\w[\w.:-]{{0,200}}(?<!:)|\[[A-Z]\w+\]) +"
    r"(?:(?P<program>[\w./()@-]{1,80}(?: [\w.()-]{1,30}){0,3}?\[\d+\]|[\w./()@-]{1,80})(?=:| \()"
    r"|(?=last message repeated|syslogd |-- ))"
)
SYSLOG_5424 = r"<\d{1,3}>1 \S{1,60} (?P<host>\S{1,255}) (?P<program>\S{1,48} \S{1,128}) "
ACCESS = (
    r"(?:\S{1,255}:\d{1,5} )?(?P<host>\S{1,255}) (?P<user2>\S{1,100}) (?P<user>\S{1,100}(?: \w{1,30})?) "
    rf"\[(?:\d\d?/\w{{3}}/\d{{4}}|{_TAG}):\d\d:"
)
PAIRS = r"""(?:[\w.]+=(?:"[^"\n]*"|[^\s"]*) ){2}[\w.]+="""
