"""Brings a model's findings in line with the policy: their edges, and the kinds that are kept."""

import dataclasses
import re
from collections.abc import Iterable, Iterator
from functools import cache

from anonymizer.core.spans import Finding
from anonymizer.detect.filters import is_dropped, is_link
from anonymizer.detect.ner.lexicon import FIRST_NAME, SURNAME, load_lexicon
from anonymizer.detect.phrases import phrase_key, region_keys
from anonymizer.detect.resolve import uncovered
from anonymizer.detect.rules.rule import CAPITAL, CAPITALIZED, NUMBER_START
from anonymizer.detect.text import LETTERS, Text
from anonymizer.detect.unspaced import without_clauses
from anonymizer.language import ENGLISH, Language
from anonymizer.language.cues import one_of

_NAME_CONTINUES = re.compile(rf"(?:-[{CAPITAL}][a-z][^\W\d_]{{0,30}}+)+|(?<=\b[OD])'[^\W\d_]{{2,30}}")
# Where the sentence goes on, the letters that are words, or a sex, or the X of "X ray", are left out.
_LAST_INITIAL = re.compile(
    r"""(?: [B-HJ-Z]|, [B-EGHJ-LN-Z])(?=\.(?!\w)|[,)"]|[ \t]*(?:[\r\n]|$))| [B-DGHJ-LNP-TVWZ](?= [a-z])"""
)
_ADDRESS_CONTINUES = re.compile(
    r"(?:\.[a-z][a-z\d-]{1,62}+){0,8}(?:/[\w%~+=?&#-]{1,200}+(?:\.\w{1,20}+)?){0,20}"
)
_TYPIST = re.compile(r"[/:]([a-z]{2,3})(?= {2}|\t|[ \t]*(?:[\r\n]|\Z))")
_BADGE = re.compile(r"\.? \(?#(\d{3,12})\b")
_NAME_BEGAN = re.compile(r"\b(?:[OD]'|[AaEe]l-)$")
_NUMBER_CONTINUES = re.compile(r"(?<=\d)(?:[/.-]\d{1,12}+\b){1,6}")
_NUMBER_BEGAN = re.compile(r"\b(?:\d{1,12}[/.-]){1,4}$")
_ABBREVIATION = re.compile(r""" \((?:the )?["']?([A-Z]{2,8})["']?\)""")
_LISTED_WORD = re.compile(rf"(?:[:;|\t] ?|^[-*\d.) ]*)({CAPITALIZED}), \Z", re.MULTILINE)
_ENTRY_ENDS = re.compile(r"\.?(?:[;|\t]| {2}|,? \(?(?:\d|[A-Z]{3}\b))")
_NUMBER_BEFORE = re.compile(rf"{NUMBER_START}(?<!:)\d{{1,5}}[A-Za-z]? \Z")
_NUMBER_AFTER = re.compile(
    r",? (?i:n[or°]\.? ?)?\d{1,4}[A-Za-z]?(?:/\d{1,3})?(?=[,;)]|\.(?!\d)|[ \t]*(?:[\r\n]|\Z))"
)
_COUNTRY_AND_CODE = re.compile(
    rf",\s({CAPITALIZED}(?: {CAPITALIZED})?)(?:,| -)?\s(\d{{4,6}}(?:-\d{{3,4}})?)(?=[,;)]|\.(?!\d)|[ \t]*(?:[\r\n]|\Z))"
)
_STREET_BEFORE = re.compile(r"\d [^\W\d]+ [^\d.]*,\s\Z")
_SMALL_WORDS = re.compile(r"(?: [a-z]{1,20}){1,3}\Z")
# The rest of a legal form in several words, of which a model often takes only the first.
_LEGAL_FORM = re.compile(
    r",?(?: (?:S\.? ?A\.? )?de (?:R\.?L\.? de )?C\.? ?V| & Co\.? KG|\.? mb[BH]| U\.A| [Uu]nipessoal,? Lda)\b"
)
_COMMA_PART = re.compile(r"[^,\s](?:[^,]*[^,\s])?")
_CELL = re.compile(r"[^\t]+")
_NUMBERS = ("ID", "PHONE_NUMBER", "ADDRESS", "DATE_TIME")


