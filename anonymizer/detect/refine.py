"""Brings a model's findings in line with the rules and the policy, and adds what goes with them."""

import dataclasses
import re
from collections.abc import Iterable, Iterator

from anonymizer.core.spans import Finding
from anonymizer.detect.edges import NUMBERS, with_true_edges
from anonymizer.detect.filters import is_dropped, is_link
from anonymizer.detect.ner.lexicon import load_lexicon
from anonymizer.detect.phrases import phrase_key, region_keys
from anonymizer.detect.programs import without_programs
from anonymizer.detect.resolve import uncovered
from anonymizer.detect.rules.rule import CAPITAL, CAPITALIZED
from anonymizer.detect.text import LETTERS, Text
from anonymizer.detect.unspaced import without_clauses

_TYPIST = re.compile(r"[/:]([a-z]{2,3})(?= {2}|\t|[ \t]*(?:[\r\n]|\Z))")
_BADGE = re.compile(r"\.? \(?#(\d{3,12})\b")
_ABBREVIATION = re.compile(r""" \((?:the )?["']?([A-Z]{2,8})["']?\)""")
_COUNTRY_AND_CODE = re.compile(
    rf",\s({CAPITALIZED}(?: {CAPITALIZED})?)(?:,| -)?\s(\d{{4,6}}(?:-\d{{3,4}})?)(?=[,;)]|\.(?!\d)|[ \t]*(?:[\r\n]|\Z))"
)
_STREET_BEFORE = re.compile(r"\d [^\W\d]+ [^\d.]*,\s\Z")
_COMMA_PART = re.compile(r"[^,\s](?:[^,]*[^,\s])?")
_GAP_IN_NAME = re.compile(rf" (?:(?:{CAPITALIZED}|&) ){{1,2}}")
_CELL = re.compile(r"[^\t]+")


def refine(text: Text, findings: Iterable[Finding], ruled: bytearray) -> Iterator[Finding]:
    """`ruled` marks what rules have found. They place those edges exactly, so a model gives way there."""
    return without_programs(text, _refined(text, _bridged(text, findings), ruled))


def _refined(text: Text, findings: Iterable[Finding], ruled: bytearray) -> Iterator[Finding]:
    for finding in _within_cells(text, without_clauses(text, findings, ruled)):
        for start, end in uncovered(ruled, finding.start, finding.end):
            piece = with_true_edges(text, finding, start, end)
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
            if piece.label in NUMBERS:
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


def _bridged(text: Text, findings: Iterable[Finding]) -> list[Finding]:
    """A model can find both ends of a long name and miss the plain words between: "Orlane Duty Free Holdings"."""
    joined: list[Finding] = []
    for finding in findings:
        last = joined[-1] if joined and not text.language.capital_nouns else None
        gap = last and _GAP_IN_NAME.fullmatch(text.text, last.end, finding.start)
        if (
            last
            and gap
            and "ORGANIZATION" in (last.label, finding.label)
            and {last.label, finding.label} <= {"ORGANIZATION", "LOCATION"}
            and text.language.common_words.isdisjoint(gap[0].lower().split())
        ):
            joined[-1] = dataclasses.replace(last, end=finding.end, label="ORGANIZATION")
        else:
            joined.append(finding)
    return joined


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
