"""A document's memory: what was found once is found wherever else it stands."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import islice

from anonymizer.core.labels import ID_LABELS
from anonymizer.core.spans import Finding
from anonymizer.detect.filters import is_eponym
from anonymizer.detect.ner.lexicon import fold, lexicon_for, load_lexicon
from anonymizer.detect.text import LETTERS, Text
from anonymizer.language import ENGLISH, Language

# Past this many, the oldest are forgotten, which keeps memory bounded in an endless document.
MAX_REMEMBERED = 50_000
# A doubtful finding is hidden, but does not spread.
_LEAST_SCORE = 0.6
_REPEATED_LABELS = ID_LABELS | {"LOCATION", "ORGANIZATION", "USERNAME", "SECRET", "PHONE_NUMBER", "ADDRESS"}
_SENTENCE_START = re.compile(r"""(?:\A|[.!?:\n])[\s"'(*-]*\Z""")
_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_DIGITS = re.compile(r"\d+")
_SIGN_OFF = re.compile(r"(?:\n[> ]*|\s[-~/]{1,2} ?|[a-z][.?!] {1,2})\Z")
_LINE_END = re.compile(r"[ \t.\])]*(?:[\r\n]|\Z)")
_INITIALS = re.compile(r"[A-Z](?:\.[ -]?[A-Z]){0,2}")
_PARTY = re.compile(rf"(?<![^\s(])({_INITIALS.pattern})\.(?='s|[,;)]| v\.| ([a-z]+))")
_COMMON, _SURE = 14, 0.9
_SHORTEST_MISSPELT = 5
_CUT_LOGIN = 8  # The length to which older systems cut a login.
_MAX_PHRASES_PER_WORD = 16
_CACHED_NAMES = 4096  # In a table, the same names come row after row.


@cache
def _not_parts(language: Language) -> frozenset[str]:
    return frozenset(map(fold, language.titles | language.particles | language.not_name_parts))


def name_parts(name: str, language: Language = ENGLISH) -> list[str]:
    others = _not_parts(language)
    return [part for part in map(fold, LETTERS.findall(name)) if len(part) > 1 and part not in others]


def _monograms(name: str, language: Language) -> set[str]:
    surname, _, given = name.partition(",")
    letters = "".join(
        word[0] for word in LETTERS.findall(f"{given} {surname}") if word not in _not_parts(language)
    )
    return {letters, letters[0] + letters[-1]} if 2 <= len(letters) <= 4 and name_parts(name) else set()


def _short_name(text: Text, finding: Finding) -> str | None:
    """What an organization is called the second time: "Orlane" for Orlane Freight, "Red Door" for Red Door Ltd."""
    first, *rest = text.text[finding.start : finding.end].removeprefix("The ").split(" ")
    if finding.score < _SURE or not rest or not (first.istitle() and first.isalpha() and rest[0].istitle()):
        return None
    entry = lexicon_for(text.language.code)[first]
    if entry.is_proper_name and not entry.lists and len(first) > 3:
        short = first.lower()
    elif len(rest) > 1 and rest[0].isalpha() and rest[-1].lower() in text.language.legal_forms:
        short = f"{first} {rest[0]}".lower()
    else:
        return None
    return None if short in _kept_names(text.language) else short


@cache
def _kept_names(language: Language) -> frozenset[str]:
    return frozenset(map(str.lower, language.listed("REGION") + language.listed("NRP")))


@lru_cache(_CACHED_NAMES)
def is_also_a_word(name: str, language: Language = ENGLISH) -> bool:
    entry = lexicon_for(language.code)[name]
    return 0 < entry.casing <= 5 or len(name) <= 2 or name.lower() in language.months


@lru_cache(_CACHED_NAMES)
def _with_a_letter_dropped(word: str) -> tuple[str, ...]:
    """Two words that differ by one slip share one of these spellings. The first letter is taken as right."""
    return word, *(word[:n] + word[n + 1 :] for n in range(1, len(word)))


