"""What every repository holds, and what tells of nobody: checksums, licences, standards' links, code."""

import re
from pathlib import PurePath

from anonymizer.core.documents import Segment
from anonymizer.core.spans import Finding

_REACH = 200
_REPEATS = ("memory", "record")
_LOCK_FILE = re.compile(
    r".*\.lock(?:file)?|.*[.-]lock\.(?:json|ya?ml|hcl|toml)|npm-shrinkwrap\.json|go\.(?:work\.)?sum"
    r"|package\.resolved|pylock\..*toml|(?:requirements|constraints)[\w.-]*\.txt"
)
_CHECKSUM = re.compile(r"(?:sha\d{1,3}-|h1:)[A-Za-z\d+/]{27,}={0,2}|(?<![\da-f])[\da-f]{32,}")
_REGISTRY = re.compile(
    r"https://(?:registry\.(?:npmjs\.org|yarnpkg\.com)|files\.pythonhosted\.org|pypi\.org|rubygems\.org"
    r"|(?:static\.|index\.)?crates\.io|pub\.dev|repo1?\.maven(?:\.apache)?\.org|conda\.anaconda\.org)/[^\s\"'?]*"
)
_LICENCE_FILE = re.compile(r"(?:(?:un)?licen[cs]e|copying|copyright|notice)(?:[.-][\w.-]*)?")
_LICENCE_WORDS = re.compile(r"(?i)warrant|permission is|licensed under|public domain|redistribut")
# The hosts of namespaces, specifications and licences.
_STANDARD_LINK = re.compile(
    r"(?i)(?:https?://)?(?:[\w-]+\.)*(?:w3\.org|whatwg\.org|ietf\.org|rfc-editor\.org|iana\.org|unicode\.org"
    r"|json-schema\.org|schema\.org|oasis-open\.org|openxmlformats\.org|xmlsoap\.org|purl\.org|hl7\.org"
    r"|loinc\.org|snomed\.info|unitsofmeasure\.org|spdx\.org|opensource\.org|creativecommons\.org|fsf\.org"
    r"|(?:apache|gnu)\.org/licenses|mozilla\.org/MPL|semver\.org)(?:[/#][^\s?]*)?"
)
_FSF_ADDRESS = re.compile(r"(?s)Free Software\W+Foundation.{0,120}?MA\W+021\d\d(?:-\d{4})?")
# In these, a value without quotes is a variable or a call. In a shell script it is the value itself.
_QUOTING_LANGUAGES = frozenset(
    """.py .pyi .js .mjs .cjs .jsx .ts .cts .mts .tsx .java .kt .scala .c .h .cc .cpp .hpp .cs .go .rs .rb .php
    .swift .dart .lua""".split()
)
_OUTSIDE_STRINGS = re.compile(r"""(?:[^"'`#/]++|/(?![/*])|"[^"]*+"|'[^']*+')*+""")
_EXPRESSION = re.compile(r"[^\W\d]\D*+(?:\d{1,3}(?!\d)\D*+)?|.*[(\[].*|0x[\da-fA-F]{1,8}\W*|\d{1,5}\W*")


def is_boilerplate(name: str, segment: Segment, finding: Finding) -> bool:
    """`name` is that of the file or member. The user's own values count wherever they stand."""
    if finding.rule == "known":
        return False
    path, text = PurePath(name.lower()), segment.text
    value = text[finding.start : finding.end]

    def lies_in(pattern: re.Pattern[str]) -> bool:
        near = pattern.finditer(text, max(0, finding.start - _REACH), finding.end + _REACH)
        return any(match.start() <= finding.start and finding.end <= match.end() for match in near)

    is_locked = bool(_LOCK_FILE.fullmatch(path.name))
    if finding.label == "SECRET":
        # A secret is listed where it is set. In code its repeats are mostly a variable's name.
        if finding.rule in _REPEATS:
            return True
        line = text[max(0, finding.start - _REACH) : finding.start].rpartition("\n")[2]
        if finding.rule == "secret-assigned" and path.suffix in _QUOTING_LANGUAGES:
            is_bare = not line.endswith(("'", '"'))
            return is_bare and bool(
                _OUTSIDE_STRINGS.fullmatch(line) and _EXPRESSION.fullmatch(value[:_REACH])
            )
        # A package that is named for passwords or tokens has its version or its checksum after that name.
        return is_locked and (
            lies_in(_CHECKSUM) or bool(re.fullmatch(r"[\^~<>=v ]*\d+\.[\dx.*|^~<>= -]*", value))
        )
    # There a key is a package's name, and says nothing of its value.
    is_by_key = finding.rule in ("field", *_REPEATS) and "@" not in value
    if is_locked and (is_by_key or lies_in(_CHECKSUM) or lies_in(_REGISTRY)):
        return True
    if _LICENCE_FILE.fullmatch(path.name) and _LICENCE_WORDS.search(text, 0, 50 * _REACH):
        return True
    return bool(_STANDARD_LINK.fullmatch(value)) if finding.label == "URL" else lies_in(_FSF_ADDRESS)