def refine(text: Text, findings: Iterable[Finding], ruled: bytearray) -> Iterator[Finding]:
    """`ruled` marks what rules have found. They place those edges exactly, so a model gives way there."""
    for finding in _within_cells(text, without_clauses(text, findings, ruled)):
        for start, end in uncovered(ruled, finding.start, finding.end):
            piece = _trimmed(text, finding, start, end)
            if piece is None or is_dropped(text, piece) or _is_glued_on(text, piece, ruled):
                continue
            if piece.label in ("LOCATION", "ORGANIZATION"):
                yield from _places(text, piece)
                yield from _abbreviation(text, piece)
                yield from _postcode_after_country(text, piece)
                continue
            if piece.label in ("URL", "EMAIL_ADDRESS") and not is_link(text, piece):
                piece = dataclasses.replace(piece, label="USERNAME")
            elif piece.label == "USERNAME" and text.text[piece.start : piece.end].isdigit():
                piece = dataclasses.replace(piece, label="ID")
            if piece.label in _NUMBERS:
                # Where the model's span runs on from a rule's without a space, both are one value.
                if start > finding.start and not any(map(str.isspace, text.text[start : piece.start + 1])):
                    piece = piece.at(start - 1, piece.end)
                if end < finding.end and not any(map(str.isspace, text.text[piece.end - 1 : end])):
                    piece = piece.at(piece.start, end + 1)
            yield piece
            is_signed = piece.label == "PERSON" and text.preceding(piece.start, 1) in ("", "\n")
            if is_signed and (typist := _TYPIST.match(text.text, piece.end)):
                yield piece.at(*typist.span(1))
            if piece.label == "PERSON" and (badge := _BADGE.match(text.text, piece.end)):
                yield dataclasses.replace(piece.at(*badge.span(1)), label="ID")


def _is_glued_on(text: Text, piece: Finding, ruled: bytearray) -> bool:
    """A model reads words whole. Where a rule has found the name in "ThanksMsVoss", the plain rest is no name."""
    value, after = text.text[piece.start : piece.end], text.text[piece.end : piece.end + 1]
    if not (after.isupper() and ruled[piece.end] and value.isalpha()):
        return False
    parts = re.findall(r"[^A-Z]+|[A-Z][^A-Z]*", value)
    return parts[-1].lower() in text.language.titles and all(load_lexicon()[p].rarity for p in parts[:-1])


def _within_cells(text: Text, findings: Iterable[Finding]) -> Iterator[Finding]:
    """A replacement must not swallow the tab between two columns."""
    for finding in findings:
        yield from (
            finding.at(*cell.span()) for cell in _CELL.finditer(text.text, finding.start, finding.end)
        )


@cache
def _around_names(language: Language) -> tuple[re.Pattern[str], re.Pattern[str]]:
    return (
        re.compile(rf"(?:{one_of(language.titles)}\b\.?\s*)+(?=\w)"),
        re.compile(rf"(?<=\w\w)(?:,? {one_of(language.qualifications)}){{1,4}}$"),
    )


def _trimmed(text: Text, finding: Finding, start: int, end: int) -> Finding | None:
    source = text.text
    closing = "!@#$%^&*_+" if finding.label == "SECRET" else ""
    opening = "+(" if finding.label == "PHONE_NUMBER" else closing
    while start < end and not source[start].isalnum() and source[start] not in opening:
        start += 1
    while start < end and not source[end - 1].isalnum() and source[end - 1] not in closing:
        end -= 1
    if not any(map(str.isalnum, source[start:end])):
        return None
    if finding.label == "PERSON":
        titles, degrees = _around_names(text.language)
        if title := titles.match(text.lower, start, end):
            start = title.end()
        if text.lower.endswith("'s", start + 1, end):
            end -= 2
        if degree := degrees.search(source, start + 2, end):
            end = degree.start()
        if rest := _NAME_CONTINUES.match(source, end):
            end = rest.end()
        # After a full name, a lone letter is more often the sex.
        if source[start:end].isalpha() and (initial := _LAST_INITIAL.match(source, end)):
            end = initial.end()
        if began := _NAME_BEGAN.search(source, max(0, start - 4), start):
            start = began.start()
        if surname := _surname_before(text, start, end):
            start = surname.start(1)
    elif finding.label == "ORGANIZATION" and text.language is ENGLISH:
        # English capitalizes the last word of a name, so "Orlane and banks" has run on.
        tail = _SMALL_WORDS.search(source, start, end) if source[start].isupper() else None
        rest_words = tail[0].split() if tail else []
        if (
            tail
            and rest_words[0] in ENGLISH.common_words
            and all(load_lexicon()[w].is_ordinary_word for w in rest_words)
        ):
            end = tail.start()
    elif finding.label == "ORGANIZATION" and (form := _LEGAL_FORM.match(source, end)):
        end = form.end()
    elif finding.label == "URL" and (rest := _ADDRESS_CONTINUES.match(source, end)):
        end = rest.end()
    elif finding.label in _NUMBERS:
        # Half of "5/7" or "12-3456" can be neither judged nor safely hidden.
        if rest := _NUMBER_CONTINUES.match(source, end):
            end = rest.end()
        if source[start].isdigit() and (began := _NUMBER_BEGAN.search(source, max(0, start - 30), start)):
            start = began.start()
    if finding.label in ("ADDRESS", "LOCATION"):
        start, end = _with_house_number(text, finding.label, start, end)
    return finding.at(start, end)


