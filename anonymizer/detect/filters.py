"""Filters for every language, each by that language's own words. A model reads context well and numbers badly."""

import re
from functools import cache

from anonymizer.core.checksums import is_snomed_code
from anonymizer.core.labels import NAME_LABELS
from anonymizer.core.spans import Finding
from anonymizer.detect.ner.lexicon import ORGANISM, load_lexicon
from anonymizer.detect.rules.context import PUBLIC_CODE, UNIT_SIGN, is_quantity_at, is_version_at
from anonymizer.detect.rules.dates import FOREIGN_MONTHS, is_fraction
from anonymizer.detect.text import LETTERS
from anonymizer.language import ENGLISH, Language
from anonymizer.language.base import Filter, Passage
from anonymizer.language.cues import Cue, Words, one_of

_HUMP = re.compile(r"[A-Z]?[a-z]+|[A-Z]")
_CREDENTIAL = Cue(r"(?:pass\w*|pwd?|secret|key|token|user\w*|login|handle)(?: is| was)?\W{1,4}")
_MONTHS = ENGLISH.months | FOREIGN_MONTHS
_IN_SYSTEM_FOLDER = Cue(r"/usr/(?:local/)?(?:s?bin|lib|lib64|include|share/man)/[\w./+-]*")
_AFTER_PACKAGE = Cue(r"[\w.+-]{0,30}(?::(?:amd64|arm64|i386)|_(?:amd64|arm64|all)\.deb|\.so)\b")
_TIME_ZONE = Cue(r"""(?:tz|zone)\W{1,5}(?:africa|america|asia|australia|europe|pacific)/""")
_CAMEL_CASE, _CAMEL_PARTS = re.compile(r"[A-Za-z][a-z]{2,}(?:[A-Z][a-z]+)+"), re.compile(r"[A-Z]?[a-z]+")
_SURE, _FIRM = 0.6, 0.9
_OLDEST = 125
_NUMBERS = ("ID", "PHONE_NUMBER")


def _value(text: Passage, found: Finding) -> str:
    return text.lower[found.start : found.end]


def _follows_title(text: Passage, start: int) -> bool:
    word = re.search(r"(\w+)\.?\s$", text.preceding(start, 12))
    return word is not None and word[1] in text.language.titles


def is_eponym(text: Passage, start: int, end: int) -> bool:
    return text.language.after_eponym.begins(text.lower, end) and not _follows_title(text, start)


def _is_eponym(text: Passage, found: Finding) -> bool:
    is_full_name = found.label == "PERSON" and " " in _value(text, found)
    return not is_full_name and is_eponym(text, found.start, found.end)


@cache
def _drugs(language: Language) -> Words:
    """Those that are nobody's name, as Allegra and Yasmin are."""
    return frozenset(drug.lower() for drug in language.listed("DRUG") if not load_lexicon()[drug].lists)


def _is_drug(text: Passage, found: Finding) -> bool:
    is_listed = _value(text, found) in _drugs(text.language)
    return is_listed and found.label != "SECRET" and not _follows_title(text, found.start)


def _is_epithet(text: Passage, found: Finding) -> bool:
    """The second half of a species' name."""
    value = text.text[found.start : found.end]
    if not (value.islower() and re.fullmatch(r"[A-Z]\. ", text.text[max(0, found.start - 3) : found.start])):
        return False
    return bool(load_lexicon()[value].terms & ORGANISM) and not load_lexicon()[value].lists


def _is_qualification(text: Passage, found: Finding) -> object:
    """Two such letters could be initials."""
    letters, known = text.text[found.start : found.end], text.language.qualifications
    before = text.text[max(0, found.start - 24) : found.start]
    return (
        len(letters) > 2 and letters in known and re.search(rf"(?:[A-Z][a-z]+|{one_of(known)}),? $", before)
    )


def _follows_false_title(text: Passage, found: Finding) -> bool:
    """The model is uncased, so it cannot tell MR from Mr."""
    title = re.search(r"[a-z]{2} ([A-Z]+)\. $", text.text[max(0, found.start - 8) : found.start])
    if not title or title[1] not in text.language.false_titles:
        return False
    first, *rest = LETTERS.findall(text.text, found.start, found.end) or [""]
    entry = load_lexicon()[first]
    if not rest:
        return entry.is_ordinary_word and (entry.casing <= 2 or not entry.lists)
    return entry.is_ordinary_word and all(w.islower() or (w.isupper() and len(w) <= 4) for w in rest)


def _is_title(text: Passage, found: Finding) -> bool:
    if (value := _value(text, found)) not in text.language.titles:
        return False
    is_abbreviated = text.following(found.end, 1) == "." or (
        len(value) > 2 and not re.search("[aeiou]", value)
    )
    return is_abbreviated and not (len(value) > 4 and _follows_title(text, found.start))


