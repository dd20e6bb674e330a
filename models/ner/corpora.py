"""Brings the public corpora to one set of labels, leaving open whatever a corpus does not label."""

import re
from collections.abc import Iterator
from pathlib import Path

from anonymizer.detect.ner.lexicon import load_lexicon
from anonymizer.train.examples import LabelledText, Span
from models.ner.sources import json_lines

_MONTH = (
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May)|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
EXACT_DATE = re.compile(rf"{_MONTH}|\d+[/.-]\d+[/.-]\d+", re.IGNORECASE)
_MAYBE_DATE = re.compile(
    rf"(?:\d+\w* (?:of )?)?(?:{_MONTH}|\bmay(?= \d))\.?(?: (?:of |the )?\d+\w*)?(?:,? \d+)?|\b\d+(?:st|nd|rd|th)\b",
    re.IGNORECASE,
)
_MAYBE_NUMBER = re.compile(
    r"(?<!\S)(?:\(?\d{3}\)? )?(?=\S*(?:\d{5}|\d[-/.]\d+[-/.]\d|\d/\d|\d{3}[-. ]\d{3}|[A-Za-z]\d\d))\S+"
)
_MAYBE_LINK = re.compile(r"(?<!\S)\S*(?:@\w|://|www\.|\w\.(?:com|org|net|edu|gov)\b|#[A-Za-z])\S*")
_MAYBE_ADDRESS = re.compile(
    r"\b\d+ (?:[A-Z0-9][\w.]* ){1,3}(?:St|Street|Ave|Avenue|Road|Rd|Blvd|Boulevard|Drive|Way)\b"
)
_MAYBE_AGE = re.compile(r"\b(?:9\d|10\d)(?=[- ]?(?:year|y/?o))")
_TITLE = re.compile(
    r"(?:(?:the|mr|mrs|ms|miss|dr|prof|professor|sir|lord|lady|judge|justice|captain|aunt|uncle|madame)\b\.?\s+)+",
    re.IGNORECASE,
)
_NAMES = ("PERSON", "LOCATION", "ORGANIZATION")
# Things that the policy plainly keeps. Any other "OTHER" may be named after a person or a place.
_KEPT = {
    "people",
    "time",
    "title",
    "substance",
    "plant",
    "QUANTITY",
    "AMOUNT_UNIT",
    "AMOUNT_VALUE",
    "algorithm",
}
_KEPT |= {
    "musicgenre",
    "Disease",
    "Food",
    "Medication/Vaccine",
    "AnatomicalStructure",
    "Symptom",
    "MedicalProcedure",
}
_KEPT |= {"programlang", "protein", "enzyme", "chemicalcompound", "field", "task", "metrics", "MISC", "misc"}


def open_unlabelled(text: str) -> list[Span]:
    """Spans that may be identifiers of the kinds that name corpora leave out."""
    kinds = (
        (_MAYBE_DATE, "DATE_TIME"),
        (_MAYBE_NUMBER, "DATE_TIME|ID|PHONE_NUMBER|ADDRESS|USERNAME|SECRET|IP_ADDRESS"),
        (_MAYBE_LINK, "*"),
        (_MAYBE_ADDRESS, "ADDRESS"),
        (_MAYBE_AGE, "AGE"),
    )
    return [Span(*match.span(), labels) for pattern, labels in kinds for match in pattern.finditer(text)]


def _is_generic(name: str) -> bool:
    lexicon = load_lexicon()
    return all(lexicon[word].is_ordinary_word for word in re.findall(r"\w+", name))