def _surname_before(text: Text, start: int, end: int) -> re.Match[str] | None:
    """In a list or a field, "Fine, Jonathan" is one name. In prose, it is an answer to Jonathan."""
    surname = _LISTED_WORD.search(text.text, max(0, start - 30), start)
    if not surname or not _ENTRY_ENDS.match(text.text, end):
        return None
    lexicon, given = load_lexicon(), text.text[start:end].split()
    is_given = lexicon[given[0]].lists & FIRST_NAME and all(len(word) <= 2 for word in given[1:])
    return surname if is_given and lexicon[surname[1]].lists & SURNAME else None


def _with_house_number(text: Text, label: str, start: int, end: int) -> tuple[int, int]:
    """A number beside a street is part of it, though it may look like a year."""
    if not text.text[start].isdigit() and not text.text[end - 1].isdigit():
        is_street = label == "ADDRESS" or text.lower[start:end].split()[-1] in text.language.roads
        if is_street and (before := _NUMBER_BEFORE.search(text.text, max(0, start - 9), start)):
            return before.start(), end
        if is_street and (after := _NUMBER_AFTER.match(text.text, end)):
            return start, after.end()
    return start, end


def _postcode_after_country(text: Text, finding: Finding) -> Iterator[Finding]:
    if code := _COUNTRY_AND_CODE.match(text.text, finding.end):
        # "Sydney, Australia 2000" could be a year, unless an address leads up to it.
        is_year = re.fullmatch(r"(?:1[89]|20)\d\d", code[2]) and not _STREET_BEFORE.search(
            text.preceding(finding.start, 50)
        )
        if not is_year and _is_region(text, *code.span(1)):
            yield dataclasses.replace(finding.at(*code.span(2)), label="ADDRESS")


def _abbreviation(text: Text, finding: Finding) -> Iterator[Finding]:
    """The short form that a text defines for an organization, as in: Harbour Rowing Club ("HRC")."""
    if finding.label == "ORGANIZATION" and (defined := _ABBREVIATION.match(text.text, finding.end)):
        initials = {word[0] for word in LETTERS.findall(text.text, finding.start, finding.end)}
        if len(initials & set(defined[1])) >= 2:
            yield finding.at(*defined.span(1))


def _places(text: Text, finding: Finding) -> Iterator[Finding]:
    """Countries and states become REGION, which the default policy keeps."""
    parts = [
        (*part.span(), _is_region(text, *part.span()))
        for part in _COMMA_PART.finditer(text.text, finding.start, finding.end)
    ]
    if not any(is_region for _, _, is_region in parts):
        yield finding
        return
    for start, end, is_region in parts:
        yield dataclasses.replace(
            finding, start=start, end=end, label="REGION" if is_region else finding.label
        )


def _is_region(text: Text, start: int, end: int) -> bool:
    language, whole = text.language, phrase_key(text.text[start:end])
    if (key := whole.removeprefix("the ")) in language.states_or_cities:
        return bool(
            re.search(rf"\b[{CAPITAL}]\w+\]?, $|\*, $|[Ss]tate of $", text.text[max(0, start - 30) : start])
        ) and not re.match(r",? (?:ny|d\.?c)\b", text.following(end))
    if key.upper() in language.state_codes or key.upper() in language.province_codes:
        return True
    return not region_keys(language).isdisjoint((key, re.sub(f"^{language.before_region}", "", whole)))