def _is_young(text: Passage, found: Finding) -> bool:
    if number := re.match(r"\d{1,4}", value := _value(text, found)):
        return not 89 < int(number[0]) <= _OLDEST or text.following(found.end, 1) == "+"
    stems = text.language.old_age_stems
    return bool(stems) and not stems.regex.search(value)


def _is_unspoken_ip(text: Passage, found: Finding) -> bool:
    """The rules find every well-formed address, which leaves those that are spoken or defanged."""
    value, dot = _value(text, found), text.language.spoken_dot
    return "[" not in value and not (dot.regex.search(value) if dot else re.search(r"[g-z]{2}|\s", value))


def is_link(text: Passage, found: Finding) -> bool:
    dot = text.language.spoken_dot
    return bool(re.search(rf"\w\.\w|@|\b{dot}\W+\w" if dot else r"\w\.\w|@|\s", _value(text, found)))


def _is_plain_words(text: Passage, found: Finding) -> bool:
    parts = re.findall(r"\w+", _value(text, found))
    return not is_link(text, found) and all(
        entry.casing and not (entry.lists and entry.is_proper_name)
        for entry in map(load_lexicon().__getitem__, parts)
    )


def _has_no_number(text: Passage, found: Finding) -> bool:
    value, spoken = _value(text, found), text.language.spoken_numbers
    if re.search(r"\d", value) or (found.label == "ID" and len(value) > 4):
        return False
    return not spoken.regex.search(value) if spoken else " " not in value


def _has_month(text: Passage, stretch: str) -> bool:
    return any(word in _MONTHS or word in text.language.months for word in LETTERS.findall(stretch))


def _is_quantity(text: Passage, found: Finding) -> bool:
    value = _value(text, found)
    is_number = not _has_month(text, value) if found.label == "DATE_TIME" else value.isdigit()
    return (is_number or found.label in _NUMBERS) and (
        is_quantity_at(text, found.start, found.end) or is_version_at(text, found.start)
    )


def _is_only_years(text: Passage, found: Finding) -> object:
    return re.fullmatch(rf"(?:(?:1[6-9]|20)\d\ds?\W*(?:{text.language.ranges} )?)+", _value(text, found))


def _is_fragment(text: Passage, found: Finding) -> bool:
    """So short a date is a month, or a day near one."""
    if (value := _value(text, found)).isdigit() and not re.match(r":\d\d", text.following(found.end, 3)):
        value = text.preceding(found.start, 20) + text.following(found.end, 20)
    return not _has_month(text, value)


def _is_no_day_of_month(text: Passage, found: Finding) -> bool:
    first, second = re.split("[/.-]", _value(text, found))
    low, high = sorted((int(first), int(second)))
    is_card_expiry = len(first) == 2 and 0 < int(first) <= 12
    return (
        not 0 < low <= 12 or (high > 31 and not is_card_expiry) or is_fraction(text, found.start, found.end)
    )


def _is_code(text: Passage, found: Finding) -> bool:
    """A key, an installed program or package, or a time zone. A login can look the same, so a sure one stays."""
    value, before = text.text[found.start : found.end], text.preceding(found.start, 80)
    if _IN_SYSTEM_FOLDER.ends(before) or _AFTER_PACKAGE.begins(text.lower, found.end):
        return True
    if found.label == "LOCATION":
        return _TIME_ZONE.ends(before)
    is_key = before.endswith(('"', '"/')) and text.text.startswith('":', found.end)
    is_repeated = is_key and text.text.count(f'"{value}":', max(0, found.start - 2000), found.end + 2000) > 1
    if is_repeated and value[0].islower() and found.score < _SURE:
        return True
    if (
        not (value[0].islower() or is_key)
        or " " in value
        or any(
            load_lexicon()[part].is_proper_name and load_lexicon()[part].lists
            for part in _CAMEL_PARTS.findall(value)
        )
    ):
        return False
    if _CAMEL_CASE.fullmatch(value) and (is_key or found.label in NAME_LABELS):
        return True
    is_program = f"bin/{value}" in text.text[max(0, found.start - 400) : found.end + 400]
    return value[0].islower() and (is_program or (is_key and found.score < _SURE))


_DATE, _LINK, _SHORT_DATE = "DATE_TIME", "URL EMAIL_ADDRESS", Cue(r"\d\d?[/.-]\d\d?")


