"""Finds identifiers in the names of files, folders and fields."""

import re
from bisect import bisect_right
from functools import lru_cache

from anonymizer.core.spans import Finding
from anonymizer.detect.hints import label_for_field
from anonymizer.detect.ner.lexicon import CITY, FIRST_NAME, SURNAME, load_lexicon
from anonymizer.detect.resolve import resolve
from anonymizer.detect.text import LETTERS
from anonymizer.engine.extensions import extension_of
from anonymizer.engine.hidden_fields import HiddenFields
from anonymizer.engine.pipeline import Pipeline
from anonymizer.formats.machine import BUILD_FILES
from anonymizer.formats.records.field_names import is_schema_name
from anonymizer.language import ENGLISH
from anonymizer.language.english.fields import FIELD_WORDS

_DATE_WITH_UNDERSCORES = re.compile(r"(?<!\d)(?:(?:19|20)\d\d_\d\d?_\d\d?|\d\d?_\d\d?_(?:19|20)\d\d)(?!\d)")
_JOINER = re.compile(r"_|(?<=[^\W\d_])[-+.](?=[^\W_])|(?<=\d)[-+.](?=[^\W\d_])")
WORD_START = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])(?<!Mac)|(?<=[A-Za-z]{4})(?=\d)")
_SPLIT_NUMBER = re.compile(r"(?<![^\W_])\d[\d-]{0,11}(?:[./]\d[\d-]{0,11}){1,5}")
_ADDRESS = re.compile(r"(?<![^\s_])[^\s_]+@[^\s_]+")
_WEB_ADDRESS = re.compile(r"\b(?:https?://|www\.)\S+")
_COMPOUND = re.compile(
    r"(.+)(?:codes|data|events|files?|items|list|logs?|notes|records|stays|tables?)", re.IGNORECASE
)
_LONG_NUMBER = re.compile(r"(?<!\d)(?!000)\d{6,}")
# The common message types of HL7 v2 (table 0076), before an event or a counter. Some are surnames too.
_HL7_MESSAGE = re.compile(
    r"\A(?:ACK|ADT|BAR|DFT|MDM|MFN|OM[GLP]|OR[MRU]|OUL|PPR|QBP|QRY|RAS|RDE|RDS|REF|RSP|SIU|SRM|VX[QRUX])"
    r"(?:[-_^]?[A-Z]\d\d\b|(?=[-_][A-Z]?\d{1,3}(?!\d))|\Z)",
    re.IGNORECASE,
)
# The names of encodings, and of the standards and systems that exports come from.
_TECHNICAL = re.compile(
    r"(?<![^\W_])(?:(?:cp|win(?:dows)?)[-_]?(?:125\d|437|85\d|86\d|9[345]\d)|latin[-_]?\d\d?|iso[-_]?8859[-_]?\d\d?"
    r"|us[-_]?core|redcap|synthea|omop|ohdsi|pcornet|i2b2|cdisc|sdtm|c?cda|fhir|dicom|loinc|snomed|rxnorm|meddra|hcpcs)"
    r"(?![^\W_])",
    re.IGNORECASE,
)
# A few bytes are too few to infer an encoding from, and a word that cannot be read could be a name.
_UNDECODABLE = re.compile(r"(?<![^\W\d_])[^\W\d_]*+(?:[\udc80-\udcff][^\W\d_]*+)++")
_NOT_NAMES = ENGLISH.months | {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}


