"""Moves the edges of a model's finding to those of the value: half a name is a leak, and a title is no name."""

import re
from functools import cache

from anonymizer.core.spans import Finding
from anonymizer.detect.ner.lexicon import FIRST_NAME, SURNAME, load_lexicon
from anonymizer.detect.rules.rule import CAPITAL, CAPITALIZED, NUMBER_START
from anonymizer.detect.text import Text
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
# A number, a role or an initial, as in tvoss_77, tvoss_adm and tom.v, where it ends the word.
_LOGIN_CONTINUES = re.compile(r"(?:_\d{1,4}|_[a-z]{1,3}|_admin|[.-][a-z])(?![\w/-]|\.\w)")
_LOGIN_BEGAN = re.compile(r"(?<![^\s<@])[a-z]{3,20}_\Z")
_LAST_WORD = re.compile(rf" ({CAPITALIZED})(?=[ \t]*(?:[,;|)\r\n]|\Z)|\.(?:\s|\Z))")
_SPELT_DIGITS = re.compile(r"(?: \d(?![\w/.,:-]?\w)){4,20}")
_NAME_BEGAN = re.compile(r"\b(?:[OD]'|[AaEe]l-)$")
_NUMBER_CONTINUES = re.compile(r"(?<=\d)(?:[/.-]\d{1,12}+\b){1,6}")
_NUMBER_BEGAN = re.compile(r"\b(?:\d{1,12}[/.-]){1,4}$")
_LISTED_WORD = re.compile(rf"(?:[:;|\t] ?|^[-*\d.) ]*)({CAPITALIZED}), \Z", re.MULTILINE)
_ENTRY_ENDS = re.compile(r"\.?(?:[;|\t]| {2}|,? \(?(?:\d|[A-Z]{3}\b))")
_NUMBER_BEFORE = re.compile(rf"{NUMBER_START}(?<!:)\d{{1,5}}[A-Za-z]? \Z")
_NUMBER_AFTER = re.compile(
    r",? (?i:n[or°]\.? ?)?\d{1,4}[A-Za-z]?(?:/\d{1,3})?(?=[,;)]|\.(?!\d)|[ \t]*(?:[\r\n]|\Z))"
)
_TOWN_FOLLOWS, _YEAR = re.compile(f", {CAPITALIZED}"), re.compile(r"(?:19|20)\d\d ")
_SMALL_WORDS = re.compile(r"(?: [a-z]{1,20}){1,3}\Z")
# The rest of a legal form in several words, of which a model often takes only the first.
_LEGAL_FORM = re.compile(
    r",?(?: (?:S\.? ?A\.? )?de (?:R\.?L\.? de )?C\.? ?V| & Co\.? KG|\.? mb[BH]| U\.A| [Uu]nipessoal,? Lda)\b"
)
NUMBERS = ("ID", "PHONE_NUMBER", "ADDRESS", "DATE_TIME")


@cache
def _around_names(language: Language) -> tuple[re.Pattern[str], re.Pattern[str]]:
    return (
        re.compile(rf"(?:{one_of(language.titles)}\b\.?\s*)+(?=\w)"),
        re.compile(rf"(?<=\w\w)(?:,? {one_of(language.qualifications)}){{1,4}}$"),
    )


def with_true_edges(text: Text, finding: Finding, start: int, end: int) -> Finding | None:
    source = text.text
    closing = "!@#$%^&*_+" if finding.label == "SECRET" else ""
    opening = "+(" if finding.label == "PHONE_NUMBER" else closing
    while start < end and not source[start].isalnum() and source[start] not in opening:
        start += 1
    while start < end and not source[end - 1].isalnum() and source[end - 1] not in closing:
        end -= 1
    if not any(map(str.isalnum, source[start:end])):
        return None
    is_login = finding.label == "USERNAME" or (finding.label == "PERSON" and source[start:end].islower())
    if is_login and (began := _LOGIN_BEGAN.search(source, max(0, start - 24), start)):
        start = began.start()
    if is_login and (rest := _LOGIN_CONTINUES.match(source, end)):
        end = rest.end()
    elif finding.label == "PERSON":
        titles, degrees = _around_names(text.language)
        if title := titles.match(text.lower, start, end):
            start = title.end()
        if text.lower.endswith("'s", start + 1, end):
            end -= 2
        if degree := degrees.search(source, start + 2, end):
            end = degree.start()
        if rest := _NAME_CONTINUES.match(source, end):
            end = rest.end()
        end = _with_surname(source, start, end)
        # After a full name, a lone letter is more often the sex.
        if source[start:end].isalpha() and (initial := _LAST_INITIAL.match(source, end)):
            end = initial.end()
        if began := _NAME_BEGAN.search(source, max(0, start - 4), start):
            start = began.start()
        if surname := _surname_before(text, start, end):
            start = surname.start(1)
    elif finding.label in ("ORGANIZATION", "LOCATION") and text.language is ENGLISH:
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
    elif finding.label in NUMBERS:
        # Half of "5/7" or "12-3456" can be neither judged nor safely hidden.
        if rest := _NUMBER_CONTINUES.match(source, end):
            end = rest.end()
        if end - start == 1 and (rest := _SPELT_DIGITS.match(source, end)):
            end = rest.end()
        if source[start].isdigit() and (began := _NUMBER_BEGAN.search(source, max(0, start - 30), start)):
            start = began.start()
    if finding.label in ("ADDRESS", "LOCATION"):
        start, end = _with_house_number(text, finding.label, start, end)
    return finding.at(start, end)


def _with_surname(source: str, start: int, end: int) -> int:
    """A surname that is also a word, where it closes an entry after a given name: "Assigned: Imke Said"."""
    last, lexicon = _LAST_WORD.match(source, end), load_lexicon()
    is_date = last and (last[1].endswith("day") or last[1].lower() in ENGLISH.months)
    if last and not is_date and last[1].istitle() and lexicon[source[start:end]].lists & FIRST_NAME:
        return last.end() if lexicon[last[1]].lists & SURNAME else end
    return end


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
        # Lists of roads are never complete, but a number, a place and a town in a row are an address.
        has_town = " " in text.text[start:end] and _TOWN_FOLLOWS.match(text.text, end)
        before = _NUMBER_BEFORE.search(text.text, max(0, start - 9), start)
        if before and (is_street or (has_town and not _YEAR.fullmatch(before[0]))):
            return before.start(), end
        if is_street and (after := _NUMBER_AFTER.match(text.text, end)):
            return start, after.end()
    return start, end
