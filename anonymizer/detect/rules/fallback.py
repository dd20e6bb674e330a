"""What is probably an identifier, whatever its context. These count only where nothing else gave it a label."""

import re

from anonymizer.detect.ner.lexicon import FIRST_NAME, SURNAME, load_lexicon
from anonymizer.detect.rules.context import is_quantity
from anonymizer.detect.rules.rule import CAPITALIZED, NUMBER_END, NUMBER_START, Rule
from anonymizer.detect.text import UNSPACED, UNSPACED_LETTER, Text
from anonymizer.language.cues import Cue, words

# With their vowel signs, which \w leaves out.
_OTHER_LETTERS = r"\u0370-\u1cff\u1f00-\u1fff\u3040-\u9fff\uac00-\ud7ff"
_OTHER_WORD = Cue(rf"[{_OTHER_LETTERS}]+")
_UNSPACED = Cue(r"[\u3040-\u9fff]")
_LATIN_WORD = re.compile(r"(?<![a-z\d@./_-])[a-z]{2,}+(?![\d@_/]|[.:]\S)")
# Money, people, pieces, times and bytes.
_COUNTED = "(?:[元円圓万萬億亿人件个個次回원명개건]|字节|バイト|บาท)"
_NUMBERED_WORD = r"[A-ZÀ-Þ][a-zß-ÿ][^\W\d_]{0,20}+\d{1,4}+"
_STATED_AGE = re.compile(r"(?:\s+(?:is|was) an?|,(?: an?)?) \d{1,3}[ -](?:year|month|week|day)s?[ -]old")
_MOST_WORDS, _MOST_UNSPACED = 5, 10
_STREET = re.compile(r"\d(?: [a-z]+){1,3} \Z")


def _is_name_in_latin_text(text: Text, match: re.Match[str]) -> bool:
    """The model cannot read these scripts, and a few such words in English text are mostly a name."""
    parts = _OTHER_WORD.regex.findall(match[0])
    letters = "".join(parts)
    if len(parts) > _MOST_WORDS or len(_UNSPACED.regex.findall(letters)) > _MOST_UNSPACED:
        return False
    has_case = letters.lower() != letters.upper()
    # Greek letters also serve as symbols, as in "ΔΨ" and "αβ".
    if len(letters) < 2 or (has_case and (len(letters) < 3 or not all(part[0].isupper() for part in parts))):
        return False
    around = text.preceding(match.start(), 60) + " " + text.following(match.end(), 60)
    latin = _LATIN_WORD.findall(around)
    return len(latin) >= 2 and sum(map(len, latin)) > sum(map(len, _OTHER_WORD.regex.findall(around)))


def _is_numbered_name(text: Text, match: re.Match[str]) -> bool:
    """Genes and products look alike, so an age must follow, or a given name must open a run of such words."""
    words = re.findall(r"[^\W\d]+", match[0])
    if _STATED_AGE.match(text.following(match.end(), 40)):
        return True
    first = load_lexicon()[words[0]]
    return len(words) > 1 and len(words[0]) > 3 and bool(first.lists & FIRST_NAME) and first.is_proper_name


def _is_unround(text: Text, match: re.Match[str]) -> bool:
    number = int(match[0])
    return bool(number % 1000 and number % 1024 and (number + 1) % 1024) and not is_quantity(text, match)


def rules(*, is_ascii: bool = False) -> list[Rule]:
    return _RULES if is_ascii else [*_other_script_rules(), *_RULES]


def _other_script_rules() -> list[Rule]:
    return [
        Rule(
            "name-other-script",
            "PERSON",
            rf"(?<![{_OTHER_LETTERS}])[{_OTHER_LETTERS}]++(?:[ ·'-][{_OTHER_LETTERS}]++)*+",
            _OTHER_WORD.regex,
            (0, 2),
            0.6,
            _is_name_in_latin_text,
            reads_unspaced=True,
        ),
        Rule(
            "number-in-unspaced-text",
            "ID",
            rf"(?<![A-Za-z\d.,-])(?:(?<=[{UNSPACED}])|(?=[A-Za-z\d-]{{8,32}}+[{UNSPACED}]))"
            rf"[A-Z]{{0,4}}+(?=(?:-?\d){{8}})[\d-]{{8,24}}+[A-Z]?+(?![A-Za-z\d]|[.,]\d| ?{_COUNTED})",
            UNSPACED_LETTER.regex,
            (34, 34),
            0.6,
            lambda text, match: not is_quantity(text, match) and not re.fullmatch(r"\d{4}-\d{4}", match[0]),
            reads_unspaced=True,
        ),
    ]


_RULES = [
    Rule(
        "name-numbered",
        "PERSON",
        rf"(?<!\w){_NUMBERED_WORD}(?: {_NUMBERED_WORD}){{0,3}}(?!\w)",
        re.compile(r"[0-9](?<=[a-zß-ÿ]{2}.)"),
        (26, 8),
        0.6,
        _is_numbered_name,
    ),
    Rule(
        "name-signed",
        "PERSON",
        rf"(?m)(?<=[.!?] )(?:--?|~) ?(?P<value>{CAPITALIZED})[ \t]*\r?$",
        re.compile(r" [-~]"),
        (0, 40),
        0.5,
        lambda text, match: not load_lexicon()[match["value"]].is_ordinary_word,
    ),
    Rule(
        "surname-titled",
        "PERSON",
        rf"\b(?:Mrs?|Dr)\.?\s(?P<value>{CAPITALIZED})",
        words("mr mrs dr"),
        (0, 36),
        0.6,
        lambda text, match: (
            bool(load_lexicon()[match["value"]].lists & SURNAME)
            and not _STREET.search(text.preceding(match.start(), 30))
        ),
    ),
    Rule(
        "nickname",
        "PERSON",
        rf"""\b(?:goes by|nicknamed|(?:likes|prefers) to be called) ["']?(?P<value>{CAPITALIZED})""",
        words("goes nicknamed called"),
        (16, 40),
        0.7,
        lambda text, match: match["value"].lower() not in text.language.titles,
    ),
    Rule(
        "specimen-number",
        "ID",
        r"(?<![\w-])(?![FC]Y)[A-Z]{1,2}[0-3]\d-(?!(?:19|20)\d\d\b)\d{3,6}(?![\w-]|\.\d)",
        re.compile(r"-\d{3}"),
        (4, 5),
        0.5,
    ),
    Rule(
        "phone-bare",
        "PHONE_NUMBER",
        rf"{NUMBER_START}(?:1?[2-9]\d\d[2-9]\d{{6}}|0[1-9]\d{{8,9}}){NUMBER_END}",
        re.compile(r"\d{10}"),
        (0, 4),
        0.6,
        _is_unround,
    ),
]
