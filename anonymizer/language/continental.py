"""What German, Spanish, French, Italian, Dutch and Portuguese are described with alike."""

import re
import unicodedata

from anonymizer.core.spans import Finding
from anonymizer.language.base import Filter, Passage
from anonymizer.language.calendars import CALENDARS
from anonymizer.language.cues import Cue, Words, one_of, words
from anonymizer.language.evidence import markers

NAME = r"[A-ZÀ-ÖØ-Þ][^\W\d_]{1,30}+"
HOUSE_NUMBER = (
    r"\d{1,4}+(?: ?[a-dA-D](?![\w'/]| [a-zà-ÿ])|[a-zA-Z])?(?:[/-]\d{1,3}+|/[A-Za-z]){0,2}(?!\w|[.,:]\d)"
)
_SURE = 0.9
# Endings of international nonproprietary names (the WHO's stems), as these languages spell them.
_DRUG_STEMS = (
    "[uxi]mab|tinib|rubi[cz]in|m[iy][cz]in|[cz]ill?in|oxacin|[cz][iy][ck]lin|azol|april|opril|ipril|sart[aá]n|statin"
    "|olol|dipin|azepam|oxetin|platin|taxel|tecan|[ck]ristin|blastin|relix|(?:xa|lte|dro|he|za)parin|xab[aá]n|gliptin|flozin|setr[oó]n"
    "|[am]peron|peridol|(?:ti|z)apin|semid|profen|fenac|ovir|olimus|dronat|tript[aá]n"
)
_NAMES = "PERSON LOCATION ORGANIZATION ADDRESS"


def _is_dosed(text: Passage, found: Finding) -> bool:
    word = re.search(r"(\w+)\.? $", text.preceding(found.start))
    return found.score < _SURE and not (word and word[1] in text.language.titles)


def _is_wordy(text: Passage, found: Finding) -> bool:
    """A model is sure of feast days."""
    said = re.findall(r"\w+", text.lower[found.start : found.end])
    return found.score < _SURE and text.language.months.isdisjoint(said)


def _is_no_date(text: Passage, found: Finding) -> bool:
    """Letters that are no month make a number a code or a measure, unless they end an ordinal."""
    value = text.lower[found.start : found.end]
    has_month = not text.language.months.isdisjoint(re.findall(r"[^\W\d]+", value))
    return not has_month and not re.search(r"\d[./-] ?\d\d?[./-]|\d{4}", value)


def _is_common_word(text: Passage, found: Finding) -> object:
    """The model is uncased. A writer who uses capitals would have given an organization one."""
    near = text.text[max(0, found.start - 60) : found.end + 60]
    return text.text[found.start : found.end] in markers() and re.search(r"[a-z,] [A-Z][a-z]", near)