def _is_identifier(text: Passage, found: Finding) -> bool:
    """Four common words in camel case are a program's, unless a cue calls them a password or a login."""
    value = text.text[found.start : found.end]
    words = _HUMP.findall(value) if value.isalpha() and not value.isupper() else []
    return (
        len(words) > 3
        and not any(load_lexicon()[word].is_proper_name for word in words)
        and not _CREDENTIAL.ends(text.preceding(found.start, 40))
    )


FILTERS = (
    Filter("drug", "", "«Xarelto» and ‹Allegra›, by Dr. ‹Xarelto›", _is_drug),
    Filter("qualification", "", "Ada Whit, RN «BSN»; ask ‹BSN› or Ada Whit, ‹RN›", _is_qualification),
    Filter("eponym", "PERSON LOCATION", "«Bell»'s palsy; Mr ‹Bell›'s palsy; ‹Al Bell›'s cyst", _is_eponym),
    Filter("false-title", "PERSON", "mild MR. «New AF» then. I told MR. ‹Young›", _follows_false_title),
    Filter("title", "PERSON ADDRESS", "«Prof». and «Sgt» met Mr. ‹Sergeant›.", _is_title),
    Filter("young-age", "AGE", "«45», «forty», «90»+, ‹93›, ‹ninety-one›", _is_young),
    Filter("unit-sign", "AGE", "«98» ℉, «94»%, aged ‹94›", after=Cue(f" ?{UNIT_SIGN}")),
    Filter("malformed-ip", "IP_ADDRESS", "«1.2.3», ‹ten dot one dot two dot six›", _is_unspoken_ip),
    Filter(
        "code",
        "USERNAME PERSON ORGANIZATION LOCATION",
        '/usr/bin/«qtool» runs «qtool» for ‹qtoll›: {"«maxDepth»": «libq2»:amd64, "‹annVoss›": ‹darkOwl›}',
        _is_code,
    ),
    Filter(
        "identifier",
        "USERNAME PERSON SECRET ORGANIZATION",
        "«openFileIfMissing» in «FileTreeNodeReader» for ‹annVossDarrow› and ‹darkOwl›",
        _is_identifier,
    ),
    Filter(
        "species",
        "PERSON",
        "«K. pneumoniae» for ‹K. Papadakis›",
        lambda text, found: text.text[found.start].isupper() and text.text[found.start + 3].islower(),
        Cue(r"[a-z]\. [a-z]{3,}(?:[iu]s|ae|ii|um|ens|osa|ile)\b.*"),
    ),
    Filter("epithet", "PERSON", "grew S. «pyogenes» for S. ‹okonjo›", _is_epithet),
    Filter(
        "clinical-code",
        "ID",
        "Asthma «195967001», not ‹195967002›",
        lambda text, found: found.score < _FIRM and is_snomed_code(_value(text, found)),
        Cue(r"\d{6,18}"),
    ),
    Filter(
        "round-range",
        "ID PHONE_NUMBER",
        "«0800-1700», «50000-80000», ‹3230-4500›",
        value=Cue(r"[01]\d[03]0-[0-2]\d[03]0|\d{1,3}0000-\d{1,4}000(?: [a-z]{1,3})?"),
    ),
    Filter("one-letter", "USERNAME", "«f».close() by ‹fz›", value=Cue("[a-z]")),
    Filter("plain-words", _LINK, "«home page», ‹ana dot net›, ‹zorblat9›, ‹Susan Darrow›", _is_plain_words),
    Filter(
        "public-code",
        f"ID PHONE_NUMBER {_DATE}",
        "«CPT 93000», ‹CPT-884213›",
        value=Cue(f"(?:{PUBLIC_CODE})(?s:.*)"),
    ),
    Filter("no-number", "PHONE_NUMBER ID", "«mobile», ‹five five oh one›", _has_no_number),
    Filter(
        "quantity",
        f"ID PHONE_NUMBER {_DATE} USERNAME ADDRESS SECRET",
        "«4410» mg, v«2.1», ‹4410›",
        _is_quantity,
    ),
    Filter("year", _DATE, "«1998 to 2004», ‹May 1998›", _is_only_years),
    Filter(
        "fragment",
        _DATE,
        "«on» day «12» of a good many more, ‹Feb› ‹4› «19»:36",
        _is_fragment,
        Cue(r"[^\W\d_]{1,3}|\d{1,3}"),
    ),
    Filter(
        "fraction", _DATE, "«14/18», pain «7/10», seen ‹7/10›, exp ‹08/45›", _is_no_day_of_month, _SHORT_DATE
    ),
)


@cache
def _filters(language: Language, label: str) -> list[Filter]:
    return [f for f in (*language.filters, *FILTERS) if not f.labels or label in f.labels.split()]


def is_dropped(text: Passage, finding: Finding) -> bool:
    return any(each.drops(text, finding) for each in _filters(text.language, finding.label))
