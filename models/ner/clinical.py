"""Clinical text with next to no identifiers, as it stands and rewritten as a hurried note.

No public corpus holds ward or surgery shorthand, and it differs from place to place. What all of it shares
can be made from prose: small words go, long ones are clipped, and abbreviations fill short lines.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from anonymizer.detect.ner.lexicon import CITY, EPONYM, FIRST_NAME, load_lexicon
from anonymizer.detect.phrases import bundled_list
from anonymizer.train.examples import LabelledText, Span
from models.ner.corpora import TITLED_NAME, open_unlabelled
from models.ner.sources import json_lines, own_list
from models.ner.templates import Filler
from models.ner.values import Values

_BODY = re.compile(
    r"(?:\b[A-Z][\w'&.-]* (?:of |and |for |the |& )*){0,6}\b(?:Hospitals?|Cent(?:er|re)s?|Clinics?|Universit|School"
    r"|College|Institut|Society|Association|Foundation|Academy|Administration|Organi[sz]ation|Agency|Council|Inc\b"
    r"|Ltd|County|National|Ministry|Department|Registry|Library|Network|Alliance|Group|Committee|Service|Board)\w*"
    r"(?:(?: (?:of|and|for|on|the|&))* [A-Z][\w'-]*){0,7}(?: \([A-Z]+\))?"
    r"|\b[A-Z]\w+(?: (?:and|&) [A-Z]\w+)?,? (?=et al|and colleagues|\(?(?:19|20)\d\d\))"
    r"|\b(?:NIH|FDA|CDC|WHO|NHS|NCI|NINDS|NIDDK|NHLBI|USA?|UK|U\.S\.)(?!\w)"
)
_PLACE = re.compile(
    r"\b(?:in|from|to|at|of|near|and|visited) (?:the |\w+ern |rural )?((?:[A-Z][a-z]+,? ?){1,3})"
)
_NAMED_THING = re.compile(
    r"(?:-\w+)*(?:'s?)? (?i:disease|syndrome|sign|test|stain|score|scale|criteria|tumou?r|cells?|virus|fever|law)"
)
_NAME = re.compile(r"\b[A-Z][a-z]{2,}")
_FRACTION = re.compile(r"\W*[\d,]{1,7}/[\d,]{1,7}\W*|\W*[A-Za-z][\w/()+-]*\W*")


def read_clinical(corpora: Path, corpus: str) -> Iterator[LabelledText]:
    """Only what looks much like an identifier is left open, so that an eponym or a brand is taught as plain."""
    lexicon = load_lexicon()
    regions = re.compile(rf"\b(?:{'|'.join(map(re.escape, bundled_list('countries')))})\b")
    for record in json_lines(corpora / f"text/{corpus}.jsonl"):
        text = record["text"]
        spans = [
            span
            for span in open_unlabelled(text)
            if not (span.label.startswith("DATE_TIME|") and _FRACTION.fullmatch(text[span.start : span.end]))
        ]
        spans += [Span(*match.span(1), "PERSON") for match in TITLED_NAME.finditer(text)]
        spans += [Span(*m.span(), "*") for pattern in (_BODY, regions) for m in pattern.finditer(text)]
        for match in _PLACE.finditer(text):
            entries = [lexicon[word] for word in _NAME.findall(match[1])]
            if not _NAMED_THING.match(text, match.start(1) + len(match[1].rstrip())) and any(
                e.casing > 4 and (e.lists & CITY or not e.terms) for e in entries
            ):
                spans.append(Span(*match.span(1), "*"))
        for match in _NAME.finditer(text):
            entry = lexicon[match[0]]
            is_listed = entry.lists & (FIRST_NAME | CITY) and entry.casing > 4 and not entry.terms & EPONYM
            if is_listed and not _NAMED_THING.match(text, match.end()):
                spans.append(Span(*match.span(), "PERSON|LOCATION|ORGANIZATION"))
        yield LabelledText(text, [], spans)


_CLAUSE_END = re.compile(r"(?<=[a-z%)])[.;?:]\s+|\n+|, (?:and|but|which) ")
_SMALL_WORDS = frozenset(
    """a an the is are was were has have had been be he she his her they their it its that which this there of
    patient patient's also does did shows show reveals following what most likely""".split()
)
_SHORT_FORMS = {
    "no": "nil|nil|no|denies|-ve for",
    "with": "w|w/|c|with",
    "without": "w/o|nil|s",
    "and": "+|&|/|,|and|",
    "history": "hx|Hx|h/o",
    "left": "L|Lt|(L)",
    "right": "R|Rt|(R)",
    "increased": "↑|incr",
    "decreased": "↓|decr",
    "normal": "NAD|N|WNL|nl",
    "positive": "+ve|pos",
    "negative": "-ve|neg",
    "for": "for|x|",
    "to": "to|→|->",
    "at": "at|@",
    "woman": "F|♀|lady",
    "man": "M|♂|gent",
}
_TIME_SPAN = re.compile(r"\b(?:\d\d?|two|three|four|six|several|few)[- ](?:day|week|month)s?\b")
_BULLETS = ("", "", "", "- ", "- ", "• ", "* ", "# ", "«1-6» ", "«1-6». ", "«1-6») ", "«short»: ", "  ")
_TERMS = "««short»|«short»|«short»|«abbreviation»|«abbreviation»|«drug»|«span»|«finding»»"