_SHARED = (
    Filter(
        "common-word", "ORGANIZATION", "con Rita, «nato» a Bari, alla ‹Nato› e alla ‹coop›", _is_common_word
    ),
    Filter(
        "drug-stem",
        f"{_NAMES} USERNAME",
        "«Daunorubicina», «Losartán», ‹Gasparini›",
        value=Cue(rf"[^\W\d]{{2,}}(?:{_DRUG_STEMS})[aeo]?"),
    ),
    Filter(
        "measure",
        "DATE_TIME",
        "«48h», «C7», «2x/Tag», ‹1er›, ‹3/4›",
        _is_no_date,
        Cue(r"(?!\d\d?(?:er|e|ste|de|ten?|o|a)\b)(?:\d[\d.,/ -]*+[^\W\d].*|[^\W\d]+\.?\d.*)"),
    ),
    Filter(
        "dosed",
        _NAMES,
        "«Tavolin» 20 mg, «Lasor» 1-0-1, Dr. ‹Lasor› 20 mg",
        _is_dosed,
        Cue(r"[^\W\d]+"),
        after=Cue(r" (?:\d[\d,.]{0,5} ?(?:mg|mcg|µg|μg|ml|ie|ui)\b|[0-2]-[0-2]-[0-2]\b)"),
    ),
    Filter(
        "abbreviation",
        f"{_NAMES} DATE_TIME",
        "«z.B». or «i.v.m». ‹Z.B›.",
        lambda text, found: text.text[found.start].islower(),
        Cue(r"[a-z](?:\.[a-z]){1,3}"),
        after=Cue(r"\.(?!\w)"),
    ),
    Filter("no-date", "DATE_TIME", "«toujours», ‹le 3›", _is_wordy, Cue(r"\D+")),
    Filter("diagnosis-code", "ID", "«K35.8», ‹K3581›", value=Cue(r"[a-tv-z]\d\d\.\d\d?[gvaz]?")),
    Filter(
        "pressure-or-scale",
        "ID DATE_TIME PHONE_NUMBER",
        "«135/85», «RR 120/80», «70/100», ‹135/21›",
        value=Cue(r"(?:(?:rr|ta|pa|bd) )?(?:[89]\d|1\d\d|2[0-4]\d)/(?:[4-9]\d|1[0-3]\d)|\d\d?/100"),
    ),
    Filter(
        "decimal",
        "DATE_TIME",
        "CRP «2.4», CRP ‹2.4›.",
        lambda text, found: not text.language.before_date.ends(text.preceding(found.start)),
        Cue(r"\d\d?\.\d"),
        after=Cue(r"(?!\.)"),
    ),
    Filter(
        "document-name", _NAMES, "«CPF», ‹CPFL›", value=Cue("bsn|cnh|cnpj|cpf|cui[lt]|curp|dni|nif|ipp|nhc")
    ),
    Filter("version", "DATE_TIME", "«6.4.1», ‹6.4.21›", value=Cue(r"\d\d?\.\d\d?\.\d")),
    Filter("photo", "ID", "«IMG_0042.jpg», ‹KD_0042›", value=Cue(r"(?:img|dscn?)_?\d{4}(?:\.[a-z]{3,4})?")),
)


def roles(own: str) -> Words:
    return words(f"admin agent assistant bot chatbot client guest support system user {own}")


def street_name(particles: str) -> str:
    """What follows the kind of street, as in: de la Croix-Rousse."""
    part = (
        rf"(?:{particles})?(?:(?:[A-Z]|Dr|Dra|Prof|St|Sta|Gral)\. ?)?{NAME}(?:['-][^\W\d_]{{1,30}}+){{0,4}}"
    )
    return rf"{part}(?: {part}){{0,3}}"


def months(code: str, others: str = "") -> Words:
    """People leave out accents."""
    names = " ".join((*CALENDARS[code][:2], others)).lower()
    return words(f"{names} {unicodedata.normalize('NFD', names).encode('ascii', 'ignore').decode()}")


def filters(
    *,
    relative: str,
    relative_example: str,
    before_eponym: str,
    eponym_example: str,
    plain: str,
    plain_example: str,
    department: str,
    department_example: str,
) -> tuple[Filter, ...]:
    return (
        Filter(
            "relative-date",
            "DATE_TIME",
            relative_example,
            value=Cue(rf"(?:\b(?:{relative}|\d\d?:\d\d)\b\W*+)++"),
        ),
        Filter(
            "eponym",
            "PERSON LOCATION ORGANIZATION",
            eponym_example,
            value=Cue(r"\S+"),
            before=Cue(rf"\b(?:{before_eponym}) ?"),
        ),
        Filter("role-or-greeting", "PERSON LOCATION ORGANIZATION", plain_example, value=Cue(plain)),
        Filter("department", "ORGANIZATION LOCATION PERSON", department_example, value=Cue(department)),
        *_SHARED,
    )


def weekdays(code: str) -> Cue:
    names = CALENDARS[code][2].lower()
    return Cue(one_of(words(names)), names.replace("-feira", ""))