def _convert(corpus: str, text: str, span: Span, source_label: str) -> tuple[Span, bool] | None:
    """Give the span under our labels, and whether it is certain."""
    start, end, label = span
    value = text[start:end]
    if label == "USERNAME":
        return Span(start + value.startswith("@"), end, label), True
    if label == "DATE":
        if not EXACT_DATE.search(value):
            return None
        return Span(start, end, "DATE_TIME"), bool(_MAYBE_DATE.fullmatch(value))
    if label == "ID":
        return span, corpus == "tab" and "/" in value
    if label not in _NAMES:
        return (Span(start, end, "*"), False) if label == "OTHER" and source_label not in _KEPT else None
    title = _TITLE.match(value) if label == "PERSON" else re.match(r"(?i)the\s+", value)
    start += title.end() if title else 0
    if value.endswith(("'s", "’s")) and label == "PERSON":
        end -= 2
    doubtful = value.islower() and corpus in ("tab", "gum_open", "litbank", "multileg_en")
    if label != "PERSON" and corpus in ("tab", "multileg_en", "gum_open"):
        doubtful |= _is_generic(text[start:end]) and (corpus != "gum_open" or " " not in text[start:end])
        if label == "ORGANIZATION" and " " not in text[start:end]:
            # These corpora call a state an organization when it is a party to a case.
            return (Span(start, end, label), True) if value.isupper() else (Span(start, end, "*"), False)
    if doubtful or value.startswith(("#", "@")):
        return Span(start, end, "*"), False
    return Span(start, end, label), True


def read_corpus(corpora: Path, corpus: str) -> Iterator[LabelledText]:
    for record in json_lines(corpora / f"train/{corpus}.jsonl"):
        text = record["text"]
        document = LabelledText(text, [], open_unlabelled(text))
        for item in record["spans"]:
            span = Span(item["start"], item["end"], item["label"])
            if converted := _convert(corpus, text, span, item["source_label"]):
                (document.spans if converted[1] else document.open_spans).append(converted[0])
        if corpus == "restaurants8k":
            document.open_spans += [Span(*m.span(), "*") for m in re.finditer(r"(?<=\w )[A-Z][\w']+", text)]
        yield document


TITLED_NAME = re.compile(r"(?i)\b(?:mr|mrs|ms|miss|dr)\b ?\.? ([a-z]+(?: (?-i:[A-Z])[a-z]+)?)")
_PLACEHOLDER = re.compile(r"\b(?:[XYZ]+|A?BC?D?|XYZ|ABC\w*|[MDY/]{5,})\b")


def read_unlabelled(corpora: Path, corpus: str) -> Iterator[LabelledText]:
    """Clinical and service text teaches what is not an identifier. Whatever might be one is left open."""
    lexicon = load_lexicon()
    for record in json_lines(corpora / f"text/{corpus}.jsonl"):
        text = record["text"]
        spans = open_unlabelled(text)
        if corpus != "sgd_service_chats":
            # In these notes a short fraction is a score, a pressure or a duration.
            spans = [s for s in spans if not re.fullmatch(r"\W*\d{1,3}/\d{1,3}\W*", text[s.start : s.end])]
        spans += [Span(*match.span(1), "PERSON") for match in TITLED_NAME.finditer(text)]
        spans += [Span(*match.span(), "*") for match in _PLACEHOLDER.finditer(text)]
        capitals = r"(?<=[\w,] )[A-Z][\w'&.-]*(?: (?:of |and |& )?[A-Z][\w']*)*"
        for match in re.finditer(capitals, text):
            if corpus == "sgd_service_chats" or re.search(
                "Hospital|Center|Clinic|Univ|School|Home|Inc|County", match[0]
            ):
                spans.append(Span(*match.span(), "*"))
        for match in re.finditer(r"[^\W\d_]{3,}", text):
            entry = lexicon[match[0]]
            if match[0].istitle() or corpus == "aci_bench_dialogues":
                listed = entry.lists and entry.casing >= (4 if match[0].istitle() else 5)
                if (
                    listed
                    or (entry.casing >= 8 and not match[0].isupper())
                    or (not entry.casing and match[0].istitle())
                ):
                    spans.append(Span(*match.span(), "PERSON|LOCATION|ORGANIZATION"))
        yield LabelledText(text, [], spans)