class Shorthand:
    def __init__(self, values: Values, generator: random.Random) -> None:
        self._values, self._random = values, generator
        self._lexicon = load_lexicon()
        self._mentions = own_list("note_mentions")

    def note(self, document: LabelledText) -> LabelledText:
        """Clauses that might hold an identifier are left out, and labelled ones are put in."""
        text = document.text
        doubtful = {text[span.start : span.end] for span in document.open_spans}
        clauses = [
            clause
            for clause in _CLAUSE_END.split(re.sub("[«»|]", "", text))
            if clause.strip() and not any(value.strip(" .,;:") in clause for value in doubtful)
        ]
        first = self._random.randrange(max(1, len(clauses) - 12))
        bullet = self._random.choice(_BULLETS)
        ends = self._random.choice(
            [["\n"], ["  \n"], ["\n", ". ", ", "], [". ", ", ", "; "], ["\n", "  ", " "]]
        )
        markup = ""
        for clause in clauses[first : first + 16]:
            if self._random.random() < 0.15:
                bullet = self._random.choice(_BULLETS)
                markup += "\n««short»|«heading»|«heading»»«|:|  »«\n|\n| »"
            lines = [self._clipped(clause)]
            if self._random.random() < 0.2:
                lines.insert(self._random.randrange(2), self._random.choice(self._mentions))
            for line in lines:
                opened = line[:1].upper() + line[1:] if self._random.random() < 0.7 else line
                markup += (bullet if markup.endswith("\n") else "") + opened + self._random.choice(ends)
        return Filler(self._values).fill(markup)

    def _clipped(self, clause: str) -> str:
        words = []
        for word in _TIME_SPAN.sub("«span»", clause).split()[: self._random.randint(3, 16)]:
            roll, lower = self._random.random(), word.lower()
            if lower in _SMALL_WORDS and roll < 0.9:
                continue
            if lower in _SHORT_FORMS:
                word = self._random.choice(_SHORT_FORMS[lower].split("|"))
            elif roll < 0.08:
                word = _TERMS
            elif roll < 0.25 and len(word) > 6 and word.isalpha() and word.islower():
                short = word[: self._random.randint(3, min(7, len(word) - 2))]
                if roll < 0.11:
                    short = word[0] + re.sub("[aeiou]", "", word[1:])[:4]
                word = word if self._lexicon[short].lists & FIRST_NAME else short
            words.append(word)
        return " ".join(filter(None, words))
