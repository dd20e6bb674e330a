"""brat standoff: NAME.ann labels the text of NAME.txt. See https://brat.nlplab.org/standoff.html."""

import re

from anonymizer.core.errors import InputError
from anonymizer.measure.gold.document import GoldDocument, GoldSpan, checked_span, text_that_fits

_TEXT_BOUND = re.compile(r"T\S*\s+(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\s(.*))?")
# Relations, events, attributes, normalizations, notes and equivalences mark no text.
_OTHER = re.compile(r"(?:[REAMN]\d+|#\d*|\*)\s")


def read(annotations: str, text: str) -> GoldDocument:
    spans: list[GoldSpan] = []
    quoted = []
    for line, source in enumerate(annotations.split("\n"), 1):
        if not source.strip() or _OTHER.match(source):
            continue
        if not (match := _TEXT_BOUND.fullmatch(source.rstrip("\r"))):
            raise InputError(
                f"line {line}: not a brat annotation; expected ID, tab, LABEL START END, tab, text"
            )
        label, fragments, quote = match.groups()
        position = 0
        # A span in several fragments quotes them joined by one space. Each counts as a mention.
        for fragment in fragments.split(";"):
            start, end = map(int, fragment.split())
            spans.append(checked_span(start, end, label, line))
            if quote:
                part = quote[position : position + end - start] if ";" in fragments else quote
                quoted.append((spans[-1], part))
            position += end - start + 1
    return GoldDocument(text_that_fits(text, quoted), spans)
