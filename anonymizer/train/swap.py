"""Swaps the labelled values of a document for surrogates, so that the model never reads the real ones.

A model must meet values of every length and layout. So where the replace stage would give a tag, or would
shorten a long name to one word, the value is swapped word by word.
"""

import random
import re
import string
from collections.abc import Sequence

from anonymizer.core.documents import Handled, Segment
from anonymizer.core.keys import Key
from anonymizer.core.labels import ID_LABELS
from anonymizer.core.spans import Finding
from anonymizer.measure.gold import GoldDocument, GoldSpan
from anonymizer.measure.mentions import GENERIC
from anonymizer.policy import Policy
from anonymizer.replace.dates import OLDEST_AGE_SHOWN
from anonymizer.replace.replacer import Numbering, Replacer
from anonymizer.replace.words import TOKEN, plain, word_set
from anonymizer.train.corpus import is_kept
from anonymizer.train.settings import Settings

_SWAPPED_WHOLE = ID_LABELS.union(
    "PERSON USERNAME LOCATION DATE_TIME EMAIL_ADDRESS URL IP_ADDRESS SECRET".split()
)
_PLACES = ("ADDRESS", "ORGANIZATION", "LOCATION")
_PLACE_WORDS = GENERIC | word_set(
    """and saint memorial community national los las san santa universitario universitaria complejo hospitalario
    clinico instituto fundacion facultad carrer ronda ctra apartado planta bajo izq izda der dcha
    des les universitaire hospitalier und sankt"""
)
_NUMBER = re.compile(r"\d{1,8}")
# A number in a date or an age is redrawn within its band, so that it could still be one.
_DATE_BANDS = ((1, 12), (13, 28), (29, 31), (32, 99), (1900, 1959), (1960, 2029))
_AGE_BANDS = ((1, 12), (13, 39), (40, OLDEST_AGE_SHOWN), (OLDEST_AGE_SHOWN + 1, 110))


class Swapper:
    def __init__(self, settings: Settings, key: Key) -> None:
        self._settings = settings
        self._replacer = Replacer(Policy(mode="surrogate", locale=settings.locale, scope="subject"), key)

    def values(self, document: GoldDocument, generator: random.Random) -> list[str]:
        """What stands for each span. Each call gives other fakes, which agree within the document."""
        text, subject = document.text, generator.randbytes(16).hex()
        chosen = [span for span in document.spans if self._is_swapped(span, text[span.start : span.end])]
        fakes = self._fakes(text, [span for span in chosen if span.label in _SWAPPED_WHOLE], subject)
        words = {
            span: [
                GoldSpan(*word.span(), _word_label(span.label, word[0]))
                for word in TOKEN.finditer(text, span.start, span.end)
            ]
            for span in chosen
            if span not in fakes
        }
        word_fakes = self._fakes(text, [word for group in words.values() for word in group], subject)
        for span, group in words.items():
            parts: list[str] = []
            position = span.start
            for word in group:
                old = text[word.start : word.end]
                parts += text[position : word.start], _word(span.label, old, word_fakes.get(word), generator)
                position = word.end
            fakes[span] = "".join(parts) + text[position : span.end]
        return [fakes.get(span, text[span.start : span.end]) for span in document.spans]

    def _is_swapped(self, span: GoldSpan, value: str) -> bool:
        return self._settings.swaps(span.label) and (span.label == "AGE" or not is_kept(span.label, value))

    def _fakes(self, text: str, spans: Sequence[GoldSpan], subject: str) -> dict[GoldSpan, str]:
        findings = [Finding(s.start, s.end, s.label, 1.0, "gold") for s in spans]
        replaced = self._replacer.replace(Handled.of_findings(Segment(text), findings, subject), Numbering())
        return {
            span: edit.replacement
            for span, edit in zip(spans, replaced.only.edits, strict=True)
            if edit.action == "surrogate"
        }


def _word_label(label: str, word: str) -> str:
    """The label whose surrogates suit one word of a span."""
    if label == "DATE_TIME":
        return label
    if any(map(str.isdigit, word)):
        return "ID"
    return "ADDRESS" if label == "ADDRESS" else "ORGANIZATION"


def _word(label: str, old: str, fake: str | None, generator: random.Random) -> str:
    if label in ("DATE_TIME", "AGE"):
        if old.isalpha():
            # Of the words in a date, only a month has a surrogate.
            return fake if fake and label == "DATE_TIME" else old
        bands = _AGE_BANDS if label == "AGE" else _DATE_BANDS
        return _NUMBER.sub(lambda number: _redrawn(number[0], bands, generator), old)
    # The replace stage keeps a word that only tells the kind of place, and puts a name before it.
    is_kind = fake is not None and old in fake.split()
    if label in _PLACES and old.isalpha() and (is_kind or plain(old) in _PLACE_WORDS or _is_particle(old)):
        return old
    return fake.split()[-1] if fake and not is_kind and len(old) > 2 else _scrambled(old, generator)


def _is_particle(word: str) -> bool:
    """As in "C/", "s/n" and "de la", but not an acronym or a name in a script without case."""
    return word.isascii() and (len(word) == 1 or (len(word) == 2 and not word.isupper()))


def _redrawn(digits: str, bands: Sequence[tuple[int, int]], generator: random.Random) -> str:
    for low, high in bands:
        if low <= int(digits) <= high:
            return str(generator.randint(low, high)).zfill(len(digits) if digits[0] == "0" else 1)
    return _scrambled(digits, generator)


def _scrambled(word: str, generator: random.Random) -> str:
    def alphabet(character: str) -> str:
        if character.isalpha():
            return string.ascii_uppercase if character.isupper() else string.ascii_lowercase
        return string.digits if character.isalnum() else character

    return "".join(generator.choice(alphabet(character)) for character in word)