class Memory:
    def __init__(self) -> None:
        self._parts: dict[str, float] = {}
        self._slips: dict[str, float] = {}
        self._initials: set[str] = set()
        self._parties: dict[str, float] = {}  # People known by their initials alone.
        self._monograms: dict[str, float] = {}
        # Whole values, under their longest token: (value, where that token starts in it) -> label and score.
        self._phrases: dict[str, dict[tuple[str, int], tuple[str, float]]] = {}

    def learn(self, text: Text, findings: Iterable[Finding]) -> None:
        for finding in findings:
            if finding.score < _LEAST_SCORE or finding.end - finding.start > 200:
                continue
            value = text.lower[finding.start : finding.end]
            if finding.label == "PERSON":
                self._learn_person(name_parts(value, text.language), finding.score)
                if party := _INITIALS.fullmatch(text.text, finding.start, finding.end):
                    self._parties[party[0]] = finding.score
                if not value.isalpha():
                    self._monograms.update(dict.fromkeys(_monograms(value, text.language), finding.score))
            elif finding.label in ID_LABELS and not _DIGITS.search(value):
                continue
            elif finding.label in _REPEATED_LABELS and len(value) >= (3 if value.isalpha() else 5):
                self._learn_phrase(value, finding)
                if finding.label == "ORGANIZATION" and (short := _short_name(text, finding)):
                    self._learn_phrase(short, finding)
        for table in (self._parts, self._slips, self._monograms, self._parties, self._phrases):
            if len(table) > MAX_REMEMBERED:
                for oldest in list(islice(table, len(table) - MAX_REMEMBERED)):
                    del table[oldest]

    def _learn_phrase(self, value: str, finding: Finding) -> None:
        anchor = max(_TOKEN.finditer(value), key=lambda token: len(token[0]), default=None)
        if anchor and len(phrases := self._phrases.setdefault(anchor[0], {})) < _MAX_PHRASES_PER_WORD:
            phrases.setdefault((value, anchor.start()), (finding.label, finding.score))

    def _learn_person(self, parts: list[str], score: float) -> None:
        logins = [parts[0][0] + parts[-1], parts[0] + parts[-1]] if len(parts) > 1 else []
        logins += [login[:_CUT_LOGIN] for login in logins[:1]]
        for part in parts + [login for login in logins if not load_lexicon()[login].casing]:
            if part not in self._parts:
                self._parts[part] = score
                if _SHORTEST_MISSPELT <= len(part) <= 24 and part in parts and not is_also_a_word(part):
                    self._initials.add(part[0])
                    self._slips.update(dict.fromkeys(_with_a_letter_dropped(part), score))

    def recall(self, text: Text, covered: bytearray, suspected: set[int] | None) -> Iterator[Finding]:
        """Find mentions outside `covered`. `suspected` holds the starts of the words that a model had doubts on."""
        yield from self._recall_phrases(text, covered)
        if self._parties:
            yield from self._recall_parties(text, covered, suspected or set())
        if not self._parts:
            return
        if self._monograms:
            yield from self._recall_monograms(text, covered, suspected or set())
        for word in sorted(text.vocabulary):
            folded = word if word.isascii() else fold(word)
            score, rule = self._parts.get(folded), "memory"
            if score is None and folded[:1] in self._initials and _SHORTEST_MISSPELT <= len(folded) <= 25:
                score, rule = self._misspelt(folded, text.language), "memory-misspelt"
            if score is None:
                continue
            ambiguous = is_also_a_word(folded, text.language)
            for start, end in text.occurrences([word]):
                if covered[start] or is_eponym(text, start, end):
                    continue
                if not ambiguous or _reads_as_name(text, start, end, suspected):
                    # With digits after it, as in voss92, a name is a login.
                    digits = _DIGITS.match(text.text, end) if len(word) > 3 else None
                    yield Finding(
                        start,
                        digits.end() if digits else end,
                        "USERNAME" if digits else "PERSON",
                        score,
                        rule,
                    )

    def _recall_monograms(self, text: Text, covered: bytearray, suspected: set[int]) -> Iterator[Finding]:
        """Most pairs of letters also abbreviate something, so initials must sign a line or be suspected."""
        for start, end in text.occurrences(
            sorted(word for word in text.vocabulary if word in self._monograms)
        ):
            is_capital = text.text[start:end].isupper()
            signs = _SIGN_OFF.search(text.preceding(start, 6)) and _LINE_END.match(text.following(end, 8))
            if not covered[start] and (signs or (is_capital and start in suspected)):
                yield Finding(start, end, "PERSON", self._monograms[text.lower[start:end]], "memory-initials")

    def _recall_parties(self, text: Text, covered: bytearray, suspected: set[int]) -> Iterator[Finding]:
        """A judgment that calls one party by initials calls the others so too."""
        for party in _PARTY.finditer(text.text):
            # After the letter of "E. coli" comes no common word.
            is_in_sentence = not party[2] or 0 < load_lexicon()[party[2]].rarity <= _COMMON
            score = self._parties.get(party[1], _LEAST_SCORE if party.start() in suspected else 0)
            if score and is_in_sentence and not covered[party.start()]:
                yield Finding(*party.span(1), "PERSON", score, "memory-initials")

    def _misspelt(self, word: str, language: Language) -> float | None:
        entry = lexicon_for(language.code)[word]
        if entry.casing and not (entry.is_proper_name and entry.lists):
            return None
        return max(
            (self._slips[slip] for slip in _with_a_letter_dropped(word) if slip in self._slips), default=None
        )

    def _recall_phrases(self, text: Text, covered: bytearray) -> Iterator[Finding]:
        if not self._phrases:
            return
        anchors = list(text.occurrences(sorted(word for word in text.vocabulary if word in self._phrases)))
        anchors += [span for span in text.hits(_DIGITS) if text.lower[span[0] : span[1]] in self._phrases]
        for anchor_start, anchor_end in anchors:
            for (value, offset), (label, score) in self._phrases[text.lower[anchor_start:anchor_end]].items():
                start, end = anchor_start - offset, anchor_start - offset + len(value)
                if start < 0 or not text.lower.startswith(value, start) or covered.find(0, start, end) < 0:
                    continue
                if (
                    text.preceding(start, 1).isalnum()
                    or text.following(end, 1).isalnum()
                    or is_eponym(text, start, end)
                ):
                    continue
                is_plain = all(
                    is_also_a_word(w, text.language) for w in LETTERS.findall(value)
                ) and not _DIGITS.search(value)
                is_acronym = (
                    text.text[start:end].isupper() and not text.text[max(0, start - 30) : end + 30].isupper()
                )
                if not is_plain or is_acronym or _reads_as_name(text, start, end, None):
                    yield Finding(start, end, label, score, "memory")


def _reads_as_name(text: Text, start: int, end: int, suspected: set[int] | None) -> bool:
    """For a name that is also a word: does this mention look like the name?"""
    if suspected is not None and start in suspected:
        return True
    word = text.text[start:end]
    if word.islower() or word.isupper() or word.lower() in text.language.months:
        return False
    if text.language.capital_nouns:
        return False
    if text.following(end, 2) == "'s" or not _SENTENCE_START.search(text.preceding(start, 8)):
        return True
    # At the start of a sentence the capital says nothing, but a past tense after it does: "Hope called".
    return text.language.after_subject.begins(text.following(end))
