"""Brings the public corpora of the six languages to our labels, leaving open whatever a corpus does not label."""

import re
from collections.abc import Iterator
from pathlib import Path

from anonymizer.detect.ner.lexicon import Lexicon
from anonymizer.train.examples import LabelledText, Span
from models.multilingual.sources import records
from models.multilingual.values import read_slots
from models.ner.corpora import open_unlabelled

_OUR_LABELS = {"EMAIL": "EMAIL_ADDRESS", "PHONE": "PHONE_NUMBER", "DATE": "DATE_TIME"}
_TITLE = re.compile(
    r"(?i)(?:(?:dr|dra|sr|sra|prof|mme|mr|herr|frau|don|doña|dona|mevrouw|mijnheer)\b\.?\s+)+"
)
_NUMERIC_DATE = r"\d+[/.-]\d+[/.-]\d+"
_STREET = re.compile(
    r"(?i:\b(?:rue|avenue|boulevard|calle|avenida|rua|via|viale|piazza)\b|\w+(?:stra(?:ß|ss)e|straat|laan)\b)"
)


def _without_inner_dates(spans: list[Span]) -> list[Span]:
    """A date may be labelled twice, or stand in the name of a street."""
    kept: list[Span] = []
    for span in sorted(set(spans), key=lambda span: (span.start, -span.end)):
        if not (kept and span.label == "DATE_TIME" and span.end <= kept[-1].end):
            kept.append(span)
    return kept


class Corpora:
    def __init__(self, folder: Path, language: str, lexicon: Lexicon) -> None:
        self._folder, self._lexicon = folder, lexicon
        month = rf"\b(?:{'|'.join(read_slots(language)['months'].split())})\b"
        self._date = re.compile(
            rf"(?:\d\d?(?:er|º|°|\.)? (?:de )?)?{month}(?: (?:del? |do ano )?\d{{4}})?|{_NUMERIC_DATE}",
            re.IGNORECASE,
        )

    def read(self, corpus: str) -> Iterator[LabelledText]:
        for record in records(self._folder, corpus):
            text = record["text"]
            document = LabelledText(text, [])
            if corpus != "meddocan_es":
                document.open_spans += open_unlabelled(text)
            # Every calendar date is an identifier, so those that are spelled in full need no labeller.
            for date in self._date.finditer(text):
                is_sure = not date[0].isalpha() and any(map(str.isalpha, date[0]))
                (document.spans if is_sure else document.open_spans).append(Span(*date.span(), "DATE_TIME"))
            for item in record["spans"]:
                span = Span(item["start"], item["end"], _OUR_LABELS.get(item["label"], item["label"]))
                if converted := self._convert(corpus, text, span):
                    (document.spans if converted[1] else document.open_spans).append(converted[0])
            document.spans = _without_inner_dates(document.spans)
            yield document

    def _convert(self, corpus: str, text: str, span: Span) -> tuple[Span, bool] | None:
        """Give the span under our labels, and whether it is certain."""
        start, end, label = span
        value = text[start:end]
        is_clinical = corpus == "meddocan_es"
        if label == "DATE_TIME":
            if is_clinical and not re.fullmatch(r"(?:año )?(?:de )?\d{4}", value):
                return span, True
            return (span, bool(re.fullmatch(_NUMERIC_DATE, value))) if self._date.search(value) else None
        if label == "AGE":
            return (Span(start, start + 2, label), True) if re.match(r"9\d años", value) else None
        if label in ("ID", "PHONE_NUMBER"):
            return (span, True) if re.search(r"\d{3}", value) else None
        if label in ("DEMOGRAPHIC", "PROFESSION"):
            return None
        if label == "OTHER":
            is_statute_or_time = corpus in ("lener_pt", "winer_fr") and not value[0].isupper()
            return None if is_clinical or is_statute_or_time else (Span(start, end, "*"), False)
        if label == "LOCATION" and (value.isdigit() or _STREET.match(value)):
            return Span(start, end, "ADDRESS"), True
        if label == "PERSON" and (title := _TITLE.match(value)):
            start += title.end()
        # In judgments, "Plenário" names nothing, but "Segunda Turma" is one bench.
        is_loosely_labelled = corpus.startswith("multiconer") or (corpus == "lener_pt" and " " not in value)
        if label != "PERSON" and is_loosely_labelled and self._is_generic(value):
            return Span(start, end, "*"), False
        return Span(start, end, label), True

    def _is_generic(self, name: str) -> bool:
        return all(0 < self._lexicon[word].casing <= 5 for word in re.findall(r"[^\W\d_ªº]{2,}", name))