def printable(text: str) -> str:
    """Escape whatever could move the cursor or forge a line on a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def without_extension(name: str) -> str:
    is_email = re.search(r"@[^.]*\.\w+\Z", name)
    return name if is_email else name.removesuffix(extension_of(name))


def with_dashed_dates(name: str) -> str:
    return _DATE_WITH_UNDERSCORES.sub(lambda date: date[0].replace("_", "-"), name)


class NameScanner:
    """A name has no sentence around it, so the bar is lower here: any word known chiefly as a name goes."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self._own_tag = re.compile(rf"(?:{'|'.join(sorted(pipeline.detector.labels))})_\d{{1,7}}(?!\d)")
        self._allowed = pipeline.detector.allows
        self._in_name_alone = lru_cache(maxsize=10_000)(self._find)
        self._confirmed: dict[str, list[Finding]] = {}
        self._taken_over: dict[str, list[Finding]] = {}
        self.hidden_fields = HiddenFields()  # Of the file that is being read.

    def confirm(self, name: str, findings: list[Finding]) -> None:
        """Accept findings that rest on more than the name."""
        self._confirmed[name] = findings

    def take_over(self, found: dict[str, list[Finding]]) -> None:
        """Accept what another process found in the names of the path that comes next."""
        self._taken_over = found

    def find(self, name: str) -> list[Finding]:
        if name in self._taken_over:
            return self._taken_over[name]
        return self._confirmed.get(name) or self._in_name_alone(name)

    def _find(self, name: str) -> list[Finding]:
        if re.fullmatch(BUILD_FILES, name):
            return []
        stem = self._own_tag.sub(lambda tag: " " * len(tag[0]), without_extension(name))
        stem = _HL7_MESSAGE.sub(lambda kind: " " * len(kind[0]), stem)
        stem = _TECHNICAL.sub(lambda word: " " * len(word[0]), stem)
        spaced = list(_JOINER.sub(" ", with_dashed_dates(stem)))
        for address in _ADDRESS.finditer(stem):
            spaced[address.start() : address.end()] = address[0]
        splits = [split.start() + n for n, split in enumerate(WORD_START.finditer(stem))]
        for split in splits:
            spaced.insert(split, " ")
        text = "".join(spaced)
        findings = self._detect(text) + self._listed(text)
        findings += self.pipeline.decisions.marked_in(text) if self.pipeline.decisions else []
        findings += [
            Finding(*word.span(), "PERSON", 0.5, "name-undecodable") for word in _UNDECODABLE.finditer(text)
        ]
        if text.islower() and len(titled := text.title()) == len(text):
            findings += [
                f
                for f in self._detect(titled)
                if f.label == "PERSON" and _could_be_names(text[f.start : f.end])
            ]
        return [
            f.at(f.start - bisect_right(splits, f.start), f.end - bisect_right(splits, f.end - 1))
            for f in resolve(text, findings)
            if text[f.start : f.end].strip()
        ]

    def _detect(self, text: str) -> list[Finding]:
        findings = self.pipeline.detector.find(text)
        # Out of context the model takes many a plain word for a name.
        return [f for f in findings if f.rule != "model" or not _is_plain(text[f.start : f.end])]

    def _listed(self, text: str) -> list[Finding]:
        findings = [
            Finding(*number.span(), "ID", 0.5, "name-number") for number in _LONG_NUMBER.finditer(text)
        ]
        for word in LETTERS.finditer(text):
            entry = load_lexicon()[word[0]]
            if (
                len(word[0]) > 3
                and entry.lists
                and entry.is_proper_name
                and word[0].lower() not in _NOT_NAMES
            ):
                label = "LOCATION" if entry.lists == CITY else "PERSON"
                findings.append(Finding(*word.span(), label, 0.5, "name-list"))
        policy = self.pipeline.policy
        return [
            f
            for f in findings
            if policy.action_for(f.label) != "keep" and not self._allowed(text[f.start : f.end])
        ]

    def shown(self, path: str, *, show_values: bool = False) -> str:
        """A path or a field's name as it may be printed. Its tags have no numbers, so they need no state."""
        if show_values:
            return printable(path)
        parts = re.split(r"([/\\])", self._without_split_numbers(path))
        for index, part in enumerate(parts):
            if index > 1 and parts[index - 2] in ("home", "Users") and part:
                parts[index] = "USERNAME"
            elif len(part) > 1:
                for finding in reversed(self.find(part)):
                    parts[index] = parts[index][: finding.start] + finding.label + parts[index][finding.end :]
        return printable("".join(parts))

    def shown_field(self, path: str, *, show_values: bool = False) -> str:
        if show_values:
            return printable(path)
        path = _WEB_ADDRESS.sub("URL", self.hidden_fields.concealed(path))
        if "@" in path:
            return self.shown(path)
        keys = self._without_split_numbers(path).split(".")
        return ".".join(key if self._is_schema(key) else self.shown(key) for key in keys)

    def _is_schema(self, key: str) -> bool:
        if key.isalpha() and label_for_field(key):
            return True
        # Only the user's own values and patterns could be found in such a name.
        policy = self.pipeline.policy
        return is_schema_name(key) and not (policy.known or policy.known_values or policy.patterns)

    def _without_split_numbers(self, path: str) -> str:
        """A date or an IP address holds the very marks at which a path is split, so it goes first."""
        return _SPLIT_NUMBER.sub(lambda n: found[0].label if (found := self.find(n[0])) else n[0], path)


def _could_be_names(text: str) -> bool:
    entries = [load_lexicon()[word] for word in LETTERS.findall(text)]
    return len(entries) > 1 and all(
        not e.casing or (e.lists & (FIRST_NAME | SURNAME) and e.casing > 1) for e in entries
    )


def _is_plain(text: str) -> bool:
    words = LETTERS.findall(text)
    if any(map(str.isdigit, text)):
        return sum(map(str.isdigit, text)) < 4
    if len(words) == 1:
        entry = load_lexicon()[words[0]]
        return entry.is_ordinary_word or len(words[0]) < 3 or _is_shorthand(words[0])
    # Tables and files are named in abbreviations, as in CDM_SOURCE and hl7_feed.
    plain = (
        load_lexicon()[word].is_ordinary_word
        or (not word.istitle() and (_is_shorthand(word) or (len(words) > 2 and word.lower() in FIELD_WORDS)))
        for word in words
    )
    is_initials = all(len(word) < 3 for word in words)
    return all(plain) and not is_initials and not _could_be_names(text)


def _is_shorthand(word: str) -> bool:
    """An abbreviation, or the name of a table or file run together, as in LABEVENTS. No list of names has it."""
    if load_lexicon()[word].lists:
        return False
    compound = _COMPOUND.fullmatch(word)
    return len(word) < 5 or bool(compound and _is_plain(compound[1]) and _is_no_name(compound[1]))


def _is_no_name(word: str) -> bool:
    entry = load_lexicon()[word]
    return entry.is_ordinary_word or not entry.lists & (FIRST_NAME | SURNAME)
