"""Fills the markup that models/documents/README.md describes."""

import re
import string
from collections.abc import Iterator
from pathlib import Path

from anonymizer.train.examples import LabelledText, Span
from models.ner.people import Person
from models.ner.sources import MODELS
from models.ner.values import Values

LITERAL_LABELS = {
    "PER": "PERSON",
    "USER": "USERNAME",
    "ADDR": "ADDRESS",
    "LOC": "LOCATION",
    "ORG": "ORGANIZATION",
    "DATE": "DATE_TIME",
    "AGE": "AGE",
    "PHONE": "PHONE_NUMBER",
    "EMAIL": "EMAIL_ADDRESS",
    "URL": "URL",
    "IP": "IP_ADDRESS",
    "ID": "ID",
    "SECRET": "SECRET",
}
LABELS = list(LITERAL_LABELS.values())
_PERSON_FORMS = {"name", "first", "last", "lastfirst", "ilast", "firsti", "initials", "nick", "spelled"}
_LITERAL = re.compile(rf"({'|'.join(LITERAL_LABELS)}|ANY)=(.*)", re.DOTALL)
_SLOT = re.compile(r"([a-z]+)(\d*)")
_RANGE = re.compile(r"(\d+)-(\d+)")
_BRACKET = re.compile("[«»]")

Pieces = list[tuple[str, str]]  # Text, with its literal label or "".


def read_templates(folder: Path = MODELS / "documents") -> dict[str, list[str]]:
    return {
        path.stem: [
            part.strip("\n") for part in re.split(r"(?m)^=====$", path.read_text("utf-8")) if part.strip()
        ]
        for path in sorted(folder.glob("*.txt"))
    }


def _split(markup: str) -> Iterator[tuple[str, bool]]:
    """Yield plain text and outermost brackets in turn."""
    depth = position = 0
    for bracket in _BRACKET.finditer(markup):
        depth += 1 if bracket[0] == "«" else -1
        if (depth, bracket[0]) in ((1, "«"), (0, "»")):
            yield markup[position : bracket.start()], depth == 0
            position = bracket.end()
    if depth:
        raise ValueError(f"unbalanced brackets in: {markup[:60]}")
    yield markup[position:], False


def _options(inside: str) -> list[str]:
    options = [""]
    for text, bracketed in _split(inside):
        first, *rest = [f"«{text}»"] if bracketed else text.split("|")
        options[-1] += first
        options += rest
    return options


class Filler:
    """Fills one document: a numbered slot keeps its value throughout."""

    def __init__(self, values: Values) -> None:
        self._values, self._random = values, values.random
        self._people: dict[str, Person] = {}
        self._repeated: dict[str, Pieces] = {}

    def fill(self, markup: str) -> LabelledText:
        document = LabelledText("", [])
        for text, label in self._expand(markup):
            start = len(document.text)
            document.text += text
            if label == "ANY":
                document.open_spans.append(Span(start, len(document.text), "*"))
            elif label and text:
                document.spans.append(Span(start, len(document.text), LITERAL_LABELS[label]))
        return document

    def _expand(self, markup: str) -> Pieces:
        return [
            piece
            for text, bracketed in _split(markup)
            for piece in (self._bracket(text) if bracketed else [(text, "")])
        ]

    def _bracket(self, inside: str) -> Pieces:
        if literal := _LITERAL.fullmatch(inside):
            text = "".join(text for text, _ in self._expand(self._random.choice(_options(literal[2]))))
            if literal[1] in ("ID", "PHONE", "SECRET"):
                alphabets = {"#": string.digits, "?": string.ascii_uppercase}
                text = "".join(self._random.choice(alphabets.get(c, c)) for c in text)
            return [(text, literal[1])]
        if len(options := _options(inside)) > 1:
            return self._expand(self._random.choice(options))
        if bounds := _RANGE.fullmatch(inside):
            return [(str(self._random.randint(*sorted(map(int, bounds.groups())))), "")]
        if not (slot := _SLOT.fullmatch(inside)):
            raise ValueError(f"unknown markup: {inside}")
        if not slot[2]:
            return self._slot(slot[1], "")
        if inside not in self._repeated:
            self._repeated[inside] = self._slot(slot[1], slot[2])
        return self._repeated[inside]

    def _slot(self, name: str, number: str) -> Pieces:
        people = self._values.people
        if name not in _PERSON_FORMS and name != "user" and not (name == "email" and number):
            return self._expand(self._values.slots[name]())
        if not number or number not in self._people:
            self._people[number] = people.person(int(number or self._random.randrange(2)) % 2 == 1)
        person = self._people[number]
        if name == "email":
            return self._expand(f"«EMAIL={people.login(person).lower()}@«host»»")
        return [(people.login(person), "USER")] if name == "user" else [(people.spell(person, name), "PER")]
